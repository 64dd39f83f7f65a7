package upkeep

import (
	"context"
	"slices"
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	// A table that has not been written to for so long is quiet, and worth more effort.
	quietAfter = 10 * time.Second
	// A job in the background has one worker and this fraction of the node's memory, and rewrites at most so many rows.
	backgroundShare   = 4
	backgroundJobRows = 8 << 20
	longestBackoff    = 10 * time.Minute
)

// watcher decides when tables are compacted in the background. It acts at most twice on each write,
// and once more to flush its inline rows, so it cannot go round in circles.
type watcher struct {
	*Service
	tables map[catalog.ID]*watched
}

type watched struct {
	written   uint64
	writtenAt time.Time
	// done and doneQuiet are set once the write has been acted on, at once and after a pause.
	done, doneQuiet bool

	// fullRows, unless 0, is where blocks have turned out to be cut for lack of memory.
	fullRows  int
	failures  int
	notBefore time.Time
}

func (w *watcher) look(ctx context.Context) {
	if w.isLeftToOthers() {
		return
	}
	tables := make(map[catalog.ID]*watched, len(w.tables))
	versions := slices.Collect(w.config.Transactions.CompactableTables())
	versions = slices.DeleteFunc(versions, func(v txn.TableVersion) bool { return v.Table.ManualCompaction })
	flushed := toFlush(versions)
	for _, version := range versions {
		if ctx.Err() != nil {
			return
		}
		state := w.tables[version.Table.ID]
		if state == nil {
			state = &watched{writtenAt: time.Now()}
		}
		tables[version.Table.ID] = state
		if state.written != version.Written {
			state.written, state.writtenAt, state.done, state.doneQuiet = version.Written, time.Now(), false, false
		}
		quiet := time.Since(state.writtenAt) >= quietAfter
		p := policy{quiet: quiet, flush: flushed[version.Table.ID], fullRows: state.fullRows, memory: w.config.Node.Budget.Limit() / backgroundShare}
		handled := state.doneQuiet || state.done && !quiet
		if handled && !p.flush || time.Now().Before(state.notBefore) {
			continue
		}
		var done bool
		err := guarded(func() (err error) {
			done, err = w.tend(ctx, version, state, p)
			return err
		})
		if err == nil {
			state.done, state.doneQuiet, state.failures = done, done && quiet, 0
		} else if ctx.Err() == nil {
			state.failures++
			state.notBefore = time.Now().Add(min(tick<<min(state.failures, 16), longestBackoff))
			if !sqlerr.Is(err, sqlerr.SerializationFailure) {
				w.config.Logger.Warn("compaction failed", "table", version.Table.Name, "error", err)
			}
		}
	}
	w.tables = tables
}

// isLeftToOthers reports whether compaction has a node group that this node is not in, and a live node there.
func (w *watcher) isLeftToOthers() bool {
	wanted, members := w.config.Transactions.WorkloadGroup(settings.CompactionGroup).NodeGroup, w.config.Members
	return wanted != "" && wanted != members.Self().Group() &&
		slices.ContainsFunc(members.Live(), func(node member.Member) bool { return node.Group() == wanted })
}

// tend compacts what is worth it of a table. It reports false if there is more to do, or another node is at work on that.
func (w *watcher) tend(ctx context.Context, version txn.TableVersion, state *watched, p policy) (done bool, err error) {
	if !p.mayPick(version.Table, version.Contents()) {
		return true, nil
	}
	// Reading indexes costs nothing once they are cached, unlike asking peers and the log.
	tablets, err := w.tabletsOf(ctx, version.Contents())
	if err != nil || len(p.pick(version.Table, tablets)) == 0 && !w.hasDeletesToFile(version.Contents()) {
		return true, w.config.Transactions.Explain(ctx, version.Generation, err)
	}
	if !w.tryLock(ctx, version.Table.ID) {
		return false, nil
	}
	defer w.unlock(version.Table.ID)
	r := &run{Service: w.Service, env: function.NewEnv(ctx), table: version.Table.ID, jobRows: backgroundJobRows}
	r.env.Group = w.config.Transactions.WorkloadGroup(settings.CompactionGroup)
	r.env.Settings.PipelineDOP, r.env.Settings.QueryMemoryLimit = 1, p.memory
	err = r.compact(func(table *catalog.Table, tablets []tablet) ([]tablet, error) { return p.pick(table, tablets), nil })
	if r.cutRows > 0 {
		state.fullRows = r.cutRows
	}
	if err != nil {
		return true, err
	}
	return r.fileDeletes()
}

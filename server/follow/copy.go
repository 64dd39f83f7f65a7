package follow

import (
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/server/follow/mirror"
	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// A table is copied again for changes that do not fit it at most so often. More would only burden the source.
const maxRecopies, recopyPeriod = 5, 10 * time.Minute

// inSnapshot has the definitions follow a new snapshot of the source, and then does work in that.
func (a *applier) inSnapshot(work func(*source.Snapshot) error) error {
	a.report(func(s *catalog.SubscriptionStatus) { s.State, s.Error = catalog.Copying, "" })
	snapshot, err := a.database.Snapshot(a.ctx, true)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	then, err := snapshot.Catalog(a.ctx, a.conn, a.scope())
	if err != nil {
		return err
	} else if err := a.adopt(then); err != nil {
		return err
	}
	a.copied = true
	return work(snapshot)
}

// copyTable replaces a table's rows. It reports false, having done nothing, if that takes a newer snapshot.
func (a *applier) copyTable(t target, snapshot *source.Snapshot, table *mirror.Object) (bool, error) {
	rows, err := snapshot.Open(a.ctx, &table.Object)
	if errors.Is(err, source.ErrMoved) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer rows.Close()
	if err := t.Truncate(table.ID); err != nil {
		return false, err
	}
	err = rows.Copy(a.ctx, func(data io.ReadCloser) error {
		_, err := t.Copy(table.CopyFrom(), data)
		return err
	})
	if err != nil {
		failure := *sqlerr.From(err)
		failure.Message = "cannot copy " + table.String() + ": " + failure.Message
		return false, &failure
	}
	a.Copies.Add(1)
	return true, nil
}

// firstCopy commits each table by itself, so that several are copied at once and a new attempt has only the rest
// to do. Together they are no state of the source until the stream has passed them all, so nobody may read them yet.
func (a *applier) firstCopy() error {
	if a.sub.Progress.Ready {
		return nil
	} else if _, err := a.check(); err != nil {
		return err
	}
	for again := len(a.sub.Objects) == 0; again || len(a.mirror.Uncopied()) > 0; again = false {
		if err := a.inSnapshot(a.copyInParallel); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) copyInParallel(snapshot *source.Snapshot) error {
	for _, table := range a.mirror.Tables() {
		if a.mirror.Altered(table) { // the next attempt would not know
			a.mirror.SetCopied(table, 0)
		}
	}
	if err := a.mirror.Constrain(a.target); err != nil {
		return err
	} else if err := a.commit(a.target, a.sub.Progress); err != nil {
		return err
	}
	var committing sync.Mutex
	sub := a.sub
	var copies errgroup.Group // one that fails lets the others finish
	copies.SetLimit(source.ParallelCopies)
	for _, table := range a.mirror.Uncopied() {
		copies.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			t, err := a.connect(a.ctx, sub)
			if err != nil {
				return err
			}
			defer t.Close()
			if copied, err := a.copyTable(t, snapshot, table); !copied {
				return err
			}
			committing.Lock()
			defer committing.Unlock()
			a.mirror.SetCopied(table, snapshot.Position)
			return a.commit(t, a.sub.Progress)
		})
	}
	return copies.Wait()
}

// copyAgain copies within the open transaction, so readers have the old rows until they have the new.
func (a *applier) copyAgain() error {
	for len(a.mirror.Uncopied()) > 0 {
		err := a.inSnapshot(func(snapshot *source.Snapshot) error {
			for _, table := range a.mirror.Uncopied() {
				a.logger.Info("copying a table", "table", table.SQL())
				delete(a.pending, table.OID)
				if copied, err := a.copyTable(a.target, snapshot, table); err != nil {
					return err
				} else if copied {
					a.mirror.SetCopied(table, snapshot.Position)
					a.hold = max(a.hold, snapshot.Position)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// doubt copies a table again because its changes cannot be applied.
func (a *applier) doubt(table *mirror.Object, cause error) error {
	recent := slices.DeleteFunc(a.recopied[table.OID], func(at time.Time) bool { return time.Since(at) > recopyPeriod })
	a.recopied[table.OID] = recent
	if len(recent) >= maxRecopies {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the changes to %s keep failing, though it has been copied again: %s", table, cause)
	}
	a.logger.Warn("a table is in doubt", "table", table.SQL(), "error", cause)
	a.recopied[table.OID] = append(recent, time.Now())
	a.mirror.SetCopied(table, 0)
	return a.copyAgain()
}

package txn

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object"
)

const parallelDeletes = 8

// Cleaned is what a round of clean-up has done.
type Cleaned struct{ Files, Bytes, Records int64 }

// Cleaner removes what no snapshot needs any more. Several may work on one store, though one is enough.
// It is not safe for concurrent use.
type Cleaner struct {
	manager *Manager
	blocks  *block.Reader
	// orphans is set if the last round found files that no commit names, and that were too young to delete.
	orphans bool
	// trimmed is the horizon up to which the log is known to be buried.
	trimmed uint64
}

// NewCleaner returns a cleaner that reads segments' indexes through blocks.
func (m *Manager) NewCleaner(blocks *block.Reader) *Cleaner {
	return &Cleaner{manager: m, blocks: blocks}
}

// Clean keeps readable the snapshots that were the newest at some time within retention, and those that have a lease.
// It commits the first of them as the horizon, and only then deletes files and buries records. The counts are valid after a failure too.
func (c *Cleaner) Clean(ctx context.Context, retention time.Duration) (done Cleaned, err error) {
	m := c.manager
	s, err := c.advance(ctx, retention)
	if err != nil || s.horizon == 0 {
		return done, err
	}
	// A reader of the past writes its lease and then reads the horizon. This is the reverse, so one of the two sees the other.
	oldest, temp, err := m.leased(ctx)
	if err != nil || oldest < s.horizon {
		return done, err
	}
	first, err := m.recall(ctx, s.horizon)
	if err != nil {
		return done, err
	}
	if err := c.sweep(ctx, first, s, min(temp, s.horizon), &done); err != nil || c.trimmed == s.horizon {
		return done, err
	}
	if done.Records, err = m.log.Trim(ctx, first.number, first.checkpoint()); err == nil {
		c.trimmed = s.horizon
	}
	return done, err
}

// advance returns a snapshot whose horizon is as far on as it may be.
func (c *Cleaner) advance(ctx context.Context, retention time.Duration) (*snapshot, error) {
	m := c.manager
	// This comes before the leases, so that one that is not written yet is for a later snapshot.
	s, err := m.latest(ctx)
	if err != nil {
		return nil, err
	}
	// Moving the horizon is a commit too, which in an idle store must not call for the next.
	if s.horizon >= s.changed && !c.orphans {
		return s, nil
	}
	horizon, err := m.lastBefore(ctx, s, time.Now().Add(-retention).UnixMicro())
	if err != nil || horizon <= s.horizon {
		return s, err
	}
	oldest, _, err := m.leased(ctx)
	if horizon = min(horizon, oldest); err != nil || horizon <= s.horizon {
		return s, err
	}
	r := &request{transaction: transaction{Summary: "move the horizon"}, wanted: []change{{Horizon: horizon}}}
	err = m.commit(ctx, r)
	return r.after, err
}

// sweep deletes the files that no snapshot from first on has, and that no transaction can still commit.
func (c *Cleaner) sweep(ctx context.Context, first, s *snapshot, temp uint64, done *Cleaned) error {
	needed, err := c.needed(ctx, first, s)
	if err != nil {
		return err
	}
	var doomed []object.Info
	c.orphans = false
	for folder, before := range map[string]uint64{block.DataFolder: first.number, block.MovesFolder: first.number, block.TempFolder: temp} {
		listed, err := c.manager.store.List(ctx, folder, "")
		if err != nil {
			return err
		}
		for _, file := range listed {
			switch generation, ours := block.GenerationOf(file.Name); {
			case !ours || needed[file.Name]:
			case generation < s.inherited+before:
				doomed = append(doomed, file)
			case before == first.number:
				c.orphans = true
			}
		}
	}
	var counting sync.Mutex
	deletes, ctx := errgroup.WithContext(ctx)
	deletes.SetLimit(parallelDeletes)
	for _, file := range doomed {
		deletes.Go(func() error {
			err := ctx.Err()
			if err == nil {
				err = c.manager.store.Delete(ctx, file.Name)
			}
			if counting.Lock(); err == nil {
				done.Files, done.Bytes = done.Files+1, done.Bytes+file.Size
			}
			counting.Unlock()
			return err
		})
	}
	return deletes.Wait()
}

// needed returns the names of the objects of all the snapshots from first, which is the horizon of s, up to s.
func (c *Cleaner) needed(ctx context.Context, first, s *snapshot) (map[string]bool, error) {
	needed := map[string]bool{}
	for _, segment := range first.segmentsInFiles() {
		index, err := c.blocks.Index(ctx, segment)
		if err != nil {
			return nil, err
		}
		needed[segment.Path] = true
		for _, b := range index.Blocks {
			needed[b.Path] = true
		}
	}
	for _, arrived := range s.arrivals.oldestFirst() {
		files, err := c.blocks.Files(ctx, arrived.Path)
		if err != nil {
			return nil, err
		}
		for _, name := range append(files, arrived.Path) {
			needed[name] = true
		}
	}
	return needed, nil
}

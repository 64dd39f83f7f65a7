// Package gc is a store's clean-up: mark and sweep of the files that no readable snapshot has, and trimming of the log.
//
// It first commits a horizon, before which no snapshot may be read and no transaction may commit. It then reads the
// leases again, and deletes nothing if one is behind that. A file is named after its writer's snapshot, so no clock
// decides whether it may still be committed. A round may fail at any point, or run beside another, and lose nothing.
package gc

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

const parallelDeletes = 8

// Collected is what a round of clean-up has done.
type Collected struct{ Files, Bytes, Records int64 }

// Collector removes what no snapshot needs any more. Several may work on one store, though one is enough.
// It is not safe for concurrent use.
type Collector struct {
	manager *txn.Manager
	blocks  *block.Reader
	// orphans is set if the last round found files that no commit names, and that were too young to delete.
	orphans bool
	// trimmed is the horizon up to which the log is known to be trimmed.
	trimmed uint64
}

// New returns a cleaner that reads segments' indexes through blocks.
func New(m *txn.Manager, blocks *block.Reader) *Collector {
	return &Collector{manager: m, blocks: blocks}
}

// Collect keeps readable the snapshots that were the newest at some time within retention, and those that have a lease.
// It commits the first of them as the horizon, and only then deletes files and makes tombstones of records. The counts are valid after a failure too.
func (c *Collector) Collect(ctx context.Context, retention time.Duration) (done Collected, err error) {
	m := c.manager
	s, err := c.advance(ctx, retention)
	if err != nil || s.Horizon == 0 {
		return done, err
	}
	// A reader of the past writes its lease and then reads the horizon. This is the reverse, so one of the two sees the other.
	oldest, temp, err := m.Leased(ctx)
	if err != nil || oldest < s.Horizon {
		return done, err
	}
	first, err := m.SnapshotAt(ctx, s.Horizon)
	if err != nil {
		return done, err
	}
	if err := c.sweep(ctx, first, s, min(temp, s.Horizon), &done); err != nil || c.trimmed == s.Horizon {
		return done, err
	}
	if done.Records, err = m.TrimLog(ctx, first); err == nil {
		c.trimmed = s.Horizon
	}
	return done, err
}

// advance returns a snapshot whose horizon is as far on as it may be.
func (c *Collector) advance(ctx context.Context, retention time.Duration) (*state.Snapshot, error) {
	m := c.manager
	// This comes before the leases, so that one that is not written yet is for a later snapshot.
	s, err := m.Latest(ctx)
	if err != nil {
		return nil, err
	}
	// Moving the horizon is a commit too, which in an idle store must not call for the next.
	if s.Horizon >= s.Changed && !c.orphans {
		return s, nil
	}
	horizon, err := m.LastBefore(ctx, s, time.Now().Add(-retention).UnixMicro())
	if err != nil || horizon <= s.Horizon {
		return s, err
	}
	oldest, _, err := m.Leased(ctx)
	if horizon = min(horizon, oldest); err != nil || horizon <= s.Horizon {
		return s, err
	}
	return m.Propose(ctx, "move the horizon", state.Proposal{Changes: []state.Change{{Horizon: horizon}}})
}

// sweep deletes the files that no snapshot from first on has, and that no transaction can still commit.
func (c *Collector) sweep(ctx context.Context, first, s *state.Snapshot, temp uint64, done *Collected) error {
	needed, err := c.needed(ctx, first, s)
	if err != nil {
		return err
	}
	var doomed []object.Info
	c.orphans = false
	for folder, before := range map[string]uint64{block.DataFolder: first.Number, block.MovesFolder: first.Number, block.TempFolder: temp} {
		listed, err := c.manager.Store().List(ctx, folder, "")
		if err != nil {
			return err
		}
		for _, file := range listed {
			switch generation, ours := block.GenerationOf(file.Name); {
			case !ours || needed[file.Name]:
			case generation < s.Inherited+before:
				doomed = append(doomed, file)
			case before == first.Number:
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
				err = c.manager.Store().Delete(ctx, file.Name)
			}
			counting.Lock()
			if err == nil {
				done.Files, done.Bytes = done.Files+1, done.Bytes+file.Size
			}
			counting.Unlock()
			return err
		})
	}
	return deletes.Wait()
}

// needed returns the names of the objects of all the snapshots from first, which is the horizon of s, up to s.
func (c *Collector) needed(ctx context.Context, first, s *state.Snapshot) (map[string]bool, error) {
	needed := map[string]bool{}
	for _, segment := range first.SegmentsInFiles() {
		index, err := c.blocks.Index(ctx, segment)
		if err != nil {
			return nil, err
		}
		needed[segment.Path] = true
		for _, b := range index.Blocks {
			needed[b.Path] = true
		}
	}
	for _, arrived := range s.Arrived() {
		files, err := c.blocks.Files(ctx, arrived)
		if err != nil {
			return nil, err
		}
		for _, name := range append(files, arrived) {
			needed[name] = true
		}
	}
	return needed, nil
}

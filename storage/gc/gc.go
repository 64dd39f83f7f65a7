// Package gc is a store's clean-up: mark and sweep of the files that no readable snapshot has, and trimming of the log.
//
// It first commits a horizon, before which no snapshot may be read and no transaction may commit. It then reads the
// leases again, and deletes nothing if one is behind that. A file is named after its writer's snapshot, so no clock
// decides whether it may still be committed. A round may fail at any point, or run beside another, and lose nothing.
//
// Each round marks every needed file, but remembers what the segment indexes said, and lists only the folders in which
// a file has ceased to be needed. Every few rounds it lists them all, for the files of writers that never committed.
package gc

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	parallelDeletes = 8
	// roundsPerListing is how often the whole store is listed for orphans.
	roundsPerListing = 16
)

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
	// files has the Parquet files of the needed segments, by the path of their index, which never changes.
	files map[string][]string
	// last is nil until a sweep has succeeded, and again once one has failed.
	last *swept
}

// swept is what a sweep tells the next.
type swept struct {
	// number is that of the newest snapshot that it knew, and needed is what it marked.
	number uint64
	needed map[string]bool
	// young has the folders with files that it did not need, and could not delete yet.
	young map[string]bool
	// partial counts the sweeps since the whole store was listed.
	partial int
}

// New returns a collector that reads segments' indexes through blocks.
func New(m *txn.Manager, blocks *block.Reader) *Collector {
	return &Collector{manager: m, blocks: blocks, files: map[string][]string{}}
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
	done.Records, err = m.TrimLog(ctx, first)
	if err == nil {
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
	horizon = min(horizon, oldest)
	if err != nil || horizon <= s.Horizon {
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
	folders, partial := c.foldersToList(needed, first.Number)
	c.last = nil
	next := &swept{number: s.Number, needed: needed, young: map[string]bool{}, partial: partial}
	var doomed []object.Info
	for _, folder := range append(folders, block.TempFolder) {
		listed, err := c.manager.Store().List(ctx, folder, "")
		if err != nil {
			return err
		}
		before := first.Number
		if folder == block.TempFolder {
			before = temp
		}
		for _, file := range listed {
			switch generation, ours := block.GenerationOf(file.Name); {
			case !ours || needed[file.Name]:
			case generation < s.Inherited+before:
				doomed = append(doomed, file)
			case before == first.Number:
				next.young[folderOf(file.Name)] = true
			}
		}
	}
	c.orphans = len(next.young) > 0
	if err := c.delete(ctx, doomed, done); err != nil {
		return err
	}
	c.last = next
	return nil
}

func folderOf(name string) string { return path.Dir(name) + "/" }

// foldersToList returns where there may be files of tables to delete, and how many sweeps will then have been partial.
func (c *Collector) foldersToList(needed map[string]bool, horizon uint64) (folders []string, partial int) {
	// If the horizon has passed what the last sweep knew, files may have come and gone unseen.
	if c.last == nil || horizon > c.last.number || c.last.partial+1 == roundsPerListing {
		return []string{block.DataFolder, block.MovesFolder, block.DeletesFolder}, 0
	}
	changed := maps.Clone(c.last.young)
	for name := range c.last.needed {
		if !needed[name] {
			changed[folderOf(name)] = true
		}
	}
	// Temporary files have a horizon of their own, and are always listed.
	maps.DeleteFunc(changed, func(folder string, _ bool) bool { return strings.HasPrefix(folder, block.TempFolder) })
	return slices.Sorted(maps.Keys(changed)), c.last.partial + 1
}

func (c *Collector) delete(ctx context.Context, doomed []object.Info, done *Collected) error {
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
	needed, whole := map[string]bool{}, s.Arrived()
	for _, segment := range first.SegmentsInFiles() {
		whole = append(whole, segment.DeleteFiles()...)
		if segment.Unused == 0 {
			whole = append(whole, segment.Path)
			continue
		}
		// It has lost blocks, and perhaps all those of some file.
		index, err := c.blocks.Index(ctx, segment)
		if err != nil {
			return nil, err
		}
		needed[segment.Path] = true
		for _, b := range index.Blocks {
			needed[b.Path] = true
		}
	}
	for _, index := range whole {
		if c.files[index] == nil {
			files, err := c.blocks.Files(ctx, index)
			if err != nil {
				return nil, err
			}
			c.files[index] = slices.Clone(files)
		}
		needed[index] = true
		for _, name := range c.files[index] {
			needed[name] = true
		}
	}
	maps.DeleteFunc(c.files, func(index string, _ []string) bool { return !needed[index] })
	return needed, nil
}

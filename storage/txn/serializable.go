package txn

import (
	"context"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/state"
)

// A serializable transaction that writes commits only if what it read is still so. It then takes effect as a whole at its commit,
// and one that only reads does at its snapshot, so the order of the log is a serial one.

const (
	// maxReads is how many scans of one table are remembered. Beyond that, any write to it is a conflict.
	maxReads = 256
	// maxReadChecks bounds the times that a commit finds that a table it read has been written again while it was checking.
	maxReadChecks = 32
)

// Unaffected reports whether a scan keeps the same rows of some segments as they were and as they are now.
type Unaffected func(ctx context.Context, was, now *catalog.Contents) bool

// Relies has the commit depend on what a scan kept of a table or partition, or with nil, on all of its rows.
func (t *Txn) Relies(table catalog.ID, scan Unaffected) {
	if isTemp(table) || t.base.Get(table) == nil {
		return
	} else if t.reads == nil {
		t.reads = map[catalog.ID][]Unaffected{}
	}
	if scans, read := t.reads[table]; scan == nil || read && (scans == nil || len(scans) == maxReads) {
		t.reads[table] = nil
	} else {
		t.reads[table] = append(scans, scan)
	}
}

// checkReads fails unless the scans that held for one snapshot do for a later one. It returns what the leader must check of those after that.
func (t *Txn) checkReads(ctx context.Context, was, now *state.Snapshot) (state.Reads, error) {
	for table, scans := range t.reads {
		if !now.RowsChanged(table, was.Number) {
			continue
		} else if scans == nil || now.Reshaped(table, was.Number) {
			return state.Reads{}, state.ErrReadChanged
		}
		before, after := differing(was.ContentsOf(table), now.ContentsOf(table))
		if slices.ContainsFunc(scans, func(scan Unaffected) bool { return !scan(ctx, before, after) }) {
			return state.Reads{}, state.ErrReadChanged
		}
	}
	return state.Reads{Tables: slices.Collect(maps.Keys(t.reads)), AsOf: now.Number}, nil
}

// differing leaves out the segments that two versions of a table share.
func differing(a, b *catalog.Contents) (_, _ *catalog.Contents) {
	without := func(contents, other *catalog.Contents) *catalog.Contents {
		shared, rest := map[*catalog.Segment]bool{}, &catalog.Contents{Stats: contents.Stats}
		for _, segment := range other.Segments {
			shared[segment] = true
		}
		for _, segment := range contents.Segments {
			if !shared[segment] {
				rest.Put(segment)
			}
		}
		return rest
	}
	return without(a, b), without(b, a)
}

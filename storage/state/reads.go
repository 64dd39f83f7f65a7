package state

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// ErrReadChanged is the conflict of a serializable transaction that has read what another then wrote.
var ErrReadChanged = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
	WithDetail("Another transaction committed first, and changed rows that this one had read.").WithHint("The transaction might succeed if retried.")

// Reads is tables and partitions whose rows must not have changed since a record.
type Reads struct {
	Tables []catalog.ID
	AsOf   uint64
}

// RowsChanged reports whether a table or partition may read differently than it did as of a record.
func (s *Snapshot) RowsChanged(id catalog.ID, since uint64) bool {
	return s.Reshaped(id, since) || s.Get(id).Written > since
}

// Reshaped reports whether a table or partition has been dropped or altered, other than in its comments, since a record.
func (s *Snapshot) Reshaped(id catalog.ID, since uint64) bool {
	e := s.Get(id)
	return e == nil || e.shapedAt() > since || e.Partition != nil && s.Reshaped(e.PartitionOf, since)
}

// shapedAt returns the last record that changed the entry's definition in more than its comments, or a later one.
func (e *Entry) shapedAt() uint64 { return cmp.Or(e.shaped, e.Defined) }

// OnlyComments reports whether d differs from an earlier version in its comments, and in nothing else.
func (d *Definition) OnlyComments(old *Definition) bool {
	d = d.WithRights(old.Rights)
	bare := func(d Definition) Definition {
		d.Comment, d.Columns, d.Constraints = "", slices.Clone(d.Columns), slices.Clone(d.Constraints)
		for i := range d.Columns {
			d.Columns[i].Comment = ""
		}
		for i := range d.Constraints {
			d.Constraints[i].Comment = ""
		}
		return d
	}
	return reflect.DeepEqual(bare(*d), bare(*old)) && !reflect.DeepEqual(d, old)
}

// ContentsOf returns the rows of a table or partition. One that does not exist has none.
func (s *Snapshot) ContentsOf(id catalog.ID) *catalog.Contents {
	switch e, err := s.Table(id); {
	case err != nil:
		return &catalog.Contents{}
	case e.Partition != nil:
		return s.PartitionContents(e)
	default:
		return e.Rows.Contents()
	}
}

// Segment returns nil if there is no such table, or it has no segment of the number.
func (s *Snapshot) Segment(table catalog.ID, number int64) *Segment {
	e, err := s.Table(table)
	if err != nil {
		return nil
	}
	return e.Rows.resolved().get(number)
}

// PartitionsOf returns those that a removal from the segment deletes from.
func (h *Segment) PartitionsOf(r *Removal) (ids []catalog.ID) {
	for _, t := range h.Tablets {
		if t.Partition != 0 && (h.Blocks == 1 || slices.ContainsFunc(r.Blocks, func(d Deletion) bool { return d.inTablet(t) })) {
			ids = append(ids, t.Partition)
		}
	}
	return ids
}

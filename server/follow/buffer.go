package follow

import (
	"errors"
	"slices"

	"github.com/jackc/pglogrepl"
)

// row has the text of each value of a change, or one of two marks. No text has a zero byte.
type row []string

const (
	null = "\x00null"
	// unchanged stands for a TOAST value that an update has left as it was, and that the source does not send.
	unchanged = "\x00unchanged"
)

func rowOf(tuple *pglogrepl.TupleData) row {
	if tuple == nil {
		return nil
	}
	r := make(row, len(tuple.Columns))
	for i, c := range tuple.Columns {
		switch c.DataType {
		case pglogrepl.TupleDataTypeNull:
			r[i] = null
		case pglogrepl.TupleDataTypeToast:
			r[i] = unchanged
		default:
			r[i] = string(c.Data)
		}
	}
	return r
}

// size is about the memory that keeping a row takes.
func (r row) size() int64 {
	const perRow, perValue = 128, 24
	size := perRow + perValue*len(r)
	for _, value := range r {
		size += len(value)
	}
	return int64(size)
}

// layout says what the values of a table's changes are.
type layout struct {
	// numbers has the column of each, and identity the places of those that tell rows apart.
	numbers, identity []int
	// full is REPLICA IDENTITY FULL, under which rows may be equal.
	full bool
}

// identifies is false for a table whose source can only insert.
func (l *layout) identifies() bool { return l.full || len(l.identity) > 0 }

func (l *layout) equal(other *layout) bool {
	return l == other || l.full == other.full && slices.Equal(l.numbers, other.numbers) && slices.Equal(l.identity, other.identity)
}

// errDiverged says that a change does not fit the rows that are here.
var errDiverged = errors.New("a change does not fit the rows that are here")

// buffer is the net effect of some changes to one table, which a few statements can then have however many those were.
type buffer struct {
	*layout
	// entries are in the order in which their identities were first met, so that rows keep the source's order.
	entries []*entry
	index   map[string]*entry
	scratch []byte
}

// entry is what has become of the rows with one identity. Unless that is FULL, there is at most one at any time.
type entry struct {
	// old has the identity of the stored rows, of which so many have been removed.
	old     row
	removed int
	// There are so many of row. Its unchanged values are those of the stored row that origin has removed.
	row    row
	added  int
	origin *entry
}

func newBuffer(l *layout) *buffer { return &buffer{layout: l, index: map[string]*entry{}} }

// entryOf returns nil for a row whose identity has not been sent whole.
func (b *buffer) entryOf(r row) *entry {
	b.scratch = b.scratch[:0]
	for _, place := range b.identity {
		if r[place] == unchanged {
			return nil
		}
		b.scratch = append(append(b.scratch, r[place]...), 0, 0)
	}
	e := b.index[string(b.scratch)]
	if e == nil {
		e = &entry{}
		b.entries = append(b.entries, e)
		if b.identifies() {
			b.index[string(b.scratch)] = e
		}
	}
	return e
}

// change takes an insert, which has no old row; a delete, which has no new one; or an update.
// Of the old row only the identity counts. After an error the buffer is of no use.
func (b *buffer) change(old, next row) error {
	var origin *entry
	if old != nil && len(old) != len(b.numbers) || next != nil && len(next) != len(b.numbers) {
		return errDiverged
	}
	if old != nil {
		e := b.entryOf(old)
		switch {
		case e == nil, !b.identifies(), !b.full && e.added == 0 && e.removed > 0:
			return errDiverged
		case e.added > 0:
			e.added--
			origin = e.origin
			fill(next, e.row)
		default:
			e.old, origin = old, e
			e.removed++
		}
		for _, place := range b.identity {
			if next != nil && next[place] == unchanged {
				next[place] = old[place]
			}
		}
	}
	if next == nil {
		return nil
	}
	e, partial := b.entryOf(next), slices.Contains(next, unchanged)
	if e == nil || !b.full && e.added > 0 || partial && (origin == nil || b.full) {
		return errDiverged
	}
	e.row, e.origin = next, nil
	e.added++
	if partial {
		e.origin = origin
	}
	return nil
}

func fill(next, previous row) {
	for i, value := range next {
		if value == unchanged {
			next[i] = previous[i]
		}
	}
}

// effect is a buffer's, as the input of three statements that run in this order.
type effect struct {
	// deleted has the entries whose stored rows go, updated those whose rows need a stored one's values, and inserted the rest.
	deleted, updated, inserted []*entry
}

func (b *buffer) effect() (f effect) {
	kept := map[*entry]bool{}
	for _, e := range b.entries {
		if e.added > 0 && e.origin != nil {
			f.updated, kept[e.origin] = append(f.updated, e), true
		} else if e.added > 0 {
			f.inserted = append(f.inserted, e)
		}
	}
	for _, e := range b.entries {
		if e.removed > 0 && !kept[e] {
			f.deleted = append(f.deleted, e)
		}
	}
	return f
}

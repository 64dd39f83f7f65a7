package aggregate

import (
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// directIndex remembers groups in an array indexed by the keys themselves, while
// they are dictionary codes or integers in narrow ranges. It only saves hashing:
// the hash table stays the truth, so the array can be dropped at any time.
type directIndex struct {
	account *memory.Account
	axes    []axis
	cells   []int32 // a group's number plus one; 0 is not known
	// credit is how many cells the rows so far have earned the clearing of.
	credit int
	// rest counts the batches to sit out after keys that did not suit.
	rest int

	index  []uint32
	misses []int32
}

// axis is the range of one key that the array covers. The place after it stands for null.
type axis struct {
	least      int64
	span       uint64
	layout     types.Layout
	scale      uint8
	dictionary vector.DictionaryID
}

const (
	maxCells      = 1 << 20
	freeCells     = 1 << 12
	cellsPerRow   = 128
	batchesAtRest = 8
)

func (s *directIndex) forget() { s.axes = s.axes[:0] }

func (s *directIndex) free() {
	memory.Free(s.account, s.cells)
	s.axes, s.cells = nil, nil
}

// lookup sets the ids that it knows, and returns one row for each value of the
// keys that it does not. The caller must then pass their groups to learn.
func (s *directIndex) lookup(keys []*vector.Vector, ids []int32) (misses []int32, usable bool) {
	s.credit += cellsPerRow * len(ids)
	if s.rest > 0 {
		s.rest--
		return nil, false
	}
	s.index = vector.Sized(s.index, len(ids))
	if located := s.locate(keys) || s.cover(keys) && s.locate(keys); !located {
		s.rest = batchesAtRest
		return nil, false
	}
	cells, unknown := s.cells, int32(0)
	for row, cell := range s.index {
		id := cells[cell] - 1
		ids[row], unknown = id, unknown|id
	}
	if unknown >= 0 {
		return nil, true
	}
	const claimed = -1
	misses, n := vector.Sized(s.misses, len(ids)), 0
	for row, cell := range s.index {
		first := vector.Bit(cells[cell] == 0)
		cells[cell] |= claimed * int32(first)
		misses[n] = int32(row)
		n += first
	}
	s.misses = misses
	return misses[:n], true
}

func (s *directIndex) learn(misses, groups, ids []int32) {
	cells := s.cells
	for i, row := range misses {
		cells[s.index[row]] = groups[i] + 1
	}
	for row, cell := range s.index {
		ids[row] = cells[cell] - 1
	}
}

// locate computes each row's cell, and reports whether all of them have one.
func (s *directIndex) locate(keys []*vector.Vector) bool {
	if len(s.axes) == 0 {
		return false
	}
	clear(s.index)
	for i, key := range keys {
		a, inside := s.axes[i], false
		switch {
		case !a.describes(key):
		case key.Layout == types.LayoutBytes:
			inside = place(s.index, key.Codes, key.Nulls, a)
		case key.Layout == types.LayoutInt32:
			inside = place(s.index, vector.Values[int32](key), key.Nulls, a)
		case key.Layout == types.LayoutInt64:
			inside = place(s.index, vector.Values[int64](key), key.Nulls, a)
		default:
			inside = place(s.index, key.Data, key.Nulls, a)
		}
		if !inside {
			return false
		}
	}
	return true
}

func (a axis) describes(key *vector.Vector) bool {
	return a.layout == key.Layout && a.scale == key.Scale && a.dictionary == key.Dictionary &&
		(a.layout != types.LayoutBytes || key.Codes != nil)
}

func place[T uint8 | int32 | int64](index []uint32, values []T, nulls []bool, a axis) (inside bool) {
	values = values[:len(index)]
	stride, furthest := uint32(a.span+1), uint64(0)
	if nulls == nil {
		for i, value := range values {
			offset := uint64(int64(value) - a.least)
			index[i], furthest = index[i]*stride+uint32(offset), max(furthest, offset)
		}
		return furthest < a.span
	}
	for i, value := range values {
		null := -uint64(vector.Bit(nulls[i]))
		offset := uint64(int64(value)-a.least) &^ null
		index[i], furthest = index[i]*stride+uint32(offset|a.span&null), max(furthest, offset)
	}
	return furthest < a.span
}

// cover lays out a new, empty array that takes in these keys, if a small enough one does.
func (s *directIndex) cover(keys []*vector.Vector) bool {
	limit := uint64(min(maxCells, freeCells+s.credit))
	axes, cells := s.plan(keys, s.axes, limit)
	if cells == 0 {
		axes, cells = s.plan(keys, nil, limit)
		if cells == 0 {
			return false
		}
	}
	s.axes, s.credit = axes, max(0, s.credit-int(cells))
	s.cells = memory.ResizeZeroed(s.account, s.cells[:0], int(cells))
	return true
}

// plan returns axes that take in the keys and the old axes, and their cells, or 0 if that is over limit.
func (s *directIndex) plan(keys []*vector.Vector, old []axis, limit uint64) (axes []axis, cells uint64) {
	cells = 1
	for i, key := range keys {
		a := axis{layout: key.Layout, scale: key.Scale, dictionary: key.Dictionary}
		switch {
		case key.Layout == types.LayoutBool:
			a.span = 2
		case key.Dictionary != 0 && key.Codes != nil:
			a.span = uint64(len(key.Offsets))
		case !key.IsIntegral():
			return nil, 0
		case len(old) > 0 && old[i].describes(key):
			a = old[i].widened(vector.IntegerBounds(key))
		default:
			a = a.widened(vector.IntegerBounds(key))
		}
		if a.span >= limit {
			return nil, 0
		}
		cells *= a.span + 1
		if cells > limit {
			return nil, 0
		}
		axes = append(axes, a)
	}
	return axes, cells
}

// widened returns a, grown to take in [least, greatest]. It overshoots, since
// keys that have left a range once tend to go on.
func (a axis) widened(least, greatest int64) axis {
	const tame = 1 << 60
	switch {
	case least > greatest:
		a.span = max(a.span, 1)
	case least < -tame || greatest > tame:
		a.span = maxCells
	case a.span == 0:
		a.least, a.span = least, uint64(greatest-least)+1
	default:
		low, high := a.least, a.least+int64(a.span)-1
		if least < low {
			low = least - int64(a.span/8)
		}
		if greatest > high {
			high = greatest + int64(a.span/2)
		}
		a.least, a.span = low, uint64(high-low)+1
	}
	return a
}

package expr

import (
	"math/bits"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// inStep tests membership of a list of constants.
type inStep struct {
	verdicts
	arg     step
	items   *vector.Vector // without the nulls
	hasNull bool
	nulls   []bool

	// A short list of fixed-width values is compared item by item, which vectorizes.
	few     []step
	matches []bool
	// Otherwise slots is an open-addressed table of item numbers, from 1.
	hasher vector.Hasher
	slots  []int32
}

const fewItems = 10

func newInStep(c compiler, e *Expr) *inStep {
	s := &inStep{arg: c.compile(e.Args[0])}
	items := vector.NewBuilder(e.Args[0].Type.Base(), nil)
	var present []*Expr
	for _, item := range e.Args[1:] {
		if item.Value.Null {
			s.hasNull = true
		} else {
			items.AppendValue(item.Value)
			present = append(present, item)
		}
	}
	s.items = items.Vector()
	if len(present) <= fewItems && s.items.Layout != types.LayoutBytes {
		s.few = c.compileAll(present)
		return s
	}
	s.slots = make([]int32, 4<<bits.Len(uint(s.items.Len)))
	for item, hash := range s.hasher.Hash([]*vector.Vector{s.items}, s.items.Len) {
		*s.find(s.items, item, hash) = int32(item + 1)
	}
	return s
}

// find returns the slot that holds a row's value, or else the empty one where it would go.
func (s *inStep) find(v *vector.Vector, row int, hash uint64) *int32 {
	for ; ; hash++ {
		slot := &s.slots[hash&uint64(len(s.slots)-1)]
		if *slot == 0 || vector.CompareRows(v, row, s.items, int(*slot-1)) == 0 {
			return slot
		}
	}
}

func (s *inStep) eval(in scope) (*vector.Vector, error) {
	arg, err := s.arg.eval(in)
	if err != nil {
		return nil, err
	}
	out := s.sized(arg.Len)
	clear(out)
	for _, item := range s.few {
		constant, _ := item.eval(in)
		s.matches = vector.Sized(s.matches, arg.Len)
		vector.Compare(vector.Equal, arg, constant, s.matches)
		vector.OrMarks(out, s.matches)
	}
	if s.slots != nil {
		for row, hash := range s.hasher.Hash([]*vector.Vector{arg}, arg.Len) {
			out[row] = !arg.IsNull(row) && *s.find(arg, row, hash) != 0
		}
	}
	if !s.hasNull {
		return s.result(arg.Nulls), nil
	}
	s.nulls = vector.Sized(s.nulls, arg.Len)
	for row, found := range out {
		s.nulls[row] = !found || arg.IsNull(row)
	}
	return s.result(s.nulls), nil
}

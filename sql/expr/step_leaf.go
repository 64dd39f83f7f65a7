package expr

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

type columnStep struct {
	position int
	picker   vector.Picker
}

func (s *columnStep) eval(in scope) (*vector.Vector, error) {
	column := in.batch.Columns[s.position]
	if in.rows == nil {
		return column, nil
	}
	return s.picker.Pick(column, in.rows), nil
}

// constantStep repeats its value once, for the longest batch, and lends slices of that.
type constantStep struct {
	value    *vector.Vector
	picker   vector.Picker
	repeated *vector.Vector
	view     vector.Vector
}

func (s *constantStep) eval(in scope) (*vector.Vector, error) {
	n := in.len()
	if s.repeated == nil || s.repeated.Len < n {
		s.repeated = s.picker.Repeat(s.value, 0, n)
		if s.repeated.Layout == types.LayoutBytes {
			s.repeated.Dictionary = vector.NewDictionaryID()
		}
	}
	if s.view.Len != n {
		s.view = s.repeated.Slice(0, n)
	}
	return &s.view, nil
}

// relabelStep is a cast that changes no value.
type relabelStep struct {
	arg  step
	to   types.Type
	view vector.Vector
}

func relabels(from, to types.Type) bool {
	if to.Mod.Set {
		return false
	}
	unpadded := func(t types.Type) bool { return t.Is(types.KindText) || t.Is(types.KindVarchar) }
	return from.Base() == to || from == types.Int2 && to == types.Int4 ||
		unpadded(to) && (unpadded(from) || from == types.Name)
}

func (s *relabelStep) eval(in scope) (*vector.Vector, error) {
	arg, err := s.arg.eval(in)
	if err != nil {
		return nil, err
	}
	s.view = *arg
	s.view.Type = s.to
	return &s.view, nil
}

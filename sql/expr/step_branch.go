package expr

import (
	"github.com/shoaldb/shoal/sql/value/vector"
)

type caseStep struct {
	branches
	args  []step
	truth []bool
	taken []int32
}

func (s *caseStep) eval(in scope) (*vector.Vector, error) {
	s.start(in.len())
	for args := s.args; len(s.open) > 0; args = args[min(2, len(args)):] {
		result := args[0]
		if len(args) == 1 {
			s.taken, s.open = append(s.taken[:0], s.open...), s.open[:0]
		} else {
			condition, err := args[0].eval(in.narrowed(s.open, &s.rows))
			if err != nil {
				return nil, err
			}
			truth := vector.Truth(condition, &s.truth)
			s.taken, result = vector.TrueRows(truth, s.taken), args[1]
			vector.Gather(s.taken, s.open, s.taken)
			s.open = vector.Keep(s.open, truth, false)
		}
		if len(s.taken) == 0 {
			continue
		}
		values, err := result.eval(in.narrowed(s.taken, &s.rows))
		if err != nil || len(s.taken) == in.len() {
			return values, err
		}
		s.assign(s.taken, values)
	}
	return s.merged(), nil
}

type coalesceStep struct {
	branches
	args []step
}

func (s *coalesceStep) eval(in scope) (*vector.Vector, error) {
	s.start(in.len())
	for _, arg := range s.args {
		values, err := arg.eval(in.narrowed(s.open, &s.rows))
		if err != nil || values.Nulls == nil && len(s.open) == in.len() {
			return values, err
		}
		// Rows that are still null are assigned again by a later argument.
		s.assign(s.open, values)
		if values.Nulls == nil {
			break
		}
		s.open = vector.Keep(s.open, values.Nulls, true)
		if len(s.open) == 0 {
			break
		}
	}
	return s.merged(), nil
}

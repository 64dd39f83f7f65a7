package expr

import (
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// tryStep is OpTry or OpFailure. A batch that fails is evaluated again a row at a time, to find the rows at fault.
type tryStep struct {
	expr *Expr
	// whole evaluates a batch, and may share its work with other steps. single is compiled when first needed.
	whole, single step
	compiler      compiler
	// nulls is the result of an OpFailure whose batch does not fail.
	nulls   step
	results *vector.Builder
}

func newTryStep(c compiler, e *Expr) *tryStep {
	return &tryStep{
		expr: e, whole: c.compile(e.Args[0]), compiler: c.conditional(),
		nulls: c.compile(Null(e.Type)), results: vector.NewBuilder(e.Type, nil),
	}
}

func (s *tryStep) eval(in scope) (*vector.Vector, error) {
	values, err := s.whole.eval(in)
	switch {
	case sqlerr.AsDataError(err) != nil:
		return s.evalEachRow(in)
	case err == nil && s.expr.Op == OpFailure:
		return s.nulls.eval(in)
	}
	return values, err
}

func (s *tryStep) evalEachRow(in scope) (*vector.Vector, error) {
	if s.single == nil {
		s.compiler.perEntry = true
		s.single = s.compiler.compile(s.expr.Args[0])
	}
	rows := in.rows
	if rows == nil {
		rows = vector.AllRows(in.batch.Len)
	}
	s.results.Reset()
	for i := range rows {
		value, err := s.single.eval(scope{batch: in.batch, rows: rows[i : i+1]})
		failure := sqlerr.AsDataError(err)
		switch {
		case err != nil && failure == nil:
			return nil, err
		case s.expr.Op == OpTry && failure == nil:
			s.results.AppendVector(value)
		case s.expr.Op == OpTry:
			s.results.AppendValue(s.expr.Args[1].Value)
		case failure == nil:
			s.results.AppendValue(types.Null)
		default:
			s.results.AppendString(failure.Pack())
		}
	}
	return s.results.Vector(), nil
}

type raiseStep struct{ value, failure step }

func (s *raiseStep) eval(in scope) (*vector.Vector, error) {
	failures, err := s.failure.eval(in)
	if err != nil {
		return nil, err
	}
	if vector.CountMarks(failures.Nulls) < failures.Len {
		row := 0
		for failures.IsNull(row) {
			row++
		}
		return nil, sqlerr.Unpack(failures.String(row))
	}
	return s.value.eval(in)
}

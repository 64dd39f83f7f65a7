package plpgsql

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// target is a variable, or a part of one, that is given a value.
type target struct {
	slot  int
	steps []step
}

// step is a field, or else a subscript. A slice may lack either bound.
type step struct {
	field        string
	lower, upper *frame.SQL
	slice        bool
}

// atAssignment reports whether the next statement is one, even if its variable is named as a statement begins.
func (p *parser) atAssignment() bool {
	path := p.path()
	if len(path) == 0 {
		return false
	}
	return slices.Contains([]string{":=", "=", "["}, p.peek(2*len(path)-1).word)
}

func (p *parser) target() target {
	t := target{slot: p.variable()}
	if v := p.program.variables[t.slot]; v.constant {
		p.check(errConstant(v))
	}
	for {
		switch {
		case p.accept("."):
			t.steps = append(t.steps, step{field: p.take().name})
		case p.accept("["):
			t.steps = append(t.steps, p.subscript())
		default:
			return t
		}
	}
}

func errConstant(v *variable) error {
	return sqlerr.New(sqlerr.ErrorInAssignment, `variable "%s" is declared CONSTANT`, v.name)
}

func (p *parser) subscript() (s step) {
	if !p.at(":") {
		s.upper = p.expression("]", ":")
	}
	if p.accept(":") {
		s = step{lower: s.upper, slice: true}
		if !p.at("]") {
			s.upper = p.expression("]")
		}
	}
	p.expect("]")
	return s
}

func (p *parser) targets() (list []target) {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.target())
	}
	return list
}

type assignment struct {
	target
	value *frame.SQL
}

func (p *parser) assignment() statement {
	s := &assignment{target: p.target()}
	if !p.acceptAssignment() {
		p.syntaxError("syntax error")
	}
	s.value = p.expression(";")
	return s
}

func (s *assignment) run(a *activation) (flow, error) {
	if s.steps == nil {
		return onward, a.EvalInto(s.slot, s.value)
	}
	d, err := a.Eval(s.value, types.Unknown)
	if err != nil {
		return onward, err
	}
	return onward, a.store(s.target, d)
}

func (a *activation) store(t target, d *frame.Datum) (err error) {
	if t.steps == nil {
		return a.Assign(t.slot, d)
	}
	path := make([]frame.Step, len(t.steps))
	for i, s := range t.steps {
		path[i] = frame.Step{Field: s.field, Slice: s.slice}
		if path[i].Lower, err = a.evalIfAny(s.lower); err != nil {
			return err
		}
		if path[i].Upper, err = a.evalIfAny(s.upper); err != nil {
			return err
		}
	}
	return a.AssignPart(t.slot, path, d)
}

func (a *activation) evalIfAny(sql *frame.SQL) (*frame.Datum, error) {
	if sql == nil {
		return nil, nil
	}
	return a.Eval(sql, types.Unknown)
}

// storeRow gives a row to one variable that takes rows, or else a column to each target. A row of nil is all nulls.
func (a *activation) storeRow(targets []target, columns []function.Column, row []types.Value) error {
	if first := targets[0]; len(targets) == 1 && first.steps == nil && a.Variables[first.slot].IsRow() {
		return a.AssignRow(first.slot, columns, row)
	}
	for i, t := range targets {
		d := frame.Datum{Type: types.Unknown, Value: types.Null}
		if i < len(row) {
			d = frame.Datum{Type: columns[i].Type, Value: row[i]}
		}
		if err := a.store(t, &d); err != nil {
			return err
		}
	}
	return nil
}

// storeParts gives a value to one target, or its fields to several.
func (a *activation) storeParts(targets []target, d *frame.Datum) error {
	if len(targets) == 1 {
		return a.store(targets[0], d)
	} else if !frame.IsRow(d.Type) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "cannot assign non-composite value to a row variable")
	}
	columns, row := d.Fields()
	return a.storeRow(targets, columns, row)
}

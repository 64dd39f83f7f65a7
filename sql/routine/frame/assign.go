package frame

import (
	"math"
	"slices"
	"unsafe"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// valueSize is the memory of a Value, less its bytes.
const valueSize = int(unsafe.Sizeof(types.Value{}))

// count notes how much memory a variable holds now. A little is not worth it.
func (f *Frame) count(v *Variable, size int) error {
	const little = 256
	if size < little && v.size == 0 {
		return nil
	}
	grown := size - v.size
	v.size, f.holding = size, true
	return f.stack.hold(f.Env, grown)
}

// set gives a variable a value of its type.
func (f *Frame) set(v *Variable, value *types.Value) error {
	if value.Null && v.notNull {
		return sqlerr.New(sqlerr.NullValueNotAllowed, `null value cannot be assigned to variable "%s" declared NOT NULL`, v.Name)
	}
	v.SetScalar(*value)
	return f.count(v, len(value.Bytes))
}

// pass gives a parameter its argument.
func (f *Frame) pass(slot int, value types.Value) error {
	v := &f.Variables[slot]
	if v.varies {
		v.reset()
		return f.Assign(slot, &Datum{types.Record, value})
	}
	return f.set(v, &value)
}

// Clear makes a variable null, which its domain may refuse.
func (f *Frame) Clear(slot int) error {
	v := &f.Variables[slot]
	v.reset()
	if v.Type.Domain == nil {
		return nil
	}
	return f.Assign(slot, &Datum{v.Type.Plain(), types.Null})
}

// Hold gives a variable a value, and its type with it.
func (f *Frame) Hold(slot int, d *Datum) error {
	v := &f.Variables[slot]
	v.Type, v.varies = d.Type, true
	if d.Type == types.Unknown {
		v.Type = types.Text
	}
	return f.set(v, &d.Value)
}

// EvalInto assigns an expression to a variable.
func (f *Frame) EvalInto(slot int, sql *SQL) error {
	v, to := &f.Variables[slot], f.Variables[slot].Type
	if v.IsRow() {
		to = types.Unknown
	} else if to.Array && to.Domain == nil {
		if x, err := f.expression(sql, to); err != nil {
			return err
		} else if x.appended != nil && x.appendsTo == slot && v.expand() && v.lower+int64(len(v.parts)) < math.MaxInt32 {
			return f.appendTo(v, x)
		}
	}
	x, value, err := f.evaluate(sql, to)
	if err != nil {
		return err
	} else if to == types.Unknown {
		return f.Assign(slot, &Datum{x.result.Type, *value})
	}
	return f.set(v, value)
}

// appendTo runs a := a || element.
func (f *Frame) appendTo(v *Variable, x *expression) error {
	element, err := x.appended()
	if x.acts {
		f.refresh()
	}
	if err != nil {
		return err
	}
	return f.setPart(v, len(v.parts), *element)
}

// setPart replaces a part of an expanded variable, or adds one after the last.
func (f *Frame) setPart(v *Variable, place int, value types.Value) error {
	size := max(v.size, 256) + len(value.Bytes)
	if place == len(v.parts) {
		v.parts, size = append(v.parts, value), size+valueSize
	} else {
		v.parts[place], size = value, size-len(v.parts[place].Bytes)
	}
	v.stale = true
	return f.count(v, size)
}

// Assign converts a value, and gives it to a variable.
func (f *Frame) Assign(slot int, d *Datum) error {
	v := &f.Variables[slot]
	switch {
	case !v.varies || d.Value.Null && !d.Type.IsComposite():
	case !IsRow(d.Type):
		return sqlerr.New(sqlerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
	case d.Type.IsComposite():
		v.Type = d.Type
	default:
		columns, row := d.Fields()
		return f.AssignRow(slot, columns, row)
	}
	value, err := f.convert(d, v.Type)
	if err != nil {
		return err
	}
	return f.set(v, &value)
}

// AssignRow gives a variable that has fields a value for each. Those that the row lacks are null.
func (f *Frame) AssignRow(slot int, columns []function.Column, row []types.Value) error {
	v := &f.Variables[slot]
	if v.varies && !isUnnamedRow(v.Type, columns) {
		v.Type = bind.UnnamedRow(columns)
	}
	parts, err := f.convertFields(v.Type, columns, row)
	if err != nil {
		return err
	} else if v.Type.Domain != nil {
		return f.Assign(slot, &Datum{v.Type.Plain(), encodeRow(v.Type, parts)})
	}
	size := 0
	for _, part := range parts {
		size += len(part.Bytes)
	}
	v.value, v.parts, v.expanded, v.stale = types.Value{}, parts, true, true
	return f.count(v, size)
}

func isUnnamedRow(t types.Type, columns []function.Column) bool {
	return t.IsComposite() && t.UserOID() == 0 &&
		slices.EqualFunc(t.Defined.Attributes, columns, func(a types.Attribute, c function.Column) bool { return a.Name == c.Name && a.Type == c.Type })
}

func (f *Frame) convertFields(t types.Type, columns []function.Column, row []types.Value) (parts []types.Value, err error) {
	parts = make([]types.Value, len(t.Defined.Attributes))
	for i, attribute := range t.Defined.Attributes {
		field := Datum{attribute.Type.Plain(), types.Null}
		if i < len(row) {
			field = Datum{columns[i].Type, row[i]}
		}
		if parts[i], err = f.convert(&field, attribute.Type); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// compose makes a composite of a row's values.
func (f *Frame) compose(t types.Type, columns []function.Column, row []types.Value) (types.Value, error) {
	parts, err := f.convertFields(t, columns, row)
	return encodeRow(t, parts), err
}

// Step leads to a part of a value: a field, or else a subscript. That of an element is Upper. A slice may lack either bound.
type Step struct {
	Field        string
	Lower, Upper *Datum
	Slice        bool
}

// AssignPart gives a value to a part of a variable.
func (f *Frame) AssignPart(slot int, path []Step, d *Datum) error {
	v := &f.Variables[slot]
	if v.Type == types.Record {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, v.Name)
	}
	t, err := partType(v.Type, path)
	if err != nil {
		return err
	}
	value, err := f.convert(d, t)
	if err != nil {
		return err
	} else if place := v.placeOf(path); place >= 0 {
		return f.setPart(v, place, value)
	}
	ctx, err := f.Host.Context()
	if err != nil {
		return err
	}
	syntax := indirection(&ctx, path)
	e, err := bind.AssignPart(ctx, v.Type, expr.Const(v.Type.Plain(), *v.Value()), syntax, expr.Const(t.Plain(), value))
	if err == nil {
		value, err = expr.EvalConstant(f.Env, e)
	}
	if err != nil {
		return err
	}
	return f.set(v, &value)
}

// partType returns the type of what a path leads to.
func partType(t types.Type, path []Step) (types.Type, error) {
	for len(path) > 0 {
		t = t.Beneath()
		subscripts := slices.IndexFunc(append(slices.Clip(path), Step{Field: "end"}), func(s Step) bool { return s.Field != "" })
		switch field := path[0].Field; {
		case field != "" && (!t.IsComposite() || t.Defined.Attribute(field) < 0):
			return t, sqlerr.New(sqlerr.UndefinedColumn, `a value of type %s has no field "%s"`, t, field)
		case field != "":
			t = t.Defined.Attributes[t.Defined.Attribute(field)].Type
		case !t.Array && t != types.JSONB:
			return t, sqlerr.New(sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t)
		case !slices.ContainsFunc(path[:subscripts], func(s Step) bool { return s.Slice }):
			t = t.Element()
		}
		path = path[max(subscripts, 1):]
	}
	return t, nil
}

// placeOf returns which part of the expanded variable a path leads to, if that is a field, an element or the next. Otherwise it is -1.
func (v *Variable) placeOf(path []Step) int {
	switch step := path[0]; {
	case len(path) > 1 || step.Slice || v.Type.Domain != nil || !v.expand():
		return -1
	case step.Field != "":
		return v.Type.Defined.Attribute(step.Field)
	case step.Upper.Type.IsInteger() && !step.Upper.Value.Null && step.Upper.Value.Int < math.MaxInt32:
		if place := step.Upper.Value.Int - v.lower; place >= 0 && place <= int64(len(v.parts)) {
			return int(place)
		}
	}
	return -1
}

// indirection returns the syntax of a path, and gives a context its subscripts as parameters.
func indirection(ctx *bind.Context, path []Step) (syntax []*pg.Node) {
	parameter := func(d *Datum) *pg.Node {
		if d == nil {
			return nil
		}
		ctx.ParamTypes, ctx.ParamValues = append(ctx.ParamTypes, d.Type), append(ctx.ParamValues, d.Value)
		return pg.MakeParamRefNode(int32(len(ctx.ParamTypes)), parse.Nowhere)
	}
	for _, step := range path {
		node := pg.MakeStrNode(step.Field)
		if step.Field == "" {
			node.Node = &pg.Node_AIndices{AIndices: &pg.A_Indices{IsSlice: step.Slice, Lidx: parameter(step.Lower), Uidx: parameter(step.Upper)}}
		}
		syntax = append(syntax, node)
	}
	return syntax
}

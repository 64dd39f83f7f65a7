package bind

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const (
	arrayConstructor = "array_construct"
	maxDimensions    = 6
)

// arrayExpr binds ARRAY[...]. Unless t is Unknown, a cast has said what type it has.
func (s *scope) arrayExpr(n *pg.A_ArrayExpr, t types.Type) (*expr.Expr, error) {
	elements, err := parse.Map(n.Elements, func(node *pg.Node) (*expr.Expr, error) {
		if inner := node.GetAArrayExpr(); inner != nil {
			return s.arrayExpr(inner, t)
		}
		return s.expr(node)
	})
	if err != nil {
		return nil, err
	}
	switch {
	case t != types.Unknown:
		element := t
		element.Array = slices.ContainsFunc(elements, func(e *expr.Expr) bool { return e.Type.Array })
		elements, err = parse.Map(elements, func(e *expr.Expr) (*expr.Expr, error) { return s.castTo(e, element, s.locate(e)) })
	case len(elements) == 0:
		err = sqlerr.At(n.Location, sqlerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	default:
		t, err = s.unify("ARRAY", elements)
		if err == nil {
			t, err = arrayOf(t, n.Location)
		}
	}
	if err != nil {
		return nil, err
	}
	values := make([]types.Value, len(elements))
	for i, element := range elements {
		if element.Op != expr.OpConst || element.Type.Array || s.collations[element].explicit {
			return internalCall(arrayConstructor, t, elements...), nil
		}
		values[i] = element.Value
	}
	return expr.Const(t, types.List(values).Value(t.Element())), nil
}

// constantElements returns the elements of a constant array that is not null.
func constantElements(array *expr.Expr) (elements []*expr.Expr) {
	t := array.Type.Element()
	for _, value := range types.DecodeArray(array.Value.Bytes, t).Elements {
		elements = append(elements, expr.Const(t, value))
	}
	return elements
}

// indirection binds the subscripts and field names that follow a value.
func (s *scope) indirection(n *pg.A_Indirection) (*expr.Expr, error) {
	e, err := s.expr(n.Arg)
	for steps := n.Indirection; err == nil && len(steps) > 0; {
		if steps[0].GetAStar() != nil {
			return nil, sqlerr.At(parse.Location(n.Arg), sqlerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
		}
		if name := steps[0].GetString_(); name != nil {
			e, err = s.selectField(e, name, parse.Location(n.Arg))
			steps = steps[1:]
			continue
		}
		var subscripts []*pg.A_Indices
		for ; len(steps) > 0 && steps[0].GetAIndices() != nil; steps = steps[1:] {
			subscripts = append(subscripts, steps[0].GetAIndices())
		}
		e, err = s.subscript(e, subscripts, parse.Location(n.Arg))
	}
	return e, err
}

func (s *scope) subscript(e *expr.Expr, subscripts []*pg.A_Indices, at int32) (*expr.Expr, error) {
	if e.Type == types.JSONB {
		return s.jsonSubscript(e, subscripts, at)
	} else if e.Type == types.Name && len(subscripts) == 1 && !subscripts[0].IsSlice {
		return s.nameSubscript(e, subscripts[0].Uidx)
	} else if e.Type.Category() == types.CategoryGeometric {
		return nil, sqlerr.Unsupported("subscripting type %s", e.Type).At(at)
	} else if !e.Type.Array {
		return nil, sqlerr.At(at, sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", e.Type.Base())
	}
	bounds, sliced, err := s.arrayBounds(subscripts)
	if err != nil {
		return nil, err
	}
	args := append([]*expr.Expr{e}, bounds...)
	if sliced {
		return internalCall("array_slice", s.declaredType(e).Beneath(), args...), nil
	}
	return internalCall("array_element", s.declaredType(e).Element(), args...), nil
}

// nameSubscript returns a byte of a name, counting from 0.
func (s *scope) nameSubscript(e *expr.Expr, subscript *pg.Node) (*expr.Expr, error) {
	offset, err := s.arrayBound(subscript, 0)
	if err != nil {
		return nil, err
	}
	return internalCall("name_element", types.Byte, e, offset), nil
}

// jsonSubscript follows a path of keys and positions.
func (s *scope) jsonSubscript(e *expr.Expr, subscripts []*pg.A_Indices, at int32) (*expr.Expr, error) {
	path, _, err := s.jsonPath(subscripts, at)
	if err != nil {
		return nil, err
	}
	return s.operator("#>", at, e, path)
}

// assignJSON stores a value at subscripts of a jsonb. One that is null starts as an array if the first is an integer.
func (s *scope) assignJSON(json *expr.Expr, column catalog.Column, subscripts []*pg.A_Indices, value *expr.Expr, at int32) (*expr.Expr, error) {
	path, first, err := s.jsonPath(subscripts, at)
	if err == nil {
		value, err = s.assign(value, column, "expression")
	}
	empty := "{}"
	if first.IsInteger() {
		empty = "[]"
	}
	return internalCall("jsonb_assign", types.JSONB, json, path, value, textConst(empty)), err
}

// jsonPath returns subscripts as an array of text, and the type that the first had.
func (s *scope) jsonPath(subscripts []*pg.A_Indices, at int32) (_ *expr.Expr, first types.Type, _ error) {
	path, err := parse.Map(subscripts, func(subscript *pg.A_Indices) (*expr.Expr, error) {
		if subscript.IsSlice {
			return nil, sqlerr.At(at, sqlerr.DatatypeMismatch, "jsonb subscript does not support slices")
		}
		step, err := s.expr(subscript.Uidx)
		if err != nil {
			return nil, err
		} else if !coercible(step.Type, types.Int4, cast.Implicit) && !coercible(step.Type, types.Text, cast.Implicit) {
			return nil, sqlerr.At(s.locate(step), sqlerr.DatatypeMismatch, "subscript type %s is not supported", step.Type.Base())
		}
		if subscript == subscripts[0] {
			first = step.Type
		}
		return s.convert(step, types.Text)
	})
	return internalCall(arrayConstructor, types.ArrayOf(types.Text), path...), first, err
}

// arrayBounds binds subscripts: one for each dimension, or two if any of them is a slice.
func (s *scope) arrayBounds(subscripts []*pg.A_Indices) (bounds []*expr.Expr, sliced bool, err error) {
	if len(subscripts) > maxDimensions {
		return nil, false, sqlerr.New(sqlerr.ProgramLimitExceeded,
			"number of array dimensions (%d) exceeds the maximum allowed (%d)", len(subscripts), maxDimensions)
	}
	sliced = slices.ContainsFunc(subscripts, (*pg.A_Indices).GetIsSlice)
	for _, subscript := range subscripts {
		lower := expr.Int(types.Int4, 1)
		if subscript.IsSlice {
			if lower, err = s.arrayBound(subscript.Lidx, math.MinInt32); err != nil {
				return nil, false, err
			}
		}
		upper, err := s.arrayBound(subscript.Uidx, math.MaxInt32)
		if err != nil {
			return nil, false, err
		}
		if sliced {
			bounds = append(bounds, lower)
		}
		bounds = append(bounds, upper)
	}
	return bounds, sliced, nil
}

func (s *scope) arrayBound(node *pg.Node, omitted int64) (*expr.Expr, error) {
	if node == nil {
		return expr.Int(types.Int4, omitted), nil
	}
	e, err := s.expr(node)
	if err != nil {
		return nil, err
	}
	if !coercible(e.Type, types.Int4, cast.Assignment) {
		return nil, sqlerr.At(parse.Location(node), sqlerr.DatatypeMismatch, "array subscript must have type integer")
	}
	return s.convert(e, types.Int4)
}

// quantifiedArray binds "x op ANY (array)" and "x op ALL (array)".
func (s *scope) quantifiedArray(name string, n *pg.A_Expr) (*expr.Expr, error) {
	args, err := s.exprs([]*pg.Node{n.Lexpr, n.Rexpr})
	if err != nil {
		return nil, err
	}
	if !args[1].Type.Array && args[1].Type != types.Unknown {
		return nil, sqlerr.At(n.Location, sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	// Binding the operator against one element tells the types that it wants.
	test, err := s.operator(name, n.Location, args[0], expr.Null(args[1].Type.Element()))
	if err != nil {
		return nil, err
	} else if test.Type != types.Bool {
		return nil, sqlerr.At(n.Location, sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	}
	if test.Op == expr.OpNot {
		test = test.Args[0]
	}
	left, element := withoutKey(test.Args[0]), withoutKey(test.Args[1]).Type
	if element.Array {
		return nil, sqlerr.At(n.Location, sqlerr.UndefinedObject, "could not find array type for data type %s", element)
	}
	array, err := s.passCompared(args[1], types.ArrayOf(element.Base()))
	if err != nil {
		return nil, err
	}
	if element == types.Record {
		if left, err = s.convert(args[0], element); err != nil {
			return nil, err
		}
		left, array = s.compared(left, array)
	}
	all, quantifier, membership := n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, "any", vector.Equal
	if all {
		quantifier, membership = "all", vector.NotEqual
	}
	switch {
	case test.Op == expr.OpCompare:
		if lookup := s.arrayLookup(left, array); lookup != nil && test.Relation == membership {
			return negatedIf(all, lookup), nil
		}
		if name[0] != '~' {
			left, array, err = s.collatedPair(test.Relation, n.Location, left, array)
		}
		return internalCall("array_"+quantifier, types.Bool, left, array, expr.Int(types.Int4, int64(test.Relation))), err
	case slices.Contains([]string{"~~", "~~*", "~", "~*"}, test.Func.Name) && element.Category() == types.CategoryString:
		return internalCall("array_like_"+quantifier, types.Bool, left, array, textConst(caselessOperator(name, args[0]))), nil
	case element.Category() == types.CategoryNetwork || element.Category() == types.CategoryRange || left.Type.Category() == types.CategoryRange:
		return internalCall("array_test_"+quantifier, types.Bool, left, array, textConst(test.Func.ID())), nil
	}
	return nil, sqlerr.Unsupported("operator %s with ANY or ALL of an array", name).At(n.Location)
}

// arrayLookup returns "e IN (the elements)" if the array is a constant with some, and otherwise nil.
func (b *Binder) arrayLookup(e, array *expr.Expr) *expr.Expr {
	if constant := b.folded(array); constant != nil && !constant.Value.Null {
		if elements := constantElements(constant); len(elements) > 0 {
			return expr.In(e, elements...)
		}
	}
	return nil
}

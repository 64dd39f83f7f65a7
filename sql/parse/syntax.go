package parse

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Nowhere is the location of what was not written.
const Nowhere int32 = -1

// Words returns the names in a list. A star is "*".
func Words(list []*pg.Node) []string {
	names := make([]string, len(list))
	for i, node := range list {
		names[i] = node.GetString_().GetSval()
		if node.GetAStar() != nil {
			names[i] = "*"
		}
	}
	return names
}

// LastWord returns the last name in a list.
func LastWord(list []*pg.Node) string { return list[len(list)-1].GetString_().GetSval() }

// ResTargets unwraps a list of them.
func ResTargets(list []*pg.Node) (targets []*pg.ResTarget) {
	for _, node := range list {
		targets = append(targets, node.GetResTarget())
	}
	return targets
}

// Map applies f to each item, up to the first error.
func Map[In, Out any](items []In, f func(In) (Out, error)) ([]Out, error) {
	mapped := make([]Out, len(items))
	for i, item := range items {
		var err error
		if mapped[i], err = f(item); err != nil {
			return nil, err
		}
	}
	return mapped, nil
}

// Location returns where an expression starts.
func Location(node *pg.Node) int32 {
	switch n := node.GetNode().(type) {
	case nil:
		return Nowhere
	case *pg.Node_AConst:
		return n.AConst.Location
	case *pg.Node_ColumnRef:
		return n.ColumnRef.Location
	case *pg.Node_ParamRef:
		return n.ParamRef.Location
	case *pg.Node_RangeVar:
		return n.RangeVar.Location
	case *pg.Node_ResTarget:
		return n.ResTarget.Location
	case *pg.Node_FuncCall:
		return n.FuncCall.Location
	case *pg.Node_AExpr:
		return leftmost(n.AExpr.Location, Location(n.AExpr.Lexpr))
	case *pg.Node_BoolExpr:
		return leftmost(n.BoolExpr.Location, Location(n.BoolExpr.Args[0]))
	case *pg.Node_TypeCast:
		return leftmost(leftmost(n.TypeCast.Location, n.TypeCast.TypeName.Location), Location(n.TypeCast.Arg))
	case *pg.Node_SubLink:
		return leftmost(n.SubLink.Location, Location(n.SubLink.Testexpr))
	case *pg.Node_NullTest:
		return Location(n.NullTest.Arg)
	case *pg.Node_BooleanTest:
		return Location(n.BooleanTest.Arg)
	case *pg.Node_CollateClause:
		return Location(n.CollateClause.Arg)
	case *pg.Node_AIndirection:
		return Location(n.AIndirection.Arg)
	case *pg.Node_SortBy:
		return Location(n.SortBy.Node)
	}
	wrapper := node.ProtoReflect()
	inner := wrapper.Get(wrapper.WhichOneof(wrapper.Descriptor().Oneofs().Get(0))).Message().Interface()
	if located, ok := inner.(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return Nowhere
}

func leftmost(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

// BareName returns the name that an expression consists of, if it does.
func BareName(node *pg.Node) (string, bool) {
	if ref := node.GetColumnRef(); len(ref.GetFields()) == 1 && !IsStar(ref) {
		return LastWord(ref.Fields), true
	}
	return "", false
}

// IsStar reports whether a reference, which may be nil, ends in a star.
func IsStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

// RelationPath returns the dotted parts of a relation's name.
func RelationPath(rv *pg.RangeVar) []string {
	return slices.DeleteFunc([]string{rv.Catalogname, rv.Schemaname, rv.Relname}, func(part string) bool { return part == "" })
}

// ConstantText returns a string's contents, or a number as it was written.
func ConstantText(n *pg.A_Const) (string, bool) {
	switch value := n.GetVal().(type) {
	case *pg.A_Const_Ival:
		return strconv.Itoa(int(value.Ival.Ival)), true
	case *pg.A_Const_Fval:
		return value.Fval.Fval, true
	case *pg.A_Const_Sval:
		return value.Sval.Sval, true
	}
	return "", false
}

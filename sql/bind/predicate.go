package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (s *scope) boolean(node *pg.Node, construct string) (*expr.Expr, error) {
	return s.condition(s.clause, construct, node)
}

func (s *scope) boolExpr(n *pg.BoolExpr) (*expr.Expr, error) {
	construct := strings.TrimSuffix(n.Boolop.String(), "_EXPR")
	terms, err := parse.Map(n.Args, func(node *pg.Node) (*expr.Expr, error) { return s.boolean(node, construct) })
	switch {
	case err != nil:
		return nil, err
	case n.Boolop == pg.BoolExprType_AND_EXPR:
		return expr.And(terms...), nil
	case n.Boolop == pg.BoolExprType_OR_EXPR:
		return expr.Or(terms...), nil
	}
	return expr.Not(terms[0]), nil
}

func (s *scope) nullTest(n *pg.NullTest) (*expr.Expr, error) {
	tested, err := s.operand(n.Arg)
	if err != nil {
		return nil, err
	}
	if e := tested.items; !tested.isRow && e[0].Type.Is(types.KindRecord) {
		return internalCall("record_is_all", types.Bool, e[0], boolConst(n.Nulltesttype == pg.NullTestType_IS_NULL)), nil
	}
	terms := make([]*expr.Expr, len(tested.items))
	for i, item := range tested.items {
		terms[i] = negatedIf(n.Nulltesttype == pg.NullTestType_IS_NOT_NULL, expr.IsNull(untyped(item)))
	}
	return expr.And(terms...), nil
}

func negatedIf(negated bool, e *expr.Expr) *expr.Expr {
	if negated {
		return expr.Not(e)
	}
	return e
}

func (s *scope) booleanTest(n *pg.BooleanTest) (*expr.Expr, error) {
	construct := strings.ReplaceAll(n.Booltesttype.String(), "_", " ")
	e, err := s.boolean(n.Arg, construct)
	if err != nil {
		return nil, err
	}
	switch n.Booltesttype {
	case pg.BoolTestType_IS_TRUE, pg.BoolTestType_IS_NOT_TRUE:
		e = isTrue(e)
	case pg.BoolTestType_IS_FALSE, pg.BoolTestType_IS_NOT_FALSE:
		e = isTrue(expr.Not(e))
	default:
		e = expr.IsNull(e)
	}
	return negatedIf(strings.Contains(construct, "NOT"), e), nil
}

func (s *scope) distinctFrom(n *pg.A_Expr) (*expr.Expr, error) {
	distinct := n.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT
	for _, sides := range [][2]*pg.Node{{n.Lexpr, n.Rexpr}, {n.Rexpr, n.Lexpr}} {
		if sides[1].GetAConst().GetIsnull() { // this needs no equality operator
			e, err := s.expr(sides[0])
			if err != nil {
				return nil, err
			}
			return negatedIf(distinct, expr.IsNull(untyped(e))), nil
		}
	}
	sides, err := parse.Map([]*pg.Node{n.Lexpr, n.Rexpr}, s.operand)
	if err != nil {
		return nil, err
	}
	lefts, rights, err := pairs(n.Location, sides[0], sides[1])
	if err != nil {
		return nil, err
	}
	terms := make([]*expr.Expr, len(lefts))
	for i := range terms {
		left, right, err := s.comparable("=", n.Location, lefts[i], rights[i])
		if err != nil {
			return nil, err
		}
		terms[i] = expr.NotDistinct(left, right)
	}
	return negatedIf(distinct, expr.And(terms...)), nil
}

func (s *scope) between(n *pg.A_Expr) (*expr.Expr, error) {
	operands, err := parse.Map(append([]*pg.Node{n.Lexpr}, n.Rexpr.GetList().Items...), s.operand)
	if err != nil {
		return nil, err
	}
	negated := n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM
	lowTest, highTest, both, either := ">=", "<=", expr.And, expr.Or
	if negated {
		lowTest, highTest, both, either = "<", ">", expr.Or, expr.And
	}
	tested, ranges := s.repeatable(operands[0]), [][2]operand{{operands[1], operands[2]}}
	if n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		low, high := s.repeatable(operands[1]), s.repeatable(operands[2])
		ranges = [][2]operand{{low, high}, {high, low}}
	}
	terms, err := parse.Map(ranges, func(bounds [2]operand) (*expr.Expr, error) {
		low, err := s.binary(lowTest, n.Location, tested, bounds[0])
		if err != nil {
			return nil, err
		}
		high, err := s.binary(highTest, n.Location, tested, bounds[1])
		return both(low, high), err
	})
	return either(terms...), err
}

// inList binds IN (...) and NOT IN (...). The items that read no column share a
// type if they can; the others are compared one by one.
func (s *scope) inList(n *pg.A_Expr) (*expr.Expr, error) {
	tested, err := s.inOperand(n.Lexpr)
	if err != nil {
		return nil, err
	}
	items, err := parse.Map(n.Rexpr.GetList().Items, s.inOperand)
	if err != nil {
		return nil, err
	}
	tested = s.repeatable(tested)
	name := parse.LastWord(n.Name)
	var terms []*expr.Expr
	if !tested.isRow {
		var lookup *expr.Expr
		if lookup, items, err = s.inConstants(name, n.Location, tested.items[0], items); err != nil {
			return nil, err
		} else if lookup != nil {
			terms = append(terms, negatedIf(name == "<>", lookup))
		}
	}
	for _, item := range items {
		term, err := s.binary(name, n.Location, tested, item)
		if err != nil {
			return nil, err
		}
		terms = append(terms, term)
	}
	if name == "<>" {
		return expr.And(terms...), nil
	}
	return expr.Or(terms...), nil
}

// inOperand is operand for IN, which also compares item by item a row constructor beneath a cast, and the alias of USING.
func (s *scope) inOperand(node *pg.Node) (operand, error) {
	o, err := s.operand(node)
	if err != nil || o.isRow {
		return o, err
	}
	src := s.wholeRows[o.items[0]]
	if m := constructed(o.items[0]); m != nil && (node.GetTypeCast().GetArg().GetRowExpr() != nil || src != nil && src.isUsing) {
		return operand{items: m.values, isRow: true, whole: o.items[0]}, nil
	}
	return o, nil
}

// inConstants returns one lookup, or nil, for the constant items, and the items that remain.
func (b *Binder) inConstants(name string, at int32, tested *expr.Expr, items []operand) (*expr.Expr, []operand, error) {
	var fixed []*expr.Expr
	var rest []operand
	for _, item := range items {
		if item.isRow || item.items[0].Type.Is(types.KindRecord) || !item.items[0].Columns().IsEmpty() {
			rest = append(rest, item)
		} else {
			fixed = append(fixed, item.items[0])
		}
	}
	common, ok := implicitCommonType(append([]types.Type{tested.Type.Base()}, typesOf(fixed)...))
	// Arrays are compared one by one, and so are not brought to one type.
	mixesArrays := common.Array && slices.ContainsFunc(fixed, func(e *expr.Expr) bool { return e.Type.Array && e.Type.Base() != tested.Type.Base() })
	if len(fixed) < 2 || !ok || mixesArrays {
		return nil, items, nil
	}
	left, right, err := b.comparable(name, at, tested, expr.Null(common))
	if err != nil {
		return nil, nil, err
	}
	var constants []*expr.Expr
	for _, e := range fixed {
		if e, err = b.convert(e, common); err != nil {
			return nil, nil, err
		}
		if constant := b.folded(expr.Cast(e, right.Type)); constant != nil {
			constants = append(constants, constant)
		} else {
			rest = append(rest, operand{items: []*expr.Expr{e}})
		}
	}
	if len(constants) == 0 {
		return nil, rest, nil
	}
	return expr.In(left, constants...), rest, nil
}

// folded returns e as a constant if it is one beneath casts that succeed, and otherwise nil.
func (b *Binder) folded(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpConst {
		return e
	}
	if e.Any(func(part *expr.Expr) bool { return part.Op != expr.OpCast && part.Op != expr.OpConst }) {
		return nil
	}
	value, err := expr.EvalConstant(b.Env, e)
	if err != nil {
		return nil
	}
	return expr.Const(e.Type, value)
}

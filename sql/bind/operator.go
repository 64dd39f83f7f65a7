package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var relations = map[string]vector.Relation{
	"=": vector.Equal, "<>": vector.NotEqual, "<": vector.Less, "<=": vector.LessOrEqual,
	">": vector.Greater, ">=": vector.GreaterOrEqual,
	"~<~": vector.Less, "~<=~": vector.LessOrEqual, "~>~": vector.Greater, "~>=~": vector.GreaterOrEqual,
}

// comparisons stands in for PostgreSQL's comparison operators, so that they are
// chosen as any other is. Each one's Result is the type in which it compares.
var comparisons = func() (all []*function.Signature) {
	add := func(a, b, as types.Type) {
		all = append(all, &function.Signature{Args: []types.Type{a, b}, Result: as})
	}
	for kind := types.KindBool; kind < types.KindEnum; kind++ {
		if t := (types.Type{Kind: kind}); t.Ordered() && t != types.Varchar && t != types.CIDR && t != types.NodeTree && !t.NamesObject() {
			add(t, t, t)
		}
	}
	for _, widening := range [][]types.Type{
		{types.Int2, types.Int4, types.Int8}, {types.Float4, types.Float8},
		{types.Date, types.Timestamp, types.TimestampTZ}, {types.Name, types.Text},
	} {
		for i, wide := range widening {
			for _, narrow := range widening[:i] {
				add(narrow, wide, wide)
				add(wide, narrow, wide)
			}
		}
	}
	anyArray := types.ArrayOf(types.AnyElement)
	add(anyArray, anyArray, anyArray)
	return all
}()

// textOperators stands in for PostgreSQL's operators between text and anynonarray.
// Once chosen, each is the operator of that name between two texts.
var textOperators = map[string][]*function.Signature{"||": {
	{Args: []types.Type{types.Text, types.AnyElement}, Admits: isNonArray},
	{Args: []types.Type{types.AnyElement, types.Text}, Admits: isNonArray},
}}

func isNonArray(t types.Type) bool { return !t.Array }

// comparisonsOf returns the comparisons that two values choose from. An enum or a range brings its own.
func comparisonsOf(args []*expr.Expr) []candidate {
	for _, arg := range args {
		if t := arg.Type; t.Is(types.KindEnum) || t.Category() == types.CategoryRange {
			return appendCandidates(nil, []*function.Signature{{Args: []types.Type{t, t}, Result: t}}, len(args))
		} else if t.Is(types.KindCIText) { // which is compared with other strings as text
			return appendCandidates(nil, append([]*function.Signature{{Args: []types.Type{t, t}, Result: t}}, comparisons...), len(args))
		}
	}
	return appendCandidates(nil, comparisons, len(args))
}

func (s *scope) operatorExpr(n *pg.A_Expr) (*expr.Expr, error) {
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return s.between(n)
	case pg.A_Expr_Kind_AEXPR_IN:
		return s.inList(n)
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return s.distinctFrom(n)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return s.nullIf(n)
	}
	name, err := s.operatorName(n.Name, n.Location)
	switch {
	case err != nil:
		return nil, err
	case n.Kind == pg.A_Expr_Kind_AEXPR_OP_ANY || n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL:
		return s.quantifiedArray(name, n)
	case n.Lexpr == nil:
		operand, err := s.expr(n.Rexpr)
		if err != nil {
			return nil, err
		}
		return s.operator(name, n.Location, operand)
	}
	left, err := s.operand(n.Lexpr)
	if err != nil {
		return nil, err
	}
	var right operand
	if left.isRow && n.Rexpr.GetSubLink().GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		right, err = s.rowSubquery(n.Rexpr, len(left.items))
	} else {
		right, err = s.operand(n.Rexpr)
	}
	if err != nil {
		return nil, err
	}
	return s.binary(name, n.Location, left, right)
}

// operator binds a prefix or infix operator over single values.
func (b *Binder) operator(name string, at int32, args ...*expr.Expr) (*expr.Expr, error) {
	if relation, ok := relations[name]; ok && len(args) == 2 {
		left, right, err := b.comparable(name, at, args[0], args[1])
		if err == nil && name[0] != '~' { // those that start so compare bytes
			left, right, err = b.collatedPair(relation, at, left, right)
		}
		return expr.Compare(relation, left, right), err
	}
	if err := refuseUnbuiltOperator(name, at, args...); err != nil {
		return nil, err
	}
	symbol, negated := caselessOperator(name, args[0]), strings.HasPrefix(name, "!~")
	if negated {
		symbol = symbol[1:]
	}
	operands, err := b.mixOperands(name, at, args)
	if err != nil {
		return nil, err
	}
	list := appendCandidates(nil, function.Scalars.Named(symbol), len(args))
	list = append(appendCandidates(list, textOperators[symbol], len(args)), b.extensionCandidates(symbol, args)...)
	chosen, err := chooseOperator(name, at, list, operands)
	if err != nil && b.extensionLacks(name) {
		return nil, sqlerr.Unsupported("operator %s", name).At(at)
	} else if err != nil {
		return nil, err
	} else if err := b.useExtension(chosen.Declaration(), name, nil); err != nil {
		return nil, err
	}
	if _, standsIn := chosen.Declared.(*function.Signature); standsIn {
		ofText := function.Scalars.Must(symbol, types.Text, types.Text)
		chosen = candidate{ofText, ofText.Args}
	}
	call, err := b.apply(chosen, operands)
	if err != nil {
		return nil, err
	}
	if slices.Contains(elementSearches, name) {
		if err := b.checkSearchable(at, call.args); err != nil {
			return nil, err
		}
	}
	call = b.collated(call)
	e := expr.Call(call.Declared.(*function.Scalar), b.declaredResult(call), call.args...)
	if negated {
		e = expr.Not(e)
	}
	return e, nil
}

// mixOperands does by casts what PostgreSQL does by operators of mixed types: a real
// meets any other number in double precision.
func (b *Binder) mixOperands(name string, at int32, args []*expr.Expr) ([]*expr.Expr, error) {
	if len(args) != 2 || args[0].Type.Array || args[1].Type.Array {
		return args, nil
	}
	for i, arg := range args {
		other := args[1-i].Type
		switch name {
		case "+", "-", "*", "/":
			if arg.Type == types.Float4 && other != types.Float4 && other.Category() == types.CategoryNumeric {
				args = slices.Clone(args)
				args[i] = expr.Cast(arg, types.Float8)
				return args, nil
			}
		case "@@":
			if isStringLike(arg.Type) && isStringLike(other) {
				return nil, sqlerr.Unsupported("text search").At(at)
			}
		}
	}
	return args, nil
}

func isStringLike(t types.Type) bool {
	return t == types.Unknown || t.Category() == types.CategoryString
}

func chooseOperator(name string, at int32, list []candidate, args []*expr.Expr) (candidate, error) {
	given := baseTypes(args)
	if i := slices.Index(given, types.Unknown); i >= 0 && len(given) == 2 {
		if exact := exactCandidate(list, []types.Type{given[1-i], given[1-i]}); exact >= 0 {
			return list[exact], nil
		}
	}
	switch best := bestCandidates(list, given); len(best) {
	case 0:
		return candidate{}, sqlerr.At(at, sqlerr.UndefinedFunction, "operator does not exist: %s", operatorSyntax(name, given)).
			WithHint("No operator matches the given name and argument types. You might need to add explicit type casts.")
	case 1:
		return best[0], nil
	}
	return candidate{}, ambiguousOperator(name, at, given)
}

func ambiguousOperator(name string, at int32, operands []types.Type) error {
	return sqlerr.At(at, sqlerr.AmbiguousFunction, "operator is not unique: %s", operatorSyntax(name, operands)).
		WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.")
}

func operatorSyntax(name string, operands []types.Type) string {
	if len(operands) == 1 {
		return name + " " + operands[0].String()
	}
	return operands[0].String() + " " + name + " " + operands[1].String()
}

// comparable coerces two values to the one type in which PostgreSQL compares them.
func (b *Binder) comparable(name string, at int32, left, right *expr.Expr) (_, _ *expr.Expr, err error) {
	if left.Type.Base() == right.Type.Base() && left.Type != types.Unknown && left.Type.Ordered() {
		left, right = b.compared(left, right)
		return left, right, nil
	}
	if err := refuseUnbuiltOperator(name, at, left, right); err != nil {
		return nil, nil, err
	}
	if left.Type == types.XID && (right.Type == types.Int4 || right.Type == types.Int2) && (name == "=" || name == "<>") {
		left = internalCall("xid_as_integer", types.Int4, left)
	}
	args := []*expr.Expr{left, right}
	for i, arg := range args {
		if other := args[1-i].Type; arg.Type == types.Unknown && other.NamesObject() { // it is a name, though they compare as numbers
			if args[i], err = b.convert(arg, other); err != nil {
				return nil, nil, err
			}
		}
	}
	chosen, err := chooseOperator(name, at, comparisonsOf(args), args)
	if err != nil {
		return nil, nil, err
	}
	call, err := b.apply(chosen, args)
	if err != nil {
		return nil, nil, err
	}
	if err := checkOrdered(call.result, "an equality", at); err != nil {
		return nil, nil, err
	}
	if left, err = b.passCompared(call.args[0], call.result); err != nil {
		return nil, nil, err
	}
	if right, err = b.passCompared(call.args[1], call.result); err != nil {
		return nil, nil, err
	}
	left, right = b.compared(left, right)
	return left, right, nil
}

// checkOrdered refuses a type that lacks "an equality" or "an ordering" operator.
func checkOrdered(t types.Type, needed string, at int32) error {
	if t.Ordered() {
		return nil
	} else if t.Kind == types.KindTSQuery {
		return sqlerr.Unsupported("comparing values of type %s", t).At(at)
	}
	return sqlerr.At(at, sqlerr.UndefinedFunction, "could not identify %s operator for type %s", needed, t.Base())
}

// negate returns NOT e, keeping a comparison a comparison.
func negate(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpCompare:
		return expr.Compare(e.Relation.Negated(), e.Args[0], e.Args[1])
	case expr.OpNot:
		return e.Args[0]
	case expr.OpOr:
		return expr.And(e.MapArgs(negate).Args...)
	}
	return expr.Not(e)
}

// internalOperator applies an operator to operands that have exactly its types.
func internalOperator(symbol string, left, right *expr.Expr) *expr.Expr {
	f := function.Scalars.Must(symbol, left.Type, right.Type)
	return expr.Call(f, f.Result, left, right)
}

package bind

import (
	"math"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// expr binds an expression. A string literal, a NULL or a parameter may come back
// as a constant of type Unknown, which its context must coerce.
func (s *scope) expr(node *pg.Node) (*expr.Expr, error) {
	if err := s.proceed(); err != nil {
		return nil, err
	}
	e, err := s.dispatch(node)
	if err != nil {
		return nil, err
	}
	s.at[e] = parse.Location(node)
	s.noteIfLost(node, e)
	return e, nil
}

func (s *scope) dispatch(node *pg.Node) (*expr.Expr, error) {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return s.constant(n.AConst)
	case *pg.Node_ColumnRef:
		return s.columnOrVariable(n.ColumnRef)
	case *pg.Node_ParamRef:
		return s.parameter(n.ParamRef)
	case *pg.Node_TypeCast:
		return s.typeCast(n.TypeCast)
	case *pg.Node_CollateClause:
		return s.collate(n.CollateClause)
	case *pg.Node_AExpr:
		return s.operatorExpr(n.AExpr)
	case *pg.Node_BoolExpr:
		return s.boolExpr(n.BoolExpr)
	case *pg.Node_NullTest:
		return s.nullTest(n.NullTest)
	case *pg.Node_BooleanTest:
		return s.booleanTest(n.BooleanTest)
	case *pg.Node_CaseExpr:
		return s.caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		return s.coalesce(n.CoalesceExpr)
	case *pg.Node_MinMaxExpr:
		return s.extreme(n.MinMaxExpr)
	case *pg.Node_FuncCall:
		if s.stored != nil && pinnedName(n.FuncCall.Funcname) != "" {
			return pinnedLiteral(s.Catalog, n.FuncCall)
		}
		return s.callOrCast(node)
	case *pg.Node_MergeSupportFunc:
		return s.mergeAction(n.MergeSupportFunc)
	case *pg.Node_SqlvalueFunction:
		return s.valueFunction(n.SqlvalueFunction)
	case *pg.Node_GroupingFunc:
		return s.groupingFunc(n.GroupingFunc)
	case *pg.Node_SubLink:
		return s.subLink(node)
	case *pg.Node_AArrayExpr:
		return s.arrayExpr(n.AArrayExpr, types.Unknown)
	case *pg.Node_AIndirection:
		return s.indirection(n.AIndirection)
	case *pg.Node_RowExpr:
		return s.rowExpr(n.RowExpr)
	case *pg.Node_SetToDefault:
		return nil, sqlerr.At(n.SetToDefault.Location, sqlerr.SyntaxError, "DEFAULT is not allowed in this context")
	}
	if e, err := s.standardJSON(node); e != nil || err != nil {
		return e, err
	}
	at := parse.Location(node)
	return nil, sqlerr.Unsupported("%s", s.firstKeyword(at)).At(at)
}

func (s *scope) exprs(nodes []*pg.Node) ([]*expr.Expr, error) { return parse.Map(nodes, s.expr) }

// exprIn binds an expression that stands in another clause.
func (s *scope) exprIn(c clause, node *pg.Node) (*expr.Expr, error) {
	defer s.enter(c)()
	return s.expr(node)
}

// condition binds the boolean of a clause, or returns nil if the clause is absent.
func (s *scope) condition(c clause, construct string, node *pg.Node) (*expr.Expr, error) {
	if node == nil {
		return nil, nil
	}
	e, err := s.exprIn(c, node)
	if err != nil {
		return nil, err
	}
	return s.require(e, types.Bool, construct)
}

// evaluate computes, after coercing it, an expression whose value is needed for binding.
func (b *Binder) evaluate(node *pg.Node, construct string, coerce func(*expr.Expr) (*expr.Expr, error)) (types.Value, error) {
	e, err := b.newScope(nil).exprIn(clause{name: construct, noSubqueries: true}, node)
	if sqlerr.Is(err, sqlerr.UndefinedColumn) {
		return types.Null, sqlerr.At(parse.Location(node), sqlerr.FeatureNotSupported, "cannot use column reference in %s", construct)
	} else if err != nil {
		return types.Null, err
	}
	if e, err = coerce(e); err != nil {
		return types.Null, err
	} else if !e.Columns().IsEmpty() {
		return types.Null, sqlerr.Unsupported("testing a volatile value repeatedly in %s", construct).At(parse.Location(node))
	}
	return expr.EvalConstant(b.Env, e)
}

// locate returns where e, or else its first operand, was written.
func (b *Binder) locate(e *expr.Expr) int32 {
	if at, ok := b.at[e]; ok {
		return at
	} else if len(e.Args) > 0 {
		return b.locate(e.Args[0])
	}
	return parse.Nowhere
}

func textConst(text string) *expr.Expr { return expr.Const(types.Text, types.Value{Bytes: text}) }

func boolConst(value bool) *expr.Expr { return expr.Const(types.Bool, types.BoolValue(value)) }

func (b *Binder) constant(n *pg.A_Const) (*expr.Expr, error) {
	switch value := n.Val.(type) {
	case nil:
		return expr.Null(types.Unknown), nil
	case *pg.A_Const_Ival:
		return expr.Int(types.Int4, int64(value.Ival.Ival)), nil
	case *pg.A_Const_Fval:
		return b.number(value.Fval.Fval, n.Location)
	case *pg.A_Const_Boolval:
		return boolConst(value.Boolval.Boolval), nil
	case *pg.A_Const_Sval:
		return expr.Const(types.Unknown, types.Value{Bytes: value.Sval.Sval}), nil
	}
	bits, err := codec.ParseValue(b.Env, types.Bit, n.GetBsval().GetBsval())
	if err != nil {
		return nil, sqlerr.From(err).At(n.Location)
	}
	return expr.Const(types.Bit, bits), nil
}

// number gives a literal the narrowest of integer, bigint and numeric that holds it.
func (b *Binder) number(text string, at int32) (*expr.Expr, error) {
	if !strings.Contains(text, ".") {
		if value, err := codec.ParseValue(b.Env, types.Int8, text); err == nil {
			if value.Int < math.MinInt32 || value.Int > math.MaxInt32 {
				return expr.Const(types.Int8, value), nil
			}
			return expr.Const(types.Int4, value), nil
		}
	}
	value, err := codec.ParseValue(b.Env, types.Numeric, text)
	if err != nil {
		return nil, sqlerr.From(err).At(at)
	}
	return expr.Const(types.Numeric, value), nil
}

func (b *Binder) parameter(n *pg.ParamRef) (*expr.Expr, error) {
	if variable := b.numberedVariable(n); variable != nil {
		return variable, nil
	}
	const maxParams = math.MaxUint16 // the protocol counts them in 16 bits
	i := int(n.Number) - 1
	if b.stored != nil && i < len(b.stored.row) && b.stored.row[i] != nil {
		return b.use(b.stored.row[i]), nil
	}
	if i < 0 || i >= maxParams || b.stored != nil || b.resolution != nil || !b.Describing() && i >= len(b.ParamValues) {
		return nil, sqlerr.At(n.Location, sqlerr.UndefinedParameter, "there is no parameter $%d", n.Number)
	}
	if !b.Describing() {
		return b.checked(expr.Const(b.ParamTypes[i].Plain(), b.ParamValues[i]), b.ParamTypes[i], true)
	}
	for len(b.ParamTypes) <= i {
		b.ParamTypes = append(b.ParamTypes, types.Unknown)
	}
	// The value is null; its Int only keeps different parameters from looking the same.
	e := expr.Const(b.ParamTypes[i], types.Value{Null: true, Int: int64(n.Number)})
	if e.Type == types.Unknown {
		b.untypedParams[e] = i
	}
	return e, nil
}

func (s *scope) typeCast(n *pg.TypeCast) (*expr.Expr, error) {
	t, err := s.TypeName(n.TypeName)
	if err != nil {
		return nil, err
	}
	var e *expr.Expr
	if array := n.Arg.GetAArrayExpr(); array != nil && t.Array {
		e, err = s.arrayExpr(array, t.Beneath())
	} else {
		e, err = s.expr(n.Arg)
	}
	if err != nil {
		return nil, err
	}
	if n.Location == parse.Nowhere { // as in date '2026-01-01'
		return s.castTo(e, t, n.TypeName.Location)
	}
	return s.castTo(e, t, n.Location)
}

// valueFunction binds CURRENT_DATE and the other functions that are keywords.
func (s *scope) valueFunction(n *pg.SQLValueFunction) (*expr.Expr, error) {
	var clockType string
	switch name := valueFunctionName(n); name {
	case "current_date":
		clockType = "date"
	case "current_time":
		clockType = "timetz"
	case "current_timestamp":
		clockType = "timestamptz"
	case "localtime":
		clockType = "time"
	case "localtimestamp":
		clockType = "timestamp"
	case "current_role", "user":
		return s.call("current_user", n.Location)
	case "current_catalog":
		return s.call("current_database", n.Location)
	default:
		return s.call(name, n.Location)
	}
	var precision []int32
	if n.Typmod >= 0 {
		precision = []int32{n.Typmod}
	}
	t, err := s.namedType(clockType, precision)
	if err != nil {
		return nil, sqlerr.From(err).At(n.Location)
	}
	now, err := s.call("now", n.Location)
	if err != nil {
		return nil, err
	}
	return s.castTo(now, t, n.Location)
}

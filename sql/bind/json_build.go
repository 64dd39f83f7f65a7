package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/function/json"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// standardJSON binds the SQL/JSON functions that are keywords. It returns nil for other syntax.
func (s *scope) standardJSON(node *pg.Node) (*expr.Expr, error) {
	switch n := node.Node.(type) {
	case *pg.Node_JsonFuncExpr:
		return s.jsonQuery(n.JsonFuncExpr)
	case *pg.Node_JsonIsPredicate:
		return s.isJSON(n.JsonIsPredicate)
	case *pg.Node_JsonParseExpr:
		return s.jsonParse(n.JsonParseExpr)
	case *pg.Node_JsonScalarExpr:
		e, err := s.typedExpr(n.JsonScalarExpr.Expr)
		if err != nil {
			return nil, err
		}
		return s.call("to_json", n.JsonScalarExpr.Location, e)
	case *pg.Node_JsonSerializeExpr:
		return s.jsonSerialize(n.JsonSerializeExpr)
	case *pg.Node_JsonObjectConstructor:
		return s.jsonObject(n.JsonObjectConstructor)
	case *pg.Node_JsonArrayConstructor:
		return s.jsonArray(n.JsonArrayConstructor)
	case *pg.Node_JsonArrayQueryConstructor:
		return s.jsonArrayOfQuery(n.JsonArrayQueryConstructor)
	case *pg.Node_JsonObjectAgg:
		return s.jsonObjectAggregate(n.JsonObjectAgg)
	case *pg.Node_JsonArrayAgg:
		return s.jsonArrayAggregate(n.JsonArrayAgg)
	}
	return nil, nil
}

// standardJSONName returns the label of such a function, or nothing.
func standardJSONName(node *pg.Node) string {
	switch n := node.GetNode().(type) {
	case *pg.Node_JsonFuncExpr:
		return strings.ToLower(jsonQueries[n.JsonFuncExpr.Op].name)
	case *pg.Node_JsonParseExpr:
		return "json"
	case *pg.Node_JsonScalarExpr:
		return "json_scalar"
	case *pg.Node_JsonSerializeExpr:
		return "json_serialize"
	case *pg.Node_JsonObjectConstructor:
		return "json_object"
	case *pg.Node_JsonArrayConstructor, *pg.Node_JsonArrayQueryConstructor:
		return "json_array"
	case *pg.Node_JsonObjectAgg:
		return "json_objectagg"
	case *pg.Node_JsonArrayAgg:
		return "json_arrayagg"
	}
	return ""
}

func (s *scope) typedExpr(node *pg.Node) (*expr.Expr, error) {
	e, err := s.expr(node)
	if err != nil {
		return nil, err
	}
	return s.typed(e)
}

func (s *scope) isJSON(n *pg.JsonIsPredicate) (*expr.Expr, error) {
	e, err := s.jsonText(n.Expr, n.Format)
	if err != nil {
		return nil, err
	}
	if e.Type != types.Text && !holdsJSON(e.Type) {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "cannot use type %s in IS JSON predicate", e.Type)
	}
	kinds := json.Objects | json.Arrays | json.Scalars
	switch n.ItemType {
	case pg.JsonValueType_JS_TYPE_OBJECT:
		kinds = json.Objects
	case pg.JsonValueType_JS_TYPE_ARRAY:
		kinds = json.Arrays
	case pg.JsonValueType_JS_TYPE_SCALAR:
		kinds = json.Scalars
	}
	return expr.Call(json.Is, types.Bool, expr.Cast(e, types.Text), expr.Int(types.Int4, int64(kinds)), boolConst(n.UniqueKeys)), nil
}

func (s *scope) jsonParse(n *pg.JsonParseExpr) (*expr.Expr, error) {
	if !n.UniqueKeys {
		return s.jsonDocument(n.Expr, types.JSON)
	}
	e, err := s.jsonText(n.Expr.RawExpr, n.Expr.Format)
	if err != nil {
		return nil, err
	}
	if e.Type != types.Text {
		return nil, sqlerr.At(n.Location, sqlerr.DatatypeMismatch, "cannot use non-string types with WITH UNIQUE KEYS clause")
	}
	return expr.Call(json.ParseUnique, types.JSON, e), nil
}

func (s *scope) jsonSerialize(n *pg.JsonSerializeExpr) (*expr.Expr, error) {
	e, err := s.jsonOperand(n.Expr)
	if err == nil {
		e, err = s.readAsJSON(e, n.Expr)
	}
	if err != nil {
		return nil, err
	}
	t, err := s.returningType(n.Output, types.Text)
	if err != nil {
		return nil, err
	}
	if t.Plain() != types.Bytea && t.Category() != types.CategoryString {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "cannot use type %s in RETURNING clause of JSON_SERIALIZE()", t).
			WithHint("Try returning a string type or bytea.")
	}
	return s.serialized(e, t, n.Location)
}

func (s *scope) jsonObject(n *pg.JsonObjectConstructor) (*expr.Expr, error) {
	args := []*expr.Expr{boolConst(n.AbsentOnNull), boolConst(n.Unique)}
	for _, member := range n.Exprs {
		pair, err := s.jsonMember(member.GetJsonKeyValue())
		if err != nil {
			return nil, err
		}
		args = append(args, pair...)
	}
	return s.constructed(n.Output, args, n.Location, func(t types.Type) (*expr.Expr, error) {
		return expr.Call(json.Object.With(printsBySettings(args)), t, args...), nil
	})
}

// printsBySettings reports whether the JSON of some item may depend on the session.
func printsBySettings(items []*expr.Expr) bool {
	return slices.ContainsFunc(typesOf(items), func(t types.Type) bool {
		return t.Array || t.Kind == types.KindRecord || cast.Volatility(t, types.Text) != function.Immutable
	})
}

func (s *scope) jsonMember(n *pg.JsonKeyValue) ([]*expr.Expr, error) {
	key, err := s.typedExpr(n.Key)
	if err != nil {
		return nil, err
	}
	value, err := s.jsonItem(n.Value)
	return []*expr.Expr{key, value}, err
}

func (s *scope) jsonArray(n *pg.JsonArrayConstructor) (*expr.Expr, error) {
	items, err := parse.Map(n.Exprs, func(item *pg.Node) (*expr.Expr, error) { return s.jsonItem(item.GetJsonValueExpr()) })
	if err != nil {
		return nil, err
	}
	return s.constructed(n.Output, items, n.Location, func(t types.Type) (*expr.Expr, error) {
		return expr.Call(json.Array.With(printsBySettings(items)), t, slices.Insert(items, 0, boolConst(n.AbsentOnNull))...), nil
	})
}

// jsonArrayOfQuery binds JSON_ARRAY(query) as (SELECT JSON_ARRAYAGG(a) FROM (query) q(a)).
func (s *scope) jsonArrayOfQuery(n *pg.JsonArrayQueryConstructor) (*expr.Expr, error) {
	rel, err := s.innerQuery(&pg.SubLink{Subselect: n.Query, Location: n.Location})
	if err != nil {
		return nil, err
	}
	if len(rel.columns) != 1 {
		return nil, sqlerr.At(n.Location, sqlerr.SyntaxError, "subquery must return only one column")
	}
	column := []*pg.Node{pg.MakeStrNode("a")}
	gather := parse.Select(pg.MakeResTargetNodeWithVal(&pg.Node{Node: &pg.Node_JsonArrayAgg{JsonArrayAgg: &pg.JsonArrayAgg{
		Constructor: &pg.JsonAggConstructor{Output: n.Output, Location: n.Location}, AbsentOnNull: n.AbsentOnNull,
		Arg: &pg.JsonValueExpr{RawExpr: pg.MakeColumnRefNode(column, n.Location), Format: n.Format},
	}}}, n.Location))
	gather.FromClause = []*pg.Node{{Node: subqueryItem(n.Query.GetSelectStmt(), &pg.Alias{Aliasname: "q", Colnames: column})}}
	return s.subLink(&pg.Node{Node: &pg.Node_SubLink{SubLink: &pg.SubLink{
		SubLinkType: pg.SubLinkType_EXPR_SUBLINK, Subselect: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: gather}}, Location: n.Location,
	}}})
}

func (s *scope) jsonObjectAggregate(n *pg.JsonObjectAgg) (*expr.Expr, error) {
	args, err := s.jsonMember(n.Arg)
	if err != nil {
		return nil, err
	}
	name := "_object_agg"
	if n.Unique {
		name += "_unique"
	}
	return s.jsonAggregate(n.Constructor, name, n.AbsentOnNull, args...)
}

func (s *scope) jsonArrayAggregate(n *pg.JsonArrayAgg) (*expr.Expr, error) {
	item, err := s.jsonItem(n.Arg)
	if err != nil {
		return nil, err
	}
	return s.jsonAggregate(n.Constructor, "_agg", n.AbsentOnNull, item)
}

// jsonAggregate calls the aggregate of json or jsonb whose name goes on with suffix.
func (s *scope) jsonAggregate(n *pg.JsonAggConstructor, suffix string, strict bool, args ...*expr.Expr) (*expr.Expr, error) {
	if strict {
		suffix += "_strict"
	}
	return s.constructed(n.Output, args, n.Location, func(t types.Type) (*expr.Expr, error) {
		return s.callWith(t.String()+suffix, &pg.FuncCall{AggOrder: n.AggOrder, AggFilter: n.AggFilter, Over: n.Over, Location: n.Location}, args)
	})
}

// constructed has build make json or jsonb, and converts that to the type of RETURNING. Without one, any item of jsonb makes the whole so.
func (s *scope) constructed(output *pg.JsonOutput, items []*expr.Expr, at int32, build func(types.Type) (*expr.Expr, error)) (*expr.Expr, error) {
	built := types.JSON
	if slices.Contains(typesOf(items), types.JSONB) {
		built = types.JSONB
	}
	t, err := s.returningType(output, built)
	if err != nil {
		return nil, err
	}
	built = types.JSON
	if t == types.JSONB && !hasFormat(output.GetReturning().GetFormat()) {
		built = t
	}
	e, err := build(built)
	if err != nil {
		return nil, err
	}
	return s.serialized(e, t, at)
}

// serialized converts JSON to the type of RETURNING, and fails where that is too short.
func (b *Binder) serialized(e *expr.Expr, t types.Type, at int32) (*expr.Expr, error) {
	switch {
	case t.Plain() == types.Bytea:
		bytes, err := b.call("convert_to", at, expr.Cast(e, types.Text), utf8Name)
		if err != nil {
			return nil, err
		}
		return b.convert(bytes, t)
	case !coercible(e.Type, t, cast.Assignment):
		return nil, sqlerr.At(at, sqlerr.CannotCoerce, "cannot cast type %s to %s", e.Type, t.Base())
	}
	return b.convert(e, t)
}

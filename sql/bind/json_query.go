package bind

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/function/json"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// The behaviors that ON EMPTY and ON ERROR may ask for.
const (
	onNull    = pg.JsonBehaviorType_JSON_BEHAVIOR_NULL
	onError   = pg.JsonBehaviorType_JSON_BEHAVIOR_ERROR
	onTrue    = pg.JsonBehaviorType_JSON_BEHAVIOR_TRUE
	onFalse   = pg.JsonBehaviorType_JSON_BEHAVIOR_FALSE
	onUnknown = pg.JsonBehaviorType_JSON_BEHAVIOR_UNKNOWN
	onArray   = pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY_ARRAY
	onObject  = pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY_OBJECT
	onDefault = pg.JsonBehaviorType_JSON_BEHAVIOR_DEFAULT
)

// jsonQueryKind describes one of the functions that run a path.
type jsonQueryKind struct {
	name   string
	f      json.Standard
	result types.Type
	// behaviors has the usual one first.
	behaviors []pg.JsonBehaviorType
}

var jsonQueries = map[pg.JsonExprOp]jsonQueryKind{
	pg.JsonExprOp_JSON_EXISTS_OP: {"JSON_EXISTS", json.Exists, types.Bool, []pg.JsonBehaviorType{onFalse, onTrue, onUnknown, onError}},
	pg.JsonExprOp_JSON_VALUE_OP:  {"JSON_VALUE", json.Value, types.Text, []pg.JsonBehaviorType{onNull, onError, onDefault}},
	pg.JsonExprOp_JSON_QUERY_OP:  {"JSON_QUERY", json.Query, types.JSONB, []pg.JsonBehaviorType{onNull, onError, onArray, onObject, onDefault}},
}

func (s *scope) jsonQuery(n *pg.JsonFuncExpr) (*expr.Expr, error) {
	document, err := s.jsonDocument(n.ContextItem, types.JSONB)
	if err != nil {
		return nil, err
	}
	variables, err := s.jsonVariables(n.Passing)
	if err != nil {
		return nil, err
	}
	return s.jsonQueryOn(document, variables, n)
}

// jsonQueryOn binds all of a call but its document and variables.
func (s *scope) jsonQueryOn(document *expr.Expr, variables []*expr.Expr, n *pg.JsonFuncExpr) (*expr.Expr, error) {
	kind := jsonQueries[n.Op]
	options, err := kind.optionsOf(n)
	if err != nil {
		return nil, err
	}
	path, err := s.pathOperand(n.Pathspec)
	if err != nil {
		return nil, err
	}
	declared, err := s.returningType(n.Output, kind.result)
	t := declared.Plain()
	if err != nil {
		return nil, err
	}
	if hasFormat(n.Output.GetReturning().GetFormat()) && !holdsJSON(t) && t != types.Bytea && t.Category() != types.CategoryString {
		return nil, sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "cannot use JSON format with non-string output types")
	}
	fallbacks, err := parse.Map([]*pg.JsonBehavior{n.OnEmpty, n.OnError}, func(behavior *pg.JsonBehavior) (*expr.Expr, error) {
		fallback, err := s.jsonFallback(cmp.Or(behavior, &pg.JsonBehavior{Btype: kind.behaviors[0]}), t)
		if err == nil && fallback.Op == expr.OpChecked && fallback.Check.Type == declared { // it is checked as the result, if it becomes that
			fallback = fallback.Args[0]
		}
		return fallback, err
	})
	if err != nil {
		return nil, err
	}
	callWith := func(fallbacks ...*expr.Expr) *expr.Expr {
		return expr.Call(kind.f.With(readsBySettings(path, variables)), t, slices.Concat([]*expr.Expr{document, path, expr.Int(types.Int4, int64(options))}, fallbacks, variables)...)
	}
	call := callWith(fallbacks...)
	checked, err := s.checked(call, declared, true)
	if err != nil || checked.Op != expr.OpChecked || options&json.FailOnError != 0 {
		return checked, err
	}
	// To break a domain is an error like any other, unless what ON EMPTY or ON ERROR gives does so.
	found, fallback := callWith(expr.Null(t), expr.Null(t)), fallbacks[1]
	if fallback.Type != t {
		fallback = expr.Cast(expr.Cast(fallback, types.Text), t)
	}
	result, err := s.checked(expr.Case(t, expr.Or(expr.IsNull(found), expr.IsNull(expr.Failure(checked))), call, fallback), declared, true)
	if err == nil {
		blameFallbacks(result.Check)
	}
	return result, err
}

func blameFallbacks(check *expr.Check) {
	for i, c := range check.Conditions {
		check.Conditions[i].Violation = *sqlerr.New(sqlerr.DatatypeMismatch, "could not coerce ON EMPTY or ON ERROR expression to the RETURNING type").
			WithDetail("%s", c.Violation.Message)
	}
	for _, part := range check.Parts {
		blameFallbacks(part.Check)
	}
}

// readsBySettings reports whether what a path finds may depend on the session.
func readsBySettings(path *expr.Expr, variables []*expr.Expr) bool {
	passed := map[string]types.Type{}
	for pair := range slices.Chunk(variables, 2) {
		passed[pair[0].Value.Bytes] = pair[1].Type
	}
	return path.Op != expr.OpConst || !path.Value.Null && json.UsesTimeZone(path.Value.Bytes, passed)
}

func (k jsonQueryKind) optionsOf(n *pg.JsonFuncExpr) (options json.Options, _ error) {
	if f := n.Output.GetReturning().GetFormat(); hasFormat(f) && k.f != json.Query {
		return 0, sqlerr.At(f.Location, sqlerr.SyntaxError, "cannot specify FORMAT JSON in RETURNING clause of %s()", k.name)
	}
	for option, given := range map[json.Options]bool{
		json.FailOnEmpty: n.OnEmpty.GetBtype() == onError, json.FailOnError: n.OnError.GetBtype() == onError,
		json.WrapAlways: n.Wrapper == pg.JsonWrapper_JSW_UNCONDITIONAL, json.WrapSeveral: n.Wrapper == pg.JsonWrapper_JSW_CONDITIONAL,
		json.OmitQuotes: n.Quotes == pg.JsonQuotes_JS_QUOTES_OMIT,
	} {
		if given {
			options |= option
		}
	}
	if options&json.OmitQuotes != 0 && options&(json.WrapAlways|json.WrapSeveral) != 0 {
		return 0, sqlerr.At(n.Location, sqlerr.SyntaxError, "SQL/JSON QUOTES behavior must not be specified when WITH WRAPPER is used")
	}
	for i, behavior := range []*pg.JsonBehavior{n.OnEmpty, n.OnError} {
		if behavior != nil && !slices.Contains(k.behaviors, behavior.Btype) {
			return 0, sqlerr.At(behavior.Location, sqlerr.SyntaxError, "invalid ON %s behavior for %s()", []string{"EMPTY", "ERROR"}[i], k.name)
		}
	}
	return options, nil
}

func (s *scope) pathOperand(node *pg.Node) (*expr.Expr, error) {
	e, err := s.expr(node)
	if err != nil {
		return nil, err
	}
	if !coercible(e.Type, types.JSONPath, cast.Explicit) {
		return nil, sqlerr.At(parse.Location(node), sqlerr.DatatypeMismatch, "JSON path expression must be of type jsonpath, not of type %s", e.Type)
	}
	return s.convert(e, types.JSONPath)
}

// jsonFallback returns what ON EMPTY or ON ERROR gives, as a value of t or as jsonb.
func (s *scope) jsonFallback(behavior *pg.JsonBehavior, t types.Type) (*expr.Expr, error) {
	literal := func(text string) *expr.Expr { return expr.Const(types.JSONB, types.Value{Bytes: text}) }
	switch truth := behavior.Btype == onTrue; behavior.Btype {
	case onDefault:
		return s.jsonDefault(behavior.Expr, t)
	case onArray:
		return literal("[]"), nil
	case onObject:
		return literal("{}"), nil
	case onTrue, onFalse:
		if t == types.Bool || t == types.Int4 {
			return expr.Const(t, types.BoolValue(truth)), nil
		}
		return literal(strconv.FormatBool(truth)), nil
	}
	return expr.Null(t), nil
}

func (s *scope) jsonDefault(node *pg.Node, t types.Type) (*expr.Expr, error) {
	e, err := s.expr(node)
	if err != nil {
		return nil, err
	}
	at, context := parse.Location(node), cast.Explicit
	if t.Category() == types.CategoryString {
		context = cast.Assignment
	}
	switch {
	case s.findDeferred(deferredSet, e) != nil:
		return nil, sqlerr.At(at, sqlerr.DatatypeMismatch, "DEFAULT expression must not return a set")
	case !e.Columns().IsEmpty():
		return nil, sqlerr.At(at, sqlerr.DatatypeMismatch, "can only specify a constant, non-aggregate function, or operator expression for DEFAULT")
	case e.Type == types.JSONB:
		return e, nil
	case e.Type == types.Bool && t != types.Bool && t != types.Int4:
		return s.call("to_jsonb", at, e)
	case !coercible(e.Type, t, context):
		return nil, sqlerr.At(at, sqlerr.CannotCoerce, "cannot cast behavior expression of type %s to %s", e.Type, t.Base())
	}
	return s.convert(e, t)
}

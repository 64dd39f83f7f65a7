package bind

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const maxArguments = 100

// funcCall binds a call of any kind of function.
func (s *scope) funcCall(n *pg.FuncCall) (*expr.Expr, error) {
	if e, err := s.routineCall(n); e != nil || err != nil {
		return e, err
	}
	name, err := s.builtinName(n.Funcname, n.Location)
	if err != nil {
		return nil, err
	}
	args, err := s.arguments(name, n)
	if err != nil {
		return nil, err
	}
	return s.callWith(name, n, args)
}

// callWith is funcCall once the arguments are bound.
func (s *scope) callWith(name string, n *pg.FuncCall, args []*expr.Expr) (*expr.Expr, error) {
	if n.FuncVariadic {
		if e, err := s.variadicCall(name, n.Location, args); e != nil || err != nil {
			return e, cmp.Or(err, refuseAggregateSyntax(name, n))
		}
	}
	if n.AggWithinGroup {
		return s.orderedSetCall(name, n, args)
	}
	if e, err := s.typeFunction(name, n.Location, args); e != nil || err != nil {
		if err == nil {
			err = refuseAggregateSyntax(name, n)
		}
		return e, err
	}
	if e, err := s.rangeConstructor(name, n, args); e != nil || err != nil {
		return e, cmp.Or(err, refuseAggregateSyntax(name, n))
	}
	call, err := s.resolveCall(caselessCall(name, args), n.Location, args)
	if err != nil && len(args) == 1 && refuseAggregateSyntax(name, n) == nil { // f(t) may stand for t.f
		if member, ambiguous := s.findMember(args[0], name, n.Location); member != nil || ambiguous != nil {
			return member, ambiguous
		}
	}
	if err != nil {
		return nil, err
	}
	if err := s.useExtension(call.Declaration(), name, &n.Funcname); err != nil {
		return nil, err
	}
	if populatesRecord.MatchString(name) {
		return s.populate(call, args[0], n)
	}
	if slices.Contains(elementSearches, name) {
		if err := s.checkSearchable(n.Location, call.args); err != nil {
			return nil, err
		}
	}
	if name == "width_bucket" && len(args) == 2 {
		if call.args[0], call.args[1], err = s.collatedPair(vector.Less, n.Location, call.args[0], call.args[1]); err != nil {
			return nil, err
		}
	}
	call = s.collated(call)
	switch f := call.Declared.(type) {
	case *function.Scalar:
		return expr.Call(f, s.declaredResult(call), call.args...), refuseAggregateSyntax(name, n)
	case *function.Aggregate:
		return s.collatedAggregate(n, f, call)
	case *function.Set:
		if err := refuseAggregateSyntax(name, n); err != nil {
			return nil, err
		}
		return s.setCall(f, call, n.Location)
	}
	return s.windowFunction(n, call)
}

func (s *scope) arguments(name string, n *pg.FuncCall) ([]*expr.Expr, error) {
	switch {
	case len(n.Args) > maxArguments:
		return nil, sqlerr.At(n.Location, sqlerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments)
	case slices.ContainsFunc(n.Args, func(arg *pg.Node) bool { return arg.GetNamedArgExpr() != nil }):
		return s.namedArguments(name, n)
	}
	return s.exprs(n.Args)
}

// typeFunction binds the calls that concern a type, such as date(x). It returns nil for others.
func (b *Binder) typeFunction(name string, at int32, args []*expr.Expr) (*expr.Expr, error) {
	if len(args) != 1 {
		return nil, nil
	}
	switch name {
	case "pg_typeof":
		return expr.Int(types.RegType, int64(b.declaredType(args[0]).OID())), nil
	case "pg_collation_for":
		return b.collationFor(args[0])
	}
	t, ok := types.ByName(name)
	if !ok || t.Kind >= types.KindAny || t == types.Unknown || args[0].Type.Is(types.KindRecord) || !coercible(args[0].Type, t, cast.Explicit) {
		return nil, nil
	}
	return b.castTo(args[0], t, at)
}

func (b *Binder) builtinCandidates(name string, args []*expr.Expr) []candidate {
	arity := len(args)
	list := appendCandidates(nil, function.Scalars.Named(name), arity)
	list = appendCandidates(list, function.Aggregates.Named(name), arity)
	list = appendCandidates(list, function.Sets.Named(name), arity)
	list = appendCandidates(list, windowFunctions[name], arity)
	return caselessCandidates(append(list, b.extensionCandidates(name, args)...), args)
}

func (b *Binder) resolveCall(name string, at int32, args []*expr.Expr) (resolvedCall, error) {
	switch best := bestCandidates(b.builtinCandidates(name, args), baseTypes(args)); len(best) {
	case 0:
		if isPostgresOnly(name) || isUnbuiltCall(name, args) || b.extensionLacks(name) {
			return resolvedCall{}, sqlerr.Unsupported("function %s", name).At(at)
		}
		return resolvedCall{}, undefinedFunction(name, at, args)
	case 1:
		return b.apply(best[0], args)
	}
	return resolvedCall{}, sqlerr.At(at, sqlerr.AmbiguousFunction, "function %s is not unique", callSyntax(name, args)).
		WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
}

// postgresFunctions are refused as unsupported, not as undefined, when Shoal lacks them.
//
//go:embed postgres_functions.txt
var postgresFunctions string

func isPostgresOnly(name string) bool {
	overloads := len(function.Scalars.Named(name)) + len(function.Aggregates.Named(name)) + len(function.Sets.Named(name))
	return overloads == 0 && slices.Contains(strings.Fields(postgresFunctions), name)
}

func undefinedFunction(name string, at int32, args []*expr.Expr) error {
	return sqlerr.At(at, sqlerr.UndefinedFunction, "function %s does not exist", callSyntax(name, args)).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// call binds the scalar function that some syntax stands for.
func (b *Binder) call(name string, at int32, args ...*expr.Expr) (*expr.Expr, error) {
	call, err := b.resolveCall(name, at, args)
	if err != nil {
		return nil, err
	}
	return expr.Call(call.Declared.(*function.Scalar), call.result, call.args...), nil
}

// internalCall calls a function that SQL cannot name, and that has no overloads.
func internalCall(name string, result types.Type, args ...*expr.Expr) *expr.Expr {
	return expr.Call(function.Scalars.Named(name)[0], result, args...)
}

func refuseAggregateSyntax(name string, n *pg.FuncCall) error {
	var used string
	switch {
	case n.AggStar:
		used = name + "(*)"
	case n.AggDistinct:
		used = "DISTINCT"
	case n.AggWithinGroup:
		used = "WITHIN GROUP"
	case len(n.AggOrder) > 0:
		used = "ORDER BY"
	case n.AggFilter != nil:
		used = "FILTER"
	case n.Over != nil:
		return sqlerr.At(n.Location, sqlerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", name)
	default:
		return nil
	}
	return sqlerr.At(n.Location, sqlerr.WrongObjectType, "%s specified, but %s is not an aggregate function", used, name)
}

func (s *scope) checkSetAllowed(at int32) error {
	if !s.clause.sets {
		return sqlerr.At(at, sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", s.clause.name)
	}
	return nil
}

// setCall binds a set-returning call. It is a record if the function has several columns.
func (s *scope) setCall(f *function.Set, call resolvedCall, at int32) (*expr.Expr, error) {
	if err := s.checkSetAllowed(at); err != nil {
		return nil, err
	}
	outputs := f.Columns
	if len(outputs) == 0 {
		outputs = []function.Column{{Name: f.Name, Type: f.Result}}
	}
	columns, err := parse.Map(outputs, func(output function.Column) (expr.Column, error) {
		t, err := s.resultOf(call, output.Type)
		return s.derivedColumn(output.Name, t, call.args...), err
	})
	if err != nil {
		return nil, err
	}
	first := s.postpone(&deferred{kind: deferredSet, at: at, set: f, operands: call.args}, columns...)
	if len(columns) == 1 {
		return first, nil
	}
	// No function gives a row of nulls: that is the padding of a set that another has outlasted.
	values, nulls := refs(columns), make([]*expr.Expr, len(columns))
	for i, value := range values {
		nulls[i] = expr.IsNull(value)
	}
	return expr.Case(types.Record, expr.And(nulls...), expr.Null(types.Record), namedRow(values, columnNames(columns))), nil
}

func columnNames(columns []expr.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

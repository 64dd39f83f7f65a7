package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// parameterNames lists the parameters of the functions whose manual entries name
// them. A default follows an equals sign.
var parameterNames = map[string]string{
	"make_date":              "year month day",
	"make_time":              "hour min sec",
	"make_timestamp":         "year month mday hour min sec",
	"make_interval":          "years=0 months=0 weeks=0 days=0 hours=0 mins=0 secs=0",
	"random_normal":          "mean=0 stddev=1",
	"parse_ident":            "str strict=true",
	"jsonb_set":              "jsonb_in path replacement create_if_missing=true",
	"jsonb_set_lax":          "jsonb_in path replacement create_if_missing=true null_value_treatment=use_json_null",
	"jsonb_insert":           "jsonb_in path replacement insert_after=false",
	"jsonb_path_exists":      "target path vars={} silent=false",
	"jsonb_path_match":       "target path vars={} silent=false",
	"jsonb_path_query":       "target path vars={} silent=false",
	"jsonb_path_query_array": "target path vars={} silent=false",
	"jsonb_path_query_first": "target path vars={} silent=false",
}

// namedArguments puts the arguments of f(a, name => b) in their places, with defaults between them.
func (s *scope) namedArguments(name string, n *pg.FuncCall) ([]*expr.Expr, error) {
	labels, given, err := s.labelledArguments(n.Args)
	if err != nil {
		return nil, err
	}
	params := strings.Fields(parameterNames[name])
	args := make([]*expr.Expr, len(params))
	for i, label := range labels {
		place := i
		if label != "" {
			place = slices.IndexFunc(params, func(param string) bool { return strings.HasPrefix(param+"=", label+"=") })
		}
		if place < 0 || place >= len(args) || args[place] != nil {
			return nil, undefinedFunction(name, n.Location, given)
		}
		args[place] = given[i]
	}
	for i, param := range params {
		if _, fallback, has := strings.Cut(param, "="); args[i] == nil && has {
			args[i] = expr.Const(types.Unknown, types.Value{Bytes: fallback})
		} else if args[i] == nil {
			return nil, undefinedFunction(name, n.Location, given)
		}
	}
	return args, nil
}

// labelledArguments binds arguments and returns their names, which are empty for positional ones.
func (s *scope) labelledArguments(nodes []*pg.Node) (labels []string, args []*expr.Expr, err error) {
	values := slices.Clone(nodes)
	for i, node := range nodes {
		named := node.GetNamedArgExpr()
		switch {
		case named == nil && i > 0 && labels[i-1] != "":
			return nil, nil, sqlerr.At(parse.Location(node), sqlerr.SyntaxError, "positional argument cannot follow named argument")
		case named == nil:
		case slices.Contains(labels, named.Name):
			return nil, nil, sqlerr.At(named.Location, sqlerr.SyntaxError, `argument name "%s" used more than once`, named.Name)
		default:
			values[i] = named.Arg
		}
		labels = append(labels, named.GetName())
	}
	args, err = s.exprs(values)
	return labels, args, err
}

// variadicCall binds f(..., VARIADIC array). It returns nil if f takes no varying number of arguments, where the word means nothing.
func (b *Binder) variadicCall(name string, at int32, args []*expr.Expr) (_ *expr.Expr, err error) {
	overloads := function.Scalars.Named(name)
	place := slices.IndexFunc(overloads, func(f *function.Scalar) bool { return f.Variadic && !f.Internal })
	if place < 0 {
		return nil, nil
	}
	f, last := overloads[place], len(args)-1
	params := slices.Clone(f.Args)
	switch {
	case len(args) != len(params) || f.Result.Kind >= types.KindAny:
		return nil, undefinedFunction(name, at, args)
	case params[last] != types.Any:
		params[last] = types.ArrayOf(params[last])
	case !args[last].Type.Array:
		return nil, sqlerr.At(b.locate(args[last]), sqlerr.DatatypeMismatch, "VARIADIC argument must be an array")
	}
	spread := candidate{f, params}
	if !spread.accepts(baseTypes(args)) {
		return nil, undefinedFunction(name, at, args)
	}
	call, err := b.apply(spread, args)
	return internalCall("call_variadic", f.Result, append([]*expr.Expr{textConst(name)}, call.args...)...), err
}

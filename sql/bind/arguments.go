package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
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
			return nil, nil, errorAt(location(node), sqlerr.SyntaxError, "positional argument cannot follow named argument")
		case named == nil:
		case slices.Contains(labels, named.Name):
			return nil, nil, errorAt(named.Location, sqlerr.SyntaxError, `argument name "%s" used more than once`, named.Name)
		default:
			values[i] = named.Arg
		}
		labels = append(labels, named.GetName())
	}
	args, err = s.exprs(values)
	return labels, args, err
}

// spreadVariadic turns f(VARIADIC array) into a plain call: of f with the array's
// elements if they are known now, or else of a function that does the same to an array.
func (b *binder) spreadVariadic(name string, args []*expr.Expr) (string, []*expr.Expr, error) {
	fixed, array := args[:len(args)-1], args[len(args)-1]
	at, constant := b.locate(array), b.folded(array)
	switch {
	case !slices.ContainsFunc(function.Scalars.Named(name), func(f *function.Scalar) bool { return f.Variadic }):
		return name, args, nil
	case !array.Type.Array:
		return "", nil, errorAt(at, sqlerr.DatatypeMismatch, "VARIADIC argument must be an array")
	case name == "concat" && len(fixed) == 0:
		return "array_to_string", []*expr.Expr{array, textConst("")}, nil
	case name == "concat_ws" && len(fixed) == 1:
		return "array_to_string", []*expr.Expr{array, fixed[0]}, nil
	case constant != nil && !constant.Value.Null:
		return name, append(fixed, constantElements(constant)...), nil
	case array.Op == expr.OpCall && array.Func.Name == arrayConstructor && !array.Args[0].Type.Array:
		return name, append(fixed, array.Args...), nil
	}
	return "", nil, sqlerr.Unsupported("VARIADIC with an array that is computed or null").At(at)
}

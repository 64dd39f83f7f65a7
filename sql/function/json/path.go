package json

import (
	"errors"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Each takes a document and a path, and perhaps variables and whether to keep silent about errors.
func init() {
	args := []types.Type{jsonb, types.JSONPath, jsonb, types.Bool}
	function.Declare("@?", types.Bool, querying((*query).exists, queryMode{quiet: true}), args[:2]...)
	function.Declare("@@", types.Bool, querying((*query).match, queryMode{quiet: true}), args[:2]...)
	for count := 2; count <= len(args); count++ {
		declareQueries("", queryMode{}, function.Immutable, args[:count])
		declareQueries("_tz", queryMode{zoned: true}, function.Stable, args[:count])
	}
}

// queryMode is what a function's name says of how it runs a path.
type queryMode struct {
	quiet bool // it is always silent
	zoned bool // it may use the session's time zone
}

func declareQueries(suffix string, m queryMode, volatility function.Volatility, args []types.Type) {
	declare := func(name string, result types.Type, body func(*query) (types.Value, error)) {
		function.Declare("jsonb_path_"+name+suffix, result, querying(body, m), args...).Volatility = volatility
	}
	declare("exists", types.Bool, (*query).exists)
	declare("match", types.Bool, (*query).match)
	declare("query_array", jsonb, func(q *query) (types.Value, error) {
		items, err := q.results()
		return types.Value{Bytes: arrayOf(items)}, err
	})
	declare("query_first", jsonb, func(q *query) (types.Value, error) {
		items, err := q.results()
		if len(items) == 0 {
			return types.Null, err
		}
		return types.Value{Bytes: items[0]}, err
	})
	generator := func() function.Generator { return function.Listed((&query{queryMode: m}).list)() }
	function.DeclareSet("jsonb_path_query"+suffix, jsonb, generator, args...).Volatility = volatility
}

// query runs a path over one document after another.
type query struct {
	jsonpath.Path
	queryMode
	source string

	env                 *function.Env
	document, variables origin
	passed              []passedVariable
	silent              bool
	current             string // @
	last                int
	lenient             bool // an accessor that finds nothing is no error
	predicates          int  // that are being tested
	// probed is the expression, if any, of which it is only asked whether it has an item.
	probed *jsonpath.Node
	// origin holds the items at hand, and origins is how many have been numbered.
	origin  *origin
	origins int64
}

func querying(body func(*query) (types.Value, error), m queryMode) function.Kernel {
	return function.EachRow(func(q *query, call *function.Call, row int) error {
		q.queryMode = m
		if err := q.load(call.Env, call.Args, row); err != nil {
			return err
		}
		value, err := body(q)
		call.Out.AppendValue(value)
		return err
	})
}

// start readies the query for a document, with no object of variables.
func (q *query) start(env *function.Env, document, source string) error {
	if source != q.source || q.Root == nil {
		source = strings.Clone(source)
		path, err := jsonpath.Parse(source, codec.ParseDecimal)
		if err != nil {
			return err
		}
		q.Path, q.source = path, source
	}
	q.env, q.lenient = env, !q.Strict
	q.document, q.variables = origin{text: document}, origin{text: "{}", number: 1}
	q.origin, q.origins = &q.document, 2
	return nil
}

func (q *query) load(env *function.Env, args []*vector.Vector, row int) error {
	if err := q.start(env, args[0].String(row), args[1].String(row)); err != nil {
		return err
	}
	if q.quiet { // the operators have no variables
		q.origins = 1
	}
	q.silent = q.quiet || len(args) > 3 && args[3].Peek(row).Int != 0
	if len(args) > 2 {
		q.variables.text = args[2].String(row)
	}
	if jsontext.KindOf(q.variables.text) != jsontext.Object {
		return invalid(`"vars" argument is not an object`)
	}
	return nil
}

// pathError is a fault of the path itself, whatever its SQLSTATE.
type pathError struct{ error }

func (e pathError) Unwrap() error { return e.error }

// fatal returns err unless it is about the data, which silence and predicates forgive.
func fatal(err error) error {
	if err == nil || errors.As(err, new(pathError)) {
		return err
	}
	if code := sqlerr.From(err).Code; strings.HasPrefix(string(code), "22") && code != sqlerr.InvalidParameterValue {
		return nil
	}
	return err
}

func (q *query) report(err error) error {
	if q.silent {
		return fatal(err)
	}
	return err
}

// results returns, under silence, the items found before an error.
func (q *query) results() ([]string, error) {
	items, err := q.collect(q.Root, false)
	return allUntagged(items), q.report(err)
}

func (q *query) list(env *function.Env, args []*vector.Vector, row int) (list []types.Value, _ error) {
	if err := q.load(env, args, row); err != nil {
		return nil, err
	}
	items, err := q.results()
	for _, item := range items {
		list = append(list, types.Value{Bytes: item})
	}
	return list, err
}

func (q *query) exists() (types.Value, error) {
	found, err := q.finds(q.Root)
	if err != nil {
		return types.Null, q.report(err)
	}
	return types.BoolValue(found), nil
}

var errFound = errors.New("found")

// finds stops at the first item, except in strict mode, where a later error counts.
func (q *query) finds(n *jsonpath.Node) (found bool, _ error) {
	outer := q.probed
	defer func() { q.probed = outer }()
	if !q.Strict {
		q.probed = n
	}
	err := q.each(n, func(string) error {
		found = true
		if q.Strict {
			return nil
		}
		return errFound
	})
	if errors.Is(err, errFound) {
		err = nil
	}
	return found, err
}

func (q *query) match() (types.Value, error) {
	switch items, err := q.results(); {
	case err != nil || len(items) == 1 && items[0] == "null":
		return types.Null, err
	case len(items) == 1 && jsontext.KindOf(items[0]) == jsontext.Boolean:
		return types.BoolValue(items[0] == "true"), nil
	}
	return types.Null, q.report(sqlerr.New(sqlerr.SingletonJSONItemRequired, "single boolean result is expected"))
}

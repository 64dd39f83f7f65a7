package json

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Exists, Value and Query are JSON_EXISTS, JSON_VALUE and JSON_QUERY. A call has the type of its RETURNING.
// Its arguments are the document, the path, Options, the results for ON EMPTY and ON ERROR, and
// then a name and a value for each variable of PASSING. Those two results may be jsonb, which is converted only if it is needed.
var (
	Exists = declareStandard("json_exists", (*standardQuery).exists)
	Value  = declareStandard("json_value", (*standardQuery).value)
	Query  = declareStandard("json_query", (*standardQuery).query)
)

// Options is a set of the clauses of such a call.
type Options int32

// The options.
const (
	FailOnEmpty Options = 1 << iota
	FailOnError
	OmitQuotes
	WrapAlways
	WrapSeveral
)

const (
	optionsArg = 2 + iota
	onEmptyArg
	onErrorArg
	passingArg
)

// standardQuery runs one of those functions on a row after another.
type standardQuery struct {
	path    query
	options Options
	result  types.Type
}

var errNoItem = sqlerr.New(sqlerr.NoJSONItem, "no SQL/JSON item found for specified path")

func declareStandard(name string, body func(*standardQuery) (types.Value, bool, error)) Standard {
	return declareTwice(name, function.EachRow(func(s *standardQuery, call *function.Call, row int) error {
		value, err := s.run(call, row, body)
		if err == nil {
			call.Out.AppendValue(value)
		}
		return err
	}))
}

func (s *standardQuery) run(call *function.Call, row int, body func(*standardQuery) (_ types.Value, found bool, _ error)) (types.Value, error) {
	if call.Args[0].IsNull(row) || call.Args[1].IsNull(row) {
		return types.Null, nil
	}
	s.options, s.result = Options(call.Args[optionsArg].Peek(row).Int), call.Out.Type()
	if err := s.path.loadStandard(call.Env, call.Args[0].String(row), call.Args[1].String(row), call.Args[passingArg:], row); err != nil {
		return types.Null, err
	}
	s.path.silent = s.options&FailOnError == 0
	switch value, found, err := body(s); {
	case err != nil && s.path.report(err) == nil, s.path.silent && sqlerr.Is(err, sqlerr.SyntaxError): // that of a result which is a jsonpath
		return s.fallback(call.Args[onErrorArg], row, "ON ERROR")
	case err != nil || found:
		return value, err
	case s.options&FailOnEmpty != 0:
		return types.Null, errNoItem
	}
	return s.fallback(call.Args[onEmptyArg], row, "ON EMPTY")
}

func (s *standardQuery) fallback(given *vector.Vector, row int, clause string) (types.Value, error) {
	if given.IsNull(row) || given.Type == s.result {
		return given.Peek(row), nil
	}
	value, err := s.returned(given.String(row))
	if err != nil && s.options&FailOnError == 0 {
		return value, sqlerr.New(sqlerr.DatatypeMismatch, "could not coerce %s expression to the RETURNING type", clause).WithDetail("%s", sqlerr.From(err).Message)
	}
	return value, err
}

func (s *standardQuery) exists() (types.Value, bool, error) {
	found, err := s.path.finds(s.path.Root)
	if err != nil || s.result == types.Bool || s.result == types.Int4 {
		return types.BoolValue(found), true, err
	}
	value, err := s.returned(strconv.FormatBool(found))
	return value, true, err
}

func (s *standardQuery) value() (_ types.Value, found bool, _ error) {
	items, err := s.path.collect(s.path.Root, false)
	switch {
	case err != nil || len(items) == 0:
		return types.Null, false, err
	case len(items) > 1:
		return types.Null, true, sqlerr.New(sqlerr.MoreThanOneJSONItem, "JSON path expression in JSON_VALUE must return single scalar item")
	case jsontext.KindOf(items[0]) >= jsontext.Array:
		return types.Null, true, sqlerr.New(sqlerr.JSONScalarRequired, "JSON path expression in JSON_VALUE must return single scalar item")
	case items[0] == "null":
		return types.Null, true, nil
	}
	input, err := s.inputOf(items[0])
	if err != nil {
		return types.Null, true, err
	}
	value, err := codec.ParseValue(s.path.env, s.result, input)
	return value, true, err
}

// inputOf returns the text from which JSON_VALUE reads its result. That is the SQL form of the item, unless the result is JSON.
func (s *standardQuery) inputOf(item string) (string, error) {
	switch env := s.path.env; {
	case s.result == jsonb || s.result == types.JSON:
		return untagged(item), nil
	case isMoment(item):
		moment, err := codec.ParseValue(env, momentType(item), strings.Trim(untagged(item), `"`))
		if err != nil {
			return "", err
		}
		return codec.FormatValue(env, momentType(item), moment), nil
	case jsontext.KindOf(item) == jsontext.Boolean:
		return item[:1], nil
	}
	return jsontext.Text(item)
}

func (s *standardQuery) query() (_ types.Value, found bool, _ error) {
	items, err := s.path.collect(s.path.Root, false)
	if err != nil || len(items) == 0 {
		return types.Null, false, err
	}
	json := untagged(items[0])
	if s.options&WrapAlways != 0 || s.options&WrapSeveral != 0 && len(items) > 1 {
		json = arrayOf(allUntagged(items))
	} else if len(items) > 1 {
		return types.Null, true, sqlerr.New(sqlerr.MoreThanOneJSONItem, "JSON path expression in JSON_QUERY must return single item when no wrapper is requested").
			WithHint("Use the WITH WRAPPER clause to wrap SQL/JSON items into an array.")
	}
	value, err := s.returned(json)
	return value, true, err
}

// returned converts JSON to the type of the result. Unless its quotes are omitted, a string keeps them.
func (s *standardQuery) returned(json string) (types.Value, error) {
	switch structured := s.result.Array || s.result.Kind == types.KindRecord; {
	case s.options&OmitQuotes != 0:
		json, _ = jsontext.Text(json) // canonical JSON has no bad escape
	case structured && jsontext.KindOf(json) < jsontext.Array:
		return types.Null, errNotArray
	case structured:
		return convert(s.path.env, json, s.result, types.Null)
	case s.result == jsonb:
		return types.Value{Bytes: json}, nil
	}
	return codec.ParseValue(s.path.env, s.result, json)
}

// passedVariable is a variable of PASSING. Unlike the members of an object of variables, it may be a moment.
type passedVariable struct {
	name, item string
	printer    *codec.Printer
}

// loadStandard is load for the functions of the standard. passing has a name and a value for each variable.
func (q *query) loadStandard(env *function.Env, document, path string, passing []*vector.Vector, row int) error {
	if q.passed == nil {
		for pair := range slices.Chunk(passing, 2) {
			q.passed = append(q.passed, passedVariable{name: strings.Clone(pair[0].String(row)), printer: codec.NewJSONPrinter(env, pair[1].Type)})
		}
	}
	for i := range q.passed {
		value := passing[2*i+1]
		item, err := codec.AppendJSONB(nil, string(q.passed[i].printer.Append(nil, value, row)))
		if err != nil {
			return err
		}
		if !value.IsNull(row) && !value.Type.Array && value.Type.Category() == types.CategoryDatetime {
			item = append(item, 0, byte(value.Type.Kind))
		}
		q.passed[i].item = string(item)
	}
	err := q.start(env, document, path)
	q.zoned, q.origins = true, int64(1+len(q.passed)) // each variable is an origin
	return err
}

// TableRows gives the rows of one level of JSON_TABLE: for each item of each of some paths, the path's place,
// the item and its number. Its arguments are a document, the paths, Options, whether to give a row of nulls
// in place of none, and then the variables, as for Query.
var TableRows = function.Sets.Register(&function.Set{
	Signature: function.Signature{Name: "json_table", Result: types.Record, Variadic: true, Internal: true,
		Args: []types.Type{jsonb, types.ArrayOf(types.JSONPath), types.Int4, types.Any}},
	Columns:    []function.Column{{Name: "path", Type: types.Int4}, {Name: "item", Type: jsonb}, {Name: "ordinality", Type: types.Int4}},
	Volatility: function.Stable, CalledOnNull: true,
	New: func() function.Generator { return function.Listed(new(tableLevel).list)() },
})

// tableLevel keeps each of its paths parsed.
type tableLevel struct{ paths []query }

func (l *tableLevel) list(env *function.Env, args []*vector.Vector, row int) (list []types.Value, _ error) {
	paths := types.DecodeArray(args[1].String(row), types.JSONPath).Elements
	if l.paths == nil {
		l.paths = make([]query, len(paths))
	}
	for place := 0; place < len(paths) && !args[0].IsNull(row); place++ {
		q := &l.paths[place]
		if err := q.loadStandard(env, args[0].String(row), paths[place].Bytes, args[4:], row); err != nil {
			return nil, err
		}
		q.silent = Options(args[optionsArg].Peek(row).Int)&FailOnError == 0
		items, err := q.collect(q.Root, false)
		if q.report(err) != nil {
			return nil, err
		}
		for i := 0; i < len(items) && err == nil; i++ {
			list = append(list, types.Value{Int: int64(place)}, types.Value{Bytes: untagged(items[i])}, types.Value{Int: int64(i + 1)})
		}
	}
	if len(list) == 0 && args[3].Peek(row).Int != 0 {
		return []types.Value{types.Null, types.Null, types.Null}, nil
	}
	return list, nil
}

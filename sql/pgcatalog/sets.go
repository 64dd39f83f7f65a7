package pgcatalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	function.DeclareSet("pg_options_to_table", types.Record, function.Listed(splitOptions), types.ArrayOf(types.Text)).Columns =
		[]function.Column{{Name: "option_name", Type: types.Text}, {Name: "option_value", Type: types.Text}}
	function.DeclareSet(informationSchema+"._pg_expandarray", types.Record, function.Listed(numberElements), types.ArrayOf(types.AnyElement)).Columns =
		[]function.Column{{Name: "x", Type: types.AnyElement}, {Name: "n", Type: types.Int4}}
	function.DeclareSet("pg_get_keywords", types.Record, function.Listed(listKeywords)).Columns =
		[]function.Column{{Name: "word", Type: types.Text}, {Name: "catcode", Type: types.Byte}, {Name: "catdesc", Type: types.Text}}
}

func listKeywords(*function.Env, []*vector.Vector, int) (values []types.Value, _ error) {
	descriptions := map[byte]string{
		'U': "unreserved", 'C': "unreserved (cannot be function or type name)", 'T': "reserved (can be function or type name)", 'R': "reserved",
	}
	keywords := text.Keywords()
	for _, word := range slices.Sorted(maps.Keys(keywords)) {
		values = append(values, str(word), str(string(keywords[word])), str(descriptions[keywords[word]]))
	}
	return values, nil
}

func splitOptions(_ *function.Env, args []*vector.Vector, row int) (values []types.Value, _ error) {
	for _, option := range types.DecodeArray(args[0].String(row), types.Text).Elements {
		if option.Null {
			return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "null array element not allowed in this context")
		}
		name, value, given := strings.Cut(option.Bytes, "=")
		values = append(values, str(name), choose(given, str(value), types.Null))
	}
	return values, nil
}

func numberElements(_ *function.Env, args []*vector.Vector, row int) (values []types.Value, _ error) {
	for i, element := range types.DecodeArray(args[0].String(row), args[0].Type.Element()).Elements {
		values = append(values, element, num(i+1))
	}
	return values, nil
}

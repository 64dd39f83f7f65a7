package text

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/codec"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/types"
)

func init() {
	function.Declare("quote_ident", text, function.Pure1(QuoteIdentifier), text)
	quote := function.RowWise(func(call *function.Call, row int) (string, error) {
		v := call.Args[0]
		switch {
		case v.IsNull(row):
			return "NULL", nil
		case v.Type.Is(types.KindBool):
			return QuoteLiteral(strconv.FormatBool(v.Peek(row).Int != 0)), nil
		case v.Type.Is(types.KindChar):
			return QuoteLiteral(strings.TrimRight(v.String(row), " ")), nil
		}
		return QuoteLiteral(string(codec.NewPrinter(call.Env, v.Type).Append(nil, v, row))), nil
	})
	for t, volatility := range map[types.Type]function.Volatility{text: function.Immutable, types.AnyElement: function.Stable} {
		function.Declare("quote_literal", text, quote, t).Volatility = volatility
		nullable := function.Declare("quote_nullable", text, quote, t)
		nullable.Volatility, nullable.CalledOnNull = volatility, true
	}
}

var plainIdentifier = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// QuoteIdentifier returns a name as SQL, in quotes if it needs them.
func QuoteIdentifier(name string) string {
	if _, reserved := slices.BinarySearch(reservedWords, name); !reserved && plainIdentifier.MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteLiteral returns a string as a SQL literal.
func QuoteLiteral(s string) string {
	quoted := "'" + strings.ReplaceAll(s, "'", "''") + "'"
	if strings.Contains(s, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// reservedWords, in order, are the keywords that cannot serve as a name everywhere.
var reservedWords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case cast char
	character check coalesce collate collation column concurrently constraint create cross current_catalog current_date
	current_role current_schema current_time current_timestamp current_user dec decimal default deferrable desc distinct do
	else end except exists extract false fetch float for foreign freeze from full grant greatest group grouping having
	ilike in initially inner inout int integer intersect interval into is isnull join json json_array json_arrayagg
	json_exists json_object json_objectagg json_query json_scalar json_serialize json_table json_value lateral leading
	least left like limit localtime localtimestamp merge_action national natural nchar none normalize not notnull null
	nullif numeric offset on only or order out outer overlaps overlay placing position precision primary real references
	returning right row select session_user setof similar smallint some substring symmetric system_user table tablesample
	then time timestamp to trailing treat trim true union unique user using values varchar variadic verbose when where
	window with xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize
	xmltable`)

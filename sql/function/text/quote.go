package text

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/network"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	function.Declare("quote_ident", text, function.Pure1(QuoteIdentifier), text).Takes(4)
	quote := function.RowWise(func(call *function.Call, row int) (string, error) {
		v := call.Args[0]
		switch {
		case v.IsNull(row):
			return "NULL", nil
		case v.Type.Is(types.KindBool):
			return QuoteLiteral(strconv.FormatBool(v.Peek(row).Int != 0)), nil
		case v.Type.Is(types.KindInet): // its cast to text always has the mask
			return QuoteLiteral(string(network.Append(nil, network.Decode(v.String(row)), true))), nil
		case v.Type.Is(types.KindChar):
			return QuoteLiteral(strings.TrimRight(v.String(row), " ")), nil
		}
		return QuoteLiteral(string(codec.NewPrinter(call.Env, v.Type).Append(nil, v, row))), nil
	})
	for t, volatility := range map[types.Type]function.Volatility{text: function.Immutable, types.AnyElement: function.Stable} {
		function.Declare("quote_literal", text, quote, t).Takes(6).Volatility = volatility
		nullable := function.Declare("quote_nullable", text, quote, t).Takes(6)
		nullable.Volatility, nullable.CalledOnNull = volatility, true
	}
}

var plainIdentifier = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// QuoteIdentifier returns a name as SQL, in quotes if it needs them.
func QuoteIdentifier(name string) string {
	if category, keyword := keywords[name]; (!keyword || category == 'U') && plainIdentifier.MatchString(name) {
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

package codec

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// DescribeRow lists a row's values for the detail of an error, with long ones cut short.
func DescribeRow(env *function.Env, columns []*vector.Vector, row int) string {
	const maxShown = 64
	values := make([]string, len(columns))
	for i, v := range columns {
		values[i] = "null"
		if !v.IsNull(row) {
			values[i] = FormatValue(env, v.Type, v.Peek(row))
		}
		if len(values[i]) > maxShown {
			values[i] = strings.ToValidUTF8(values[i][:maxShown], "") + "..."
		}
	}
	return strings.Join(values, ", ")
}

package cast

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

// anonymize makes a composite a record that describes itself. The other way takes a cast for each field, which is the binder's.
func anonymize(from, _ types.Type, _ bool) function.Kernel {
	return function.EachRow(func(encoded *[]byte, call *function.Call, row int) error {
		*encoded = (*encoded)[:0]
		for _, field := range from.Fields(call.Args[0].String(row)) {
			*encoded = types.AppendField(*encoded, field)
		}
		call.Out.AppendBytes(*encoded)
		return nil
	})
}

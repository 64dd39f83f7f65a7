package cast

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	direct[[2]types.Kind{types.KindJSON, types.KindJSONB}] = conversion{context: Assignment, kernel: parse}
	direct[[2]types.Kind{types.KindJSONB, types.KindJSON}] = conversion{context: Assignment, kernel: relabel}
	direct[[2]types.Kind{types.KindJSONB, types.KindBool}] = conversion{context: Explicit, kernel: func(_, to types.Type, _ bool) function.Kernel {
		return chain(requireJSON(jsontext.Boolean, to), types.Text, parse(types.Text, to, true))
	}}
	for kind := types.KindInt2; kind <= types.KindNumeric; kind++ {
		direct[[2]types.Kind{types.KindJSONB, kind}] = conversion{context: Explicit, kernel: func(_, to types.Type, _ bool) function.Kernel {
			exact := chain(requireJSON(jsontext.Number, to), types.Text, parse(types.Text, types.Numeric, true))
			return chain(exact, types.Numeric, Kernel(types.Numeric, to, true))
		}}
	}
}

// requireJSON passes on the text of values of one kind.
func requireJSON(wanted jsontext.Kind, to types.Type) function.Kernel {
	return function.Try1(func(value string) (string, error) {
		kind := jsontext.KindOf(value)
		if kind == wanted {
			return value, nil
		}
		name := kind.String()
		if kind == jsontext.Number {
			name = "numeric"
		}
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "cannot cast jsonb %s to type %s", name, to.Base())
	})
}

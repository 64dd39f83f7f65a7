package generic

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

func init() {
	// The second takes each field's name before its value.
	for name, stride := range map[string]int{"record_construct": 1, "record_construct_named": 2} {
		f := function.Declare(name, types.Record, constructRecord(stride), types.Any)
		f.Variadic, f.CalledOnNull, f.Internal = true, true, true
	}
	function.Declare("record_field", types.AnyElement, function.RowWise(recordField), types.Record, types.Int4).Internal = true
}

func constructRecord(stride int) function.Kernel {
	return function.EachRow(func(encoded *[]byte, call *function.Call, row int) error {
		*encoded = (*encoded)[:0]
		for i := stride - 1; i < len(call.Args); i += stride {
			field := types.Field{Type: call.Args[i].Type, Value: call.Args[i].Peek(row)}
			if stride > 1 {
				field.Name = call.Args[i-1].String(row)
			}
			*encoded = types.AppendField(*encoded, field)
		}
		call.Out.AppendBytes(*encoded)
		return nil
	})
}

// recordField returns the field at a position from 1, which must have the call's result type.
func recordField(call *function.Call, row int) (types.Value, error) {
	position := int(vector.Values[int32](call.Args[1])[row])
	for i, field := range types.Fields(call.Args[0].String(row)) {
		if i+1 == position && field.Type == call.Out.Type().Base() {
			return field.Value, nil
		}
	}
	return types.Null, sqlerr.New(sqlerr.DatatypeMismatch, "record has no field %d of type %s", position, call.Out.Type())
}

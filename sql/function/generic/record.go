package generic

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	// The second takes each field's name before its value.
	for name, named := range map[string]bool{"record_construct": false, "record_construct_named": true} {
		f := function.Declare(name, types.Record, constructRecord(named), types.Any)
		f.Variadic, f.CalledOnNull, f.Internal = true, true, true
	}
	function.Declare("record_field", types.AnyElement, function.RowWise(recordField), types.Record, types.Int4).Internal = true
	for _, f := range []*function.Scalar{
		function.Declare("record_is_all", types.Bool, function.RowWise(recordIsAll), types.Record, types.Bool),
		function.Declare("record_assign", types.Record, function.EachRow(recordAssign), types.Record, types.Int4, types.Any),
		function.Declare("record_compared", types.AnyElement, function.RowWise(recordCompared), types.AnyElement, types.Any),
		function.Declare("record_searched", types.AnyElement, function.RowWise(recordSearched), types.AnyElement, types.Any),
		function.Declare("records_comparable", types.Bool, function.RowWise(func(call *function.Call, row int) (bool, error) {
			_, err := recordCompared(call, row)
			return true, err
		}), types.Any, types.Any),
	} {
		f.CalledOnNull, f.Internal = true, true
	}
}

func constructRecord(named bool) function.Kernel {
	first, stride := 0, 1
	if named {
		first, stride = 1, 2
	}
	return function.EachRow(func(encoded *[]byte, call *function.Call, row int) error {
		*encoded = (*encoded)[:0]
		for i := first; i < len(call.Args); i += stride {
			field := types.Field{Type: call.Args[i].Type, Value: call.Args[i].Peek(row)}
			if named {
				field.Name = call.Args[i-1].String(row)
			}
			*encoded = memory.Grow(*encoded, len(field.Value.Bytes))
			if t := call.Out.Type(); t.IsComposite() {
				*encoded = types.AppendAttribute(*encoded, &t.Defined.Attributes[i], field.Value)
			} else {
				*encoded = types.AppendField(*encoded, field)
			}
		}
		call.Out.AppendBytes(*encoded)
		return nil
	})
}

// recordField returns the field at a position from 1, which must have the call's result type.
func recordField(call *function.Call, row int) (types.Value, error) {
	position := int(vector.Values[int32](call.Args[1])[row])
	for i, field := range call.Args[0].Type.Fields(call.Args[0].String(row)) {
		if i+1 == position && field.Type.Base() == call.Out.Type().Base() {
			return field.Value, nil
		}
	}
	return types.Null, sqlerr.New(sqlerr.DatatypeMismatch, "record has no field %d of type %s", position, call.Out.Type())
}

// recordAssign replaces a composite's field at a position from 1. A null composite has null fields.
func recordAssign(encoded *[]byte, call *function.Call, row int) error {
	t, position := call.Out.Type(), int(vector.Values[int32](call.Args[1])[row])
	*encoded = (*encoded)[:0]
	for i, field := range t.Fields(call.Args[0].Peek(row).Bytes) {
		if i+1 == position {
			field.Value = call.Args[2].Peek(row)
		}
		*encoded = types.AppendAttribute(*encoded, &t.Defined.Attributes[i], field.Value)
	}
	call.Out.AppendBytes(*encoded)
	return nil
}

// recordIsAll is IS NULL if its second argument is true, and otherwise IS NOT NULL. Each must hold of all the fields.
func recordIsAll(call *function.Call, row int) (bool, error) {
	null := call.Args[1].Peek(row).Int != 0
	if call.Args[0].IsNull(row) {
		return null, nil
	}
	for _, field := range call.Args[0].Type.Fields(call.Args[0].String(row)) {
		if field.Value.Null != null {
			return false, nil
		}
	}
	return true, nil
}

// recordCompared returns its first argument if that can be compared with the second or,
// for ANY and ALL, with the second's elements up to one that is equal.
func recordCompared(call *function.Call, row int) (types.Value, error) {
	t, left, others := call.Args[0].Type, call.Args[0].Peek(row), []types.Value{call.Args[1].Peek(row)}
	if !t.Array {
		others = recordsIn(call.Args[1], row)
	}
	return left, checkedSearch(t, left, others)
}

// recordSearched returns its first argument if that can be searched for the second. Either may be an array of records.
func recordSearched(call *function.Call, row int) (types.Value, error) {
	within := recordsIn(call.Args[0], row)
	for _, sought := range recordsIn(call.Args[1], row) {
		if err := cmp.Or(checkedSearch(types.Record, sought, within), call.Env.Poll()); err != nil {
			return types.Null, err
		}
	}
	return call.Args[0].Peek(row), nil
}

// recordsIn returns a record, or the elements of an array of them.
func recordsIn(v *vector.Vector, row int) []types.Value {
	if v.Type.Array && !v.IsNull(row) {
		return types.DecodeArray(v.String(row), v.Type.Element()).Elements
	}
	return []types.Value{v.Peek(row)}
}

func checkedSearch(t types.Type, sought types.Value, within []types.Value) error {
	for _, other := range within {
		if equal, err := checkedEqual(t, sought, other); equal || err != nil {
			return err
		}
	}
	return nil
}

// checkedEqual compares two values up to their first difference, as PostgreSQL does, and fails if it meets what cannot be compared.
func checkedEqual(t types.Type, a, b types.Value) (bool, error) {
	switch {
	case !t.Ordered() || t == types.Unknown:
		return false, sqlerr.New(sqlerr.UndefinedFunction, "could not identify an equality operator for type %s", t)
	case a.Null || b.Null:
		return a.Null == b.Null, nil
	case t.Kind != types.KindRecord:
		return types.Compare(t, a, b) == 0, nil
	}
	lefts, rights := members(t, a), members(t, b)
	for i := range min(len(lefts), len(rights)) {
		if lefts[i].Type.Base() != rights[i].Type.Base() {
			return false, types.DissimilarFields(lefts[i].Type, rights[i].Type, i)
		}
		if equal, err := checkedEqual(lefts[i].Type, lefts[i].Value, rights[i].Value); !equal {
			return false, err
		}
	}
	if len(lefts) != len(rights) && !t.Array {
		return false, types.ErrFieldCount
	}
	return len(lefts) == len(rights), nil
}

// members returns the fields of a record, or the elements of an array.
func members(t types.Type, v types.Value) (all []types.Field) {
	if t.Array {
		for _, element := range types.DecodeArray(v.Bytes, t.Element()).Elements {
			all = append(all, types.Field{Type: t.Element(), Value: element})
		}
		return all
	}
	for _, field := range t.Fields(v.Bytes) {
		all = append(all, field)
	}
	return all
}

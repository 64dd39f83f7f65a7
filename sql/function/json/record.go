package json

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for prefix, t := range flavors {
		function.Declare("json_column", types.AnyElement, function.RowWise(column), t, text).Internal = true
		one := function.Declare(prefix+"_populate_record", types.Record, function.RowWise(func(call *function.Call, row int) (types.Value, error) {
			if call.Args[1].IsNull(row) {
				return call.Args[0].Peek(row), nil
			}
			return populate(call.Env, call.Args, row, jsontext.Trim(call.Args[1].String(row)))
		}), types.Record, t)
		each := function.DeclareSet(prefix+"_populate_recordset", types.Record, function.Listed(populateEach), types.Record, t)
		one.CalledOnNull, one.Volatility, each.CalledOnNull, each.Volatility = true, function.Stable, true, function.Stable
	}
}

var errNotObject = invalid("cannot call populate_composite on a non-object")

// populate replaces the fields of a record, the first argument, that an object has members for.
// After the second argument the binder adds each field's name and a null of its type, unless the record is a composite.
func populate(env *function.Env, args []*vector.Vector, row int, object string) (_ types.Value, err error) {
	if jsontext.KindOf(object) != jsontext.Object {
		return types.Null, errNotObject
	}
	if t := args[0].Type; t.IsComposite() {
		return populateComposite(env, t, args[0].Peek(row), object)
	}
	var fields []types.Field
	for pair := range slices.Chunk(args[2:], 2) {
		fields = append(fields, types.Field{Name: pair[0].String(row), Type: pair[1].Type, Value: types.Null})
	}
	for i, given := range types.Record.Fields(args[0].Peek(row).Bytes) {
		if i >= len(fields) || given.Type.OID() != fields[i].Type.OID() {
			return types.Null, sqlerr.Unsupported("populating records whose fields vary")
		}
		fields[i].Value = given.Value
	}
	var encoded []byte
	for _, field := range fields {
		if err := env.Poll(); err != nil {
			return types.Null, err
		} else if json := member(object, field.Name); json != absent {
			if field.Value, err = convert(env, json, field.Type, field.Value); err != nil {
				return types.Null, err
			}
		}
		encoded = types.AppendField(encoded, field)
	}
	return types.Value{Bytes: string(encoded)}, nil
}

func populateComposite(env *function.Env, t types.Type, base types.Value, object string) (_ types.Value, err error) {
	var encoded []byte
	for i, field := range t.Fields(base.Bytes) {
		if err := env.Poll(); err != nil {
			return types.Null, err
		} else if json := member(object, field.Name); json != absent {
			if field.Value, err = convert(env, json, field.Type, field.Value); err != nil {
				return types.Null, err
			}
		}
		encoded = types.AppendAttribute(encoded, &t.Defined.Attributes[i], field.Value)
	}
	return types.Value{Bytes: string(encoded)}, nil
}

func populateEach(env *function.Env, args []*vector.Vector, row int) ([]types.Value, error) {
	if args[1].IsNull(row) {
		return nil, nil
	}
	list, err := listElements(types.JSON)(env, args[1:], row)
	var meter memory.Meter
	for i := 0; err == nil && i < len(list); i++ {
		list[i], err = populate(env, args, row, list[i].Bytes)
		err = cmp.Or(err, env.Poll(), meter.Add(len(list[i].Bytes)))
	}
	return list, err
}

// column reads a member as the call's result type, for json_to_record.
func column(call *function.Call, row int) (types.Value, error) {
	object := jsontext.Trim(call.Args[0].String(row))
	if jsontext.KindOf(object) != jsontext.Object {
		return types.Null, errNotObject
	}
	return convert(call.Env, member(object, call.Args[1].String(row)), call.Out.Type(), types.Null)
}

// Convert reads sound JSON as a value of t, as populating a record does. No text at all is null.
func Convert(env *function.Env, json string, t types.Type) (types.Value, error) {
	return convert(env, json, t, types.Null)
}

// convert reads a JSON value as t. A composite keeps those of base's fields that an object has no members for.
func convert(env *function.Env, json string, t types.Type, base types.Value) (_ types.Value, err error) {
	switch kind := jsontext.KindOf(json); {
	case kind == jsontext.Null:
		return types.Null, nil
	case t.IsComposite() && kind == jsontext.Object:
		return populateComposite(env, t, base, json)
	case t.IsComposite() && kind != jsontext.String:
		err = errNotObject
	case t.Array && kind == jsontext.Array:
		return convertArray(env, json, t.Element())
	case t.Array && kind != jsontext.String:
		err = errNotArray
	default:
		json, err = inputOf(json, t)
	}
	if err != nil {
		return types.Null, err
	}
	return codec.ParseValue(env, t, json)
}

// inputOf returns the text that t reads a JSON value from. As in PostgreSQL, a string loses its needless escapes.
func inputOf(json string, t types.Type) (string, error) {
	text, err := jsontext.Text(json)
	if (t == types.JSON || t == jsonb) && jsontext.KindOf(json) == jsontext.String {
		return quote(text), err
	}
	return text, err
}

var errNotArray = sqlerr.New(sqlerr.InvalidTextRepresentation, "expected JSON array")

// convertArray reads nested JSON arrays. They have as many dimensions as the first element lies deep, and any that lie deeper are elements.
func convertArray(env *function.Env, json string, element types.Type) (_ types.Value, err error) {
	var array types.Array
	for first := json; jsontext.KindOf(first) == jsontext.Array && len(array.Dims) <= types.MaxDimensions; first = elementAt(first, 0) {
		array.Dims = append(array.Dims, types.Dimension{Length: int32(len(elements(first))), Lower: 1})
	}
	if _, err := codec.CountElements(array.Dims); err != nil {
		return types.Null, err
	}
	items := []string{json}
	for _, dim := range array.Dims {
		var inner []string
		for _, item := range items {
			if jsontext.KindOf(item) != jsontext.Array {
				return types.Null, errNotArray
			}
			more := elements(item)
			if len(more) != int(dim.Length) {
				return types.Null, sqlerr.New(sqlerr.InvalidTextRepresentation, "malformed JSON array").
					WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
			}
			inner = append(inner, more...)
		}
		items = inner
	}
	array.Elements = make([]types.Value, len(items))
	var meter memory.Meter
	for i, item := range items {
		array.Elements[i], err = convert(env, item, element, types.Null)
		if err := cmp.Or(err, env.Poll(), meter.Add(len(array.Elements[i].Bytes))); err != nil {
			return types.Null, err
		}
	}
	return array.Value(element), nil
}

package frame

import (
	"strconv"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Variable holds a value. An array of one dimension or a row is kept apart once a part of it is wanted,
// so that a loop over its parts takes no longer than those do.
type Variable struct {
	Name string
	// Type may be a domain.
	Type    types.Type
	notNull bool
	// varies marks a variable that takes the type of its value, as a record does.
	varies bool

	value types.Value
	// parts are the elements or fields, if expanded. stale says that only they are current.
	parts           []types.Value
	lower           int64
	expanded, stale bool
	// size is the memory that has been counted for it.
	size int
}

// Declare gives the variable a type, and makes it null.
func (v *Variable) Declare(name string, t types.Type, notNull bool) {
	*v = Variable{Name: name, Type: t, notNull: notNull, varies: t == types.Record, value: types.Null, size: v.size}
}

func (v *Variable) reset() {
	v.value, v.parts, v.expanded, v.stale = types.Null, nil, false, false
	if v.varies {
		v.Type = types.Record
	}
}

// IsRow reports whether values of a type have fields.
func IsRow(t types.Type) bool { return t.Is(types.KindRecord) }

// IsRow reports whether the variable has fields.
func (v *Variable) IsRow() bool { return IsRow(v.Type) }

// SetScalar gives the variable a small value of its type.
func (v *Variable) SetScalar(value types.Value) { v.value, v.expanded, v.stale = value, false, false }

// Value returns the whole value, which lasts until the next assignment.
func (v *Variable) Value() *types.Value {
	switch {
	case !v.stale:
	case v.IsRow():
		v.value = encodeRow(v.Type, v.parts)
	default:
		dims := []types.Dimension{{Length: int32(len(v.parts)), Lower: int32(v.lower)}}
		v.value = types.Array{Dims: dims, Elements: v.parts}.Value(v.Type.Plain().Element())
	}
	v.stale = false
	return &v.value
}

// expand reports whether the variable now has its parts.
func (v *Variable) expand() bool {
	switch {
	case v.expanded || v.value.Null:
	case v.IsRow():
		_, v.parts = (&Datum{v.Type.Plain(), v.value}).Fields()
		v.expanded = true
	case v.Type.Array && (v.value.Bytes == "" || v.value.Bytes[0] <= 1): // which counts the dimensions
		array := types.DecodeArray(v.value.Bytes, v.Type.Plain().Element())
		v.parts, v.lower, v.expanded = array.Elements, 1, true
		if len(array.Dims) > 0 {
			v.lower = int64(array.Dims[0].Lower)
		}
	}
	return v.expanded
}

// Fields takes a row apart. A null has no values, and has columns only if its type does.
func (d *Datum) Fields() (columns []function.Column, row []types.Value) {
	if d.Value.Null {
		return columnsOf(d.Type), nil
	}
	for i, field := range d.Type.Fields(d.Value.Bytes) {
		if field.Name == "" {
			field.Name = "f" + strconv.Itoa(i+1)
		}
		columns, row = append(columns, function.Column{Name: field.Name, Type: field.Type.Plain()}), append(row, field.Value)
	}
	return columns, row
}

func columnsOf(t types.Type) (columns []function.Column) {
	if t.IsComposite() {
		for _, attribute := range t.Defined.Attributes {
			columns = append(columns, function.Column{Name: attribute.Name, Type: attribute.Type.Plain()})
		}
	}
	return columns
}

func encodeRow(t types.Type, row []types.Value) types.Value {
	var encoded []byte
	for i, value := range row {
		encoded = types.AppendAttribute(encoded, &t.Defined.Attributes[i], value)
	}
	return types.Value{Bytes: string(encoded)}
}

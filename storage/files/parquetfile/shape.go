package parquetfile

import (
	"errors"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// form is what a part of a column's value is.
type form uint8

const (
	primitive form = iota
	structure
	list
	mapping
)

// shape is a part of a column's value, without the groups that only serve to encode it.
type shape struct {
	form form
	// node is where the value is in the schema. It is null below the definition level defined.
	node    *node
	defined uint64
	// parts are a struct's fields, a list's element, or a map's key and value.
	parts []*shape
	// entries is the repeated node of a list or a map.
	entries *node
}

// shapeOf takes a repeated field that nothing annotates for a list.
func shapeOf(n *node) *shape {
	if n.isRepeated() {
		return &shape{form: list, node: n, defined: n.definition - 1, entries: n, parts: []*shape{shapeOfOne(n)}}
	}
	return shapeOfOne(n)
}

// shapeOfOne is the shape of one occurrence of a field.
func shapeOfOne(n *node) *shape {
	s := &shape{node: n, defined: n.definition}
	if n.isLeaf() {
		return s
	}
	s.form = groupForm(n)
	fields := n.children
	if s.form != structure {
		s.entries = n.children[0]
		fields = s.entries.children
	}
	if s.form == list && isElement(s.entries, n) {
		s.parts = []*shape{shapeOfOne(s.entries)}
		return s
	}
	for _, field := range fields {
		s.parts = append(s.parts, shapeOf(field))
	}
	if s.form == mapping && len(s.parts) == 1 {
		s.form = list // of keys without values
	}
	return s
}

// groupForm ignores an annotation that the group's fields do not bear out.
func groupForm(n *node) form {
	if len(n.children) != 1 || !n.children[0].isRepeated() {
		return structure
	}
	converted := func(t deprecated.ConvertedType) bool { return n.ConvertedType.Valid && n.ConvertedType.V == t }
	_, isList := n.LogicalType.Value.(*format.ListType)
	_, isMap := n.LogicalType.Value.(*format.MapType)
	switch fields := len(n.children[0].children); {
	case isList, converted(deprecated.List):
		return list
	case (isMap || converted(deprecated.Map) || converted(deprecated.MapKeyValue)) && (fields == 1 || fields == 2):
		return mapping
	}
	return structure
}

// isElement reports whether a list's repeated field is itself the element, as older writers have it.
func isElement(repeated, parent *node) bool {
	return len(repeated.children) != 1 || repeated.children[0].isRepeated() || repeated.Name == "array" || repeated.Name == parent.Name+"_tuple"
}

// check refuses what cannot be read, anywhere within the shape.
func (s *shape) check(env *function.Env) error {
	if _, isVariant := s.node.LogicalType.Value.(*format.VariantType); isVariant {
		return sqlerr.Unsupported("reading a variant")
	} else if s.form == primitive {
		_, err := leafOf(env, s.node.SchemaElement)
		return err
	} else if len(s.parts) == 0 {
		return errors.New("a group has no fields")
	}
	for _, part := range s.parts {
		if err := part.check(env); err != nil {
			return err
		}
	}
	return nil
}

// isArray reports whether the shape is a list of primitive values.
func (s *shape) isArray() bool { return s.form == list && s.parts[0].form == primitive }

// sqlType takes a shape that has passed check. A column that can only be null is of no type.
func (s *shape) sqlType(env *function.Env) types.Type {
	_, onlyNull := s.node.LogicalType.Value.(*format.NullType)
	switch {
	case s.isArray():
		l, _ := leafOf(env, s.parts[0].node.SchemaElement)
		return types.ArrayOf(l.typ)
	case s.form != primitive:
		return types.JSONB
	case onlyNull:
		return types.Unknown
	}
	l, _ := leafOf(env, s.node.SchemaElement)
	return l.typ
}

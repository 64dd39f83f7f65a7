package catalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/value/types"
)

// Type is a type that a user has made. It counts as a relation because it shares their names and their ways of being altered.
//
// A composite's Columns are its attributes. A domain has one, which its checks call VALUE: see Base.
type Type struct {
	Header
	Class   types.Class
	Members []types.Member
	// LastColumn is the highest id that an attribute has had.
	LastColumn ColumnID
	// Constraints are a domain's. Each is a Check or a NotNull.
	Constraints []Constraint
	// Multirange is a range's. A range has one column too, of its subtype, and a multirange has one of its range.
	Multirange types.Named
	// PartOf, unless 0, is what the type is made and dropped with: a multirange's range, or the extension of citext.
	PartOf ID
	// Type is made from the rest by the store.
	Type types.Type
}

// NotNull is the kind of a domain's NOT NULL, which unlike a column's has a name.
const NotNull ConstraintKind = "not null"

// Base returns the column that has the type beneath a domain, and the domain's default and collation.
func (t *Type) Base() *Column { return &t.Columns[0] }

// FindConstraint returns where the constraint with a name is, or -1.
func (t *Type) FindConstraint(name string) int {
	return slices.IndexFunc(t.Constraints, func(c Constraint) bool { return c.Name == name })
}

// NotNull returns where a domain's own NOT NULL is among its constraints, or -1.
func (t *Type) NotNull() int {
	return slices.IndexFunc(t.Constraints, func(c Constraint) bool { return c.Kind == NotNull })
}

// IsType reports whether a relation is one.
func IsType(relation Relation) bool {
	_, is := relation.(*Type)
	return is
}

// IsRelation reports whether PostgreSQL counts a relation as one, which of the types it does only a composite.
func IsRelation(relation Relation) bool {
	return !IsType(relation) || ClassOf(relation) == types.ClassComposite
}

// ClassOf returns the class of a relation that is a type, and otherwise 0.
func ClassOf(relation Relation) types.Class {
	if t, is := relation.(*Type); is {
		return t.Class
	}
	return 0
}

// HasType reports whether a relation's name is that of a type too.
func HasType(relation Relation) bool {
	switch relation.(type) {
	case *Type, *Table, *View, *Virtual:
		return true
	}
	return false
}

// TypeOf returns the type that has a relation's name, if one does: the relation itself, or the type of its rows.
func TypeOf(relation Relation) (types.Type, bool) {
	switch r := relation.(type) {
	case *Type:
		return r.Type, true
	case *Table, *View:
		return r.Describe().RowType(), true
	case *Virtual:
		return r.RowType(), true
	}
	return types.Unknown, false
}

// RowType returns the composite type that has a relation's id, name and columns.
func (h *Header) RowType() types.Type {
	attributes := make([]types.Attribute, len(h.Columns))
	for i, c := range h.Columns {
		attributes[i] = types.Attribute{ID: int32(c.ID), Name: c.Name, Type: c.Declared(), Collation: c.Collation}
	}
	return types.CompositeOf(uint32(h.ID), h.Name.Name, attributes)
}

// RowType leaves out the id, which a built-in type may have for its OID.
func (v *Virtual) RowType() types.Type { return (&Header{Name: v.Name, Columns: v.Columns}).RowType() }

// Declared returns the column's type with any domain.
func (c Column) Declared() types.Type {
	c.Type.Domain = c.Domain
	return c.Type
}

// Declare gives the column a type, which may be a domain.
func (c *Column) Declare(t types.Type) { c.Type, c.Domain = t.Plain(), t.Domain }

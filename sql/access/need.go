package access

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
)

// Need is a permission that a statement asks for. Package authorize decides whether it has it.
type Need struct {
	Kind NeedKind
	// Role is the user, or the owner of the view that asks.
	Role   catalog.ID
	AnyOf  Privileges
	Object *Object
	// ByColumn lets the privilege be on each of Columns instead, or if there are none, on any column.
	ByColumn bool
	Columns  []catalog.ColumnID
	// Other is the role that the need is about.
	Other catalog.ID
	// To says what is refused without an attribute.
	To string
}

// Equal reports whether two needs ask for the same.
func (n Need) Equal(other Need) bool {
	return n.Kind == other.Kind && n.Role == other.Role && n.AnyOf == other.AnyOf && n.Object == other.Object &&
		n.ByColumn == other.ByColumn && slices.Equal(n.Columns, other.Columns) && n.Other == other.Other
}

// NeedKind says which of a Need's fields count. A need without one is never met.
type NeedKind uint8

// The kinds.
const (
	NeedNothing    NeedKind = iota + 1 // anyone may
	NeedPrivilege                      // AnyOf on Object
	NeedOwnership                      // of Object
	NeedSuperuser                      // in order To
	NeedCreateDB                       // in order To
	NeedSetRole                        // to Other
	NeedManagement                     // of Other
	NeedAdmin                          // whatever an Admin asks for each Change
)

// System is the actor of work that is no user's. It passes every check, and knows no other role.
var System = Actor{Catalog: bootstrapCatalog{}, ID: BootstrapSuperuser}

type bootstrapCatalog struct{}

func (bootstrapCatalog) Role(id catalog.ID) *Role {
	if id == BootstrapSuperuser {
		return InitialRoles()[0]
	}
	return nil
}

func (bootstrapCatalog) RoleNamed(string) *Role                 { return nil }
func (bootstrapCatalog) Roles() []*Role                         { return nil }
func (bootstrapCatalog) Object(catalog.ID) *Object              { return nil }
func (bootstrapCatalog) Child(catalog.ID, string) *Object       { return nil }
func (bootstrapCatalog) WithPoliciesUsing(catalog.ID) []*Object { return nil }
func (bootstrapCatalog) Children(catalog.ID) []*Object          { return nil }

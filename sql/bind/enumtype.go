package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// FindEnum returns nil if the name is not that of one.
func (b *Binder) FindEnum(name catalog.Name) *catalog.Type {
	enum, _ := b.Search(name, catalog.IsType).(*catalog.Type)
	return enum
}

// enumType reports whether a type's name is that of an enum, or of its array, and not of a built-in type.
func (b *Binder) enumType(n *pg.TypeName) (t types.Type, found bool) {
	name, _ := b.SplitName(parse.Words(n.Names), n.Location)
	element, isArray := strings.CutPrefix(name.Name, "_")
	if _, builtIn := types.ByName(element); builtIn && name.Schema == "" || name.Schema == builtinSchema || b.Catalog == nil {
		return t, false
	}
	enum, prefix := b.FindEnum(name), ""
	if b.stored != nil && name.Schema == pinSchema {
		enum, prefix = pinnedType(b.Catalog, name.Name)
	} else if enum == nil && isArray {
		enum, prefix = b.FindEnum(catalog.Name{Schema: name.Schema, Name: element}), "_"
	}
	if enum == nil {
		return t, false
	} else if b.resolution != nil {
		b.resolution.enums[n] = enum
	}
	t = enum.Type
	t.Array = prefix != "" || len(n.ArrayBounds) > 0
	return t, true
}

// CurrentType returns the type that has an OID, as it is in a catalog, which may be nil.
func CurrentType(in catalog.Catalog, oid uint32) (types.Type, error) {
	if t, builtIn := types.ByOID(oid); builtIn {
		return t, nil
	}
	if t := types.Undescribed(oid); in != nil {
		if enum, ok := in.ByID(catalog.ID(t.UserOID())).(*catalog.Type); ok {
			t.Defined = enum.Type.Defined
			return t, nil
		}
	}
	return types.Unknown, sqlerr.Unsupported("the type with OID %d", oid)
}

package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (b *binder) createEnum(n *pg.CreateEnumStmt) (Statement, error) {
	name, err := b.splitName(words(n.TypeName), nowhere)
	if err == nil {
		name, err = b.creationName(rangeVar(name))
	}
	if err != nil {
		return nil, err
	} else if b.Catalog.Relation(name) != nil {
		return nil, nameTaken("type", b.Catalog.Relation(name))
	}
	enum := &catalog.Enum{Header: catalog.Header{Name: name}}
	for _, label := range words(n.Vals) {
		if labelPosition(enum, label) >= 0 {
			return nil, sqlerr.New(sqlerr.UniqueViolation, `enum label "%s" is given more than once`, label)
		} else if err := addMember(enum, len(enum.Members), label); err != nil {
			return nil, err
		}
	}
	return &Create{Tag: "CREATE TYPE", Relations: []catalog.Relation{enum}}, nil
}

func labelPosition(enum *catalog.Enum, label string) int {
	return slices.IndexFunc(enum.Members, func(m types.Member) bool { return m.Label == label })
}

func checkLabel(label string) error {
	if len(label) > maxNameBytes {
		return sqlerr.New(sqlerr.InvalidName, `invalid enum label "%s"`, label).WithDetail("Labels must be %d bytes or less.", maxNameBytes)
	}
	return nil
}

func addMember(enum *catalog.Enum, place int, label string) error {
	var before, after string
	if place > 0 {
		before = enum.Members[place-1].Key
	}
	if place < len(enum.Members) {
		after = enum.Members[place].Key
	}
	enum.Members = slices.Insert(enum.Members, place, types.Member{Key: types.KeyBetween(before, after), Label: label})
	return checkLabel(label)
}

func (b *binder) alterEnum(n *pg.AlterEnumStmt) (Statement, error) {
	old, err := b.ownedEnum(words(n.TypeName))
	if err != nil {
		return nil, err
	} else if labelPosition(old, n.NewVal) >= 0 {
		return &Nothing{Tag: "ALTER TYPE"}, b.skipIf(n.SkipIfNewValExists, sqlerr.New(sqlerr.DuplicateObject, `enum label "%s" already exists`, n.NewVal))
	}
	// The empty string is a label too, so only the words tell what was given.
	tokens, _ := b.tokensFrom(0)
	tokens = tokens[1+2*len(n.TypeName):]
	renames, placed := tokens[0].Token == pg.Token_RENAME, slices.Contains([]pg.Token{pg.Token_BEFORE, pg.Token_AFTER}, tokens[len(tokens)-2].Token)
	enum, place := catalog.Copy(old).(*catalog.Enum), labelPosition(old, n.OldVal+n.NewValNeighbor)
	switch {
	case (renames || placed) && place < 0:
		err = sqlerr.New(sqlerr.InvalidParameterValue, `"%s" is not an existing enum label`, n.OldVal+n.NewValNeighbor)
	case renames:
		enum.Members[place].Label, err = n.NewVal, checkLabel(n.NewVal)
	case !placed:
		err = addMember(enum, len(enum.Members), n.NewVal)
	case n.NewValIsAfter:
		err = addMember(enum, place+1, n.NewVal)
	default:
		err = addMember(enum, place, n.NewVal)
	}
	if err != nil {
		return nil, err
	}
	followers, err := b.followers(old, enum)
	return &Alter{Tag: "ALTER TYPE", Relations: append([]catalog.Relation{enum}, followers...)}, err
}

// findEnum returns nil if the name is not that of one.
func (b *binder) findEnum(name catalog.Name) *catalog.Enum {
	enum, _ := b.search(name, isEnum).(*catalog.Enum)
	return enum
}

func isEnum(relation catalog.Relation) bool {
	_, is := relation.(*catalog.Enum)
	return is
}

func (b *binder) lookupEnum(path []string) (*catalog.Enum, error) {
	name, err := b.splitName(path, nowhere)
	if err != nil {
		return nil, err
	} else if enum := b.findEnum(name); enum != nil {
		return enum, b.requireToName(name, enum)
	} else if _, builtIn := types.ByName(name.Name); builtIn || b.findRelation(name) != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is not an enum", name.Name)
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, written(name))
}

func (b *binder) ownedEnum(path []string) (*catalog.Enum, error) {
	enum, err := b.lookupEnum(path)
	if err != nil {
		return nil, err
	}
	return enum, b.requireOwner(enum)
}

// enumType reports whether a type's name is that of an enum, or of its array, and not of a built-in type.
func (b *binder) enumType(n *pg.TypeName) (t types.Type, found bool) {
	name, _ := b.splitName(words(n.Names), n.Location)
	element, isArray := strings.CutPrefix(name.Name, "_")
	if _, builtIn := types.ByName(element); builtIn && name.Schema == "" || name.Schema == builtinSchema || b.Catalog == nil {
		return t, false
	}
	enum, prefix := b.findEnum(name), ""
	if enum == nil && isArray {
		enum, prefix = b.findEnum(catalog.Name{Schema: name.Schema, Name: element}), "_"
	}
	if enum == nil {
		return t, false
	} else if b.definition != nil {
		b.definition.typeNames[n.Location] = typeMention{enum.ID, prefix, len(n.Names)}
		b.definition.objects[enum.ID] = true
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
	if t := types.EnumByOID(oid); in != nil {
		if enum, ok := in.ByID(catalog.ID(t.Enum.OID())).(*catalog.Enum); ok {
			t.Enum = enum.Type.Enum
			return t, nil
		}
	}
	return types.Unknown, sqlerr.Unsupported("the type with OID %d", oid)
}

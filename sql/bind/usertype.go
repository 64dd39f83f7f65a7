package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// FindType returns the user's type that has a name, or the relation whose row type does, or nil.
func (b *Binder) FindType(name catalog.Name) catalog.Relation {
	return b.Search(name, catalog.HasType)
}

// userType reports whether a name is that of a user's type or a row type, or of an array of one, and not of a built-in type.
func (b *Binder) userType(n *pg.TypeName) (_ types.Type, found bool, _ error) {
	name, _ := b.SplitName(parse.Words(n.Names), n.Location)
	element, isArray := strings.CutPrefix(name.Name, "_")
	if _, builtIn := types.ByName(element); builtIn && (name.Schema == "" || name.Schema == builtinSchema) || b.Catalog == nil {
		return types.Unknown, false, nil
	}
	relation, prefix := b.FindType(name), ""
	if b.stored != nil && name.Schema == pinSchema {
		relation, prefix = pinnedType(b.Catalog, name.Name)
	} else if relation == nil && isArray {
		relation, prefix = b.FindType(catalog.Name{Schema: name.Schema, Name: element}), "_"
	}
	t, found := catalog.TypeOf(relation)
	if !found {
		return t, false, nil
	} else if len(n.Typmods) > 0 {
		return t, true, sqlerr.At(n.Location, sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, t)
	} else if err := b.CheckUsage(name, relation); err != nil {
		return t, true, sqlerr.From(err).At(n.Location)
	}
	if b.resolution != nil && t.UserOID() != 0 {
		b.resolution.types[n] = relation
	}
	if prefix == "" && len(n.ArrayBounds) == 0 {
		return t, true, nil
	}
	t, err := arrayOf(t, n.Location)
	return t, true, err
}

// callOrCast binds f(x), which is a cast if f is no function but a user's type. As in PostgreSQL that is not a composite, nor temporary unless it says so.
func (s *scope) callOrCast(node *pg.Node) (*expr.Expr, error) {
	n := node.GetFuncCall()
	e, undefined := s.funcCall(n)
	if !sqlerr.Is(undefined, sqlerr.UndefinedFunction) || len(n.Args) != 1 || n.Args[0].GetNamedArgExpr() != nil || refuseAggregateSyntax("", n) != nil {
		return e, undefined
	}
	name, _ := s.SplitName(parse.Words(n.Funcname), n.Location)
	if t, isType := s.FindType(name).(*catalog.Type); !isType || t.Class == types.ClassComposite || t.Name.Schema == catalog.TempSchema && name.Schema == "" {
		return nil, undefined
	}
	written := &pg.TypeCast{Arg: n.Args[0], TypeName: &pg.TypeName{Names: n.Funcname, Typemod: -1, Location: n.Location}, Location: n.Location}
	e, err := s.typeCast(written)
	if sqlerr.Is(err, sqlerr.CannotCoerce) {
		return nil, undefined
	} else if s.resolution != nil {
		s.resolution.casts[node] = written
	}
	return e, err
}

// CurrentType returns the type that has an OID, as it is in a catalog, which may be nil.
func CurrentType(in catalog.Catalog, oid uint32) (types.Type, error) {
	if t, builtIn := types.ByOID(oid); builtIn {
		return t, nil
	}
	if in != nil {
		t, found := catalog.TypeOf(in.ByID(catalog.ID(oid &^ types.ArrayBit)))
		if found && oid&types.ArrayBit != 0 {
			return arrayOf(t, parse.Nowhere)
		} else if found {
			return t, nil
		}
	}
	return types.Unknown, sqlerr.Unsupported("the type with OID %d", oid)
}

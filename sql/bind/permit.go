package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Every permission is asked for here, where a statement's names are resolved. What it takes to name, create
// or own something is checked at once. What it takes to read or write rows is noted as a need, which
// Bind checks at its end and Describe does not. With no Actor nothing is checked.

// need notes that the statement takes one of some privileges on a relation.
func (b *binder) need(anyOf access.Privileges, relation catalog.Relation) {
	if b.Actor != nil && !b.neverRuns {
		b.needs = append(b.needs, access.Need{Role: b.Actor.ID, AnyOf: anyOf, Object: access.OfRelation(b.Actor.Catalog, relation)})
	}
}

func (b *binder) checkNeeds() error {
	if b.Actor == nil {
		return nil
	} else if b.Needs != nil {
		*b.Needs = append(*b.Needs, b.needs...)
	}
	return b.Actor.Meets(b.needs)
}

// watch has any mention of a write's target need SELECT, which the write alone does not.
func (b *binder) watch(target catalog.Relation, source *source) {
	if b.watched == nil {
		b.watched = map[expr.ColumnID]catalog.Relation{}
	}
	for _, f := range source.fields {
		b.watched[f.value.Column] = target
	}
}

// inView goes on with the rights of a view's owner, and returns the way back. An older snapshot's view may
// show more than the one that was granted, so unless it is still the same it is read with the user's own.
func (b *binder) inView(view *catalog.View) (leave func()) {
	outer := b.Actor
	if outer != nil {
		stored := access.OfRelation(outer.Catalog, view)
		if now, ok := stored.Relation.(*catalog.View); ok && now.Query == view.Query && slices.Equal(now.Reads, view.Reads) {
			b.Actor = new(outer.As(stored.Owner))
		} else {
			b.Actor = b.user
		}
	}
	return func() { b.Actor = outer }
}

// requireOnSchema passes for a schema that is built in.
func (b *binder) requireOnSchema(privilege access.Privileges, name string) error {
	if b.Actor == nil {
		return nil
	} else if name == catalog.TempSchema && privilege == access.Create {
		return b.requireOnDatabase(access.Temporary)
	}
	if schema := b.Actor.Child(b.Actor.Database, name); schema != nil {
		return b.Actor.Require(privilege, schema)
	}
	return nil
}

func (b *binder) requireOnDatabase(privilege access.Privileges) error {
	if b.Actor == nil {
		return nil
	}
	return b.Actor.Require(privilege, b.Actor.Object(b.Actor.Database))
}

// requireToName checks USAGE on the schema that was written, and on the one that the relation,
// which may be nil, is in today. A view's names were checked when it was created.
func (b *binder) requireToName(name catalog.Name, relation catalog.Relation) error {
	if b.Actor == nil || len(b.views) > 0 {
		return nil
	}
	if relation != nil {
		if schema := b.Actor.Object(access.OfRelation(b.Actor.Catalog, relation).Parent); schema != nil {
			name.Schema = schema.Name
		}
	}
	return b.requireOnSchema(access.Usage, name.Schema)
}

func (b *binder) requireOwner(relation catalog.Relation) error {
	if b.Actor == nil {
		return nil
	}
	return b.Actor.RequireOwner(access.OfRelation(b.Actor.Catalog, relation))
}

// requireNow is for a privilege that is checked at once.
func (b *binder) requireNow(privilege access.Privileges, relation catalog.Relation) error {
	if b.Actor == nil {
		return nil
	}
	return b.Actor.Require(privilege, access.OfRelation(b.Actor.Catalog, relation))
}

// requireSchemaOwner takes a schema that is built in for the first superuser's.
func (b *binder) requireSchemaOwner(name string) error {
	if b.Actor == nil {
		return nil
	}
	if schema := b.Actor.Child(b.Actor.Database, name); schema != nil {
		return b.Actor.RequireOwner(schema)
	}
	return b.Actor.RequireOwner(&access.Object{Kind: "schema", Name: name, Rights: access.Rights{Owner: access.Founder}})
}

// requireToDrop lets a schema's owner drop whatever is in it.
func (b *binder) requireToDrop(relation catalog.Relation) error {
	if b.requireSchemaOwner(relation.Describe().Name.Schema) == nil {
		return nil
	}
	return b.requireOwner(relation)
}

func (b *binder) requireSuperuser(to string) error {
	if b.Actor == nil {
		return nil
	}
	return b.Actor.RequireSuperuser(to)
}

// requireDatabaseOwner passes if there is no such database.
func (b *binder) requireDatabaseOwner(name string) error {
	if b.Actor == nil || b.Actor.Child(0, name) == nil {
		return nil
	}
	return b.Actor.RequireOwner(b.Actor.Child(0, name))
}

func (b *binder) requireCreateDB(verb string) error {
	if b.Actor == nil || b.Actor.IsSuperuser() || b.Actor.Self().CreateDB {
		return nil
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to %s database", verb)
}

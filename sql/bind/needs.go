package bind

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
)

// A statement declares its needs, and package authorize refuses one that declares none. What it takes to read or write
// rows is decided once binding is over. What it takes to name, create or own something is decided at once too,
// so that no later error tells a user about an object that is not theirs.

// need declares that the statement takes one of some privileges on a relation, and returns that for a stamp.
func (b *Binder) need(anyOf access.Privileges, relation catalog.Relation) access.Need {
	need := b.needOf(anyOf, relation)
	b.needs = append(b.needs, need)
	return need
}

func (b *Binder) needOf(anyOf access.Privileges, relation catalog.Relation) access.Need {
	return b.byColumnIfNeedBe(access.Need{Kind: access.NeedPrivilege, Role: b.Actor.ID, AnyOf: anyOf, Object: access.OfRelation(b.Actor.Catalog, relation)})
}

func (b *Binder) needNothing() { b.needs = append(b.needs, access.Need{Kind: access.NeedNothing}) }

// Require declares a need of the actor's, and fails at once if it is not met. It returns the need for a stamp.
func (b *Binder) Require(need access.Need) (access.Need, error) {
	need.Role = b.Actor.ID
	b.needs = append(b.needs, need)
	return need, b.Check(need)
}

// Check fails if the actor does not meet a need, which it does not declare.
func (b *Binder) Check(need access.Need) error {
	need.Role = b.Actor.ID
	return authorize.Needs(b.Actor, need)
}

func (b *Binder) requireSuperuser(to string) error {
	_, err := b.Require(access.Need{Kind: access.NeedSuperuser, To: to})
	return err
}

// CheckUsage asks for USAGE on the schema that was written, or on the one that the relation, which may be nil,
// is in today. The names in stored SQL were checked when it was stored.
func (b *Binder) CheckUsage(name catalog.Name, relation catalog.Relation) error {
	if b.stored != nil {
		return nil
	}
	schema := b.Actor.Child(b.Actor.Database, name.Schema)
	if relation != nil {
		o := access.OfRelation(b.Actor.Catalog, relation)
		if err := b.Actor.CheckPastUsage(o); err != nil {
			return err
		}
		schema = cmp.Or(b.Actor.Object(o.Parent), schema)
	}
	if schema == nil {
		return nil
	}
	return b.Check(access.Need{Kind: access.NeedPrivilege, AnyOf: access.Usage, Object: schema})
}

// use returns a copy of a field's value, so that each mention has its own location.
func (b *Binder) use(value *expr.Expr) *expr.Expr {
	b.resolution.noteUse(b.origins[value.Column], value.Type)
	return b.mention(value)
}

// mention is use for a column that is read only as a part of its row.
func (b *Binder) mention(value *expr.Expr) *expr.Expr {
	if m, found := b.mentions[value.Column]; found {
		b.needFor(m)
	}
	return value.WithArgs(value.Args...)
}

// readerOf returns whose rights a view is read with: its owner's, or the user's if it says so. An older snapshot's view may show
// more than the one that was granted, so unless it is still the same it is read with the user's own.
func (b *Binder) readerOf(view *catalog.View) access.Actor {
	stored := access.OfRelation(b.Actor.Catalog, view)
	now, ok := stored.Relation.(*catalog.View)
	if ok && !view.Options.AsInvoker() && now.Query == view.Query && slices.Equal(now.Reads, view.Reads) && slices.Equal(now.Options.List(), view.Options.List()) {
		return b.Actor.As(stored.Owner)
	}
	return b.user
}

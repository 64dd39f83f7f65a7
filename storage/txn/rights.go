package txn

import (
	"cmp"
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
)

// securing replaces the rights on an object. It leaves the definition's stamp alone, so that a GRANT fails no load.
type securing struct {
	ID catalog.ID `json:"id"`
	access.Rights
}

func (s *snapshot) secure(c *securing) error {
	e := s.get(c.ID)
	if e == nil {
		return errGone(c.ID)
	}
	d := e.withRights(c.Rights)
	s.edit(c.ID, func(e *entry) { e.definition, e.Secured = d, s.number })
	for _, part := range s.findAll(key(c.ID, byDependency)) {
		if part.BelongsTo == c.ID {
			s.edit(part.ID, func(e *entry) { e.definition, e.Secured = s.withOwnerOfTable(e.definition), s.number })
		}
	}
	return s.checkRoles(d)
}

// withOwnerOfTable gives an index, or a column's sequence, the owner of its table.
func (s *snapshot) withOwnerOfTable(d *definition) *definition {
	if table := s.get(d.BelongsTo); table != nil && table.Owner != d.Owner {
		return d.withRights(d.Transferred(table.Owner))
	}
	return d
}

func (d *definition) withRights(rights access.Rights) *definition {
	changed := *d
	changed.Rights = rights
	return &changed
}

// unsecured fails if another transaction has changed the rights on an object.
func (b *rebase) unsecured(id catalog.ID) error {
	if e := b.theirs.get(id); e != nil && e.Secured > b.seen {
		return errConflict("It changed the privileges on %s.", e.label())
	}
	return nil
}

// Secure replaces the owner and the grants of an object.
func (t *Txn) Secure(id catalog.ID, rights access.Rights) error {
	e := t.read().get(id)
	if e == nil {
		return errGone(id)
	}
	return t.take(step{change: change{Secure: &securing{id, rights}}, action: "set privileges on " + e.label()})
}

// ActAs says who owns what the transaction creates from now on. At first it is the first superuser.
func (t *Txn) ActAs(role catalog.ID) { t.actor = role }

// endow gives what a change creates its owner and default privileges, unless it has an owner.
func (t *Txn) endow(view *snapshot, c change) error {
	d := c.Create
	switch {
	case d == nil || d.Kind == kindRole || d.Owner != 0:
	case d.Kind == kindSchema && isTemp(d.ID):
		d.Rights = access.TempSchemaRights()
	case c.automatic != nil: // whoever brings the first row has no claim on the others
		d.Owner = accessOf(view).Object(d.PartitionOf).Owner
	default:
		creator := accessOf(view).Role(cmp.Or(t.actor, access.Founder))
		if creator == nil {
			return errGone(t.actor)
		}
		d.Rights = creator.Endow(d.class(), t.database, d.Parent)
	}
	return nil
}

// classes has the kinds whose privileges are not a table's.
var classes = map[kind]access.Class{
	kindDatabase: access.Database, kindSchema: access.Schema, kindSequence: access.Sequence, kindEnum: access.Type, kindIndex: access.Index,
}

func (d *definition) class() access.Class { return cmp.Or(classes[d.Kind], access.Table) }

// authority is an access.Catalog. Rights are never read as of an old snapshot, or REPEATABLE READ would outlast
// a REVOKE: an entry is taken from newest, unless the transaction has changed it from base to view.
type authority struct{ base, view, newest *snapshot }

func accessOf(s *snapshot) authority { return authority{s, s, s} }

// Access returns the roles and rights as far as this node has read the log, with the transaction's own changes.
func (t *Txn) Access() access.Catalog {
	if newest := t.manager.head.Load(); newest.number > t.base.number {
		return authority{t.base, t.view, newest}
	}
	return accessOf(t.view)
}

// Access returns the roles and rights with every change that any node has acknowledged.
func (m *Manager) Access(ctx context.Context) (access.Catalog, error) {
	s, err := m.latest(ctx)
	if err != nil {
		return nil, err
	}
	return accessOf(s), nil
}

func (a authority) get(id catalog.ID) *entry {
	own := a.view.get(id)
	if a.newest == a.view {
		return own
	}
	if was := a.base.get(id); (own == nil) != (was == nil) || own != nil && own.definition != was.definition {
		return own
	}
	// A table that has been dropped since can still be read, under the rights that it had.
	if now := a.newest.get(id); now != nil || own == nil || own.Kind == kindRole {
		return now
	}
	return own
}

// current returns, as they are now, those of the entries that list finds in either snapshot.
func (a authority) current(list func(*snapshot) []*entry) []*entry {
	if a.newest == a.view {
		return list(a.view)
	}
	var found []*entry
	seen := map[catalog.ID]bool{}
	for _, e := range slices.Concat(list(a.view), list(a.newest)) {
		if e != nil && !seen[e.ID] && a.get(e.ID) != nil {
			seen[e.ID], found = true, append(found, a.get(e.ID))
		}
	}
	return found
}

func (a authority) child(parent catalog.ID, name string) *entry {
	for _, e := range a.current(func(s *snapshot) []*entry { return []*entry{s.child(parent, name)} }) {
		if e != nil && e.Name == name && e.Parent == parent {
			return e
		}
	}
	return nil
}

func childrenAs[T any](a authority, parent catalog.ID, as func(*entry) T) (children []T) {
	for _, e := range a.current(func(s *snapshot) []*entry { return s.children(parent) }) {
		if e.Parent == parent {
			children = append(children, as(e))
		}
	}
	return children
}

func (a authority) Role(id catalog.ID) *access.Role     { return a.get(id).asRole() }
func (a authority) RoleNamed(name string) *access.Role  { return a.child(roleFolder, name).asRole() }
func (a authority) Roles() []*access.Role               { return childrenAs(a, roleFolder, (*entry).asRole) }
func (a authority) Object(id catalog.ID) *access.Object { return a.get(id).asObject() }

func (a authority) Child(parent catalog.ID, name string) *access.Object {
	return a.child(parent, name).asObject()
}

func (a authority) Children(parent catalog.ID) []*access.Object {
	return childrenAs(a, parent, (*entry).asObject)
}

func (e *entry) asRole() *access.Role {
	if e == nil || e.Role == nil {
		return nil
	}
	return &access.Role{ID: e.ID, Name: e.Name, Comment: e.Comment, Attributes: *e.Role}
}

func (e *entry) asObject() *access.Object {
	if e == nil || e.Kind == kindRole {
		return nil
	}
	o := &access.Object{ID: e.ID, Parent: e.Parent, Kind: string(e.Kind), Name: e.Name, Class: e.class(), Rights: e.Rights}
	if e.relation != nil {
		o.Kind, o.Relation, o.PartOf = catalog.Noun(e.relation), e.relation, e.BelongsTo
	}
	// What a store starts with has no owner in the log.
	if o.Owner == 0 && e.ID == defaultSchemaID {
		o.Rights = access.PublicSchemaRights()
	}
	o.Owner = cmp.Or(o.Owner, access.Founder)
	return o
}

package state

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
)

// RightsChange replaces the rights on an object. It leaves the definition's stamp alone, so that a GRANT fails no load.
type RightsChange struct {
	ID catalog.ID `json:"id"`
	access.Rights
}

func (s *Snapshot) secure(c *RightsChange) error {
	e := s.Get(c.ID)
	if e == nil {
		return ErrGone(c.ID)
	}
	d := e.WithRights(c.Rights)
	s.edit(c.ID, func(e *Entry) { e.Definition, e.Secured = d, s.Number })
	for _, part := range s.Users(c.ID) {
		if part.BelongsTo == c.ID {
			s.edit(part.ID, func(e *Entry) { e.Definition, e.Secured = s.withOwnerOfTable(e.Definition), s.Number })
		}
	}
	return cmp.Or(s.indexPolicies(e.Definition, d), s.checkRoles(d))
}

// withOwnerOfTable gives an index, or a column's sequence, the owner of its table.
func (s *Snapshot) withOwnerOfTable(d *Definition) *Definition {
	if table := s.Get(d.BelongsTo); table != nil && table.Owner != d.Owner {
		return d.WithRights(d.Transferred(table.Owner))
	}
	return d
}

// WithRights returns a copy of d with other rights.
func (d *Definition) WithRights(rights access.Rights) *Definition {
	changed := *d
	changed.Rights = rights
	return &changed
}

// unsecured fails if another transaction has changed the rights on an object.
func (b *rebase) unsecured(id catalog.ID) error {
	if e := b.theirs.Get(id); e != nil && e.Secured > b.Seen {
		return errConflict("It changed the privileges on %s.", e.Label())
	}
	return nil
}

// classes has the kinds whose privileges are not a table's.
var classes = map[Kind]access.Class{
	KindDatabase: access.Database, KindSchema: access.Schema, KindSequence: access.Sequence, KindEnum: access.Type, kindIndex: access.Index,
	KindDomain: access.Type, KindComposite: access.Type, KindExtension: access.Type,
	kindRoutine: access.Function,
	kindRange:   access.Type, kindMultirange: access.Type, kindCIText: access.Type,
}

// Class says which privileges apply to d.
func (d *Definition) Class() access.Class { return cmp.Or(classes[d.Kind], access.Table) }

// authority is an access.Catalog. Rights are never read as of an old snapshot, or REPEATABLE READ would outlast
// a REVOKE: an entry is taken from newest, unless the transaction has changed it from base to working.
type authority struct{ base, working, newest *Snapshot }

// Access returns the roles and rights as they are in s.
func (s *Snapshot) Access() access.Catalog { return authority{s, s, s} }

// AccessOver returns the roles and rights of s, with the changes that a transaction has made from base to working.
func (s *Snapshot) AccessOver(base, working *Snapshot) access.Catalog {
	return authority{base, working, s}
}

func (a authority) get(id catalog.ID) *Entry {
	own := a.working.Get(id)
	if a.newest == a.working {
		return own
	}
	if was := a.base.Get(id); (own == nil) != (was == nil) || own != nil && own.Definition != was.Definition {
		return own
	}
	// A table that has been dropped since can still be read, under the rights that it had.
	if now := a.newest.Get(id); now != nil || own == nil || own.Kind == KindRole {
		return now
	}
	return own
}

// current returns, as they are now, those of the entries that list finds in either snapshot.
func (a authority) current(list func(*Snapshot) []*Entry) []*Entry {
	if a.newest == a.working {
		return list(a.working)
	}
	var found []*Entry
	seen := map[catalog.ID]bool{}
	for _, e := range slices.Concat(list(a.working), list(a.newest)) {
		if e != nil && !seen[e.ID] && a.get(e.ID) != nil {
			seen[e.ID], found = true, append(found, a.get(e.ID))
		}
	}
	return found
}

func (a authority) child(parent catalog.ID, name string) *Entry {
	for _, e := range a.current(func(s *Snapshot) []*Entry { return []*Entry{s.Child(parent, name)} }) {
		if e != nil && e.Name == name && e.Parent == parent {
			return e
		}
	}
	return nil
}

func childrenAs[T any](a authority, parent catalog.ID, as func(*Entry) T) (children []T) {
	for _, e := range a.current(func(s *Snapshot) []*Entry { return s.Children(parent) }) {
		if e.Parent == parent {
			children = append(children, as(e))
		}
	}
	return children
}

func (a authority) Role(id catalog.ID) *access.Role { return a.get(id).asRole() }

func (a authority) RoleNamed(name string) *access.Role { return a.child(roleFolder, name).asRole() }

func (a authority) Roles() []*access.Role { return childrenAs(a, roleFolder, (*Entry).asRole) }

func (a authority) Object(id catalog.ID) *access.Object { return a.get(id).asObject() }

func (a authority) Child(parent catalog.ID, name string) *access.Object {
	return a.child(parent, name).asObject()
}

func (a authority) Children(parent catalog.ID) []*access.Object {
	return childrenAs(a, parent, (*Entry).asObject)
}

func (e *Entry) asRole() *access.Role {
	if e == nil || e.Role == nil {
		return nil
	}
	return &access.Role{ID: e.ID, Name: e.Name, Comment: e.Comment, Attributes: *e.Role}
}

func (e *Entry) asObject() *access.Object {
	if e == nil || e.Kind == KindRole {
		return nil
	}
	o := &access.Object{ID: e.ID, Parent: e.Parent, Kind: string(e.Kind), Name: e.Name, Class: e.Class(), Rights: e.Rights}
	if e.Relation != nil {
		o.Kind, o.Relation, o.PartOf = catalog.Noun(e.Relation), e.Relation, e.BelongsTo
	}
	// What a store starts with has no owner in the log.
	if o.Owner == 0 && e.ID == defaultSchemaID {
		o.Rights = access.PublicSchemaRights()
	}
	o.Owner = cmp.Or(o.Owner, access.BootstrapSuperuser)
	return o
}

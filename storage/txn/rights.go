package txn

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/state"
)

// Secure replaces the owner and the grants of an object.
func (t *Txn) Secure(id catalog.ID, rights access.Rights) error {
	e := t.read().Get(id)
	if e == nil {
		return state.ErrGone(id)
	}
	if err := t.checkStorable(id, rights); err != nil {
		return err
	}
	return t.addSteps(step{Change: state.Change{Secure: &state.RightsChange{ID: id, Rights: rights}}, action: "set privileges on " + e.Label()})
}

// checkStorable refuses rights that a 0.1.0 node would ignore, and a policy that would outlive what it names.
func (t *Txn) checkStorable(id catalog.ID, rights access.Rights) error {
	switch {
	case !isTemp(id) && slices.ContainsFunc(rights.RowSecurity.Uses(), isTemp):
		return sqlerr.New(sqlerr.InvalidTableDefinition, "a policy of a permanent table cannot use a temporary object")
	case !rights.RowSecurity.IsZero():
		return t.RequireFormat(2, "row-level security")
	case len(rights.ColumnGrants) > 0:
		return t.RequireFormat(2, "a privilege on columns")
	}
	return nil
}

// withoutPoliciesUsing returns the changes that take away, from the tables that are not doomed, the policies that name something which is.
func (t *Txn) withoutPoliciesUsing(doomed map[catalog.ID]bool, lose func(part string, cause catalog.ID)) (changes []state.Change) {
	done := map[catalog.ID]bool{}
	for _, id := range slices.Sorted(maps.Keys(doomed)) {
		for _, table := range t.working.WithPoliciesUsing(id) {
			if doomed[table.ID] || done[table.ID] {
				continue
			}
			done[table.ID] = true
			rights := t.working.Access().Object(table.ID).Rights
			rights.RowSecurity = rights.RowSecurity.Without(func(p access.Policy) bool {
				cause := slices.IndexFunc(p.Uses(), func(id catalog.ID) bool { return doomed[id] })
				if cause >= 0 {
					lose("policy "+p.Name+" on "+table.Label(), p.Uses()[cause])
				}
				return cause >= 0
			})
			changes = append(changes, state.Change{Secure: &state.RightsChange{ID: table.ID, Rights: rights}})
		}
	}
	return changes
}

// ActAs says who owns what the transaction creates from now on. At first it is the first superuser.
func (t *Txn) ActAs(role catalog.ID) { t.actor = role }

// assignRights gives what a change creates its owner and default privileges, unless it has an owner.
func (t *Txn) assignRights(working *state.Snapshot, c state.Change) error {
	d := c.Create
	switch {
	case d == nil || d.Kind == state.KindRole || d.Owner != 0:
	case d.Kind == state.KindSchema && isTemp(d.ID):
		d.Rights = access.TempSchemaRights()
	case c.Automatic: // whoever brings the first row has no claim on the others
		d.Owner = working.Access().Object(d.PartitionOf).Owner
	default:
		creator := working.Access().Role(cmp.Or(t.actor, access.BootstrapSuperuser))
		if creator == nil {
			return state.ErrGone(t.actor)
		}
		initial := creator.InitialRights(d.Class(), t.database, d.Parent)
		d.Owner, d.Grants = initial.Owner, initial.Grants
	}
	return nil
}

// Access returns the roles and rights as far as this node has read the log, with the transaction's own changes.
func (t *Txn) Access() access.Catalog {
	if newest := t.manager.Head(); newest.Number > t.base.Number {
		return newest.AccessOver(t.base, t.working)
	}
	return t.working.Access()
}

// PastAccess returns the roles and rights as of the transaction's snapshot, and whether the log has gone on since.
func (t *Txn) PastAccess() (_ access.Catalog, old bool) {
	return t.working.Access(), t.manager.Head().Number > t.base.Number
}

// Access returns the roles and rights with every change that any node has acknowledged.
func (m *Manager) Access(ctx context.Context) (access.Catalog, error) {
	s, err := m.Latest(ctx)
	if err != nil {
		return nil, err
	}
	return s.Access(), nil
}

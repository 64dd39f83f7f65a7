package txn

import (
	"cmp"
	"context"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/state"
)

// Secure replaces the owner and the grants of an object.
func (t *Txn) Secure(id catalog.ID, rights access.Rights) error {
	e := t.read().Get(id)
	if e == nil {
		return state.ErrGone(id)
	}
	return t.addSteps(step{Change: state.Change{Secure: &state.RightsChange{ID: id, Rights: rights}}, action: "set privileges on " + e.Label()})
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
		d.Rights = creator.InitialRights(d.Class(), t.database, d.Parent)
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

// Access returns the roles and rights with every change that any node has acknowledged.
func (m *Manager) Access(ctx context.Context) (access.Catalog, error) {
	s, err := m.Latest(ctx)
	if err != nil {
		return nil, err
	}
	return s.Access(), nil
}

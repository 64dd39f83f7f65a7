package txn

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/state"
)

// RestoreDatabase brings back a database that has been dropped, with all that it held at a moment, as for At. Its objects have their
// old owners, grants and policies, as far as the roles still exist. Those may be out of date, so only its owner may connect to it.
func (t *Txn) RestoreDatabase(env *function.Env, name, moment string) (err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	then, err := t.At(env, moment)
	if err != nil {
		return err
	}
	past := then.working
	database := past.Child(0, name)
	if database == nil {
		return sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" did not exist at commit %d`, name, past.Number)
	} else if alive := t.read().Get(database.ID); alive != nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot restore database "%s" because it has not been dropped`, alive.Name).
			WithHint("Restore its tables, or drop it first.")
	}
	r := &databaseRestoration{partitions: map[catalog.ID]catalog.ID{0: 0}, begun: map[catalog.ID]bool{}}
	r.restoration = restoration{Txn: t, ctx: env.Context, past: past, action: fmt.Sprintf("restore database %s to commit %d", name, past.Number)}
	all := []*state.Entry{database}
	for i := 0; i < len(all); i++ {
		all = append(all, past.Children(all[i].ID)...)
		if err := r.create(all[i]); err != nil {
			return err
		}
	}
	for _, d := range r.incomplete {
		if err := r.do(state.Change{Replace: d}); err != nil {
			return err
		}
	}
	for _, e := range all {
		if err := r.fill(e); err != nil {
			return err
		}
	}
	return r.restoreDefaults(database.ID)
}

type databaseRestoration struct {
	restoration
	begun map[catalog.ID]bool
	// incomplete has the definitions that were created without some of what they need.
	incomplete []*state.Definition
	// partitions maps the id of each to itself.
	partitions map[catalog.ID]catalog.ID
}

// create adds an entry under its old id, after what it cannot even start without. The rest may lead in a circle,
// as from a table to its sequence and back, and so may have to wait.
func (r *databaseRestoration) create(was *state.Entry) error {
	if was == nil || r.begun[was.ID] {
		return nil
	}
	r.begun[was.ID] = true
	whole := was.WithRights(r.past.Access().Object(was.ID).WithoutRoles(r.isGone))
	if was.Kind == state.KindDatabase {
		whole.Rights = access.Rights{Owner: whole.Owner, Grants: access.ACL{{Grantee: whole.Owner, Grantor: whole.Owner, Privileges: access.Database.All()}}}
	} else if was.Partition != nil {
		r.partitions[was.ID] = was.ID
	}
	bare := *whole
	bare.Reads, bare.BelongsTo, bare.Constraints = nil, 0, nil
	for _, id := range append(bare.Needs(), was.Parent, was.PartitionOf) {
		if err := r.create(r.past.Get(id)); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(whole.Needs(), r.isGone) {
		r.incomplete = append(r.incomplete, whole)
		return r.do(state.Change{Create: &bare})
	}
	return r.do(state.Change{Create: whole})
}

// fill gives a sequence its position, or a table its rows.
func (r *databaseRestoration) fill(was *state.Entry) error {
	switch {
	case was.Counter != nil:
		return r.do(state.Change{Advance: was.Counter.SetTo(was.Counter.Position)})
	case was.Kind == state.KindTable:
		return r.refill(was.ID, was.Rows, r.partitions, was.Rows.WholeSummary())
	}
	return nil
}

func (r *databaseRestoration) restoreDefaults(database catalog.ID) error {
	for _, d := range r.past.LiveDefaults() {
		lostGroup := d.Name == settings.WorkloadGroupName && r.CheckWorkloadGroup(d.Value) != nil
		if d.Database != database || r.isGone(d.Role) || lostGroup {
			continue
		}
		if err := r.do(state.Change{Configure: &state.DefaultChange{Default: d}}); err != nil {
			return err
		}
	}
	return nil
}

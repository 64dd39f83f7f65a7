package txn

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
)

// reviveNeeds brings back the sequences and enums that a restored table needs, and moves
// on a sequence that has been set back, which would otherwise repeat the values of the rows.
func (r *restoration) reviveNeeds(table *definition) (err error) {
	for _, id := range table.needs() {
		was, now := r.past.get(id), r.view.get(id)
		switch {
		case was == nil || was.Kind != kindSequence && was.Kind != kindEnum:
		case now == nil:
			err = r.revive(was, 0)
		case now.Name != was.Name || now.Parent != was.Parent:
			err = r.errChanged("It uses " + was.label() + ", which has been renamed.").WithHint("Give that its old name first.")
		case was.counter != nil && was.counter.Called && now.counter.Epoch != was.counter.Epoch &&
			(now.counter.Last <= was.counter.Last) == (now.Series.Increment > 0):
			err = r.doAsOwner(id, change{Advance: was.counter.setTo(was.counter.Position)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reviveParts gives a restored table the sequences and indexes that it had, and no others of columns that it lacks.
func (r *restoration) reviveParts(table *definition) (err error) {
	for _, was := range r.past.dependents(r.was.ID) {
		switch now := r.view.get(was.ID); {
		case was.BelongsTo == 0:
		case now == nil && r.view.child(table.Parent, was.Name) == nil:
			err = r.revive(was, table.ID)
		case now != nil && now.BelongsTo == 0:
			owned := *now.definition
			owned.BelongsTo, owned.OfColumns = table.ID, was.OfColumns
			err = r.doAsOwner(owned.ID, change{Replace: &owned})
		}
		if err != nil {
			return err
		}
	}
	return r.dropOrphans(table, false)
}

// doAsOwner is do for a sequence, which may be someone else's by now.
func (r *restoration) doAsOwner(id catalog.ID, c change) error {
	if err := r.asker().RequireOwner(r.Access().Object(id)); err != nil {
		return err
	}
	return r.do(c)
}

// revive creates an entry as it was but for its rights, belonging to a table or to none.
func (r *restoration) revive(was *entry, table catalog.ID) error {
	d := *was.withRights(access.Rights{})
	if d.BelongsTo = table; table == 0 {
		d.OfColumns = nil
	} else {
		d.Parent = r.view.get(table).Parent
	}
	if schema := r.Access().Object(d.Parent); schema != nil && !r.asker().Can(access.Create, schema) {
		return r.asker().Require(access.Create, schema)
	}
	if err := r.do(change{Create: &d}); err != nil || was.counter == nil {
		return err
	}
	return r.do(change{Advance: was.counter.setTo(was.counter.Position)})
}

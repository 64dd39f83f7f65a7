package txn

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/state"
)

// reviveNeeds brings back the sequences and types that a restored table needs, and moves
// on a sequence that has been set back, which would otherwise repeat the values of the rows.
func (r *restoration) reviveNeeds(table *state.Definition) (err error) {
	for _, id := range table.Needs() {
		was, now := r.past.Get(id), r.working.Get(id)
		switch {
		case was == nil || was.Kind != state.KindSequence && !was.IsType() && !table.Holds(id):
		case now == nil && table.Holds(id) && !was.IsType():
			err = r.errChanged("It uses the row type of " + was.Label() + ", which has been dropped.")
		case now == nil:
			err = r.reviveNeeds(was.Definition)
			if err == nil {
				err = r.revive(was, 0)
			}
		case len(was.Columns) > 0 && !now.Accepts(was.Definition):
			err = r.errChanged("It uses " + was.Label() + ", which has been altered.")
		case now.Name != was.Name || now.Parent != was.Parent:
			err = r.errChanged("It uses " + was.Label() + ", which has been renamed.").WithHint("Give that its old name first.")
		case was.Counter != nil && was.Counter.Called && now.Counter.Epoch != was.Counter.Epoch &&
			(now.Counter.Last <= was.Counter.Last) == (now.Series.Increment > 0):
			err = r.changeSequence(id, state.Change{Advance: was.Counter.SetTo(was.Counter.Position)})
		case len(was.Columns) > 0:
			err = r.reviveNeeds(was.Definition)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reviveParts gives a restored table the sequences and indexes that it had, and no others of columns that it lacks.
func (r *restoration) reviveParts(table *state.Definition) (err error) {
	for _, was := range r.past.Dependents(r.was.ID) {
		switch now := r.working.Get(was.ID); {
		case was.BelongsTo == 0:
		case now == nil && r.working.Child(table.Parent, was.Name) == nil:
			err = r.revive(was, table.ID)
		case now != nil && now.BelongsTo == 0:
			owned := *now.Definition
			owned.BelongsTo, owned.OfColumns = table.ID, was.OfColumns
			err = r.changeSequence(owned.ID, state.Change{Replace: &owned})
		}
		if err != nil {
			return err
		}
	}
	return r.dropOrphans(table, false)
}

// changeSequence is do for a sequence, which may be someone else's by now.
func (r *restoration) changeSequence(id catalog.ID, c state.Change) error {
	r.ChangedSequences = append(r.ChangedSequences, id)
	return r.do(c)
}

// revive creates an entry as it was but for its rights, belonging to a table or to none.
func (r *restoration) revive(was *state.Entry, table catalog.ID) error {
	d := *was.WithRights(access.Rights{})
	d.BelongsTo = table
	if table == 0 {
		d.OfColumns = nil
	} else {
		d.Parent = r.working.Get(table).Parent
	}
	r.RevivedIn = append(r.RevivedIn, d.Parent)
	if err := r.do(state.Change{Create: &d}); err != nil || was.Counter == nil {
		return err
	}
	return r.do(state.Change{Advance: was.Counter.SetTo(was.Counter.Position)})
}

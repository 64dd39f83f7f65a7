package txn

import (
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/state"
)

// alteredPartitions returns the replacements of those partitions whose own parts are not as in an edited copy of their table.
func (t *Txn) alteredPartitions(changed *catalog.Table, action string) (steps []step) {
	for _, p := range changed.Partitioning.Partitions {
		if !p.IsLeaf() {
			steps = append(steps, t.alteredPartitions(changed.Member(p), action)...)
		}
		e := t.working.Get(p.ID)
		if e == nil || len(p.Columns)+len(p.Checks)+len(p.Verified)+len(e.Columns)+len(e.Constraints) == 0 {
			continue
		}
		d := *e.Definition
		d.SetOwn(changed.Member(p))
		if !reflect.DeepEqual(&d, e.Definition) {
			steps = append(steps, step{Change: state.Change{Replace: &d}, action: action})
		}
	}
	return steps
}

// renumbering gives, for the id of each column of a table, that of its namesake in another.
type renumbering map[catalog.ColumnID]catalog.ColumnID

func renumber(from, to *state.Definition) renumbering {
	ids := renumbering{}
	for _, c := range from.Columns {
		ids[c.ID] = to.Columns[slices.IndexFunc(to.Columns, func(other state.Column) bool { return other.Name == c.Name })].ID
	}
	return ids
}

func (r renumbering) all(ids []catalog.ColumnID) (renumbered []catalog.ColumnID) {
	for _, id := range ids {
		renumbered = append(renumbered, r[id])
	}
	return renumbered
}

func (r renumbering) table(table *catalog.Table) *catalog.Table {
	table = catalog.Copy(table).(*catalog.Table)
	for i, c := range table.Columns {
		table.Columns[i].ID = r[c.ID]
	}
	for i, c := range table.Constraints {
		table.Constraints[i].Columns, table.Constraints[i].Included, table.Constraints[i].SetColumns = r.all(c.Columns), r.all(c.Included), r.all(c.SetColumns)
	}
	table.Partitioning.Key = catalog.RenumberKey(table.Partitioning.Key, r)
	return table
}

// partition returns one of the table's, given the level beneath it.
func (r renumbering) partition(d state.Definition, beneath catalog.Partitioning) *state.Definition {
	d.Columns, d.Constraints = slices.Clone(d.Columns), slices.Clone(d.Constraints)
	for i, c := range d.Columns {
		d.Columns[i].ID = r[c.ID]
	}
	for i, c := range d.Constraints {
		d.Constraints[i].Columns = r.all(c.Columns)
	}
	beneath.Key = catalog.RenumberKey(beneath.Key, r)
	d.SetPartitioning(beneath)
	return &d
}

// part returns an index or a sequence of the table.
func (r renumbering) part(d state.Definition) *state.Definition {
	d.OfColumns = r.all(d.OfColumns)
	if d.Index != nil {
		d.Index = new(*d.Index)
		d.Index.Keys, d.Index.Included = slices.Clone(d.Index.Keys), r.all(d.Index.Included)
		for i, key := range d.Index.Keys {
			d.Index.Keys[i].Column = r[key.Column]
		}
	}
	return &d
}

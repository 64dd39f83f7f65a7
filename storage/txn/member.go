package txn

import (
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// setOwn takes what a partition, given as a table, does not have from its own table.
// Types are the table's alone, so each column is stored as text, which no DROP TYPE can take away.
func (d *definition) setOwn(member *catalog.Table) {
	columns, checks, verified := member.Own()
	d.Columns, d.Constraints = nil, nil
	for i, c := range columns {
		d.Columns = append(d.Columns, storedColumn{
			Field: block.Field{ID: c.ID, OID: types.Text.OID()},
			Name:  member.Columns[i].Name, NotNull: c.NotNull, Default: c.Default, Uses: c.Uses,
		})
	}
	for _, c := range checks {
		d.Constraints = append(d.Constraints, storedConstraint(c))
	}
	d.addVerified(verified)
}

// addVerified records that a partition meets some checks of its table, each as a check without a condition.
func (d *definition) addVerified(names []string) {
	for _, name := range names {
		d.Constraints = append(d.Constraints, storedConstraint{Name: name, Kind: catalog.Check})
	}
}

// own reverses setOwn.
func (d *definition) own() (columns []catalog.PartitionColumn, checks []catalog.Constraint, verified []string) {
	for _, c := range d.Columns {
		columns = append(columns, catalog.PartitionColumn{ID: c.ID, NotNull: c.NotNull, Default: c.Default, Uses: c.Uses})
	}
	for _, c := range d.Constraints {
		if c.Condition == "" {
			verified = append(verified, c.Name)
		} else {
			checks = append(checks, catalog.Constraint(c))
		}
	}
	return columns, checks, verified
}

// alteredPartitions returns the replacements of those partitions whose own parts are not as in an edited copy of their table.
func (t *Txn) alteredPartitions(changed *catalog.Table, action string) (steps []step) {
	for _, p := range changed.Partitioning.Partitions {
		e := t.view.get(p.ID)
		if e == nil || len(p.Columns)+len(p.Checks)+len(p.Verified)+len(e.Columns)+len(e.Constraints) == 0 {
			continue
		}
		d := *e.definition
		d.setOwn(changed.Member(p))
		if !reflect.DeepEqual(&d, e.definition) {
			steps = append(steps, step{change: change{Replace: &d}, action: action})
		}
	}
	return steps
}

// renumbering gives, for the id of each column of a table, that of its namesake in another.
type renumbering map[catalog.ColumnID]catalog.ColumnID

func renumber(from, to *definition) renumbering {
	ids := renumbering{}
	for _, c := range from.Columns {
		ids[c.ID] = to.Columns[slices.IndexFunc(to.Columns, func(other storedColumn) bool { return other.Name == c.Name })].ID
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
		table.Constraints[i].Columns = r.all(c.Columns)
	}
	return table
}

// part returns an index or a sequence of the table.
func (r renumbering) part(d definition) *definition {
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

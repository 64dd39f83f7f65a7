package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (a *alteration) addColumn(n *pg.ColumnDef, ifNotExists bool) error {
	if a.table.Find(n.Colname) >= 0 {
		return a.skipIf(ifNotExists, existingColumn(&a.table.Header, n.Colname))
	}
	var constraints []*pg.Constraint
	if err := a.binder.addColumn(a.table, n, &constraints); err != nil {
		return err
	}
	if err := checkColumns(a.table.Columns); err != nil {
		return err
	}
	column := &a.table.Columns[len(a.table.Columns)-1]
	a.table.LastColumn++
	column.ID = a.table.LastColumn
	constant, err := a.rows.Add(*column)
	if err != nil {
		return err
	}
	a.rewrite = a.rewrite || !constant
	// PostgreSQL evaluates the default for each table that can hold rows, even if it has none.
	if constant && (a.table.Partitioning.Strategy == catalog.Unpartitioned || a.table.Partitioning.Leaves() > 0) {
		fill, err := a.rows.Fill(len(a.table.Columns) - 1)
		if err != nil {
			return err
		} else if !fill.Null {
			column.Fill = &fill
		}
	}
	return a.constrain(a.table, constraints)
}

// viewsThat returns the views, less those already dropped, whose query has some use for the table or for one of its partitions.
func (a *alteration) viewsThat(uses func(query *bind.Query, table catalog.ID) bool) (views []*catalog.View, _ error) {
	family := familyIDs(a.old)
	for _, view := range a.viewsOn(family) {
		query, err := a.resolveView(view)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(a.dropped, view.ID) && slices.ContainsFunc(family, func(id catalog.ID) bool { return uses(query, id) }) {
			views = append(views, view)
		}
	}
	return views, nil
}

func (a *alteration) viewsUsing(column catalog.Column) ([]*catalog.View, error) {
	return a.viewsThat(func(query *bind.Query, table catalog.ID) bool { return query.Uses(table, column.ID) })
}

// dropViews drops those that depend on a part of the table, or without cascade, fails if there are any.
func (a *alteration) dropViews(views []*catalog.View, part string, cascade bool) error {
	if len(views) > 0 && !cascade {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", part).
			WithDetail("view %s depends on %s", views[0].Name.Name, part).
			WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	for _, view := range views {
		a.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "drop cascades to view %s", view.Name.Name)
		a.dropped = append(a.dropped, view.ID)
	}
	return nil
}

// computedFrom returns a generated column that reads another, or nil.
func computedFrom(table *catalog.Table, read catalog.ColumnID) *catalog.Column {
	for i, column := range table.Columns {
		if slices.Contains(column.Reads, read) {
			return &table.Columns[i]
		}
	}
	return nil
}

func (a *alteration) dropColumn(place int, cascade bool) error {
	if err := a.checkOutsidePartitionKey("drop", place); err != nil {
		return err
	}
	column := a.table.Columns[place]
	switch computed := computedFrom(a.table, column.ID); {
	case computed != nil && !cascade:
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop column %s of table %s because column %s depends on it", column.Name, a.table.Name.Name, computed.Name)
	case computed != nil:
		if err := a.dropColumn(a.table.Position(computed.ID), true); err != nil {
			return err
		}
		return a.dropColumn(a.table.Position(column.ID), true)
	}
	views, err := a.viewsUsing(column)
	if err == nil {
		err = cmp.Or(a.dropViews(views, "column "+column.Name+" of table "+a.table.Name.Name, cascade), a.dropRightsOn(column, cascade))
	}
	if err != nil {
		return err
	} else if slices.Contains(a.table.Distribution.Columns, place) {
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot drop column "%s" because it is part of the distribution key of relation "%s"`, column.Name, a.table.Name.Name)
	}
	if cascade {
		a.dropSequencesOf(column)
	}
	a.table.Columns = slices.Delete(a.table.Columns, place, place+1)
	a.rows.Drop(place)
	for _, key := range []*[]int{&a.table.SortBy, &a.table.Distribution.Columns} {
		*key = withoutPlace(*key, place)
	}
	a.table.Constraints = slices.DeleteFunc(a.table.Constraints, func(c catalog.Constraint) bool {
		return slices.Contains(c.Columns, column.ID) || slices.Contains(c.Included, column.ID)
	})
	return nil
}

// dropSequencesOf has the sequences that a column owns go first, with every default that draws from them.
func (a *alteration) dropSequencesOf(column catalog.Column) {
	for _, sequence := range a.ownedSequences(a.old) {
		if sequence.Column != column.ID || sequence.Identity {
			continue
		}
		a.dropped = append(a.dropped, sequence.ID)
		for i, other := range a.table.Columns {
			if slices.Contains(other.Uses, sequence.ID) {
				a.table.Columns[i].Default, a.table.Columns[i].Uses = "", nil
			}
		}
	}
}

// withoutPlace returns where the columns of a key are once one of the table's has gone.
func withoutPlace(key []int, gone int) (places []int) {
	for _, place := range key {
		if place > gone {
			places = append(places, place-1)
		} else if place < gone {
			places = append(places, place)
		}
	}
	return places
}

// checkOutsidePartitionKey refuses to drop or retype a column that decides a row's partition.
func (a *alteration) checkOutsidePartitionKey(verb string, place int) error {
	if a.table.Partitioning.Reads(a.table.Columns[place].ID) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot %s column "%s" because it is part of the partition key of relation "%s"`,
			verb, a.table.Columns[place].Name, a.table.Name.Name)
	}
	return nil
}

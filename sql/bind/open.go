package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// open returns a relation of the catalog for reading: the rows that its policies admit, and columns that each bring any need of their own.
func (b *Binder) open(stored catalog.Relation, need access.Need) (*relation, error) {
	rel, err := b.openAll(stored, need)
	if err != nil {
		return nil, err
	}
	if need.ByColumn {
		b.needIfMentioned(need, stored.Describe(), refs(rel.columns), nil)
	}
	if table, isTable := stored.(*catalog.Table); isTable {
		rel.node, err = b.visibleRows(rel.node, table, need, access.Select)
	}
	return rel, err
}

// openAll is open without the policies, for a write, which adds its own. It stamps the scan with the need.
func (b *Binder) openAll(stored catalog.Relation, need access.Need) (*relation, error) {
	header := stored.Describe()
	var source plan.Source
	switch stored := stored.(type) {
	case *catalog.Index:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot open relation "%s"`, header.Name.Name).WithDetail("This operation is not supported for indexes.")
	case *catalog.Type:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot open relation "%s"`, header.Name.Name).WithDetail("This operation is not supported for composite types.")
	case *catalog.View:
		return b.expandView(stored)
	case *catalog.Sequence:
		return b.constantRows(header.Columns, sequenceRow(stored)), nil
	case *catalog.Table:
		var err error
		if source, err = b.storedSource(stored); err != nil {
			return nil, err
		}
	case *catalog.Virtual:
		if stored.Capture != nil {
			stored.Capture()
		}
		source = &plan.Computed{Relation: stored}
	}
	return b.scan(source, need), nil
}

func (b *Binder) scan(source plan.Source, need access.Need) *relation {
	stored := source.Columns()
	columns := b.newColumns(stored)
	scan := &plan.Scan{Source: source, Output: slices.Clone(columns), Read: make([]plan.ScanColumn, 0, len(columns)+1)} // with room for the row id
	scan.Stamp(need)
	if table := scan.Table(); table != nil {
		scan.Keys = b.lookUpKeys(table)
	}
	for i, column := range columns {
		scan.Read = append(scan.Read, plan.ScanColumn{Column: column, Stored: stored[i], Place: i})
	}
	return &relation{node: scan, columns: columns, names: catalog.Names(stored)}
}

// readRowID has a table's scan give the id of each row too.
func (b *Binder) readRowID(scan *plan.Scan) expr.Column {
	id := b.ids.Column(catalog.RowID.Name, catalog.RowID.Type)
	scan.Read, scan.Output = append(scan.Read, plan.ScanColumn{Column: id, Stored: catalog.RowID}), append(scan.Output, id)
	return id
}

// readRowIDThrough is readRowID for the rows of a table that have been filtered by its policies.
func (b *Binder) readRowIDThrough(rows plan.Node) expr.Column {
	if scan, isScan := rows.(*plan.Scan); isScan {
		return b.readRowID(scan)
	}
	id := b.readRowIDThrough(*rows.Inputs()[0])
	if project, isProject := rows.(*plan.Project); isProject {
		project.Add(id, id.Ref())
	}
	return id
}

func (b *Binder) constantRows(stored []catalog.Column, rows ...[]*expr.Expr) *relation {
	columns := b.newColumns(stored)
	return &relation{node: &plan.Values{Output: slices.Clone(columns), Tuples: rows}, columns: columns, names: catalog.Names(stored)}
}

func (b *Binder) newColumns(stored []catalog.Column) []expr.Column {
	columns := make([]expr.Column, len(stored))
	for i, column := range stored {
		columns[i] = b.newColumn(column.Name, column.Declared())
		b.setCollation(columns[i], derivation{name: column.Collation})
	}
	return columns
}

// sequenceRow computes the one row that a sequence has as a table.
func sequenceRow(sequence *catalog.Sequence) []*expr.Expr {
	id := expr.Int(types.RegClass, int64(sequence.ID))
	field := func(name string) *expr.Expr {
		f := function.Scalars.Must(name, types.RegClass)
		return expr.Call(f, f.Result, id)
	}
	return []*expr.Expr{field("sequence_last_value"), expr.Int(types.Int8, 0), field("sequence_is_called")}
}

func (b *Binder) expandView(view *catalog.View) (*relation, error) {
	if b.resolution != nil { // only its columns matter
		return b.constantRows(view.Columns), nil
	}
	if slices.Contains(b.views, view.ID) {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name.Name)
	}
	parsed, err := parse.Split(view.Query)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	defer b.readStored(nil)()
	outer, declared := b.Actor, len(b.needs)
	b.Actor, b.views = b.readerOf(view), append(b.views, view.ID)
	rel, err := b.newScope(nil).query(parsed[0].Tree.GetSelectStmt())
	b.Actor, b.views = outer, b.views[:len(b.views)-1]
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	columns := rel.columns[:min(len(rel.columns), len(view.Columns))]
	if !slices.EqualFunc(columns, view.Columns, func(now expr.Column, was catalog.Column) bool { return now.Type.OID() == was.Type.OID() }) {
		return nil, sqlerr.Unsupported(`reading view "%s" since the rows that it takes apart have changed`, view.Name.Name).WithHint("Create it again.")
	}
	return &relation{node: plan.Keep(b.guardView(view, rel.node, b.needs[declared:]), columns), columns: columns, names: catalog.Names(view.Columns)}, nil
}

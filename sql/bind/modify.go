package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// modifier plans a change to the rows that a table has: it deletes them by their ids, and may insert new versions.
type modifier struct {
	*inserter
	target        *fromItem
	rowID         expr.Column
	returningList []*pg.Node
}

// modify binds what UPDATE, DELETE and MERGE share. rows gives the input of the Write.
func (b *binder) modify(command string, rv *pg.RangeVar, with *pg.WithClause, returning []*pg.Node, rows func(*modifier) (plan.Node, error)) (Statement, error) {
	in, err := b.newInserter(rv, nil)
	if err != nil {
		return nil, err
	}
	rel, err := in.with(with, func(s *scope) (_ *relation, err error) {
		m := &modifier{inserter: in, returningList: returning, rowID: b.ids.Column(catalog.RowID.Name, catalog.RowID.Type)}
		m.scope = b.newScope(s)
		if m.target, err = m.storedItem(rv, m.table); err != nil {
			return nil, err
		}
		b.watch(m.table, m.target.sources[0])
		plan.Walk(m.target.node, func(node plan.Node) {
			if scan, ok := node.(*plan.Scan); ok {
				scan.Read, scan.Output = append(scan.Read, plan.ScanColumn{Column: m.rowID, Stored: catalog.RowID}), append(scan.Output, m.rowID)
			}
		})
		node, err := rows(m)
		return &relation{node: node}, err
	})
	if err != nil {
		return nil, err
	}
	return in.finishWrite(rel.node, func(rows plan.Node) (_ Statement, err error) {
		write := &plan.Write{Unary: plan.Over(rows), Table: in.table, Deletes: true, DeletesOnly: len(rows.Columns()) == 1}
		if !write.DeletesOnly {
			write.Checks, err = b.writeChecks(in.table, rows.Columns())
		}
		return &Modify{Command: command, Insert: *writing(write, b.ids)}, err
	})
}

// chosenRows returns the rows of the target that the condition holds for, each joined to one row of the other items.
func (m *modifier) chosenRows(items []*pg.Node, where *pg.Node) (plan.Node, error) {
	target, node := m.target.sources[0], m.target.node
	m.lateral, target.outOfReach = []*source{target}, true
	others, err := m.from(items)
	if target.outOfReach = false; err != nil {
		return nil, err
	}
	condition, err := m.condition(inWhere, "WHERE", where)
	if err != nil || len(items) == 0 {
		return m.filter(node, condition), err
	}
	return m.firstOfEach(m.filter(&plan.Join{Left: node, Right: others}, condition), []expr.Column{m.rowID}, nil), nil
}

func (b *binder) delete(n *pg.DeleteStmt) (Statement, error) {
	return b.modify("DELETE", n.Relation, n.WithClause, n.ReturningList, func(m *modifier) (plan.Node, error) {
		b.need(access.Delete, m.table)
		rows, err := m.chosenRows(n.UsingClause, n.WhereClause)
		if err != nil {
			return nil, err
		}
		return m.output(rows, nil, m.rowID.Ref())
	})
}

func (b *binder) update(n *pg.UpdateStmt) (Statement, error) {
	return b.modify("UPDATE", n.Relation, n.WithClause, n.ReturningList, func(m *modifier) (plan.Node, error) {
		b.need(access.Update, m.table)
		rows, err := m.chosenRows(n.FromClause, n.WhereClause)
		if err != nil {
			return nil, err
		}
		values, err := m.updatedRow(n.TargetList)
		if err != nil {
			return nil, err
		}
		return m.output(rows, values, m.rowID.Ref())
	})
}

// output computes the new version of each row, if it has one, then the id of the old, and last what is returned.
func (m *modifier) output(rows plan.Node, values []*expr.Expr, rowID *expr.Expr) (_ plan.Node, err error) {
	var returned []*expr.Expr
	if len(m.returningList) > 0 {
		m.passMatched(rows)
		var row []expr.Column
		rows, row = m.extend(rows, values)
		values = refs(row)
		if returned, err = m.returning(m.returningList, m.target.sources[0], row); err != nil {
			return nil, err
		}
	}
	m.passMatched(rows)
	return m.project(rows, slices.Concat(values, []*expr.Expr{rowID}, returned), storedNames(m.table.Columns)[:len(values)]), nil
}

// updatedRow binds SET, and returns a value for each of the table's columns.
func (m *modifier) updatedRow(list []*pg.Node) ([]*expr.Expr, error) {
	defer m.enter(inUpdate)()
	targets := resTargets(list)
	places, err := targetPlaces(&m.table.Header, targets)
	if sqlerr.Is(err, sqlerr.DuplicateColumn) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "multiple assignments to same column")
	} else if err != nil {
		return nil, err
	}
	values, err := m.assignedValues(targets)
	if err != nil {
		return nil, err
	}
	needs := len(m.needs)
	row, _ := m.useFields(m.target.sources[0].fields, nowhere)
	m.needs = m.needs[:needs] // to keep a value is not to read it
	for i, place := range places[:len(targets)] {
		switch column := m.table.Columns[place]; {
		case values[i] != nil && (isComputed(column) || column.Generation == catalog.IdentityAlways):
			err = sqlerr.New(sqlerr.GeneratedAlways, `column "%s" can only be updated to DEFAULT`, column.Name)
		case targets[i].Indirection != nil:
			row[place], err = m.assignPart(row[place], column, targets[i], values[i])
		case values[i] == nil:
			row[place], err = m.defaultOf(place)
		default:
			row[place], err = m.assign(values[i], column, "expression")
		}
		if err != nil {
			return nil, err
		}
	}
	assigned := func(id catalog.ColumnID) bool { return slices.Contains(places[:len(targets)], m.table.Position(id)) }
	return row, m.compute(m.table, row, false, func(column catalog.Column) bool {
		stored, err := m.restate(&m.table.Header, column.Default, m.table.Columns, &column)
		return err != nil || assigned(column.ID) || slices.ContainsFunc(stored.columns, assigned) // computing it reports the error
	})
}

// assignedValues returns a value for each target, and nil for DEFAULT.
func (s *scope) assignedValues(targets []*pg.ResTarget) (values []*expr.Expr, err error) {
	for len(values) < len(targets) {
		source, width := targets[len(values)].Val, 1
		several := source.GetMultiAssignRef()
		if several != nil {
			source, width = several.Source, int(several.Ncolumns)
		}
		more := []*expr.Expr{nil}
		switch {
		case several == nil && source.GetSetToDefault() != nil:
		case several == nil: // here a star is the whole row
			more[0], err = s.expr(source)
		case source.GetRowExpr() != nil:
			more, err = s.cells(source.GetRowExpr().Args)
		case source.GetSubLink().GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
			var row operand
			row, err = s.rowSubquery(source, width)
			more = row.items
		default:
			err = errorAt(location(source), sqlerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
		}
		if err != nil {
			return nil, err
		} else if len(more) != width {
			return nil, errorAt(location(source), sqlerr.SyntaxError, "number of columns does not match number of values")
		}
		values = slices.Concat(values, more)
	}
	return values, nil
}

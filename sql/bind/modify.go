package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// modifier plans a change to the rows that a table has: it deletes them by their ids, and may insert new versions.
type modifier struct {
	*inserter
	// item is the table or view as names see it, and rowID the id of each of its rows.
	item  *fromItem
	rowID expr.Column
	// opened has every place where the table is read.
	opened        []*target
	returningList []*pg.Node
}

// target is a table's columns and then its row ids, as a write reads them. Its input
// can still be changed, for the writes that run before that one: see avoidEarlierWrites.
type target struct {
	*plan.Project
	table *catalog.Table
}

// newModifier binds the table of an UPDATE, a DELETE, a MERGE or an upsert. narrow is as for asNamed.
func (s *scope) newModifier(rv *pg.RangeVar, privilege access.Privileges, returning []*pg.Node, narrow func(*viewedRows)) (*modifier, error) {
	in, err := s.newInserter(rv, privilege, nil)
	if err != nil {
		return nil, err
	}
	m := &modifier{inserter: in, returningList: returning}
	rows, err := m.openTarget()
	if err != nil {
		return nil, err
	}
	m.rowID = rows.node.Columns()[len(rows.columns)]
	if rows.node, rows.columns, err = m.asNamed(rows.node, rows.columns, m.rowID, narrow); err != nil {
		return nil, err
	}
	rows.names = catalog.Names(m.named().Describe().Columns)
	m.item, err = m.storedItem(rv, nil, m.named(), rows)
	m.item.sources[0].id = m.rowID
	m.needSelectIfRead(m.named(), m.item.sources[0])
	return m, err
}

func (m *modifier) openTarget() (*relation, error) {
	rel, err := m.openAll(m.table, m.stamp)
	if err != nil {
		return nil, err
	}
	scan := rel.node.(*plan.Scan)
	id := m.readRowID(scan)
	rel.columns = m.newColumns(m.table.Columns)
	project := &plan.Project{Unary: plan.Over(scan), Output: append(slices.Clone(rel.columns), m.ids.Column(id.Name, id.Type)), Values: refs(scan.Output)}
	rel.node, m.opened = project, append(m.opened, &target{project, m.table})
	return rel, nil
}

// chosenRows returns the rows of the target that the condition holds for, each joined to one row of the other items.
func (m *modifier) chosenRows(items []*pg.Node, where *pg.Node) (plan.Node, error) {
	target, node := m.item.sources[0], m.item.node
	m.lateral, target.outOfReach = []*source{target}, true
	others, err := m.from(items)
	target.outOfReach = false
	if err != nil {
		return nil, err
	}
	condition, err := m.condition(inWhere, "WHERE", where)
	if err != nil || len(items) == 0 {
		return m.filter(node, condition), err
	}
	return m.firstOfEach(m.filter(&plan.Join{Left: node, Right: others}, condition), []expr.Column{m.rowID}, nil), nil
}

func (s *scope) delete(n *pg.DeleteStmt) (*relation, error) {
	m, err := s.newModifier(n.Relation, access.Delete, n.ReturningList, keepShown)
	if err != nil {
		return nil, err
	}
	rows, err := m.chosenRows(n.UsingClause, n.WhereClause)
	if err != nil {
		return nil, err
	}
	return m.apply("DELETE", rows, change{replaces: m.rowID.Ref()})
}

func (s *scope) update(n *pg.UpdateStmt) (*relation, error) {
	m, err := s.newModifier(n.Relation, access.Update, n.ReturningList, keepShown)
	if err != nil {
		return nil, err
	}
	rows, err := m.chosenRows(n.FromClause, n.WhereClause)
	if err != nil {
		return nil, err
	}
	values, err := m.updatedRow(n.TargetList)
	if err != nil {
		return nil, err
	}
	return m.apply("UPDATE", rows, change{row: values, replaces: m.rowID.Ref()})
}

// apply binds RETURNING over the new version of each row, if it has one, and plans the write.
func (m *modifier) apply(command string, rows plan.Node, c change) (_ *relation, err error) {
	if c.replaces != nil {
		c.old = m.storedRow()
	}
	if len(m.returningList) > 0 {
		m.passMatched(rows)
		var row []expr.Column
		rows, row = m.extend(rows, c.row)
		c.row = refs(row)
		if len(row) > 0 {
			if rows, row, err = m.asNamed(rows, row, expr.Column{}, nil); err != nil {
				return nil, err
			}
		}
		if c.returned, err = m.returning(m.returningList, m.item.sources[0], row); err != nil {
			return nil, err
		}
	}
	rel, err := m.store(command, rows, c)
	if err != nil {
		return nil, err
	}
	rel.write.targets = m.opened
	return rel, m.policeTargets(command)
}

// storedRow returns the target's columns. To keep a value is not to read it, so this needs no privilege.
func (m *modifier) storedRow() []*expr.Expr { return refs(m.targetRow()) }

// updatedRow binds SET, and returns a value for each of the table's columns.
func (m *modifier) updatedRow(list []*pg.Node) ([]*expr.Expr, error) {
	defer m.enter(inUpdate)()
	targets := parse.ResTargets(list)
	places, err := targetPlaces(m.named().Describe(), targets)
	if sqlerr.Is(err, sqlerr.DuplicateColumn) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "multiple assignments to same column")
	} else if err != nil {
		return nil, err
	}
	values, err := m.assignedValues(targets)
	if err != nil {
		return nil, err
	}
	if places, err = m.placesInTable(access.Update, places[:len(targets)], targets); err != nil {
		return nil, err
	} else if len(targets) > 0 {
		m.needOnTarget(access.Update, places)
	}
	row := m.storedRow()
	for i, place := range places {
		switch column := m.table.Columns[place]; {
		case values[i] != nil && (column.IsComputed() || column.Generated == catalog.IdentityAlways):
			err = sqlerr.New(sqlerr.GeneratedAlways, `column "%s" can only be updated to DEFAULT`, column.Name)
		case targets[i].Indirection != nil:
			m.needOnTarget(access.Select, places[i:i+1])
			row[place], err = m.assignPart(row[place], column, targets[i], values[i])
		case values[i] == nil:
			row[place], err = m.updatedDefault(place)
		default:
			row[place], err = m.assign(values[i], column, "expression")
		}
		if err != nil {
			return nil, err
		}
	}
	assigned := func(place int) bool { return slices.Contains(places, place) }
	return row, m.compute(m.table, row, false, func(column catalog.Column, reads []int) bool {
		return assigned(m.table.Position(column.ID)) || slices.ContainsFunc(reads, assigned)
	})
}

// updatedDefault returns what SET column = DEFAULT gives. Unlike an INSERT, that looks no further than the view that it names.
func (m *modifier) updatedDefault(place int) (*expr.Expr, error) {
	column := m.table.Columns[place]
	if len(m.beneath) == 0 || column.IsComputed() {
		return m.defaultOf(place)
	}
	value, err := m.defaultInViews(m.beneath[:1], place)
	if value != nil || err != nil {
		return value, err
	}
	return m.assign(expr.Null(column.Type), column, "default expression")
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
			err = sqlerr.At(parse.Location(source), sqlerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
		}
		if err != nil {
			return nil, err
		} else if len(more) != width {
			return nil, sqlerr.At(parse.Location(source), sqlerr.SyntaxError, "number of columns does not match number of values")
		}
		values = slices.Concat(values, more)
	}
	return values, nil
}

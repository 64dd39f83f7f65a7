package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// upserter plans INSERT ... ON CONFLICT as a MERGE of the proposed rows on a declared key.
type upserter struct {
	*modifier
	// proposed are the columns of the rows to be inserted, and ordinal gives their order.
	proposed []expr.Column
	ordinal  expr.Column
	unshown  unshownRows
}

func (s *scope) upsert(n *pg.InsertStmt) (*relation, error) {
	var unshown unshownRows
	m, err := s.newModifier(n.Relation, access.Insert, n.ReturningList, unshown.mark)
	if err != nil {
		return nil, err
	}
	if partitions, err := s.namedPartitions(m.table); err != nil || len(partitions) > 0 {
		return nil, sqlerr.Unsupported("ON CONFLICT with a list of partitions")
	}
	m.targets, m.overriding = parse.ResTargets(n.Cols), n.Override
	if m.places, err = targetPlaces(m.named().Describe(), m.targets); err != nil {
		return nil, err
	}
	rel, err := m.rows(n.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	keys, err := m.arbiters(n.Relation.Alias, n.OnConflictClause)
	if err != nil {
		return nil, err
	}
	if n.OnConflictClause.Infer != nil {
		m.needSelectOnKeys(keys)
	}
	u := &upserter{modifier: m, unshown: unshown, proposed: slices.Clone(rel.node.Columns())}
	single := isOneRow(rel.node)
	var rows plan.Node
	rows, u.ordinal = u.numbered(rel.node)
	if rows, err = u.policeProposals(rows); err != nil {
		return nil, err
	}
	if rows, err = u.validProposals(rows); err != nil {
		return nil, err
	}
	if n.OnConflictClause.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		rel, err = u.skipConflicts(rows, keys, single)
	} else {
		rel, err = u.updateConflicts(rows, keys, n.OnConflictClause)
	}
	if err != nil {
		return nil, err
	}
	rel.write.Upsert = true
	return rel, nil
}

// isOneRow reports whether some rows are plainly just one.
func isOneRow(rows plan.Node) bool {
	if project, is := rows.(*plan.Project); is {
		return isOneRow(project.Input)
	}
	values, is := rows.(*plan.Values)
	return is && len(values.Tuples) == 1
}

// validProposals holds every proposed row to the table's constraints, even one that will conflict and so never be written.
func (u *upserter) validProposals(rows plan.Node) (plan.Node, error) {
	valid, err := u.validRow(u.table, u.proposed, u.proposed)
	if err != nil {
		return nil, err
	}
	further, err := u.partitionChecks(u.table, u.proposed)
	for _, check := range further {
		valid = expr.And(valid, check.Condition)
	}
	if valid == expr.True {
		return rows, err
	}
	return u.filter(rows, valid), err
}

// arbiters returns the keys on which a row may conflict: those that the clause describes, or else all.
func (m *modifier) arbiters(alias *pg.Alias, n *pg.OnConflictClause) (keys []tableKey, err error) {
	table := m.table
	keys, _ = m.keysOf(table)
	keys = slices.DeleteFunc(keys, func(key tableKey) bool { return !key.IsUnique() || !table.IsWithin(key.Table) })
	switch {
	case n.Infer == nil && n.Action == pg.OnConflictAction_ONCONFLICT_UPDATE:
		return nil, sqlerr.At(n.Location, sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).")
	case n.Infer == nil:
	case n.Infer.Conname == "":
		keys, err = m.inferKeys(alias, keys, n.Infer)
	case table.FindConstraint(n.Infer.Conname) < 0:
		return nil, sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, n.Infer.Conname, table.Name.Name)
	default:
		keys = slices.DeleteFunc(keys, func(key tableKey) bool { return key.Index != nil || key.Name != n.Infer.Conname })
		if len(keys) == 0 {
			return nil, sqlerr.New(sqlerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
		}
	}
	if slices.ContainsFunc(keys, func(key tableKey) bool { return key.Deferrable }) {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters")
	}
	return keys, err
}

// inferKeys finds the keys of just the listed values. A partial one needs its predicate
// to follow from the one that is written. The first is the one that the most rows conflict on.
func (m *modifier) inferKeys(alias *pg.Alias, keys []tableKey, n *pg.InferClause) ([]tableKey, error) {
	columns := m.newColumns(m.table.Columns)
	s := m.namedOver(columns)
	_ = s.visible[0].rename(alias, "table") // it names no columns
	wanted, err := parse.Map(n.IndexElems, func(node *pg.Node) (*expr.Expr, error) {
		if element := node.GetIndexElem(); element.Expr != nil {
			return s.exprIn(inCheck, element.Expr)
		}
		return s.bareName(&pg.ColumnRef{Fields: []*pg.Node{pg.MakeStrNode(node.GetIndexElem().Name)}, Location: n.Location})
	})
	if err != nil {
		return nil, err
	}
	given, err := s.condition(inCheck, "WHERE", n.WhereClause)
	if err != nil {
		return nil, err
	}
	within := func(some, all []*expr.Expr) bool {
		return !slices.ContainsFunc(some, func(e *expr.Expr) bool { return m.indexOf(all, e) < 0 })
	}
	var found []tableKey
	for _, key := range keys {
		values, predicate, err := m.keyParts(key.Key, keyedRow{&m.table.Header, columns})
		if err != nil {
			return nil, err
		}
		if within(values, wanted) && within(wanted, values) && m.implies(expr.And(given), predicate) {
			found = append(found, key)
		}
	}
	narrowness := func(key tableKey) int { return 2*vector.Bit(key.IsPartial()) + vector.Bit(!key.NullsEqual) }
	slices.SortStableFunc(found, func(x, y tableKey) int { return narrowness(x) - narrowness(y) })
	if found == nil {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return found, nil
}

// implies reports whether each term of a predicate is one of a given condition's, or a looser bound on the same value, or its IS NOT NULL.
func (b *Binder) implies(given, predicate *expr.Expr) bool {
	follows := func(term, from *expr.Expr) bool {
		switch {
		case b.same(term, from):
			return true
		case from.Op != expr.OpCompare:
			return false
		case term.Op == expr.OpNot && term.Args[0].Op == expr.OpIsNull:
			return b.indexOf(from.Args, term.Args[0].Args[0]) >= 0
		case term.Op != expr.OpCompare || !b.same(term.Args[0], from.Args[0]):
			return false
		}
		looser, bound := b.folded(term.Args[1]), b.folded(from.Args[1])
		if looser == nil || bound == nil || looser.Value.Null || bound.Value.Null {
			return false
		}
		// A value that is below, at or above the bound may stand to the looser one in these ways.
		order := cmp.Compare(types.Compare(bound.Type, bound.Value, looser.Value), 0)
		for side := -1; side <= 1; side++ {
			for outcome := -1; outcome <= 1; outcome++ {
				possible := side*order < 0 || outcome == cmp.Or(side, order)
				if from.Relation.Holds(side) && possible && !term.Relation.Holds(outcome) {
					return false
				}
			}
		}
		return true
	}
	return !slices.ContainsFunc(termsOf(predicate), func(term *expr.Expr) bool {
		return !slices.ContainsFunc(termsOf(given), func(from *expr.Expr) bool { return follows(term, from) })
	})
}

func termsOf(condition *expr.Expr) []*expr.Expr {
	if condition.Op == expr.OpAnd {
		return condition.Args
	} else if condition == expr.True {
		return nil
	}
	return []*expr.Expr{condition}
}

// match returns a proposed row's key, and the condition that a stored row has it too.
func (u *upserter) match(key tableKey, storedRow []expr.Column) (proposed rowKey, condition *expr.Expr, err error) {
	if proposed, err = u.keyOf(key, keyedRow{&u.table.Header, u.proposed}); err != nil {
		return proposed, nil, err
	}
	stored, err := u.keyOf(key, keyedRow{&u.table.Header, storedRow})
	if key.IsPartial() {
		condition = expr.And(stored.counts, proposed.counts)
	}
	return proposed, expr.And(condition, equalValues(stored.values, proposed.values, key.NullsEqual)), err
}

// amongEqual extends each row with a function of those that have its key.
func (u *upserter) amongEqual(rows plan.Node, key rowKey, call plan.WindowCall) (*plan.Window, *expr.Expr) {
	rows, partition := u.extend(rows, append(slices.Clone(key.values), key.counts))
	call.Output, call.Frame = u.ids.Column("repeats", types.Int8), defaultFrame
	return &plan.Window{Unary: plan.Over(rows), Partition: partition, Calls: []plan.WindowCall{call}}, call.Output.Ref()
}

func (u *upserter) inOrder() []plan.SortKey { return []plan.SortKey{{Column: u.ordinal}} }

// skipConflicts is DO NOTHING. It keeps the rows whose keys are neither stored nor those of an earlier row that it has kept.
func (u *upserter) skipConflicts(rows plan.Node, keys []tableKey, single bool) (*relation, error) {
	proposed := make([]rowKey, len(keys))
	u.opened = nil // each key reads the table for itself
	for i, key := range keys {
		stored, err := u.openTarget()
		if err != nil {
			return nil, err
		}
		join := &plan.Join{Kind: plan.AntiJoin, Left: rows, Right: stored.node}
		if proposed[i], join.Condition, err = u.match(key, stored.columns); err != nil {
			return nil, err
		}
		rows = join
	}
	switch {
	case single:
	case len(keys) == 1:
		numbered, number := u.amongEqual(rows, proposed[0], plan.WindowCall{Func: plan.RowNumber})
		numbered.Order = u.inOrder()
		rows = u.filter(numbered, expr.Or(expr.Not(proposed[0].counts), expr.Compare(vector.Equal, number, expr.Int(types.Int8, 1))))
	case len(keys) > 1:
		rows = u.firstOfKeys(rows, proposed)
	}
	u.visible = u.item.sources
	return u.apply("INSERT", rows, change{row: refs(u.proposed), order: u.ordinal, arbiters: keys})
}

// firstOfKeys takes the rows one by one, since a row that is skipped for one key keeps no later row out by another.
// Only the values that several rows have need be remembered.
func (u *upserter) firstOfKeys(rows plan.Node, keys []rowKey) plan.Node {
	kept := plan.WindowCall{Output: u.ids.Column("kept", types.Bool), Func: plan.FirstOfKeys, Frame: defaultFrame}
	for _, key := range keys {
		counted, times := u.amongEqual(rows, key, plan.WindowCall{Aggregate: function.Aggregates.Must("count")})
		shared := expr.And(key.counts, expr.Compare(vector.Greater, times, expr.Int(types.Int8, 1)))
		value := namedRow(key.values, make([]string, len(key.values)))
		rows, kept.Args = counted, append(kept.Args, expr.Case(value.Type, shared, value, expr.Null(value.Type)))
	}
	return u.filter(&plan.Window{Unary: plan.Over(rows), Order: u.inOrder(), Calls: []plan.WindowCall{kept}}, kept.Output.Ref())
}

// updateConflicts is DO UPDATE. A key that is proposed twice shows when its row is replaced twice, or in the check of its claim.
func (u *upserter) updateConflicts(rows plan.Node, keys []tableKey, n *pg.OnConflictClause) (*relation, error) {
	rows, proposed, err := u.asNamed(rows, u.proposed, expr.Column{}, nil)
	if err != nil {
		return nil, err
	}
	excluded, _ := u.newSource("excluded", nil, catalog.Names(u.named().Describe().Columns), proposed) // only an alias can be wrong
	u.visible = append(slices.Clone(u.item.sources), excluded)
	u.needSelectIfRead(u.named(), excluded)
	_, condition, err := u.match(keys[0], u.targetRow())
	if err != nil {
		return nil, err
	}
	values, err := u.updatedRow(n.TargetList)
	if err != nil {
		return nil, err
	}
	wanted, err := u.condition(inWhere, "WHERE", n.WhereClause)
	if err != nil {
		return nil, err
	}
	inserts := expr.IsNull(u.rowID.Ref())
	u.item.sources[0].updated = expr.Not(inserts)
	if rows, err = u.policeConflicts(&plan.Join{Kind: plan.RightJoin, Left: u.item.node, Right: rows, Condition: condition}); err != nil {
		return nil, err
	}
	rows = u.refuseUnshown(rows)
	if wanted != nil {
		rows = u.filter(rows, expr.Case(types.Bool, inserts, expr.True, wanted))
	}
	for place, value := range values {
		values[place] = expr.Case(value.Type, inserts, u.proposed[place].Ref(), value)
	}
	rows = u.supply(rows, values...)
	var order expr.Column
	if len(u.returningList) > 0 {
		order = u.ordinal
	}
	u.visible = u.item.sources
	return u.apply("INSERT", rows, change{row: values, replaces: u.rowID.Ref(), order: order, arbiters: keys[:1]})
}

package bind

import (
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
// It claims each key that it inserts, so that two transactions cannot both insert one.
type upserter struct {
	*modifier
	// proposed are the columns of the rows to be inserted, and ordinal gives their order.
	proposed []expr.Column
	ordinal  expr.Column
}

// rowKey is a key as one row has it. It conflicts with nothing unless counts holds, which is never null.
type rowKey struct {
	values []*expr.Expr
	counts *expr.Expr
}

func (s *scope) upsert(n *pg.InsertStmt) (*relation, error) {
	m, err := s.newModifier(n.Relation, access.Insert, n.ReturningList)
	if err != nil {
		return nil, err
	}
	if partitions, err := s.namedPartitions(m.table); err != nil || len(partitions) > 0 {
		return nil, sqlerr.Unsupported("ON CONFLICT with a list of partitions")
	}
	if n.OnConflictClause.Infer != nil {
		s.need(access.Select, m.table)
	}
	m.targets, m.overriding = parse.ResTargets(n.Cols), n.Override
	if m.places, err = targetPlaces(&m.table.Header, m.targets); err != nil {
		return nil, err
	}
	rel, err := m.rows(n.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	keys, err := s.arbiters(m.table, n.OnConflictClause)
	if err != nil {
		return nil, err
	}
	u := &upserter{modifier: m, proposed: slices.Clone(rel.node.Columns())}
	var rows plan.Node
	rows, u.ordinal = u.numbered(rel.node)
	if rows, err = u.validProposals(rows); err != nil {
		return nil, err
	}
	if n.OnConflictClause.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		rel, err = u.skipConflicts(rows, keys)
	} else {
		s.need(access.Update, m.table)
		rel, err = u.updateConflicts(rows, keys[0], n.OnConflictClause)
	}
	if err != nil {
		return nil, err
	}
	return rel, u.claim(rel.write.Write, keys)
}

// claim has the write report the keys of the rows that it inserts.
func (u *upserter) claim(w *plan.Write, keys []*catalog.Index) error {
	row := make([]expr.Column, len(w.Row))
	for i, column := range u.table.Columns {
		row[i] = w.Row[w.Table.Position(column.ID)]
	}
	for _, index := range keys {
		key, err := u.keyOf(index, row)
		if err != nil {
			return err
		}
		if w.Replaces.ID != 0 {
			key.counts = expr.And(expr.IsNull(w.Replaces.Ref()), key.counts)
		}
		w.Claims = append(w.Claims, plan.Claim{Key: key.values, When: key.counts})
	}
	return nil
}

// validProposals holds every proposed row to the table's constraints, even one that will conflict and so never be written.
func (u *upserter) validProposals(rows plan.Node) (plan.Node, error) {
	valid, err := u.validRow(u.table, u.proposed)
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

// declaredKeys returns a table's keys and unique indexes, each as an index.
func (b *Binder) declaredKeys(table *catalog.Table) (keys []*catalog.Index) {
	for _, c := range table.Constraints {
		if c.Kind == catalog.PrimaryKey || c.Kind == catalog.Unique {
			key := &catalog.Index{Header: catalog.Header{Name: catalog.Name{Name: c.Name}}, IndexShape: catalog.IndexShape{NullsEqual: c.NullsEqual}}
			for _, id := range c.Columns {
				key.Keys = append(key.Keys, catalog.IndexKey{Column: id})
			}
			keys = append(keys, key)
		}
	}
	for ; table != nil; table = table.Parent {
		for _, relation := range b.Catalog.Attached(table.ID) {
			if index, ok := relation.(*catalog.Index); ok && index.Unique && index.Table == table.ID {
				keys = append(keys, index)
			}
		}
	}
	return keys
}

// arbiters returns the keys on which a row may conflict: the one that the clause describes, or else all.
func (b *Binder) arbiters(table *catalog.Table, n *pg.OnConflictClause) ([]*catalog.Index, error) {
	keys := b.declaredKeys(table)
	switch {
	case n.Infer == nil && n.Action == pg.OnConflictAction_ONCONFLICT_UPDATE:
		return nil, sqlerr.At(n.Location, sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).")
	case n.Infer == nil:
		return keys, nil
	case n.Infer.Conname == "":
		return b.inferKey(table, keys, n.Infer)
	case table.FindConstraint(n.Infer.Conname) < 0:
		return nil, sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, n.Infer.Conname, table.Name.Name)
	}
	at := slices.IndexFunc(keys, func(key *catalog.Index) bool { return key.ID == 0 && key.Name.Name == n.Infer.Conname })
	if at < 0 {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index")
	}
	return keys[at : at+1], nil
}

// inferKey finds a key of just the listed values. A partial one needs each term of its predicate to be written too.
func (b *Binder) inferKey(table *catalog.Table, keys []*catalog.Index, n *pg.InferClause) ([]*catalog.Index, error) {
	columns := b.newColumns(table.Columns)
	s := b.rowScope(&table.Header, columns)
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
		return !slices.ContainsFunc(some, func(e *expr.Expr) bool { return b.indexOf(all, e) < 0 })
	}
	var found []*catalog.Index
	for _, key := range keys {
		values, predicate, err := b.keyParts(table, key, columns)
		if err != nil {
			return nil, err
		}
		if within(values, wanted) && within(wanted, values) && within(termsOf(predicate), termsOf(expr.And(given))) && (found == nil || found[0].Predicate != "") {
			found = []*catalog.Index{key}
		}
	}
	if found == nil {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return found, nil
}

func termsOf(condition *expr.Expr) []*expr.Expr {
	if condition.Op == expr.OpAnd {
		return condition.Args
	} else if condition == expr.True {
		return nil
	}
	return []*expr.Expr{condition}
}

func (b *Binder) keyParts(table *catalog.Table, key *catalog.Index, row []expr.Column) (values []*expr.Expr, predicate *expr.Expr, err error) {
	values, err = parse.Map(key.Keys, func(part catalog.IndexKey) (*expr.Expr, error) {
		if place := table.Position(part.Column); place >= 0 {
			return row[place].Ref(), nil
		}
		return b.storedExpression(&table.Header, row, part.Expression, key.OfColumns)
	})
	predicate = expr.True
	if err == nil && key.Predicate != "" {
		predicate, err = b.storedExpression(&table.Header, row, key.Predicate, key.OfColumns)
	}
	return values, predicate, err
}

func (u *upserter) keyOf(key *catalog.Index, row []expr.Column) (rowKey, error) {
	values, counts, err := u.keyParts(u.table, key, row)
	if err != nil {
		return rowKey{}, err
	} else if counts != expr.True {
		counts = expr.Coalesce(types.Bool, counts, expr.False)
	}
	for _, value := range values {
		if err := checkOrdered(value.Type, "an equality", parse.Nowhere); err != nil {
			return rowKey{}, err
		} else if !key.NullsEqual {
			counts = expr.And(counts, expr.Not(expr.IsNull(value)))
		}
	}
	return rowKey{values, counts}, nil
}

// match returns a proposed row's key, and the condition that a stored row has it too.
func (u *upserter) match(key *catalog.Index, storedRow []expr.Column) (proposed rowKey, condition *expr.Expr, err error) {
	if proposed, err = u.keyOf(key, u.proposed); err != nil {
		return proposed, nil, err
	}
	stored, err := u.keyOf(key, storedRow)
	if key.Predicate != "" {
		condition = expr.And(stored.counts, proposed.counts)
	}
	for i, value := range stored.values {
		if key.NullsEqual {
			condition = expr.And(condition, expr.NotDistinct(value, proposed.values[i]))
		} else {
			condition = expr.And(condition, expr.Compare(vector.Equal, value, proposed.values[i]))
		}
	}
	return proposed, condition, err
}

// amongEqual extends each row with a function of those that have its key, and the same further columns.
func (u *upserter) amongEqual(rows plan.Node, key rowKey, call plan.WindowCall, further ...expr.Column) (*plan.Window, *expr.Expr) {
	rows, partition := u.extend(rows, append(slices.Clone(key.values), key.counts))
	call.Output, call.Frame = u.ids.Column("repeats", types.Int8), defaultFrame
	return &plan.Window{Unary: plan.Over(rows), Partition: append(partition, further...), Calls: []plan.WindowCall{call}}, call.Output.Ref()
}

func (u *upserter) inOrder() []plan.SortKey { return []plan.SortKey{{Column: u.ordinal}} }

// skipConflicts is DO NOTHING. It keeps the rows whose keys are neither stored nor proposed earlier.
func (u *upserter) skipConflicts(rows plan.Node, keys []*catalog.Index) (*relation, error) {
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
	for _, key := range proposed {
		numbered, number := u.amongEqual(rows, key, plan.WindowCall{Func: plan.RowNumber})
		numbered.Order = u.inOrder()
		rows = u.filter(numbered, expr.Or(expr.Not(key.counts), expr.Compare(vector.Equal, number, expr.Int(types.Int8, 1))))
	}
	u.visible = u.item.sources
	return u.apply("INSERT", rows, change{row: refs(u.proposed), order: u.ordinal})
}

// updateConflicts is DO UPDATE.
func (u *upserter) updateConflicts(rows plan.Node, key *catalog.Index, n *pg.OnConflictClause) (*relation, error) {
	excluded, _ := u.newSource("excluded", nil, catalog.Names(u.table.Columns), u.proposed) // only an alias can be wrong
	u.visible = append(slices.Clone(u.item.sources), excluded)
	proposed, condition, err := u.match(key, u.item.node.Columns()[:len(u.proposed)])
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
	rows = &plan.Join{Kind: plan.RightJoin, Left: u.item.node, Right: rows, Condition: condition}
	if wanted != nil {
		rows = u.filter(rows, expr.Case(types.Bool, inserts, expr.True, wanted))
	}
	counted, times := u.amongEqual(rows, proposed, plan.WindowCall{Aggregate: function.Aggregates.Must("count")}, u.rowID)
	once := expr.Case(types.Bool, proposed.counts, internalCall("upserted_once", types.Bool, times), expr.True)
	for place, value := range values {
		values[place] = expr.Case(value.Type, inserts, u.proposed[place].Ref(), value)
	}
	rows = u.supply(u.filter(counted, once), values...)
	u.visible = u.item.sources
	return u.apply("INSERT", rows, change{row: values, replaces: u.rowID.Ref(), order: u.ordinal})
}

package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// write is an INSERT, UPDATE, DELETE or MERGE, as the other parts of its statement see it.
type write struct {
	*plan.Write
	command string
	// targets are the places where it reads its table.
	targets []*target
}

func withOf(tree *pg.Node) *pg.WithClause {
	return cmp.Or(tree.GetSelectStmt().GetWithClause(), tree.GetInsertStmt().GetWithClause(), tree.GetUpdateStmt().GetWithClause(),
		tree.GetDeleteStmt().GetWithClause(), tree.GetMergeStmt().GetWithClause())
}

func isWrite(tree *pg.Node) bool {
	return tree.GetInsertStmt() != nil || tree.GetUpdateStmt() != nil || tree.GetDeleteStmt() != nil || tree.GetMergeStmt() != nil
}

func (b *Binder) writeStatement(tree *pg.Node) (*statement.Statement, error) {
	b.topWith = withOf(tree)
	rel, err := b.newScope(nil).write(tree)
	if err != nil {
		return nil, err
	}
	root, returned := rel.node, rel.columns[:len(rel.names)]
	if len(rel.columns) > len(returned) {
		root = plan.Keep(sorted(root, []plan.SortKey{{Column: rel.columns[len(returned)]}}), returned)
	}
	bound := b.counted(rel.write, root)
	if len(returned) > 0 {
		bound.Columns = b.resultColumns(returned, rel.names)
	}
	return bound, nil
}

// counted returns a statement whose tag counts the rows of a write.
func (b *Binder) counted(w *write, root plan.Node) *statement.Statement {
	w.Counted = true
	bound := statement.New(w.command, b.step(root))
	bound.Count, bound.Command = statement.RowsWritten, w.command
	if w.command == "INSERT" {
		bound.Tag += " 0" // where PostgreSQL once gave the row's OID
	}
	return bound
}

// write binds a statement that writes. The relation has the columns of its RETURNING, and then any that orders them.
func (s *scope) write(tree *pg.Node) (*relation, error) {
	return s.with(withOf(tree), func(s *scope) (*relation, error) {
		switch n := tree.Node.(type) {
		case *pg.Node_InsertStmt:
			if n.InsertStmt.OnConflictClause != nil {
				return s.upsert(n.InsertStmt)
			}
			return s.insert(n.InsertStmt)
		case *pg.Node_UpdateStmt:
			return s.update(n.UpdateStmt)
		case *pg.Node_DeleteStmt:
			return s.delete(n.DeleteStmt)
		}
		return s.merge(tree.GetMergeStmt())
	})
}

// change is what a write does for each of its rows.
type change struct {
	// row has a value for each of the table's columns, or none if nothing is stored.
	row []*expr.Expr
	// replaces, unless nil, is the id of the row to delete.
	replaces *expr.Expr
	returned []*expr.Expr
	// old is the row that is replaced, and arbiters are the keys on which an upsert has looked for it.
	old      []*expr.Expr
	arbiters []tableKey
	// order, unless its ID is zero, is the column that has the rows' order.
	order expr.Column
}

// store plans the Write that makes a change for each of some rows.
func (in *inserter) store(command string, rows plan.Node, c change) (_ *relation, err error) {
	w := &write{Write: &plan.Write{Table: in.table, Returns: len(c.returned) > 0}, command: command}
	w.Stamp(in.stamp)
	if rows, err = in.policeNewRows(command, rows, &c); err != nil {
		return nil, err
	}
	if rows, err = in.leaveViews(rows, &c); err != nil {
		return nil, err
	}
	// A sorted table takes its rows in another order than the client expects them back.
	reorders := w.Returns && len(in.table.SortBy) > 0 && command == "INSERT"
	if reorders && c.order.ID == 0 {
		rows, c.order = in.numbered(rows)
	}
	values := slices.Concat(c.row, c.returned)
	if c.replaces != nil {
		values = append(values, c.replaces)
	}
	if c.order.ID != 0 {
		values = append(values, c.order.Ref())
	}
	own, referring := in.keysOf(in.table)
	if own == nil && referring == nil {
		c.old = nil
	}
	values = append(values, c.old...)
	in.passMatched(rows)
	input := in.project(rows, values, slices.Concat(catalog.Names(in.table.Columns)[:len(c.row)], in.returned, []string{catalog.RowID.Name}))
	rest, old := slices.Clone(input.Output[:len(values)-len(c.old)]), input.Output[len(values)-len(c.old):]
	w.Row, w.Returning, rest = rest[:len(c.row):len(c.row)], slices.Clip(rest[len(c.row):][:len(c.returned)]), rest[len(c.row)+len(c.returned):]
	if c.replaces != nil {
		w.Replaces, rest = rest[0], rest[1:]
	}
	if reorders {
		w.Returning = append(w.Returning, rest[0])
	}
	if len(w.Row) > 0 {
		w.Checks, err = in.writeChecks(in.table, w.Row)
	}
	if err == nil {
		err = in.claim(w, c, old, own, referring)
	}
	err = cmp.Or(err, in.feed(w.Write, input, rest))
	return &relation{node: w.Write, columns: slices.Clone(w.Returning), names: in.returned, write: w}, err
}

// feed gives a Write its input, which each node orders by the table's sort_by, or else by some columns.
// It puts the row of a partition in the order of its root's columns, which is that of its blocks.
func (b *Binder) feed(w *plan.Write, input plan.Node, order []expr.Column) (err error) {
	if len(w.Row) > 0 && w.Table.Parent != nil {
		w.Table, w.Declared = w.Table.InStoredOrder()
		w.Row = pick(w.Row, w.Declared)
	}
	if len(w.Row) > 0 {
		w.KeyExpressions, err = b.keyExpressions(w.Table, &w.Table.Root().Partitioning, w.Row)
	}
	if len(w.Row) > 0 && len(w.Table.SortBy) > 0 {
		order = pick(w.Row, w.Table.SortBy)
	}
	if len(order) > 0 {
		input = &plan.Sort{Unary: plan.Over(input), Keys: sortKeys(order, make([]direction, len(order))), Local: true}
	}
	w.Input = input
	return err
}

// numbered extends rows with a column that rises as they arrive.
func (b *Binder) numbered(rows plan.Node) (plan.Node, expr.Column) {
	numbered := &plan.Ordinality{Unary: plan.Over(rows), Number: b.ids.Column("ordinal", types.Int8)}
	return numbered, numbered.Number
}

// returning binds RETURNING where the target's name stands for its new row, whose values are the given columns.
func (in *inserter) returning(targets []*pg.Node, target *source, row []expr.Column) ([]*expr.Expr, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	if len(row) > 0 {
		target.padding, target.stored, target.written = nil, in.named(), true
	}
	for i, column := range row {
		described := in.named().Describe().Columns[i]
		in.setCollation(column, derivation{name: described.Collation})
		target.fields[i].value, in.owners[column.ID] = in.as(column.Ref(), described.Declared()), in.scope
	}
	in.needSelectIfRead(in.named(), target)
	list, err := in.selectList(inReturning, targets)
	if err != nil {
		return nil, err
	} else if len(list.values) == 0 {
		return nil, sqlerr.At(parse.Location(targets[0]), sqlerr.SyntaxError, "RETURNING must have at least one column")
	}
	in.returned = list.names
	return parse.Map(list.values, in.typed)
}

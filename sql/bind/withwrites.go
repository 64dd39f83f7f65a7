package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A write inside WITH is a producer that must finish, whether or not its rows are read. All the
// writes of a statement read one snapshot. Where two would change one row, the one that runs first does.

func (c *cte) bindWrite() (*relation, error) {
	if c.clause.syntax != c.home.topWith {
		return nil, sqlerr.At(c.Location, sqlerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level")
	} else if c.started {
		return nil, sqlerr.At(c.Location, sqlerr.InvalidRecursion, `recursive query "%s" must not contain data-modifying statements`, c.Ctename)
	}
	c.started = true
	rel, err := c.home.write(c.Ctequery)
	if err != nil {
		return nil, err
	}
	rel.columns = rel.columns[:len(rel.names)]
	return rel, c.finishPlain(rel)
}

// sequenceWrites returns a statement's body after all its writes. They run in PostgreSQL's order:
// those whose rows are read, then the statement's own, and then the others, last first.
func (s *scope) sequenceWrites(clause *withClause, body *relation) *relation {
	var read, unread []*cte
	for _, c := range clause.bound {
		if c.rows.write != nil && c.read {
			read = append(read, c)
		} else if c.rows.write != nil {
			unread = slices.Insert(unread, 0, c)
		}
	}
	if len(read)+len(unread) == 0 {
		return body
	}
	if w := body.write; w != nil {
		own := &cte{CommonTableExpr: &pg.CommonTableExpr{Ctename: w.Table.Name.Name}, rows: body, shared: s.ids.Shared()}
		unread = slices.Insert(unread, 0, own)
		body = s.sharedScan(own.shared, own.Ctename, own.rows.columns, columnNames(own.rows.columns))
		body.names, body.write = own.rows.names, w
	}
	sequence, order := &plan.FinishFirst{Last: body.node}, slices.Concat(read, unread)
	for i, c := range order {
		s.avoidEarlierWrites(c.rows.write, order[:i])
		sequence.Before = append(sequence.Before, &plan.SharedScan{Shared: c.shared, Name: c.Ctename})
	}
	body.node = sequence
	for _, c := range slices.Backward(unread) {
		body.node = c.around(body.node)
	}
	return body
}

// avoidEarlierWrites has a write see its table as PostgreSQL's would after the statement's earlier ones. UPDATE and
// DELETE pass over the rows that those have changed, and MERGE fails at one. An upsert conflicts with the new rows, and not the old.
func (s *scope) avoidEarlierWrites(w *write, earlier []*cte) {
	for _, c := range earlier {
		other := c.rows.write
		if other.Table.Root().ID != w.Table.Root().ID {
			continue
		}
		for _, t := range w.targets {
			if other.Replaces.ID != 0 {
				s.withoutRemoved(t, c, w.command == "MERGE")
			}
			if w.command == "INSERT" && len(other.Row) > 0 {
				s.withAdded(t, c)
			}
		}
	}
}

// readWritten returns a reader of some columns of a write's input, which the write then passes on.
func (s *scope) readWritten(c *cte, columns ...expr.Column) *relation {
	w := c.rows.write
	w.Returns = true
	for _, column := range columns {
		if plan.Position(w.Returning, column.ID) < 0 {
			w.Returning = append(w.Returning, column)
		}
	}
	return s.sharedScan(c.shared, c.Ctename, columns, columnNames(columns))
}

func isComplemented(id *expr.Expr) *expr.Expr {
	return expr.Compare(vector.Less, id, expr.Int(id.Type, 0))
}

func complemented(id *expr.Expr) *expr.Expr {
	return expr.Call(function.Scalars.Must("~", types.Int8), types.Int8, id)
}

func (s *scope) withoutRemoved(t *target, c *cte, fails bool) {
	removed := s.readWritten(c, c.rows.write.Replaces)
	id, own := removed.columns[0].Ref(), &t.Values[len(t.Values)-1]
	join := &plan.Join{Kind: plan.AntiJoin, Left: t.Input, Right: removed.node}
	join.Condition = expr.Compare(vector.Equal, *own, expr.Case(id.Type, isComplemented(id), complemented(id), id))
	if fails {
		join.Kind, join.Mark = plan.MarkJoin, s.ids.Column("changed", types.Bool)
		*own = expr.Case(id.Type, join.Mark.Ref(), expr.Int(id.Type, catalog.ChangedRow), *own)
	}
	t.Input = join
}

func (s *scope) withAdded(t *target, c *cte) {
	other := c.rows.write
	columns := slices.Clone(other.Row)
	if other.Replaces.ID != 0 {
		columns = append(columns, other.Replaces)
	}
	added := s.readWritten(c, columns...)
	if other.Replaces.ID != 0 {
		id := added.columns[len(other.Row)].Ref()
		added.node = s.filter(added.node, expr.Or(expr.IsNull(id), expr.Not(isComplemented(id))))
	}
	var values []*expr.Expr
	for _, column := range t.table.Columns {
		values = append(values, added.columns[other.Table.Position(column.ID)].Ref())
	}
	values = append(values, expr.Int(catalog.RowID.Type, catalog.ChangedRow))
	union := &plan.Union{Branches: []plan.Node{s.project(t.Input, t.Values, nil), s.project(added.node, values, nil)}}
	for _, column := range t.Output {
		union.Output = append(union.Output, s.ids.Column(column.Name, column.Type))
	}
	t.Input, t.Values = union, refs(union.Output)
}

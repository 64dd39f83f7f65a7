package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Rows is the rows that a statement which defines a table gives it, or must test.
type Rows struct {
	*scope
	node plan.Node
	// values computes each of the table's columns from node.
	values []*expr.Expr
}

// RowsOf returns a table's rows, which a need entitles the statement to.
func (b *Binder) RowsOf(table *catalog.Table, contents *catalog.Contents, need access.Need) *Rows {
	rel := b.scan(&plan.Stored{Table: table, Contents: contents}, need)
	return &Rows{b.rowScope(&table.Header, rel.columns), rel.node, refs(rel.columns)}
}

// RowsOfQuery returns the rows of CREATE TABLE AS, and their columns.
func (b *Binder) RowsOfQuery(query *pg.SelectStmt) (*Rows, []catalog.Column, error) {
	b.topWith = query.WithClause
	s := b.newScope(nil)
	rel, err := s.query(query)
	if err != nil {
		return nil, nil, err
	}
	columns, err := b.storedColumns(rel)
	return &Rows{s, rel.node, refs(rel.columns)}, columns, err
}

// ColumnsOfQuery is RowsOfQuery for one that is not run, and so needs no privilege.
func (b *Binder) ColumnsOfQuery(query *pg.SelectStmt) ([]catalog.Column, error) {
	needs := b.needs
	_, columns, err := b.RowsOfQuery(query)
	b.needs = needs
	return columns, err
}

// Refresh returns the step that fills a materialized view. Its query is its owner's,
// and sees and does no more than the owner could, whoever has the need to fill it.
func (b *Binder) Refresh(view *catalog.Table, owner catalog.ID, need access.Need) (*statement.Query, error) {
	own := newBinder(b.stmt, b.Host.As(owner))
	rel, err := own.expandView(view.AsView())
	if err != nil {
		return nil, err
	}
	step, err := (&Rows{own.newScope(nil), rel.node, refs(rel.columns)}).Store(view, need)
	step.Role, b.needs = owner, append(b.needs, own.needs...)
	return step, err
}

// Drop takes a column away.
func (r *Rows) Drop(place int) { r.values = slices.Delete(r.values, place, place+1) }

// Arrange puts the columns in another order.
func (r *Rows) Arrange(places []int) { r.values = pick(r.values, places) }

// Add appends a column that has its default. It reports whether that has one value for all the rows.
func (r *Rows) Add(column catalog.Column) (constant bool, _ error) {
	value, err := r.storedDefault(column)
	r.values = append(r.values, value)
	if err != nil || value.IsVolatile() || column.IsComputed() {
		return false, err
	} else if value.Op != expr.OpChecked {
		return true, nil
	}
	_, broken := expr.EvalConstant(r.Env, value) // a domain's check fails only if there is a row
	return broken == nil, nil
}

// Fill evaluates such a value.
func (r *Rows) Fill(place int) (types.Value, error) {
	value, err := expr.EvalConstant(r.Env, r.values[place])
	r.values[place] = expr.Const(r.values[place].Type, value)
	return value, err
}

// Convert gives a column's values another type, by a USING expression unless that is nil.
func (r *Rows) Convert(place int, to catalog.Column, using *pg.Node) (err error) {
	value := r.values[place]
	if using != nil {
		if value, err = r.exprIn(inTransform, using); err != nil {
			return err
		}
	}
	if !coercible(value.Type, to.Type, cast.Assignment) {
		return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, to.Name, to.Type.Base()).
			WithHint(`You might need to specify "USING %s::%s".`, to.Name, to.Type)
	}
	r.values[place], err = r.convert(value, to.Declared())
	return err
}

// Generate computes some of a table's generated columns.
func (r *Rows) Generate(table *catalog.Table, wanted func(catalog.Column) bool) error {
	return r.compute(table, r.values, false, func(column catalog.Column, _ []int) bool { return wanted(column) })
}

// all returns a tree of its own that gives the values, since each step's plan is optimized in place.
func (r *Rows) all(table *catalog.Table) *plan.Project {
	return r.project(plan.CopyTree(r.node), r.values, catalog.Names(table.Columns))
}

// Store returns the step that writes the rows to a table, and holds them to its constraints.
func (r *Rows) Store(table *catalog.Table, need access.Need) (*statement.Query, error) {
	input := r.all(table)
	w := &plan.Write{Table: table, Row: slices.Clone(input.Output), Counted: true}
	w.Stamp(need)
	var err error
	w.Checks, err = r.writeChecks(table, w.Row)
	return r.step(w), cmp.Or(err, r.feed(w, input, nil))
}

// RequireNotNull returns the step that fails if a column is null in some row.
func (r *Rows) RequireNotNull(table *catalog.Table, place int) *statement.Query {
	rows := r.all(table)
	return r.refuse(rows, expr.IsNull(rows.Output[place].Ref()),
		sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, table.Columns[place].Name, table.Name.Name))
}

// RequireCheck returns the step that fails if some row breaks a CHECK.
func (r *Rows) RequireCheck(table *catalog.Table, check catalog.Constraint) (*statement.Query, error) {
	rows := r.all(table)
	condition, err := r.check(table, rows.Output, check)
	if err != nil {
		return nil, err
	}
	return r.refuse(rows, expr.Not(condition),
		sqlerr.New(sqlerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, check.Name, table.Name.Name)), nil
}

func (r *Rows) refuse(rows plan.Node, wrong *expr.Expr, violation *sqlerr.Error) *statement.Query {
	first := &plan.Limit{Unary: plan.Over(r.filter(rows, wrong)), Count: expr.Int(types.Int8, 1)}
	step := r.step(plan.Keep(first, nil))
	step.Violation = violation
	return step
}

// CheckExpressions fails unless a table's checks, and those of its partitions, suit the types that its columns have.
func (b *Binder) CheckExpressions(table *catalog.Table) error {
	_, err := b.writeChecks(table, b.newColumns(table.Columns))
	return err
}

// CheckDefault fails unless a column's default suits its type.
func (b *Binder) CheckDefault(column catalog.Column) error {
	_, err := b.storedDefault(column)
	return err
}

// SameExpression reports whether stored expressions of two tables mean the same of columns with the same names.
func (b *Binder) SameExpression(x *catalog.Header, ofX Expression, y *catalog.Header, ofY Expression) bool {
	row := b.newColumns(x.Columns)
	namesakes := make([]expr.Column, len(y.Columns))
	for i, column := range y.Columns {
		place := x.Find(column.Name)
		if place < 0 {
			return false
		}
		namesakes[i] = row[place]
	}
	first, firstErr := b.storedExpression(x, row, ofX.Text, ofX.Reads)
	second, secondErr := b.storedExpression(y, namesakes, ofY.Text, ofY.Reads)
	return firstErr == nil && secondErr == nil && b.same(first, second)
}

// BoundValue evaluates one value of a partition's bound.
func (b *Binder) BoundValue(key catalog.Column, node *pg.Node) (types.Value, error) {
	return b.evaluate(node, "partition bound expression", func(e *expr.Expr) (*expr.Expr, error) {
		if !coercible(e.Type, key.Type, cast.Assignment) {
			return nil, sqlerr.At(parse.Location(node), sqlerr.DatatypeMismatch, `specified value cannot be cast to type %s for column "%s"`, key.Type, key.Name)
		}
		return b.convert(e, key.Declared())
	})
}

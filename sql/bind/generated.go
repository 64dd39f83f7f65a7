package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func isComputed(column catalog.Column) bool { return column.Generation == catalog.Computed }

// generate binds GENERATED ALWAYS AS (...) STORED, once all of a table's columns have their ids.
func (b *binder) generate(table *catalog.Table, n *pg.Constraint) error {
	column := &table.Columns[columnPosition(table.Columns, lastWord(n.Keys))]
	stored, err := b.restateImmutable(&table.Header, n.RawExpr, b.parenthesized(n.Location), column, "generation expression")
	if err != nil {
		return err
	}
	for _, id := range stored.columns {
		if read := table.Columns[columnWithID(table.Columns, id)]; isComputed(read) {
			return errorAt(location(n.RawExpr), sqlerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, read.Name)
		}
	}
	column.Default, column.Uses = stored.text, stored.uses
	return nil
}

// restateImmutable is restate for a new expression whose value must depend on the row alone.
func (b *binder) restateImmutable(table *catalog.Header, syntax *pg.Node, text string, target *catalog.Column, what string) (restated, error) {
	defer b.store()()
	e, err := b.rowScope(table, b.newColumns(table.Columns)).exprIn(clause{name: what + "s", noSubqueries: true}, syntax)
	if err != nil {
		return restated{}, err
	}
	if len(b.schedule([]*expr.Expr{e})) > 0 || e.Volatility() != function.Immutable {
		return restated{}, sqlerr.New(sqlerr.InvalidObjectDefinition, "%s is not immutable", what)
	}
	return b.restate(table, text, table.Columns, target)
}

// overRow binds stored text in which a table's columns stand for the values of a row.
func (b *binder) overRow(table *catalog.Header, row []*expr.Expr, text string) (*expr.Expr, error) {
	_, syntax, err := parseExpression(text)
	if err != nil {
		return nil, err
	}
	s := b.rowScope(table, b.newColumns(table.Columns))
	for i, value := range row {
		s.visible[0].fields[i].value = value
	}
	needs := len(b.needs)
	e, err := s.exprIn(inCheck, syntax)
	b.needs = b.needs[:needs] // it is the table that reads the row, and not the user
	return e, unlocated(err)
}

// compute fills in, from the others, the values of those of a row's generated columns that are stale. Unless the row
// is certain to be written their operands and values are hidden from folding, which would raise an error that no row meets.
func (b *binder) compute(table *catalog.Table, row []*expr.Expr, certain bool, stale func(catalog.Column) bool) (err error) {
	due := func(column catalog.Column) bool { return isComputed(column) && stale(column) }
	if !slices.ContainsFunc(table.Columns, due) {
		return nil
	}
	hide := func(value *expr.Expr) *expr.Expr {
		if certain {
			return value
		}
		return expr.Case(value.Type, internalCall("for_each_row", types.Bool), value, expr.Null(value.Type))
	}
	operands := make([]*expr.Expr, len(row))
	for place, value := range row {
		row[place] = b.once(value)
		operands[place] = hide(row[place])
	}
	for place, column := range table.Columns {
		if !due(column) {
			continue
		}
		if row[place], err = b.overRow(&table.Header, operands, column.Default); err == nil {
			if row[place].Type != types.Unknown {
				row[place] = hide(row[place])
			}
			row[place], err = b.assign(row[place], column, "generation expression")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// computedFrom returns the first generated column that reads another, or nil.
func (b *binder) computedFrom(table *catalog.Table, read catalog.ColumnID) (*catalog.Column, error) {
	for i, column := range table.Columns {
		if isComputed(column) {
			if stored, err := b.restate(&table.Header, column.Default, table.Columns, &column); err != nil || slices.Contains(stored.columns, read) {
				return &table.Columns[i], err
			}
		}
	}
	return nil, nil
}

// overridden returns the value that an INSERT stores in place of the one that it gives, where nil is the default.
func (in *inserter) overridden(column catalog.Column, value *expr.Expr) (*expr.Expr, error) {
	refusal := sqlerr.New(sqlerr.GeneratedAlways, `cannot insert a non-DEFAULT value into column "%s"`, column.Name)
	switch {
	case value == nil:
	case isComputed(column):
		return nil, refusal.WithDetail(`Column "%s" is a generated column.`, column.Name)
	case in.overriding == pg.OverridingKind_OVERRIDING_USER_VALUE:
		return nil, nil
	case column.Generation == catalog.IdentityAlways && in.overriding != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
		return nil, refusal.WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, column.Name).
			WithHint("Use OVERRIDING SYSTEM VALUE to override.")
	}
	return value, nil
}

// copiedTargets returns the columns of a COPY, which leaves out those that are generated.
func copiedTargets(table *catalog.Header, targets []*pg.ResTarget) (all []*pg.ResTarget, _ error) {
	for _, column := range table.Columns {
		if !isComputed(column) {
			all = append(all, &pg.ResTarget{Name: column.Name, Location: nowhere})
		} else if slices.ContainsFunc(targets, func(target *pg.ResTarget) bool { return target.Name == column.Name }) {
			return nil, sqlerr.New(sqlerr.InvalidColumnReference, `column "%s" is a generated column`, column.Name).
				WithDetail("Generated columns cannot be used in COPY.")
		}
	}
	if len(targets) > 0 {
		return targets, nil
	}
	return all, nil
}

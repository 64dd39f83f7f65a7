package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// compute fills in, from the others, the values of those of a row's generated columns that are stale, given the places that each reads.
// Unless the row is certain to be written their operands and values are hidden from folding, which would raise an error that no row meets.
func (b *Binder) compute(table *catalog.Table, row []*expr.Expr, certain bool, stale func(column catalog.Column, reads []int) bool) error {
	if !slices.ContainsFunc(table.Columns, catalog.Column.IsComputed) {
		return nil
	}
	hide := func(value *expr.Expr) *expr.Expr {
		if certain || value.Type == types.Unknown {
			return value
		}
		return expr.Case(value.Type, internalCall("for_each_row", types.Bool), value, expr.Null(value.Type))
	}
	columns, operands := b.newColumns(table.Columns), map[expr.ColumnID]*expr.Expr{}
	for place, column := range table.Columns {
		if !column.IsComputed() {
			continue
		}
		value, err := b.storedExpression(&table.Header, columns, column.Default, column.Reads)
		if err != nil {
			return err
		}
		reads := placesRead(value, columns)
		if !stale(column, reads) {
			continue
		}
		for _, read := range reads {
			row[read] = b.once(row[read])
			operands[columns[read].ID] = hide(row[read])
		}
		if row[place], err = b.assign(hide(value.Substitute(operands)), column, "generation expression"); err != nil {
			return err
		}
	}
	return nil
}

// overridden returns the value that an INSERT stores in place of the one that it gives, where nil is the default.
func (in *inserter) overridden(column catalog.Column, value *expr.Expr) (*expr.Expr, error) {
	refusal := sqlerr.New(sqlerr.GeneratedAlways, `cannot insert a non-DEFAULT value into column "%s"`, column.Name)
	switch {
	case value == nil:
	case column.IsComputed():
		return nil, refusal.WithDetail(`Column "%s" is a generated column.`, column.Name)
	case in.overriding == pg.OverridingKind_OVERRIDING_USER_VALUE:
		return nil, nil
	case column.Generated == catalog.IdentityAlways && in.overriding != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
		return nil, refusal.WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, column.Name).
			WithHint("Use OVERRIDING SYSTEM VALUE to override.")
	}
	return value, nil
}

// copiedTargets returns the columns of a COPY, which leaves out those that are generated.
func copiedTargets(table *catalog.Header, targets []*pg.ResTarget) (all []*pg.ResTarget, _ error) {
	for _, column := range table.Columns {
		if !column.IsComputed() {
			all = append(all, &pg.ResTarget{Name: column.Name, Location: parse.Nowhere})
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

func placesRead(e *expr.Expr, row []expr.Column) (places []int) {
	read := e.Columns()
	for place, column := range row {
		if read.Has(column.ID) {
			places = append(places, place)
		}
	}
	return places
}

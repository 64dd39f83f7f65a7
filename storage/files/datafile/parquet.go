package datafile

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// groupFeed has a morsel for each row group of a Parquet file.
type groupFeed struct {
	file   *parquetfile.File
	wanted []tabular.Wanted
	keep   func(Bounds) bool
	next   int

	env       *function.Env
	positions []int
	// asJSON marks the columns that first become JSON. Casts then take them from stored to what is wanted.
	asJSON []bool
	stored []expr.Column
	casts  []*expr.Expr
}

func (f *File) groupFeed(env *function.Env, wanted []tabular.Wanted, keep func(Bounds) bool) (plan.Feed, error) {
	g := &groupFeed{file: f.parquet, wanted: wanted, keep: keep, env: env}
	// Widening keeps a value whatever the session's zone and digits.
	if !slices.ContainsFunc(wanted, func(column tabular.Wanted) bool { return !column.Guessed }) {
		g.env = function.NewEnv(env.Context)
	}
	for i, column := range wanted {
		stored := expr.Column{ID: expr.ColumnID(i + 1), Type: f.parquet.Columns()[column.Position].Type}
		asJSON := IsJSON(column.Type) && !IsJSON(stored.Type) && (column.Guessed || stored.Type != types.Text)
		if asJSON {
			stored.Type = types.JSON
		}
		converted := convert(stored, column)
		if converted == nil {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, `%s: column "%s" is of type %s, not %s`, f.Name, column.Name, stored.Type.Format(), column.Type.Format())
		}
		g.positions, g.asJSON, g.stored, g.casts = append(g.positions, column.Position), append(g.asJSON, asJSON), append(g.stored, stored), append(g.casts, converted)
	}
	return g, nil
}

// convert returns nil if a stored column cannot become the wanted one.
func convert(stored expr.Column, wanted tabular.Wanted) *expr.Expr {
	from, to := stored.Type, wanted.Type
	if !wanted.Guessed {
		// What Parquet has no type for is written as text.
		if parses := from.Element() == types.Text && from.Array == parquetfile.IsList(to); !parses && !cast.Allowed(from, to, cast.Assignment) {
			return nil
		}
		return expr.Cast(stored.Ref(), to)
	}
	if wide, _ := tabular.Widen(from, to); wide != to {
		return nil
	}
	// A float's text has all its digits, and its cast to numeric only 15.
	if from != to && from.Element().Layout() == types.LayoutFloat64 {
		return expr.Cast(expr.Cast(stored.Ref(), types.Text), to)
	}
	return expr.Cast(stored.Ref(), to)
}

func (g *groupFeed) Next() (plan.Morsel, error) {
	for g.next < g.file.Groups() {
		group := g.next
		g.next++
		if g.keep(func(column int) (least, greatest types.Value) { return g.bounds(group, column) }) {
			return func(emit func(*vector.Batch) error) error { return g.read(group, emit) }, nil
		}
	}
	return nil, nil
}

func (g *groupFeed) bounds(group, column int) (least, greatest types.Value) {
	stored, wanted := g.stored[column].Type, g.wanted[column].Type
	if g.asJSON[column] || stored != wanted && (!stored.IsInteger() || !wanted.IsInteger()) {
		return types.Null, types.Null
	}
	return g.file.Bounds(group, g.positions[column])
}

func (g *groupFeed) read(group int, emit func(*vector.Batch) error) error {
	program := expr.Compile(g.env, g.casts, g.stored)
	return g.file.ReadGroup(group, g.positions, func(b *vector.Batch) error {
		for i, asJSON := range g.asJSON {
			if asJSON {
				b.Columns[i] = toJSON(g.env, b.Columns[i])
			}
		}
		columns, err := program.Eval(b)
		if err != nil {
			return err
		}
		return emit(&vector.Batch{Len: b.Len, Columns: columns})
	})
}

func toJSON(env *function.Env, values *vector.Vector) *vector.Vector {
	printer, out := codec.NewJSONPrinter(env, values.Type), vector.NewBuilder(types.JSON, nil)
	var text []byte
	for row := range values.Len {
		if values.IsNull(row) {
			out.AppendNull()
			continue
		}
		text = printer.Append(text[:0], values, row)
		out.AppendBytes(text)
	}
	return out.Vector()
}

package engine

import (
	"slices"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// explain gives the plan of the statement's last step in place of its rows. With ANALYZE it first takes every step, with all their effects.
func (x *Execution) explain(writes bool, emit Sink) error {
	last, planned := lastStep(x.Statement).(*statement.Query)
	if !planned {
		return sqlerr.Unsupported("EXPLAIN of a statement that has no plan")
	}
	options := x.Statement.Explain
	if options.Analyze {
		result := serializer{env: x.env, format: options.Serialize}
		if err := x.takeSteps(writes, result.push); err != nil {
			return err
		}
		x.ran.Printing, x.ran.Printed = result.elapsed, result.bytes
	} else if err := x.layOut(last); err != nil {
		return err
	}
	x.ran.Planning, x.ran.Settings = x.planning, x.planSettings()
	if !options.JSON {
		return EmitTexts(emit, x.ran.Text(x.env, options.Options))
	}
	document, err := x.ran.JSON(x.env, options.Options)
	if err != nil {
		return err
	}
	return emit(&vector.Batch{Len: 1, Columns: []*vector.Vector{vector.FromValues(types.JSON, types.Value{Bytes: document})}})
}

// layOut finds the plan that a step would start with.
func (x *Execution) layOut(step *statement.Query) error {
	env := new(*x.stepEnv(step.Role))
	env.Group = x.workloadGroup()
	err := x.optimize(env, step.Plan)
	if err == nil {
		x.ran, err = x.engine.Coordinator.Explain(env, step.Plan)
	}
	return err
}

// EmitTexts gives rows whose columns are all text.
func EmitTexts(emit Sink, columns ...[]string) error {
	batch := &vector.Batch{Len: len(columns[0])}
	for _, texts := range columns {
		column := vector.NewBuilder(types.Text, nil)
		for _, text := range texts {
			column.AppendString(text)
		}
		batch.Columns = append(batch.Columns, column.Vector())
	}
	return emit(batch)
}

// serializer prints rows as for a client, if it has a format, and keeps only their size and the time.
type serializer struct {
	env      *function.Env
	format   explain.RowFormat
	printers []*codec.Printer
	scratch  []byte
	bytes    int64
	elapsed  time.Duration
}

func (z *serializer) push(batch *vector.Batch) error {
	if z.format == "" {
		return nil
	}
	defer func(start time.Time) { z.elapsed += time.Since(start) }(time.Now())
	newPrinter := codec.NewPrinter
	if z.format == explain.BinaryRows {
		newPrinter = codec.NewBinaryPrinter
	}
	z.bytes += int64(batch.Len * (2 + 4*len(batch.Columns))) // a DataRow counts its values, and gives each one's length
	for i, column := range batch.Columns {
		if i == len(z.printers) {
			z.printers = append(z.printers, newPrinter(z.env, column.Type))
		}
		for row := range batch.Len {
			if !column.IsNull(row) {
				z.scratch = z.printers[i].Append(z.scratch[:0], column, row)
				z.bytes += int64(len(z.scratch))
			}
		}
	}
	return nil
}

// planSettings returns the settings that bear on a plan or its run, and are not at their defaults.
func (b *Backend) planSettings() map[string]string {
	changed, groups := map[string]string{}, []settings.Group{settings.Distribution, settings.Scanning, settings.Memory}
	for _, setting := range settings.All() {
		if slices.Contains(groups, setting.Group) || setting.Name == "search_path" || setting.Name == "snapshot_at" {
			if value, _ := b.Setting(setting.Name); value != setting.Default { // it is declared, so it has one
				changed[setting.Name] = value
			}
		}
	}
	return changed
}

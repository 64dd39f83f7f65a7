package follow

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/follow/mirror"
	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/value/types"
)

// writer gives a table the effect of a buffer. The table may have gained or lost columns since the changes were made.
type writer struct {
	target *engine.Applier
	table  *mirror.Object
	*layout
	// columns are those that it has now, each with its place in a row, or -1.
	columns []field
}

type field struct {
	source.Column
	place int
}

func (f field) of(r row) string {
	switch {
	case f.place >= 0:
		return r[f.place]
	case f.Missing != nil:
		return *f.Missing
	}
	return null
}

// write fails with errDiverged unless each row that is to be changed is there.
func write(target *engine.Applier, table *mirror.Object, b *buffer) error {
	w, effect := &writer{target: target, table: table, layout: b.layout}, b.effect()
	for _, c := range table.Sent() {
		w.columns = append(w.columns, field{c, slices.Index(b.numbers, c.Number)})
	}
	remove := w.deleteByKey
	if b.full {
		remove = w.deleteEqual
	}
	if len(effect.deleted) > 0 {
		if err := remove(effect.deleted); err != nil {
			return err
		}
	}
	if len(effect.updated) > 0 {
		if err := w.update(effect.updated); err != nil {
			return err
		}
	}
	if len(effect.inserted) > 0 {
		return w.insert(effect.inserted)
	}
	return nil
}

// input is the rows that a statement joins to its table, as an array of text for each column. It calls them o.
type input struct {
	entries []*entry
	arrays  []types.Value
}

// add returns the name of a new column.
func (in *input) add(value func(*entry) string) string {
	elements := make([]types.Value, len(in.entries))
	for i, e := range in.entries {
		elements[i].Bytes = value(e)
		if elements[i].Bytes == null || elements[i].Bytes == unchanged {
			elements[i] = types.Null
		}
	}
	in.arrays = append(in.arrays, types.List(elements).Value(types.Text))
	return "o.c" + strconv.Itoa(len(in.arrays))
}

// typed is add for a column of the table.
func (in *input) typed(f field, of func(*entry) row) string {
	return "CAST(" + in.add(func(e *entry) string { return f.of(of(e)) }) + " AS " + f.Type + ")"
}

func (in *input) from() string {
	parameters, names := make([]string, len(in.arrays)), make([]string, len(in.arrays))
	for i := range in.arrays {
		parameters[i], names[i] = "$"+strconv.Itoa(i+1), "c"+strconv.Itoa(i+1)
	}
	return "unnest(" + strings.Join(parameters, ", ") + ") o (" + strings.Join(names, ", ") + ")"
}

func (f field) stored() string { return "t." + text.QuoteIdentifier(f.Name) }

func oldRow(e *entry) row { return e.old }

// sameKey returns the condition that a stored row has the identity of one of the input's.
func (w *writer) sameKey(in *input, of func(*entry) row) (string, error) {
	var conditions []string
	for _, f := range w.columns {
		if slices.Contains(w.identity, f.place) {
			conditions = append(conditions, f.stored()+" = "+in.typed(f, of))
		}
	}
	if len(conditions) != len(w.identity) {
		return "", errDiverged
	}
	return strings.Join(conditions, " AND "), nil
}

func (w *writer) run(sql string, in *input, want int) error {
	rows, err := w.target.Run(sql, in.arrays...)
	if err == nil && rows != int64(want) {
		return fmt.Errorf("%w: %d rows were to be changed, and %d were found", errDiverged, want, rows)
	}
	return err
}

func (w *writer) deleteByKey(entries []*entry) error {
	in := &input{entries: entries}
	same, err := w.sameKey(in, oldRow)
	if err != nil {
		return err
	}
	return w.run("DELETE FROM "+w.table.SQL()+" t WHERE EXISTS (SELECT FROM "+in.from()+" WHERE "+same+")", in, len(entries))
}

// exactTypes are those whose values are the same if they are equal. Others, like 1.0 and 1.00, are compared as text.
var exactTypes = []types.Type{types.Bool, types.Int2, types.Int4, types.Int8, types.Text, types.Varchar, types.Bytea, types.UUID, types.Date, types.Timestamp, types.TimestampTZ}

// deleteEqual deletes, of the rows that are the same in every column, only as many as the source has.
func (w *writer) deleteEqual(entries []*entry) error {
	in, want, conditions := &input{entries: entries}, 0, []string{"true"}
	for _, f := range w.columns {
		stored, given := f.stored(), in.typed(f, oldRow)
		if !slices.ContainsFunc(exactTypes, func(t types.Type) bool { return t.OID() == f.TypeOID }) {
			stored, given = "CAST("+stored+` AS text) COLLATE "C"`, "CAST("+given+` AS text) COLLATE "C"`
		}
		operator := " = " // which lets the scan skip blocks
		if slices.ContainsFunc(entries, func(e *entry) bool { return f.of(e.old) == null }) {
			operator = " IS NOT DISTINCT FROM "
		}
		conditions = append(conditions, stored+operator+given)
	}
	ordinal := 0
	which := in.add(func(*entry) string {
		ordinal++
		return strconv.Itoa(ordinal)
	})
	copies := in.add(func(e *entry) string {
		want += e.removed
		return strconv.Itoa(e.removed)
	})
	return w.run(fmt.Sprintf(`DELETE FROM %[1]s WHERE ctid IN (SELECT id FROM (
		SELECT t.ctid AS id, row_number() OVER (PARTITION BY %[2]s) AS n, %[3]s::bigint AS copies FROM %[1]s t JOIN %[4]s ON %[5]s
		) equal WHERE n <= copies)`, w.table.SQL(), which, copies, in.from(), strings.Join(conditions, " AND ")), in, want)
}

// update keeps the stored values that the source has not sent, also in a row whose key changes.
func (w *writer) update(entries []*entry) error {
	in := &input{entries: entries}
	same, err := w.sameKey(in, func(e *entry) row { return e.origin.old })
	if err != nil {
		return err
	}
	var assignments []string
	for _, f := range w.columns {
		value := in.typed(f, func(e *entry) row { return e.row })
		isKept := func(e *entry) bool { return f.of(e.row) == unchanged }
		if slices.ContainsFunc(entries, isKept) {
			value = "CASE " + in.add(func(e *entry) string { return strconv.FormatBool(isKept(e)) }) + " WHEN 'true' THEN " + f.stored() + " ELSE " + value + " END"
		}
		assignments = append(assignments, text.QuoteIdentifier(f.Name)+" = "+value)
	}
	return w.run("UPDATE "+w.table.SQL()+" t SET "+strings.Join(assignments, ", ")+" FROM "+in.from()+" WHERE "+same, in, len(entries))
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

func (w *writer) insert(entries []*entry) error {
	data := bytes.NewBufferString(source.CopyPrefix)
	for _, e := range entries {
		for range e.added {
			for i, f := range w.columns {
				if i > 0 {
					data.WriteByte('\t')
				}
				if value := f.of(e.row); value == null {
					data.WriteString(`\N`)
				} else {
					_, _ = copyEscapes.WriteString(data, value) // a buffer does not fail
				}
			}
			data.WriteByte('\n')
		}
	}
	_, err := w.target.Copy(w.table.CopyFrom(), io.NopCloser(data))
	return err
}

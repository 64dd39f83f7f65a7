package frame

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Return evaluates the call's result, or one more of them if it returns a set.
func (f *Frame) Return(sql *SQL) error {
	to := f.Call.Result
	if !IsRow(to) {
		_, value, err := f.evaluate(sql, to)
		if err != nil {
			return err
		}
		return f.Give(*value)
	}
	d, err := f.Eval(sql, types.Unknown)
	switch {
	case err != nil:
		return err
	case d.Value.Null && f.results != nil && to.IsComposite():
		return f.giveRow(columnsOf(to), nil)
	case d.Value.Null || d.Type == to.Plain():
		value, err := f.convert(d, to)
		return cmp.Or(err, f.Give(value))
	case !IsRow(d.Type):
		return sqlerr.New(sqlerr.DatatypeMismatch, "cannot return non-composite value from function returning composite type")
	}
	return f.giveRow(d.Fields())
}

// Give returns a value of the call's result type.
func (f *Frame) Give(value types.Value) error {
	if f.results != nil {
		return f.results.add(value)
	}
	f.result = value
	return nil
}

func (f *Frame) giveRow(columns []function.Column, row []types.Value) error {
	to := f.Call.Result
	if to == types.Record {
		var encoded []byte
		for i, value := range row {
			encoded = types.AppendField(encoded, types.Field{Name: columns[i].Name, Type: columns[i].Type, Value: value})
		}
		return f.Give(types.Value{Bytes: string(encoded)})
	}
	if err := checkColumns("returned record type does not match expected record type", columns, columnsOf(to)); err != nil {
		return err
	}
	value, err := f.compose(to, columns, row)
	if err == nil && to.Domain != nil {
		value, err = f.convert(&Datum{to.Plain(), value}, to)
	}
	return cmp.Or(err, f.Give(value))
}

// checkColumns refuses a row that is not of just the wanted types.
func checkColumns(complaint string, given, wanted []function.Column) error {
	mismatch := func(detail string, args ...any) error {
		return sqlerr.New(sqlerr.DatatypeMismatch, "%s", complaint).WithDetail(detail, args...)
	}
	if len(given) != len(wanted) {
		return mismatch("Number of returned columns (%d) does not match expected column count (%d).", len(given), len(wanted))
	}
	for i, column := range given {
		if column.Type.OID() != wanted[i].Type.OID() {
			return mismatch("Returned type %s does not match expected type %s in column %d.", column.Type, wanted[i].Type, i+1)
		}
	}
	return nil
}

// ReturnOutputs makes the call's result, or one more of them, from the output parameters.
func (f *Frame) ReturnOutputs() error {
	outputs := f.Call.Outputs
	switch {
	case len(outputs) == 0:
		return f.Give(types.Value{})
	case len(outputs) == 1 && f.Call.Routine.Kind != catalog.Procedure:
		value, err := f.output(outputs[0])
		return cmp.Or(err, f.Give(value))
	}
	row, err := parse.Map(outputs, f.output)
	if err != nil {
		return err
	}
	return f.Give(encodeRow(f.Call.Result, row))
}

// output returns the value of an output parameter in its declared type, which that of a record is not.
func (f *Frame) output(slot int) (types.Value, error) {
	v := &f.Variables[slot]
	if !v.varies {
		return *v.Value(), nil
	}
	return f.convert(&Datum{v.Type, *v.Value()}, types.Record)
}

// ReturnRows adds the rows of a query to the call's results.
func (f *Frame) ReturnRows(rows *Rows) (err error) {
	const complaint = "structure of query does not match function result type"
	to := f.Call.Result
	if !IsRow(to) {
		err = checkColumns(complaint, rows.Columns, []function.Column{{Type: to.Plain()}})
	} else if to.IsComposite() {
		err = checkColumns(complaint, rows.Columns, columnsOf(to))
	}
	for err == nil && rows.Next() {
		if IsRow(to) {
			err = f.giveRow(rows.Columns, rows.Row())
		} else {
			var value types.Value
			value, err = f.convert(&Datum{rows.Columns[0].Type, rows.Row()[0]}, to)
			err = cmp.Or(err, f.Give(value))
		}
	}
	return cmp.Or(err, rows.Err())
}

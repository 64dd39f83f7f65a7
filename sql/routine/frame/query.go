package frame

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// The limits of a Query that are not numbers of rows.
const (
	// NoRows runs a statement to its end, and keeps nothing.
	NoRows  = 0
	AllRows = math.MaxInt64
)

// Request returns a statement of the body. It is bound with the values that the variables have then.
func (f *Frame) Request(sql *SQL) Request {
	request := Request{Statement: sql.Statement}
	if bind.SeesVariables(sql.Statement.Tree) || sql.Returns {
		request.Embedding = f.embedding(sql, func(slot int) *expr.Expr {
			v := &f.Variables[slot]
			return expr.Const(v.Type, *v.Value())
		})
	}
	return request
}

// Dynamic returns the statements of a text, in which $1 onwards are the arguments.
func Dynamic(ctx context.Context, text string, arguments []*Datum) ([]Request, error) {
	parsed, err := parse.SplitUntil(ctx, text)
	requests := make([]Request, len(parsed))
	for i, stmt := range parsed {
		requests[i].Statement = stmt
		if bind.SeesVariables(stmt.Tree) {
			requests[i].Embedding = &bind.Embedding{Names: numbered(len(arguments)), Value: func(slot int) *expr.Expr {
				if d := arguments[slot]; d.Type != types.Unknown {
					return expr.Const(d.Type, d.Value)
				}
				return expr.Const(types.Text, arguments[slot].Value)
			}}
		}
	}
	return requests, err
}

// numbered is the names of so many arguments.
type numbered int

func (numbered) Named([]string) (slot, used int) { return 0, 0 }

func (n numbered) Numbered(number int) (slot int, found bool) {
	return number - 1, number >= 1 && number <= int(n)
}

var errEnough = errors.New("the rest of the rows are not wanted")

// Query runs a statement, and keeps up to limit of its rows. A query is stopped once it has given those.
func (f *Frame) Query(request Request, limit int64) (*Rows, error) {
	defer f.refresh()
	rows, enough := f.newRows(nil), false
	sink := func(batch *vector.Batch) error {
		wanted := min(int64(batch.Len), limit-rows.count)
		if err := rows.addBatch(batch, int(wanted)); err != nil {
			return err
		}
		enough = limit != NoRows && rows.count == limit && rows.Statement.Count == statement.RowsReturned
		if enough {
			return errEnough
		}
		return nil
	}
	processed, err := f.Host.Run(request, func(bound *statement.Statement) (func(*vector.Batch) error, error) {
		rows.Statement = bound
		if bound.Columns != nil {
			rows.Columns = make([]function.Column, len(bound.Columns))
		}
		for i, column := range bound.Columns {
			rows.Columns[i] = function.Column{Name: column.Name, Type: column.Type}
		}
		if request.Check != nil {
			return sink, request.Check(bound)
		}
		return sink, nil
	})
	rows.Processed = processed
	if enough {
		rows.Processed, err = limit, f.Stopped()
	}
	if err != nil {
		rows.Close()
		return nil, err
	}
	return rows, nil
}

// Rows are those of a statement, or the results of a call. Beyond a batch of them they are spooled.
type Rows struct {
	// Columns is nil if the statement gives no rows.
	Columns   []function.Column
	Statement *statement.Statement
	// Processed counts the rows that the statement gave or wrote.
	Processed int64

	host  Host
	env   *function.Env
	count int64
	// values has the rows that are in memory, one after another, and bytes their size.
	values []types.Value
	bytes  int
	// held is how much of that the stack has been charged.
	held  int
	spool Spool

	read int64
	row  []types.Value
	err  error
}

func (f *Frame) newRows(columns []function.Column) *Rows {
	return &Rows{Columns: columns, host: f.Host, env: f.Env}
}

// maxRowsInMemory is in bytes.
const maxRowsInMemory = 1 << 20

func (r *Rows) add(row ...types.Value) error {
	r.count++
	r.values = append(r.values, row...)
	for _, value := range row {
		r.bytes += valueSize + len(value.Bytes)
	}
	if r.bytes-r.held < maxRowsInMemory {
		return nil
	}
	if r.spool == nil && r.held == 0 {
		r.spool = r.host.NewSpool(r.Columns)
	}
	if r.spool != nil {
		return r.flush()
	}
	grown := r.bytes - r.held
	r.held = r.bytes
	return r.host.Stack().hold(r.env, grown)
}

func (r *Rows) addBatch(batch *vector.Batch, rows int) error {
	row := make([]types.Value, len(batch.Columns))
	for i := range rows {
		for j, column := range batch.Columns {
			row[j] = column.Value(i)
		}
		if err := r.add(row...); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rows) flush() error {
	columns := make([]types.Type, len(r.Columns))
	for i, column := range r.Columns {
		columns[i] = column.Type
	}
	table := vector.NewTable(columns, nil)
	for batch := range slices.Chunk(r.values, vector.BatchSize*len(columns)) {
		table.Reset()
		for row := range slices.Chunk(batch, len(columns)) {
			table.AppendValues(row...)
		}
		if err := r.spool.Append(table.Batch()); err != nil {
			return err
		}
	}
	r.values, r.bytes = nil, 0
	return nil
}

// Next moves to the next row. It reports false at the end, and after an error.
func (r *Rows) Next() bool {
	if r.read == r.count || r.err != nil {
		return false
	}
	if r.spool != nil && r.read == 0 {
		r.err = r.flush()
	}
	if r.spool != nil && len(r.values) == 0 && r.err == nil {
		r.err = r.refill()
	}
	if r.err != nil {
		return false
	}
	r.read, r.row, r.values = r.read+1, r.values[:len(r.Columns)], r.values[len(r.Columns):]
	return true
}

func (r *Rows) refill() error {
	return r.spool.Read(r.read, min(r.read+vector.BatchSize, r.count), false, func(batch *vector.Batch) error {
		for row := range batch.Len {
			for _, column := range batch.Columns {
				r.values = append(r.values, column.Value(row))
			}
		}
		return nil
	})
}

// Row returns the values of the row that Next has moved to.
func (r *Rows) Row() []types.Value { return r.row }

// Err returns what has stopped Next, or nil.
func (r *Rows) Err() error { return r.err }

// Close frees the rows, which may be nil.
func (r *Rows) Close() {
	if r == nil {
		return
	}
	if r.spool != nil {
		r.spool.Free()
	} else if r.held > 0 {
		r.host.Stack().held -= r.held
	}
	r.spool, r.held = nil, 0
}

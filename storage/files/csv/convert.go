package csv

import (
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A batch is small enough for its text and fields to stay in the processor's cache.
const (
	batchBytes  = 256 << 10
	batchFields = 64 << 10
)

// converter turns a chunk into batches.
type converter struct {
	chunk    *chunk
	splitter *splitter
	parsers  []*codec.Parser
	builders []*vector.Builder
	checks   map[int]func(*vector.Vector) (int, error) // by column
	texts    []string                                  // of one column
	nulls    []bool

	first int // the batch's first row in the chunk
	// The batch is cut short at its earliest bad row, which is skipped or whose error is fault.
	batch    vector.Batch
	fault    error
	skipping bool
}

// convert is the chunk's morsel.
func (c *chunk) convert(emit func(*vector.Batch) error) error {
	defer c.account.Close()
	stride := min(vector.BatchSize, len(c.rows), 1+batchFields/(1+len(c.columns)))
	v := &converter{chunk: c, splitter: newSplitter(c, stride), texts: make([]string, stride), nulls: make([]bool, stride)}
	v.batch.Columns = make([]*vector.Vector, len(c.columns))
	newParser := codec.NewParser
	if c.binary {
		newParser = codec.NewBinaryParser
	}
	v.checks = map[int]func(*vector.Vector) (int, error){}
	for i, column := range c.columns {
		if column.NewCheck != nil {
			v.checks[i] = column.NewCheck()
		}
		v.parsers = append(v.parsers, newParser(c.env, column.Type))
		v.builders = append(v.builders, vector.NewBuilder(column.Type, c.account))
	}
	// Rows after a skipped one are split again, so batches shrink where bad rows crowd.
	for limit := stride; v.first < len(c.rows); limit = min(stride, 2*v.batch.Len+1) {
		v.fill(limit)
		if v.batch.Len > 0 {
			if err := emit(&v.batch); err != nil {
				return err
			}
		}
		if v.fault != nil {
			return v.fault
		}
		v.first += v.batch.Len
		if v.skipping {
			v.first++
			c.skipped.Add(1)
		}
	}
	return c.fault
}

// fill makes the next batch. Its steps come in the order in which PostgreSQL checks
// one row, and each sees only the rows before the earliest fault so far.
func (v *converter) fill(limit int) {
	v.skipping = false
	v.splitRows(limit)
	for column := range v.builders {
		if !v.parseColumn(column) {
			v.parseColumn(column) // a parser that fails leaves nothing, so redo the rows before the fault
		}
		v.checkDomain(column)
	}
	for column, builder := range v.builders {
		v.batch.Columns[column] = builder.Vector()
		v.checkNotNull(column)
	}
	if v.fault != nil || v.skipping {
		for column, whole := range v.batch.Columns {
			part := whole.Slice(0, v.batch.Len)
			v.batch.Columns[column] = &part
		}
	}
}

func (v *converter) failRow(row int, err error) {
	v.batch.Len, v.fault = row, v.chunk.rowError(v.first+row, err)
}

func (v *converter) failField(row int, column *Column, text string, err error) {
	const dataExceptions = "22"
	v.batch.Len, v.fault = row, nil
	v.skipping = v.chunk.skipsBadValues && sqlerr.From(err).Code[:2] == dataExceptions
	if !v.skipping {
		v.fault = v.chunk.fieldError(v.first+row, column.Name, text, err)
	}
}

func (v *converter) splitRows(limit int) {
	c, s := v.chunk, v.splitter
	rows := c.rows[v.first:min(v.first+limit, len(c.rows))]
	for len(rows) > 1 && rows[len(rows)-1].end-rows[0].start > batchBytes {
		rows = rows[:len(rows)-1]
	}
	if c.binary {
		s.splitBinary(c.data, rows)
		v.batch.Len = len(rows)
		return
	}
	if !s.load(c.data, rows) {
		v.fault = c.encodingError(v.first + len(s.rows))
	}
	v.batch.Len = len(s.rows)
	for row := range s.rows {
		count, err := s.split(row)
		if count > len(c.columns) {
			err = malformed("extra data after last expected column")
		}
		if err != nil {
			v.failRow(row, err)
			return
		}
	}
}

// parseColumn fills a builder, or cuts the batch short and returns false.
func (v *converter) parseColumn(index int) bool {
	column, out := &v.chunk.columns[index], v.builders[index]
	fields := v.splitter.fields[index*v.splitter.stride:][:v.batch.Len]
	out.Reset()
	for row := 0; row < len(fields); row++ {
		texts, nulls := v.gather(fields[row:])
		if bad, err := v.parsers[index].ParseColumn(texts, nulls, out); err != nil {
			v.failField(row+bad, column, texts[bad], err)
			return false
		}
		row += len(texts)
		if row == len(fields) {
			break
		}
		if err := column.appendAbsent(fields[row], out); err != nil {
			v.failRow(row, err)
			return false
		}
	}
	return true
}

// gather returns the leading fields that are text or null. Nulls is nil if none is.
func (v *converter) gather(fields []span) (texts []string, nulls []bool) {
	text := view(v.splitter.text)
	texts = v.texts[:len(fields)]
	for i, field := range fields {
		switch {
		case field.hasText():
			texts[i] = text[field.start:field.end]
		case field.start != fieldNull:
			return texts[:i], nulls[:min(i, len(nulls))]
		default:
			if nulls == nil {
				nulls = v.nulls[:len(fields)]
				clear(nulls)
			}
			texts[i], nulls[i] = "", true
		}
	}
	return texts, nulls
}

// appendAbsent adds the value of a field that is missing, or asks for the default.
func (c *Column) appendAbsent(field span, out *vector.Builder) error {
	switch {
	case field.start == fieldMissing:
		return malformed(`missing data for column "%s"`, c.Name)
	case c.Default == nil:
		return malformed("unexpected default marker in COPY data").WithDetail(`Column "%s" has no default value.`, c.Name)
	default:
		value, err := c.Default()
		if err != nil {
			return err
		}
		out.AppendValue(value)
	}
	return nil
}

func (v *converter) checkDomain(index int) {
	check := v.checks[index]
	if check == nil {
		return
	}
	if row, err := check(v.builders[index].Vector()); err != nil {
		const integrityViolations = "23"
		v.failRow(row, err)
		v.skipping = v.chunk.skipsBadValues && sqlerr.From(err).Code[:2] == integrityViolations
		if v.skipping {
			v.fault = nil
		}
	}
}

func (v *converter) checkNotNull(index int) {
	column, values := &v.chunk.columns[index], v.batch.Columns[index]
	if !column.NotNull || values.Nulls == nil {
		return
	}
	for row, null := range values.Nulls[:v.batch.Len] {
		if null {
			v.failRow(row, sqlerr.New(sqlerr.NotNullViolation,
				`null value in column "%s" of relation "%s" violates not-null constraint`, column.Name, v.chunk.table))
			return
		}
	}
}

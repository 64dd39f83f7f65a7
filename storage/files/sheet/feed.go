package sheet

import (
	"errors"
	"io"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Feed returns the columns at the given positions. It splits rows; its morsels convert them.
func (f *File) Feed(env *function.Env, positions []int) plan.Feed {
	return &feed{File: f, env: env, positions: positions}
}

type feed struct {
	*File
	env       *function.Env
	positions []int
	ended     bool

	ahead []record
	taken int
	// stopped is why the splitter has no more.
	stopped   error
	stoppedAt record
}

// nextRow returns io.EOF after the last row of data.
func (f *feed) nextRow() (record, error) {
	// The footer is known only at the end, so its length in rows is always held back.
	for len(f.ahead) <= max(f.layout.footer, 1) && f.stopped == nil {
		r, err := f.rows.next()
		switch {
		case err != nil:
			f.stopped, f.stoppedAt = err, r
		case f.layout.ignores(r):
		case f.taken < f.layout.units:
			f.taken++
		default:
			f.ahead, f.taken = append(f.ahead, r), f.taken+1
		}
	}
	atEnd := errors.Is(f.stopped, io.EOF)
	if len(f.ahead) == 0 || atEnd && len(f.ahead) <= f.layout.footer {
		return f.stoppedAt, f.stopped
	}
	r := f.ahead[0]
	f.ahead = f.ahead[1:]
	if atEnd && len(f.ahead) == 0 && f.layout.footer < 0 && f.taken > 2 && isTotal(r) {
		return r, errTotal(r)
	}
	return r, f.layout.check(r)
}

func (f *feed) Next() (plan.Morsel, error) {
	const morselBytes, cellOverhead = 2 << 20, 24
	var rows []record
	var fault error
	for size := 0; size < morselBytes && !f.ended; {
		r, err := f.nextRow()
		f.ended = err != nil
		if !f.ended {
			rows, size = append(rows, r), size+len(f.rows.text)+cellOverhead*len(r.cells)
		} else if !errors.Is(err, io.EOF) {
			fault = f.placed(err, r.line)
		}
	}
	if len(rows) == 0 {
		return nil, fault
	}
	// A row before the fault may have an earlier one.
	return func(emit func(*vector.Batch) error) error {
		batch, err := f.convert(rows)
		if err != nil {
			return err
		} else if fault != nil {
			return fault
		}
		return emit(batch)
	}, nil
}

func (f *feed) convert(rows []record) (*vector.Batch, error) {
	batch := &vector.Batch{Len: len(rows)}
	var earliest error
	for _, position := range f.positions {
		s := &f.spellings[position]
		parser, values := codec.NewParser(f.env, s.typ), vector.NewBuilder(s.typ, nil)
		for i, r := range rows {
			if err := f.convertCell(s, r.cells[position], parser, values); err != nil {
				failure := *sqlerr.From(err)
				failure.Message = `column "` + f.columns[position].Name + `": ` + failure.Message
				rows, earliest = rows[:i], f.placed(&failure, r.line)
				break
			}
		}
		batch.Columns = append(batch.Columns, values.Vector())
	}
	return batch, earliest
}

func (f *feed) convertCell(s *spelling, c cell, parser *codec.Parser, out *vector.Builder) error {
	if err := checkText(c.text); err != nil {
		return err
	}
	text, null, err := s.read(c, f.layout)
	switch {
	case err != nil:
		return err
	case null:
		out.AppendNull()
		return nil
	}
	return parser.Parse(text, out)
}

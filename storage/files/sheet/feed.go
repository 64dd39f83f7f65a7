package sheet

import (
	"errors"
	"io"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// Feed returns the wanted columns, or asks if the sample leaves one ambiguous. It splits rows; its morsels convert them.
func (f *File) Feed(env *function.Env, wanted []tabular.Wanted) (plan.Feed, error) {
	out := &feed{File: f, env: env}
	for _, column := range wanted {
		s, err := f.spelling(column)
		if err != nil {
			return nil, tabular.Placed(tabular.InColumn(err, column.Name), f.name, 0)
		}
		out.wanted, f.spellings = append(out.wanted, s), append(f.spellings, s.decisions(&f.evidence[column.Position])...)
	}
	return out, nil
}

type feed struct {
	*File
	env    *function.Env
	wanted []spelling
	ended  bool

	// ahead is rows that are held back, since a footer is known only at the end.
	ahead      []record
	aheadBytes int
	unitsTaken int
	afterGap   bool
	// stopped is why there are no more, and stoppedAt where.
	stopped   error
	stoppedAt record
}

const morselBytes = 2 << 20

func (f *feed) readAhead() {
	for f.stopped == nil && (len(f.ahead) <= max(f.layout.footer, 1) || len(f.ahead) < longestFooter && f.aheadBytes < morselBytes) {
		r, err := f.rows()
		r.afterGap, f.afterGap = f.afterGap, r.isBlank()
		switch {
		case errors.Is(err, io.EOF):
			f.stopped = err
			f.ahead = f.ahead[:max(0, len(f.ahead)-max(f.layout.footer, 0))]
			if doubt := f.layout.checkFooter(f.ahead); doubt != nil {
				f.stopped, f.ahead = doubt, nil
			}
		case err != nil:
			f.stopped, f.stoppedAt = err, r
		case f.layout.ignores(r):
		case f.unitsTaken < f.layout.units:
			f.unitsTaken++
		default:
			f.ahead, f.aheadBytes = append(f.ahead, r), f.aheadBytes+r.size
		}
	}
}

// nextRow returns io.EOF after the last row of data.
func (f *feed) nextRow() (record, error) {
	f.readAhead()
	if len(f.ahead) == 0 {
		return f.stoppedAt, f.stopped
	}
	r := f.ahead[0]
	f.ahead, f.aheadBytes = f.ahead[1:], f.aheadBytes-r.size
	return r, f.layout.check(r)
}

func (f *feed) Next() (plan.Morsel, error) {
	var rows []record
	var fault error
	for size := 0; size < morselBytes && !f.ended; {
		r, err := f.nextRow()
		f.ended = err != nil
		if !f.ended {
			rows, size = append(rows, r), size+r.size+r.overhead()+f.layout.width
		} else if !errors.Is(err, io.EOF) {
			fault = tabular.Placed(err, f.name, r.line)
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
	for column := range f.wanted {
		s := &f.wanted[column]
		parser, values := codec.NewParser(f.env, s.Type), vector.NewBuilder(s.Type, nil)
		for i, r := range rows {
			if err := f.convertCell(s, r.at(s.Position), parser, values); err != nil {
				rows, earliest = rows[:i], tabular.Placed(tabular.InColumn(err, s.Name), f.name, r.line)
				break
			}
		}
		batch.Columns = append(batch.Columns, values.Vector())
	}
	return batch, earliest
}

func (f *feed) convertCell(s *spelling, c cell, parser *codec.Parser, out *vector.Builder) error {
	if _, err := bytestream.Check(c.text); err != nil {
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

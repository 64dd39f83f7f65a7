package jsonfile

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/json"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// batchFields keeps a batch's text and fields in the processor's cache.
const batchFields = 8 << 10

// converter turns a chunk into batches.
type converter struct {
	*feed
	scanner  *scanner
	columns  []column
	bindings map[string]*binding
	// first stands before each record's first key, and latest is the key just read.
	first, latest *binding
	// starts has the offset of each record of the batch.
	starts []int
}

// column is a batch's values for one that is wanted.
type column struct {
	tabular.Wanted
	class      class
	isDatetime bool
	parser     *codec.Parser
	builder    *vector.Builder
	// By row. A value is empty if no key gave one.
	values []string
	nulls  []bool
	// filledBy is the key that last gave it a value.
	filledBy *binding
}

func (f *feed) newConverter(c *chunk) *converter {
	rows := min(vector.BatchSize, max(batchFields/(1+len(f.Wanted)), 64), 1+len(c.data)/2)
	v := &converter{feed: f, scanner: c.scanner(), bindings: map[string]*binding{}, first: &binding{}, starts: make([]int, 0, rows)}
	for _, wanted := range f.Wanted {
		v.columns = append(v.columns, column{
			Wanted: wanted, class: classOf(wanted.Type), isDatetime: wanted.Type.Category() == types.CategoryDatetime,
			parser: codec.NewParser(f.env, wanted.Type), builder: vector.NewBuilder(wanted.Type, nil),
			values: make([]string, rows), nulls: make([]bool, rows),
		})
	}
	return v
}

func (v *converter) run(emit func(*vector.Batch) error) error {
	s, batch := v.scanner, vector.Batch{Columns: make([]*vector.Vector, len(v.columns))}
	for more := true; more; {
		more = v.split()
		// Each column is converted only up to the earliest fault so far.
		batch.Len = len(v.starts)
		fault, faultAt := s.err, s.start
		for i := range v.columns {
			c := &v.columns[i]
			if row, err := v.convert(c, batch.Len); err != nil {
				batch.Len, fault, faultAt = row, tabular.InColumn(err, c.Name), v.starts[row]
				continue
			}
			batch.Columns[i] = c.builder.Vector()
		}
		if fault != nil {
			return s.placed(fault, v.name, faultAt)
		}
		if batch.Len > 0 {
			if err := emit(&batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// split finds the values of a batch of sound records, and reports whether more may follow.
func (v *converter) split() bool {
	for i := range v.columns {
		clear(v.columns[i].values)
	}
	s, take := v.scanner, v.take
	v.starts = v.starts[:0]
	for len(v.starts) < cap(v.starts) && s.more() {
		switch {
		case v.Whole:
			v.takeWhole(s.value())
		case s.atObject():
			v.latest = v.first
			s.members(take)
		default:
			s.fail(misfit("%s is not an object", tabular.Shown(s.value())))
		}
		if s.err == nil {
			v.starts = append(v.starts, s.start)
		}
	}
	return len(v.starts) == cap(v.starts)
}

func (v *converter) takeWhole(record string) {
	if len(v.columns) > 0 {
		v.columns[0].values[len(v.starts)] = record
	} else if err := checkInside(record); err != nil {
		v.scanner.fail(err)
	}
}

func (v *converter) take(key, value string) (err error) {
	b := v.latest.next
	if b == nil || b.key != key {
		b = v.bindings[key]
		if b == nil {
			if b, err = v.bind(key); err != nil {
				return err
			}
			v.bindings[key] = b
		}
		v.latest.next = b
	}
	v.latest = b
	if b.column < 0 {
		return checkInside(value)
	}
	c, row := &v.columns[b.column], len(v.starts)
	if c.values[row] != "" && c.filledBy != b {
		// Two keys of one likeness are in the same record.
		if v.Closed {
			return errNoColumn(key)
		} else if !b.exact {
			return checkInside(value)
		}
	}
	c.values[row], c.filledBy = value, b
	return nil
}

// checkInside checks what the scanner has only measured.
func checkInside(value string) error {
	if jsontext.KindOf(value) >= jsontext.Array {
		return jsontext.Validate(value)
	}
	return nil
}

// convert fills the builder, or returns the first row that it cannot take.
func (v *converter) convert(c *column, rows int) (int, error) {
	c.builder.Reset()
	if c.class == nested {
		return c.convertNested(v.env, rows)
	}
	var fault error
	for row, value := range c.values[:rows] {
		c.nulls[row] = value == "" || value[0] == 'n' && !v.Whole
		if c.nulls[row] {
			continue
		}
		c.values[row], fault = c.spell(value)
		if fault != nil {
			rows = row
			break
		}
	}
	row, err := c.parser.ParseColumn(c.values[:rows], c.nulls[:rows], c.builder)
	switch {
	case err == nil:
		return rows, fault
	case c.Guessed && c.class != anything:
		return row, c.misfit(c.values[row])
	}
	return row, err
}

// convertNested fills arrays and composites as json_populate_record does.
func (c *column) convertNested(env *function.Env, rows int) (int, error) {
	for row, text := range c.values[:rows] {
		if err := checkInside(text); err != nil {
			return row, err
		}
		value, err := json.Convert(env, text, c.Type)
		if err != nil {
			return row, err
		}
		c.builder.AppendValue(value)
	}
	return rows, nil
}

func (c *column) misfit(value string) error {
	return misfit("%s is not of type %s", tabular.Shown(value), c.Type.Format())
}

// spell returns a value as the text that the column's parser takes.
func (c *column) spell(value string) (spelled string, err error) {
	fits := false
	switch kind := jsontext.KindOf(value); {
	case c.class == anything && kind == jsontext.Number && value[len(value)-1] > '9':
		return `"` + value + `"`, nil // NaN or an infinity, as to_json has them
	case c.class == anything:
		return value, nil
	case kind == jsontext.String:
		spelled, err = jsontext.Unquote(value)
		fits = c.class == text && (!c.isDatetime || holdsMoment(c.Type.Kind, kindOfString(spelled)))
	case kind == jsontext.Number:
		spelled, fits = value, c.class == number && (!c.Type.Mod.Set || !isRounded(value, int(c.Type.Mod.Scale)))
	case kind == jsontext.Boolean:
		spelled, fits = value, c.class == boolean
	default:
		spelled, err = value, jsontext.Validate(value)
	}
	if err == nil && c.Guessed && !fits {
		return "", c.misfit(value)
	}
	return spelled, err
}

// isRounded reports whether a number may have more digits after its point than a scale keeps.
func isRounded(number string, scale int) bool {
	_, fraction, _ := strings.Cut(number, ".")
	return len(strings.TrimRight(fraction, "0")) > scale || strings.ContainsAny(number, "eE")
}

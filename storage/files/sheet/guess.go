package sheet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// guesser settles each column's spelling from the options, then its own cells, then the other columns.
type guesser struct {
	options   *Options
	delimiter byte
	evidence  []evidence
}

// habit returns the reading that the columns which have only one agree on, or -1.
func (g *guesser) habit(of kind) int {
	agreed := -1
	for i := range g.evidence {
		e := &g.evidence[i]
		if e.kind() != of || e.plain {
			continue
		}
		open := e.number.open()
		if of == asMoment {
			open = e.date.open()
		}
		if len(open) == 1 && agreed >= 0 && agreed != open[0] {
			return -1
		} else if len(open) == 1 {
			agreed = open[0]
		}
	}
	return agreed
}

// marksOf returns the readings of a column's numbers that are left. If there are several, its sample needed none.
func (g *guesser) marksOf(e *evidence) ([]int, error) {
	open, example := e.number.open(), e.number.dispute()
	switch {
	case e.plain:
		return []int{0}, nil
	case g.options.Decimal != 0:
		return []int{strings.IndexByte(decimalMarks, g.options.Decimal)}, nil
	case len(open) == 1:
		return open, nil
	}
	switch usual := g.habit(asNumber); {
	case usual >= 0:
		return []int{usual}, nil
	case example == "":
		return []int{0, 1}, nil
	// Those who write a decimal comma separate fields with semicolons.
	case g.delimiter != ';' && !strings.Contains(example, ","):
		return []int{0}, nil
	}
	return nil, askMark(example)
}

// askMark quotes the option's name, as SQL needs.
func askMark(written string) error {
	values := readNumbers(written)
	return ask(tabular.Shown(written), choice{values[0], `"decimal" '.'`}, choice{values[1], `"decimal" ','`})
}

// ordersOf is marksOf for dates.
func (g *guesser) ordersOf(e *evidence) ([]int, error) {
	open, example := e.date.open(), e.date.dispute()
	switch {
	case g.options.DateOrder != "":
		return []int{slices.Index(dateOrders[:], g.options.DateOrder)}, nil
	case len(open) == 1:
		return open, nil
	case len(open) == 0:
		return []int{0, 1, 2}, nil
	}
	switch usual := g.habit(asMoment); {
	case slices.Contains(open, usual):
		return []int{usual}, nil
	case example == "":
		return open, nil
	// Nobody writes the month first with dots.
	case !e.notDotted && slices.Equal(open, []int{0, 1}):
		return []int{1}, nil
	}
	return nil, askOrder(example, open, g.options.EarliestYear)
}

func askOrder(written string, open []int, earliestYear int) error {
	var choices []choice
	values := splitMoment(written).readings(cmp.Or(earliestYear, usualEarliestYear))
	for _, reading := range open {
		if values[reading] != "" {
			choices = append(choices, choice{values[reading], "date_order " + string(dateOrders[reading])})
		}
	}
	return ask(tabular.Shown(written), choices...)
}

// typeOf returns the type that fits a column. If its numbers are ambiguous, that holds either reading.
func (g *guesser) typeOf(position int) types.Type {
	e := &g.evidence[position]
	switch kind := e.kind(); {
	case e.values == 0 && len(e.markers) == 0:
		return types.Unknown
	case kind == asBool:
		return types.Bool
	case kind == asClock:
		return types.Time
	case kind == asMoment && e.zoned:
		return types.TimestampTZ
	case kind == asMoment && e.hasTime:
		return types.Timestamp
	case kind == asMoment:
		return types.Date
	case kind == asText || e.code:
		return types.Text
	}
	if marks, err := g.marksOf(e); err != nil || e.notBigint[marks[0]] || slices.ContainsFunc(e.markers, isNaN) {
		return types.Numeric
	}
	return types.Int8
}

// spelling returns how a column is read as the type that is wanted.
func (g *guesser) spelling(wanted tabular.Wanted) (s spelling, err error) {
	e := &g.evidence[wanted.Position]
	s = spelling{Wanted: wanted, kind: kindOf(wanted.Type), markers: e.markers, options: g.options}
	switch s.kind {
	case asNumber:
		s.open, err = g.marksOf(e)
	case asMoment:
		s.open, err = g.ordersOf(e)
	}
	return s, err
}

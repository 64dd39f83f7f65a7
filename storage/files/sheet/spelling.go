package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// spelling is how one column's cells are written.
type spelling struct {
	tabular.Wanted
	kind    kind
	options *Options
	// markers are those of nullMarkers that the sample had.
	markers []string
	// open has the decimal marks or the orders of dates that are left. The first is used, as long as the others do not differ.
	open []int
}

func (s *spelling) keepsText() bool { return s.Type.Category() == types.CategoryString }

// isNull takes a cell without its spaces.
func (s *spelling) isNull(written string) bool {
	return written == "" || slices.Contains(s.markers, written) && (s.kind != asNumber || s.Type.IsInteger() || !isNaN(written))
}

// read returns a cell in the spelling of SQL.
func (s *spelling) read(c cell, l *layout) (text string, null bool, _ error) {
	if s.keepsText() {
		text = c.text
		if l.spaced && !c.quoted {
			text = strings.TrimPrefix(text, " ")
		}
		return text, text == "" && (!c.quoted || l.allQuoted), nil
	}
	written := c.trimmed()
	if s.isNull(written) {
		return "", true, nil
	}
	text, err := s.respell(written, c.plain)
	switch {
	case text != "" || err != nil:
		return text, false, err
	// The type's own parser knows more, but might take a number or a date by rules that are not this file's.
	case !s.Guessed && evidenceOf(cell{text: written}).kind() != s.kind:
		return written, false, nil
	}
	return "", false, sqlerr.New(sqlerr.InvalidTextRepresentation, `%s is not written as the %s values before it are`, tabular.Shown(written), s.Type).
		WithHint("Give the column a type with the option types, or raise the option sample_size so that this row is seen first.")
}

// respell returns nothing for a cell that is not of this spelling.
func (s *spelling) respell(written string, plain bool) (string, error) {
	switch s.kind {
	case asBool:
		if !isBool(written) {
			return "", nil
		}
	case asClock:
		if clock, ok := readClock(written); ok {
			return clock, nil
		}
		return "", nil
	case asNumber:
		return s.respellNumber(written, plain)
	case asMoment:
		return s.respellMoment(written)
	}
	return written, nil
}

func (s *spelling) respellNumber(written string, plain bool) (string, error) {
	mark := decimalMarks[s.open[0]]
	if plain {
		mark = '.'
	}
	text := readNumber(written, mark)
	switch {
	case isNaN(written) && !s.Type.IsInteger():
		return written, nil
	case s.Guessed && (isCode(written) || s.Type == types.Int8 && !fitsBigint(text)):
		return "", nil
	case len(s.open) > 1 && text != "" && strings.Contains(written, ",") && readNumber(written, ',') != "":
		return "", askMark(written)
	}
	return text, nil
}

func (s *spelling) respellMoment(written string) (string, error) {
	m, earliest := splitMoment(written), cmp.Or(s.options.EarliestYear, usualEarliestYear)
	if s.Guessed && (m.clock != "" && s.Type == types.Date || m.zoned != (s.Type == types.TimestampTZ)) {
		return "", nil
	}
	order := dateOrders[s.open[0]]
	text := m.read(order, earliest)
	for _, reading := range s.open[1:] {
		if other := m.read(dateOrders[reading], earliest); text != "" && other != "" && other != text {
			return "", askOrder(written, s.open, earliest)
		}
	}
	if s.options.EarliestYear == 0 && s.options.DateOrder == "" && text != "" {
		if other := m.read(order, excelsEarliestYear); other != text {
			return "", ask(tabular.Shown(written), choice{other, fmt.Sprint("earliest_year ", excelsEarliestYear)}, choice{text, fmt.Sprint("earliest_year ", usualEarliestYear)})
		}
	}
	return text, nil
}

// decisions tells of whatever is not as SQL spells it.
func (s *spelling) decisions(e *evidence) (said []string) {
	say := func(format string, args ...any) {
		said = append(said, fmt.Sprintf("in column %q, ", s.Name)+fmt.Sprintf(format, args...))
	}
	for _, marker := range s.markers {
		if !s.keepsText() && s.isNull(marker) {
			say("%s is null", tabular.Shown(marker))
		}
	}
	if s.kind != asNumber && s.kind != asMoment {
		return said
	}
	for _, written := range e.first {
		if text, _ := s.respell(written, false); text != "" && text != written {
			say("%s is read as %s", tabular.Shown(written), text)
			break
		}
	}
	return said
}

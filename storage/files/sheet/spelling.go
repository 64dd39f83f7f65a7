package sheet

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// spelling is how one column's cells are written.
type spelling struct {
	typ  types.Type
	kind kind
	// guessed is set if nobody chose the type, so that a cell must lose nothing by it.
	guessed bool
	// markers are those of nullMarkers that the sample had.
	markers []string

	decimalMark byte
	dayFirst    bool
	// These are false while the two above are only defaults, which no cell has needed.
	markShown, orderShown bool
}

// read returns a cell in the spelling of SQL.
func (s *spelling) read(c cell, l *layout) (text string, null bool, _ error) {
	if s.kind == asText && s.typ.Category() == types.CategoryString {
		text = c.text
		if l.padded && !c.quoted {
			text = strings.TrimPrefix(text, " ")
		}
		return text, text == "" && (!c.quoted || l.allQuoted), nil
	}
	written := c.trimmed()
	if written == "" || slices.Contains(s.markers, written) {
		return "", true, nil
	}
	text, ok := s.respell(written)
	switch {
	case ok:
		return text, false, nil
	case !s.guessed && !s.hasOtherReading(written):
		return written, false, nil // the type's own parser knows more, such as Infinity
	}
	return "", false, sqlerr.New(sqlerr.InvalidTextRepresentation, `"%s" is not written as the %s values before it are`, written, s.typ).
		WithHint("Give the column a type with the option types, or raise sample_size so that this row is seen first.")
}

func (s *spelling) respell(written string) (string, bool) {
	switch s.kind {
	case asBool:
		return written, isBool(written)
	case asClock:
		return readClock(written)
	case asNumber:
		plain, ok := readNumber(written, s.decimalMark)
		if !s.markShown && strings.Contains(written, ",") || s.guessed && isCode(written) {
			return "", false
		}
		return plain, ok && (!s.guessed || s.typ != types.Int8 || fitsBigint(plain))
	case asMoment:
		m, ok := readMoment(written, s.dayFirst)
		if other, accepted := readMoment(written, !s.dayFirst); !s.orderShown && (m.shortYear || accepted && other.text != m.text) {
			return "", false
		}
		loses := m.hasTime && s.typ == types.Date || m.zoned != (s.typ == types.TimestampTZ)
		return m.text, ok && (!s.guessed || !loses)
	}
	return written, true
}

// hasOtherReading reports whether a cell that respell refused is a number or a date after all.
// The type's parser might take it by rules that are not this file's.
func (s *spelling) hasOtherReading(written string) bool {
	var e evidence
	e.add(cell{text: written})
	return e.kind() == s.kind
}

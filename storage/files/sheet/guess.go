package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/value/types"
)

// kind is a family of spellings.
type kind uint8

const (
	asText kind = iota
	asBool
	asNumber
	asMoment
	asClock
)

func kindOf(t types.Type) kind {
	switch {
	case t.Is(types.KindBool):
		return asBool
	case t.Is(types.KindTime):
		return asClock
	case t.Is(types.KindDate), t.Is(types.KindTimestamp), t.Is(types.KindTimestampTZ):
		return asMoment
	case t.Category() == types.CategoryNumeric:
		return asNumber
	}
	return asText
}

// nullMarkers stand for null among numbers or dates. Among words they are words.
var nullMarkers = []string{"null", "na", "n/a", "#n/a", `\n`, "none", "-"}

func isBool(s string) bool {
	return slices.ContainsFunc([]string{"true", "false", "yes", "no"}, func(word string) bool { return strings.EqualFold(s, word) })
}

// fork is a column's evidence on a spelling that has two readings: the decimal
// mark is a point or a comma, and a date starts with its month or its day.
type fork struct {
	refuted [2]bool
	// example is a cell that both readings accept, as different values.
	example string
}

func (f *fork) add(written string, readings [2]string, accepted [2]bool) {
	f.refuted = [2]bool{f.refuted[0] || !accepted[0], f.refuted[1] || !accepted[1]}
	if accepted[0] && accepted[1] && readings[0] != readings[1] && f.example == "" {
		f.example = written
	}
}

func (f *fork) isDead() bool { return f.refuted[0] && f.refuted[1] }

// settled returns the one reading that is left, or -1.
func (f *fork) settled() int {
	if f.refuted[0] == f.refuted[1] {
		return -1
	}
	return slices.Index(f.refuted[:], false)
}

// evidence is what a column's cells have shown of its type.
type evidence struct {
	values  int
	markers []string

	notBool, notClock, code bool
	number, date            fork
	notBigint               [2]bool
	hasTime, zoned, unzoned bool
	shortYear               string
	notDotted               bool
}

const decimalMarks = ".,"

func (e *evidence) add(c cell) {
	s := c.trimmed()
	if marker := strings.ToLower(s[:min(len(s), 5)]); s == "" || slices.Contains(nullMarkers, marker) {
		if s != "" && !slices.Contains(e.markers, s) {
			e.markers = append(e.markers, s)
		}
		return
	}
	e.values++
	e.notBool, e.code = e.notBool || !isBool(s), e.code || isCode(s)
	if !e.notClock {
		_, ok := readClock(s)
		e.notClock = !ok
	}
	if !e.number.isDead() {
		e.addNumber(s)
	}
	if !e.date.isDead() {
		e.addMoment(s)
	}
}

func (e *evidence) addNumber(s string) {
	var readings [2]string
	var accepted [2]bool
	for i := range readings {
		readings[i], accepted[i] = readNumber(s, decimalMarks[i])
		e.notBigint[i] = e.notBigint[i] || !fitsBigint(readings[i])
	}
	e.number.add(s, readings, accepted)
}

func (e *evidence) addMoment(s string) {
	var readings [2]string
	var accepted [2]bool
	for i := range readings {
		var m moment
		m, accepted[i] = readMoment(s, i == 1)
		if accepted[i] {
			readings[i], e.notDotted = m.text, e.notDotted || !m.dotted
			e.hasTime, e.zoned, e.unzoned = e.hasTime || m.hasTime, e.zoned || m.zoned, e.unzoned || !m.zoned
			if m.shortYear {
				e.shortYear = s
			}
		}
	}
	e.date.add(s, readings, accepted)
}

func (e *evidence) kind() kind {
	switch {
	case e.values == 0:
		return asText
	case !e.notBool:
		return asBool
	case !e.number.isDead():
		return asNumber
	case !e.date.isDead() && (!e.zoned || !e.unzoned):
		return asMoment
	case !e.notClock:
		return asClock
	}
	return asText
}

// guess returns the column's type, given which reading of its numbers holds.
func (e *evidence) guess(reading int) types.Type {
	switch kind := e.kind(); {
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
	case e.notBigint[reading]:
		return types.Numeric
	}
	return types.Int8
}

// habit returns the reading that the columns which are settled agree on, or -1.
func habit(columns []evidence, of kind, choice func(*evidence) *fork) int {
	agreed := -1
	for i := range columns {
		if reading := choice(&columns[i]).settled(); reading >= 0 && columns[i].kind() == of {
			if agreed >= 0 && agreed != reading {
				return -1
			}
			agreed = reading
		}
	}
	return agreed
}

// guesser settles each column's spelling from its own cells, then the options, then the other columns.
type guesser struct {
	options   *Options
	delimiter byte
	columns   []evidence
}

func (g *guesser) decimalMark(e *evidence, name string) (int, error) {
	usual := habit(g.columns, asNumber, func(e *evidence) *fork { return &e.number })
	switch {
	case g.options.Decimal != 0:
		return strings.IndexByte(decimalMarks, g.options.Decimal), nil
	case e.number.settled() >= 0:
		return e.number.settled(), nil
	case usual >= 0:
		return usual, nil
	// Those who write a decimal comma separate fields with semicolons.
	case e.number.example == "", g.delimiter != ';' && !strings.Contains(e.number.example, ","):
		return 0, nil
	}
	return 0, ambiguous(fmt.Sprintf(`in column "%s", %s could have a decimal mark or a thousands separator`, name, e.number.example), "decimal", ",")
}

func (g *guesser) dayFirst(e *evidence, name string) (bool, error) {
	usual := habit(g.columns, asMoment, func(e *evidence) *fork { return &e.date })
	switch {
	case g.options.DateOrder != "":
		return g.options.DateOrder == DayFirst, nil
	case e.shortYear != "":
		return false, ambiguous(fmt.Sprintf(`in column "%s", %s has a year of two digits`, name, e.shortYear), "date_order", string(DayFirst)).
			WithDetail("Once the order is given, 70 to 99 are taken to be in the 1900s.")
	case e.date.settled() >= 0:
		return e.date.settled() == 1, nil
	case usual >= 0:
		return usual == 1, nil
	// Nobody writes the month first with dots.
	case e.date.example == "", !e.notDotted:
		return !e.notDotted, nil
	}
	return false, ambiguous(fmt.Sprintf(`in column "%s", %s could have its day or its month first`, name, e.date.example), "date_order", string(DayFirst))
}

// spelling returns how a column is read: as the type that the options give, or else as the one that fits.
func (g *guesser) spelling(position int, name string) (s spelling, err error) {
	e := &g.columns[position]
	given, guessed := g.options.typeOf(name)
	s = spelling{guessed: guessed, markers: e.markers, kind: kindOf(e.guess(0))}
	if given != nil {
		s.kind = kindOf(*given)
	}
	reading := 0
	switch s.kind {
	case asNumber:
		reading, err = g.decimalMark(e, name)
		s.decimalMark, s.markShown = decimalMarks[reading], e.number.example != "" || e.number.settled() >= 0 || g.options.Decimal != 0
	case asMoment:
		s.dayFirst, err = g.dayFirst(e, name)
		s.orderShown = e.date.example != "" || e.date.settled() >= 0 || g.options.DateOrder != ""
	}
	s.typ = e.guess(reading)
	if given != nil {
		s.typ = *given
	}
	return s, err
}

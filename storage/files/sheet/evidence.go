package sheet

import (
	"regexp"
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

// nullMarkers stand for null among numbers or dates, except that NaN is a number. Among words they are words.
var nullMarkers = []string{"null", "na", "n/a", "n.a.", "#n/a", `\n`, "none", "nan", "nat", "-", "–", "—", ".", ".."}

func isAmong(words []string, s string) bool {
	const longest = len("false")
	return len(s) <= longest && slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(s, word) })
}

func isBool(s string) bool { return isAmong([]string{"true", "false", "yes", "no"}, s) }

func isNaN(s string) bool { return strings.EqualFold(s, "nan") }

// The readings of a fork are the positions of these.
const decimalMarks = ".,"

var dateOrders = [...]DateOrder{MonthFirst, DayFirst, YearFirst}

// readings has a cell in SQL's spelling under each reading, or nothing where that refuses it.
type readings [len(dateOrders)]string

// fork is a column's evidence on a spelling that has several readings.
type fork struct {
	refuted [len(readings{})]bool
	// examples has, for each pair of readings by the sum of their positions, a cell that they take for different values.
	examples [2*len(readings{}) - 2]string
	// last is the cell that refuted the last reading.
	last string
}

func (f *fork) add(written string, values readings) {
	for i, value := range values {
		f.refuted[i] = f.refuted[i] || value == ""
		for j, other := range values[:i] {
			if value != "" && other != "" && value != other && f.examples[i+j] == "" {
				f.examples[i+j] = written
			}
		}
	}
	f.last = written
}

func (f *fork) isDead() bool { return !slices.Contains(f.refuted[:], false) }

// open returns the readings that no cell has refuted.
func (f *fork) open() (left []int) {
	for reading, refuted := range f.refuted {
		if !refuted {
			left = append(left, reading)
		}
	}
	return left
}

// dispute returns a cell on which two open readings differ, or nothing.
func (f *fork) dispute() string {
	open := f.open()
	for n, i := range open {
		for _, j := range open[:n] {
			if f.examples[i+j] != "" {
				return f.examples[i+j]
			}
		}
	}
	return ""
}

// evidence is what a column's cells have shown of its type.
type evidence struct {
	values  int
	markers []string

	notBool, notClock, code bool
	number, date            fork
	notBigint               [len(decimalMarks)]bool
	// plain says that a cell is one of a workbook's own numbers.
	plain                   bool
	hasTime, zoned, unzoned bool
	notDotted               bool
	// first has the earliest values.
	first []string
}

func evidenceOf(c cell) *evidence {
	e := &evidence{}
	e.add(c)
	return e
}

// admits reports whether the column would keep a type with one more cell.
func (e evidence) admits(c cell) bool {
	e.markers, e.first = nil, nil
	e.add(c)
	return e.kind() != asText
}

func (e *evidence) add(c cell) {
	s := c.trimmed()
	if s == "" || isAmong(nullMarkers, s) {
		if s != "" && !slices.Contains(e.markers, s) {
			e.markers = append(e.markers, s)
		}
		return
	}
	const kept = 20
	e.values++
	if len(e.first) < kept {
		e.first = append(e.first, s)
	}
	e.notBool, e.code, e.plain = e.notBool || !isBool(s), e.code || isCode(s), e.plain || c.plain
	if !e.notClock {
		_, ok := readClock(s)
		e.notClock = !ok
	}
	if !e.number.isDead() {
		e.addNumber(s, c.plain)
	}
	if !e.date.isDead() {
		e.addMoment(s)
	}
}

func (e *evidence) addNumber(s string, plain bool) {
	values := readNumbers(s)
	if plain {
		values[1] = ""
	}
	for i := range e.notBigint {
		e.notBigint[i] = e.notBigint[i] || !fitsBigint(values[i])
	}
	e.number.add(s, values)
}

func (e *evidence) addMoment(s string) {
	m := splitMoment(s)
	e.date.add(s, m.readings(usualEarliestYear))
	e.notDotted = e.notDotted || !m.dotted
	e.hasTime, e.zoned, e.unzoned = e.hasTime || m.clock != "", e.zoned || m.zoned, e.unzoned || !m.zoned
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

// amount matches numbers, also with a currency, a unit or an accountant's sign, and a spreadsheet's errors.
var amount = regexp.MustCompile(`^([-+−(<>~]|\p{Sc}|[A-Z]{3} | )*\d[\d.,' \x{a0}]*([-%)*]|\p{Sc}| \pL{1,3}| )*$|^#[A-Z/0]+[!?]$`)

// spoiler returns a value that has left as text a column of what are mostly numbers or dates, and says which.
func (e *evidence) spoiler() (value, family string) {
	if e.values == 0 || e.kind() != asText {
		return "", ""
	}
	amounts, dates := 0, 0
	for _, s := range e.first {
		if splitMoment(s).readings(usualEarliestYear) != (readings{}) {
			dates++
		} else if amount.MatchString(s) {
			amounts++
		}
	}
	switch {
	case 2*amounts >= len(e.first):
		return e.number.last, "numbers"
	case 2*dates >= len(e.first):
		return e.date.last, "dates"
	}
	return "", ""
}

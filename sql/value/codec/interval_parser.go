package codec

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

func intervalParser(env *function.Env, t types.Type) *Parser {
	var scratch [maxTokens]token
	return fixedParser(func(text string) (types.Span, error) {
		words := spanWords{mod: t.Mod}
		tokens, err := tokenize(scratch[:0], text)
		if err == nil {
			err = words.read(tokens, env.Settings.IntervalStyle == "sql_standard")
		}
		clear(tokens)
		if errors.Is(err, errSyntax) {
			words = spanWords{}
			err = words.readISO(text)
		}
		if err != nil {
			return types.Span{}, describeFault(err, t, text)
		}
		if words.infinite != 0 {
			return calendar.InfiniteSpan(words.infinite), nil
		}
		months := words.years*12 + words.months
		if months != int64(int32(months)) {
			return types.Span{}, calendar.ErrIntervalRange
		}
		return calendar.FitSpan(types.Span{Months: int32(months), Days: int32(words.days), Micros: words.micros}, t.Mod)
	})
}

// spanSum adds up the quantities of an interval, failing as soon as a field overflows.
type spanSum struct{ years, months, days, micros int64 }

// add adds whole + fraction units. A fraction spills into smaller fields.
func (s *spanSum) add(whole int64, fraction float64, unit calendar.Unit) error {
	switch {
	case unit == 0 || unit == calendar.UnitQuarter || unit > calendar.UnitMillennium:
		return errSyntax
	case unit < calendar.UnitDay:
		return cmp.Or(accumulate(&s.micros, whole, unit.Micros(), 64), s.addMicros(fraction*float64(unit.Micros())))
	case unit < calendar.UnitMonth:
		days := unit.Micros() / calendar.Day
		return cmp.Or(accumulate(&s.days, whole, days, 32), s.addDays(fraction*float64(days)))
	case unit == calendar.UnitMonth:
		return cmp.Or(accumulate(&s.months, whole, 1, 32), s.addDays(fraction*30))
	}
	years := unit.Months() / 12
	return cmp.Or(accumulate(&s.years, whole, years, 32), accumulate(&s.months, int64(math.RoundToEven(fraction*float64(years)*12)), 1, 32))
}

func (s *spanSum) addDays(days float64) error {
	whole, fraction := math.Modf(days)
	return cmp.Or(accumulate(&s.days, int64(whole), 1, 32), s.addMicros(fraction*calendar.Day))
}

func (s *spanSum) addMicros(micros float64) error {
	whole, fraction := math.Modf(micros)
	return accumulate(&s.micros, int64(whole+math.RoundToEven(fraction)), 1, 64)
}

// accumulate adds n×scale to a field of so many bits, in which the product must also fit.
func accumulate(field *int64, n, scale int64, bits int) error {
	product := types.Mul64(n, scale)
	sum := product.Add(types.Int128From(*field))
	for _, value := range [...]types.Int128{product, sum} {
		if !value.IsInt64() || int64(value.Lo)>>(bits-1) != value.Hi {
			return errFieldRange
		}
	}
	*field = int64(sum.Lo)
	return nil
}

// spanWords reads an interval in PostgreSQL's or the standard's syntax. It goes
// from right to left, so that each unit is met before its number.
type spanWords struct {
	spanSum
	mod         types.Modifier
	unit        calendar.Unit
	awaiting    bool   // unit has had no number yet
	seen        uint32 // a bit for each Unit
	allNegative bool
	infinite    int
}

const (
	secondUnits = 1<<calendar.UnitSecond | 1<<calendar.UnitMillisecond | 1<<calendar.UnitMicrosecond
	clockUnits  = secondUnits | 1<<calendar.UnitMinute | 1<<calendar.UnitHour
)

func (w *spanWords) claim(units uint32) error {
	if w.seen&units != 0 {
		return errSyntax
	}
	w.seen, w.awaiting = w.seen|units, false
	return nil
}

func (w *spanWords) read(tokens []token, standard bool) error {
	if len(tokens) == 0 {
		return errSyntax
	}
	// In the standard a leading minus, if it is the only sign, covers every field.
	signed := func(t token) bool { return t.text[0] == '-' || t.text[0] == '+' }
	w.allNegative = standard && tokens[0].text[0] == '-' && !slices.ContainsFunc(tokens[1:], signed)
	w.unit = calendar.LastField(w.mod)
	ago := tokens[len(tokens)-1].text == "ago"
	if ago {
		tokens, w.unit = tokens[:len(tokens)-1], 0
	}
	for i, t := range slices.Backward(tokens) {
		var err error
		switch {
		case t.kind == tokenWord:
			err = w.word(t.text, i == len(tokens)-1 && !ago)
		case t.kind == tokenClock || t.kind == tokenSigned && strings.Contains(t.text, ":"):
			err = w.clock(t.text)
			if err != nil && t.kind == tokenSigned {
				err = errSyntax
			}
		default:
			err = w.number(t.text)
		}
		if err != nil {
			return err
		}
	}
	switch sum := w.spanSum; {
	case w.seen == 0 || w.awaiting:
		return errSyntax
	case ago:
		w.spanSum = spanSum{}
		return cmp.Or(accumulate(&w.years, sum.years, -1, 32), accumulate(&w.months, sum.months, -1, 32),
			accumulate(&w.days, sum.days, -1, 32), accumulate(&w.micros, sum.micros, -1, 64))
	}
	return nil
}

func (w *spanWords) word(text string, last bool) error {
	word, unit := keywords[text], calendar.UnitNamed(text)
	switch {
	case w.awaiting:
		return errSyntax
	case unit != 0:
		w.unit, w.awaiting = unit, true
	case word.kind == keywordSpecial && last:
		w.infinite = word.value
		return w.claim(math.MaxUint32)
	case word.kind != keywordNoise:
		return errSyntax
	}
	return nil
}

func (w *spanWords) clock(text string) error {
	sign, unsigned := cutSign(text)
	c, err := parseClock(unsigned, w.mod.Set && w.mod.Scale == calendar.MaskMinute|calendar.MaskSecond)
	micros, factor := c.minute*calendar.Minute+c.second*calendar.Second+c.micros, int64(1)
	if sign == "-" || w.allNegative {
		factor = -1
	}
	w.unit = calendar.UnitDay
	err = cmp.Or(err, accumulate(&micros, c.hour, calendar.Hour, 64))
	return cmp.Or(err, accumulate(&w.micros, micros, factor, 64), w.claim(clockUnits))
}

func (w *spanWords) number(text string) error {
	whole, rest, err := cutInteger(text, 64)
	fraction := 0.0
	switch {
	case err != nil:
	case byteAt(rest, 0) == '-':
		w.unit = calendar.UnitMonth
		whole, err = yearsAndMonths(whole, rest[1:], text[0] == '-')
	default:
		fraction, err = parseFraction(rest)
	}
	if err != nil {
		return err
	}
	if text[0] == '-' || w.allNegative {
		whole, fraction = min(whole, -whole), -fraction
	}
	unit, units := w.unit, uint32(1)<<w.unit
	if unit == calendar.UnitSecond && fraction != 0 {
		units = secondUnits
	}
	if unit == calendar.UnitHour {
		w.unit = calendar.UnitDay
	}
	return cmp.Or(w.add(whole, fraction, unit), w.claim(units))
}

func yearsAndMonths(years int64, text string, negative bool) (int64, error) {
	months, rest, err := cutInteger(text, 32)
	switch {
	case err != nil || uint64(months) >= 12:
		return 0, errFieldRange
	case rest != "":
		return 0, errSyntax
	case negative:
		months = -months
	}
	err = accumulate(&months, years, 12, 64)
	return months, err
}

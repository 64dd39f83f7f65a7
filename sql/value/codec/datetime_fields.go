package codec

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/calendar"
)

// fieldSet is the fields that a date and time has given so far. None may be given twice.
type fieldSet uint16

const (
	hasYear fieldSet = 1 << iota
	hasMonth
	hasDay
	hasClock
	hasZone
	hasMeridiem
	hasEra
	hasWeekday
	hasDaylight     // the word DST
	hasSeasonalZone // that, or an abbreviation that is not always standard time
	hasDate         = hasYear | hasMonth | hasDay
)

// moment collects the fields of a date, time or timestamp in any of PostgreSQL's spellings.
type moment struct {
	*datetimeReader
	timeOnly bool

	seen             fieldSet
	year, month, day int
	dayOfYear        int
	clockFields
	named       *calendar.Zone // if nil, a zone that was seen is offset
	offset      int
	abbreviated bool // named came from an abbreviation
	meridiem    int
	shortYear   bool // of one or two digits
	exactYear   bool // computed, so that 0 is 1 BC
	textMonth   bool
	bc          bool
	special     keyword
	pending     keywordKind // says what the next token is
}

func (m *moment) has(fields fieldSet) bool { return m.seen&fields == fields }

func (m *moment) claim(fields fieldSet) error {
	if m.seen&fields != 0 {
		return errSyntax
	}
	m.seen |= fields
	return nil
}

func (m *moment) read(tokens []token) error {
	for i, t := range tokens {
		// A time may start with a date, which serves only to resolve its zone.
		mayBeDate := !m.timeOnly || i == 0 && len(tokens) > 1 && (tokens[len(tokens)-1].kind == tokenCompound || tokens[1].kind == tokenClock)
		var err error
		switch t.kind {
		case tokenCompound:
			err = m.compound(t.text, mayBeDate)
		case tokenClock:
			err = m.clockToken(t.text)
		case tokenSigned:
			err = m.offsetToken(t.text)
		case tokenNumber:
			err = m.numberToken(t.text, mayBeDate)
		case tokenWord:
			err = m.word(t.text)
		}
		if err != nil {
			return err
		}
	}
	return m.validate()
}

func (m *moment) takePending() (pending keywordKind) {
	pending, m.pending = m.pending, 0
	return pending
}

func (m *moment) compound(text string, mayBeDate bool) error {
	pending := m.takePending()
	if pending == 0 && mayBeDate && !m.has(hasMonth|hasDay) {
		return m.date(text)
	}
	if pending == 0 && !isDigit(text[0]) {
		m.named = calendar.NamedZone(text)
		if m.named == nil {
			return calendar.UnknownZone(text)
		}
		return m.claim(hasZone)
	}
	at := strings.IndexByte(text, '-')
	switch {
	case at < 0 || pending == keywordLabel || m.has(hasClock):
		return errSyntax
	case pending == keywordJulian && at < len(text)-1:
		return cmp.Or(m.julian(text[:at]), m.offsetToken(text[at:]), m.claim(hasClock))
	}
	return cmp.Or(m.offsetToken(text[at:]), m.runTogether(text[:at], m.timeOnly))
}

func (m *moment) clockToken(text string) (err error) {
	if pending := m.takePending(); pending != 0 && pending != keywordTime {
		return errSyntax
	}
	m.clockFields, err = parseClock(text, false)
	if err == nil && !m.timeOnly && !m.validClock() {
		return errFieldRange
	}
	return cmp.Or(err, m.claim(hasClock))
}

func (m *moment) offsetToken(text string) (err error) {
	m.offset, err = parseOffset(text)
	return cmp.Or(err, m.claim(hasZone))
}

func (m *moment) numberToken(text string, mayBeDate bool) error {
	point := strings.IndexByte(text, '.')
	switch pending := m.takePending(); {
	case pending == keywordJulian:
		return m.julian(text)
	case pending == keywordTime:
		return m.runTogether(text, true)
	case pending != 0:
		return errSyntax
	case point >= 0 && mayBeDate && m.seen&hasDate == 0:
		return m.date(text)
	case m.timeOnly || point > 2 || len(text) >= 6 && (m.seen&hasDate == 0 || !m.has(hasClock)):
		return m.runTogether(text, m.timeOnly)
	}
	return m.number(text, m.textMonth)
}

func (m *moment) setDate(date int64) {
	m.year, m.month, m.day = calendar.Civil(date)
	m.exactYear = true
}

func (m *moment) setClock(micros int64) {
	m.hour, m.minute, m.second, m.micros = calendar.Clock(micros)
}

func (m *moment) julian(text string) error {
	days, rest, err := cutInteger(text, 32)
	m.setDate(days + calendar.JulianEpoch)
	if err == nil && rest != "" {
		fraction, bad := parseFraction(rest)
		m.setClock(int64(fraction * calendar.Day))
		err = cmp.Or(bad, m.claim(hasClock))
	}
	return cmp.Or(err, m.claim(hasDate))
}

// date reads fields that punctuation joins. A month's name is read first, as it decides what the numbers are.
func (m *moment) date(text string) error {
	var numbers []string
	textMonth := false
	for text != "" {
		text = strings.TrimLeft(text, "+-/_.:")
		if text == "" {
			return errSyntax
		}
		end := max(skip(text, 0, decimal), skip(text, 0, letters))
		switch word := keywords[text[:end]]; {
		case isDigit(text[0]):
			numbers = append(numbers, text[:end])
		case word.kind == keywordMonth && m.claim(hasMonth) == nil:
			m.month, textMonth = word.value, true
		default:
			return errSyntax
		}
		text = text[min(end+1, len(text)):]
	}
	for _, number := range numbers {
		if err := m.number(number, textMonth); err != nil {
			return err
		}
	}
	if m.seen&^hasZone != hasDate {
		return errSyntax
	}
	return nil
}

// number decides from the fields so far, and DateStyle, which one a lone number is.
func (m *moment) number(text string, textMonth bool) error {
	value, rest, err := cutInteger(text, 32)
	if err == nil && rest != "" {
		m.micros, err = parseMicros(rest)
	}
	if err != nil || rest == text {
		return cmp.Or(err, errSyntax)
	}
	n, long := int(value), len(text) >= 3
	switch seen := m.seen & hasDate; {
	case seen == hasDate:
		return m.runTogether(text, true)
	case seen == hasYear && len(text) == 3 && n >= 1 && n <= 366:
		m.dayOfYear, m.month, m.day = n, 1, 1
		return m.claim(hasMonth | hasDay)
	case seen == hasMonth|hasDay, (seen == 0 || seen == hasMonth && textMonth) && (long || m.order == "YMD"):
		m.year, m.shortYear = n, !long
		return m.claim(hasYear)
	case seen == hasYear, seen == hasDay, seen == 0 && m.order != "DMY":
		m.month = n
		return m.claim(hasMonth)
	case seen == hasYear|hasMonth && textMonth && long && m.shortYear:
		m.day, m.year, m.shortYear = m.year, n, false
	default:
		m.day = n
	}
	return m.claim(hasDay)
}

// longestField is about the most that PostgreSQL reads as a date or a time.
const longestField = 128

// runTogether reads yyyymmdd, yymmdd, hhmmss or hhmm.
func (m *moment) runTogether(text string, clockOnly bool) error {
	digits, _, fractional := strings.Cut(text, ".")
	n, err := strconv.ParseInt(digits, 10, 64) // too many digits give the greatest
	switch {
	case errors.Is(err, strconv.ErrSyntax), len(digits) > longestField:
		return errSyntax
	case !fractional && !clockOnly && !m.has(hasDate) && len(digits) >= 6:
		m.year, m.month, m.day, m.shortYear = int(min(n/10000, 1<<30)), int(n/100%100), int(n%100), len(digits) == 6
		return m.claim(hasDate)
	case len(digits) == 4:
		n *= 100
	case len(digits) != 6:
		return errSyntax
	}
	m.hour, m.minute, m.second = n/10000, n/100%100, n%100
	m.micros, err = parseMicros(text[len(digits):])
	return cmp.Or(err, m.claim(hasClock))
}

func (m *moment) word(text string) error {
	if zone := calendar.Abbreviated(text); zone != nil {
		m.offset = zone.WallOffset(0, 0)
		if !zone.Fixed() {
			m.named, m.abbreviated = zone, true
		}
		if m.abbreviated || zone.RuleAt(0).Daylight {
			return m.claim(hasZone | hasSeasonalZone)
		}
		return m.claim(hasZone)
	}
	word, known := keywords[text]
	if !known {
		m.named = calendar.NamedZone(text)
		if m.named == nil {
			return errSyntax
		}
		return m.claim(hasZone)
	}
	switch word.kind {
	case keywordNoise:
		return nil
	case keywordMeridiem:
		m.meridiem = word.value
		return m.claim(hasMeridiem)
	case keywordEra:
		m.bc = word.value == 1
		return m.claim(hasEra)
	case keywordDaylight:
		m.offset += 3600
		return m.claim(hasDaylight | hasSeasonalZone)
	case keywordMidnight:
		m.offset = 0
		return m.claim(hasClock | hasZone)
	case keywordNow:
		date, clock := m.zone.Wall(m.now)
		m.setDate(date)
		m.setClock(clock)
		m.offset = m.zone.RuleAt(m.now).Offset
		return m.claim(hasDate | hasClock | hasZone)
	case keywordJulian, keywordTime, keywordLabel:
		if m.pending != 0 || word.kind == keywordTime && !m.timeOnly && !m.has(hasDate) {
			return errSyntax
		}
		m.pending = word.kind
		return nil
	}
	return m.dateWord(word)
}

func (m *moment) dateWord(word keyword) error {
	switch {
	case m.timeOnly:
		return errSyntax
	case word.kind == keywordWeekday:
		return m.claim(hasWeekday)
	case word.kind == keywordRelative:
		today, _ := m.zone.Wall(m.now)
		m.setDate(today + int64(word.value))
		return m.claim(hasDate)
	case word.kind == keywordSpecial:
		m.special = word
		m.setDate(0)
		return m.claim(hasDate | hasClock | hasZone)
	}
	field := hasMonth
	if m.seen&(hasMonth|hasDay) == hasMonth && !m.textMonth && m.month >= 1 && m.month <= 31 {
		m.day, field = m.month, hasDay // the number that was taken for the month
	}
	m.month, m.textMonth = word.value, true
	return m.claim(field)
}

func (m *moment) clock() int64 {
	return m.hour*calendar.Hour + m.minute*calendar.Minute + m.second*calendar.Second + m.micros
}

func (m *moment) validClock() bool {
	return m.hour <= 24 && m.minute < 60 && m.second <= 60 && m.clock() <= calendar.Day
}

func (m *moment) validate() error {
	if m.pending != 0 {
		return errSyntax
	}
	if err := m.validateDate(); err != nil {
		return err
	}
	if m.has(hasMeridiem) {
		if m.hour > 12 {
			return errFieldRange
		}
		m.hour = m.hour%12 + int64(m.meridiem)
	}
	if m.timeOnly && !m.validClock() {
		return errFieldRange
	}
	if m.has(hasDaylight) && (m.named != nil || !m.has(hasZone)) {
		return errSyntax
	}
	switch {
	case m.has(hasDate) && (!m.timeOnly || m.has(hasClock)):
		return nil
	case !m.timeOnly || !m.has(hasClock) || m.seen&hasDate != 0:
		return errSyntax
	}
	today, _ := m.zone.Wall(m.now)
	m.setDate(today)
	if m.named != nil && !m.named.Fixed() && !m.abbreviated {
		return errSyntax
	}
	return nil
}

func (m *moment) validateDate() error {
	switch {
	case !m.has(hasYear) || m.exactYear:
	case m.shortYear && !m.bc:
		m.year = 1970 + (m.year+30)%100
	case m.year <= 0:
		return errFieldRange
	case m.bc:
		m.year = 1 - m.year
	}
	if m.dayOfYear > 0 {
		m.setDate(calendar.Date(m.year, 1, m.dayOfYear))
	}
	if m.has(hasMonth) && (m.month < 1 || m.month > 12) || m.has(hasDay) && (m.day < 1 || m.day > 31) {
		return errFieldOrder
	}
	if m.has(hasDate) && m.day > calendar.MonthLength(m.year, m.month) {
		return errFieldRange
	}
	return nil
}

// resolved returns the date, the time of day and the offset at which to read them.
func (m *moment) resolved() wallClock {
	w := wallClock{date: calendar.Date(m.year, m.month, m.day), clock: m.clock(), offset: m.offset, zoned: m.has(hasZone), infinite: m.special.value}
	if m.named != nil {
		w.offset = m.named.WallOffset(w.date, w.clock)
	}
	return w
}

package codec

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// What can be wrong with a date, time or interval. describeFault words them.
var (
	errSyntax      = errors.New("bad syntax")
	errFieldRange  = errors.New("field out of range")
	errFieldOrder  = errors.New("month or day out of range")
	errOffsetRange = errors.New("offset out of range")
)

func describeFault(err error, t types.Type, text string) error {
	name := t.Base().String()
	if t.Kind == types.KindTime || t.Kind == types.KindTimestamp {
		name = t.Kind.Info().Name
	}
	switch {
	case errors.Is(err, errSyntax):
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, name, text)
	case errors.Is(err, errFieldRange) && t.Kind == types.KindInterval:
		return sqlerr.New(sqlerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case errors.Is(err, errFieldRange):
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	case errors.Is(err, errFieldOrder):
		return sqlerr.From(describeFault(errFieldRange, t, text)).WithHint(`Perhaps you need a different "datestyle" setting.`)
	case errors.Is(err, errOffsetRange):
		return sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, text)
	}
	return err
}

type tokenKind uint8

const (
	tokenNumber   tokenKind = iota // 12, 12.5
	tokenClock                     // 12:30:15.5
	tokenSigned                    // -5, +05:30, -1-2
	tokenWord                      // jan, -infinity
	tokenCompound                  // 2001-02-03, feb-03-2001, europe/paris
)

type token struct {
	kind tokenKind
	text string
}

const (
	decimal   = "0123456789"
	letters   = "abcdefghijklmnopqrstuvwxyz"
	maxTokens = 25
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c-'a' < 26 }

// skip returns the first position from at whose byte is not in set.
func skip(text string, at int, set string) int {
	for at < len(text) && strings.IndexByte(set, text[at]) >= 0 {
		at++
	}
	return at
}

func byteAt(text string, at int) byte {
	if at < len(text) {
		return text[at]
	}
	return 0
}

// tokenize cuts a date, time or interval into lower-case tokens, dropping other punctuation.
func tokenize(tokens []token, text string) ([]token, error) {
	for text = strings.ToLower(text); text != ""; {
		kind, end := tokenNumber, 0
		switch c := text[0]; {
		case isDigit(c):
			kind, end = scanNumeral(text)
		case c == '.':
			end = skip(text, 1, decimal)
		case isLetter(c):
			kind, end = scanWord(text)
		case c == '+' || c == '-':
			if isSpace(byteAt(text, 1)) {
				text = text[:1] + strings.TrimLeft(text[1:], spaces)
			}
			kind, end = tokenWord, skip(text, 1, letters)
			if isDigit(byteAt(text, 1)) {
				kind, end = tokenSigned, skip(text, 1, decimal+":.-")
			}
		case isSpace(c) || c > ' ' && c <= '~':
			text = text[1:]
			continue
		}
		if end == 0 || kind == tokenWord && !isLetter(text[end-1]) || len(tokens) == maxTokens {
			return tokens, errSyntax
		}
		tokens, text = append(tokens, token{kind, text[:end]}), text[end:]
	}
	return tokens, nil
}

func scanNumeral(text string) (tokenKind, int) {
	end := skip(text, 0, decimal)
	switch mark := byteAt(text, end); {
	case mark == ':':
		return tokenClock, skip(text, end, decimal+":.")
	case mark != '-' && mark != '/' && mark != '.':
		return tokenNumber, end
	case !isDigit(byteAt(text, end+1)):
		return tokenCompound, skip(text, end, decimal+letters+string(mark))
	case byteAt(text, skip(text, end+1, decimal)) == mark:
		return tokenCompound, skip(text, end, decimal+string(mark))
	case mark == '.':
		return tokenNumber, skip(text, end+1, decimal)
	}
	return tokenCompound, skip(text, end+1, decimal)
}

func scanWord(text string) (tokenKind, int) {
	end := skip(text, 0, letters)
	next := byteAt(text, end)
	_, keyword := keywords[text[:end]]
	if next == '-' || next == '/' || next == '.' || (next == '+' || isDigit(next)) && !keyword {
		return tokenCompound, skip(text, end, decimal+letters+"+-/_.:")
	}
	return tokenWord, end
}

type keywordKind uint8

const (
	keywordNoise keywordKind = iota + 1
	keywordMonth
	keywordWeekday
	keywordMeridiem // the hours that it adds
	keywordEra      // 1 for BC
	keywordRelative // days from today
	keywordNow
	keywordMidnight
	keywordSpecial // the sign of an infinity, or 0 for the epoch
	keywordDaylight
	keywordJulian
	keywordTime
	keywordLabel // names a field, which only an interval may do
)

type keyword struct {
	kind  keywordKind
	value int
}

var keywords = func() map[string]keyword {
	words := map[string]keyword{
		"at": {kind: keywordNoise}, "on": {kind: keywordNoise}, "sept": {keywordMonth, 9},
		"am": {keywordMeridiem, 0}, "pm": {keywordMeridiem, 12}, "ad": {keywordEra, 0}, "bc": {keywordEra, 1},
		"yesterday": {keywordRelative, -1}, "today": {keywordRelative, 0}, "tomorrow": {keywordRelative, 1},
		"now": {kind: keywordNow}, "allballs": {kind: keywordMidnight}, "dst": {kind: keywordDaylight},
		"epoch": {keywordSpecial, 0}, "infinity": {keywordSpecial, 1}, "+infinity": {keywordSpecial, 1}, "-infinity": {keywordSpecial, -1},
		"j": {kind: keywordJulian}, "jd": {kind: keywordJulian}, "julian": {kind: keywordJulian}, "t": {kind: keywordTime},
	}
	for month := time.January; month <= time.December; month++ {
		name := strings.ToLower(month.String())
		words[name], words[name[:3]] = keyword{keywordMonth, int(month)}, keyword{keywordMonth, int(month)}
	}
	for name := range strings.FieldsSeq("sun sunday mon monday tue tues tuesday wed weds wednesday thu thur thurs thursday fri friday sat saturday") {
		words[name] = keyword{kind: keywordWeekday}
	}
	for name := range strings.FieldsSeq("y m d h mm s dow doy isodow isoyear") {
		words[name] = keyword{kind: keywordLabel}
	}
	return words
}()

// cutInteger reads a leading integer of so many bits. Without digits it reads nothing.
func cutInteger(text string, bits int) (n int64, rest string, err error) {
	sign, unsigned := cutSign(text)
	end := skip(unsigned, 0, decimal)
	if end == 0 {
		return 0, text, nil
	}
	if n, err = strconv.ParseInt(text[:len(sign)+end], 10, bits); err != nil {
		return 0, "", errFieldRange
	}
	return n, unsigned[end:], nil
}

// parseFraction reads nothing, or a point and any digits.
func parseFraction(text string) (float64, error) {
	if text == "" || text == "." {
		return 0, nil
	}
	if text[0] != '.' || skip(text, 1, decimal) < len(text) {
		return 0, errSyntax
	}
	return strconv.ParseFloat(text, 64)
}

func parseMicros(text string) (int64, error) {
	fraction, err := parseFraction(text)
	return int64(math.RoundToEven(fraction * 1e6)), err
}

// clockFields is a time of day, or the time of an interval.
type clockFields struct{ hour, minute, second, micros int64 }

// parseClock reads h:m, h:m:s or m:s. Two fields are the latter if they have a fraction or preferSeconds is set.
func parseClock(text string, preferSeconds bool) (c clockFields, err error) {
	c.hour, text, err = cutInteger(text, 64)
	if err != nil || byteAt(text, 0) != ':' {
		return c, cmp.Or(err, errSyntax)
	}
	if c.minute, text, err = cutInteger(text[1:], 32); err != nil {
		return c, err
	}
	if byteAt(text, 0) == ':' {
		c.second, text, err = cutInteger(text[1:], 32)
	} else if text != "" || preferSeconds {
		c = clockFields{minute: c.hour, second: c.minute}
	}
	if err == nil {
		c.micros, err = parseMicros(text)
	}
	if err == nil && (c.hour < 0 || uint64(c.minute) > 59 || uint64(c.second) > 60) {
		err = errFieldRange
	}
	return c, err
}

// parseOffset reads a zone's offset such as +5, -0330 or +05:30:15, in seconds east.
func parseOffset(text string) (int, error) {
	sign, digits := cutSign(text)
	hours, rest, err := cutInteger(digits, 32)
	var parts [2]int64
	if rest == "" && len(digits) > 2 {
		hours, parts[0] = hours/100, hours%100
	}
	for i := 0; i < len(parts) && err == nil && byteAt(rest, 0) == ':'; i++ {
		parts[i], rest, err = cutInteger(rest[1:], 32)
	}
	switch offset := int(hours*3600 + parts[0]*60 + parts[1]); {
	case sign == "":
		return 0, errSyntax
	case err != nil || uint64(hours) > 15 || uint64(parts[0]) > 59 || uint64(parts[1]) > 59:
		return 0, errOffsetRange
	case rest != "":
		return 0, errSyntax
	case sign == "-":
		return -offset, nil
	default:
		return offset, nil
	}
}

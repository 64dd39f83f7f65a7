package codec

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

// datetimeReader reads dates, times and timestamps: ISO 8601 directly, and other spellings through a moment.
type datetimeReader struct {
	typ    types.Type
	zone   *calendar.Zone
	order  string // MDY, DMY or YMD
	now    int64
	tokens []token
}

func newDatetimeReader(env *function.Env, t types.Type) *datetimeReader {
	_, order, _ := strings.Cut(env.Settings.DateStyle, ", ")
	return &datetimeReader{typ: t, zone: calendar.ZoneOf(&env.Settings), order: order, now: env.TransactionStart.UnixMicro()}
}

type wallClock struct {
	date, clock int64
	offset      int
	zoned       bool // offset was given
	infinite    int  // a sign
}

func (r *datetimeReader) read(text string, timeOnly bool) (_ wallClock, err error) {
	m := moment{datetimeReader: r, timeOnly: timeOnly}
	r.tokens, err = tokenize(r.tokens[:0], text)
	if err == nil {
		err = m.read(r.tokens)
	}
	clear(r.tokens)
	if err != nil {
		return wallClock{}, describeFault(err, r.typ, text)
	}
	return m.resolved(), nil
}

func (r *datetimeReader) offsetOf(w wallClock) int {
	if w.zoned {
		return w.offset
	}
	return r.zone.WallOffset(w.date, w.clock)
}

func (r *datetimeReader) date(text string) (int32, error) {
	if date, ok := isoDate(text); ok {
		return int32(date), nil
	}
	switch w, err := r.read(text, false); {
	case err != nil:
		return 0, err
	case w.infinite > 0:
		return calendar.DateInfinity, nil
	case w.infinite < 0:
		return calendar.DateNegativeInfinity, nil
	case !calendar.ValidDate(w.date):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	default:
		return int32(w.date), nil
	}
}

func (r *datetimeReader) timestamp(text string) (_ int64, err error) {
	w, ok := isoTimestamp(text)
	if !ok {
		w, err = r.read(text, false)
	}
	switch {
	case err != nil:
		return 0, err
	case w.infinite > 0:
		return calendar.Infinity, nil
	case w.infinite < 0:
		return calendar.NegativeInfinity, nil
	case r.typ.Kind == types.KindTimestampTZ:
		w.clock -= int64(r.offsetOf(w)) * calendar.Second
	}
	timestamp, err := calendar.Join(w.date, w.clock)
	if err != nil {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, text)
	}
	return calendar.RoundTimestamp(timestamp, r.typ.Mod)
}

func (r *datetimeReader) time(text string) (int64, error) {
	if clock, rest, ok := isoClock(text); ok && rest == "" {
		return calendar.Round(clock, r.typ.Mod), nil
	}
	w, err := r.read(text, true)
	return calendar.Round(w.clock, r.typ.Mod), err
}

func (r *datetimeReader) timeTZ(text string) (int64, error) {
	w, err := r.read(text, true)
	offset := r.offsetOf(w)
	if err == nil && max(offset, -offset) > calendar.MaxOffset { // as only a POSIX rule can be
		err = calendar.ErrFarOffset
	}
	return calendar.PackTimeTZ(calendar.Round(w.clock, r.typ.Mod), offset), err
}

// pair reads two digits, and gives more than 99 for anything else.
func pair(text string) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return 1 << 16
	}
	return int(tens)*10 + int(ones)
}

// isoDate reads yyyy-mm-dd.
func isoDate(text string) (int64, bool) {
	if len(text) != 10 || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	year, month, day := pair(text)*100+pair(text[2:]), pair(text[5:]), pair(text[8:])
	if uint(year-1) >= 9999 || uint(month-1) >= 12 || day == 0 || day > calendar.MonthLength(year, month) {
		return 0, false
	}
	return calendar.Date(year, month, day), true
}

// isoClock reads hh:mm:ss and up to six more digits after a point.
func isoClock(text string) (clock int64, rest string, ok bool) {
	if len(text) < 8 || text[2] != ':' || text[5] != ':' {
		return 0, "", false
	}
	hour, minute, second := pair(text), pair(text[3:]), pair(text[6:])
	clock, rest = int64(hour*3600+minute*60+second)*calendar.Second, text[8:]
	if len(rest) > 1 && rest[0] == '.' {
		rest = rest[1:]
		for unit := int64(calendar.Second / 10); unit > 0 && rest != "" && isDigit(rest[0]); unit /= 10 {
			clock, rest = clock+int64(rest[0]-'0')*unit, rest[1:]
		}
	}
	return clock, rest, hour < 24 && minute < 60 && second < 60
}

// isoTimestamp reads an ISO date and time, and perhaps Z or an offset.
func isoTimestamp(text string) (w wallClock, ok bool) {
	if len(text) < 19 || text[10] != ' ' && text[10] != 'T' {
		return w, false
	}
	w.date, ok = isoDate(text[:10])
	if !ok {
		return w, false
	}
	w.clock, text, ok = isoClock(text[11:])
	w.zoned = text != ""
	if ok && w.zoned && text != "Z" {
		var err error
		w.offset, err = parseOffset(text)
		ok = err == nil && isDigit(byteAt(text, 1))
	}
	return w, ok
}

// ParseOffset reads a zone's offset such as +5, -0330 or +05:30:15, in seconds east.
func ParseOffset(text string) (int, bool) {
	offset, err := parseOffset(text)
	return offset, err == nil
}

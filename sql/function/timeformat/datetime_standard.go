package timeformat

import (
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Template is a format as the SQL standard reads it, for jsonpath's datetime(). Unlike
// to_timestamp it wants every literal as it is written, and its patterns say what type the text has.
type Template struct {
	nodes []node
	// Type is date, time or timestamp, with or without a zone, or Unknown if the patterns make none of those.
	Type types.Type
}

// NewTemplate compiles a format.
func NewTemplate(format string) (Template, error) {
	t := Template{nodes: compile(format)}
	var dated, timed, zoned bool
	for _, n := range t.nodes {
		switch p := n.pattern; {
		case p == "":
			if !n.quoted && !strings.Contains("-./,':; ", n.written) {
				return t, badInput(`invalid datetime format separator: "%s"`, n.written)
			}
		case p == "FX":
		case p == "OF" || strings.HasPrefix(p, "TZ"):
			zoned = true
		case isOfClock(p):
			timed = true
		default:
			dated = true
		}
	}
	switch {
	case timed && dated && zoned:
		t.Type = types.TimestampTZ
	case timed && dated:
		t.Type = types.Timestamp
	case timed && zoned:
		t.Type = types.TimeTZ
	case timed:
		t.Type = types.Time
	case dated && !zoned:
		t.Type = types.Date
	default:
		t.Type = types.Unknown
	}
	return t, nil
}

func isOfClock(pattern string) bool {
	switch pattern[:min(2, len(pattern))] {
	case "HH", "MI", "SS", "MS", "US", "FF":
		return true
	}
	return halves[pattern] != nil && !isEra(pattern)
}

// Read returns a value of the template's type, and its offset if that has a zone.
func (t Template) Read(text string) (_ types.Value, offset int, _ error) {
	r := reading{rest: text, exact: true, standard: true}
	if err := r.scan(t.nodes); err != nil {
		return types.Null, 0, err
	}
	if strings.TrimLeft(r.rest, spaces) != "" {
		return types.Null, 0, badInput("trailing characters remain in input string after datetime format")
	}
	date, clock, err := r.resolve(text)
	if err != nil {
		return types.Null, 0, err
	}
	if r.zone != nil {
		offset = r.zone.WallOffset(date, clock)
	}
	value, err := t.valueOf(&r, date, clock, offset)
	return types.Value{Int: value}, offset, err
}

func (t Template) valueOf(r *reading, date, clock int64, offset int) (int64, error) {
	switch t.Type.Kind {
	case types.KindUnknown:
		return 0, badInput("datetime format is neither a date nor a time")
	case types.KindDate:
		if !calendar.ValidDate(date) {
			return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
		}
		return date, nil
	case types.KindTimestamp, types.KindTimestampTZ:
		return r.instant(calendar.FixedZone(offset), date, clock)
	}
	clock, err := r.instant(calendar.UTC, 0, clock)
	if t.Type == types.TimeTZ {
		return calendar.PackTimeTZ(clock, offset), err
	}
	return clock, err
}

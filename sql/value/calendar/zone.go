package calendar

import (
	"fmt"
	"strconv"
	"time"
)

// Zone maps between instants and wall clocks. Offsets are seconds east of UTC.
type Zone struct {
	name     string
	location *time.Location // nil if the zone has only ever had one rule
	fixed    Rule
	cyclic   bool      // it follows one yearly rule for all time
	meanings []meaning // unless nil, these override the location's offsets
}

// Rule is how a zone's clocks stand at some instant.
type Rule struct {
	Abbreviation string
	Offset       int
	Daylight     bool
}

// UTC is the zone of timestamps that have none.
var UTC = &Zone{name: "UTC", fixed: Rule{Abbreviation: "UTC"}}

// FixedZone returns the zone that is always at an offset.
func FixedZone(offset int) *Zone {
	east := string(AppendOffset(nil, offset))
	west := "+" + east[1:]
	if offset >= 0 {
		west = "-" + east[1:]
	}
	return &Zone{name: fmt.Sprintf("<%s>%s", east, west), fixed: Rule{Abbreviation: east, Offset: offset}}
}

// AppendOffset appends an offset as +05, +05:30 or +05:30:15.
func AppendOffset(dst []byte, offset int) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = AppendPadded(append(dst, sign), int64(offset/3600), 2)
	if offset%3600 != 0 {
		dst = AppendPadded(append(dst, ':'), int64(offset/60%60), 2)
	}
	if offset%60 != 0 {
		dst = AppendPadded(append(dst, ':'), int64(offset%60), 2)
	}
	return dst
}

// AppendPadded appends n, which is not negative, with leading zeros up to width digits.
func AppendPadded(dst []byte, n int64, width int) []byte {
	if width == 2 && n < 100 {
		return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
	}
	for limit := int64(10); width > 1; width, limit = width-1, limit*10 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, n, 10)
}

// Name returns the zone's name as SHOW TimeZone gives it.
func (z *Zone) Name() string { return z.name }

// Fixed reports whether the zone's offset has never changed.
func (z *Zone) Fixed() bool { return z.location == nil }

// RuleAt returns the rule in force at a finite instant.
func (z *Zone) RuleAt(instant int64) Rule {
	if z.location == nil {
		return z.fixed
	}
	seconds := time.UnixMicro(instant).Unix()
	if z.meanings != nil {
		return meaningAt(z.meanings, seconds)
	}
	at := z.at(seconds)
	abbreviation, offset := at.Zone()
	return Rule{abbreviation, offset, at.IsDST()}
}

func (z *Zone) at(seconds int64) time.Time {
	if z.cyclic { // package time applies a yearly rule a day off before 1970
		seconds = Mod(seconds, daysPerEra*Day/Second)
	}
	return time.Unix(seconds, 0).In(z.location)
}

func (z *Zone) offsetAt(seconds int64) int {
	if z.meanings != nil {
		return meaningAt(z.meanings, seconds).Offset
	}
	return z.locationOffsetAt(seconds)
}

func (z *Zone) locationOffsetAt(seconds int64) int {
	_, offset := z.at(seconds).Zone()
	return offset
}

// Wall returns the date and time of day that the zone's clocks show at a finite instant.
func (z *Zone) Wall(instant int64) (date, clock int64) {
	offset := z.fixed.Offset
	if z.location != nil {
		offset = z.offsetAt(time.UnixMicro(instant).Unix())
	}
	date, clock = Split(instant)
	carry, clock := Split(clock + int64(offset)*Second)
	return date + carry, clock
}

// WallOffset returns the offset at which to read a wall clock. Around a change, one
// that was skipped takes the earlier offset, and one that was shown twice the later.
func (z *Zone) WallOffset(date, clock int64) int {
	if z.location == nil {
		return z.fixed.Offset
	}
	const day = Day / Second
	wall := date*day + clock/Second
	offset, after := z.locationOffsetAt(wall-day), z.locationOffsetAt(wall+day)
	if offset != after && z.locationOffsetAt(wall-int64(after)) == after {
		offset = after
	}
	if z.meanings != nil {
		return meaningAt(z.meanings, wall-int64(offset)).Offset
	}
	return offset
}

// Instant returns when the zone's clocks show a date and time of day.
func (z *Zone) Instant(date, clock int64) (int64, error) {
	return Join(date, clock-int64(z.WallOffset(date, clock))*Second)
}

// Local converts a timestamptz to the timestamp that the zone's clocks show.
func (z *Zone) Local(instant int64) (int64, error) {
	if !Finite(instant) {
		return instant, nil
	}
	return Join(z.Wall(instant))
}

// Universal reverses Local.
func (z *Zone) Universal(local int64) (int64, error) {
	if !Finite(local) {
		return local, nil
	}
	return z.Instant(Split(local))
}

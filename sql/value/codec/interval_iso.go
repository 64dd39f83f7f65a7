package codec

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/calendar"
)

// isoHalf describes the part of an ISO 8601 duration before or after its T.
type isoHalf struct {
	designators string
	units       []calendar.Unit
	separator   byte // between the three fields of the alternative format
	basicDigits int  // of the alternative format without separators
}

var (
	isoDateHalf = isoHalf{"YMDW", []calendar.Unit{calendar.UnitYear, calendar.UnitMonth, calendar.UnitDay, calendar.UnitWeek}, '-', 8}
	isoTimeHalf = isoHalf{"HMS", []calendar.Unit{calendar.UnitHour, calendar.UnitMinute, calendar.UnitSecond}, ':', 6}
	isoNumber   = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
)

// readISO reads an ISO 8601 duration: P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506.
func (s *spanSum) readISO(text string) error {
	if len(text) < 2 || text[0] != 'P' {
		return errSyntax
	}
	half := &isoDateHalf
	for part := range strings.SplitSeq(text[1:], "T") {
		if err := s.readISOHalf(part, half); err != nil {
			return err
		}
		half = &isoTimeHalf
	}
	return nil
}

func (s *spanSum) readISOHalf(text string, half *isoHalf) error {
	for first := true; text != ""; first = false {
		whole, fraction, rest, err := cutISONumber(text)
		switch designator := strings.IndexByte(half.designators, byteAt(rest, 0)); {
		case err != nil:
			return err
		case designator >= 0:
			if err := s.add(whole, fraction, half.units[designator]); err != nil {
				return err
			}
			text = rest[1:]
		case !first:
			return errSyntax
		case rest == "" && skip(strings.TrimPrefix(text, "-"), 0, decimal) == half.basicDigits:
			last := half.units[2]
			if last == calendar.UnitSecond {
				last = calendar.UnitMicrosecond // PostgreSQL reads this fraction so
			}
			return cmp.Or(s.add(whole/10000, 0, half.units[0]), s.add(whole/100%100, 0, half.units[1]),
				s.add(whole%100, 0, half.units[2]), s.add(0, fraction, last))
		default:
			return s.readISOFields(text, half)
		}
	}
	return nil
}

func (s *spanSum) readISOFields(text string, half *isoHalf) error {
	for _, unit := range half.units[:3] {
		whole, fraction, rest, err := cutISONumber(text)
		err = cmp.Or(err, s.add(whole, fraction, unit))
		if err != nil || rest == "" {
			return err
		}
		if rest[0] != half.separator {
			break
		}
		text = rest[1:]
	}
	return errSyntax
}

func cutISONumber(text string) (whole int64, fraction float64, rest string, err error) {
	number := isoNumber.FindString(text)
	f, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, 0, "", errSyntax
	}
	if math.Abs(f) > 1e15 {
		return 0, 0, "", errFieldRange
	}
	integral, fraction := math.Modf(f)
	return int64(integral), fraction, text[len(number):], nil
}

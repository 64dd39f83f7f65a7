package codec

import (
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

// The binary formats count from 2000-01-01, and offsets westwards.

func readDate(w *wire) (int32, error) {
	date := w.int32()
	if !calendar.FiniteDate(date) {
		return date, nil
	}
	if !calendar.ValidDate(int64(date) + calendar.PostgresEpoch) {
		return 0, calendar.ErrDateRange
	}
	return date + calendar.PostgresEpoch, nil
}

func appendBinaryDate(dst []byte, date int32) []byte {
	if calendar.FiniteDate(date) {
		date -= calendar.PostgresEpoch
	}
	return appendInt32(dst, date)
}

func readTimestamp(w *wire, mod types.Modifier) (int64, error) {
	timestamp := w.int64()
	if !calendar.Finite(timestamp) {
		return timestamp, nil
	}
	return calendar.Join(calendar.PostgresEpoch, calendar.Round(timestamp, mod))
}

func appendBinaryTimestamp(dst []byte, timestamp int64) []byte {
	if calendar.Finite(timestamp) {
		timestamp -= calendar.PostgresEpoch * calendar.Day
	}
	return appendInt64(dst, timestamp)
}

func readTime(w *wire, mod types.Modifier) (int64, error) {
	clock := w.int64()
	if clock < 0 || clock > calendar.Day {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time out of range")
	}
	return calendar.Round(clock, mod), nil
}

func readTimeTZ(w *wire, mod types.Modifier) (int64, error) {
	clock, err := readTime(w, mod)
	west := int(w.int32())
	if err == nil && max(west, -west) > calendar.MaxOffset {
		err = sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, "time zone displacement out of range")
	}
	return calendar.PackTimeTZ(clock, -west), err
}

func appendBinaryTimeTZ(dst []byte, packed int64) []byte {
	clock, offset := calendar.UnpackTimeTZ(packed)
	return appendInt32(appendInt64(dst, clock), int32(-offset))
}

func readInterval(w *wire, mod types.Modifier) (types.Span, error) {
	return calendar.FitSpan(types.Span{Micros: w.int64(), Days: w.int32(), Months: w.int32()}, mod)
}

func appendBinaryInterval(dst []byte, s types.Span) []byte {
	return appendInt32(appendInt32(appendInt64(dst, s.Micros), s.Days), s.Months)
}

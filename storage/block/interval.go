package block

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// standardInterval is the form of intervals that fit Parquet's INTERVAL: months, days and milliseconds, none of them negative.
var standardInterval = decimalForm{Scale: 3}

const standardIntervalBytes = 12

// intervalForm keeps the bytes of values as they are, unless Parquet's own type loses nothing of any.
func intervalForm(values *vector.Vector) decimalForm {
	if slices.ContainsFunc(vector.Values[types.Span](values), func(s types.Span) bool {
		return s.Months < 0 || s.Days < 0 || s.Micros < 0 || s.Micros%1000 != 0 || s.Micros/1000 > math.MaxUint32
	}) {
		return decimalForm{}
	}
	return standardInterval
}

func appendStandardIntervals(dst []byte, values *vector.Vector) []byte {
	for _, s := range vector.Values[types.Span](values) {
		for _, part := range [...]uint32{uint32(s.Months), uint32(s.Days), uint32(s.Micros / 1000)} {
			dst = binary.LittleEndian.AppendUint32(dst, part)
		}
	}
	return dst
}

func (d *decoder) readStandardIntervals() {
	d.v.Scale = 0
	d.check(len(d.in.rest) == standardIntervalBytes*d.present)
	fixed(d, func(values []types.Span) {
		for i := range values {
			values[i] = types.Span{Months: int32(d.in.uint32()), Days: int32(d.in.uint32()), Micros: 1000 * int64(d.in.uint32())}
		}
	})
}

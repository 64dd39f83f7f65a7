package catalog

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
	"sort"
)

// A dump of PostgreSQL copies rows straight into their partitions, so a hash partition must hold
// the very rows that it would there. These are its hashes, as a little-endian machine computes them.

const partitionSeed uint64 = 0x7A5B22367996DCFD

// HashKey returns the hash that chooses a key's partition. Its types must be Hashable.
func HashKey(keyTypes []types.Type, key []types.Value) (hash uint64) {
	for i, value := range key {
		if !value.Null {
			own, _ := hashValue(keyTypes[i], value)
			hash ^= own + 0x49A0F4DD15E5A8E3 + hash<<54 + hash>>7
		}
	}
	return hash
}

// Hashable reports whether a type can be in the key of hash partitions.
func Hashable(t types.Type) bool {
	_, known := hashValue(t.Element(), types.Value{})
	return known
}

// IndexOfHash returns which of a level's Partitions holds a hash, or -1.
func (p *Partitioning) IndexOfHash(hash uint64) int {
	all := p.Partitions
	seek := func(modulus, remainder int) int {
		return sort.Search(len(all), func(i int) bool {
			bound := &all[i].Bound
			return bound.Modulus > modulus || bound.Modulus == modulus && bound.Remainder >= remainder
		})
	}
	for first := 0; first < len(all); {
		modulus := all[first].Bound.Modulus
		remainder := int(hash % uint64(modulus))
		if at := seek(modulus, remainder); at < len(all) && all[at].Bound.Modulus == modulus && all[at].Bound.Remainder == remainder {
			return at
		}
		first = seek(modulus, modulus)
	}
	return -1
}

func hashValue(t types.Type, v types.Value) (hash uint64, known bool) {
	if t.Array {
		return hashArray(t.Element(), v), true
	}
	switch t.Kind {
	case types.KindBool, types.KindInt2, types.KindInt4, types.KindInt8, types.KindOID, types.KindTime:
		return hashInteger(v.Int), true
	case types.KindDate:
		if calendar.FiniteDate(int32(v.Int)) {
			v.Int -= calendar.PostgresEpoch
		}
		return hashInteger(v.Int), true
	case types.KindTimestamp, types.KindTimestampTZ:
		if calendar.Finite(v.Int) {
			v.Int -= calendar.PostgresEpoch * calendar.Day
		}
		return hashInteger(v.Int), true
	case types.KindInterval:
		return hashInteger((int64(v.Span.Months)*30+int64(v.Span.Days))*calendar.Day + v.Span.Micros), true
	case types.KindFloat4, types.KindFloat8:
		return hashFloat(v.Float), true
	case types.KindNumeric:
		return hashDecimal(types.DecodeDecimal(v.Bytes)), true
	case types.KindChar:
		return hashBytes(strings.TrimRight(v.Bytes, " ")), true
	case types.KindText, types.KindVarchar, types.KindName, types.KindBytea, types.KindUUID:
		return hashBytes(v.Bytes), true
	}
	return 0, false
}

func hashArray(element types.Type, v types.Value) uint64 {
	hash := uint64(1)
	for _, value := range types.DecodeArray(v.Bytes, element).Elements {
		hash *= 31
		if !value.Null {
			own, _ := hashValue(element, value)
			hash += own
		}
	}
	return hash
}

// hashInteger folds the halves so that a number hashes alike at every width.
func hashInteger(n int64) uint64 {
	var folded [4]byte
	binary.LittleEndian.PutUint32(folded[:], uint32(n)^uint32(n>>32)^uint32(n>>63))
	return hashBytes(string(folded[:]))
}

func hashFloat(f float64) uint64 {
	const quietNaN = 0x7FF8 << 48
	pattern := math.Float64bits(f)
	if f == 0 {
		return partitionSeed
	} else if math.IsNaN(f) {
		pattern = quietNaN
	}
	return hashBytes(string(binary.LittleEndian.AppendUint64(nil, pattern)))
}

// hashDecimal hashes the digits in base 10,000, without the zeros at either end, and then the weight of the first.
func hashDecimal(d types.Decimal) uint64 {
	const width = 4
	if d.Class != types.Finite {
		return partitionSeed
	} else if d.Sign() == 0 {
		return partitionSeed - 1
	}
	fraction := (d.Scale + width - 1) / width
	text := d.Abs().Coef.String() + strings.Repeat("0", fraction*width-d.Scale)
	text = strings.Repeat("0", (width-len(text)%width)%width) + text
	weight := len(text)/width - fraction - 1
	for strings.HasSuffix(text, "0000") {
		text = text[:len(text)-width]
	}
	var digits []byte
	for ; text != ""; text = text[width:] {
		digit, _ := strconv.Atoi(text[:width]) // they are digits
		digits = binary.LittleEndian.AppendUint16(digits, uint16(digit))
	}
	return hashBytes(string(digits)) ^ uint64(weight)
}

// hashBytes is Bob Jenkins's lookup3, with PostgreSQL's start and its way of taking the last bytes.
func hashBytes(s string) uint64 {
	start := 0x9E3779B9 + 3923095 + uint32(len(s))
	h := lookup3{start + uint32(partitionSeed>>32), start + uint32(partitionSeed&math.MaxUint32), start}
	h.mix()
	for ; len(s) >= 12; s = s[12:] {
		h = lookup3{h[0] + littleEndian(s), h[1] + littleEndian(s[4:]), h[2] + littleEndian(s[8:])}
		h.mix()
	}
	h = lookup3{h[0] + littleEndian(s), h[1] + littleEndian(s[min(4, len(s)):]), h[2] + littleEndian(s[min(8, len(s)):])<<8}
	h.finish()
	return uint64(h[1])<<32 | uint64(h[2])
}

// littleEndian reads up to four bytes.
func littleEndian(s string) (word uint32) {
	for i := range min(4, len(s)) {
		word |= uint32(s[i]) << (8 * i)
	}
	return word
}

type lookup3 [3]uint32

func (h *lookup3) mix() {
	a, b, c := h[0], h[1], h[2]
	for _, rotation := range [...]int{4, 6, 8, 16, 19, 4} {
		a, b, c = b, c+b, (a-c)^bits.RotateLeft32(c, rotation)
	}
	*h = lookup3{a, b, c}
}

func (h *lookup3) finish() {
	a, b, c := h[0], h[1], h[2]
	for _, rotation := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		a, b, c = b, (c^b)-bits.RotateLeft32(b, rotation), a
	}
	*h = lookup3{c, a, b} // seven rounds have turned the three by one place
}

package vector

import (
	"math/big"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/value/types"
)

// The hash places rows in buckets, so it is part of the stored format.
const (
	nullHash    = 0x9e3779b97f4a7c15
	mixFactor   = 0xd6e8feb86659fd93
	chainFactor = 0xbf58476d1ce4e5b9
)

// HashInt hashes an integer of any width. It is a bijection.
func HashInt(value int64) uint64 {
	x := uint64(value)
	x = (x ^ x>>32) * mixFactor
	x = (x ^ x>>32) * mixFactor
	return x ^ x>>32
}

// Hasher hashes rows. Equal rows hash alike, whatever their integer width, numeric
// scale or dictionary. The zero value is ready; it is not safe for concurrent use.
type Hasher struct {
	hashes  []uint64
	column  []uint64
	key     []byte
	entries []entryHashes
}

// entryHashes remembers the hashes of one key column's dictionary.
type entryHashes struct {
	dictionary DictionaryID
	hashes     []uint64
}

// Hash returns the hash of each of the n rows of keys. The result lasts until the next call.
func (h *Hasher) Hash(keys []*Vector, n int) []uint64 {
	h.hashes, h.entries = Sized(h.hashes, n), Sized(h.entries, len(keys))
	if len(keys) == 0 {
		clear(h.hashes)
		return h.hashes
	}
	hashes := h.hashes
	h.hashColumn(keys[0], &h.entries[0], hashes)
	for k := 1; k < len(keys); k++ {
		h.column = Sized(h.column, n)
		h.hashColumn(keys[k], &h.entries[k], h.column)
		for i, hash := range h.column[:len(hashes)] {
			hashes[i] = (hashes[i]^hashes[i]>>29)*chainFactor + hash
		}
	}
	return hashes
}

func (h *Hasher) hashColumn(v *Vector, known *entryHashes, out []uint64) {
	switch {
	case v.IsScaled():
		for i := range out {
			out[i] = h.hashScaled(v.Scaled(i), v.Scale)
		}
	case v.Layout == types.LayoutInt32:
		hashIntegers(Values[int32](v), out)
	case v.Layout == types.LayoutInt64:
		hashIntegers(Values[int64](v), out)
	case v.Layout == types.LayoutBool:
		hashIntegers(v.Data[:v.Len], out)
	case v.Layout == types.LayoutFloat64:
		for i, value := range Values[float64](v) {
			out[i] = HashInt(types.FloatKey(value))
		}
	case v.Layout == types.LayoutInterval:
		for i, value := range Values[types.Span](v) {
			out[i] = HashInt(int64(value.Length().Lo))
		}
	case v.HasSmallDictionary() && v.Type.Bytewise():
		if known.dictionary != v.Dictionary {
			entries := v.Entries()
			known.dictionary, known.hashes = v.Dictionary, Sized(known.hashes, entries.Len)
			h.hashStrings(&entries, known.hashes)
		}
		Gather(out, known.hashes, v.Codes)
	default:
		h.hashStrings(v, out)
	}
	for i, null := range v.Nulls {
		if null {
			out[i] = nullHash
		}
	}
}

// HasSmallDictionary reports whether v has few enough entries that work is best
// done once for each, and remembered under v.Dictionary.
func (v *Vector) HasSmallDictionary() bool {
	return v.Dictionary != 0 && v.Codes != nil && len(v.Offsets) <= 4*BatchSize
}

func hashIntegers[T uint8 | int32 | int64](values []T, out []uint64) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = HashInt(int64(value))
	}
}

func (h *Hasher) hashStrings(v *Vector, out []uint64) {
	bytewise := v.Type.Bytewise()
	for i := range out {
		switch {
		case bytewise:
			out[i] = xxh3.HashString(v.String(i))
		case v.IsNull(i):
		case v.Type.Is(types.KindNumeric):
			out[i] = h.hashDecimal(v.Decimal(i))
		default:
			h.key = types.AppendKey(h.key[:0], v.Type, v.Peek(i))
			out[i] = xxh3.Hash(h.key)
		}
	}
}

// hashScaled hashes a numeric without its trailing zeros, so that a whole one hashes as an integer.
func (h *Hasher) hashScaled(coef types.Int128, scale uint8) uint64 {
	for !coef.IsInt64() && scale > 0 {
		if _, digit := coef.Abs().DivMod(types.Pow10[1]); digit.Lo != 0 {
			break
		}
		coef, scale = coef.Quo(types.Pow10[1], types.Nearest), scale-1
	}
	if coef.IsInt64() {
		return hashTrimmed(int64(coef.Lo), int(scale))
	}
	h.key = types.AppendEncodedScaled(h.key[:0], coef, int(scale))
	return xxh3.Hash(h.key)
}

func hashTrimmed(coef int64, scale int) uint64 {
	for scale > 0 && coef%10 == 0 {
		coef, scale = coef/10, scale-1
	}
	return HashInt(coef) + uint64(scale)*chainFactor
}

func (h *Hasher) hashDecimal(d types.Decimal) uint64 {
	if d.Class == types.Finite {
		ten := big.NewInt(10)
		for !d.Coef.IsInt64() && d.Scale > 0 {
			shorter, digit := new(big.Int).QuoRem(d.Coef, ten, new(big.Int))
			if digit.Sign() != 0 {
				break
			}
			d.Coef, d.Scale = shorter, d.Scale-1
		}
		if d.Coef.IsInt64() {
			return hashTrimmed(d.Coef.Int64(), d.Scale)
		}
	}
	h.key = d.AppendEncoded(h.key[:0])
	return xxh3.Hash(h.key)
}

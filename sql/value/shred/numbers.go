package shred

import (
	"strconv"

	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A packed number has at most maxDigits digits, and so is less than digitsLimit.
const maxDigits, digitsLimit = 18, 1_000_000_000_000_000_000

// packNumbers returns texts as numerics that spellNumbers spells the same, or unchanged if that cannot be done in 64 bits.
func packNumbers(texts *vector.Vector, account *memory.Account) *vector.Vector {
	coefs, shown := memory.Make[int64](account, texts.Len), memory.Make[uint8](account, texts.Len)
	var scale uint8
	for row := range coefs {
		coef, own, ok := parseNumber(texts.Entry(row))
		if !ok {
			return texts
		}
		coefs[row], shown[row], scale = coef, own, max(scale, own)
	}
	packed := &vector.Vector{Type: types.Numeric, Layout: types.LayoutInt64, Len: texts.Len, Data: vector.Of(types.Int8, coefs).Data, Scale: scale}
	for row, coef := range coefs {
		if shown[row] == scale {
			continue
		}
		factor := pow10(scale - shown[row])
		if max(coef, -coef) >= digitsLimit/factor {
			return texts
		}
		coefs[row], packed.Shown = coef*factor, shown
	}
	return packed
}

func pow10(exponent uint8) int64 { return int64(types.Pow10[exponent].Lo) }

// parseNumber reads a number of canonical JSON, which has no exponent and no needless zeros before it.
func parseNumber(text string) (coef int64, scale uint8, ok bool) {
	negative := text[0] == '-'
	if negative {
		text = text[1:]
	}
	digits := 0
	for i := range len(text) {
		switch digit := text[i] - '0'; {
		case digit <= 9 && digits < maxDigits:
			coef, digits = coef*10+int64(digit), digits+1
		case text[i] == '.':
			scale = uint8(len(text) - i - 1)
		default:
			return 0, 0, false
		}
	}
	if negative {
		return -coef, scale, coef != 0
	}
	return coef, scale, true
}

// spellNumbers returns packed numbers as the text that they were.
func spellNumbers(numbers *vector.Vector, account *memory.Account) *vector.Vector {
	data, offsets := memory.Make[byte](account, numbers.Len*longestNumber(numbers)), memory.Make[int64](account, numbers.Len+1)
	offsets[0] = 0
	end := 0
	for row, coef := range vector.Values[int64](numbers) {
		scale := numbers.ShownScale(row)
		if scale < numbers.Scale {
			coef /= pow10(numbers.Scale - scale)
		}
		if coef < 0 {
			data[end], coef, end = '-', -coef, end+1
		}
		if scale == 0 {
			end = putDigits(data, end, uint64(coef), digitsOf(uint64(coef)))
		} else {
			whole, fraction := uint64(coef/pow10(scale)), uint64(coef%pow10(scale))
			end = putDigits(data, end, whole, digitsOf(whole))
			data[end] = '.'
			end = putDigits(data, end+1, fraction, int(scale))
		}
		offsets[row+1] = int64(end)
	}
	return &vector.Vector{Type: types.JSONB, Layout: types.LayoutBytes, Len: numbers.Len, Data: data[:end], Offsets: offsets}
}

func digitsOf(n uint64) int { return types.DigitCount(n | 1) }

// putDigits writes the last digits of n at an offset, and returns their end.
func putDigits(data []byte, at int, n uint64, count int) int {
	for digits, i := data[at:at+count], count-1; i >= 0; i-- {
		digits[i], n = '0'+byte(n%10), n/10
	}
	return at + count
}

// longestNumber returns a length that no row of packed numbers exceeds.
func longestNumber(numbers *vector.Vector) int {
	least, greatest := vector.IntegerBounds(numbers)
	digits := max(len(strconv.FormatInt(least, 10)), len(strconv.FormatInt(greatest, 10)))
	if numbers.Scale == 0 {
		return digits
	}
	return max(digits, int(numbers.Scale)+len("-0")) + len(".")
}

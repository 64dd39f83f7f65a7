package codec

import (
	"math"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Money is spelled as the C locale has it, which is the only lc_monetary here: -$1,234.50.
func init() { formats[types.KindMoney] = integerFormat(parseMoney, appendMoney, 8, 0) }

func parseMoney(text string, t types.Type) (int64, error) {
	skipSymbol := func(s string) string {
		return strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(s, spaces), "$"), spaces)
	}
	rest := skipSymbol(text)
	negative := byteAt(rest, 0) == '-' || byteAt(rest, 0) == '('
	if negative || byteAt(rest, 0) == '+' {
		rest = rest[1:]
	}
	rest = skipSymbol(rest)
	// Saturating at a little over the greatest magnitude leaves one test of range, at the end.
	var cents uint64
	shift := func(digit byte) { cents = 10*min(cents, 1<<63/10+1) + uint64(digit) }
	decimals, pointed := 0, false
	for ; rest != ""; rest = rest[1:] {
		if digit := rest[0] - '0'; digit <= 9 && decimals < 2 {
			shift(digit)
			decimals += vector.Bit(pointed)
		} else if rest[0] == '.' && !pointed {
			pointed = true
		} else if rest[0] != ',' {
			break
		}
	}
	cents += uint64(vector.Bit(byteAt(rest, 0)-'5' < 5))
	for range 2 - decimals {
		shift(0)
	}
	rest = strings.TrimLeft(rest, "0123456789")
	negative = negative || strings.Contains(rest, "-")
	switch {
	case cents <= 1<<63 && strings.Trim(rest, spaces+")-+$") != "":
		return 0, invalidSyntax(t, text)
	case cents > math.MaxInt64+uint64(vector.Bit(negative)):
		return 0, integerOutOfRange(t, text)
	case negative:
		return int64(-cents), nil
	}
	return int64(cents), nil
}

func appendMoney(dst []byte, cents int64) []byte {
	magnitude := uint64(cents)
	if cents < 0 {
		dst, magnitude = append(dst, '-'), -magnitude
	}
	dst = append(dst, '$')
	var scratch [20]byte
	dollars := strconv.AppendUint(scratch[:0], magnitude/100, 10)
	for i, digit := range dollars {
		dst = append(appendIf(dst, i > 0 && (len(dollars)-i)%3 == 0, ","), digit)
	}
	return append(dst, '.', '0'+byte(magnitude/10%10), '0'+byte(magnitude%10))
}

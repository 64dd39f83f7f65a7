package codec

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func parseBool(text string) (bool, error) {
	word := strings.ToLower(strings.Trim(text, spaces))
	switch {
	case word == "":
	case strings.HasPrefix("true", word), strings.HasPrefix("yes", word), word == "on", word == "1":
		return true, nil
	case strings.HasPrefix("false", word), strings.HasPrefix("no", word), word == "off", word == "of", word == "0":
		return false, nil
	}
	return false, invalidSyntax(types.Bool, text)
}

// plainInteger reads an optional minus and 1 to 18 digits.
func plainInteger(text string) (int64, bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if uint(len(text)-1) >= 18 {
		return 0, false
	}
	var n int64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	if negative {
		n = -n
	}
	return n, true
}

func parseInt2(text string) (int32, error) {
	if n, ok := plainInteger(text); ok && n == int64(int16(n)) {
		return int32(n), nil
	}
	n, err := parseInteger(text, types.Int2)
	return int32(n), err
}

func parseInt4(text string) (int32, error) {
	if n, ok := plainInteger(text); ok && n == int64(int32(n)) {
		return int32(n), nil
	}
	n, err := parseInteger(text, types.Int4)
	return int32(n), err
}

func parseInt8(text string) (int64, error) {
	if n, ok := plainInteger(text); ok {
		return n, nil
	}
	return parseInteger(text, types.Int8)
}

func parseInteger(text string, t types.Type) (int64, error) {
	sign, rest := cutSign(strings.Trim(text, spaces))
	base, digits, ok := integerDigits(rest)
	if !ok { // an overflow before the bad character is reported first, unless only the last digit causes it
		digits = digits[:max(len(digits)-1, 0)] + "0"
	}
	n, err := strconv.ParseInt(sign+digits, base, 8*int(t.Kind.Info().Size))
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, integerOutOfRange(t, text)
	case !ok:
		return 0, invalidSyntax(t, text)
	}
	return n, nil
}

// parseOID follows C's strtoul: a leading zero means octal, and negatives wrap.
func parseOID(text string) (int64, error) {
	n, err := strconv.ParseInt(strings.Trim(text, spaces), 0, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "_oO") || strings.ContainsAny(text, "bB") && !strings.ContainsAny(text, "xX"):
		return 0, invalidSyntax(types.OID, text)
	case err != nil || n < math.MinInt32 || n > math.MaxUint32:
		return 0, integerOutOfRange(types.OID, text)
	}
	return int64(uint32(n)), nil
}

func integerOutOfRange(t types.Type, text string) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, t)
}

func cutSign(text string) (sign, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[:1], text[1:]
	}
	return "", text
}

// integerDigits strips the base prefix and the underscores from an unsigned integer. If it is not ok, digits are those before the fault.
func integerDigits(text string) (base int, digits string, ok bool) {
	base = 10
	if len(text) > 2 && text[0] == '0' {
		if i := strings.IndexByte("box", text[1]|0x20); i >= 0 {
			base, text = [...]int{2, 8, 16}[i], strings.TrimPrefix(text[2:], "_")
		}
	}
	digits, ok = groupedDigits(text, base)
	return base, digits, ok && digits != ""
}

// groupedDigits strips underscores, each of which must stand between two digits.
func groupedDigits(text string, base int) (string, bool) {
	for i := range len(text) {
		separates := text[i] == '_' && i > 0 && i < len(text)-1 && text[i-1] != '_'
		if !separates && hexDigit(text[i]) >= base {
			return strings.ReplaceAll(text[:i], "_", ""), false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

// hexDigit returns 16 for what is not a digit.
func hexDigit(c byte) int {
	switch {
	case c-'0' < 10:
		return int(c - '0')
	case (c|0x20)-'a' < 6:
		return int((c|0x20)-'a') + 10
	}
	return 16
}

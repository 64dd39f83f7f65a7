package sheet

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// readNumber returns a number in SQL's spelling, or nothing. Its digits may be grouped by threes, with
// spaces, apostrophes or the mark that is not the decimal one, and it may have an exponent.
func readNumber(written string, decimalMark byte) string {
	s, sign := written, ""
	for _, prefix := range []string{"-", "−", "+"} {
		if rest, found := strings.CutPrefix(s, prefix); found {
			s = rest
			if prefix != "+" {
				sign = "-"
			}
			break
		}
	}
	// Ledgers put the sign last. Without a fraction, 65- is likelier a range.
	if rest, found := strings.CutSuffix(s, "-"); found && len(s) == len(written) && strings.IndexByte(s, decimalMark) >= 0 {
		s, sign = rest, "-"
	}
	if strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity") {
		return sign + "Infinity"
	}
	exponent := ""
	if at := strings.IndexAny(s, "eE"); at > 0 {
		s, exponent = s[:at], s[at:]
		// Without a sign or a fraction, 12e4 is likelier a code.
		digits := strings.TrimPrefix(strings.TrimPrefix(exponent[1:], "-"), "+")
		bare := len(digits) == len(exponent)-1 && strings.IndexByte(s, decimalMark) < 0
		if digits == "" || len(digits) > 3 || len(exponent) > len(digits)+2 || bare || !allDigits(digits) {
			return ""
		}
	}
	whole, fraction, marked := strings.Cut(s, string(decimalMark))
	if marked && (fraction == "" || !allDigits(fraction)) || whole == "" && !marked {
		return ""
	}
	whole, ok := ungrouped(whole)
	if !ok {
		return ""
	}
	if !marked {
		return sign + whole + exponent
	}
	return sign + whole + "." + fraction + exponent
}

func readNumbers(s string) readings {
	return readings{readNumber(s, decimalMarks[0]), readNumber(s, decimalMarks[1])}
}

func ungrouped(s string) (string, bool) {
	at := strings.IndexFunc(s, func(c rune) bool { return c < '0' || c > '9' })
	if at < 0 {
		return s, true
	}
	separator, _ := utf8.DecodeRuneInString(s[at:])
	if at == 0 || at > 3 || s[0] == '0' || !strings.ContainsRune(",. '’\u00a0\u202f", separator) {
		return "", false
	}
	groups := strings.Split(s, string(separator))
	for _, group := range groups[1:] {
		if len(group) != 3 || !allDigits(group) {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// isCode reports whether digits would lose something as a number: a leading zero, or a telephone number's plus.
func isCode(s string) bool {
	const shortestTelephone = 9
	digits := strings.TrimPrefix(s, "-")
	return len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 || s[0] == '+' && len(s) >= shortestTelephone && !strings.ContainsAny(s, ".,")
}

// fitsBigint takes the result of readNumber.
func fitsBigint(plain string) bool {
	const safeDigits = 18
	if digits := strings.TrimPrefix(plain, "-"); len(digits) <= safeDigits {
		return allDigits(digits)
	}
	_, err := strconv.ParseInt(plain, 10, 64)
	return err == nil
}

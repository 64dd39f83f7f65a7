package sheet

import (
	"strings"
	"unicode/utf8"
)

// readNumber returns a number in SQL's spelling. Its digits may be grouped by threes, with
// spaces, apostrophes or the mark that is not the decimal one, and it may have an exponent.
func readNumber(s string, decimalMark byte) (plain string, ok bool) {
	sign := ""
	for _, prefix := range []string{"-", "−", "+"} {
		if rest, found := strings.CutPrefix(s, prefix); found {
			s = rest
			if prefix != "+" {
				sign = "-"
			}
			break
		}
	}
	exponent := ""
	if at := strings.IndexAny(s, "eE"); at > 0 {
		s, exponent = s[:at], s[at:]
		// Without its sign, 12e4 is likelier a code.
		if len(exponent) < 3 || len(exponent) > 5 || exponent[1] != '-' && exponent[1] != '+' || !allDigits(exponent[2:]) {
			return "", false
		}
	}
	whole, fraction, marked := strings.Cut(s, string(decimalMark))
	if marked && (fraction == "" || !allDigits(fraction)) || whole == "" && !marked {
		return "", false
	}
	whole, ok = ungrouped(whole)
	if !ok {
		return "", false
	}
	if !marked {
		return sign + whole + exponent, true
	}
	return sign + whole + "." + fraction + exponent, true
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
	digits := strings.TrimPrefix(plain, "-")
	return len(digits) <= safeDigits && allDigits(digits)
}

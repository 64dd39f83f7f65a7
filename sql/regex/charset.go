package regex

import (
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"
)

// charset is a set of characters.
type charset struct {
	ranges  []runeRange
	classes []*class
	negated bool
}

type runeRange struct{ low, high rune }

func (s *charset) single() bool {
	return len(s.ranges) == 1 && s.ranges[0].low == s.ranges[0].high && s.classes == nil && !s.negated
}

// ends returns the first range and the last, which are all that a character has in both its cases.
func (s *charset) ends() [2]runeRange { return [2]runeRange{s.ranges[0], s.ranges[len(s.ranges)-1]} }

func (s *charset) has(r rune) bool {
	for _, span := range s.ranges {
		if span.low <= r && r <= span.high {
			return !s.negated
		}
	}
	return s.negated != slices.ContainsFunc(s.classes, func(c *class) bool { return c.has(r) })
}

// add adds a character, or if it is not past lastCased its lower and upper case.
func (s *charset) add(r, lastCased rune) {
	lower, upper := r, r
	if r <= lastCased {
		lower, upper = unicode.ToLower(r), unicode.ToUpper(r)
	}
	s.ranges = append(s.ranges, runeRange{lower, lower})
	if upper != lower {
		s.ranges = append(s.ranges, runeRange{upper, upper})
	}
}

func (s *charset) addRange(low, high, lastCased rune) {
	s.ranges = append(s.ranges, runeRange{low, high})
	if low > lastCased {
		return
	}
	for _, cased := range unicode.CaseRanges {
		for r := max(low, rune(cased.Lo)); r <= min(high, lastCased, rune(cased.Hi)); r++ {
			for _, other := range [...]rune{unicode.ToLower(r), unicode.ToUpper(r)} {
				if other < low || other > high {
					s.add(other, -1)
				}
			}
		}
	}
}

func (s *charset) ascii() (set asciiSet) {
	for _, span := range s.ranges {
		for r := span.low; r <= min(span.high, unicode.MaxASCII); r++ {
			set.add(r)
		}
	}
	for _, c := range s.classes {
		set = set.union(c.ascii)
	}
	if s.negated {
		return set.complement()
	}
	return set
}

type asciiSet [2]uint64

func (s *asciiSet) add(r rune)                   { s[r/64] |= 1 << (r % 64) }
func (s asciiSet) union(other asciiSet) asciiSet { return asciiSet{s[0] | other[0], s[1] | other[1]} }
func (s asciiSet) without(other asciiSet) asciiSet {
	return asciiSet{s[0] &^ other[0], s[1] &^ other[1]}
}
func (s asciiSet) complement() asciiSet { return asciiSet{^s[0], ^s[1]} }

func (s asciiSet) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// class is a named set of characters.
type class struct {
	has   func(rune) bool
	ascii asciiSet
}

func newClass(has func(rune) bool) *class {
	c := &class{has: has}
	for r := range rune(utf8.RuneSelf) {
		if has(r) {
			c.ascii.add(r)
		}
	}
	return c
}

func (c *class) complement() *class {
	return &class{func(r rune) bool { return !c.has(r) }, c.ascii.complement()}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isWord(r rune) bool  { return r == '_' || isAlnum(r) }
func isGraph(r rune) bool { return isPrint(r) && !isSpace(r) }

func isAlnum(r rune) bool {
	return unicode.IsLetter(r) || unicode.In(r, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}

func isPrint(r rune) bool { return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co) }

// isSpace leaves out the spaces that forbid a line break.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && r != '\u0085' && r != '\u00a0' && r != '\u2007' && r != '\u202f'
}

// classes are those of the locale C.UTF-8, where the digits of other scripts count as letters.
var classes = map[string]*class{
	"alnum": newClass(isAlnum),
	"alpha": newClass(func(r rune) bool { return isAlnum(r) && !isDigit(r) }),
	"ascii": newClass(func(r rune) bool { return r <= unicode.MaxASCII }),
	"blank": newClass(func(r rune) bool { return r == ' ' || r == '\t' }),
	"cntrl": newClass(unicode.IsControl),
	"digit": newClass(isDigit),
	"graph": newClass(isGraph),
	"lower": newClass(func(r rune) bool {
		return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) || unicode.ToUpper(r) != r
	}),
	"print":  newClass(isPrint),
	"punct":  newClass(func(r rune) bool { return isGraph(r) && !isAlnum(r) }),
	"space":  newClass(isSpace),
	"upper":  newClass(func(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Lt, unicode.Other_Uppercase) }),
	"word":   newClass(isWord),
	"xdigit": newClass(func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) }),
}

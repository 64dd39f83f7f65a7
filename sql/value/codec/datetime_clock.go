package codec

import "strings"

// ReadsClock reports whether text has a word, such as "now" or "today", that makes it another date or time in each transaction.
func ReadsClock(text string) bool {
	if !strings.ContainsAny(text, "wWyY") { // each of those words has one
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if k, known := keywords[word]; known && (k.kind == keywordRelative || k.kind == keywordNow) {
			return true
		}
	}
	return false
}

package regex

import "unicode/utf8"

// span returns the leftmost longest match at or after an offset, with a start of -1 if there is none.
// The automaton must be anchored. It is not sure if it has grown too large, or if trying
// one start after another reads the same characters so often that time would not stay linear.
func (a *automaton) span(s string, from int) (start, end int, sure bool) {
	const readsPerByte, freeReads = 8, 256
	wasted := 0
	for start = from; start <= len(s); start++ {
		if start < len(s) && a.cannotStartWith(s[start]) {
			continue
		}
		end, read := a.longest(s, start)
		if read < 0 {
			return 0, 0, false
		} else if end >= 0 {
			return start, end, true
		}
		if wasted += read; wasted > freeReads+readsPerByte*(start-from) {
			return 0, 0, false
		}
	}
	return -1, -1, true
}

func (a *automaton) cannotStartWith(c byte) bool {
	if c < utf8.RuneSelf {
		return a.ascii[c] == failed
	}
	return !utf8.RuneStart(c)
}

// longest returns the end of the longest match from start, or -1, and how many bytes it read, or -1 if it is overgrown.
func (a *automaton) longest(s string, start int) (end, read int) {
	at, end := state(0), -1
	for i := start; i < len(s); {
		r, size := rune(s[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s[i:])
		}
		switch at = a.follow(at, r); {
		case at == overgrown:
			return -1, -1
		case at == failed:
			return end, i - start
		case a.states[at/utf8.RuneSelf].justMatched:
			end = i
		}
		i += size
	}
	if a.states[at/utf8.RuneSelf].matchesAtEnd {
		end = len(s)
	}
	return end, len(s) - start
}

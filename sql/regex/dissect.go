package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// dissect shares a stretch that the automaton of n matches among n's groups. It fails only
// if the back-references do not hold, or the search has been stopped, and then leaves the groups unset.
func (m *Matcher) dissect(n *node, begin, end int) bool {
	if n.traits&(captures|refers) == 0 {
		return true
	}
	m.spend(8)
	if m.err != nil {
		return false
	}
	switch n.op {
	case group:
		ok := m.dissect(n.children[0], begin, end)
		if ok {
			m.match[2*n.number], m.match[2*n.number+1] = begin, end
		}
		return ok
	case sequence:
		return m.dissectSequence(n.children[0], n.children[1], begin, end)
	case repetition:
		return m.dissectRepetition(n, begin, end)
	case reference:
		return m.repeats(n, m.subject[begin:end])
	}
	for _, branch := range n.children {
		if reach, _ := m.automaton(branch, forward).run(begin, end, furthest); reach == end && m.dissect(branch, begin, end) {
			return true
		}
	}
	return false
}

func (m *Matcher) unset(n *node) {
	if n.traits&captures == 0 {
		return
	}
	if n.op == group {
		m.match[2*n.number], m.match[2*n.number+1] = -1, -1
	}
	for _, child := range n.children {
		m.unset(child)
	}
}

// dissectSequence gives the left part as much or as little as it wants, of what leaves the right a match.
func (m *Matcher) dissectSequence(left, right *node, begin, end int) bool {
	ends := m.automaton(left, forward).mark(begin, end)
	var starts *places
	if ends.count > 1 {
		starts = m.automaton(right, backward).mark(end, ends.nearest)
	}
	return ends.first(left.traits, func(middle int) bool {
		if starts != nil && !starts.has(middle) || !m.dissect(left, begin, middle) {
			return false
		}
		ok := m.dissect(right, middle, end)
		if !ok {
			m.unset(left)
		}
		return ok
	}) >= 0
}

// repeats reports whether text is the referenced group's, a permitted number of times.
func (m *Matcher) repeats(n *node, text string) bool {
	if m.match[2*n.number] < 0 {
		return false
	}
	unit := m.subject[m.match[2*n.number]:m.match[2*n.number+1]]
	if unit == "" {
		return text == ""
	} else if !m.foldCase && len(text)%len(unit) != 0 {
		return false
	}
	m.spend(len(text) / 8)
	count := 0
	for ; text != ""; count++ {
		var found bool
		text, found = m.cutPrefix(text, unit)
		if !found || count == n.max {
			return false
		}
	}
	return count >= n.min
}

func (m *Matcher) cutPrefix(text, prefix string) (rest string, found bool) {
	if !m.foldCase {
		return strings.CutPrefix(text, prefix)
	}
	for _, wanted := range prefix {
		r, size := utf8.DecodeRuneInString(text)
		if size == 0 || r != wanted && (!m.knows(max(r, wanted)) || unicode.ToLower(r) != unicode.ToLower(wanted)) {
			return "", false
		}
		text = text[size:]
	}
	return text, true
}

// dissectRepetition prefers one empty iteration to none, unless the body wants the shortest.
func (m *Matcher) dissectRepetition(n *node, begin, end int) bool {
	body := n.children[0]
	if begin < end {
		return m.iterate(n, begin, end)
	}
	if n.min == 0 && body.traits&shortest != 0 {
		return true
	}
	reach, _ := m.automaton(body, forward).run(begin, end, nearest)
	return n.min <= 1 && reach == end && m.dissect(body, begin, end) || n.min == 0
}

// progress is how far so many iterations have come.
type progress struct{ iterations, offset int }

// iterate divides a stretch into iterations, each of which in turn takes what the body wants. Groups keep the last.
func (m *Matcher) iterate(n *node, begin, end int) bool {
	body := n.children[0]
	if n.anyNumber == nil {
		n.anyNumber = piece{atom: body, max: unbounded}.repeated(repetition, body)
	}
	viable := m.automaton(n.anyNumber, backward).mark(end, begin)
	// Without references and bounds, the first choice that is viable is never taken back.
	final := n.max == unbounded && n.traits&refers == 0
	var earlier []int
	hopeless := map[progress]bool{}
	key := func(iterations, offset int) progress {
		if n.max == unbounded {
			iterations = min(iterations, n.min)
		}
		return progress{iterations, offset}
	}
	for at := begin; m.err == nil; {
		count := len(earlier) + 1
		next := m.firstEnd(body, at, end, func(next int) bool {
			switch {
			case !viable.has(next), hopeless[key(count, next)], next == end && count < n.min, next < end && count == n.max:
				return false
			case next == at && (count >= n.min || !hasAtMost(m.subject[at:end], n.min-count)):
				return false // an iteration is empty only where the least number could not be reached otherwise
			case next < end && n.traits&refers == 0:
				return true
			}
			m.unset(body)
			return m.dissect(body, at, next)
		})
		switch {
		case next == end:
			return true
		case next >= 0 && final:
			at = next
		case next >= 0:
			earlier, at = append(earlier, at), next
		case len(earlier) == 0:
			m.unset(body)
			return false
		default:
			hopeless[key(count-1, at)] = true
			earlier, at = earlier[:len(earlier)-1], earlier[len(earlier)-1]
		}
		m.require(8*len(earlier) + 48*len(hopeless))
	}
	return false
}

// firstEnd returns the end that n likes best of those that suit, or -1. For the shortest it reads
// ever longer stretches, so that a short iteration does not cost the rest of the subject.
func (m *Matcher) firstEnd(n *node, begin, end int, suits func(int) bool) int {
	length := end - begin
	if n.traits&shortest != 0 {
		length = 16
	}
	for ; ; length *= 2 {
		limit := min(begin+length, end)
		for limit < end && !utf8.RuneStart(m.subject[limit]) {
			limit++
		}
		if found := m.automaton(n, forward).mark(begin, limit).first(n.traits, suits); found >= 0 || limit == end {
			return found
		}
	}
}

func hasAtMost(s string, characters int) bool {
	return len(s) <= utf8.UTFMax*characters && utf8.RuneCountInString(s) <= characters
}

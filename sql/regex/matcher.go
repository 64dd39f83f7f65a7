// Package regex matches regular expressions with the syntax and the results of PostgreSQL's.
//
// A pattern is parsed to a tree. Deterministic automata, built as they run, find the leftmost match and
// its longest or shortest extent. That stretch is then dissected from the root down, the earlier part of
// each node choosing first, which sets the groups and checks back-references. Without back-references
// no match is taken back. Every search ends when its context does.
package regex

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/value/memory"
)

// Matcher is a compiled pattern. A match is the byte offsets at which the whole and then each
// group start and end, or -1 for a group that took no part. It is not safe for concurrent use.
type Matcher struct {
	tree
	pattern, flags string
	// needle is a literal that every match contains. Searching for it is faster than any automaton.
	needle string
	// plain says that the needle is the whole pattern.
	plain bool
	// columns has each byte's column in a row of stride transitions.
	columns [256]uint8
	stride  int
	// opens says which bytes a match can start with. It is nil until a match is first wanted.
	opens *[256]bool

	automata       []*automaton
	cached, marked int // bytes of the automata's caches, and of their places
	listed         int // bytes of the matches, or of the choices that may be taken back
	meter          memory.Meter
	closure        closure
	scratchThreads []int32
	scratchKey     []byte

	// The rest belongs to the search of one subject.
	context context.Context
	subject string
	match   []int
	// starts is where matches start. It is nil until trying one place after another has wasted too much.
	starts *places
	wasted int
	work   int
	// err stops the search: every run and dissection then fails at once.
	err error
}

// Compile takes the flags of regexp_matches.
func Compile(pattern, flags string) (*Matcher, error) {
	o, err := parseFlags(flags)
	if err != nil {
		return nil, err
	}
	t, err := parse(pattern, o)
	if err != nil {
		return nil, err
	}
	m := &Matcher{tree: t, pattern: strings.Clone(pattern), flags: strings.Clone(flags), needle: t.root.requiredLiteral()}
	m.plain = m.needle == pattern
	m.assignColumns()
	return m, nil
}

// assignColumns gives one column to the ASCII characters that nothing in the pattern tells apart.
func (m *Matcher) assignColumns() {
	parts := append(make([]asciiSet, 0, 32), asciiSet{}.complement())
	split := func(by asciiSet) {
		for i, part := range parts {
			if outside := part.without(by); outside != part && outside != (asciiSet{}) {
				parts[i] = outside
				parts = append(parts, part.without(outside))
			}
		}
	}
	for _, set := range m.sets {
		split(set.ascii())
	}
	if m.tellsSides {
		split(classes["word"].ascii)
		split(asciiSet{1 << '\n'})
	}
	for i, part := range parts {
		for c := range part.all {
			m.columns[c] = uint8(asciiColumns + i)
		}
	}
	m.stride = asciiColumns + len(parts)
}

// Is reports whether this is what Compile makes of a pattern and flags. A nil Matcher is none.
func (m *Matcher) Is(pattern, flags string) bool {
	return m != nil && m.pattern == pattern && m.flags == flags
}

// Groups returns how many groups the pattern has.
func (m *Matcher) Groups() int { return len(m.groups) }

// Global reports whether the flags include g, which is for the caller to heed.
func (m *Matcher) Global() bool { return m.global }

// workBetweenChecks is how many bytes are read, or the like, before the context is asked again.
const workBetweenChecks = 1 << 16

func (m *Matcher) spend(work int) {
	m.work += work
	if m.work >= workBetweenChecks && m.err == nil {
		m.work, m.err = 0, m.context.Err()
		m.require(m.listed)
	}
}

// reserve counts the growth of some places, which take a bit for each byte that they span.
func (m *Matcher) reserve(bytes int) {
	if bytes > 0 {
		m.marked += bytes
		m.require(m.listed)
	}
}

// require stops the search if the heap has no room for it to go on, with lists of so many bytes.
func (m *Matcher) require(listed int) {
	m.listed = listed
	if m.err == nil {
		m.err = m.meter.Reach(m.cached + m.marked + listed)
	}
}

// characterAt returns the character after an offset, or before it, or -1 at the edge.
func (m *Matcher) characterAt(offset int, direction mode) (r rune, size int) {
	if direction == forward {
		r, size = utf8.DecodeRuneInString(m.subject[offset:])
	} else {
		r, size = utf8.DecodeLastRuneInString(m.subject[:offset])
	}
	if size == 0 {
		return -1, 1
	}
	return r, size
}

func (m *Matcher) sideOf(r rune) side {
	switch {
	case r < 0:
		return edge
	case !m.tellsSides:
	case r == '\n':
		return newline
	case m.knows(r) && isWord(r):
		return wordCharacter
	}
	return otherCharacter
}

// begin starts on a subject, and finds in one pass for each look-around all the places at which it matches.
func (m *Matcher) begin(ctx context.Context, s string) {
	m.context, m.subject, m.starts, m.wasted, m.listed, m.err = ctx, s, nil, 0, 0, nil
	for _, a := range m.lookarounds {
		if a.ahead {
			m.automaton(a.body, backward|floating).mark(len(s), 0)
		} else {
			m.automaton(a.body, forward|floating).mark(0, len(s))
		}
	}
}

func (m *Matcher) holds(lookaround, offset int) bool {
	a, reading := m.lookarounds[lookaround], forward
	if a.ahead {
		reading = backward
	}
	return a.body.automata[reading|floating].ends.has(offset) != a.negated
}

// Matches reports whether a string holds a match.
func (m *Matcher) Matches(ctx context.Context, s string) (bool, error) {
	if found := strings.Contains(s, m.needle); !found || m.plain {
		return found, nil
	}
	m.begin(ctx, s)
	if m.root.traits&refers != 0 {
		found := m.find(0)
		return found, m.err
	}
	end, _ := m.automaton(m.root, forward|floating).run(0, len(s), nearest)
	return end >= 0, m.err
}

// FindAll returns up to limit successive matches from an offset. After an empty one it moves on a character.
func (m *Matcher) FindAll(ctx context.Context, s string, from, limit int) (all [][]int, _ error) {
	if !strings.Contains(s, m.needle) {
		return nil, nil
	}
	var room []int
	for m.begin(ctx, s); from <= len(s) && len(all) < limit; {
		if found := m.find(from); !found {
			break
		}
		m.require(len(all) * (48 + 8*len(m.match)))
		if len(room) == 0 { // for as many matches again
			room = make([]int, len(m.match)*max(len(all), min(limit, 4)))
		}
		n := copy(room, m.match)
		all, room, from = append(all, room[:n:n]), room[n:], m.match[1]
		if m.match[0] == from {
			from = m.after(from)
		}
	}
	if m.err != nil {
		return nil, m.err
	}
	return all, nil
}

func (m *Matcher) after(offset int) int {
	_, size := m.characterAt(offset, forward)
	return offset + size
}

// find leaves in m.match the first match that starts at or after an offset.
func (m *Matcher) find(from int) bool {
	if m.match == nil {
		m.match = make([]int, 2+2*len(m.groups))
	}
	for i := range m.match {
		m.match[i] = -1
	}
	whole := m.automaton(m.root, forward)
	for start := m.nextStart(from); start >= 0 && m.err == nil; start = m.nextStart(m.after(start)) {
		var end, stop int
		switch {
		case m.root.traits&refers != 0:
			if start == len(m.subject) && !m.reachesEnd(from) {
				return false
			}
			end = whole.mark(start, len(m.subject)).first(m.root.traits, func(end int) bool { return m.dissect(m.root, start, end) })
			stop = len(m.subject)
		case m.root.traits&shortest != 0:
			end, stop = whole.run(start, len(m.subject), nearest)
		default:
			end, stop = whole.run(start, len(m.subject), furthest)
		}
		if end >= 0 {
			m.match[0], m.match[1] = start, end
			return m.root.traits&refers != 0 || m.dissect(m.root, start, end)
		}
		m.wasted += stop - start
	}
	return false
}

// reachesEnd reports whether a search with back-references goes on to try the very end of the subject. PostgreSQL's
// passes from one nearest end of a possible match to the next, and gives up if that is before the last character.
func (m *Matcher) reachesEnd(from int) bool {
	for {
		end, _ := m.automaton(m.root, forward|floating).run(from, len(m.subject), nearest)
		if end < 0 || end == len(m.subject) {
			return end >= 0
		}
		from = m.after(end)
		if from == len(m.subject) {
			return false
		}
	}
}

// nextStart returns the first offset from one on at which a match may start, or -1.
func (m *Matcher) nextStart(from int) int {
	const freeReads, readsPerByte = 256, 4
	s := m.subject
	if m.opens == nil {
		m.findOpeners()
	}
	if from > 0 && m.root.automata[forward].anchored {
		return -1
	}
	if m.starts == nil && m.wasted > freeReads+readsPerByte*len(s) && from <= len(s) {
		m.starts = m.automaton(m.root, backward|floating).mark(len(s), from)
	}
	for ; from <= len(s); from++ {
		if (from == len(s) || m.opens[s[from]]) && (m.starts == nil || m.starts.has(from)) {
			return from
		}
	}
	return -1
}

func (m *Matcher) findOpeners() {
	whole := m.automaton(m.root, forward)
	whole.prepare()
	readers, empty := m.closure.of(whole.program, []int32{whole.program.start}, func(*node) bool { return true })
	m.opens = new([256]bool)
	for c := range m.opens {
		m.opens[c] = utf8.RuneStart(byte(c)) && (empty || c >= utf8.RuneSelf)
	}
	for _, reader := range readers {
		for c := range reader.test.set.ascii().all {
			m.opens[c] = true
		}
	}
}

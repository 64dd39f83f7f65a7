package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/value/vector"
)

// mode is how an automaton reads.
type mode uint8

const (
	forward  mode = 0
	backward mode = 1
	floating mode = 2 // added to either: a match may start anywhere on the way
	modes         = 4
)

// automaton finds where the matches of a node end, at one table look-up a byte. Its states
// are sets of a program's threads, made as they are first met and dropped when there are too many.
type automaton struct {
	matcher *Matcher
	node    *node
	mode    mode
	// ends is what the last call of mark found.
	ends places
	cache
}

type cache struct {
	program *program
	// anchored says that a match can start only at the edge of the text.
	anchored bool
	starts   [sides]state
	states   []threads
	known    map[string]state
	// table[s+c] is where column c leads from state s. Characters past ASCII are in wide.
	table []state
	wide  map[transition]state
}

// state is the offset of a row in the table. A transition is negated if a match ends before its character.
type state int32

const (
	unexplored state = iota
	dead
)

// The first columns of a row. One follows for each set of ASCII characters that the pattern does not tell apart.
const (
	wideColumn = iota // stays unexplored
	edgeColumn
	failsColumn // of a look-around
	holdsColumn
	asciiColumns
)

// maxCached bounds the bytes of all the automata of a pattern. Some have exponentially many states.
const maxCached = 8 << 20

type transition struct {
	from state
	on   rune
}

// threads is what a state stands for.
type threads struct {
	next   []int32
	behind side
	// asks lists the look-arounds that the threads may meet. Each gets its verdict,
	// by a transition to a further state, before the next character is read.
	asks     []int
	verdicts []bool
}

func (m *Matcher) automaton(n *node, mode mode) *automaton {
	if n.automata[mode] == nil {
		n.automata[mode] = &automaton{matcher: m, node: n, mode: mode}
		m.automata = append(m.automata, n.automata[mode])
	}
	return n.automata[mode]
}

// goal is what a run is for.
type goal uint8

const (
	nearest goal = iota
	furthest
	every
)

// mark runs the automaton to note where every match ends.
func (a *automaton) mark(from, to int) *places {
	before := cap(a.ends.bits)
	a.ends.reset(from)
	a.run(from, to, every)
	a.matcher.reserve(8 * (cap(a.ends.bits) - before))
	return &a.ends
}

// run reads the subject from one offset toward another. It returns where a match ends, or -1, and where it stopped.
func (a *automaton) run(from, to int, g goal) (end, i int) {
	m, direction, step := a.matcher, a.mode&backward, 1
	if direction == backward {
		step = -1
	}
	at, end := a.start(from), -1
	for i = from; m.err == nil; {
		var next state
		resumed, size, pause := i, 1, i+step*min(step*(to-i), workBetweenChecks)
		if direction == forward {
			at, next, i = glideForward(a.table, &m.columns, m.subject[:pause], at, i)
		} else {
			at, next, i = glideBackward(a.table, &m.columns, m.subject[:i], at, pause)
		}
		first := i
		if next == unexplored {
			var r rune
			r, size = m.characterAt(i, direction)
			next = a.follow(at, r, i)
		} else if next == -at && g != nearest { // a match may end at each of many bytes, as under .*
			row, s, ahead := a.table[at:], m.subject, step-int(direction)
			for i+step != pause && row[m.columns[s[i+ahead]]] == next {
				i += step
			}
		}
		m.spend(1 + step*(i-resumed))
		at = next
		if at < 0 {
			end, at = i, -at
			if g == every {
				a.ends.add(first, i)
			}
		}
		if at == dead || i == to || g == nearest && end >= 0 {
			return end, i
		}
		i += step * size
	}
	return -1, i
}

// glideForward follows transitions from offset i while nothing happens. It returns the transition
// that it stopped before, or unexplored at the end of s. Inlined, it would lose its registers.
//
//go:noinline
func glideForward(table []state, columns *[256]uint8, s string, at state, i int) (_, next state, _ int) {
	for ; i < len(s); i++ {
		// While the state stays, as it mostly does, one look-up need not wait for the last.
		next = table[int(at)+int(columns[s[i]])]
		if next == at {
			continue
		} else if next <= dead {
			return at, next, i
		}
		at = next
	}
	return at, unexplored, i
}

// glideBackward is glideForward from the end of s down to an offset.
//
//go:noinline
func glideBackward(table []state, columns *[256]uint8, s string, at state, to int) (_, next state, i int) {
	for i = len(s); i > to; i-- {
		next = table[int(at)+int(columns[s[i-1]])]
		if next == at {
			continue
		} else if next <= dead {
			return at, next, i
		}
		at = next
	}
	return at, unexplored, i
}

func (a *automaton) start(from int) state {
	m, behind := a.matcher, otherCharacter
	if m.tellsSides || from == 0 || from == len(m.subject) {
		r, _ := m.characterAt(from, ^a.mode&backward)
		behind = m.sideOf(r)
	}
	if a.starts[behind] == unexplored {
		a.prepare()
		a.starts[behind] = a.stateOf(threads{next: []int32{a.program.start}, behind: behind})
	}
	return a.starts[behind]
}

func (a *automaton) prepare() {
	if a.program != nil {
		return
	}
	m := a.matcher
	a.trim()
	a.program = newProgram(a.node, a.mode&backward != 0)
	a.forgetStates()
	inside := ^textStart
	if a.program.backward {
		inside = ^textEnd
	}
	readers, matched := m.closure.of(a.program, []int32{a.program.start}, func(n *node) bool { return n.op != boundary || n.where&inside != 0 })
	a.anchored = len(readers) == 0 && !matched
	m.cached += 16 * len(a.program.instructions)
	m.spend(len(a.program.instructions))
}

func (a *automaton) forgetStates() {
	const usualStates = 16
	a.cache = cache{
		program: a.program, anchored: a.anchored, known: map[string]state{},
		states: make([]threads, 1, usualStates), table: make([]state, a.matcher.stride, usualStates*a.matcher.stride),
	}
}

// trim empties the caches of all automata if they are too large, and reports whether it did. This one keeps its program.
func (a *automaton) trim() bool {
	m := a.matcher
	if m.cached < maxCached {
		return false
	}
	for _, other := range m.automata {
		if other != a {
			other.cache = cache{}
		}
	}
	m.cached = 0
	a.forgetStates()
	return true
}

func (a *automaton) threadsOf(s state) *threads { return &a.states[int(s)/a.matcher.stride] }

// follow returns the transition on the character at an offset, which is -1 at the edge.
func (a *automaton) follow(from state, r rune, offset int) state {
	m := a.matcher
	if m.cached >= maxCached {
		t := *a.threadsOf(from)
		a.trim()
		from = a.stateOf(t)
	}
	if m.lookarounds != nil {
		from = a.consult(from, offset)
	}
	if r >= utf8.RuneSelf {
		to := a.wide[transition{from, r}]
		if to == unexplored {
			to = a.explore(from, r)
			if a.wide == nil {
				a.wide = map[transition]state{}
			}
			a.wide[transition{from, r}] = to
			m.cached += 32
		}
		return to
	}
	cell := from + edgeColumn
	if r >= 0 {
		cell = from + state(m.columns[r])
	}
	if a.table[cell] == unexplored {
		to := a.explore(from, r)
		a.table[cell] = to
	}
	return a.table[cell]
}

// consult gives a state the verdicts of its look-arounds at an offset.
func (a *automaton) consult(at state, offset int) state {
	for t := a.threadsOf(at); len(t.verdicts) < len(t.asks); t = a.threadsOf(at) {
		holds := a.matcher.holds(t.asks[len(t.verdicts)], offset)
		cell := at + failsColumn + state(vector.Bit(holds))
		if a.table[cell] == unexplored {
			to := a.stateOf(threads{next: t.next, behind: t.behind, asks: t.asks, verdicts: append(slices.Clip(t.verdicts), holds)})
			a.table[cell] = to
		}
		at = a.table[cell]
	}
	return at
}

func (a *automaton) explore(from state, r rune) state {
	m, t := a.matcher, a.threadsOf(from)
	coming := m.sideOf(r)
	here := between(t.behind, coming)
	if a.program.backward {
		here = between(coming, t.behind)
	}
	readers, matched := m.closure.of(a.program, t.next, func(n *node) bool {
		if n.op == boundary {
			return n.where&here != 0
		}
		return t.verdicts[slices.Index(t.asks, n.number)]
	})
	m.spend(64 + 8*len(readers))
	next := m.scratchThreads[:0]
	for _, reader := range readers {
		if r >= 0 && reader.test.set.has(r) {
			next = append(next, reader.next)
		}
	}
	if a.mode&floating != 0 && !a.anchored && r >= 0 {
		next = append(next, a.program.start)
	}
	to := dead
	m.scratchThreads = next
	if len(next) > 0 {
		slices.Sort(next)
		to = a.stateOf(threads{next: slices.Compact(next), behind: coming})
	}
	if matched {
		return -to
	}
	return to
}

func (a *automaton) stateOf(t threads) state {
	m := a.matcher
	key := binary.AppendUvarint(append(m.scratchKey[:0], byte(t.behind)), uint64(len(t.verdicts)))
	for _, verdict := range t.verdicts {
		key = append(key, byte(vector.Bit(verdict)))
	}
	for _, at := range t.next {
		key = binary.AppendUvarint(key, uint64(at))
	}
	m.scratchKey = key
	if s, known := a.known[string(key)]; known {
		return s
	}
	t.next = slices.Clone(t.next)
	if m.lookarounds != nil && t.asks == nil {
		m.closure.of(a.program, t.next, func(n *node) bool {
			if n.op == lookaround && !slices.Contains(t.asks, n.number) {
				t.asks = append(t.asks, n.number)
			}
			return true
		})
	}
	s := state(len(a.table))
	a.known[string(key)], a.states, a.table = s, append(a.states, t), append(a.table, make([]state, m.stride)...)
	m.cached += 128 + 2*len(key) + 4*(len(t.next)+m.stride)
	return s
}

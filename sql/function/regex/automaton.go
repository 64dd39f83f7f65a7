package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/vector"
)

// automaton tells whether a string holds a match, at one table look-up a byte, where package regexp follows
// every thread of the program at every byte. Its states are sets of those threads, made as they are first met.
// It is not safe for concurrent use.
type automaton struct {
	program *syntax.Prog
	// needle is a literal that every match contains. Searching for it is faster still.
	needle string
	// anchored makes it follow one match from the start to its end, where otherwise it stops at the first from anywhere.
	anchored bool

	states []threads
	known  map[string]state
	// ascii[s+c] is where byte c leads from state s. Other characters are in wide.
	ascii []state
	wide  map[transition]state
}

// state is a place in automaton.states times utf8.RuneSelf, or one of the constants.
type state int32

const (
	unexplored state = -1 - iota
	matched
	failed
	overgrown
)

// maxStates bounds the tables at a few megabytes. Some patterns have exponentially many states.
const maxStates = 4096

type transition struct {
	from state
	on   rune
}

// threads is the instructions that are next, after a character that only matters as a line's end or the text's start.
type threads struct {
	next     []uint32
	previous rune
	// matchesAtEnd says whether there is a match if the text ends here.
	matchesAtEnd bool
	// justMatched says, if anchored, whether a match ended before the previous character.
	justMatched bool
}

// newAutomaton returns nil for a source that package regexp refuses. The source must not test word boundaries.
func newAutomaton(source string, anchored bool) *automaton {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil
	}
	a := &automaton{program: program, needle: requiredLiteral(tree), anchored: anchored, known: map[string]state{}, wide: map[transition]state{}}
	a.stateOf(threads{next: []uint32{uint32(program.Start)}, previous: -1})
	return a
}

// requiredLiteral returns the longest literal that every match contains.
func requiredLiteral(tree *syntax.Regexp) (longest string) {
	switch {
	case tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0:
		return string(tree.Rune)
	case tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus:
		for _, part := range tree.Sub {
			if literal := requiredLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// test is not sure if the automaton has grown too large, and is then of no more use.
func (a *automaton) test(s string) (found, sure bool) {
	if !strings.Contains(s, a.needle) {
		return false, true
	}
	at, ascii := state(0), a.ascii
	for i := 0; i < len(s); {
		if c := s[i]; c < utf8.RuneSelf {
			if to := ascii[int(at)+int(c)]; to >= 0 {
				at = to
				i++
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if at = a.follow(at, r); at < 0 {
			return at == matched, at != overgrown
		}
		i, ascii = i+size, a.ascii
	}
	return a.states[at/utf8.RuneSelf].matchesAtEnd, true
}

func (a *automaton) follow(from state, r rune) state {
	if r < utf8.RuneSelf {
		to := a.ascii[from+state(r)]
		if to == unexplored {
			to = a.explore(from, r)
			a.ascii[from+state(r)] = to
		}
		return to
	}
	to, explored := a.wide[transition{from, r}]
	if !explored {
		if len(a.wide) > 16*maxStates {
			return overgrown
		}
		to = a.explore(from, r)
		a.wide[transition{from, r}] = to
	}
	return to
}

func (a *automaton) explore(from state, r rune) state {
	readers, found := a.settle(a.states[from/utf8.RuneSelf], r)
	if found && !a.anchored {
		return matched
	}
	to := threads{previous: ' ', justMatched: found}
	if r == '\n' {
		to.previous = r
	}
	for _, inst := range readers {
		if inst.MatchRune(r) {
			to.next = append(to.next, inst.Out)
		}
	}
	if !a.anchored && a.program.StartCond()&syntax.EmptyBeginText == 0 {
		to.next = append(to.next, uint32(a.program.Start))
	}
	if len(to.next) == 0 && !found {
		return failed
	}
	slices.Sort(to.next)
	to.next = slices.Compact(to.next)
	return a.stateOf(to)
}

func (a *automaton) stateOf(t threads) state {
	key := []byte{byte(t.previous), byte(vector.Bit(t.justMatched))}
	for _, pc := range t.next {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if s, known := a.known[string(key)]; known {
		return s
	}
	// A state of very many threads takes as much room as several tables.
	if len(a.states) >= maxStates || len(a.states)*len(t.next) > maxStates*utf8.RuneSelf {
		return overgrown
	}
	s := state(len(a.ascii))
	_, t.matchesAtEnd = a.settle(t, -1)
	a.known[string(key)], a.states = s, append(a.states, t)
	a.ascii = append(a.ascii, slices.Repeat([]state{unexplored}, utf8.RuneSelf)...)
	return s
}

// settle runs threads until each is about to read the coming character, and reports whether one has matched.
func (a *automaton) settle(t threads, coming rune) (readers []*syntax.Inst, found bool) {
	context, visited := syntax.EmptyOpContext(t.previous, coming), make([]bool, len(a.program.Inst))
	for pending := slices.Clone(t.next); len(pending) > 0; {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; visited[pc] {
			continue
		}
		visited[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			found = true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			readers = append(readers, inst)
		}
	}
	return readers, found
}

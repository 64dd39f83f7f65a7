package regex

import "cmp"

// node is a part of a parsed pattern.
type node struct {
	op       operator
	traits   traits
	children []*node
	set      *charset   // of a character
	where    boundaries // of a boundary
	number   int        // of a group or a reference to it, or of a look-around
	min, max int        // of a repetition or a reference
	// size is about how many instructions the node takes.
	size int

	// automata are made when first needed.
	automata [modes]*automaton
	// anyNumber, made when first needed, is a repetition without its bounds.
	anyNumber *node
}

type operator uint8

const (
	character operator = iota
	boundary
	lookaround
	// A sequence with a group or a reference in it has two children.
	sequence
	choice
	repetition
	group
	// The child of a reference is its group, which stands in for it in an automaton.
	reference
)

const unbounded = -1

// traits are what a node wants of a match, and what it holds.
type traits uint8

const (
	longest traits = 1 << iota
	shortest
	mixed // it has parts of both preferences
	captures
	refers

	preference = longest | shortest
)

// inherited returns what a parent learns from children that together have these traits.
func (t traits) inherited() traits {
	if t&preference == preference {
		t |= mixed
	}
	return t &^ preference
}

// then returns the traits of one thing followed by another: the first that has a preference decides.
func (t traits) then(next traits) traits {
	return (t | next).inherited() | cmp.Or(t&preference, next&preference)
}

func newNode(op operator, t traits, children ...*node) *node {
	n := &node{op: op, traits: t, children: children, size: 1}
	for _, child := range children {
		n.size = min(n.size+child.size, maxSize)
	}
	return n
}

// piece is an atom with its quantifier.
type piece struct {
	atom     *node
	min, max int
	wants    traits // none for {n}, or without a quantifier
}

func (p piece) repeated(op operator, children ...*node) *node {
	n := newNode(op, p.wants.then(p.atom.traits), children...)
	n.min, n.max, n.size = p.min, p.max, min(n.size*max(p.min, p.max, 1), maxSize)
	return n
}

func (p piece) node() *node {
	own := p.atom.traits & (preference | mixed)
	switch {
	case p.min == 1 && p.max == 1 && (p.wants == 0 || own == 0 || own == p.wants):
		return p.atom
	case p.min > 0 && p.atom.traits&(captures|refers) == captures:
		// Groups report the last iteration, so the earlier ones are matched as one.
		earlier := piece{p.atom, p.min - 1, max(p.max-1, unbounded), p.wants}.repeated(repetition, p.atom)
		earlier.traits &= preference
		return newNode(sequence, p.wants.then(p.atom.traits), earlier, p.atom)
	}
	return p.repeated(repetition, p.atom)
}

// concatenate arranges pieces in the order in which they get their share of a match. A run
// of pieces that hold no group and agree in preference takes its share as one.
func concatenate(pieces []piece) *node {
	type segment struct {
		run  *node
		next piece
	}
	var segments []segment
	var run []*node
	var runTraits traits
	for _, p := range pieces {
		if all := runTraits | p.wants | p.atom.traits; all.inherited() == 0 {
			run, runTraits = append(run, p.node()), all
			continue
		}
		segments = append(segments, segment{newNode(sequence, runTraits, run...), p})
		run, runTraits = nil, 0
	}
	rest := newNode(sequence, runTraits, run...)
	for i := len(segments) - 1; i >= 0; i-- {
		run, p := segments[i].run, segments[i].next
		if i == len(segments)-1 && len(rest.children) == 0 {
			rest = p.node()
		} else {
			rest = newNode(sequence, p.wants.then(p.atom.traits).then(rest.traits), p.node(), rest)
		}
		if len(run.children) > 0 {
			rest = newNode(sequence, run.traits.then(rest.traits), run, rest)
		}
	}
	return rest
}

// requiredLiteral returns a long literal that every match contains.
func (n *node) requiredLiteral() (best string) {
	if n.op != sequence && n.op != group && (n.op != repetition || n.min == 0) {
		return ""
	}
	var run []rune
	keep := func(literal string) {
		if len(literal) > len(best) {
			best = literal
		}
	}
	for _, child := range n.children {
		if child.op == character && child.set.single() {
			run = append(run, child.set.ranges[0].low)
			continue
		}
		keep(string(run))
		// The two halves of a divided repetition share their atom, which is not visited twice.
		run = run[:0]
		if child.op != repetition || child.children[0] != n.children[len(n.children)-1] {
			keep(child.requiredLiteral())
		}
	}
	keep(string(run))
	return best
}

// side is what a boundary can tell about the character next to it.
type side uint8

const (
	edge side = iota // there is none
	newline
	wordCharacter
	otherCharacter
	sides
)

// boundaries is a set of pairs of sides.
type boundaries uint16

func between(before, after side) boundaries { return 1 << (before*sides + after) }

func boundariesWhere(holds func(before, after side) bool) (set boundaries) {
	for before := range sides {
		for after := range sides {
			if holds(before, after) {
				set |= between(before, after)
			}
		}
	}
	return set
}

var (
	textStart = boundariesWhere(func(before, _ side) bool { return before == edge })
	textEnd   = boundariesWhere(func(_, after side) bool { return after == edge })
	lineStart = boundariesWhere(func(before, _ side) bool { return before <= newline })
	lineEnd   = boundariesWhere(func(_, after side) bool { return after <= newline })
	wordStart = boundariesWhere(func(before, after side) bool { return before != wordCharacter && after == wordCharacter })
	wordEnd   = boundariesWhere(func(before, after side) bool { return before == wordCharacter && after != wordCharacter })
)

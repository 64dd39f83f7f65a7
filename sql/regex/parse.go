package regex

import (
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

func invalidPattern(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

var (
	errEscape     = invalidPattern(`invalid escape \ sequence`)
	errParens     = invalidPattern("parentheses () not balanced")
	errBrackets   = invalidPattern("brackets [] not balanced")
	errRange      = invalidPattern("invalid character range")
	errQuantifier = invalidPattern("quantifier operand invalid")
	errComplex    = invalidPattern("regular expression is too complex")
)

const (
	maxDepth = 500     // of parentheses
	maxSize  = 500_000 // of a pattern in bytes, and in nodes with its counted repetitions written out
	maxCount = 255

	treeBytesPerByte = 320
)

// tree is a parsed pattern.
type tree struct {
	options
	root *node
	// groups has nil for one that is still being parsed.
	groups []*node
	// lookarounds has the inner before the outer.
	lookarounds []assertion
	sets        []*charset
	// tellsSides says that some boundary is not an end of the text.
	tellsSides bool
}

// assertion is a look-ahead or a look-behind.
type assertion struct {
	body           *node
	ahead, negated bool
}

// parser keeps its first error, after which it sees only the end of the pattern.
type parser struct {
	tree
	rest         string
	err          error
	depth        int
	inLookaround bool
}

func parse(pattern string, o options) (tree, error) {
	p := parser{tree: tree{options: o}, rest: pattern}
	if len(pattern) >= maxSize {
		return tree{}, errComplex
	} else if err := memory.ClaimHeap(treeBytesPerByte * len(pattern)); err != nil {
		return tree{}, err
	}
	p.embeddedOptions()
	p.root = p.alternatives()
	size := p.root.size
	for _, a := range p.lookarounds {
		size += a.body.size
	}
	if size >= maxSize {
		p.fail(errComplex)
	}
	return p.tree, p.err
}

func (p *parser) fail(err error) {
	p.rest = ""
	if p.err == nil {
		p.err = err
	}
}

func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) at(set string) bool { return p.rest != "" && strings.IndexByte(set, p.rest[0]) >= 0 }

// spelled returns a parenthesis or a brace as the syntax writes it.
func (p *parser) spelled(escaped string) string {
	if p.syntax == basic {
		return escaped
	}
	return escaped[1:]
}

// skipSpace passes what the flag x has ignored.
func (p *parser) skipSpace() {
	for p.expanded && p.syntax != literal {
		p.rest = strings.TrimLeftFunc(p.rest, isSpace)
		if !p.at("#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func (p *parser) skipComments() {
	for p.skipSpace(); p.syntax == advanced && p.accept("(?#"); p.skipSpace() {
		_, p.rest, _ = strings.Cut(p.rest, ")")
	}
}

func (p *parser) alternatives() *node {
	branches := []*node{p.branch()}
	for p.accept("|") {
		branches = append(branches, p.branch())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	all := longest
	for _, b := range branches {
		all |= b.traits
	}
	return newNode(choice, longest|all.inherited(), branches...)
}

func (p *parser) atBranchEnd() bool {
	return p.rest == "" || p.syntax <= extended && p.at("|") || p.depth > 0 && strings.HasPrefix(p.rest, p.spelled(`\)`))
}

func (p *parser) branch() *node {
	var pieces []piece
	for p.skipComments(); !p.atBranchEnd(); p.skipComments() {
		// The basic syntax takes a star for itself at the start, or after the ^ there.
		leading := len(pieces) == 0 || len(pieces) == 1 && pieces[0].atom.where&^lineStart == 0 && pieces[0].atom.op == boundary
		next := p.piece(len(pieces) == 0, leading)
		if next.max == 0 {
			next = piece{atom: newNode(sequence, 0), min: 1, max: 1}
		}
		pieces = append(pieces, next)
	}
	return concatenate(pieces)
}

func (p *parser) piece(first, leading bool) piece {
	if p.syntax == literal {
		return piece{atom: p.literal(p.next()), min: 1, max: 1}
	}
	if n := p.constraint(first); n != nil {
		return piece{atom: n, min: 1, max: 1}
	}
	if p.atQuantifier() && (p.syntax != basic || !leading || !p.at("*")) {
		p.fail(errQuantifier)
	}
	atom, bare := p.atom()
	p.skipComments()
	quantified := p.quantifier(atom)
	if bare && quantified.max != 0 { // a reference repeats itself: \1* fails if the group took no part
		n := quantified.repeated(reference, atom.children...)
		n.number = atom.number
		return piece{atom: n, min: 1, max: 1}
	}
	return quantified
}

func (p *parser) atQuantifier() bool {
	if p.syntax == basic {
		return p.at("*") || strings.HasPrefix(p.rest, `\{`)
	}
	if !p.at("{") {
		return p.at("*+?")
	}
	before := p.rest
	p.next()
	p.skipSpace()
	counted := p.at("0123456789")
	p.rest = before
	return counted
}

func (p *parser) quantifier(atom *node) piece {
	q := piece{atom: atom, min: 1, max: 1}
	switch {
	case !p.atQuantifier():
		return q
	case p.accept("*"):
		q.min, q.max, q.wants = 0, unbounded, longest
	case p.accept("+"):
		q.max, q.wants = unbounded, longest
	case p.accept("?"):
		q.min, q.wants = 0, longest
	default:
		p.bounds(&q)
	}
	if lazy := p.syntax == advanced && p.accept("?"); lazy && q.wants != 0 {
		q.wants = shortest
	}
	return q
}

func (p *parser) bounds(q *piece) {
	count := func(absent int) int {
		n := absent
		for p.skipSpace(); p.at("0123456789"); p.skipSpace() {
			n = min(10*max(n, 0)+int(p.next()-'0'), maxCount+1)
		}
		return n
	}
	p.accept(p.spelled(`\{`))
	q.min = count(0)
	q.max = q.min
	if p.accept(",") {
		q.max, q.wants = count(unbounded), longest
	}
	switch {
	case p.rest == "":
		p.fail(invalidPattern("braces {} not balanced"))
	case !p.accept(p.spelled(`\}`)) || q.max != unbounded && q.min > q.max || max(q.min, q.max) > maxCount:
		p.fail(invalidPattern("invalid repetition count(s)"))
	}
}

var escapedBoundaries = [literal]map[string]boundaries{
	advanced: {`\A`: textStart, `\Z`: textEnd, `\m`: wordStart, `\M`: wordEnd, `\y`: wordStart | wordEnd, `\Y`: ^(wordStart | wordEnd)},
	basic:    {`\<`: wordStart, `\>`: wordEnd},
}

// constraint reads what matches no characters, or returns nil.
func (p *parser) constraint(first bool) *node {
	if where := p.boundary(first); where != 0 {
		p.tellsSides = p.tellsSides || where != textStart && where != textEnd
		return &node{op: boundary, where: where, size: 1}
	}
	for i, opener := range [...]string{"(?=", "(?!", "(?<=", "(?<!"} {
		if p.syntax == advanced && p.accept(opener) {
			outer := p.inLookaround
			p.inLookaround = true
			body := p.enclosed()
			p.inLookaround = outer
			p.lookarounds = append(p.lookarounds, assertion{body: body, ahead: i < 2, negated: i%2 == 1})
			return &node{op: lookaround, number: len(p.lookarounds) - 1, size: 1}
		}
	}
	return nil
}

func (p *parser) boundary(first bool) boundaries {
	start, end, before := textStart, textEnd, p.rest
	if p.multiline {
		start, end = lineStart, lineEnd
	}
	switch {
	case (p.syntax != basic || first) && p.accept("^"):
		return start
	case p.accept("$"):
		p.skipSpace()
		if p.syntax != basic || p.atBranchEnd() {
			return end
		}
		p.rest = before
	case p.accept("[[:<:]]"):
		return wordStart
	case p.accept("[[:>:]]"):
		return wordEnd
	case p.at(`\`) && len(p.rest) > 1:
		if where := escapedBoundaries[p.syntax][p.rest[:2]]; where != 0 {
			p.rest = p.rest[2:]
			return where
		}
	}
	return 0
}

// enclosed reads what follows an opening parenthesis.
func (p *parser) enclosed() *node {
	p.depth++
	if p.depth > maxDepth {
		p.fail(errComplex)
	}
	n := p.alternatives()
	p.depth--
	if !p.accept(p.spelled(`\)`)) {
		p.fail(errParens)
	}
	return n
}

// atom also reports whether it is a back-reference without parentheses.
func (p *parser) atom() (n *node, bareReference bool) {
	switch c := p.shorthand(); {
	case c != nil:
		return p.character(&charset{classes: []*class{c}}), false
	case p.syntax == advanced && p.accept("(?:") || p.inLookaround && p.accept("("):
		return p.enclosed(), false
	case p.accept(p.spelled(`\(`)):
		p.groups = append(p.groups, nil)
		number := len(p.groups)
		body := p.enclosed()
		n = newNode(group, body.traits|captures, body)
		n.number, p.groups[number-1] = number, n
		return n, false
	case p.syntax != extended && p.accept(p.spelled(`\)`)):
		p.fail(errParens)
	case p.accept("["):
		return p.character(p.bracket()), false
	case p.accept("."):
		set := &charset{negated: true}
		if p.lineBound {
			set.add('\n', -1)
		}
		return p.character(set), false
	case p.accept(`\`):
		number := p.referenceNumber()
		if number == 0 {
			return p.literal(p.escapedCharacter()), false
		} else if number <= len(p.groups) && p.groups[number-1] != nil && !p.inLookaround {
			n = newNode(reference, refers, p.groups[number-1])
			n.number = number
			return n, true
		}
		p.fail(invalidPattern("invalid backreference number"))
	}
	return p.literal(p.next()), false
}

func (p *parser) literal(r rune) *node {
	set := new(charset)
	set.add(r, p.lastCased())
	return p.character(set)
}

func (p *parser) character(set *charset) *node {
	p.sets = append(p.sets, set)
	return &node{op: character, set: set, size: 1}
}

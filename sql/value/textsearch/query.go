package textsearch

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// A tsquery is stored in PostgreSQL's binary format: the number of nodes in four bytes, and then the nodes, each
// operator before its right operand and then its left. A word is 1, its weights, 1 if it is a prefix, its bytes and a zero.
// An operator is 2 and its number, and for a phrase the distance in two bytes.
const (
	wordTag     = 1
	operatorTag = 2
)

type operator byte

const (
	word operator = iota
	not
	and
	or
	phrase
)

var precedence = [...]int{or: 1, and: 2, phrase: 3, not: 4, word: 5}

const (
	maxDistance = 1 << 14
	maxDepth    = 1 << 14
)

var errTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "tsquery is nested more than %d deep", maxDepth)

type node struct {
	operator    operator
	left, right *node // not has only right
	distance    uint16
	word        string
	weights     byte // 8 for A down to 1 for D
	prefix      bool
}

// AppendEncodedQuery appends the stored form of a tsquery's text.
func AppendEncodedQuery(dst []byte, text string) ([]byte, error) {
	p := queryParser{scanner: scanner{text: text, rest: text, typeName: "tsquery"}}
	start := len(dst)
	dst = append(dst, 0, 0, 0, 0)
	if !p.skipSpaces() {
		return dst, nil
	}
	root, err := p.expression(0, 0)
	if err != nil {
		return dst, err
	} else if p.skipSpaces() {
		return dst, p.syntaxError()
	}
	binary.BigEndian.PutUint32(dst[start:], p.nodes)
	return root.appendEncoded(dst, 0)
}

type queryParser struct {
	scanner
	nodes     uint32
	wordBytes int
}

// expression reads operands for as long as the operators between them bind more tightly than outer.
func (p *queryParser) expression(outer, depth int) (*node, error) {
	left, err := p.operand(depth)
	for err == nil && p.skipSpaces() {
		n := &node{operator: map[byte]operator{'&': and, '|': or, '<': phrase}[p.rest[0]], left: left}
		if n.operator == word || precedence[n.operator] <= outer {
			break
		}
		p.rest = p.rest[1:]
		if n.operator == phrase {
			n.distance, err = p.distance()
		}
		if err == nil {
			n.right, err = p.expression(precedence[n.operator], depth+1)
		}
		left, p.nodes = n, p.nodes+1
	}
	return left, err
}

func (p *queryParser) distance() (uint16, error) {
	if p.accept("->") {
		return 1, nil
	}
	n, ok := p.number(maxDistance + 1)
	if n > maxDistance {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "distance in phrase operator must be an integer value between zero and %d inclusive", maxDistance)
	} else if !ok || !p.accept(">") {
		return 0, p.syntaxError()
	}
	return uint16(n), nil
}

func (p *queryParser) operand(depth int) (_ *node, err error) {
	n := &node{}
	switch {
	case depth > maxDepth:
		return nil, errTooDeep
	case !p.skipSpaces():
		return nil, sqlerr.New(sqlerr.SyntaxError, `no operand in tsquery: "%s"`, p.text)
	case p.rest[0] == ':':
		return nil, p.syntaxError()
	case p.accept("("):
		n, err = p.expression(0, depth+1)
		if err == nil && !p.accept(")") {
			err = p.syntaxError()
		}
		return n, err
	case p.accept("!"):
		n.operator = not
		n.right, err = p.operand(depth + 1)
	default:
		err = p.weightedWord(n)
	}
	p.nodes++
	return n, err
}

func (p *queryParser) weightedWord(n *node) (err error) {
	if n.word, err = p.word("!&|()<"); err != nil {
		return err
	}
	p.wordBytes += len(n.word) + 1
	if p.wordBytes > maxTotalBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "tsquery is too large")
	}
	for marked := p.accept(":"); marked && p.rest != ""; p.rest = p.rest[1:] {
		if weight := strings.IndexByte("dDcCbBaA", p.rest[0]); weight >= 0 {
			n.weights |= 1 << (weight / 2)
		} else if p.rest[0] == '*' {
			n.prefix = true
		} else {
			break
		}
	}
	return checkWord(n.word)
}

func (n *node) appendEncoded(dst []byte, depth int) (_ []byte, err error) {
	switch {
	case n == nil:
		return dst, nil
	case depth > maxDepth:
		return dst, errTooDeep
	case n.operator == word && n.prefix:
		return append(append(append(dst, wordTag, n.weights, 1), n.word...), 0), nil
	case n.operator == word:
		return append(append(append(dst, wordTag, n.weights, 0), n.word...), 0), nil
	}
	dst = append(dst, operatorTag, byte(n.operator))
	if n.operator == phrase {
		dst = binary.BigEndian.AppendUint16(dst, n.distance)
	}
	if dst, err = n.right.appendEncoded(dst, depth+1); err != nil {
		return dst, err
	}
	return n.left.appendEncoded(dst, depth+1)
}

// queryDecoder reads the stored form, which may have come from a client.
type queryDecoder struct {
	rest  string
	nodes uint32
}

// node returns nil for what is malformed.
func (d *queryDecoder) node(depth int) *node {
	if len(d.rest) < 4 || depth > maxDepth {
		return nil
	}
	d.nodes++
	n, head := &node{}, d.rest
	if head[0] == wordTag {
		var ended bool
		n.weights, n.prefix = head[1], head[2] != 0
		n.word, d.rest, ended = strings.Cut(head[3:], "\x00")
		if !ended || n.weights > 15 || n.word == "" || len(n.word) > maxWordBytes || !utf8.ValidString(n.word) {
			return nil
		}
		return n
	}
	n.operator, d.rest = operator(head[1]), head[2:]
	if n.operator == phrase {
		n.distance, d.rest = uint16(head[2])<<8|uint16(head[3]), head[4:]
	}
	if head[0] != operatorTag || n.operator == word || n.operator > phrase || n.distance > maxDistance {
		return nil
	}
	n.right = d.node(depth + 1)
	if n.right != nil && n.operator != not {
		n.left = d.node(depth + 1)
	}
	if n.right == nil || n.left == nil && n.operator != not {
		return nil
	}
	return n
}

// IsQuery reports whether data is a stored tsquery.
func IsQuery(data string) bool {
	if len(data) <= 4 {
		return data == "\x00\x00\x00\x00"
	}
	d := queryDecoder{rest: data[4:]}
	return d.node(0) != nil && d.rest == "" && d.nodes == binary.BigEndian.Uint32([]byte(data[:4]))
}

// AppendQuery appends the text of a stored tsquery.
func AppendQuery(dst []byte, encoded string) []byte {
	if len(encoded) <= 4 {
		return dst
	}
	d := queryDecoder{rest: encoded[4:]}
	return d.node(0).append(dst, 0)
}

// append puts n in parentheses if it binds less tightly than outer.
func (n *node) append(dst []byte, outer int) []byte {
	own := precedence[n.operator]
	if own < outer {
		return append(n.append(append(dst, "( "...), 0), " )"...)
	}
	switch {
	case n.operator == word:
		return n.appendMarks(appendWord(dst, n.word))
	case n.operator == not:
		return n.right.append(append(dst, '!'), own)
	case n.operator != phrase:
		return n.right.append(append(n.left.append(dst, own), ' ', "&|"[n.operator-and], ' '), own)
	case n.distance == 1:
		return n.right.append(append(n.left.append(dst, own), " <-> "...), own+1)
	}
	return n.right.append(fmt.Appendf(n.left.append(dst, own), " <%d> ", n.distance), own+1)
}

func (n *node) appendMarks(dst []byte) []byte {
	if n.prefix {
		dst = append(dst, ":*"...)
	} else if n.weights != 0 {
		dst = append(dst, ':')
	}
	for i, letter := range []byte("ABCD") {
		if n.weights&(8>>i) != 0 {
			dst = append(dst, letter)
		}
	}
	return dst
}

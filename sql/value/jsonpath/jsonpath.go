// Package jsonpath is the syntax of the SQL/JSON path language: it parses a path,
// and prints it in the one spelling in which a jsonpath value is held.
package jsonpath

import (
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/regex"
	"github.com/shoaldb/shoal/sql/value/jsontext"
)

// Path is a parsed jsonpath. Its matchers are not safe for concurrent use.
type Path struct {
	Strict bool
	Root   *Node
}

// Op says what a Node is.
type Op uint8

// The operations. Those from Member to Method apply to the items of Args[0], and those from Compare on are predicates.
const (
	Literal     Op = iota // Text, as JSON
	Document              // $
	Current               // @
	Last                  // the last subscript
	Variable              // named Text
	Member                // named Text
	AnyMember             // .*
	AnyElement            // [*]
	Elements              // Args[1:] are pairs of subscripts; the second may be nil
	Descendants           // at the levels From to To
	Filter                // by Args[1]
	Method                // named Text, with Args[1:]
	Sign                  // Text is + or -
	Arithmetic            // Text is the operator
	Compare               // Text is the operator, or "starts with"
	LikeRegex             // Text is the pattern
	And
	Or
	Not
	IsUnknown
	Exists
)

// LastLevel is the deepest level of Descendants.
const LastLevel = 1<<31 - 1

// Node is one step or operator of a path.
type Node struct {
	Op       Op
	Text     string
	Args     []*Node
	Flags    string         // of LikeRegex
	Matcher  *regex.Matcher // of LikeRegex
	From, To int
}

// IsPredicate reports whether n is true, false or unknown, and not a sequence of items.
func (n *Node) IsPredicate() bool { return n.Op >= Compare }

func (p Path) String() string {
	if p.Strict {
		return "strict " + p.Root.print(true)
	}
	return p.Root.print(true)
}

// binding says how tightly n's operator binds.
func (n *Node) binding() int {
	switch {
	case n.Op == Or:
		return 0
	case n.Op == And:
		return 1
	case n.Op == Compare:
		return 2
	case n.Op == Arithmetic && (n.Text == "+" || n.Text == "-"):
		return 3
	case n.Op == Arithmetic:
		return 4
	case n.Op == Sign:
		return 5
	}
	return 6
}

func quote(s string) string { return string(jsontext.AppendQuoted(nil, s)) }

// print encloses an operator in parentheses if asked to.
func (n *Node) print(enclose bool) (text string) {
	operand := func(i int) string { return n.Args[i].print(n.Args[i].binding() <= n.binding()) }
	switch n.Op {
	case Literal, Document, Current, Last:
		return n.Text
	case Variable:
		return "$" + quote(n.Text)
	case Not:
		return "!(" + n.Args[0].print(false) + ")"
	case IsUnknown:
		return "(" + n.Args[0].print(false) + ") is unknown"
	case Exists:
		return "exists (" + n.Args[0].print(false) + ")"
	case Sign:
		text = n.Text + operand(0)
	case Arithmetic, Compare, And, Or:
		text = operand(0) + " " + n.Text + " " + operand(1)
	case LikeRegex:
		text = operand(0) + " like_regex " + quote(n.Text)
		if n.Flags != "" {
			text += " flag " + quote(n.Flags)
		}
	default:
		base := n.Args[0]
		// PostgreSQL leaves !, exists and is unknown bare here, and then cannot read the path back.
		text = base.print(true)
		if base.Op >= Not || base.Op == Literal && jsontext.KindOf(text) == jsontext.Number {
			text = "(" + text + ")"
		}
		return text + n.printStep()
	}
	if enclose {
		return "(" + text + ")"
	}
	return text
}

func (n *Node) printStep() string {
	var list []string
	switch n.Op {
	case Member:
		return "." + quote(n.Text)
	case AnyMember:
		return ".*"
	case AnyElement:
		return "[*]"
	case Filter:
		return "?(" + n.Args[1].print(false) + ")"
	case Descendants:
		return ".**" + n.printLevels()
	case Method:
		for _, arg := range n.Args[1:] {
			list = append(list, arg.Text)
		}
		return "." + n.Text + "(" + strings.Join(list, ",") + ")"
	}
	for pair := n.Args[1:]; len(pair) > 0; pair = pair[2:] {
		list = append(list, pair[0].print(false))
		if pair[1] != nil {
			list[len(list)-1] += " to " + pair[1].print(false)
		}
	}
	return "[" + strings.Join(list, ",") + "]"
}

func (n *Node) printLevels() string {
	level := func(l int) string {
		if l == LastLevel {
			return "last"
		}
		return strconv.Itoa(l)
	}
	switch {
	case n.From == 0 && n.To == LastLevel:
		return ""
	case n.From == n.To:
		return "{" + level(n.From) + "}"
	}
	return "{" + level(n.From) + " to " + level(n.To) + "}"
}

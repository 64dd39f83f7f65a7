package jsonpath

import (
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/jsontext"
)

// String returns the one spelling in which a jsonpath value is held.
func (p Path) String() string { return printer{}.path(p) }

// Shown returns the spelling that users see, which is PostgreSQL's. That leaves out some parentheses before an
// accessor, so that (-$.a).abs() > 1 comes back as -$."a".abs() > 1, and means something else if it is read again.
func (p Path) Shown() string { return printer{shown: true}.path(p) }

// MayBeShownOtherwise is false of the String of most paths whose Shown is the same.
func MayBeShownOtherwise(held string) bool {
	return strings.Contains(held, ").") || strings.Contains(held, ")[") || strings.Contains(held, ")?")
}

type printer struct{ shown bool }

func (p printer) path(path Path) string {
	if path.Strict {
		return "strict " + p.print(path.Root, true)
	}
	return p.print(path.Root, true)
}

// binding says how tightly n's operator binds.
func (p printer) binding(n *Node) int {
	switch {
	case p.shown && n.Op >= Member && n.Op <= Method:
		return p.binding(n.Args[0])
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
func (p printer) print(n *Node, enclose bool) (text string) {
	operand := func(i int) string { return p.print(n.Args[i], p.binding(n.Args[i]) <= p.binding(n)) }
	switch n.Op {
	case Literal, Document, Current, Last:
		return n.Text
	case Variable:
		return "$" + quote(n.Text)
	case Not:
		return "!(" + p.print(n.Args[0], false) + ")"
	case IsUnknown:
		return "(" + p.print(n.Args[0], false) + ") is unknown"
	case Exists:
		return "exists (" + p.print(n.Args[0], false) + ")"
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
		text = p.print(base, enclose || !p.shown)
		if base.Op >= Not && !p.shown || base.Op == Literal && jsontext.KindOf(text) == jsontext.Number {
			text = "(" + text + ")"
		}
		return text + p.step(n)
	}
	if enclose {
		return "(" + text + ")"
	}
	return text
}

func (p printer) step(n *Node) string {
	var list []string
	switch n.Op {
	case Member:
		return "." + quote(n.Text)
	case AnyMember:
		return ".*"
	case AnyElement:
		return "[*]"
	case Filter:
		return "?(" + p.print(n.Args[1], false) + ")"
	case Descendants:
		return ".**" + n.printLevels()
	case Method:
		for _, arg := range n.Args[1:] {
			list = append(list, arg.Text)
		}
		return "." + n.Text + "(" + strings.Join(list, ",") + ")"
	}
	for pair := n.Args[1:]; len(pair) > 0; pair = pair[2:] {
		list = append(list, p.print(pair[0], false))
		if pair[1] != nil {
			list[len(list)-1] += " to " + p.print(pair[1], false)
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

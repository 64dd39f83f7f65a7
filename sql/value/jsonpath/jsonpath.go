// Package jsonpath is the syntax of the SQL/JSON path language: it parses a path, and prints it.
package jsonpath

import "github.com/shoaldb/shoal/sql/regex"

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

package plpgsql

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// names is the innermost name that is in scope at some point of a body, and through it all the others. It is a bind.Names.
type names struct {
	outer *names
	// label marks the start of a block or a loop. Otherwise this is a variable.
	label *label
	name  string
	slot  int
}

// label stands for a block or a loop, which may have no name.
type label struct {
	name   string
	isLoop bool
}

// Named finds the variable that a dotted name begins with, as variable or as label.variable.
func (n *names) Named(path []string) (slot, used int) {
	bare, qualified := -1, -1
	for ; n != nil; n = n.outer {
		switch {
		case n.label == nil:
			if bare < 0 && n.name == path[0] {
				bare = n.slot
			}
			if qualified < 0 && len(path) > 1 && n.name == path[1] {
				qualified = n.slot
			}
		case qualified >= 0 && n.label.name == path[0]:
			return qualified, 2
		case bare >= 0:
			return bare, 1
		default:
			qualified = -1
		}
	}
	return 0, 0
}

// Numbered finds $number.
func (n *names) Numbered(number int) (slot int, found bool) {
	slot, used := n.Named([]string{"$" + strconv.Itoa(number)})
	return slot, used > 0
}

// inBlock reports whether the innermost block has declared a name.
func (n *names) inBlock(name string) bool {
	for ; n.label == nil; n = n.outer {
		if n.name == name {
			return true
		}
	}
	return false
}

// enclosing returns the innermost block or loop that has a name, or without one, the innermost loop. It is nil if there is none.
func (n *names) enclosing(name string) *label {
	for ; n != nil; n = n.outer {
		if l := n.label; l != nil && (name == "" && l.isLoop || name != "" && l.name == name) {
			return l
		}
	}
	return nil
}

// name puts a variable in scope.
func (p *parser) name(name string, slot int) {
	p.names = &names{outer: p.names, name: name, slot: slot}
}

// declare gives a variable a slot, and puts it in scope.
func (p *parser) declare(v *variable) (slot int) {
	slot, v.line = len(p.program.variables), p.peek(0).line
	p.program.variables = append(p.program.variables, v)
	p.name(v.name, slot)
	return slot
}

// path returns the dotted name that comes next, without taking it.
func (p *parser) path() (path []string) {
	for ahead := 0; ; ahead += 2 {
		switch t := p.peek(ahead); {
		case t.kind == pg.Token_PARAM:
			path = append(path, t.word)
		case t.name == "" || ahead == 0 && p.at(reserved...):
			return path
		default:
			path = append(path, t.name)
		}
		if p.peek(ahead+1).word != "." {
			return path
		}
	}
}

// peekVariable returns the variable that comes next, and how many tokens name it. That is 0 if none does.
func (p *parser) peekVariable() (slot, tokens int) {
	if path := p.path(); len(path) > 0 {
		if slot, used := p.names.Named(path); used > 0 {
			return slot, 2*used - 1
		}
	}
	return 0, 0
}

// variable takes the name of one.
func (p *parser) variable() (slot int) {
	slot, tokens := p.peekVariable()
	if path := p.path(); tokens == 0 && len(path) > 0 {
		p.fail(sqlerr.SyntaxError, `"%s" is not a known variable`, strings.Join(path, "."))
	} else if tokens == 0 {
		p.syntaxError("syntax error")
	}
	p.next += tokens
	return slot
}

package plpgsql

import (
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// maxNesting bounds how deep statements may lie within each other.
const maxNesting = 1000

type parser struct {
	lexer
	routine *catalog.Routine
	program *Program
	names   *names
	nesting int
}

// Parse reads a routine's body.
func Parse(routine *catalog.Routine) (*Program, error) {
	l, err := newLexer(routine.Body)
	if err != nil {
		return nil, err
	}
	p := &parser{lexer: l, routine: routine, program: &Program{}}
	p.declareImplicit()
	p.options()
	p.program.body = p.block(p.label())
	p.accept(";")
	if !p.ended() {
		p.syntaxError("syntax error")
	}
	return p.program, p.err
}

// declareImplicit declares the variables that no DECLARE does.
func (p *parser) declareImplicit() {
	p.open(&label{name: p.routine.Name.Name})
	for i, parameter := range p.routine.Parameters {
		if parameter.Name != "" && p.names.inBlock(parameter.Name) {
			p.fail(sqlerr.InvalidFunctionDefinition, `parameter name "%s" used more than once`, parameter.Name)
		}
		p.name("$"+strconv.Itoa(i+1), p.declare(&variable{name: parameter.Name}))
	}
	if bind.IsPolymorphic(p.routine.Result) && len(p.routine.Outputs()) == 0 {
		p.declare(&variable{name: "$0", declared: resultType{}})
	}
	p.program.found = p.declare(&variable{name: "found", declared: knownType(types.Bool)})
	if p.routine.IsTrigger() { // it is never run, so only their names matter
		for _, name := range strings.Fields(`new old tg_name tg_when tg_level tg_op tg_relid tg_relname tg_table_name tg_table_schema tg_nargs tg_argv tg_event tg_tag`) {
			p.declare(&variable{name: name, declared: knownType(types.Record)})
		}
	}
}

var precedences = map[string]bind.Precedence{"error": bind.Ambiguous, "use_variable": bind.VariableFirst, "use_column": bind.ColumnFirst}

func (p *parser) options() {
	for p.accept("#") {
		precedence, known := precedences[p.peek(1).word]
		switch {
		case p.at("variable_conflict") && known:
			p.program.precedence = precedence
		case !p.at("print_strict_params", "option"): // these only add to messages
			p.syntaxError("syntax error")
		}
		p.take()
		p.take()
	}
}

// label takes any <<label>>, and returns one for the block or loop that follows.
func (p *parser) label() *label {
	l := &label{}
	if p.accept("<<") {
		l.name = p.identifier()
		p.expect(">>")
	}
	return l
}

// open begins a scope, and returns the way back.
func (p *parser) open(l *label) (leave func()) {
	outer := p.names
	p.names = &names{outer: outer, label: l}
	return func() { p.names = outer }
}

func (p *parser) endLabel(l *label) {
	if p.at(";") || p.ended() {
		return
	}
	switch name := p.identifier(); {
	case l.name == "":
		p.fail(sqlerr.SyntaxError, `end label "%s" specified for unlabeled block`, name)
	case l.name != name:
		p.fail(sqlerr.SyntaxError, `end label "%s" differs from block's label "%s"`, name, l.name)
	}
}

func (p *parser) block(l *label) *block {
	defer p.open(l)()
	b := &block{label: l}
	if p.at("declare") {
		b.variables = p.declarations()
	}
	p.expect("begin")
	b.body = p.statements()
	if p.accept("exception") {
		b.state = p.declare(&variable{name: "sqlstate", declared: knownType(types.Text), constant: true})
		b.message = p.declare(&variable{name: "sqlerrm", declared: knownType(types.Text), constant: true})
		for more := true; more; more = p.at("when") {
			b.handlers = append(b.handlers, p.handler())
		}
	}
	p.expect("end")
	p.endLabel(l)
	return b
}

// statements reads them up to a word that goes on with what they are a part of.
func (p *parser) statements() (list statements) {
	p.nesting++
	if p.nesting > maxNesting {
		p.fail(sqlerr.StatementTooComplex, "stack depth limit exceeded")
	}
	for !p.ended() && (!p.at("end", "else", "elsif", "elseif", "when", "exception") || p.atAssignment()) {
		line := p.peek(0).line
		s, doing := p.statement()
		p.expect(";")
		list = append(list, located{s, line, doing})
	}
	p.nesting--
	return list
}

// statement reads one, less its semicolon, and returns what messages call it.
func (p *parser) statement() (statement, string) {
	if p.atAssignment() {
		return p.assignment(), "assignment"
	}
	l := p.label()
	switch word := p.peek(0).word; {
	case word == "declare" || word == "begin":
		return p.block(l), "statement block"
	case p.at("loop", "while", "for", "foreach"):
		return p.loop(l), strings.ToUpper(word)
	case l.name != "":
		p.syntaxError("syntax error")
	case p.accept("null"):
		return statements(nil), "NULL"
	case p.accept("get"):
		return p.diagnostics(), "GET DIAGNOSTICS"
	case word == "call" || word == "do":
		return &call{p.command(p.until(";"))}, strings.ToUpper(word)
	case p.at("if", "case", "exit", "continue", "return", "raise", "assert", "perform", "execute", "open", "fetch", "move", "close", "commit", "rollback"):
		return p.keyed(p.take().word), strings.ToUpper(word)
	}
	return p.plainSQL(), "SQL statement"
}

// keyed reads the rest of a statement that has begun with a keyword.
func (p *parser) keyed(word string) statement {
	switch word {
	case "if":
		return p.ifStatement()
	case "case":
		return p.caseStatement()
	case "exit", "continue":
		return p.exit(word)
	case "return":
		return p.returnStatement()
	case "raise":
		return p.raise()
	case "assert":
		return p.assert()
	case "perform":
		return &perform{p.command("SELECT " + p.until(";"))}
	case "execute":
		return p.execute()
	case "open":
		return p.openCursor()
	case "fetch", "move":
		return p.fetch(word == "move")
	case "close":
		return &closeCursor{p.cursorVariable()}
	}
	return p.endTransaction(word == "commit")
}

// expression reads one that ends before any of some words. As in PostgreSQL it is a SELECT less that word.
func (p *parser) expression(ends ...string) *frame.SQL {
	if p.at(ends...) {
		p.syntaxError("missing expression")
	}
	return p.expressionOf(p.until(ends...))
}

func (p *parser) expressionOf(text string) *frame.SQL {
	sql := p.sql("SELECT " + text)
	p.program.expressions = append(p.program.expressions, sql)
	return sql
}

// command parses a statement that only a session can run.
func (p *parser) command(text string) *frame.SQL {
	sql := p.sql(text)
	p.program.commands++
	p.program.needsSession = true
	return sql
}

func (p *parser) sql(text string) *frame.SQL {
	sql := &frame.SQL{Names: p.names, Number: len(p.program.expressions) + p.program.commands}
	if p.err != nil {
		return sql
	}
	parsed, err := parse.Split(text)
	p.check(err)
	if len(parsed) == 1 {
		sql.Statement = parsed[0]
	} else {
		p.syntaxError("syntax error")
	}
	return sql
}

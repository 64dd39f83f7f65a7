package plpgsql

import (
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// choice is IF or CASE.
type choice struct {
	// operand, unless nil, is first put in a slot that the conditions read.
	operand *frame.SQL
	slot    int

	branches  []branch
	otherwise statements
	// exhaustive marks a CASE without ELSE.
	exhaustive bool
}

type branch struct {
	condition *frame.SQL
	body      statements
}

func (p *parser) ifStatement() statement {
	c := &choice{}
	for more := true; more; more = p.accept("elsif") || p.accept("elseif") {
		c.branches = append(c.branches, p.branch(p.expression("then")))
	}
	if p.accept("else") {
		c.otherwise = p.statements()
	}
	p.expect("end", "if")
	return c
}

func (p *parser) branch(condition *frame.SQL) branch {
	p.expect("then")
	return branch{condition, p.statements()}
}

func (p *parser) caseStatement() statement {
	defer p.open(&label{})()
	c, operand := &choice{}, "case operand"
	if !p.at("when") {
		c.operand = p.expression("when")
		c.slot = p.declare(&variable{name: operand, declared: knownType(types.Int4), holds: c.operand})
	}
	for more := true; more; more = p.at("when") {
		p.expect("when")
		if c.operand == nil {
			c.branches = append(c.branches, p.branch(p.expression("then")))
		} else {
			c.branches = append(c.branches, p.branch(p.expressionOf(`"`+operand+`" IN (`+p.until("then")+")")))
		}
	}
	c.exhaustive = !p.accept("else")
	if !c.exhaustive {
		c.otherwise = p.statements()
	}
	p.expect("end", "case")
	return c
}

func (c *choice) run(a *activation) (flow, error) {
	if c.operand != nil {
		operand, err := a.Eval(c.operand, types.Unknown)
		if err != nil {
			return onward, err
		}
		if err := a.Hold(c.slot, operand); err != nil {
			return onward, err
		}
	}
	for i := range c.branches {
		if holds, err := a.Holds(c.branches[i].condition); err != nil {
			return onward, err
		} else if holds {
			return c.branches[i].body.run(a)
		}
	}
	if c.exhaustive {
		return onward, sqlerr.New(sqlerr.CaseNotFound, "case not found").WithHint("CASE statement is missing ELSE part.")
	}
	return c.otherwise.run(a)
}

// exit is EXIT or CONTINUE.
type exit struct {
	flow      flow
	target    *label
	condition *frame.SQL
}

func (p *parser) exit(word string) statement {
	e, name := &exit{flow: exited}, ""
	if word == "continue" {
		e.flow = continued
	}
	if !p.at("when", ";") {
		name = p.identifier()
	}
	e.target = p.names.enclosing(name)
	switch {
	case e.target == nil && name == "":
		p.fail(sqlerr.SyntaxError, "%s cannot be used outside a loop", strings.ToUpper(word))
	case e.target == nil:
		p.fail(sqlerr.SyntaxError, `there is no label "%s" attached to any block or loop enclosing this statement`, name)
	case e.flow == continued && !e.target.isLoop:
		p.fail(sqlerr.SyntaxError, `block label "%s" cannot be used in CONTINUE`, name)
	}
	if p.accept("when") {
		e.condition = p.expression(";")
	}
	return e
}

func (e *exit) run(a *activation) (flow, error) {
	if e.condition != nil {
		if holds, err := a.Holds(e.condition); !holds || err != nil {
			return onward, err
		}
	}
	a.leaving = e.target
	return e.flow, nil
}

// result is RETURN or RETURN NEXT. Without a value it gives the output parameters.
type result struct {
	value *frame.SQL
	flow  flow
}

// returnQuery is RETURN QUERY.
type returnQuery struct{ query query }

func (p *parser) returnStatement() statement {
	routine, r := p.routine, &result{flow: returned}
	hasOutputs := len(routine.Outputs()) > 0
	if _, isVariable := p.peekVariable(); p.at("next", "query") && (isVariable == 0 || routine.ReturnsSet) {
		word := p.take().word
		if !routine.ReturnsSet {
			p.fail(sqlerr.DatatypeMismatch, "cannot use RETURN %s in a non-SETOF function", strings.ToUpper(word))
		}
		if word == "query" {
			return &returnQuery{p.query(";")}
		}
		r.flow = onward
	}
	refusal, code := "", sqlerr.DatatypeMismatch
	switch {
	case routine.ReturnsSet && r.flow == returned:
		refusal = "function returning set"
	case routine.Kind == catalog.Procedure && routine.ID != 0:
		refusal, code = "a procedure", sqlerr.SyntaxError
	case hasOutputs:
		refusal = "function with OUT parameters"
	case routine.Result == types.Void.OID() && r.flow == returned:
		refusal = "function returning void"
	default:
		r.value = p.expression(";")
	}
	if !p.at(";") {
		p.fail(code, "RETURN cannot have a parameter in %s", refusal)
	}
	return r
}

func (r *result) run(a *activation) (flow, error) {
	switch {
	case r.value != nil:
		return r.flow, a.Return(r.value)
	case r.flow == returned && a.Call.Routine.ReturnsSet:
		return returned, nil
	}
	return r.flow, a.ReturnOutputs()
}

func (r *returnQuery) run(a *activation) (flow, error) {
	rows, err := r.query.rows(a)
	if err != nil {
		return onward, err
	}
	defer rows.Close()
	a.processed(rows.Processed)
	return onward, a.ReturnRows(rows)
}

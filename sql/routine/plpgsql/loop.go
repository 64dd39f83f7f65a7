package plpgsql

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// loop is what all loops have.
type loop struct {
	label *label
	body  statements
}

// iterate runs the body once. If the loop is then over, flow is the loop's own.
func (l *loop) iterate(a *activation) (over bool, _ flow, _ error) {
	if err := a.Stopped(); err != nil {
		return true, onward, err
	}
	line, doing := a.Line, a.Doing
	flow, err := l.body.run(a)
	if err != nil {
		return true, onward, err
	}
	a.Line, a.Doing = line, doing
	if flow == onward || flow != returned && a.leaving == l.label {
		return flow == exited, onward, nil
	}
	return true, flow, nil
}

func (p *parser) loop(l *label) statement {
	l.isLoop = true
	defer p.open(l)()
	var s statement
	var common *loop
	switch p.peek(0).word {
	case "for":
		s, common = p.forLoop()
	case "foreach":
		each := p.foreach()
		s, common = each, &each.loop
	default:
		while := &while{}
		if p.accept("while") {
			while.condition = p.expression("loop")
		}
		s, common = while, &while.loop
	}
	p.expect("loop")
	common.label, common.body = l, p.statements()
	p.expect("end", "loop")
	p.endLabel(l)
	return s
}

// while is WHILE, or without a condition, LOOP.
type while struct {
	loop
	condition *frame.SQL
}

func (w *while) run(a *activation) (flow, error) {
	for {
		if w.condition != nil {
			if holds, err := a.Holds(w.condition); !holds || err != nil {
				return onward, err
			}
		}
		if over, flow, err := w.iterate(a); over {
			return flow, err
		}
	}
}

// forLoop reads a FOR up to its LOOP. What follows IN says whether the name before that is a new variable's.
func (p *parser) forLoop() (statement, *loop) {
	p.expect("for")
	targets := p.next
	p.until("in")
	p.expect("in")
	source := p.next
	_, tokens := p.peekVariable()
	overCursor := tokens > 0 && slices.Contains([]string{"loop", "("}, p.peek(tokens).word)
	if !p.at("execute") {
		p.until("loop", "..")
	}
	counts := p.at("..")
	if p.err != nil {
		return statements(nil), &loop{}
	}

	p.next = targets
	if counts {
		c := p.count()
		return c, &c.loop
	}
	r := &forRows{}
	if overCursor {
		name := p.identifier()
		p.expect("in")
		r.query = p.cursorQuery()
		r.targets = []target{{slot: p.declare(&variable{name: name, declared: knownType(types.Record)})}}
	} else {
		r.targets = p.targets()
		if p.next != source-1 {
			p.syntaxError("syntax error")
		}
		p.expect("in")
		r.query = p.query("loop")
	}
	return r, &r.loop
}

// count is FOR over integers.
type count struct {
	loop
	slot           int
	from, to, step *frame.SQL
	reverse        bool
}

func (p *parser) count() *count {
	name := p.identifier()
	p.expect("in")
	c := &count{reverse: p.accept("reverse")}
	c.from = p.expression("..")
	p.expect("..")
	c.to = p.expression("loop", "by")
	if p.accept("by") {
		c.step = p.expression("loop")
	}
	c.slot = p.declare(&variable{name: name, declared: knownType(types.Int4)})
	return c
}

func (a *activation) bound(sql *frame.SQL, what string) (int64, error) {
	if sql == nil {
		return 1, nil
	}
	d, err := a.Eval(sql, types.Int4)
	if err != nil {
		return 0, err
	} else if d.Value.Null {
		return 0, sqlerr.New(sqlerr.NullValueNotAllowed, "%s of FOR loop cannot be null", what)
	}
	return d.Value.Int, nil
}

func (c *count) run(a *activation) (flow flow, err error) {
	var from, to, step int64
	if from, err = a.bound(c.from, "lower bound"); err != nil {
		return onward, err
	}
	if to, err = a.bound(c.to, "upper bound"); err != nil {
		return onward, err
	}
	if step, err = a.bound(c.step, "BY value"); err != nil {
		return onward, err
	} else if step <= 0 {
		return onward, sqlerr.New(sqlerr.InvalidParameterValue, "BY value of FOR loop must be greater than zero")
	}
	direction := int64(1)
	if c.reverse {
		direction = -1
	}
	over := false
	for i := from; !over && (to-i)*direction >= 0; i += step * direction {
		a.Variables[c.slot].SetScalar(types.Value{Int: i})
		over, flow, err = c.iterate(a)
	}
	a.setFound((to-from)*direction >= 0)
	return flow, err
}

// forRows is FOR over a query, which has ended by the time that the body first runs.
type forRows struct {
	loop
	targets []target
	query   query
}

func (r *forRows) run(a *activation) (flow flow, _ error) {
	rows, err := r.query.rows(a)
	if err != nil {
		return onward, err
	}
	defer rows.Close()
	if rows.Processed == 0 {
		err = a.storeRow(r.targets, rows.Columns, nil)
	}
	for over := false; !over && err == nil && rows.Next(); {
		err = a.storeRow(r.targets, rows.Columns, rows.Row())
		if err == nil {
			over, flow, err = r.iterate(a)
		}
	}
	a.setFound(rows.Processed > 0)
	return flow, cmp.Or(err, rows.Err())
}

type foreach struct {
	loop
	targets []target
	// slice is how many dimensions each part has.
	slice int
	array *frame.SQL
}

func (p *parser) foreach() *foreach {
	p.expect("foreach")
	f := &foreach{targets: p.targets()}
	if p.accept("slice") {
		slice, err := strconv.Atoi(p.peek(0).word)
		if err != nil {
			p.syntaxError("syntax error")
		}
		f.slice = slice
		p.take()
	}
	p.expect("in", "array")
	f.array = p.expression("loop")
	return f
}

func (f *foreach) run(a *activation) (flow flow, _ error) {
	d, err := a.Eval(f.array, types.Unknown)
	switch {
	case err != nil:
		return onward, err
	case d.Value.Null:
		return onward, sqlerr.New(sqlerr.NullValueNotAllowed, "FOREACH expression must not be null")
	case !d.Type.Array:
		return onward, sqlerr.New(sqlerr.DatatypeMismatch, "FOREACH expression must yield an array, not type %s", d.Type)
	}
	array, whole := types.DecodeArray(d.Value.Bytes, d.Type.Element()), d.Type
	if err := f.check(a, array); err != nil {
		return onward, err
	}
	dims, size := array.Dims[len(array.Dims)-f.slice:], 1
	for _, dim := range dims {
		size *= int(dim.Length)
	}
	for at, over := 0, false; !over && err == nil && at < len(array.Elements); at += size {
		part := frame.Datum{Type: whole.Element(), Value: array.Elements[at]}
		if f.slice > 0 {
			part = frame.Datum{Type: whole, Value: types.Array{Dims: dims, Elements: array.Elements[at : at+size]}.Value(whole.Element())}
		}
		err = a.storeParts(f.targets, &part)
		if err == nil {
			over, flow, err = f.iterate(a)
		}
	}
	a.setFound(len(array.Elements) > 0)
	return flow, err
}

func (f *foreach) check(a *activation, array types.Array) error {
	first := f.targets[0]
	switch takesArrays := len(f.targets) == 1 && a.Variables[first.slot].Type.Array; {
	case f.slice > len(array.Dims):
		return sqlerr.New(sqlerr.ArraySubscriptError, "slice dimension (%d) is out of the valid range 0..%d", f.slice, len(array.Dims))
	case first.steps != nil:
	case f.slice > 0 && !takesArrays:
		return sqlerr.New(sqlerr.DatatypeMismatch, "FOREACH ... SLICE loop variable must be of an array type")
	case f.slice == 0 && takesArrays:
		return sqlerr.New(sqlerr.DatatypeMismatch, "FOREACH loop variable must not be of an array type")
	}
	return nil
}

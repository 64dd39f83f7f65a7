package plpgsql

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A cursor is the session's, and its variable holds its name. OPEN, FETCH, MOVE and CLOSE become the statements of SQL that do the same.

// The options of DECLARE CURSOR, as its tree has them.
const (
	scroll   = 0x2
	noScroll = 0x4
)

// boundCursor is the query that a variable was declared with.
type boundCursor struct {
	query      *frame.SQL
	parameters []int
	options    int32
}

func (p *parser) scrolling() int32 {
	switch {
	case p.accept("no", "scroll"):
		return noScroll
	case p.accept("scroll"):
		return scroll
	}
	return 0
}

func (p *parser) boundCursor(name string) *boundCursor {
	defer p.open(&label{name: name})()
	c := &boundCursor{options: p.scrolling()}
	p.expect("cursor")
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			parameter := &variable{name: p.newName()}
			parameter.declared = p.declaredType(")", ",")
			c.parameters = append(c.parameters, p.declare(parameter))
		}
		p.expect(")")
	}
	if !p.accept("is") {
		p.expect("for")
	}
	c.query = p.command(p.until(";"))
	return c
}

func (p *parser) cursorVariable() (slot int) {
	p.program.needsSession = true
	return p.variable()
}

// cursorQuery reads a bound cursor and its arguments.
func (p *parser) cursorQuery() query {
	return p.cursorArguments(p.program.variables[p.cursorVariable()])
}

func (p *parser) cursorArguments(v *variable) query {
	c := v.cursor
	switch {
	case c == nil:
		p.fail(sqlerr.SyntaxError, "cursor FOR loop must use a bound cursor variable")
		return query{}
	case c.parameters == nil && p.at("("):
		p.fail(sqlerr.SyntaxError, `cursor "%s" has no arguments`, v.name)
	case c.parameters != nil && !p.accept("("):
		p.fail(sqlerr.SyntaxError, `cursor "%s" has arguments`, v.name)
	}
	q := query{static: c.query, arguments: make([]*assignment, len(c.parameters))}
	for i := range c.parameters {
		place := i
		if name := p.peek(0).name; p.peek(1).word == ":=" {
			place = slices.IndexFunc(c.parameters, func(slot int) bool { return p.program.variables[slot].name == name })
			p.next += 2
		}
		if place < 0 || q.arguments[place] != nil {
			p.fail(sqlerr.SyntaxError, `an argument of cursor "%s" has an unknown name, or is specified more than once`, v.name)
			break
		}
		q.arguments[place] = &assignment{target{slot: c.parameters[place]}, p.expression(")", ",")}
		if last := i == len(c.parameters)-1; last != (p.take().word == ")") {
			p.fail(sqlerr.SyntaxError, `wrong number of arguments for cursor "%s"`, v.name)
		}
	}
	return q
}

type openCursor struct {
	slot    int
	query   query
	options int32
}

func (p *parser) openCursor() statement {
	o := &openCursor{slot: p.cursorVariable()}
	if v := p.program.variables[o.slot]; v.cursor != nil {
		o.query, o.options = p.cursorArguments(v), v.cursor.options
		return o
	}
	o.options = p.scrolling()
	p.expect("for")
	o.query = p.query(";")
	return o
}

func (o *openCursor) run(a *activation) (flow, error) {
	name, err := a.cursorName(o.slot)
	if sqlerr.Is(err, sqlerr.NullValueNotAllowed) {
		name, err = a.Host.NewCursorName(), nil
		if v := a.program.variables[o.slot]; v.constant {
			err = errConstant(v)
		}
	}
	if err != nil {
		return onward, err
	}
	request, err := o.query.request(a)
	if err != nil {
		return onward, err
	} else if request.Statement.Tree.GetSelectStmt() == nil {
		return onward, sqlerr.Unsupported("a cursor over anything but a query")
	}
	declare := &pg.DeclareCursorStmt{Portalname: name, Options: o.options, Query: request.Statement.Tree}
	request.Statement.Tree = &pg.Node{Node: &pg.Node_DeclareCursorStmt{DeclareCursorStmt: declare}}
	if _, err := a.Query(request, frame.NoRows); err != nil {
		return onward, err
	}
	return onward, a.Assign(o.slot, &frame.Datum{Type: types.Refcursor, Value: types.Value{Bytes: name}})
}

func (a *activation) cursorName(slot int) (string, error) {
	v := &a.Variables[slot]
	if v.Type != types.Refcursor {
		return "", sqlerr.New(sqlerr.DatatypeMismatch, `variable "%s" must be of type cursor or refcursor`, v.Name)
	} else if v.Value().Null {
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, `cursor variable "%s" is null`, v.Name)
	}
	return v.Value().Bytes, nil
}

// fetch is FETCH, or without targets, MOVE.
type fetch struct {
	slot      int
	direction pg.FetchDirection
	// distance, unless nil, takes the place of count.
	count    int64
	distance *frame.SQL
	into     []target
}

func (p *parser) fetch(moves bool) statement {
	f := &fetch{direction: pg.FetchDirection_FETCH_FORWARD, count: 1}
	if _, named := p.peekVariable(); named == 0 || !slices.Contains([]string{"into", ";"}, p.peek(named).word) {
		if several := p.direction(f); several && !moves {
			p.fail(sqlerr.FeatureNotSupported, "FETCH statement cannot return multiple rows")
		}
		if !p.accept("from") {
			p.expect("in")
		}
	}
	f.slot = p.cursorVariable()
	if !moves {
		p.expect("into")
		f.into = p.targets()
	}
	return f
}

// direction reads one, and reports whether it may pass several rows.
func (p *parser) direction(f *fetch) (several bool) {
	switch {
	case p.accept("next"):
	case p.accept("prior"):
		f.direction = pg.FetchDirection_FETCH_BACKWARD
	case p.accept("first"):
		f.direction = pg.FetchDirection_FETCH_ABSOLUTE
	case p.accept("last"):
		f.direction, f.count = pg.FetchDirection_FETCH_ABSOLUTE, -1
	case p.accept("absolute"):
		f.direction, f.distance = pg.FetchDirection_FETCH_ABSOLUTE, p.expression("from", "in")
	case p.accept("relative"):
		f.direction, f.distance = pg.FetchDirection_FETCH_RELATIVE, p.expression("from", "in")
	default:
		if !p.accept("forward") && p.accept("backward") {
			f.direction = pg.FetchDirection_FETCH_BACKWARD
		}
		several = !p.at("from", "in")
		if p.accept("all") {
			f.count = math.MaxInt64
		} else if several {
			f.distance = p.expression("from", "in")
		}
	}
	return several
}

func (f *fetch) run(a *activation) (flow, error) {
	name, err := a.cursorName(f.slot)
	if err != nil {
		return onward, err
	}
	tree := &pg.FetchStmt{Direction: f.direction, HowMany: f.count, Portalname: name, Ismove: f.into == nil}
	if f.distance != nil {
		distance, err := a.Eval(f.distance, types.Int4)
		if err != nil {
			return onward, err
		} else if distance.Value.Null {
			return onward, sqlerr.New(sqlerr.NullValueNotAllowed, "relative or absolute cursor position is null")
		}
		tree.HowMany = distance.Value.Int
	}
	rows, err := a.Query(requestOf(&pg.Node{Node: &pg.Node_FetchStmt{FetchStmt: tree}}), frame.AllRows)
	if err != nil {
		return onward, err
	}
	defer rows.Close()
	a.processed(rows.Processed)
	if f.into == nil {
		return onward, nil
	}
	return onward, a.storeFirst(f.into, rows)
}

func requestOf(tree *pg.Node) frame.Request {
	return frame.Request{Statement: parse.Statement{Tree: tree}}
}

type closeCursor struct{ slot int }

func (c *closeCursor) run(a *activation) (flow, error) {
	name, err := a.cursorName(c.slot)
	if err == nil && name == "" { // which SQL takes for ALL
		err = sqlerr.New(sqlerr.InvalidCursorName, `cursor "" does not exist`)
	}
	if err == nil {
		_, err = a.Query(requestOf(&pg.Node{Node: &pg.Node_ClosePortalStmt{ClosePortalStmt: &pg.ClosePortalStmt{Portalname: name}}}), frame.NoRows)
	}
	return onward, err
}

package plpgsql

import (
	"cmp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	sqlstatement "github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// query is SQL that is written out, or else computed as text, or else that of a cursor.
type query struct {
	static *frame.SQL
	text   *frame.SQL
	using  []*frame.SQL
	// arguments are those of a bound cursor, which are assigned first.
	arguments []*assignment
}

// query reads one that ends before a word.
func (p *parser) query(end string) (q query) {
	if !p.accept("execute") {
		return query{static: p.command(p.until(end))}
	}
	q.text, p.program.needsSession = p.expression(end, "using"), true
	if p.accept("using") {
		q.using = p.expressions(end)
	}
	return q
}

// expressions reads a list that ends before any of some words.
func (p *parser) expressions(ends ...string) (list []*frame.SQL) {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.expression(append(ends, ",")...))
	}
	return list
}

// requests returns the statements of a query, as they are with the variables' present values.
func (q *query) requests(a *activation) ([]frame.Request, error) {
	for _, argument := range q.arguments {
		if _, err := argument.run(a); err != nil {
			return nil, err
		}
	}
	if q.static != nil {
		return []frame.Request{a.Request(q.static)}, nil
	}
	text, err := a.Eval(q.text, types.Text)
	if err != nil {
		return nil, err
	} else if text.Value.Null {
		return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "query string argument of EXECUTE is null")
	}
	arguments, err := parse.Map(q.using, func(sql *frame.SQL) (*frame.Datum, error) { return a.Eval(sql, types.Unknown) })
	if err != nil {
		return nil, err
	}
	return frame.Dynamic(a.Env.Context, text.Value.Bytes, arguments)
}

// request is requests where there must be just one.
func (q *query) request(a *activation) (frame.Request, error) {
	requests, err := q.requests(a)
	if err != nil {
		return frame.Request{}, err
	} else if len(requests) != 1 {
		return frame.Request{}, sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor")
	}
	return requests[0], nil
}

// rows runs a query that must give some. The caller closes them.
func (q *query) rows(a *activation) (*frame.Rows, error) {
	request, err := q.request(a)
	if err != nil {
		return nil, err
	} else if selectsInto(request) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "SELECT INTO query does not return tuples")
	}
	rows, err := a.Query(request, frame.AllRows)
	if err == nil && rows.Columns == nil {
		return nil, sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot open %s query as cursor", rows.Statement.Name())
	}
	return rows, err
}

func selectsInto(request frame.Request) bool {
	query := request.Statement.Tree.GetSelectStmt()
	return query != nil && bind.FirstSelect(query).IntoClause != nil
}

// execution is a statement of SQL, or EXECUTE.
type execution struct {
	query
	into   []target
	strict bool
}

func (p *parser) into(e *execution) {
	if e.into != nil {
		p.syntaxError("INTO specified more than once")
	}
	e.strict = p.accept("strict")
	e.into = p.targets()
}

// plainSQL reads a statement of SQL, and takes out any INTO that names variables.
func (p *parser) plainSQL() statement {
	e, first := &execution{}, p.peek(0)
	var text strings.Builder
	// open counts parentheses, and the BEGIN ATOMIC and CASE within which a new routine has semicolons of its own.
	from, open, previous := first.start, 0, ""
	for !p.ended() && (open > 0 || !p.at(";")) {
		t := p.take()
		switch {
		case t.word == "(", first.word == "create" && (t.word == "case" || t.word == "atomic" && previous == "begin"):
			open++
		case t.word == ")", first.word == "create" && t.word == "end":
			open--
		case t.word == "into" && previous != "insert" && previous != "merge" && first.word != "import":
			text.WriteString(p.source[from:t.start])
			p.into(e)
			from = p.peek(0).start
		}
		previous = t.word
	}
	e.static = p.command(text.String() + " " + p.source[from:p.peek(0).start])
	return e
}

func (p *parser) execute() statement {
	e := &execution{query: query{text: p.expression(";", "into", "using")}}
	p.program.needsSession = true
	for {
		switch {
		case p.accept("into"):
			p.into(e)
		case e.using == nil && p.accept("using"):
			e.using = p.expressions(";", "into")
		default:
			return e
		}
	}
}

func (e *execution) run(a *activation) (flow, error) {
	requests, err := e.requests(a)
	for i := 0; err == nil && i < len(requests); i++ {
		switch request := requests[i]; {
		case selectsInto(request):
			err = sqlerr.New(sqlerr.FeatureNotSupported, "EXECUTE of SELECT ... INTO is not implemented").
				WithHint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead.")
		case e.into != nil && i == len(requests)-1:
			err = e.runInto(a, request)
		default:
			err = e.runAlone(a, request)
		}
	}
	if err == nil && e.into != nil && len(requests) == 0 {
		err = errNoData
	}
	return onward, err
}

var errNoData = sqlerr.New(sqlerr.SyntaxError, "INTO used with a command that cannot return data")

func (e *execution) runAlone(a *activation, request frame.Request) error {
	rows, err := a.Query(request, frame.NoRows)
	if err != nil {
		return err
	} else if e.static != nil && rows.Columns != nil {
		return sqlerr.New(sqlerr.SyntaxError, "query has no destination for result data").
			WithHint("If you want to discard the results of a SELECT, use PERFORM instead.")
	}
	e.count(a, rows)
	return nil
}

// count sets ROW_COUNT, and FOUND after a query or a write that was written out.
func (e *execution) count(a *activation, rows *frame.Rows) {
	a.rowCount = rows.Processed
	if e.static != nil && rows.Statement.Count != sqlstatement.NoCount {
		a.setFound(rows.Processed > 0)
	}
}

func (e *execution) runInto(a *activation, request frame.Request) error {
	limit := int64(1)
	if e.strict {
		limit = 2
	}
	rows, err := a.Query(request, limit)
	if err != nil {
		return err
	}
	defer rows.Close()
	e.count(a, rows)
	switch writes := e.static != nil && rows.Statement.Count == sqlstatement.RowsWritten; {
	case rows.Columns == nil:
		return errNoData
	case e.strict && rows.Processed == 0:
		return sqlerr.New(sqlerr.NoDataFound, "query returned no rows")
	case (e.strict || writes) && rows.Processed > 1:
		return sqlerr.New(sqlerr.TooManyRows, "query returned more than one row").WithHint("Make sure the query returns a single row, or use LIMIT 1.")
	}
	return a.storeFirst(e.into, rows)
}

func (a *activation) storeFirst(targets []target, rows *frame.Rows) error {
	if rows.Next() {
		return a.storeRow(targets, rows.Columns, rows.Row())
	}
	return cmp.Or(rows.Err(), a.storeRow(targets, rows.Columns, nil))
}

type perform struct{ query *frame.SQL }

func (s *perform) run(a *activation) (flow, error) {
	rows, err := a.Perform(s.query)
	if err == nil {
		a.processed(rows)
	}
	return onward, err
}

// call is CALL or DO.
type call struct{ *frame.SQL }

func (c *call) run(a *activation) (flow, error) {
	request := a.Request(c.SQL)
	request.MayCommit = true
	var targets []target
	request.Check = func(bound *sqlstatement.Statement) (err error) {
		targets, err = c.outputs(a, bound.Steps[0].(*sqlstatement.Call))
		return err
	}
	rows, err := a.Query(request, 1)
	if err != nil {
		return onward, err
	}
	defer rows.Close()
	for i := 0; err == nil && i < len(targets) && (i > 0 || rows.Next()); i++ {
		err = a.store(targets[i], &frame.Datum{Type: rows.Columns[i].Type, Value: rows.Row()[i]})
	}
	return onward, cmp.Or(err, rows.Err())
}

// outputs returns the variables that were passed for the procedure's output parameters.
func (c *call) outputs(a *activation, bound *sqlstatement.Call) ([]target, error) {
	return parse.Map(bound.OutputArguments, func(place int) (t target, _ error) {
		var argument *pg.Node
		if place >= 0 {
			argument = c.Statement.Tree.GetCallStmt().Funccall.Args[place]
			argument = cmp.Or(argument.GetNamedArgExpr().GetArg(), argument)
		}
		path := parse.Words(argument.GetColumnRef().GetFields())
		if number := argument.GetParamRef(); number != nil {
			path = []string{"$" + strconv.Itoa(int(number.Number))}
		}
		used := 0
		if len(path) > 0 {
			t.slot, used = c.Names.Named(path)
		}
		if used == 0 {
			return t, sqlerr.New(sqlerr.SyntaxError, "a procedure's parameter is an output parameter but corresponding argument is not writable")
		} else if v := a.program.variables[t.slot]; v.constant {
			return t, errConstant(v)
		}
		for _, field := range path[used:] {
			t.steps = append(t.steps, step{field: field})
		}
		return t, nil
	})
}

// endTransaction is COMMIT or ROLLBACK.
type endTransaction struct{ commit, chain bool }

func (p *parser) endTransaction(commit bool) statement {
	p.program.needsSession = true
	p.accept("and", "no", "chain")
	return &endTransaction{commit, p.accept("and", "chain")}
}

func (e *endTransaction) run(a *activation) (flow, error) {
	return onward, a.EndTransaction(e.commit, e.chain)
}

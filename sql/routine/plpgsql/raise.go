package plpgsql

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

type raise struct {
	// severity is empty for an error.
	severity bind.Severity
	// code is that of condition, which is empty unless one was named.
	code      sqlerr.Code
	condition string
	// pieces are those of the format, between which the arguments go.
	pieces    []string
	arguments []*frame.SQL
	options   []raiseOption
}

type raiseOption struct {
	name  string
	value *frame.SQL
}

// errorFields gives the parts of an error by their names in RAISE, each with its name in GET STACKED DIAGNOSTICS.
var errorFields = []errorField{
	{"errcode", "returned_sqlstate", func(e *sqlerr.Error) *string { return (*string)(&e.Code) }},
	{"message", "message_text", func(e *sqlerr.Error) *string { return &e.Message }},
	{"detail", "pg_exception_detail", func(e *sqlerr.Error) *string { return &e.Detail }},
	{"hint", "pg_exception_hint", func(e *sqlerr.Error) *string { return &e.Hint }},
	{"column", "column_name", func(e *sqlerr.Error) *string { return &e.Column }},
	{"constraint", "constraint_name", func(e *sqlerr.Error) *string { return &e.Constraint }},
	{"datatype", "pg_datatype_name", func(e *sqlerr.Error) *string { return &e.DataType }},
	{"table", "table_name", func(e *sqlerr.Error) *string { return &e.Table }},
	{"schema", "schema_name", func(e *sqlerr.Error) *string { return &e.Schema }},
	{"", "pg_exception_context", func(e *sqlerr.Error) *string { return &e.Where }},
}

type errorField struct {
	option, item string
	in           func(*sqlerr.Error) *string
}

// findField returns nil unless a field has a name as an option, or as an item.
func findField(name string, asItem bool) *errorField {
	for i, f := range errorFields {
		if name != "" && (asItem && f.item == name || !asItem && f.option == name) {
			return &errorFields[i]
		}
	}
	return nil
}

func (p *parser) raise() statement {
	if p.at(";") {
		return reraise{}
	}
	r := &raise{}
	if p.at("debug", "log", "info", "notice", "warning") {
		r.severity, p.program.needsSession = bind.Severity(strings.ToUpper(p.take().word)), true
	} else {
		p.accept("exception")
	}
	if p.peek(0).kind == pg.Token_SCONST {
		p.format(r)
	} else if !p.at("using") {
		codes, name := p.condition()
		r.code, r.condition = codes[0], name
	}
	for more := p.accept("using"); more; more = p.accept(",") {
		if findField(p.peek(0).word, false) == nil {
			p.syntaxError("unrecognized RAISE statement option")
		}
		name := p.take().word
		if !p.acceptAssignment() {
			p.syntaxError(`syntax error, expected "="`)
		}
		r.options = append(r.options, raiseOption{name, p.expression(";", ",")})
	}
	return r
}

func (p *parser) format(r *raise) {
	const percent = "\x00" // no text has it
	r.pieces = strings.Split(strings.ReplaceAll(p.text(), "%%", percent), "%")
	for i, piece := range r.pieces {
		r.pieces[i] = strings.ReplaceAll(piece, percent, "%")
	}
	if p.accept(",") {
		r.arguments = p.expressions(";", "using")
	}
	if len(r.arguments) < len(r.pieces)-1 {
		p.fail(sqlerr.SyntaxError, "too few parameters specified for RAISE")
	} else if len(r.arguments) >= len(r.pieces) {
		p.fail(sqlerr.SyntaxError, "too many parameters specified for RAISE")
	}
}

func (r *raise) run(a *activation) (flow, error) {
	raised, given := &sqlerr.Error{Code: r.code}, map[string]bool{"errcode": r.code != "", "message": r.pieces != nil}
	for i, piece := range r.pieces {
		raised.Message += piece
		if i < len(r.arguments) {
			text, null, err := a.Print(r.arguments[i])
			if err != nil {
				return onward, err
			} else if null {
				text = "<NULL>"
			}
			raised.Message += text
		}
	}
	for _, option := range r.options {
		text, null, err := a.Print(option.value)
		switch {
		case err != nil:
			return onward, err
		case null:
			return onward, sqlerr.New(sqlerr.NullValueNotAllowed, "RAISE statement option cannot be null")
		case given[option.name]:
			return onward, sqlerr.New(sqlerr.SyntaxError, "RAISE option already specified: %s", strings.ToUpper(option.name))
		}
		given[option.name], *findField(option.name, false).in(raised) = true, text
	}
	if !given["message"] {
		raised.Message = cmp.Or(r.condition, string(raised.Code), string(r.defaultCode()))
	}
	if written := string(raised.Code); !given["errcode"] || raised.Code == sqlerr.SuccessfulCompletion {
		raised.Code = r.defaultCode()
	} else if !isSQLState(written) {
		codes, err := codesOf(written)
		if err != nil {
			return onward, err
		}
		raised.Code = codes[0]
	}
	if r.severity == "" {
		return onward, raised
	}
	raised.Where = a.Context()
	a.Host.Notify(r.severity, raised)
	return onward, nil
}

func (r *raise) defaultCode() sqlerr.Code {
	switch r.severity {
	case "":
		return sqlerr.RaiseException
	case bind.Warning:
		return sqlerr.Warning
	}
	return sqlerr.SuccessfulCompletion
}

// reraise is RAISE alone.
type reraise struct{}

func (reraise) run(a *activation) (flow, error) {
	if a.caught == nil {
		return onward, sqlerr.New(sqlerr.NoActiveHandler, "RAISE without parameters cannot be used outside an exception handler")
	}
	// The frames add themselves to its context again.
	raised := *a.caught
	raised.Where = ""
	return onward, &raised
}

type assert struct{ condition, message *frame.SQL }

func (p *parser) assert() statement {
	s := &assert{condition: p.expression(";", ",")}
	if p.accept(",") {
		s.message = p.expression(";")
	}
	return s
}

func (s *assert) run(a *activation) (flow, error) {
	if !a.Env.Settings.CheckAsserts {
		return onward, nil
	}
	if holds, err := a.Holds(s.condition); holds || err != nil {
		return onward, err
	}
	failure := sqlerr.New(sqlerr.AssertFailure, "assertion failed")
	if s.message != nil {
		if text, null, err := a.Print(s.message); err != nil {
			return onward, err
		} else if !null {
			failure.Message = text
		}
	}
	return onward, failure
}

// diagnostics is GET DIAGNOSTICS.
type diagnostics struct {
	stacked bool
	targets []target
	items   []string
}

func (p *parser) diagnostics() statement {
	d := &diagnostics{stacked: !p.accept("current") && p.accept("stacked")}
	p.expect("diagnostics")
	for more := true; more; more = p.accept(",") {
		d.targets = append(d.targets, p.target())
		if !p.acceptAssignment() {
			p.syntaxError("syntax error")
		}
		item, current := p.peek(0).word, p.at("row_count", "pg_routine_oid")
		if item != "pg_context" && (d.stacked && findField(item, true) == nil || !d.stacked && !current) {
			p.syntaxError("this GET DIAGNOSTICS has no such item")
		}
		d.items = append(d.items, p.take().word)
		p.program.needsSession = p.program.needsSession || strings.HasSuffix(item, "_context") // only there are all the callers known
	}
	return d
}

func (d *diagnostics) run(a *activation) (flow, error) {
	if d.stacked && a.caught == nil {
		return onward, sqlerr.New(sqlerr.NoActiveHandler, "GET STACKED DIAGNOSTICS cannot be used outside an exception handler")
	}
	for i, item := range d.items {
		value := frame.Datum{Type: types.Text}
		switch item {
		case "row_count":
			value.Type, value.Value.Int = types.Int8, a.rowCount
		case "pg_routine_oid":
			value.Type, value.Value.Int = types.OID, int64(a.Call.Routine.ID)
		case "pg_context":
			value.Value.Bytes = a.Context()
		default:
			value.Value.Bytes = *findField(item, true).in(a.caught)
		}
		if err := a.store(d.targets[i], &value); err != nil {
			return onward, err
		}
	}
	return onward, nil
}

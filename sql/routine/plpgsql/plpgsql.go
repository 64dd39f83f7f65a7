// Package plpgsql parses and runs the bodies of routines in PL/pgSQL.
//
// Parsing resolves variables and labels, and gives the SQL inside to package parse. What that SQL names
// is looked up only when it is reached, by package frame, so a body may use a table that it creates.
// A Program is immutable, and may run in many frames at once.
//
// The parser is this package's own. That of libpg_query has no catalog, so it refuses to assign to a field
// of a table's row, and its tree leaves out the scopes of names.
package plpgsql

import (
	"slices"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Program is a parsed body. It is a frame.Body.
type Program struct {
	// variables are by slot. The routine's parameters come first.
	variables []*variable
	body      *block
	// found is the slot of FOUND.
	found      int
	precedence bind.Precedence

	// expressions has all of them in the order of the text, and commands counts the other pieces of SQL.
	expressions []*frame.SQL
	commands    int
	// needsSession is set if a statement does more than compute.
	needsSession bool
}

// activation is one call of a program.
type activation struct {
	*frame.Frame
	program *Program
	// rowCount is what the last SQL statement processed.
	rowCount int64
	// leaving is the block or loop that an EXIT or a CONTINUE is on its way to.
	leaving *label
	// caught is the error that is being handled, or nil.
	caught *sqlerr.Error
}

// Declare gives a frame the program's variables, with their types as they are now.
func (p *Program) Declare(f *frame.Frame) error {
	f.Precedence = p.precedence
	f.Allocate(len(p.variables))
	for slot, v := range p.variables {
		if slot < len(f.Call.Parameters) {
			continue
		}
		t, err := v.declared.resolve(f)
		if err != nil {
			f.Line, f.Doing = v.line, "declaration of variable "+v.name
			return err
		}
		f.Variables[slot].Declare(v.name, t, v.notNull)
	}
	return nil
}

// Run runs the program in a frame whose parameters have their values.
func (p *Program) Run(f *frame.Frame) error {
	a := activation{Frame: f, program: p}
	a.setFound(false)
	flow, err := p.body.run(&a)
	switch routine := f.Call.Routine; {
	case err != nil || flow == returned || routine.ReturnsSet:
		return err
	case len(f.Call.Outputs) > 0 || f.Call.Result == types.Void:
		return f.ReturnOutputs()
	}
	f.Line = 0
	return sqlerr.New(sqlerr.FunctionEndedWithoutReturn, "control reached end of function without RETURN")
}

// Expressions visits all that the program evaluates, if that is all that it does. visit returns an expression's type.
func (p *Program) Expressions(f *frame.Frame, visit func(*frame.SQL) (types.Type, bool)) bool {
	if p.needsSession {
		return false
	}
	for _, sql := range p.expressions {
		t, ok := visit(sql)
		if !ok {
			return false
		}
		if slot := slices.IndexFunc(p.variables, func(v *variable) bool { return v.holds == sql }); slot >= 0 {
			f.Variables[slot].Declare("", t, false)
		}
	}
	return true
}

func (a *activation) setFound(found bool) {
	a.Variables[a.program.found].SetScalar(types.BoolValue(found))
}

// processed sets ROW_COUNT and FOUND.
func (a *activation) processed(rows int64) {
	a.rowCount = rows
	a.setFound(rows > 0)
}

package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

var inCall = clause{name: "CALL arguments", noSubqueries: true}

// callStatement binds CALL.
func (b *Binder) callStatement(n *pg.FuncCall) (*statement.Statement, error) {
	s, name := b.newScope(nil), strings.Join(parse.Words(n.Funcname), ".")
	s.clause = inCall
	routines, err := b.FindRoutines(n.Funcname, n.Location)
	if err != nil {
		return nil, err
	}
	labels, args, err := s.labelledArguments(n.Args)
	if err != nil {
		return nil, err
	} else if len(s.schedule(args)) > 0 {
		return nil, sqlerr.Unsupported("an argument of CALL that tests a volatile value repeatedly")
	}
	o, err := b.chooseRoutine(n, routines, labels, args)
	if err != nil {
		return nil, err
	} else if o == nil || o.routine.Kind != catalog.Procedure {
		return nil, b.noProcedure(name, o, args).At(n.Location)
	}
	b.resolution.noteRoutine(n, o.routine)
	b.needExecute(o.routine)
	call, inputs, err := b.complete(o, args, n.Location)
	if err != nil {
		return nil, err
	}
	stmt, step, err := b.procedureCall("CALL", call, inputs)
	for i, output := range o.routine.Outputs() {
		stmt.Columns = append(stmt.Columns, statement.Column{Name: output.Name, Type: call.Parameters[call.Outputs[i]].Plain()})
		step.OutputArguments = append(step.OutputArguments, slices.Index(o.places, call.Outputs[i]))
	}
	return stmt, cmp.Or(err, refuseAggregateSyntax(name, n))
}

func (b *Binder) noProcedure(name string, found *overload, args []*expr.Expr) *sqlerr.Error {
	if _, undefined := b.resolveCall(name, parse.Nowhere, args); found != nil || undefined == nil {
		return sqlerr.New(sqlerr.WrongObjectType, "%s is not a procedure", callSyntax(name, args)).WithHint("To call a function, use SELECT.")
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "procedure %s does not exist", callSyntax(name, args)).
		WithHint("No procedure matches the given name and argument types. You might need to add explicit type casts.")
}

func (b *Binder) procedureCall(tag string, call *RoutineCall, inputs []*expr.Expr) (*statement.Statement, *statement.Call, error) {
	declared, err := b.link(call)
	scalar, _ := declared.(*function.Scalar)
	step := &statement.Call{Procedure: expr.Call(scalar, call.Result, inputs...)}
	return statement.New(tag, step), step, err
}

// do binds DO as the call of a procedure that has no id.
func (b *Binder) do(n *pg.DoStmt) (*statement.Statement, error) {
	given := map[string]string{}
	for _, node := range n.Args {
		option := node.GetDefElem()
		if _, repeated := given[option.Defname]; repeated {
			return nil, sqlerr.At(option.Location, sqlerr.SyntaxError, "conflicting or redundant options")
		}
		given[option.Defname] = option.Arg.GetString_().Sval
	}
	body, hasBody := given["as"]
	language, err := Language(cmp.Or(given["language"], string(catalog.PLpgSQL)))
	switch {
	case !hasBody:
		return nil, sqlerr.New(sqlerr.SyntaxError, "no inline code specified")
	case err != nil:
		return nil, err
	case language != catalog.PLpgSQL:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, `language "%s" does not support inline code execution`, language)
	}
	b.needNothing() // but what its statements do
	block := &catalog.Routine{Header: catalog.Header{Name: catalog.Name{Name: "inline_code_block"}}, RoutineShape: catalog.RoutineShape{
		Kind: catalog.Procedure, Result: types.Void.OID(), Language: language, Body: body, Volatility: catalog.Volatile,
	}}
	stmt, _, err := b.procedureCall("DO", &RoutineCall{Routine: block, Result: types.Void}, nil)
	return stmt, err
}

// Language returns the one that has a name.
func Language(name string) (catalog.Language, error) {
	switch language := catalog.Language(name); language {
	case catalog.SQL, catalog.PLpgSQL:
		return language, nil
	case "c", "internal", "plperl", "plperlu", "plpython3u", "pltcl", "pltclu":
		return "", sqlerr.Unsupported("language %s", name)
	}
	return "", sqlerr.New(sqlerr.UndefinedObject, `language "%s" does not exist`, name)
}

package bind

import (
	"cmp"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Simple binds and authorizes a SELECT of one expression, which needs no plan. It returns nil for any other statement.
// Unless to is Unknown, the value is converted as for a variable of that type.
func Simple(stmt parse.Statement, ctx Context, to types.Type) (*expr.Expr, error) {
	b := newBinder(stmt, ctx)
	e, err := b.simple()
	if e == nil || err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	if to != types.Unknown {
		e, err = b.conversion(e, to)
	}
	return e, cmp.Or(sqlerr.Unlocated(err), b.authorized())
}

func (b *Binder) simple() (*expr.Expr, error) {
	query := b.stmt.Tree.GetSelectStmt()
	if query == nil || !proto.Equal(query, parse.Select(query.TargetList...)) {
		return nil, nil
	}
	list, err := b.newScope(nil).selectList(inSelectList, query.TargetList)
	switch {
	case err != nil || len(b.deferred) > 0:
		return nil, err
	case b.Embedding.Returns != nil:
		return b.returned(b.Embedding.Returns, list.values, list.names)
	case len(list.values) != 1:
		return nil, nil
	}
	return list.values[0], nil
}

// returnedFields converts the columns of a function's last statement. They are the fields of its result, unless whole says that the one is all of it.
func (b *Binder) returnedFields(call *RoutineCall, values []*expr.Expr) (_ []*expr.Expr, whole bool, _ error) {
	mismatch := sqlerr.New(sqlerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", call.Result)
	wanted, values := []types.Type{call.Result}, slices.Clone(values)
	whole = !call.Result.Is(types.KindRecord) ||
		len(values) == 1 && call.Routine.Kind != catalog.Procedure && values[0].Type.Is(types.KindRecord) && coercible(values[0].Type, call.Result, cast.Assignment)
	switch {
	case !whole && call.Result == types.Record:
		return values, false, nil
	case !whole:
		wanted = nil
		for _, attribute := range call.Result.Defined.Attributes {
			wanted = append(wanted, attribute.Type)
		}
	}
	if len(values) != len(wanted) {
		return nil, whole, mismatch.WithDetail("Final statement returns %d columns instead of %d.", len(values), len(wanted))
	}
	for i, t := range wanted {
		value := untyped(values[i])
		if !coercible(value.Type, t, cast.Assignment) {
			return nil, whole, mismatch.WithDetail("Final statement returns %s instead of %s at column %d.", value.Type.Base(), t, i+1)
		}
		var err error
		if values[i], err = b.convert(value, t); err != nil {
			return nil, whole, err
		}
	}
	return values, whole, nil
}

// returned makes a function's result from the columns of its last statement.
func (b *Binder) returned(call *RoutineCall, values []*expr.Expr, names []string) (*expr.Expr, error) {
	values, whole, err := b.returnedFields(call, values)
	switch {
	case err != nil:
		return nil, err
	case whole:
		return values[0], nil
	case call.Result == types.Record:
		return namedRow(values, names).MapArgs(untyped), nil
	}
	return b.convert(row(values), call.Result)
}

// returnRows has a function's last statement give its results.
func (b *Binder) returnRows(stmt *statement.Statement, call *RoutineCall) error {
	var step *statement.Query
	if stmt.Columns != nil && stmt.Explain == nil && len(stmt.Steps) > 0 {
		step, _ = stmt.Steps[len(stmt.Steps)-1].(*statement.Query)
	}
	if step == nil {
		return ErrNoFinalQuery(call)
	}
	names := make([]string, len(stmt.Columns))
	for i, column := range stmt.Columns {
		names[i] = column.Name
	}
	result, err := b.returned(call, refs(step.Plan.Root.Columns()), names)
	if err != nil {
		return err
	}
	step.Plan.Root = b.newScope(nil).project(step.Plan.Root, []*expr.Expr{result}, nil)
	stmt.Columns = []statement.Column{{Name: call.Routine.Name.Name, Type: result.Type}}
	return nil
}

// ErrNoFinalQuery refuses a function in SQL that should return something and does not.
func ErrNoFinalQuery(call *RoutineCall) error {
	return sqlerr.New(sqlerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", call.Result).
		WithDetail("Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.")
}

// bodyEmbedding is that of a statement of a routine in SQL, with a Slot for each parameter.
func bodyEmbedding(call *RoutineCall) *Embedding {
	return &Embedding{
		Names: ParameterNames{call.Routine}, Precedence: ColumnFirst, Collation: call.Collation, Resolved: call.Routine.Form != catalog.QuotedBody,
		Value: func(slot int) *expr.Expr { return Slot(slot, call.Parameters[slot]) },
	}
}

// CheckBody binds the queries and writes of a new routine in SQL, and tests what the last returns. It asks for no permission.
func (b *Binder) CheckBody(call *RoutineCall, body []parse.Statement) error {
	ctx := b.Context
	ctx.ParamTypes, ctx.ParamValues, ctx.Literals, ctx.Link = nil, nil, nil, nil
	for i, stmt := range body {
		ctx.Embedding = bodyEmbedding(call)
		if i == len(body)-1 && call.Result != types.Void {
			ctx.Embedding.Returns = call
		}
		if query := stmt.Tree.GetSelectStmt(); query != nil && FirstSelect(query).IntoClause == nil || isWrite(stmt.Tree) || stmt.Tree.GetCallStmt() != nil {
			if _, err := Bind(stmt, ctx); err != nil {
				return err
			}
		} else if ctx.Embedding.Returns != nil {
			return ErrNoFinalQuery(call)
		}
	}
	if len(body) == 0 && call.Result != types.Void {
		return ErrNoFinalQuery(call)
	}
	return nil
}

// ResolveBodyStatement binds a statement of a standard body. It returns it with the schema of each name, and all that it names.
func (b *Binder) ResolveBodyStatement(call *RoutineCall, syntax *pg.Node) (_ Expression, err error) {
	tree, r := proto.CloneOf(syntax), b.resolver()
	r.Embedding = bodyEmbedding(call)
	r.Embedding.Resolved = false
	if tree.GetSelectStmt() == nil && !isWrite(tree) {
		return Expression{}, sqlerr.Unsupported("this statement in an unquoted body")
	} else if _, err := r.statement(tree); err != nil {
		return Expression{}, err
	}
	qualify := func(rv *pg.RangeVar, relation catalog.Relation) {
		header := relation.Describe()
		rv.Schemaname, r.resolution.objects[header.ID] = header.Name.Schema, true
	}
	for rv, src := range r.resolution.mentions {
		qualify(rv, src.stored)
	}
	parse.Walk(tree, func(node, _ *pg.Node) {
		r.resolution.expandStars(node)
		target := cmp.Or(node.GetInsertStmt().GetRelation(), node.GetUpdateStmt().GetRelation(), node.GetDeleteStmt().GetRelation(), node.GetMergeStmt().GetRelation())
		if target != nil {
			relation, _ := r.LookupRelation(target) // binding has found it
			qualify(target, relation)
		}
	})
	r.pinObjects(tree)
	if err := nameObjects(b.Context, tree); err != nil {
		return Expression{}, err
	}
	resolved := Expression{Uses: slices.Collect(maps.Keys(r.resolution.objects))}
	resolved.Text, err = parse.Deparse(tree)
	return resolved, err
}

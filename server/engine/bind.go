package engine

import (
	"slices"

	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// ErrStalePlan says that DDL has changed the columns of a prepared statement's result.
var ErrStalePlan = sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")

// bind gives the request its meaning as of now, if the user may run it.
func (x *Execution) bind() error {
	x.notices.rewind()
	ctx, err := x.takeSnapshot()
	if err == nil {
		ctx, err = withParameters(ctx, x.request.Prepared)
	}
	if err == nil && x.arguments == nil && x.request.Arguments != nil {
		x.arguments, err = x.request.Arguments(ctx.Env, ctx.ParamTypes)
	}
	if err != nil {
		return err
	}
	ctx.ParamValues, ctx.Embedding = x.arguments, x.request.embedding
	bound, err := x.bindPrepared(ctx, x.request.Prepared, 0)
	if err != nil {
		return err
	}
	x.Statement, x.effects = bound, effectsOf(bound)
	return authorize.Statement(ctx.Actor, bound)
}

// withParameters returns the context of a prepared statement. A user's type may have been altered since that was described.
func withParameters(ctx bind.Context, stmt *Prepared) (_ bind.Context, err error) {
	ctx.ParamTypes, ctx.Literals = slices.Clone(stmt.Parameters), stmt.Literals
	for i, t := range ctx.ParamTypes {
		if t.UserOID() != 0 && err == nil {
			ctx.ParamTypes[i], err = bind.CurrentType(ctx.Catalog, t.OID())
		}
	}
	return ctx, err
}

// bindPrepared returns a statement in which any EXECUTE has been replaced by what it names.
func (x *Execution) bindPrepared(ctx bind.Context, stmt *Prepared, depth int) (*statement.Statement, error) {
	bound, err := bind.Bind(stmt.Statement, ctx)
	if err != nil {
		return nil, err
	}
	if execute, executes := lastStep(bound).(*statement.Execute); executes {
		named, err := x.bindExecute(ctx, execute, depth)
		if err != nil {
			return nil, err
		} else if bound.Explain != nil {
			named = named.Explained(bound.Explain)
		}
		named.Needs = append(named.Needs, bound.Needs...)
		bound = named
	}
	if stmt.Columns != nil && bound.Columns != nil && !slices.EqualFunc(stmt.Columns, bound.Columns, sameColumn) {
		return nil, ErrStalePlan
	}
	return bound, nil
}

func sameColumn(a, b statement.Column) bool {
	a.Type.Domain, b.Type.Domain = a.Domain, b.Domain
	return a.Name == b.Name && a.Type.OID() == b.Type.OID() && a.Type.Mod == b.Type.Mod
}

// bindAgain is for a statement whose columns the client has been told.
func (x *Execution) bindAgain() error {
	promised := x.Statement.Columns
	err := x.bindAndLock()
	if err == nil && !slices.EqualFunc(promised, x.Statement.Columns, sameColumn) {
		return ErrStalePlan
	}
	return err
}

func lastStep(stmt *statement.Statement) statement.Step {
	if len(stmt.Steps) == 0 {
		return nil
	}
	return stmt.Steps[len(stmt.Steps)-1]
}

// maxExecuteDepth stops a prepared EXECUTE that leads back to itself.
const maxExecuteDepth = 16

func (x *Execution) bindExecute(ctx bind.Context, execute *statement.Execute, depth int) (*statement.Statement, error) {
	if depth == maxExecuteDepth {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded")
	}
	stmt, err := x.client.Prepared(execute.Name)
	if err == nil {
		ctx, err = withParameters(ctx, stmt)
	}
	if err == nil {
		ctx.ParamValues, err = parse.Map(execute.Args, func(arg *expr.Expr) (types.Value, error) { return expr.EvalConstant(ctx.Env, arg) })
	}
	if err != nil {
		return nil, err
	}
	bound, err := x.bindPrepared(ctx, stmt, depth+1)
	if failure := sqlerr.From(err); failure != nil && failure.Offset != 0 {
		return nil, sqlerr.Unlocated(err) // it points into another text
	}
	return bound, err
}

// host is an execution's bind.Host.
type host struct {
	x   *Execution
	env *function.Env
}

func (h host) Notify(severity bind.Severity, notice *sqlerr.Error) { h.x.notifyOnce(severity, notice) }
func (h host) Cursor(name string) []statement.Column               { return h.x.client.Cursor(name) }
func (h host) As(role catalog.ID) bind.Context                     { return h.x.contextIn(viewOf(h.env).store, role) }

func (h host) Prepared(name string) ([]types.Type, []statement.Column, error) {
	stmt, err := h.x.client.Prepared(name)
	if err != nil {
		return nil, nil, err
	}
	return stmt.Parameters, stmt.Columns, nil
}

func (h host) DescribeFiles(call plan.FileCall) (*plan.Files, error) {
	return h.x.engine.Node.Files.Describe(h.env, call, viewOf(h.env).catalog.ParseType)
}

func (h host) DescribeCopy(path string, columns []catalog.Column, how plan.Copy) (plan.Source, error) {
	return h.x.engine.Node.Files.DescribeCopy(h.env, path, columns, how)
}

func (h host) StorableSetting(a statement.Assignment) (name, value string, _ error) {
	if isIdentity(a.Name) {
		return "", "", sqlerr.Unsupported("a routine's SET %s", a.Name).WithHint("Use SECURITY DEFINER.")
	} else if namesWorkloadGroup(a.Name) {
		return "", "", sqlerr.Unsupported("a routine's SET %s", a.Name)
	} else if a.Default {
		return h.x.settings.Load().Storable(a.Name, nil, false)
	}
	return h.x.settings.Load().Storable(a.Name, &a.Value, false)
}

// NewID may have to write to the store, so it gives 0 to a statement that is going to be refused as a write.
func (h host) NewID(temporary bool) (catalog.ID, error) {
	if h.x.readOnly() {
		return 0, nil
	}
	return h.x.tx.store.NewID(h.env.Context, temporary)
}

func (h host) At(moment string) (catalog.Catalog, uint64, error) {
	then, err := h.x.tx.store.At(h.env, moment)
	if err != nil {
		return nil, 0, err
	}
	return then, then.Number(), nil
}

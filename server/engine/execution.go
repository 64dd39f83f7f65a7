package engine

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Prepared is a parsed statement. It is bound anew for each execution, so DDL never leaves it stale.
type Prepared struct {
	// Statement has no tree if the text was empty.
	Statement  parse.Statement
	Parameters []types.Type
	// Columns, unless nil, are what the client has been promised.
	Columns []statement.Column
	// Literals is nil for a statement that is run only once.
	Literals *bind.Literals
}

// Request is a statement to run.
type Request struct {
	*Prepared
	// Arguments, unless nil, gives the parameters' values. It is called once there is a snapshot, in which a regclass or an enum is looked up.
	Arguments func(env *function.Env, parameters []types.Type) ([]types.Value, error)
	// Role, unless 0, is the one that it runs for, in the place of the backend's own.
	Role catalog.ID
	// embedding is set for a routine's statement that sees variables.
	embedding *bind.Embedding
}

// Execution is one run of a statement, from binding to its last row.
type Execution struct {
	// Statement is the bound one. Run replaces it if it has to bind again.
	Statement *statement.Statement

	*Backend
	tx      *Transaction
	request Request
	// facts are those of the statement's start. env adds its snapshot.
	facts  function.Facts
	ctx    context.Context
	cancel context.CancelCauseFunc
	env    *function.Env
	// edited is set once a step has changed the catalog, which env then no longer shows.
	edited    bool
	arguments []types.Value
	effects   effects
	locking   locking
	notices   notices

	entry  *querylog.Entry
	logged bool
	acted  Acted
	// ran is the plan that was last run, and planning the time that optimizing it took.
	ran      explain.Plan
	planning time.Duration
	// claims are those that have yet to be enforced.
	claims []madeClaim

	// caller is nil unless a routine runs the statement. keepsSnapshot is then set if it may not take a new one.
	caller        *activation
	keepsSnapshot bool
	calls         *calls
	// turn has room for one: whoever runs a routine of the plan, or takes its rows.
	turn chan struct{}
	// slot is that of the routine which has the turn.
	slot *pipeline.Slot
	// mayCommit lets a procedure that it calls end the transaction.
	mayCommit bool

	// spools hold rows until the execution is closed.
	spools []*Spool
}

// Run starts a statement, gives all its rows to emit, and returns its tag. It may be called again from within emit.
func (t *Transaction) Run(request Request, place Place, emit Sink) (tag string, err error) {
	x, err := t.Start(request)
	if err != nil {
		return "", err
	}
	defer x.Close()
	var rows int64
	err = x.Watch(func() error {
		return x.Run(place, func(batch *vector.Batch) error {
			rows += int64(batch.Len)
			return emit(batch)
		})
	})
	x.Log(err)
	return x.Tag(rows), err
}

// Start is the first half of Run, for a caller that must learn the columns first or take the rows
// a few at a time. It takes the snapshot, binds, authorizes and locks tables. The caller must log and close the execution.
func (t *Transaction) Start(request Request) (*Execution, error) {
	x := t.newExecution(request)
	x.entry = x.beginEntry(request.Statement.Text)
	x.facts.QueryID = x.entry.ID()
	if err := x.Watch(x.bindAndLock); err != nil {
		x.Log(err)
		x.Close()
		return nil, err
	}
	if _, locks := lastStep(x.Statement).(*statement.Lock); t.store != nil && !locks {
		t.queried = true
	}
	return x, nil
}

// Describe infers the types of a statement's parameters and result.
func (t *Transaction) Describe(stmt *Prepared) error {
	x := t.newExecution(Request{Prepared: stmt})
	defer x.Close()
	return x.Watch(func() error {
		ctx, err := x.takeSnapshot()
		if err == nil {
			ctx, err = withParameters(ctx, stmt)
		}
		if err != nil {
			return err
		}
		bound, parameters, err := bind.Describe(stmt.Statement, ctx)
		if err == nil {
			stmt.Parameters, stmt.Columns = parameters, bound.Columns
		}
		return err
	})
}

func (t *Transaction) newExecution(request Request) *Execution {
	x := &Execution{Backend: t.backend, tx: t, request: request, calls: &calls{}, turn: make(chan struct{}, 1)}
	x.locking.first = !t.queried
	x.facts.TransactionStart, x.facts.StatementStart = t.start, t.start
	if t.used {
		x.facts.StatementStart = time.Now()
	}
	x.ctx, x.cancel = context.WithCancelCause(t.backend.ctx)
	return x
}

// Env returns what the statement's values are printed with.
func (x *Execution) Env() *function.Env { return x.env }

// Tag returns the command tag, once Run has ended. sent is the number of rows that the client was given.
func (x *Execution) Tag(sent int64) string {
	tag, rows := cmp.Or(x.acted.Tag, x.Statement.Tag), x.acted.Rows
	if x.Statement.Count == statement.NoCount {
		return tag
	} else if x.Statement.Count == statement.RowsReturned && x.Statement.Columns != nil {
		rows = sent
	}
	return tag + " " + strconv.FormatInt(rows, 10)
}

// Cancel stops the statement.
func (x *Execution) Cancel() { x.cancel(errCanceled) }

// Follow cancels x if the leader is canceled before stop is called.
func (x *Execution) Follow(leader *Execution) (stop func() bool) {
	return context.AfterFunc(leader.ctx, func() { x.cancel(context.Cause(leader.ctx)) })
}

// Log ends the statement's entry in the query log, unless that has been done.
func (x *Execution) Log(err error) {
	if !x.logged {
		x.logged = true
		x.finishEntry(x.entry, err)
	}
}

// Close frees what the statement holds. Run must have returned.
func (x *Execution) Close() {
	x.Cancel()
	x.freeSpools()
}

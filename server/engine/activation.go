package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/txn"
)

// activation is the session as some calls of a routine see it. It is a frame.Host.
type activation struct {
	// owner is the execution whose turn the calls have.
	owner   *Execution
	routine *catalog.Routine
	// role, unless 0, is the one that it runs for. restricted says that the role has not chosen to run it.
	role       catalog.ID
	restricted bool
	// snapshot is its caller's, unless it is volatile and so takes its own.
	snapshot *txn.Txn
	inPast   bool
	// mayCommit is set for a procedure that no transaction block encloses, and trying counts the blocks with handlers that it is in.
	mayCommit bool
	trying    int

	env *function.Env
	// foreign is set while env is still that of a caller with another role.
	foreign bool
}

func newActivation(env *function.Env, routine *catalog.Routine) *activation {
	v := viewOf(env)
	a := &activation{owner: v.routineOwner, routine: routine, restricted: v.restricted, env: env}
	if v.deputed {
		a.role = v.actor.ID
	}
	if routine.SecurityDefiner {
		// An older snapshot's routine may do what the owner has since thought better of, so it has only the caller's rights.
		stored := access.OfRoutine(v.actor.Catalog, routine)
		if now, is := stored.Relation.(*catalog.Routine); is && now.SecurityDefiner && now.Body == routine.Body && slices.Equal(now.Settings, routine.Settings) {
			a.role, a.foreign = stored.Owner, true
		}
	}
	// The caller must not lead another role's rights to a snapshot in which the call has not been authorized.
	if routine.Volatility != catalog.Volatile || a.role != 0 && v.values().SnapshotAt != "" {
		a.snapshot, a.inPast = v.store, v.inPast
	}
	return a
}

func (a *activation) run(work func(frame.Host) error) error {
	if a.routine.Settings != nil {
		restore, err := a.configure()
		if err != nil {
			return err
		}
		defer restore()
	}
	if a.foreign {
		if _, err := a.Context(); err != nil {
			return err
		}
	}
	return work(a)
}

// configure applies the routine's SET clauses, and returns the way back.
func (a *activation) configure() (restore func(), _ error) {
	x, last := a.owner, &a.owner.calls.configured
	before := x.settings.Load()
	if last.routine != a.routine || last.before != before {
		state := *before
		for _, setting := range a.routine.Settings {
			if err := state.Set(setting.Name, setting.Value, settings.ForTransaction); err != nil {
				return nil, err
			}
		}
		last.routine, last.before, last.after = a.routine, before, &state
	}
	after := last.after
	x.replaceSettings(func(*settings.State) *settings.State { return after })
	return func() {
		x.replaceSettings(func(now *settings.State) *settings.State {
			if now == after {
				return before
			}
			state := *now
			for _, setting := range a.routine.Settings {
				state.Restore(setting.Name, before)
			}
			return &state
		})
	}, nil
}

func (a *activation) Stack() *frame.Stack { return &a.owner.calls.stack }

func (a *activation) Version() frame.Version {
	return frame.Version{Settings: a.owner.settings.Load(), Role: a.role, Edits: a.owner.calls.edits}
}

// Env takes no snapshot for a transaction that has none yet, which could then not choose its isolation.
func (a *activation) Env() *function.Env {
	x := a.owner
	if viewOf(a.env).seen == x.now() {
		return a.env
	}
	if x.tx.HasSnapshot() {
		if _, err := a.Context(); err == nil {
			return a.env
		}
	}
	env := *a.env
	env.Settings, env.TransactionStart = *x.values(), x.tx.start
	return &env
}

func (a *activation) Context() (bind.Context, error) {
	x := a.execution(frame.Request{})
	x.Cancel() // it only lends its context
	x.ctx, x.keepsSnapshot = a.env.Context, true
	ctx, err := x.readSnapshot()
	if err == nil {
		viewOf(ctx.Env).routineOwner, ctx.Env.Yield = a.owner, a.env.Yield
		a.env, a.foreign = ctx.Env, false
	}
	return ctx, err
}

// execution returns one for a statement of the routine. It is no entry of the query log.
func (a *activation) execution(request frame.Request) *Execution {
	owner := a.owner
	x := owner.tx.newExecution(Request{Prepared: &Prepared{Statement: request.Statement}, Role: a.role, embedding: request.Embedding})
	x.caller, x.calls, x.logged = a, owner.calls, true
	x.facts.StatementStart, x.facts.QueryID = owner.facts.StatementStart, owner.facts.QueryID
	// The ids of the rows that an unfinished write has read mean nothing in another snapshot.
	x.keepsSnapshot = a.snapshot != nil || len(owner.tx.writing) > 0
	x.mayCommit = request.MayCommit && a.mayCommit && a.trying == 0
	return x
}

func (a *activation) Run(request frame.Request, open func(*statement.Statement) (Sink, error)) (processed int64, err error) {
	a.owner.slot.Release()
	x, caller := a.execution(request), a.env.Context
	defer context.AfterFunc(caller, func() { x.cancel(context.Cause(caller)) })()
	kept := false
	defer func() {
		a.finish(x)
		if !kept {
			x.Close()
		}
	}()
	defer sqlerr.Recover(&err)
	if err := x.bindAndLock(); err != nil {
		return 0, err
	} else if err := a.permit(x.Statement); err != nil {
		return 0, err
	}
	emit, err := open(x.Statement)
	switch set, sets := lastStep(x.Statement).(*statement.Set); {
	case err != nil:
		return 0, err
	case sets:
		return 0, x.Assign(set.Assignments, set.Local, x.tx.HasSnapshot())
	case x.Statement.Cursor != nil:
		_, err = x.client.Act(x, &statement.KeepCursor{}, Discard)
		kept = err == nil
		if kept {
			x.calls.cursors = append(x.calls.cursors, x.Statement.Cursor.Name)
		}
		return 0, err
	}
	err = x.Run(InBlock, func(batch *vector.Batch) error {
		defer a.owner.slot.Release()
		processed += int64(batch.Len)
		return emit(batch)
	})
	if x.Statement.Count == statement.RowsWritten || x.Statement.Columns == nil {
		processed = x.acted.Rows
	}
	return processed, err
}

// finish notes what a statement may have changed.
func (a *activation) finish(x *Execution) {
	x.calls.statements++
	if x.Statement == nil {
		return
	}
	for _, step := range x.Statement.Steps {
		switch step := step.(type) {
		case statement.Edit, *statement.Discard:
			x.calls.edits++
		case *statement.CloseCursor:
			x.calls.cursors = slices.DeleteFunc(x.calls.cursors, func(name string) bool { return name == step.Name })
		}
	}
	if owner := a.owner; len(owner.tx.writing) > 0 && owner.tx.store != nil {
		owner.tx.store.ActAs(viewOf(owner.env).actor.ID)
	}
}

// permit refuses what a routine may not run, or this one.
func (a *activation) permit(stmt *statement.Statement) error {
	effects := effectsOf(stmt)
	changes, lasts := effects.writes || effects.compacts, stmt.Cursor != nil && stmt.Cursor.Hold
	talks := false
	stmt.Walk(func(node plan.Node) {
		if scan, is := node.(*plan.Scan); is {
			_, fromClient := scan.Source.(*plan.Stdin)
			talks = talks || fromClient
		}
	})
	for _, step := range stmt.Steps {
		switch step := step.(type) {
		case *statement.Begin, *statement.End, *statement.Savepoint, *statement.Release, *statement.RollbackTo:
			return sqlerr.Unsupported("%s in a routine", stmt.Name())
		case *statement.Query:
			talks = talks || step.Export != nil && step.Export.Path == ""
		case *statement.Truncate, *statement.Replace, *statement.Drop, *statement.Attach, *statement.Detach, *statement.Restore, *statement.SetBuckets:
			if table := a.beingWritten(step); table != nil {
				return errInUse(table)
			}
		case *statement.Create:
			lasts = lasts || step.Relation.Describe().Name.Schema == catalog.TempSchema
		case *statement.Set:
			changes, lasts = true, true
			if at := slices.IndexFunc(step.Assignments, func(s statement.Assignment) bool { return isIdentity(s.Name) }); at >= 0 && a.role != 0 {
				return errDefinerIdentity(step.Assignments[at].Name)
			}
		case *statement.Lock:
			changes = true
		case *statement.Fetch, *statement.CloseCursor, *statement.Show:
		case statement.Action:
			lasts = true
		}
	}
	switch {
	case talks:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot COPY to or from the client in a routine")
	case changes && a.snapshot != nil:
		return sqlerr.New(sqlerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", stmt.Name())
	case lasts && a.restricted: // it would be left in another user's session
		return sqlerr.New(sqlerr.InsufficientPrivilege, "cannot execute %s within security-restricted operation", stmt.Name())
	}
	return nil
}

// beingWritten returns a table that an edit changes, if an unfinished statement is writing to it or its partitions. Otherwise it returns nil.
func (a *activation) beingWritten(edit statement.Step) *catalog.Table {
	var ids []catalog.ID
	switch e := edit.(type) {
	case *statement.Truncate:
		ids = []catalog.ID{e.Table}
	case *statement.Replace:
		ids = []catalog.ID{e.Relation.Describe().ID}
	case *statement.Drop:
		ids = e.IDs
	case *statement.Attach:
		ids = []catalog.ID{e.Table, e.Partition}
	case *statement.Detach:
		ids = []catalog.ID{e.Table}
	case *statement.Restore:
		ids = []catalog.ID{e.Source}
	case *statement.SetBuckets:
		ids = []catalog.ID{e.Table}
	}
	tx := a.owner.tx
	for _, written := range slices.Concat(tx.writing...) {
		for _, id := range ids {
			if table, is := tx.store.ByID(id).(*catalog.Table); is && table.Root().ID == written.Root().ID {
				return table
			}
		}
	}
	return nil
}

func isIdentity(setting string) bool {
	return strings.EqualFold(setting, settings.RoleName) || strings.EqualFold(setting, settings.SessionUserName)
}

func errDefinerIdentity(setting string) error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, `cannot set parameter "%s" within security-definer function`, setting)
}

func (a *activation) Try(work func() error) error {
	x := a.owner
	point, statements, edits, cursors := x.tx.Savepoint(), x.calls.statements, x.calls.edits, slices.Clone(x.calls.cursors)
	a.trying++
	err := work()
	a.trying--
	if err == nil {
		return nil
	}
	for _, name := range x.calls.cursors {
		if !slices.Contains(cursors, name) {
			_, _ = x.client.Act(x, &statement.CloseCursor{Name: name}, Discard) // it may be closed already
		}
	}
	x.tx.RollbackTo(point)
	x.calls.cursors = cursors
	x.calls.statements += vector.Bit(x.calls.statements != statements)
	x.calls.edits += vector.Bit(x.calls.edits != edits)
	return err
}

func (a *activation) EndTransaction(commit, chain bool) error {
	x := a.owner
	if !a.mayCommit {
		return sqlerr.New(sqlerr.InvalidTransactionTermination, "invalid transaction termination")
	} else if a.trying > 0 {
		return sqlerr.New(sqlerr.InvalidTransactionTermination, "cannot end the transaction while a subtransaction is active")
	}
	x.slot.Release()
	x.calls.statements, x.calls.edits, x.calls.cursors = x.calls.statements+1, x.calls.edits+1, nil
	_, err := x.client.Act(x, &statement.NextTransaction{Commit: commit, Chain: chain}, Discard)
	return err
}

func (a *activation) Notify(severity bind.Severity, notice *sqlerr.Error) {
	a.owner.Notify(severity, notice)
}

func (a *activation) NewCursorName() string {
	a.owner.unnamedCursors++
	return fmt.Sprintf("<unnamed portal %d>", a.owner.unnamedCursors)
}

func (a *activation) NewSpool(columns []function.Column) frame.Spool {
	described := make([]statement.Column, len(columns))
	for i, column := range columns {
		described[i].Type = column.Type
	}
	return a.owner.NewSpool(described)
}

package engine

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A routine that needs the session runs on the goroutine of whichever worker calls it, while that has its execution's turn.
// So does the sink of the execution's rows. The routine's statements are executions with turns of their own, so
// however deep they nest, only one goroutine at a time uses the transaction and the client.

// calls is what the routines beneath one of the client's statements share.
type calls struct {
	stack frame.Stack
	// statements counts those that they have run, and edits those of them that have changed the catalog.
	statements, edits int
	// overtaken is set when one of them has needed a newer snapshot than the write that encloses it allows. That must run again.
	overtaken atomic.Bool
	// cursors names those that they have opened.
	cursors []string
	// configured remembers what a SET clause last made of the settings, so that a call in a loop finds its expressions still bound.
	configured struct {
		routine       *catalog.Routine
		before, after *settings.State
	}
}

// moment tells whether an Env still shows what routines have done.
type moment struct {
	statements int
	settings   *settings.State
}

func (x *Execution) now() moment { return moment{x.calls.statements, x.settings.Load()} }

// inTurn returns a sink that no routine of the plan runs beside. While a cursor waits in it, none runs at all.
func (x *Execution) inTurn(emit Sink) Sink {
	return func(batch *vector.Batch) error {
		x.turn <- struct{}{}
		defer func() { <-x.turn }()
		return emit(batch)
	}
}

// undoRoutines returns a function that takes back what routines have done from now on, for a plan that is to be run again.
func (x *Execution) undoRoutines() func() {
	point, statements := x.tx.Savepoint(), x.calls.statements
	return func() {
		if x.calls.statements != statements {
			x.tx.RollbackTo(point)
		}
	}
}

// checkUndisturbed refuses the writes of a plan whose routines have changed what it read: a table's definition, or the rows that it replaces.
func (x *Execution) checkUndisturbed(env *function.Env, writes []coordinator.Written) error {
	for _, written := range writes {
		table := written.Node.Table
		if x.calls.edits > 0 && !sameDefinition(viewOf(env).store.ByID(table.ID), x.tx.store.ByID(table.ID)) {
			return errInUse(table)
		}
		if slices.ContainsFunc(written.Receipts, x.tx.store.RemovesDeleted) {
			return sqlerr.New(sqlerr.TriggeredDataChangeViolation, "tuple to be updated or deleted was already modified by an operation triggered by the current command")
		}
	}
	return nil
}

// sameDefinition passes over a table's partitions, which rows that arrive may add.
func sameDefinition(was, now catalog.Relation) bool {
	before, _ := was.(*catalog.Table)
	after, exists := now.(*catalog.Table)
	return before == nil || exists && reflect.DeepEqual(before.Columns, after.Columns) && reflect.DeepEqual(before.Constraints, after.Constraints)
}

func errInUse(table *catalog.Table) error {
	return sqlerr.New(sqlerr.ObjectInUse, `cannot change "%s" because it is being used by active queries in this session`, table.Name.Name)
}

// call takes the step of CALL or DO.
func (x *Execution) call(step *statement.Call, emit Sink) error {
	defer x.leaveSeat()
	if err := x.takeSeat(); err != nil {
		return err
	}
	env := x.stepEnv(0)
	args, err := parse.Map(step.Procedure.Args, func(arg *expr.Expr) (*expr.Expr, error) {
		value, err := expr.EvalConstant(env, arg)
		return expr.Const(arg.Type, value), err
	})
	if err != nil {
		return err
	}
	result, err := expr.EvalConstant(withView(env, func(v *view) { v.mayCommit = x.mayCommit }), step.Procedure.WithArgs(args...))
	if err != nil || x.Statement.Columns == nil {
		return err
	}
	batch := &vector.Batch{Len: 1}
	for _, field := range step.Procedure.Type.Fields(result.Bytes) {
		batch.Columns = append(batch.Columns, vector.FromValues(field.Type.Plain(), field.Value))
	}
	return emit(batch)
}

// withView returns a copy of env whose view has been changed.
func withView(env *function.Env, change func(*view)) *function.Env {
	changed, v := *env, *viewOf(env)
	change(&v)
	changed.Session = &v
	return &changed
}

var _ frame.Caller = (*view)(nil)

// Enter gives up the worker's slot, since the routine's statements may need it. The routine takes one again whenever it computes at length.
func (v *view) Enter(env *function.Env, routine *catalog.Routine, work func(frame.Host) error) error {
	if v.routineOwner != nil {
		return newActivation(env, routine).run(work)
	}
	return v.Wait(func() error {
		select {
		case v.x.turn <- struct{}{}:
			defer func() { <-v.x.turn }()
		case <-env.Context.Done():
			return context.Cause(env.Context)
		}
		share := v.workload
		if share == nil {
			share = v.x.openUnqueued(new(env.Facts))
			defer share.Close()
		}
		v.x.slot = share.Pool.Until(env.Context.Done()).NewSlot()
		defer v.x.slot.Close()
		env := withView(env, func(inner *view) { inner.workload, inner.routineOwner, inner.mayCommit = nil, v.x, false })
		env.Yield = v.x.slot.Poll
		a := newActivation(env, routine)
		a.mayCommit = v.mayCommit && !routine.SecurityDefiner && routine.Settings == nil
		return a.run(work)
	})
}

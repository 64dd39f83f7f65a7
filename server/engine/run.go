package engine

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Place says what else a statement's transaction may hold.
type Place uint8

// The places.
const (
	// InBlock is a transaction block, or something like one.
	InBlock Place = iota
	// Implicit is a transaction that other statements may join before it commits.
	Implicit
	// Alone is a transaction of this one statement. A write then commits itself, and is run again if it loses to another.
	Alone
)

// Run takes the statement's steps. It may be called once. The rows of a write reach emit
// only when all of it has succeeded, so a client sees no row of a statement that then fails.
func (x *Execution) Run(place Place, emit Sink) error {
	x.tx.used, x.mayCommit, emit = true, x.mayCommit || place != InBlock, x.toClient(emit)
	if x.Statement.Standalone && place == InBlock {
		return sqlerr.New(sqlerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", x.Statement.Name())
	}
	if _, locks := lastStep(x.Statement).(*statement.Lock); locks {
		return x.lock(place)
	}
	if err := x.checkWritable(x.effects); err != nil {
		return err
	}
	if !x.effects.writes {
		return x.runSteps(false, func(batch *vector.Batch) error {
			x.entry.AddRows(int64(batch.Len))
			return emit(batch)
		})
	}
	rows, err := x.writeUntilWon(place)
	if err != nil {
		return err
	}
	return rows.Drain(emit)
}

// write takes the steps of a statement that writes, and returns its rows.
func (x *Execution) write(commit bool) (*Spool, error) {
	columns := x.Statement.Columns
	if cursor := x.Statement.Cursor; cursor != nil { // it is FOR UPDATE
		columns = cursor.Columns
	}
	rows := x.NewSpool(columns)
	x.acted, x.claims = Acted{}, nil
	start := x.tx.store.Savepoint()
	x.tx.store.ActAs(viewOf(x.env).actor.ID)
	err := x.keepingFollowed(start, func() error {
		return x.tx.whileWriting(x.effects.written, func() error { return x.runSteps(true, rows.Append) })
	})
	if err == nil {
		err = x.holdStored()
	}
	if x.locking.mayBeStale && x.calls.overtaken.Load() && x.ctx.Err() == nil {
		err = errStaleRoutine
	} else if err == nil {
		err = x.lockChanges()
	}
	if err == nil && !x.locksAtCommit() {
		err = x.tx.store.Recheck(x.ctx, start)
	}
	x.publishTemporary(x.tx.store)
	switch {
	case !commit:
	case err == nil:
		err = x.tx.commitStore(x.tx.store.Autocommit)
	default:
		x.tx.releaseStore()
	}
	return rows, err
}

func (x *Execution) runSteps(writes bool, emit Sink) error {
	if x.Statement.Explain != nil {
		return x.explain(writes, emit)
	}
	return x.takeSteps(writes, emit)
}

func (x *Execution) takeSteps(writes bool, emit Sink) error {
	if err := x.takeEach(x.Statement.Steps, writes, emit); err != nil {
		return err
	}
	return x.enforceKeys()
}

func (x *Execution) takeEach(steps []statement.Step, writes bool, emit Sink) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		switch step := steps[i].(type) {
		case *statement.SchemaElement:
			err = x.schemaElement(step)
		case *statement.Query:
			err = x.query(step, writes, emit)
		case *statement.Call:
			err = x.call(step, emit)
		case *statement.Compact:
			err = x.compact(step)
		case *statement.ImportSnapshot:
			err = x.importSnapshot(step.Name)
		case *statement.SetConstraints:
			err = x.setConstraints(step)
		case statement.Edit:
			err = x.edit(step)
			x.edited = true
		case statement.Action:
			x.acted, err = x.client.Act(x, step, emit)
		default:
			err = sqlerr.Internal("cannot run %T", step)
		}
	}
	return err
}

// effects is what running a statement does, as far as its steps tell.
type effects struct {
	// writes is set if it changes the transaction, and lasting if a read-only transaction must refuse that.
	writes, lasting bool
	// compacts is set if it commits by itself.
	compacts bool
	// repeatable is set unless it takes the client's input, or gives output before it commits.
	repeatable bool
	// reads is set if it scans anything, and written has the tables that its plans write.
	reads   bool
	written []*catalog.Table
}

func effectsOf(stmt *statement.Statement) effects {
	e := effects{repeatable: true}
	if stmt.Explain != nil && !stmt.Explain.Analyze {
		return e
	}
	for _, table := range stmt.LocksRowsOf {
		e.writes, e.lasting = true, e.lasting || table.Name.Schema != catalog.TempSchema
	}
	for _, step := range stmt.Steps {
		switch step := step.(type) {
		case *statement.Configure:
			e.writes, e.lasting = true, e.lasting || !step.System
		case statement.Edit:
			e.writes, e.lasting = true, true
		case *statement.Compact:
			e.compacts = true
		case *statement.Query:
			e.repeatable = e.repeatable && step.Export == nil
		}
	}
	stmt.Walk(func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Write:
			e.writes, e.lasting = true, e.lasting || node.Table.Name.Schema != catalog.TempSchema
			e.written = append(e.written, node.Table)
		case *plan.Scan:
			_, fromClient := node.Source.(*plan.Stdin)
			e.repeatable, e.reads = e.repeatable && !fromClient, true
		}
	})
	return e
}

func (b *Backend) readOnly() bool { return b.values().ReadOnly || b.values().SnapshotAt != "" }

// checkWritable refuses a write in a transaction that may only read.
func (x *Execution) checkWritable(e effects) error {
	_, configures := lastStep(x.Statement).(*statement.Configure)
	if values := x.values(); e.lasting && values.ReadOnly || (e.lasting || e.compacts || e.writes && !configures) && values.SnapshotAt != "" {
		return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", x.Statement.Name())
	}
	return nil
}

// compact commits table by table, so no rollback could undo it. A temporary table is not in the store, and is left as it is.
func (x *Execution) compact(step *statement.Compact) error {
	defer x.leaveSeat()
	if err := x.takeSeat(); err != nil {
		return err
	}
	env := *x.env
	env.Group = x.workloadGroup()
	for _, table := range step.Tables {
		if err := x.engine.Upkeep.Optimize(&env, table, x.login.User); err != nil {
			return err
		}
	}
	return nil
}

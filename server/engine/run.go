package engine

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/shoaldb/shoal/settings"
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

// maxConflictRetries is high because each loss means that another statement has won, and many may be after one row.
const maxConflictRetries = 100

// Run takes the statement's steps. It may be called once. The rows of a write reach emit
// only when all of it has succeeded, so a client sees no row of a statement that then fails.
func (x *Execution) Run(place Place, emit Sink) error {
	x.tx.used, x.mayCommit = true, x.mayCommit || place != InBlock
	if x.Statement.Standalone && place == InBlock {
		return sqlerr.New(sqlerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", x.Statement.Name())
	}
	effects := effectsOf(x.Statement)
	if err := x.checkWritable(effects); err != nil {
		return err
	}
	if !effects.writes {
		return x.runSteps(false, func(batch *vector.Batch) error {
			x.entry.AddRows(int64(batch.Len))
			return emit(batch)
		})
	}
	// The extended protocol lets another statement take a new snapshot after this one is bound. Its row ids may mean others by then.
	if x.tx.store == nil || x.tx.store.Generation() != x.env.Generation {
		if err := x.bind(); err != nil {
			return err
		}
	}
	for retries := 0; ; retries++ {
		rows, err := x.write(place == Alone)
		if err == nil {
			return rows.Drain(emit)
		} else if place != Alone || !effects.repeatable || retries == maxConflictRetries || !sqlerr.Is(err, sqlerr.SerializationFailure) {
			return err
		}
		x.freeSpools()
		time.Sleep(rand.N(time.Millisecond << min(retries, 6)))
		if err := x.bind(); err != nil {
			return err
		}
	}
}

// write takes the steps of a statement that writes, and returns its rows.
func (x *Execution) write(commit bool) (*Spool, error) {
	rows := x.NewSpool(x.Statement.Columns)
	x.acted, x.claims = Acted{}, nil
	start := x.tx.store.Savepoint()
	x.tx.store.ActAs(viewOf(x.env).actor.ID)
	err := x.tx.whileWriting(func() error { return x.runSteps(true, rows.Append) })
	if err == nil && !commit {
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

func (x *Execution) takeSteps(writes bool, emit Sink) (err error) {
	for i := 0; i < len(x.Statement.Steps) && err == nil; i++ {
		switch step := x.Statement.Steps[i].(type) {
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
	if err != nil {
		return err
	}
	return x.enforceKeys()
}

// effects is what running a statement does, as far as its steps tell.
type effects struct {
	// writes is set if it changes the transaction, and lasting if a read-only transaction must refuse that.
	writes, lasting bool
	// compacts is set if it commits by itself.
	compacts bool
	// repeatable is set unless it takes the client's input, or gives output before it commits.
	repeatable bool
}

func effectsOf(stmt *statement.Statement) effects {
	e := effects{repeatable: true}
	if stmt.Explain != nil && !stmt.Explain.Analyze {
		return e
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
		case *plan.Scan:
			_, fromClient := node.Source.(*plan.Stdin)
			e.repeatable = e.repeatable && !fromClient
		}
	})
	return e
}

func (b *Backend) readOnly() bool { return b.values().ReadOnly || b.values().SnapshotAt != "" }

// checkWritable refuses a write in a transaction that may only read. One snapshot is serializable for a reader, but not for a writer.
func (x *Execution) checkWritable(e effects) error {
	_, configures := lastStep(x.Statement).(*statement.Configure)
	switch values := x.values(); {
	case e.lasting && values.ReadOnly, (e.lasting || e.compacts || e.writes && !configures) && values.SnapshotAt != "":
		return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", x.Statement.Name())
	case e.lasting && values.Isolation == settings.Serializable:
		return sqlerr.Unsupported("writing in a SERIALIZABLE transaction").WithHint("Use REPEATABLE READ.")
	}
	return nil
}

// compact commits table by table, so no rollback could undo it. A temporary table is not in the store, and is left as it is.
func (x *Execution) compact(step *statement.Compact) error {
	leave, err := x.admit()
	if err != nil {
		return err
	}
	defer leave()
	for _, table := range step.Tables {
		if err := x.engine.Upkeep.Optimize(x.env, table, x.login.User); err != nil {
			return err
		}
	}
	return nil
}

// admit waits for the node to have room for more heavy work. leave may be called more than once.
// A routine's statement takes no place beside its caller's, or it could wait for that.
func (x *Execution) admit() (leave func(), _ error) {
	if x.admitted.Load() {
		return func() {}, nil
	}
	defer x.entry.Dequeue()
	leaveGate, err := x.engine.Gate.Enter(x.ctx, x.entry.Enqueue)
	x.admitted.Store(err == nil)
	return sync.OnceFunc(func() {
		x.admitted.Store(false)
		leaveGate()
	}), err
}

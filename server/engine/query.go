package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/optimize"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/datafile"
)

// query runs a plan, and gives its rows to whatever its step says.
func (x *Execution) query(step *statement.Query, writes bool, emit Sink) error {
	env := x.stepEnv(step.Role)
	switch {
	case step.Violation != nil:
		return x.runPlan(env, step.Plan, false, func(*vector.Batch) error { return step.Violation })
	case step.Export != nil:
		return x.export(env, step, writes)
	}
	return x.runPlan(env, step.Plan, !writes, emit)
}

// export is COPY TO.
func (x *Execution) export(env *function.Env, step *statement.Query, writes bool) error {
	var columns []catalog.Column
	for _, column := range step.Export.Columns {
		columns = append(columns, catalog.Column{Name: column.Name, Type: column.Type})
	}
	exporter, err := datafile.NewExporter(env, columns, step.Export.Options)
	if err != nil {
		return err
	}
	source := func(emit Sink) error { return x.runPlan(env, step.Plan, true, emit) }
	if writes {
		returned := x.NewSpool(step.Export.Columns)
		if err := x.runPlan(env, step.Plan, false, returned.Append); err != nil {
			return err
		}
		if err := x.enforceKeys(); err != nil {
			return err
		}
		source = returned.Drain
	}
	x.acted.Rows = 0
	counted := func(emit Sink) error {
		return source(func(batch *vector.Batch) error {
			x.acted.Rows += int64(batch.Len)
			x.entry.AddRows(int64(batch.Len))
			return emit(batch)
		})
	}
	if step.Export.Path != "" {
		return exporter.ToFile(x.engine.Node.Files, step.Export.Path, counted)
	}
	output, err := x.client.CopyOut(len(columns), exporter.Binary())
	if err == nil {
		err = exporter.To(output, counted)
	}
	if err != nil {
		return err
	}
	return output.Close()
}

// survey is what a plan reads and writes, before it is optimized.
type survey struct {
	heavy bool
	// concealed is set if it reads what is hidden from the user.
	concealed bool
	writes    []*plan.Write
	// load is the input of COPY FROM, or nil.
	load plan.Source
}

func surveyOf(query *plan.Query) (s survey, err error) {
	plan.Walk(query.Root, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Write:
			s.writes = append(s.writes, node)
		case *plan.Scan:
			s.heavy, s.concealed = s.heavy || node.Source.Heavy(), s.concealed || node.Concealed
			files, _ := node.Source.(*plan.Files)
			if _, fromClient := node.Source.(*plan.Stdin); fromClient || files != nil && files.Copy != nil {
				s.load = node.Source
			}
			if table := node.Table(); table != nil && table.Materialized != nil && !table.Materialized.Populated {
				err = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, table.Name.Name).
					WithHint("Use the REFRESH MATERIALIZED VIEW command.")
			}
		}
	})
	return s, err
}

// optimize improves a plan, and notes how long that took.
func (x *Execution) optimize(env *function.Env, query *plan.Query) error {
	defer func(start time.Time) { x.planning = time.Since(start) }(time.Now())
	query.Sampler = x.engine.Node.Blocks
	return optimize.Query(env, query)
}

// runPlan optimizes a plan, runs it on the cluster, and adds what it wrote to the transaction.
// paced says that a client takes the rows as it likes, and may pause for ever.
func (x *Execution) runPlan(env *function.Env, query *plan.Query, paced bool, emit Sink) error {
	defer x.leaveSeat()
	if err := x.takeSeat(); err != nil {
		return err
	}
	noteReads := x.watchReads(env, query)
	s, err := surveyOf(query)
	if err == nil {
		err = x.checkCopied(env, query)
	}
	if err == nil {
		err = x.optimize(env, query)
	}
	if err != nil {
		return err
	}
	noteReads()
	if row, known := plan.ConstantRow(query.Root); known && x.Statement.Explain == nil {
		return x.emitConstants(row, emit)
	}
	working := *env
	admitted, err := x.admit(&working.Facts, query.Root, s, paced)
	if err != nil {
		return err
	}
	defer admitted.Close()
	job := coordinator.Job{Env: forWorkers(working, admitted), Query: query, Sequences: viewOf(env), Workload: admitted, Emit: emit}
	if paced {
		job.Emit = func(batch *vector.Batch) error { return admitted.Pause(func() error { return emit(batch) }) }
	}
	if s.load != nil {
		if job.Load, err = x.beginLoad(s.load, s.writes[0].Table); err != nil {
			return err
		}
		defer x.endLoad(job.Load)
	}
	statements := x.calls.statements
	job.Emit, job.Undo = x.inTurn(job.Emit), x.undoRoutines()
	outcome, err := x.runWatched(job, s.concealed)
	admitted.Close() // before any wait for locks
	x.ran = outcome.Plan
	if err != nil {
		return withoutRow(x.user(), s.writes, x.engine.Transactions.Explain(x.ctx, env.Generation, err))
	}
	if s.load != nil {
		x.announceSkipped(outcome.Total(scan.SkippedRows))
	}
	if x.calls.statements != statements {
		err = x.checkUndisturbed(env, outcome.Writes)
	}
	if err := cmp.Or(err, x.append(outcome.Writes)); err != nil {
		return err
	}
	return x.lockChanges()
}

// emitConstants answers a query whose one row optimizing has found, as it does for most of what drivers and pools ask.
func (x *Execution) emitConstants(row []*expr.Expr, emit Sink) error {
	batch := &vector.Batch{Len: 1, Columns: make([]*vector.Vector, len(row))}
	for i, constant := range row {
		batch.Columns[i] = vector.OfValue(constant.Type, constant.Value)
	}
	x.entry.AddUsage(querylog.Usage{Attempts: 1}, 0, false)
	return emit(batch)
}

// append gives the transaction every write, even after one has failed, so that its rollback deletes all their files.
func (x *Execution) append(writes []coordinator.Written) (first error) {
	for _, written := range writes {
		rows, err := x.tx.store.Append(x.ctx, x.engine.Node.Blocks, written.Receipts...)
		if err == nil {
			err = x.claimWritten(written)
		}
		first = cmp.Or(first, err)
		if written.Node.Counted && x.Statement.Count != statement.RowsReturned {
			x.acted.Rows = rows
			x.entry.AddRows(rows)
		}
	}
	return first
}

// withoutRow takes the values out of a constraint's error, for a user who may change a table and not read all of it.
func withoutRow(user access.Actor, writes []*plan.Write, err error) error {
	const integrityViolations = "23"
	hidden := func(w *plan.Write) bool { return !user.ReadsAll(access.OfRelation(user.Catalog, w.Table)) }
	failure := sqlerr.From(err)
	showsRow := strings.HasPrefix(string(failure.Code), integrityViolations) || failure.Code == sqlerr.WithCheckOptionViolation
	if showsRow && slices.ContainsFunc(writes, hidden) {
		return failure.WithDetail("")
	}
	return err
}

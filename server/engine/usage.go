package engine

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/server/history"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/extension"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// runWatched runs a job while its entry in the query log follows it. concealed says that it reads what is hidden from the user.
func (x *Execution) runWatched(job coordinator.Job, concealed bool) (coordinator.Outcome, error) {
	if x.entry == nil {
		return x.engine.Coordinator.Run(job)
	}
	// Parameters are how a client keeps values out of logs, so their plans show none.
	env, masked := job.Env, len(x.arguments) > 0
	usageOf := func(outcome coordinator.Outcome) querylog.Usage {
		usage := querylog.Usage{
			Attempts: outcome.Attempts, PeakMemory: outcome.PeakMemory, Memory: outcome.Memory,
			CPU: outcome.Times.CPU, Wait: outcome.Times.Wait, WantsCore: outcome.Times.Queued > 0,
			Profile: outcome.Operators(env), Unreported: outcome.Unreported, Concealed: concealed,
		}
		for i := 0; masked && i < len(usage.Profile); i++ {
			usage.Profile[i].Mask()
		}
		return usage
	}
	job.Watch = func(progress coordinator.Progress) {
		x.entry.Watch(func(ctx context.Context) querylog.Usage { return usageOf(progress(ctx)) })
	}
	outcome, err := x.engine.Coordinator.Run(job)
	x.entry.AddUsage(usageOf(outcome), outcome.Elapsed, err != nil)
	return outcome, err
}

// toClient returns a sink that shows the statement as waiting for its client.
func (x *Execution) toClient(emit Sink) Sink {
	return func(batch *vector.Batch) error {
		x.entry.SetWait(querylog.ForClient)
		defer x.entry.SetWait(querylog.ForNothing)
		return emit(batch)
	}
}

var _ extension.StatementTotals = (*view)(nil)

func (v *view) ResetTotals(ctx context.Context, role, database uint32, query int64) (at time.Time, err error) {
	if !v.actor.IsSuperuser() {
		return at, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for function pg_stat_statements_reset")
	}
	err = v.Wait(func() (err error) {
		at, err = v.engine.System.ResetTotals(ctx, history.Key{Role: catalog.ID(role), Database: catalog.ID(database), Fingerprint: query})
		return err
	})
	return at, err
}

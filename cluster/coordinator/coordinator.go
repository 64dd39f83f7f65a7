// Package coordinator runs one plan on the nodes of a cluster, and makes this node a participant in the others' plans.
//
// For each attempt the coordinator fixes the list of nodes, distributes the plan over
// them, and tells every node its share of each scan, so differing views of the cluster
// cannot lose or repeat rows. It then asks its own executor for the result, and the
// fragments start as their rows are pulled. A Coordinator is safe for concurrent use.
package coordinator

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/exec/stream"
	"github.com/shoaldb/shoal/exec/workload"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// Config is the components of a node that a Coordinator uses.
type Config struct {
	Members   *member.Cluster
	Transport *transport.Transport
	Node      *exec.Node
	Blocks    *block.Reader
	Logger    *slog.Logger
}

// Coordinator is one node's place in the cluster's queries.
type Coordinator struct {
	config Config

	mu sync.Mutex
	// participants holds the attempts that are running here, this node's own among them.
	participants map[attemptID]*participant
}

// New returns a coordinator that takes its peers' calls once the transport serves.
func New(config Config) *Coordinator {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	c := &Coordinator{config: config, participants: map[attemptID]*participant{}}
	c.handleCalls()
	return c
}

// AwaitIdle returns once this node participates in no distributed query, or ctx ends.
// A draining node calls it before it closes its transport, for the queries that can no longer be retried.
func (c *Coordinator) AwaitIdle(ctx context.Context) {
	for {
		var running *participant
		c.mu.Lock()
		for _, running = range c.participants {
			break
		}
		c.mu.Unlock()
		if running == nil {
			return
		}
		select {
		case <-running.ended:
		case <-ctx.Done():
			return
		}
	}
}

// Outcome describes a run by its last attempt.
type Outcome struct {
	explain.Plan
	Attempts int
	// Memory is what all the nodes hold, while it runs. Unreported names those whose figures are missing.
	Memory     int64
	Unreported []string
	// Times are summed over the nodes, but for Wait, which is the longest.
	Times pipeline.Times
	// Writes is empty after a failure. Otherwise the caller must commit or discard their files.
	Writes []Written
}

// Written is what a Write has stored, on all the nodes.
type Written struct {
	Node     *plan.Write
	Receipts []*block.Receipt
}

// Job is an optimized plan, and what it needs of its session.
type Job struct {
	Env       *function.Env
	Query     *plan.Query
	Sequences stream.Sequences
	// Workload is what it has been admitted to on this node.
	Workload *workload.Query
	// Load is nil but for COPY FROM.
	Load *scan.Load
	// Emit is called for one borrowed batch at a time.
	Emit func(*vector.Batch) error
	// Undo, unless nil, takes back what an attempt has done to the session, before the next.
	Undo func()
	// Watch, unless nil, is told how to follow each attempt as it starts.
	Watch func(Progress)
}

// Explain returns the plan that Run would start with.
func (c *Coordinator) Explain(env *function.Env, q *plan.Query) (explain.Plan, error) {
	l, err := c.layOut(env.Context, env, q, c.workers(env.Group, nil))
	if err != nil {
		return explain.Plan{}, err
	}
	return explain.Plan{Fragments: l.fragments}, nil
}

// Run runs a job, leaving its plan as it is. If a node is lost before any rows have been emitted, it tries again on all
// the others. The outcome is valid after a failure too.
func (c *Coordinator) Run(job Job) (outcome Outcome, err error) {
	defer func(start time.Time) { outcome.Elapsed = time.Since(start) }(time.Now())
	ctx, env, q := job.Env.Context, job.Env, job.Query
	retries := env.Settings.QueryRetries
	if job.Load != nil && job.Load.Stdin != nil { // it cannot be read twice
		retries = 0
	}
	var lost []member.ID
	for {
		l, err := c.layOut(ctx, env, q, c.workers(env.Group, lost))
		if err != nil {
			return outcome, err
		}
		mayRetry := len(l.nodes) > 1 && outcome.Attempts < retries
		output := newResultBuffer(q.Root, job.Emit, mayRetry)
		a := &attempt{Coordinator: c, layout: l}
		err = a.run(ctx, job, output.push)
		outcome = a.outcome(outcome.Attempts + 1)
		final := !mayRetry || output.flushed || !transport.IsLost(err) || ctx.Err() != nil
		if final {
			err = output.finish(err)
		}
		if err == nil {
			outcome.Writes = a.writes()
		} else {
			a.discardWrites()
		}
		if final {
			return outcome, err
		}
		c.config.Logger.Warn("retrying a query", "query_id", env.QueryID, "attempt", outcome.Attempts+1, "error", err)
		lost = append(lost, a.lostNodes()...)
		if job.Undo != nil {
			job.Undo()
		}
	}
}

func position(nodes []member.Member, id member.ID) plan.Peer {
	return plan.Peer(slices.IndexFunc(nodes, func(node member.Member) bool { return node.ID == id }))
}

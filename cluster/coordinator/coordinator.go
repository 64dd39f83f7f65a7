// Package coordinator runs one plan on the nodes of a cluster, and this node's part of the others' plans.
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
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// Config is the parts of a node that a Coordinator uses.
type Config struct {
	Members *member.Cluster
	Node    *exec.Node
	Blocks  *block.Reader
	Logger  *slog.Logger
	// Answer gives this node's reply to any node's AskAll.
	Answer func(ctx context.Context, question string) ([]byte, error)
}

// Coordinator is one node's place in the cluster's queries.
type Coordinator struct {
	config    Config
	transport *transport.Transport

	mu sync.Mutex
	// parts holds the attempts that are running here, this node's own among them.
	parts map[attemptID]*part
}

// New returns a coordinator that is serving its peers.
func New(config Config) *Coordinator {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	c := &Coordinator{config: config, transport: transport.New(config.Members), parts: map[attemptID]*part{}}
	c.transport.Serve(worker{c})
	return c
}

// AwaitIdle returns once this node has no part in any distributed query, or ctx ends.
// A draining node calls it before Close, for the queries that can no longer be retried.
func (c *Coordinator) AwaitIdle(ctx context.Context) {
	for {
		var running *part
		c.mu.Lock()
		for _, running = range c.parts {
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

// Close ends the work that this node is doing for others.
func (c *Coordinator) Close() { c.transport.Close() }

// Outcome describes a run by its last attempt.
type Outcome struct {
	explain.Plan
	Attempts int
}

// Explain returns the plan that Run would start with.
func (c *Coordinator) Explain(ctx context.Context, env *function.Env, q *plan.Query) (*explain.Plan, error) {
	l, err := c.layOut(ctx, env, q, c.workers(nil))
	if err != nil {
		return nil, err
	}
	return &explain.Plan{Fragments: l.fragments}, nil
}

// Run runs an optimized plan, leaving it as it is. It calls emit for one borrowed batch
// at a time. If a node is lost before any have been emitted, it tries again without that
// node, and at the last on this node alone. The outcome is valid after a failure too.
func (c *Coordinator) Run(ctx context.Context, env *function.Env, q *plan.Query, emit func(*vector.Batch) error) (outcome Outcome, err error) {
	defer func(start time.Time) { outcome.Elapsed = time.Since(start) }(time.Now())
	retries := env.Settings.QueryRetries
	if consumesInput(q.Root) {
		retries = 0
	}
	var lost []member.ID
	for {
		nodes := c.workers(lost)
		if outcome.Attempts > 0 && outcome.Attempts == retries {
			nodes = []member.Member{c.config.Members.Self()}
		}
		l, err := c.layOut(ctx, env, q, nodes)
		if err != nil {
			return outcome, err
		}
		mayRetry := len(l.nodes) > 1 && outcome.Attempts < retries
		output := newHoldback(q.Root, emit, mayRetry)
		a := &attempt{Coordinator: c, layout: l}
		err = a.run(ctx, env, output.push)
		outcome = a.outcome(outcome.Attempts + 1)
		if !mayRetry || output.released || !transport.IsLost(err) || ctx.Err() != nil {
			return outcome, output.finish(err)
		}
		c.config.Logger.Warn("retrying a query", "query_id", env.QueryID, "attempt", outcome.Attempts+1, "error", err)
		lost = append(lost, a.lostNodes()...)
	}
}

// workers returns the nodes that can share a query with this one, itself included.
func (c *Coordinator) workers(lost []member.ID) []member.Member {
	self := c.config.Members.Self()
	return slices.DeleteFunc(c.config.Members.Live(), func(node member.Member) bool {
		return node.ID != self.ID && (node.State != member.Alive || node.Version != self.Version || slices.Contains(lost, node.ID))
	})
}

// consumesInput reports whether a plan might be a COPY, whose rows cannot be read twice.
func consumesInput(root plan.Node) (streamed bool) {
	plan.Walk(root, func(node plan.Node) {
		external, is := node.(*plan.External)
		streamed = streamed || is && external.Files == nil
	})
	return streamed && len(scansOf(root)) == 0
}

// Reply is one node's answer to AskAll.
type Reply struct {
	Member member.Member
	Answer []byte
	Err    error
}

// AskAll puts a question to Config.Answer on every live node, this one included.
func (c *Coordinator) AskAll(ctx context.Context, question string) []Reply {
	self, nodes := c.config.Members.Self(), c.config.Members.Live()
	replies := make([]Reply, len(nodes))
	var asking sync.WaitGroup
	for i, node := range nodes {
		if replies[i].Member = node; node.ID != self.ID {
			asking.Go(func() { replies[i].Answer, replies[i].Err = c.transport.Ask(ctx, node, askQuestion, []byte(question)) })
		}
	}
	own := &replies[position(nodes, self.ID)]
	own.Answer, own.Err = c.config.Answer(ctx, question)
	asking.Wait()
	return replies
}

func position(nodes []member.Member, id member.ID) plan.Peer {
	return plan.Peer(slices.IndexFunc(nodes, func(node member.Member) bool { return node.ID == id }))
}

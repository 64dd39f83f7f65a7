package coordinator

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// attempt is one try at running a layout, as its coordinator sees it.
type attempt struct {
	*Coordinator
	*layout
	peers []peerState
}

// peerState is what an attempt knows of one node. One goroutine at a time writes it.
type peerState struct {
	// finish ends the attempt there. It is nil for this node, and where it did not start.
	finish func() (report, error)
	report report
	// receipts are those of the report, and unheard is why there is none.
	receipts []exec.Receipt
	unheard  error
	lost     bool
}

func (a *attempt) run(ctx context.Context, job Job, emit func(*vector.Batch) error) (err error) {
	a.peers = make([]peerState, len(a.nodes))
	env := job.Env
	spec := exec.Spec{
		Fragments: a.fragments, Self: a.self, Facts: env.Facts, Shares: a.shares[a.self],
		Session: env.Session, Objects: env.Objects, Sequences: job.Sequences, Load: job.Load, Workload: job.Workload,
	}
	if len(a.nodes) == 1 {
		alone := a.config.Node.Start(ctx, spec)
		defer func() { a.peers[a.self].report, a.peers[a.self].receipts = closeAndReport(alone), alone.Receipts() }()
		a.publishProgress(job, "", alone)
		return alone.Result(emit)
	}
	// The peers' calls outlast a failure or a cancel, so that there is still a way to ask for their profiles.
	calls, endCalls := outlasting(ctx)
	defer endCalls()
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	own := a.newParticipant(attemptID(rand.Text()), a.nodes)
	a.startParticipant(running, own, spec)
	defer func() { err = cmp.Or(err, a.finish(own)) }()
	a.startPeers(calls, own.id, env.Facts, fail)
	a.publishProgress(job, own.id, own.Attempt)
	if running.Err() != nil {
		return context.Cause(running)
	}
	err = own.Result(emit)
	if err != nil && running.Err() != nil {
		return context.Cause(running)
	}
	return err
}

// startPeers starts the attempt on every other node. Whatever goes wrong, then or later, is passed to fail.
func (a *attempt) startPeers(ctx context.Context, id attemptID, facts function.Facts, fail func(error)) {
	encoded, err := encodePlan(a.fragments, facts)
	if err != nil {
		fail(err)
		return
	}
	a.eachOther(func(peer plan.Peer, state *peerState) {
		request := startRequest{Attempt: id, Nodes: a.nodes, Self: peer, Coordinator: a.self, Shares: a.shares[peer], Plan: encoded}
		finish, err := participate.Start(ctx, a.config.Transport, a.nodes[peer], request, fail)
		state.finish = finish
		if err != nil {
			state.lost = transport.IsLost(err)
			fail(err)
		}
	}).Wait()
}

// finish ends the attempt on all nodes at once, since each may be blocked sending to another.
// A query's rows are right without a node's report, but a write is not whole without its receipts.
func (a *attempt) finish(own *participant) error {
	others := a.eachOther(func(_ plan.Peer, state *peerState) {
		if state.finish != nil {
			state.report, state.unheard = state.finish()
			state.lost = transport.IsLost(state.unheard)
		}
		if state.unheard == nil {
			state.receipts, state.unheard = decodeReceipts(state.report.Receipts)
		}
	})
	a.peers[a.self].report, a.peers[a.self].receipts = a.endParticipant(own), own.Receipts()
	others.Wait()
	for _, state := range a.peers {
		if state.unheard != nil && len(a.writeNodes()) > 0 {
			return state.unheard
		}
	}
	return nil
}

func (a *attempt) eachOther(work func(plan.Peer, *peerState)) *sync.WaitGroup {
	var working sync.WaitGroup
	for peer := range plan.Peer(len(a.nodes)) {
		if peer != a.self {
			working.Go(func() { work(peer, &a.peers[peer]) })
		}
	}
	return &working
}

func (a *attempt) outcome(attempts int) Outcome {
	o := Outcome{Plan: explain.Plan{Fragments: a.fragments}, Attempts: attempts}
	for scan, pruned := range a.pruned {
		if metrics := a.peers[a.self].report.Profile[scan.ID]; metrics != nil {
			pruned.Count("pruned", func(metric string, n int64) { metrics[metric] += n })
		}
	}
	for id, fragment := range a.fragments {
		explain.EachOperator(plan.FragmentID(id), fragment.Root, 0, func(m explain.Measurement) {
			for _, peer := range fragment.Peers {
				m.Node, m.Metrics = a.nodes[peer].Name, a.peers[peer].report.Profile[m.OperatorID]
				if m.Metrics != nil {
					o.Profile = append(o.Profile, m)
				} else if !slices.Contains(o.Unreported, m.Node) {
					o.Unreported = append(o.Unreported, m.Node)
				}
			}
		})
	}
	for _, state := range a.peers {
		o.PeakMemory = max(o.PeakMemory, state.report.PeakMemory)
		o.Memory += state.report.Memory
		times := state.report.Times
		o.Times = pipeline.Times{CPU: o.Times.CPU + times.CPU, Wait: max(o.Times.Wait, times.Wait), Queued: o.Times.Queued + times.Queued}
	}
	return o
}

package coordinator

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/sql/plan"
)

// Progress returns the outcome of an attempt so far. Any goroutine may call it, at any time.
type Progress func(context.Context) Outcome

// getProgress returns a participant's report so far, or an empty one if the attempt is not running there.
var getProgress = transport.Method[attemptID, report]{Name: "query.GetProgress"}

const (
	// progressTimeout keeps a frozen node from holding up the others' figures.
	progressTimeout = 2 * time.Second
	// reportTimeout is how long the peers of a canceled query have to stop and send their figures.
	reportTimeout = 750 * time.Millisecond
)

func reportOf(a *exec.Attempt) report {
	return report{Profile: a.Profile(), PeakMemory: a.PeakMemory(), Memory: a.Memory(), Times: a.Times()}
}

func (c *Coordinator) getProgress(_ context.Context, id attemptID) (report, error) {
	if p := c.findParticipant(id); p != nil {
		return reportOf(p.Attempt), nil
	}
	return report{}, nil
}

// publishProgress tells whoever watches a job how to follow this attempt, of which own is this node's part.
func (a *attempt) publishProgress(job Job, id attemptID, own *exec.Attempt) {
	if job.Watch == nil {
		return
	}
	job.Watch(func(ctx context.Context) Outcome {
		ctx, cancel := context.WithTimeout(ctx, progressTimeout)
		defer cancel()
		now := &attempt{Coordinator: a.Coordinator, layout: a.layout, peers: make([]peerState, len(a.nodes))}
		now.peers[a.self].report = reportOf(own)
		now.eachOther(func(peer plan.Peer, state *peerState) {
			state.report, state.unheard = getProgress.Call(ctx, a.config.Transport, a.nodes[peer], id)
		}).Wait()
		return now.outcome(0)
	})
}

// outlasting returns a context that ends reportTimeout after ctx does, or when stop is called.
func outlasting(ctx context.Context) (_ context.Context, stop func()) {
	longer, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	unregister := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(reportTimeout):
			cancel(context.Cause(ctx))
		case <-longer.Done():
		}
	})
	return longer, func() {
		unregister()
		cancel(nil)
	}
}

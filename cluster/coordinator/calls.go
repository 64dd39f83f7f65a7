package coordinator

import (
	"context"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/exec/arrowio"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// The calls that the nodes of an attempt make to each other.
var (
	// participate runs an attempt on a node for as long as the coordinator keeps the call open.
	participate = transport.Task[startRequest, report]{Name: "query.Participate"}
	// pullRows streams Arrow batches, and then says what it has sent.
	pullRows = transport.Stream[streamID, streamEnd]{Name: "query.PullRows"}
	// declineRows says that a receiver will never pull its rows.
	declineRows = transport.Method[streamID, transport.None]{Name: "query.DeclineRows"}
	// takeOverBlocks asks a node for some of the blocks that it has yet to scan.
	takeOverBlocks = transport.Method[scanID, []plan.Share]{Name: "query.TakeOverBlocks"}
	// publishFilter delivers one node's contribution to a dynamic filter.
	publishFilter = transport.Method[filterUpdate, transport.None]{Name: "query.PublishFilter"}
)

// attemptID identifies an attempt throughout the cluster.
type attemptID string

type startRequest struct {
	Attempt           attemptID
	Nodes             []member.Member
	Self, Coordinator plan.Peer
	Shares            map[int][]plan.Share
	// Plan is encoded once for all nodes.
	Plan encodedPlan
}

// report is what a participant returns when its attempt has ended, or it is asked for its progress.
type report struct {
	Profile    exec.Profile
	PeakMemory int64
	Times      pipeline.Times
	// Memory is what it holds, in a report of its progress.
	Memory   int64
	Receipts []encodedReceipt
	// Unreachable has the peers that it failed to call.
	Unreachable []plan.Peer
}

// streamID names the rows that a fragment has for one receiver.
type streamID struct {
	Attempt  attemptID
	Fragment plan.FragmentID
	Receiver plan.Peer
}

type streamEnd struct {
	Rows int64
	// Hashed is as exec.Attempt.Serve has it.
	Hashed bool
}

type scanID struct {
	Attempt  attemptID
	Operator int
}

type filterUpdate struct {
	Attempt attemptID
	Filter  []byte
}

func (c *Coordinator) handleCalls() {
	t := c.config.Transport
	participate.Handle(t, c.participate)
	pullRows.Handle(t, c.sendRows)
	declineRows.Handle(t, c.declineRows)
	takeOverBlocks.Handle(t, c.cedeBlocks)
	publishFilter.Handle(t, c.deliverFilter)
	getProgress.Handle(t, c.getProgress)
	leaseValues.Handle(t, c.leaseValues)
}

// errAttemptEnded counts as a lost node. Whoever still asks about the attempt has not heard that it is over.
func (c *Coordinator) errAttemptEnded() error {
	return sqlerr.New(sqlerr.SystemError, "node %q lost the query's coordinator", c.config.Members.Self().Name)
}

func (c *Coordinator) participate(ctx context.Context, request startRequest) (finish func() report, err error) {
	shipped, err := decodePlan(request.Plan)
	if err != nil {
		return nil, err
	}
	// To the nodes that pull from this one, a broken call must not look like a user's cancel.
	running, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { stop(c.errAttemptEnded()) })
	spec := exec.Spec{Fragments: shipped.Fragments, Self: request.Self, Facts: shipped.Facts, Shares: request.Shares}
	p := c.newParticipant(request.Attempt, request.Nodes)
	spec.Sequences = leasedSequences{p, request.Coordinator}
	c.startParticipant(running, p, spec)
	return func() report {
		stop(c.errAttemptEnded())
		ended := c.endParticipant(p)
		ended.Receipts = encodeReceipts(p.Receipts())
		return ended
	}, nil
}

func (c *Coordinator) sendRows(ctx context.Context, stream streamID, send transport.Sender) (end streamEnd, err error) {
	p := c.findParticipant(stream.Attempt)
	if p == nil {
		return end, c.errAttemptEnded()
	}
	encoder := arrowio.NewEncoder(p.Columns(stream.Fragment))
	end.Hashed, err = p.Serve(ctx, stream.Fragment, stream.Receiver, func(batch *vector.Batch) (bytes int, _ error) {
		end.Rows += int64(batch.Len)
		err := send(func(buffer []byte) []byte {
			buffer = encoder.Append(buffer, batch)
			bytes = len(buffer)
			return buffer
		})
		return bytes, err
	})
	return end, err
}

// declineRows, like the calls below, has nothing to do once the attempt has ended here.
func (c *Coordinator) declineRows(_ context.Context, stream streamID) (_ transport.None, err error) {
	if p := c.findParticipant(stream.Attempt); p != nil {
		err = p.Decline(stream.Fragment, stream.Receiver)
	}
	return transport.None{}, err
}

func (c *Coordinator) cedeBlocks(_ context.Context, scan scanID) (shares []plan.Share, _ error) {
	if p := c.findParticipant(scan.Attempt); p != nil {
		shares = p.Cede(scan.Operator)
	}
	return shares, nil
}

func (c *Coordinator) deliverFilter(_ context.Context, update filterUpdate) (_ transport.None, err error) {
	if p := c.findParticipant(update.Attempt); p != nil {
		err = p.Deliver(update.Filter)
	}
	return transport.None{}, err
}

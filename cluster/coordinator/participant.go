package coordinator

import (
	"context"
	"io"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/exec/arrowio"
	"github.com/shoaldb/shoal/exec/exchange"
	"github.com/shoaldb/shoal/exec/stream"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// participant is one node's work in a distributed attempt.
type participant struct {
	*exec.Attempt
	id        attemptID
	self      plan.Peer
	nodes     []member.Member
	transport *transport.Transport
	sequences stream.Sequences
	ended     chan struct{}

	unreachable unreachable
}

func (c *Coordinator) newParticipant(id attemptID, nodes []member.Member) *participant {
	return &participant{id: id, nodes: nodes, transport: c.config.Transport, ended: make(chan struct{})}
}

// startParticipant readies an attempt here, where the other nodes can find it until endParticipant.
func (c *Coordinator) startParticipant(ctx context.Context, p *participant, spec exec.Spec) {
	spec.Peers, p.self, p.sequences = remote{p}, spec.Self, spec.Sequences
	p.Attempt = c.config.Node.Start(ctx, spec)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.participants[p.id] = p
}

func (c *Coordinator) findParticipant(id attemptID) *participant {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.participants[id]
}

func (c *Coordinator) endParticipant(p *participant) report {
	defer close(p.ended)
	c.mu.Lock()
	delete(c.participants, p.id)
	c.mu.Unlock()
	ended := closeAndReport(p.Attempt)
	ended.Unreachable = p.unreachable.list()
	return ended
}

func closeAndReport(a *exec.Attempt) report {
	a.Close()
	return reportOf(a)
}

// remote is the exec.Peers through which a participant calls the others.
type remote struct{ *participant }

func (r remote) Pull(ctx context.Context, from plan.Peer, fragment plan.FragmentID, account *memory.Account, lend func(exchange.PinnedBatch) error) (hashed bool, _ error) {
	columns, received := r.Columns(fragment), int64(0)
	sent, err := pullRows.Call(ctx, r.transport, r.nodes[from], streamID{r.id, fragment, r.self}, func(batch transport.Batch) error {
		pinned, err := decodeBatch(batch, columns, account)
		if err != nil {
			return err
		}
		received += int64(pinned.Rows.Len)
		return lend(pinned)
	})
	if err == nil && sent.Rows != received {
		return false, sqlerr.Internal("node %q sent %d rows, and %d arrived", r.nodes[from].Name, sent.Rows, received)
	}
	return sent.Hashed, r.called(from, err)
}

// decodeBatch copies a batch into an account's memory, and returns its rows as a view of that.
func decodeBatch(batch transport.Batch, columns []types.Type, account *memory.Account) (pinned exchange.PinnedBatch, err error) {
	encoded := memory.Make[byte](account, batch.Remaining())
	pinned.Release = func() { memory.Free(account, encoded) }
	_, err = io.ReadFull(batch, encoded)
	if err == nil {
		pinned.Rows, err = arrowio.NewDecoder(columns).Decode(encoded)
	}
	if err != nil {
		pinned.Release()
	}
	return pinned, err
}

func (r remote) Decline(ctx context.Context, from plan.Peer, fragment plan.FragmentID) error {
	_, err := declineRows.Call(ctx, r.transport, r.nodes[from], streamID{r.id, fragment, r.self})
	return r.called(from, err)
}

func (r remote) TakeOver(ctx context.Context, from plan.Peer, operator int) ([]plan.Share, error) {
	shares, err := takeOverBlocks.Call(ctx, r.transport, r.nodes[from], scanID{r.id, operator})
	return shares, r.called(from, err)
}

func (r remote) Publish(ctx context.Context, to plan.Peer, filter []byte) error {
	_, err := publishFilter.Call(ctx, r.transport, r.nodes[to], filterUpdate{r.id, filter})
	return r.called(to, err)
}

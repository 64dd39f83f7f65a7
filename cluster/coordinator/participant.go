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
	fragments []plan.Fragment
	transport *transport.Transport
	sequences stream.Sequences
	ended     chan struct{}
}

// startParticipant readies an attempt here, where the other nodes can find it until endParticipant.
func (c *Coordinator) startParticipant(ctx context.Context, id attemptID, nodes []member.Member, spec exec.Spec) *participant {
	p := &participant{id: id, self: spec.Self, nodes: nodes, fragments: spec.Fragments, transport: c.config.Transport, ended: make(chan struct{})}
	spec.Peers, p.sequences = remote{p}, spec.Sequences
	p.Attempt = c.config.Node.Start(ctx, spec)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.participants[id] = p
	return p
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
	return closeAndReport(p.Attempt)
}

func closeAndReport(a *exec.Attempt) report {
	a.Close()
	return reportOf(a)
}

func (p *participant) columnsOf(fragment plan.FragmentID) []types.Type {
	return plan.Types(p.fragments[fragment].Root.Columns())
}

// remote is the exec.Peers through which a participant calls the others.
type remote struct{ *participant }

func (r remote) Pull(ctx context.Context, from plan.Peer, fragment plan.FragmentID, account *memory.Account, lend func(exchange.PinnedBatch) error) error {
	columns, received := r.columnsOf(fragment), int64(0)
	sent, err := pullRows.Call(ctx, r.transport, r.nodes[from], streamID{r.id, fragment, r.self}, func(batch transport.Batch) error {
		pinned, err := decodeBatch(batch, columns, account)
		if err != nil {
			return err
		}
		received += int64(pinned.Rows.Len)
		return lend(pinned)
	})
	if err == nil && sent != received {
		return sqlerr.Internal("node %q sent %d rows, and %d arrived", r.nodes[from].Name, sent, received)
	}
	return err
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
	return err
}

func (r remote) Publish(ctx context.Context, to plan.Peer, filter []byte) error {
	_, err := publishFilter.Call(ctx, r.transport, r.nodes[to], filterUpdate{r.id, filter})
	return err
}

package coordinator

import (
	"context"
	"encoding/json"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/exec/arrowio"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// part is what one node does in an attempt.
type part struct {
	*exec.Attempt
	id        attemptID
	self      plan.Peer
	nodes     []member.Member
	fragments []plan.Fragment
	transport *transport.Transport
	ended     chan struct{}
}

// startPart readies an attempt here, where the other nodes can find it until endPart.
func (c *Coordinator) startPart(ctx context.Context, id attemptID, nodes []member.Member, spec exec.Spec) *part {
	p := &part{id: id, self: spec.Self, nodes: nodes, fragments: spec.Fragments, transport: c.transport, ended: make(chan struct{})}
	spec.Peers = remote{p}
	p.Attempt = c.config.Node.Start(ctx, spec)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parts[id] = p
	return p
}

func (c *Coordinator) findPart(id attemptID) *part {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.parts[id]
}

func (c *Coordinator) endPart(p *part) report {
	defer close(p.ended)
	c.mu.Lock()
	delete(c.parts, p.id)
	c.mu.Unlock()
	return closeAndReport(p.Attempt)
}

func closeAndReport(a *exec.Attempt) report {
	profile := a.Close()
	return report{profile, a.PeakMemory()}
}

func (p *part) columnsOf(fragment plan.FragmentID) []types.Type {
	return plan.Types(p.fragments[fragment].Root.Columns())
}

// remote is the exec.Peers through which a part reaches the others. Their worker answers it.
type remote struct{ *part }

func (r remote) Pull(ctx context.Context, from plan.Peer, fragment plan.FragmentID, receive func(*vector.Batch) error) error {
	request, err := json.Marshal(ticket{r.id, fragment, r.self})
	if err != nil {
		return err
	}
	decoder, received := arrowio.NewDecoder(r.columnsOf(fragment)), int64(0)
	sent, err := r.transport.Stream(ctx, r.nodes[from], request, func(message []byte) error {
		batch, err := decoder.Decode(message)
		if err != nil {
			return err
		}
		received += int64(batch.Len)
		return receive(batch)
	})
	if err == nil && sent != received {
		return sqlerr.Internal("node %q sent %d rows, and %d arrived", r.nodes[from].Name, sent, received)
	}
	return err
}

func (r remote) Decline(ctx context.Context, from plan.Peer, fragment plan.FragmentID) error {
	return tell(ctx, r.part, from, askDecline, ticket{r.id, fragment, r.self})
}

func (r remote) Publish(ctx context.Context, to plan.Peer, report []byte) error {
	return tell(ctx, r.part, to, askFilter, filterReport{r.id, report})
}

func tell[M ticket | filterReport](ctx context.Context, from *part, to plan.Peer, kind string, message M) error {
	request, err := json.Marshal(message)
	if err == nil {
		_, err = from.transport.Ask(ctx, from.nodes[to], kind, request)
	}
	return err
}

package coordinator

import (
	"context"
	"encoding/json"
	"io"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/exec/arrowio"
	"github.com/shoaldb/shoal/exec/exchange"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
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

func (r remote) Pull(ctx context.Context, from plan.Peer, fragment plan.FragmentID, account *memory.Account, lend func(exchange.Loan) error) error {
	columns, received := r.columnsOf(fragment), int64(0)
	sent, err := r.transport.Stream(ctx, r.nodes[from], r.ticketFor(fragment), func(message transport.Message) error {
		loan, err := keep(message, columns, account)
		if err != nil {
			return err
		}
		received += int64(loan.Rows.Len)
		return lend(loan)
	})
	if err == nil && sent != received {
		return sqlerr.Internal("node %q sent %d rows, and %d arrived", r.nodes[from].Name, sent, received)
	}
	return err
}

// keep copies a message into an account's memory, and returns its rows as a view of that.
func keep(message transport.Message, columns []types.Type, account *memory.Account) (loan exchange.Loan, err error) {
	encoded := memory.Make[byte](account, message.Remaining())
	loan.Return = func() { memory.Free(account, encoded) }
	if _, err = io.ReadFull(message, encoded); err == nil {
		loan.Rows, err = arrowio.NewDecoder(columns).Decode(encoded)
	}
	if err != nil {
		loan.Return()
	}
	return loan, err
}

func (r remote) Decline(ctx context.Context, from plan.Peer, fragment plan.FragmentID) error {
	_, err := r.transport.Ask(ctx, r.nodes[from], askDecline, r.ticketFor(fragment))
	return err
}

func (r remote) Publish(ctx context.Context, to plan.Peer, report []byte) error {
	_, err := r.transport.Ask(ctx, r.nodes[to], askFilter, append([]byte(r.id+" "), report...))
	return err
}

func (r remote) ticketFor(fragment plan.FragmentID) []byte {
	encoded, _ := json.Marshal(ticket{r.id, fragment, r.self}) // strings and integers cannot fail
	return encoded
}

package txn

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/leader"
	"github.com/shoaldb/shoal/storage/state"
)

const (
	// leaderFormat is the first in which a record can name a leader.
	leaderFormat = 2
	// forwardTimeout is how long the leader has to answer. Giving up too soon costs only a change of leader.
	forwardTimeout = 3 * time.Second
	// While the store fails, a commit that is in doubt tries every settleInterval to find out, for settleTimeout.
	settleInterval, settleTimeout = 250 * time.Millisecond, 30 * time.Second
)

// Peers is how a manager reaches the others on its store.
type Peers interface {
	// Self names this run of this process. No other may ever have the name.
	Self() string
	// Forward has a node Relay a commit, at most once. After an error it may have done so, or may yet.
	Forward(ctx context.Context, node string, commit Forwarded) (Outcome, error)
	// Lock has a node ServeLocks, and Draw has it ServeDraw.
	Lock(ctx context.Context, node string, call LockCall) (LockReply, error)
	Draw(ctx context.Context, node string, draw Draw) (Drawn, error)
	// Disowned calls a node's method of that name.
	Disowned(ctx context.Context, node string, ids []uint64) ([]uint64, error)
}

// Forwarded is a commit on its way to the leader.
type Forwarded struct {
	// Epoch is the only one in which it may be written. After is the last record that its sender had read.
	Epoch, After      uint64
	ID, User, Summary string
	Database          catalog.ID
	Proposal          *state.EncodedProposal
	Locks             *CommitLocks
}

// Verdict is what became of a forwarded commit.
type Verdict uint8

// The verdicts.
const (
	Unknown   Verdict = iota // the leader cannot tell
	Committed                // it is in the log, and durable
	Rejected                 // it is not valid after the records before it
	Compacted                // its deletes must follow a compaction first
	Declined                 // the node could not write it, and never will
	LocksLost                // the leader no longer has its locks
	Blocked                  // another transaction holds a lock that it wants
)

// Outcome is the leader's answer to a forwarded commit.
type Outcome struct {
	Verdict Verdict
	// Record is one whose snapshot shows the commit, or the reason for its rejection.
	Record uint64
	// Reserved is what a committed ReserveBelow came to, and Error says why a commit was rejected.
	Reserved catalog.ID
	Error    *sqlerr.Error
}

// cluster carries out, for a manager that has peers, the steps that package leader chooses.
type cluster struct {
	manager *Manager
	peers   Peers
	// sent counts the commits that have been forwarded. With idPrefix it makes their ids.
	sent     atomic.Uint64
	idPrefix string
	search   search

	mu       sync.Mutex
	election *leader.Election
}

// Join has the manager's commits go through a leader from now on, once the store's format allows it.
func (m *Manager) Join(peers Peers) {
	c := &cluster{manager: m, peers: peers, idPrefix: rand.Text()[:16] + "-", election: leader.NewElection(peers.Self(), m.Head().Term)}
	c.search.running = make(mutex, 1)
	m.cluster.Store(c)
	m.background.Go(c.keepAuditing)
}

// name returns "" for a manager that has no peers.
func (c *cluster) name() string {
	if c == nil {
		return ""
	}
	return c.peers.Self()
}

func (c *cluster) next(inDoubt uint64) leader.Step {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.election.Observe(c.manager.Head().Term, now)
	return c.election.Next(inDoubt, now)
}

func (c *cluster) suspect(epoch uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.election.Suspect(epoch)
}

// commit takes steps until r has an outcome. Whenever it goes round, r is surely not in the log.
func (c *cluster) commit(ctx context.Context, r *request) (err error) {
	defer sqlerr.Recover(&err) // or the transaction would be rolled back, and lose files that may be committed
	for start := time.Now(); time.Since(start) < storeTimeout; {
		switch step := c.next(0); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case step.Action == leader.Forward:
			err = c.forward(r, step.Term)
		case step.Action == leader.Wait:
			err = cmp.Or(c.wait(ctx, step.Pause), errNotAdmitted)
		default:
			err = c.manager.write(r, step).err()
			if errors.Is(err, errNotAdmitted) { // if the epoch goes on, it has lost its locks and must end
				c.suspect(step.Term.Epoch)
			}
		}
		if !errors.Is(err, errNotAdmitted) {
			return err
		}
	}
	return errLeaderKeptChanging
}

func (c *cluster) wait(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
	}
	_, err := c.manager.Latest(ctx)
	return err
}

// forward returns errNotAdmitted if the leader has not written r, and never will.
func (c *cluster) forward(r *request, term leader.Term) error {
	m := c.manager
	encoded, err := r.proposal.Encode()
	if err != nil {
		return err
	}
	// The pin keeps clean-up from the records that may have to be searched.
	after := m.Head().Number
	defer m.lease.release(m.lease.take(&pin{number: after}))
	sent := Forwarded{
		Epoch: term.Epoch, After: after, ID: c.idPrefix + strconv.FormatUint(c.sent.Add(1), 36),
		User: r.User, Summary: r.Summary, Database: r.Database, Proposal: encoded, Locks: r.locks,
	}
	call, cancel := context.WithTimeout(context.Background(), forwardTimeout)
	defer cancel()
	outcome, err := c.peers.Forward(call, term.Node, sent)
	if err != nil || outcome.Verdict == Unknown {
		c.suspect(term.Epoch)
		outcome, err = c.settle(sent)
		if err != nil {
			return sqlerr.New(sqlerr.TransactionResolutionUnknown, "the outcome of the commit is unknown").
				WithDetail("The leader did not say, and the log could not: %s.", err).WithHint("Check whether its changes are there before repeating it.")
		}
	}
	return c.conclude(r, term, outcome)
}

// conclude reads the log as far as an outcome calls for, and returns that as write would.
func (c *cluster) conclude(r *request, term leader.Term, outcome Outcome) (err error) {
	m := c.manager
	// The next statement probes anyway, and nothing before that looks at the head for rows.
	onlyRows := !slices.ContainsFunc(r.proposal.Changes, func(c state.Change) bool { return c.Append == nil && c.Delete == nil && c.Claim == nil })
	if m.Head().Number < outcome.Record && (outcome.Verdict != Committed || !onlyRows || len(r.proposal.Changes) == 0) {
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		defer cancel()
		_, err = m.Latest(ctx)
	}
	switch outcome.Verdict {
	case Committed: // whether or not this node could read it
		r.reserved = outcome.Reserved
		return nil
	case Rejected:
		return cmp.Or[error](err, outcome.Error)
	case Compacted:
		return cmp.Or(err, state.ErrCompacted)
	case LocksLost:
		return cmp.Or(err, errLocksLost)
	case Blocked:
		return cmp.Or(err, errBlocked)
	default:
		c.suspect(term.Epoch)
		return cmp.Or(err, errNotAdmitted)
	}
}

// Relay writes a commit that another node has forwarded, if this one leads in its epoch.
func (m *Manager) Relay(ctx context.Context, f Forwarded) Outcome {
	account := m.account.Child("the moves of a compaction", 0)
	defer account.Close()
	r, err := m.receive(ctx, f, account)
	if err != nil {
		return Outcome{Verdict: Declined, Record: m.Head().Number}
	}
	q := m.write(r, leader.Step{Action: leader.Relay, Term: leader.Term{Epoch: f.Epoch}})
	outcome := Outcome{Record: m.Head().Number}
	switch {
	case q.err() == nil:
		outcome.Verdict, outcome.Reserved = Committed, r.reserved
	case errors.Is(q.rejection, errNotAdmitted), q.rejection == nil && surelyFailed(q.failure):
		outcome.Verdict = Declined
	case errors.Is(q.rejection, state.ErrCompacted):
		outcome.Verdict = Compacted
	case errors.Is(q.rejection, errLocksLost):
		outcome.Verdict = LocksLost
	case errors.Is(q.rejection, errBlocked):
		outcome.Verdict = Blocked
	case q.rejection != nil:
		outcome.Verdict, outcome.Error = Rejected, sqlerr.From(q.rejection)
	}
	return outcome
}

// receive returns a forwarded commit as its sender had it, once this node has read the log as far as the sender.
func (m *Manager) receive(ctx context.Context, f Forwarded, account *memory.Account) (*request, error) {
	if _, err := m.reach(ctx, f.After); err != nil {
		return nil, err
	}
	p, err := f.Proposal.Decode()
	if err != nil {
		return nil, err
	}
	for _, c := range p.Changes {
		if c.Compact == nil {
			continue
		}
		c.Compact.Loaded, err = block.LoadMoves(ctx, m.store, c.Compact.Moves, c.Compact.AllSizes(), account)
		if err != nil {
			return nil, err
		}
	}
	return &request{Transaction: state.Transaction{ID: f.ID, Database: f.Database, User: f.User, Summary: f.Summary}, proposal: p, locks: f.Locks}, nil
}

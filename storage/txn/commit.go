package txn

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/leader"
	"github.com/shoaldb/shoal/storage/state"
)

const (
	// A record that starts within backToBack of the node's own last one follows it directly.
	backToBack = 10 * time.Millisecond
	// A writer asks for a pause each time that it has lost so many races in a row.
	racesBeforeAsking = 2
)

// errNotAdmitted says that a request was not written because the leader has changed. No client sees it.
var errNotAdmitted = errors.New("the leader has changed")

// request is a transaction that is to commit.
type request struct {
	// Transaction has no Changes: the record gets those that the rebase gives.
	state.Transaction
	proposal state.Proposal
	// locks is nil if it neither holds nor heeds any.
	locks *CommitLocks
	// reserved is what its ReserveBelow came to, once it has committed.
	reserved catalog.ID
}

// queued is a request that waits for this node to write it.
type queued struct {
	*request
	step leader.Step

	done chan struct{}
	// rejection says why it was left out of the record, and failure why the record was not written.
	rejection, failure error
}

// Propose commits changes that are the system's own, in no transaction, and returns the head, which has them unless the store has failed since.
func (m *Manager) Propose(ctx context.Context, summary string, p state.Proposal) (*state.Snapshot, error) {
	err := m.commit(ctx, &request{Transaction: state.Transaction{Summary: summary}, proposal: p})
	return m.Head(), err
}

// commit gets r into the log, by way of the leader if there is one.
// It cannot be canceled once it is queued or sent, since it may be in a record by then.
func (m *Manager) commit(ctx context.Context, r *request) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if cluster := m.ledCluster(); cluster != nil {
		err = cluster.commit(ctx, r)
	} else {
		err = m.write(r, leader.Step{Action: leader.Race}).err()
	}
	if err == nil {
		m.Commits.Add(1)
	} else if sqlerr.Is(err, sqlerr.SerializationFailure) {
		m.Conflicts.Add(1)
	}
	return err
}

func (q *queued) err() error { return cmp.Or(q.rejection, q.failure) }

// write makes r part of the next record that this node writes, and returns how that went. This is group commit:
// while one record is being written requests gather, and the first of them to get the lock writes them all as the next.
func (m *Manager) write(r *request, step leader.Step) *queued {
	q := &queued{request: r, step: step, done: make(chan struct{})}
	m.queue.add(q)
	select {
	case <-q.done:
	case m.writing <- struct{}{}:
		m.writeWaiting(q)
		m.writing.unlock()
	}
	return q
}

func (m *Manager) writeWaiting(own *queued) {
	select {
	case <-own.done:
		return
	default:
	}
	group, start := m.queue.take(), time.Now()
	err := m.writeGroup(group)
	m.concludeLocks(group, err)
	m.queue.release(group, err, time.Since(start))
}

// writeGroup sets the rejection of each request that it leaves out, and returns the outcome for the others.
func (m *Manager) writeGroup(group []*queued) (err error) {
	defer sqlerr.Recover(&err)
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	time.Sleep(time.Duration(m.pause.Swap(0)))
	for lost := 1; ; lost++ {
		head, why := m.Head(), beforeWriting
		if head.Format >= leaderFormat && head.Number == m.lastWritten && time.Since(m.lastWrittenAt) < backToBack {
			why = whileWriting
		}
		record, next := m.assemble(head, group)
		if len(record.Transactions) == 0 {
			return nil
		}
		if err := m.checkEnd(ctx, head, why); err != nil {
			return err
		}
		if err := m.appendRecord(ctx, record, next); !errors.Is(err, commitlog.ErrTaken) {
			return err
		}
		if lost%racesBeforeAsking == 0 {
			m.askForPause()
		}
		if _, err := m.Latest(ctx); err != nil {
			return err
		}
	}
}

// appendRecord writes a record, and makes its snapshot the head.
func (m *Manager) appendRecord(ctx context.Context, record *state.Record, next *state.Snapshot) error {
	finishMoves := m.locks.expectMoves(record)
	defer func() { finishMoves(m.lastWritten == next.Number) }()
	if err := m.log.Append(ctx, next.Format, record); err != nil {
		return err
	}
	m.lastWritten, m.lastWrittenAt = next.Number, time.Now()
	m.publish(next)
	m.considerCheckpoint(next)
	return nil
}

// assemble returns the record that the requests make after head, and its snapshot.
func (m *Manager) assemble(head *state.Snapshot, group []*queued) (*state.Record, *state.Snapshot) {
	next := head.Draft()
	next.Number, next.Time = head.Number+1, timeAfter(head.Time)
	record := &state.Record{Number: next.Number, Time: next.Time}
	add := func(r *request) error {
		done, err := r.proposal.Rebase(next)
		if err != nil {
			return err
		}
		logged := r.Transaction
		logged.Changes = done.Changes
		next, record.Transactions = done.Snapshot, append(record.Transactions, logged)
		if len(done.Changes) > 0 {
			r.reserved = done.Changes[0].ReserveBelow
		}
		return nil
	}
	self := m.cluster.Load().name()
	for _, q := range group {
		admitted, takeOver := next.Term.Admit(self, q.step)
		q.rejection = nil
		if !admitted {
			q.rejection = errNotAdmitted
		} else if takeOver {
			q.rejection = add(&request{Transaction: state.Transaction{Summary: "take over"}, proposal: state.Proposal{Changes: []state.Change{{Lead: self}}}})
		}
		if q.rejection == nil {
			q.rejection = m.locks.admit(next, q.locks)
		}
		if q.rejection == nil && q.step.Action != leader.Fence {
			q.rejection = add(q.request)
		}
	}
	return record, next
}

// surelyFailed reports whether a commit that returned err is not in the log, so that its files can go.
func surelyFailed(err error) bool {
	return err != nil && !sqlerr.Is(err, sqlerr.TransactionResolutionUnknown) && !sqlerr.Is(err, sqlerr.InternalError)
}

// timeAfter keeps commit times rising, whatever the clocks of the nodes say.
func timeAfter(previous time.Time) time.Time {
	if now := time.Now().UTC().Truncate(time.Microsecond); now.After(previous) {
		return now
	}
	return previous.Add(time.Microsecond)
}

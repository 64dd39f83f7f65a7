package txn

import (
	"context"
	"errors"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/state"
)

// request is a transaction that is waiting to commit. Once it has, its Changes are as the log has them.
type request struct {
	state.Transaction
	proposal state.Proposal

	done chan struct{}
	err  error
	// after is the snapshot of the record that it is in.
	after *state.Snapshot
}

// Propose commits changes that are the system's own, in no transaction, and returns the snapshot of the record that has them.
func (m *Manager) Propose(ctx context.Context, summary string, p state.Proposal) (*state.Snapshot, error) {
	r := &request{Transaction: state.Transaction{Summary: summary}, proposal: p}
	err := m.commit(ctx, r)
	return r.after, err
}

// commit makes r part of the next record that this node writes. While one record is being
// synced, requests gather; the first of them to get the lock writes them all as the next.
// A request cannot be canceled once it waits, since it may be in another's record by then.
func (m *Manager) commit(ctx context.Context, r *request) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	r.done = make(chan struct{})
	m.mu.Lock()
	m.waiting = append(m.waiting, r)
	m.mu.Unlock()
	select {
	case <-r.done:
	case m.writing <- struct{}{}:
		m.commitWaiting(r)
		m.writing.unlock()
	}
	return r.err
}

func (m *Manager) commitWaiting(own *request) {
	select {
	case <-own.done:
		return
	default:
	}
	m.mu.Lock()
	group := m.waiting
	m.waiting = nil
	m.mu.Unlock()
	err := m.commitGroup(group)
	for _, r := range group {
		if r.err == nil {
			r.err = err
		}
		if r.err == nil {
			m.Commits.Add(1)
		} else if sqlerr.Is(r.err, sqlerr.SerializationFailure) {
			m.Conflicts.Add(1)
		}
		close(r.done)
	}
}

// commitGroup sets the error of each request that conflicts, and returns the outcome for the others.
func (m *Manager) commitGroup(group []*request) (err error) {
	defer sqlerr.Recover(&err)
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	for head := m.Head(); ; {
		next := head.Draft()
		next.Number, next.Time = head.Number+1, timeAfter(head.Time)
		written := &state.Record{Number: next.Number, Time: next.Time}
		for _, r := range group {
			var done *state.Rebased
			if done, r.err = r.proposal.Rebase(next); r.err == nil {
				r.Changes = done.Changes
				next, written.Transactions = done.Snapshot, append(written.Transactions, r.Transaction)
			}
		}
		if len(written.Transactions) == 0 {
			return nil
		}
		if err := m.checkEnd(ctx, head, beforeWriting); err != nil {
			return err
		}
		if err = m.log.Append(ctx, next.Format, written); err == nil {
			for _, r := range group {
				r.after = next
			}
			m.publish(next)
			m.considerCheckpoint(next)
		}
		if !errors.Is(err, commitlog.ErrTaken) {
			return err
		}
		if head, err = m.Latest(ctx); err != nil {
			return err
		}
	}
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

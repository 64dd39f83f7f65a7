package txn

import (
	"context"
	"errors"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/leader"
	"github.com/shoaldb/shoal/storage/lock"
	"github.com/shoaldb/shoal/storage/state"
)

var errLeaderKeptChanging = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access because the leader kept changing").
	WithHint("The transaction might succeed if retried.")

// ledCluster returns nil unless the manager has peers, and the store's format allows a leader.
func (m *Manager) ledCluster() *cluster {
	if m.Format() < leaderFormat {
		return nil
	}
	return m.cluster.Load()
}

// reach returns a snapshot that has a record which another node has seen.
func (m *Manager) reach(ctx context.Context, record uint64) (*state.Snapshot, error) {
	if s := m.Head(); s.Number >= record {
		return s, nil
	}
	s, err := m.Latest(ctx)
	if err == nil && s.Number < record {
		return nil, envelope.Missing(commitlog.Name(record))
	}
	return s, err
}

// leader returns a term whose leader this node has no reason to doubt. It takes over if there is none.
func (c *cluster) leader(ctx context.Context) (leader.Term, error) {
	for start := time.Now(); time.Since(start) < storeTimeout; {
		var err error
		switch step := c.next(0); step.Action {
		case leader.Lead, leader.Forward:
			return step.Term, nil
		case leader.Wait:
			err = c.wait(ctx, step.Pause)
		default:
			step.Action = leader.Fence
			err = c.manager.write(&request{}, step).err()
		}
		if sqlerr.Is(err, sqlerr.TransactionResolutionUnknown) { // the caller's own outcome is in no doubt
			return leader.Term{}, sqlerr.New(sqlerr.IOError, "could not take over as the leader").WithDetail("%s", sqlerr.From(err).Detail)
		} else if err != nil && !errors.Is(err, errNotAdmitted) {
			return leader.Term{}, err
		}
	}
	return leader.Term{}, errLeaderKeptChanging
}

// callLocks asks the leader of the call's epoch. One that does not answer counts as not leading, and is suspected.
func (c *cluster) callLocks(ctx context.Context, call LockCall) (reply LockReply) {
	head := c.manager.Head()
	call.After = head.Number
	switch {
	case head.Term.Epoch != call.Epoch:
	case head.Term.Node == c.name():
		reply = c.manager.ServeLocks(ctx, call)
	default:
		limited, cancel := context.WithTimeout(ctx, pollTime+forwardTimeout)
		defer cancel()
		if answer, err := c.peers.Lock(limited, head.Term.Node, call); err == nil {
			reply = answer
		}
	}
	if !reply.Leads && ctx.Err() == nil {
		c.suspect(call.Epoch)
	}
	return reply
}

// inspectLocks makes a call that only looks at the table.
func (m *Manager) inspectLocks(ctx context.Context, call LockCall) (reply LockReply, _ error) {
	c := m.ledCluster()
	for c != nil && m.Head().Term.Epoch != 0 && !reply.Leads && ctx.Err() == nil {
		term, err := c.leader(ctx)
		if err != nil {
			return reply, err
		}
		call.Epoch = term.Epoch
		reply = c.callLocks(ctx, call)
	}
	return reply, context.Cause(ctx)
}

// Locks describes those of the whole cluster.
func (m *Manager) Locks(ctx context.Context) ([]lock.Entry, error) {
	reply, err := m.inspectLocks(ctx, LockCall{Verb: listLocks})
	return reply.Entries, err
}

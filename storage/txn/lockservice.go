package txn

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/shoaldb/shoal/storage/lock"
	"github.com/shoaldb/shoal/storage/state"
)

// pollTime is how long the leader keeps a call that awaits a lock. The caller then asks again, and so notices a leader that has gone.
const pollTime = time.Second

// LockVerb is what a LockCall asks for.
type LockVerb uint8

// The verbs. Only awaitLocks blocks, and it changes nothing that matters, so a canceled wait cannot overtake its own request.
const (
	acquireLocks LockVerb = iota
	awaitLocks
	releaseLocks
	unlockLocks
	findTaken
	listLocks
)

// LockCall is a session's message to the lock table.
type LockCall struct {
	// Epoch is that of the table, and After the last record that the sender had read.
	Epoch, After uint64
	Verb         LockVerb
	Owner        lock.Owner
	// Holding says that the table must know the owner already.
	Holding bool
	Request lock.Request
	// Kinds are those to release, from the request's serial on.
	Kinds lock.Kind
}

// LockReply is the leader's answer. In the zero one, the node does not lead in that epoch.
type LockReply struct {
	Leads bool
	// Evicted says that the owner had lost its locks, and that nothing was done. Holding says that the table knows it now.
	Evicted, Holding bool
	Status           lock.Status
	// Record is one whose snapshot has the commits of all who held the locks before.
	Record  uint64
	Cycle   []int32
	Taken   []lock.Span
	Entries []lock.Entry
}

// CommitLocks is what a commit needs of the lock table. Once it is in the log, the leader releases its transaction's locks.
type CommitLocks struct {
	Owner lock.Owner
	// Epoch, unless 0, is the one in which the owner must still hold its locks.
	Epoch uint64
	// Wanted are to be taken without waiting, for just as long as the record is being written. That spares a small write a round trip.
	Wanted []lock.Lock
}

// wantedSerial is later than that of any request.
const wantedSerial = math.MaxInt

// The reasons for which the lock table turns a commit away. No client sees them.
var (
	errLocksLost = errors.New("its locks have been lost")
	errBlocked   = errors.New("another transaction holds a lock that it needs")
)

// lockService keeps the lock table while its node leads. The table is of one epoch, and starts empty.
type lockService struct {
	mu    sync.Mutex
	epoch uint64
	// table is nil if the epoch is over, or has to be.
	table *lock.Table
	// awaited has a channel for each owner that waits, which is closed when it no longer does.
	awaited map[lock.Owner]chan struct{}
	// moving, unless nil, is closed once a compaction that is being written has had its rows' locks follow them.
	moving chan struct{}
}

// tableOf returns nil if the epoch has no table any more.
func (s *lockService) tableOf(epoch uint64) *lock.Table {
	if epoch > s.epoch {
		s.drop()
		s.epoch, s.table, s.awaited = epoch, lock.NewTable(s.wake), map[lock.Owner]chan struct{}{}
	} else if epoch < s.epoch {
		return nil
	}
	return s.table
}

func (s *lockService) wake(owner lock.Owner) {
	if woken := s.awaited[owner]; woken != nil {
		close(woken)
		delete(s.awaited, owner)
	}
}

func (s *lockService) drop() {
	s.table = nil
	for owner := range s.awaited {
		s.wake(owner)
	}
}

// ServeLocks answers a call, if this node leads in its epoch.
func (m *Manager) ServeLocks(ctx context.Context, call LockCall) LockReply {
	if _, err := m.reach(ctx, call.After); err != nil {
		return LockReply{}
	}
	reply, changed := m.tryLockCall(call)
	if changed == nil {
		return reply
	}
	var overdue <-chan time.Time
	if call.Verb == awaitLocks {
		overdue = time.After(pollTime)
	}
	for changed != nil {
		select {
		case <-changed:
			reply, changed = m.tryLockCall(call)
		case <-overdue:
			m.locks.endTurn(call.Owner)
			return reply
		case <-ctx.Done():
			return reply
		}
	}
	return reply
}

// endTurn lets others at a table whose statement has turned out to wait for long.
func (s *lockService) endTurn(owner lock.Owner) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.table != nil {
		s.table.Release(owner, 1, lock.Turn)
	}
}

// tryLockCall returns a channel too if the call is to be tried again when that closes.
func (m *Manager) tryLockCall(call LockCall) (reply LockReply, changed <-chan struct{}) {
	s := &m.locks
	s.mu.Lock()
	defer s.mu.Unlock()
	head := m.Head()
	if head.Term.Epoch != call.Epoch || head.Term.Node != m.cluster.Load().name() || s.tableOf(call.Epoch) == nil {
		return reply, nil
	}
	t, owner := s.table, call.Owner
	switch {
	case call.Holding && !t.Knows(owner):
		reply.Evicted = true
	case call.Verb == acquireLocks && s.moving != nil: // it may name rows by ids that their holders do not have yet
		return reply, s.moving
	case call.Verb == acquireLocks:
		reply.Status, reply.Cycle = t.Acquire(owner, call.Request)
	case call.Verb == awaitLocks && t.IsWaiting(owner):
		if s.awaited[owner] == nil {
			s.awaited[owner] = make(chan struct{})
		}
		reply.Status, changed = lock.Waiting, s.awaited[owner]
	case call.Verb == awaitLocks:
		reply.Status = lock.Granted
	case call.Verb == releaseLocks:
		t.Release(owner, call.Request.Serial, call.Kinds)
	case call.Verb == unlockLocks:
		t.Unlock(owner, call.Request.Locks)
	case call.Verb == findTaken:
		reply.Taken = t.Taken(owner, call.Request.Locks[0].Resource, call.Request.Locks[0].Mode)
	default:
		reply.Entries = t.Entries()
	}
	reply.Leads, reply.Holding, reply.Record = true, t.Knows(owner), head.Number
	return reply, changed
}

// admit is the fence. It decides whether a commit may be in the record that makes next, as far as locks go.
func (s *lockService) admit(next *state.Snapshot, c *CommitLocks) error {
	switch epoch := next.Term.Epoch; {
	case c == nil:
		return nil
	case c.Epoch != 0 && c.Epoch != epoch:
		return errLocksLost
	case epoch == next.Number: // the record starts its epoch, in which nobody has a lock yet
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tableOf(next.Term.Epoch)
	switch {
	case t == nil:
		return errNotAdmitted
	case c.Epoch != 0 && !t.Knows(c.Owner):
		return errLocksLost
	case len(c.Wanted) == 0:
		return nil
	}
	if status, _ := t.Acquire(c.Owner, lock.Request{Locks: c.Wanted, Serial: wantedSerial, NoWait: true}); status != lock.Granted {
		return errBlocked
	}
	return nil
}

// concludeLocks releases what the commits of a record no longer need. If the record is in doubt it may yet appear,
// behind the back of whoever got their locks next. So the table is given up, and the epoch has to end.
func (m *Manager) concludeLocks(group []*queued, failure error) {
	if !slices.ContainsFunc(group, func(q *queued) bool { return q.locks != nil }) {
		return
	}
	s := &m.locks
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure != nil && !surelyFailed(failure) {
		s.drop()
		m.cluster.Load().suspect(s.epoch)
	}
	for _, q := range group {
		switch {
		case q.locks == nil || s.table == nil:
		case q.rejection == nil && failure == nil:
			s.table.Release(q.locks.Owner, 1, lock.AnyKind)
		case len(q.locks.Wanted) > 0:
			s.table.Release(q.locks.Owner, wantedSerial, lock.AnyKind)
		}
	}
}

// expectMoves holds back requests while a record with compactions is being written. Its result must be called afterwards.
func (s *lockService) expectMoves(record *state.Record) (finish func(written bool)) {
	var compactions []*state.Compaction
	for _, t := range record.Transactions {
		for _, c := range t.Changes {
			if c.Compact != nil {
				compactions = append(compactions, c.Compact)
			}
		}
	}
	if compactions == nil {
		return func(bool) {}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.moving = make(chan struct{})
	return func(written bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		close(s.moving)
		s.moving = nil
		for _, c := range compactions {
			if written && s.table != nil {
				s.table.Extend(lock.Resource{Kind: lock.Rows, Object: c.Table}, movedBy(c))
			}
		}
	}
}

package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/lock"
)

// maxHeldSpans bounds what a transaction makes the leader keep for one resource. Beyond it, it locks the whole.
const maxHeldSpans = 1 << 19

var (
	// ErrSessionLocksLost must end a session, as the loss of its server would: nothing else tells a client that it has no lock.
	ErrSessionLocksLost = sqlerr.New(sqlerr.AdminShutdown, "terminating connection because its advisory locks have been lost").WithDetail(whyLost)

	errExplicitLocksLost = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access because the transaction's locks have been lost").
				WithDetail(whyLost).WithHint("The transaction might succeed if retried.")
	errLockTimeout = sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout")
	errRefused     = errors.New("the lock is taken")
)

const whyLost = "The leader has changed, or could not reach this node."

// Waiter is the session that a Locker works for. Any goroutine may call it.
type Waiter interface {
	// LockTimeout is 0 for none.
	LockTimeout() time.Duration
	// BeforeWaiting gives up whatever a lock's holder might need in order to finish.
	BeforeWaiting()
}

// Locker takes one session's locks from the leader. It is safe for concurrent use.
//
// A lock is explicit if the user asked for it, and otherwise only spares a write its 40001. The leader may lose both.
// Explicit ones are then gone for good, and nothing that relied on them commits. The others are taken again with the commit.
type Locker struct {
	manager *Manager
	session Waiter
	waiting atomic.Pointer[lock.Resource]

	// busy guards the rest.
	busy mutex
	// While the table may know the session, owner has an ID and epoch is not 0.
	owner lock.Owner
	epoch uint64
	// serial is that of the last request.
	serial int
	// first is the serial of the transaction's first lock that it still has, and explicit that of its first explicit one, or 0.
	first, explicit int
	// lastRows is the serial of its last request for rows or keys.
	lastRows int
	// singles has the serial under which each is held, and spans counts what has been asked for of each resource.
	singles map[singleLock]int
	spans   map[lock.Resource]int
	// advisory counts the times that each lock of the session's own has been taken.
	advisory map[AdvisoryLock]int
	// lapsed is set if some of the transaction's writes lack their locks. The others say that explicit ones have been lost.
	lapsed, explicitLost, advisoryLost bool
}

// singleLock is a lock on a relation, or an advisory one. A transaction remembers those, and does not ask twice.
type singleLock struct {
	lock.Resource
	mode lock.Mode
	key  uint64
}

func asSingle(l lock.Lock) (_ singleLock, is bool) {
	single := singleLock{Resource: l.Resource, mode: l.Mode}
	if l.Kind == lock.Advisory {
		single.key = l.Set[0].First
	}
	return single, l.Kind&(lock.Relation|lock.Advisory) != 0
}

// NewLocker returns one for a session. It must be closed.
func (m *Manager) NewLocker(pid int32, database catalog.ID, session Waiter) *Locker {
	return &Locker{
		manager: m, session: session, busy: make(mutex, 1), owner: lock.Owner{Node: m.cluster.Load().name(), PID: pid, Database: database},
		singles: map[singleLock]int{}, spans: map[lock.Resource]int{}, advisory: map[AdvisoryLock]int{},
	}
}

// enabled reports whether there can be a leader to ask. l may be nil.
func (l *Locker) enabled() bool { return l != nil && l.manager.ledCluster() != nil }

func (l *Locker) enter() (leave func()) {
	l.busy <- struct{}{}
	return l.busy.unlock
}

// WaitsFor returns what the session is waiting to lock, or nil.
func (l *Locker) WaitsFor() *lock.Resource { return l.waiting.Load() }

// LockMark is a moment in a session's taking of locks.
type LockMark struct{ serial int }

// Mark returns the present moment.
func (l *Locker) Mark() LockMark {
	defer l.enter()()
	return LockMark{l.serial}
}

// Check fails if explicit locks have been lost, as far as the node has read the log.
func (l *Locker) Check() error {
	defer l.enter()()
	return l.check()
}

func (l *Locker) check() error {
	if l.epoch != 0 && l.epoch < l.manager.Head().Term.Epoch {
		l.lose()
	}
	if l.advisoryLost {
		return ErrSessionLocksLost
	} else if l.explicitLost {
		return errExplicitLocksLost
	}
	return nil
}

// lose counts everything as lost. If the leader still has some of it, its next audit frees that.
func (l *Locker) lose() {
	l.lapsed, l.explicitLost, l.advisoryLost = l.lapsed || l.first != 0, l.explicit != 0, len(l.advisory) > 0
	clear(l.singles)
	l.disown()
}

func (l *Locker) disown() {
	l.manager.owners.Delete(l.owner.ID)
	l.owner.ID, l.epoch = 0, 0
}

// send makes one call in the session's epoch. It reports whether that was carried out; if not, all has been lost.
func (l *Locker) send(ctx context.Context, call LockCall) (_ LockReply, done bool) {
	c := l.manager.cluster.Load()
	call.Owner, call.Epoch = l.owner, l.epoch
	reply := c.callLocks(ctx, call)
	switch {
	case ctx.Err() != nil:
		return reply, true
	case !reply.Leads || reply.Evicted:
		l.lose()
		return reply, false
	case !reply.Holding:
		l.disown()
	}
	return reply, true
}

// acquisition says how to take locks.
type acquisition struct{ explicit, noWait bool }

// acquire returns a record whose snapshot has the commits of the earlier holders, or 0 if there was nothing to ask for.
func (l *Locker) acquire(ctx context.Context, locks []lock.Lock, how acquisition) (record uint64, err error) {
	if err := l.busy.lock(ctx); err != nil {
		return 0, err
	}
	defer l.busy.unlock()
	if err := l.check(); err != nil {
		return 0, err
	}
	l.serial++
	request := lock.Request{Locks: l.missing(locks, how), Serial: l.serial, NoWait: how.noWait}
	if len(request.Locks) > 0 {
		record, err = l.obtain(ctx, request)
	}
	if !how.explicit && sqlerr.Is(err, sqlerr.DiskFull) { // nobody can take over, and this may be the write that makes room
		l.lapsed = true
		return 0, nil
	} else if err != nil || len(locks) == 0 {
		return 0, err
	}
	l.first = cmp.Or(l.first, l.serial)
	if how.explicit {
		l.explicit = cmp.Or(l.explicit, l.serial)
	}
	for _, taken := range request.Locks {
		if single, is := asSingle(taken); is {
			l.singles[single] = l.serial
		} else {
			l.spans[taken.Resource] += len(taken.Set)
		}
		if taken.Kind&(lock.Rows|lock.Keys) != 0 {
			l.lastRows = l.serial
		}
	}
	return record, nil
}

// missing leaves out the single locks that are held already, and widens the locks on a resource of which too many parts are.
func (l *Locker) missing(locks []lock.Lock, how acquisition) (missing []lock.Lock) {
	for _, wanted := range locks {
		if single, is := asSingle(wanted); is && l.singles[single] != 0 {
			continue
		} else if l.spans[wanted.Resource] > maxHeldSpans {
			wanted.Set, wanted.Approximate = nil, true
		}
		wanted.Approximate = wanted.Approximate && !how.explicit
		missing = append(missing, wanted)
	}
	return missing
}

// obtain sees a request through, with whichever node leads.
func (l *Locker) obtain(ctx context.Context, request lock.Request) (record uint64, _ error) {
	if timeout := l.session.LockTimeout(); timeout > 0 {
		// A deadline would travel to the leader, which might end the call first, and so seem to have failed.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer time.AfterFunc(timeout, func() { cancel(errLockTimeout) }).Stop()
	}
	m := l.manager
	for {
		holding := l.epoch != 0
		if !holding {
			term, err := m.cluster.Load().leader(ctx)
			if err != nil {
				return 0, err
			}
			l.epoch, l.owner.ID = term.Epoch, m.lastOwner.Add(1)
			m.owners.Store(l.owner.ID, nil)
		}
		reply, done := l.send(context.Background(), LockCall{Verb: acquireLocks, Holding: holding, Request: request})
		if done && reply.Status == lock.Waiting {
			reply, done = l.await(ctx, request)
		}
		switch {
		case !done:
		case reply.Status == lock.Granted:
			return reply.Record, nil
		case reply.Status == lock.Refused:
			return 0, errRefused
		case reply.Status == lock.Deadlocked:
			return 0, errDeadlock(reply.Cycle)
		}
		if err := cmp.Or(l.check(), context.Cause(ctx)); err != nil {
			return 0, err
		}
	}
}

// await returns once a request has been granted or lost, or has been withdrawn because ctx ended.
func (l *Locker) await(ctx context.Context, request lock.Request) (LockReply, bool) {
	l.session.BeforeWaiting()
	l.waiting.Store(&request.Locks[0].Resource)
	defer l.waiting.Store(nil)
	for {
		reply, done := l.send(ctx, LockCall{Verb: awaitLocks, Holding: true})
		if done && ctx.Err() != nil {
			withdrawal := LockCall{Verb: releaseLocks, Holding: true, Request: lock.Request{Serial: request.Serial}, Kinds: lock.AnyKind}
			if request.Locks[0].Session {
				withdrawal = LockCall{Verb: unlockLocks, Holding: true, Request: request}
			}
			return l.send(context.Background(), withdrawal)
		} else if !done || reply.Status != lock.Waiting {
			return reply, done
		}
		// A leader that has been replaced may be the last to know. If the store is away, the next round tries again.
		if s, err := l.manager.Latest(ctx); err == nil && s.Term.Epoch != l.epoch {
			l.lose()
			return reply, false
		}
	}
}

func errDeadlock(cycle []int32) error {
	lines := make([]string, len(cycle))
	for i, pid := range cycle {
		lines[i] = fmt.Sprintf("Process %d waits for process %d.", pid, cycle[(i+1)%len(cycle)])
	}
	return sqlerr.New(sqlerr.DeadlockDetected, "deadlock detected").WithDetail("%s", strings.Join(lines, "\n"))
}

// RollbackTo releases what the transaction has locked since a moment.
func (l *Locker) RollbackTo(moment LockMark) {
	defer l.enter()()
	l.release(moment, lock.AnyKind)
	l.forget(moment)
}

func (l *Locker) release(moment LockMark, kinds lock.Kind) {
	if l.epoch != 0 && l.first != 0 && l.serial > moment.serial {
		l.send(context.Background(), LockCall{Verb: releaseLocks, Holding: true, Request: lock.Request{Serial: moment.serial + 1}, Kinds: kinds})
	}
}

func (l *Locker) forget(moment LockMark) {
	if l.serial > moment.serial {
		maps.DeleteFunc(l.singles, func(_ singleLock, serial int) bool { return serial > moment.serial })
	}
	if l.explicit > moment.serial {
		l.explicit, l.explicitLost = 0, false
	}
	if l.first > moment.serial || moment.serial == 0 {
		l.first, l.lapsed = 0, false
		clear(l.spans)
	}
}

// Release gives up the locks of some kinds, other than single ones, that have been taken since a moment.
func (l *Locker) Release(moment LockMark, kinds lock.Kind) {
	defer l.enter()()
	l.release(moment, kinds)
}

// TookNoRowsSince reports whether no row or key has been locked since a moment.
func (l *Locker) TookNoRowsSince(moment LockMark) bool {
	defer l.enter()()
	return l.lastRows <= moment.serial
}

// Close releases everything.
func (l *Locker) Close() {
	l.RollbackTo(LockMark{})
	l.UnlockAll()
}

// LockRelations takes a write's locks on objects of the catalog. It returns the record to move on to before relying on them.
func (l *Locker) LockRelations(ctx context.Context, locks []lock.Lock) (record uint64, _ error) {
	if !l.enabled() {
		return 0, nil
	}
	return l.acquire(ctx, permanentLocks(locks), acquisition{})
}

// TakeTurn keeps others from taking more of some tables' rows and keys, until it is released.
func (l *Locker) TakeTurn(ctx context.Context, tables []catalog.ID) error {
	var turns []lock.Lock
	for _, id := range tables {
		turns = append(turns, lock.Lock{Resource: lock.Resource{Kind: lock.Turn, Object: id}, Mode: lock.Exclusive})
	}
	_, err := l.LockRelations(ctx, turns)
	return err
}

func permanentLocks(locks []lock.Lock) []lock.Lock {
	return slices.DeleteFunc(slices.Clone(locks), func(l lock.Lock) bool { return isTemp(l.Object) })
}

// OnRelation returns the lock on an object of the catalog.
func OnRelation(id catalog.ID, mode lock.Mode) lock.Lock {
	return lock.Lock{Resource: lock.Resource{Kind: lock.Relation, Object: id}, Mode: mode}
}

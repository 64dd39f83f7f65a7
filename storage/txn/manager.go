// Package txn gives transactions over a store's catalog and rows, with snapshot isolation and optimistic concurrency control.
//
// A Manager keeps a process up with the commit log: it replays records into a state.Snapshot, writes records with group
// commit or forwards its commits to the leader (see package leader),
// and keeps a lease that names the oldest snapshot that is pinned here. It is safe for concurrent use.
//
// A Txn is a base snapshot and a list of changes of its own; its working snapshot is the one with the other applied.
// To commit, its changes are rebased onto the newest snapshot and written in the next record.
// If they conflict with what was committed meanwhile, it fails with 40001. Appends never conflict with each other.
//
// Locks come on top of that. A session's Locker takes them from the leader, so that a write waits where it would have conflicted.
package txn

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/sequence"
	"github.com/shoaldb/shoal/storage/state"
)

// DefaultDatabase is the one that a new store has.
const DefaultDatabase = state.DefaultDatabase

// storeTimeout bounds work on the store that no statement can cancel.
const storeTimeout = 2 * time.Minute

// Manager is one process's connection to a store.
type Manager struct {
	// Commits counts what this node has committed, and Conflicts what it could not for another's commit.
	Commits, Conflicts atomic.Int64
	// BeforeFreeingSpace, if set before the first transaction, is called ahead of each commit that may let clean-up delete files.
	BeforeFreeingSpace func()

	store object.Store
	log   *commitlog.Log[state.Transaction, state.Checkpoint]
	// head is the newest snapshot that this node knows of.
	head atomic.Pointer[state.Snapshot]
	// recalled is the past snapshot that was last asked for. A session tends to ask again.
	recalled atomic.Pointer[state.Snapshot]
	tempIDs  atomic.Uint32
	lease    *lease
	probes   prober
	queue    commitQueue
	loss     lossWatch
	// outdated has the holders of the leases that kept the format from rising, when that was last tried.
	outdated atomic.Pointer[[]string]
	// cluster is nil until Join.
	cluster atomic.Pointer[cluster]
	// pause is how long to wait before the next record, so that another process can write one.
	pause atomic.Int64
	// account is nil until ChargeTo. charged is what it counts for head.
	account *memory.Account
	charged atomic.Int64
	// alive ends with Close.
	alive     context.Context
	end       context.CancelFunc
	sequences *sequence.Allocator
	locks     lockService
	// owners has the ids under which this node's sessions hold locks. lastOwner is the last that was given out.
	owners    sync.Map
	lastOwner atomic.Uint64

	// One goroutine at a time applies new records, one writes a record, and one reserves ids.
	reading, writing, reserving mutex
	// lastWritten is the node's own last record. It and its time belong to whoever is writing.
	lastWritten   uint64
	lastWrittenAt time.Time
	// The ids in [nextID, endID) are this node's. They belong to whoever is reserving.
	nextID, endID catalog.ID

	mu             sync.Mutex
	lastCheckpoint commitlog.Entry
	// checkpointedDefinitions is the Definitions of the last checkpoint begun here, and checkpointing counts those not yet written.
	checkpointedDefinitions int64
	checkpointing           atomic.Int32
	// pausedFor is the head at the last pause. Earlier requests for one have been met.
	pausedFor  uint64
	background sync.WaitGroup
}

// mutex is a lock that can be waited for in a select.
type mutex chan struct{}

func (l mutex) lock(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l mutex) unlock() { <-l }

// Open reads a store's state, or creates it if the store is empty.
func Open(ctx context.Context, store object.Store) (*Manager, error) {
	log, err := commitlog.Open[state.Transaction, state.Checkpoint](ctx, store, envelope.NewestFormat)
	if err != nil {
		return nil, err
	}
	m := &Manager{store: store, log: log, lease: newLease(), reading: make(mutex, 1), writing: make(mutex, 1), reserving: make(mutex, 1)}
	m.sequences = sequence.NewAllocator(m)
	s, err := m.skipAhead(ctx, state.Empty(), math.MaxUint64)
	if err != nil {
		return nil, err
	}
	s, err = m.replay(ctx, s, math.MaxUint64)
	if err == nil {
		err = m.survey(ctx, s, true)
	}
	if err == nil && s.Number == 0 {
		err = m.initialize(ctx)
		if err == nil {
			s, err = m.replayTo(ctx, s, 1)
		}
	}
	if err != nil {
		return nil, err
	}
	m.head.Store(s)
	m.alive, m.end = context.WithCancel(context.Background())
	return m, nil
}

func (m *Manager) initialize(ctx context.Context) error {
	first := state.Genesis(envelope.NewestFormat)
	err := m.log.Append(ctx, envelope.NewestFormat, &state.Record{Number: 1, Time: timeAfter(time.Time{}), Transactions: []state.Transaction{first}})
	if errors.Is(err, commitlog.ErrTaken) {
		return nil
	}
	return err
}

// Head returns the newest snapshot that this node knows of. It makes no request.
func (m *Manager) Head() *state.Snapshot { return m.head.Load() }

// Store returns the store that the manager has opened.
func (m *Manager) Store() object.Store { return m.store }

// StoreID returns a string that tells this store from every other.
func (m *Manager) StoreID() string { return m.log.StoreID }

// Close waits for the work that commits have started in the background, and gives up the lease.
func (m *Manager) Close() {
	m.mu.Lock()
	m.end()
	m.mu.Unlock()
	m.background.Wait()
	m.withdrawLease()
}

// inBackground starts work that only saves time or space, so that its failure is just logged.
func (m *Manager) inBackground(what string, work func(ctx context.Context) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.alive.Err() != nil {
		return
	}
	m.background.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		defer cancel()
		err := func() (err error) {
			defer sqlerr.Recover(&err)
			return work(ctx)
		}()
		if err != nil {
			slog.Warn(what+" failed", "error", err)
		}
	})
}

// newID returns an id that no node will use again, even if this transaction does not commit.
func (m *Manager) newID(ctx context.Context) (catalog.ID, error) {
	if err := m.reserving.lock(ctx); err != nil {
		return 0, err
	}
	defer m.reserving.unlock()
	if m.nextID == m.endID {
		r := &request{Transaction: state.Transaction{Summary: "reserve object ids"}, proposal: state.Proposal{Changes: []state.Change{{ReserveBelow: math.MaxUint32}}}}
		if err := m.commit(ctx, r); sqlerr.Is(err, sqlerr.TransactionResolutionUnknown) {
			// The caller's own outcome is in no doubt.
			return 0, sqlerr.New(sqlerr.IOError, "could not reserve object ids").WithDetail("%s", sqlerr.From(err).Detail)
		} else if err != nil {
			return 0, err
		}
		m.endID = r.reserved
		m.nextID = m.endID - state.IDsPerReservation
	}
	m.nextID++
	return m.nextID - 1, nil
}

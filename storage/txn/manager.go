// Package txn gives transactions over a store's catalog and rows.
//
// The state of the store is a snapshot: the result of applying the commit log's
// changes in order. A transaction is a snapshot and a list of changes of its own,
// which it sees applied on top. It takes no locks. To commit, its changes are applied
// to the newest snapshot instead, and written as the next record if they still hold;
// if they do not, it fails with 40001. Appends never conflict with each other.
//
// A node has one Manager, which is safe for concurrent use.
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
)

// What a new store has. The schema's id is the one that PostgreSQL gives it.
const (
	DefaultDatabase   = "shoal"
	defaultDatabaseID = firstUserID - 1
	defaultSchema     = "public"
	defaultSchemaID   = 2200
)

// storeTimeout bounds work on the store that no statement can cancel.
const storeTimeout = 2 * time.Minute

type record = commitlog.Record[transaction]

// Manager is one node's view of a store.
type Manager struct {
	// Commits counts what this node has committed, and Conflicts what it could not for another's commit.
	Commits, Conflicts atomic.Int64

	store object.Store
	log   *commitlog.Log[transaction, checkpoint]
	// head is the newest snapshot that this node knows of.
	head atomic.Pointer[snapshot]
	// recalled is the past snapshot that was last asked for. A session tends to ask again.
	recalled atomic.Pointer[snapshot]
	tempIDs  atomic.Uint32
	lease    *lease
	loss     lossWatch
	// account is nil until ChargeTo. charged is what it counts for head.
	account *memory.Account
	charged atomic.Int64
	// alive ends with Close.
	alive context.Context
	end   context.CancelFunc
	// stocks has a *stock for the id of each sequence that has been used here.
	stocks sync.Map

	// One goroutine at a time reads new records, one writes a record, and one reserves ids.
	reading, writing, reserving turn
	// The ids in [nextID, endID) are this node's. They belong to whoever is reserving.
	nextID, endID catalog.ID

	mu             sync.Mutex
	waiting        []*request
	lastCheckpoint commitlog.Entry
	background     sync.WaitGroup
}

// turn is a mutex that can be waited for in a select.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turn) release() { <-t }

// Open reads a store's state, or creates it if the store is empty.
func Open(ctx context.Context, store object.Store) (*Manager, error) {
	log, err := commitlog.Open[transaction, checkpoint](ctx, store)
	if err != nil {
		return nil, err
	}
	m := &Manager{store: store, log: log, lease: newLease(), reading: make(turn, 1), writing: make(turn, 1), reserving: make(turn, 1)}
	s, err := m.skipAhead(ctx, emptySnapshot(), math.MaxUint64)
	if err != nil {
		return nil, err
	}
	if s, err = m.replay(ctx, s, math.MaxUint64); err == nil {
		err = m.survey(ctx, s, true)
	}
	if err == nil && s.number == 0 {
		if err = m.initialize(ctx); err == nil {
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
	first := transaction{Summary: "create the store", Changes: []change{
		{Create: &definition{ID: defaultDatabaseID, Kind: kindDatabase, Name: DefaultDatabase}},
		{Create: &definition{ID: defaultSchemaID, Kind: kindSchema, Parent: defaultDatabaseID, Name: defaultSchema}},
	}}
	err := m.log.Append(ctx, &record{Number: 1, Time: timeAfter(time.Time{}), Transactions: []transaction{first}})
	if errors.Is(err, commitlog.ErrTaken) {
		return nil
	}
	return err
}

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

// latest returns a snapshot with every commit that any node had acknowledged when it
// was called. If there are none that this node has not seen, that takes one request.
func (m *Manager) latest(ctx context.Context) (*snapshot, error) {
	s, err := m.catchUp(ctx)
	if err == nil {
		err = m.checkEnd(ctx, s, beforeReading)
	}
	return s, err
}

// catchUp reads on to the first absent record.
func (m *Manager) catchUp(ctx context.Context) (*snapshot, error) {
	s := m.head.Load()
	if m.loss.found.Load() {
		// The records after a loss may not follow from the snapshot.
		if err := m.checkEnd(ctx, s, beforeReading); err != nil {
			return nil, err
		}
	}
	next, err := m.log.Read(ctx, s.number+1)
	if next == nil {
		return s, err
	}
	if err := m.reading.take(ctx); err != nil {
		return nil, err
	}
	defer m.reading.release()
	if s = m.head.Load(); s.number < next.Number && !next.IsTombstone() {
		s, err = s.after(next)
	}
	for err == nil {
		last := s.number + checkpointInterval
		if s, err = m.replay(ctx, s, last); err == nil && s.number < last {
			m.publish(s)
			return s, nil
		} else if err == nil {
			m.publish(s)
			s, err = m.skipAhead(ctx, s, math.MaxUint64)
		}
	}
	return nil, err
}

func (m *Manager) publish(s *snapshot) {
	for head := m.head.Load(); head.number < s.number && !m.head.CompareAndSwap(head, s); {
		head = m.head.Load()
	}
	m.chargeHead()
}

var errBuried = errors.New("the record is a tombstone")

// replay applies the records that follow s, up to last or the end of the log. Where
// they are tombstones it takes a checkpoint, and if that has to be one beyond last, so is the result.
func (m *Manager) replay(ctx context.Context, s *snapshot, last uint64) (*snapshot, error) {
	for stuck := 0; ; {
		var wanted uint64
		err := m.log.Scan(ctx, s.number+1, last, func(r *record) (err error) {
			if wanted = r.Checkpoint; r.IsTombstone() {
				return errBuried
			}
			s, err = s.after(r)
			return err
		})
		if !errors.Is(err, errBuried) {
			return s, err
		}
		// Clean-up may replace a checkpoint between its being listed and read, so there are several tries.
		reached := s.number
		if s, err = m.skipAhead(ctx, s, []uint64{last, math.MaxUint64}[min(stuck, 1)]); err != nil {
			return nil, err
		} else if s.number > reached {
			stuck = 0
		} else if stuck++; stuck == 4 {
			return nil, envelope.Damaged(commitlog.CheckpointName(wanted), "It cannot be read, and the records before it are no longer kept.")
		}
	}
}

// replayTo is replay where the log is known to reach last.
func (m *Manager) replayTo(ctx context.Context, s *snapshot, last uint64) (*snapshot, error) {
	s, err := m.replay(ctx, s, last)
	if err == nil && s.number < last {
		return nil, envelope.Missing(commitlog.Name(s.number + 1))
	}
	return s, err
}

func (s *snapshot) after(r *record) (_ *snapshot, err error) {
	defer blameObject(commitlog.Name(r.Number), &err)
	next := s.draft()
	next.number, next.time = r.Number, r.Time
	for _, t := range r.Transactions {
		for _, c := range t.Changes {
			if err := next.apply(c); sqlerr.Is(err, sqlerr.FeatureNotSupported) {
				return nil, err
			} else if err != nil {
				return nil, envelope.Damaged(commitlog.Name(r.Number), "It does not follow from the records before it: %s.", err)
			}
		}
	}
	return next, nil
}

// blameObject, when deferred, names the object whose contents made no sense to the code that trusted them.
func blameObject(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = envelope.Damaged(name, "Its contents are inconsistent: %v.", cause)
	}
}

// newID returns an id that no node will use again, even if this transaction does not commit.
func (m *Manager) newID(ctx context.Context) (catalog.ID, error) {
	if err := m.reserving.take(ctx); err != nil {
		return 0, err
	}
	defer m.reserving.release()
	if m.nextID == m.endID {
		r := &request{transaction: transaction{Summary: "reserve object ids"}, wanted: []change{{ReserveBelow: math.MaxUint32}}}
		if err := m.commit(ctx, r); sqlerr.Is(err, sqlerr.TransactionResolutionUnknown) {
			// The caller's own outcome is in no doubt.
			return 0, sqlerr.New(sqlerr.IOError, "could not reserve object ids").WithDetail("%s", sqlerr.From(err).Detail)
		} else if err != nil {
			return 0, err
		}
		m.endID = r.Changes[0].ReserveBelow
		m.nextID = m.endID - idsPerReservation
	}
	m.nextID++
	return m.nextID - 1, nil
}

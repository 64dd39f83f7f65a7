package txn

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/state"
)

const (
	leaseFolder = "leases/"
	// formatSuffix and a number end a lease's name, and say which format its process reads. Without them that is 1.
	// The format is not in the content, because a process of format 1 reads every lease and refuses an unknown field.
	formatSuffix = ".format"
	// A lease lasts as long as history does, within these bounds, and is renewed four times as often.
	shortestLease = 20 * time.Second
	longestLease  = 5 * time.Minute
	// An idle node reads the log, so that its lease can move on, at a quarter of history_retention and twice a renewal.
	// It looks at the clock every leaseTick, and in a directory, where requests are free, reads at least every slowestCheck.
	leaseTick    = 250 * time.Millisecond
	slowestCheck = 10 * time.Second
	// A pause is as many round trips as a process takes to learn that it lost a race, catch up and try again, and a few more.
	pauseTrips, longestPause = 10, time.Second
)

// storedLease is what one process needs clean-up to spare.
type storedLease struct {
	Holder string `json:"holder"`
	// Oldest is the first snapshot that it may read, or write files from. Temp, unless 0, is that for temporary tables.
	Oldest uint64 `json:"oldest"`
	Temp   uint64 `json:"temp,omitempty"`
	// Seconds is how long it outlasts its last writing, by the store's clock.
	Seconds int64 `json:"seconds"`
	// Outrun, from format 2, is the last record that the process knew when it last kept losing the race for the next.
	Outrun uint64 `json:"outrun,omitempty"`
}

// pin keeps a snapshot readable, and those after it, and the files that are written from them.
type pin struct {
	number uint64
	// temp is set if it keeps only the files of temporary tables.
	temp bool
}

// lease is a manager's pins. What it has stored also covers every snapshot that has yet to be taken, so taking one writes nothing.
type lease struct {
	name string

	mu     sync.Mutex
	holder string
	pins   map[*pin]struct{}
	outrun uint64

	// The rest belongs to whoever is renewing.
	renewing mutex
	stored   storedLease
	storedAt time.Time
}

func newLease() *lease {
	return &lease{name: fmt.Sprint(leaseFolder, rand.Text(), formatSuffix, envelope.NewestFormat), pins: map[*pin]struct{}{}, renewing: make(mutex, 1)}
}

func (l *lease) take(p *pin) *pin {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pins[p] = struct{}{}
	return p
}

func (l *lease) release(p *pin) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.pins, p)
}

// move returns the number that p had.
func (l *lease) move(p *pin, to func(number uint64) uint64) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	was := p.number
	p.number = to(was)
	return was
}

func (l *lease) numberOf(p *pin) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return p.number
}

// pinLatest is Latest, with a pin. That is taken first, so that no renewal can pass the snapshot in between.
func (m *Manager) pinLatest(ctx context.Context) (*state.Snapshot, *pin, error) {
	p := m.lease.take(&pin{number: m.Head().Number})
	s, err := m.Latest(ctx)
	if err != nil {
		m.lease.release(p)
		return nil, nil, err
	}
	m.lease.move(p, func(uint64) uint64 { return s.Number })
	return s, p, nil
}

// Pins returns how many transactions, and sessions with temporary files, have a snapshot pinned.
func (m *Manager) Pins() int {
	m.lease.mu.Lock()
	defer m.lease.mu.Unlock()
	return len(m.lease.pins)
}

func (m *Manager) wantedLease() storedLease {
	life := min(max(m.Retention(), shortestLease), longestLease)
	m.lease.mu.Lock()
	defer m.lease.mu.Unlock()
	wanted := storedLease{Holder: m.lease.holder, Oldest: m.Head().Number, Seconds: int64(life.Seconds()), Outrun: m.lease.outrun}
	for p := range m.lease.pins {
		if !p.temp {
			wanted.Oldest = min(wanted.Oldest, p.number)
		} else if wanted.Temp == 0 || p.number < wanted.Temp {
			wanted.Temp = p.number
		}
	}
	return wanted
}

// RenewLease writes the lease if it has changed, or is getting old.
func (m *Manager) RenewLease(ctx context.Context) error {
	l := m.lease
	if err := l.renewing.lock(ctx); err != nil {
		return err
	}
	defer l.renewing.unlock()
	wanted, now := m.wantedLease(), time.Now()
	if wanted == l.stored && now.Sub(l.storedAt) < wanted.life()/4 {
		return nil
	}
	// A write that fails may still have happened, so nothing is known until one succeeds.
	l.stored, l.storedAt = storedLease{}, now
	sealed, err := envelope.Seal(envelope.Lease, &wanted)
	if err == nil {
		err = m.store.Put(ctx, l.name, sealed)
	}
	if err == nil {
		l.stored = wanted
	}
	return err
}

func (l storedLease) life() time.Duration { return time.Duration(l.Seconds) * time.Second }

// KeepLease has every node's clean-up spare what this manager's transactions need, until Close.
// A store that cannot be written to can still be read, so failures are only logged.
func (m *Manager) KeepLease(ctx context.Context, holder string, logger *slog.Logger) {
	m.lease.mu.Lock()
	m.lease.holder = holder
	m.lease.mu.Unlock()
	failing := false
	renew := func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, shortestLease)
		defer cancel()
		s, err := m.Latest(ctx)
		if err == nil {
			err = m.checkEnd(ctx, s, whileIdle)
		}
		err = errors.Join(err, m.RenewLease(ctx))
		if err != nil && !failing && m.alive.Err() == nil {
			logger.Warn("cannot renew the lease on snapshots", "error", err)
		}
		failing = err != nil
	}
	renew(ctx)
	m.background.Go(func() {
		ticks := time.NewTicker(leaseTick)
		defer ticks.Stop()
		for last := time.Now(); ; {
			select {
			case <-m.alive.Done():
				return
			case <-ticks.C:
			}
			if time.Since(last) >= m.idleInterval() {
				last = time.Now()
				renew(m.alive)
			}
		}
	})
}

func (m *Manager) idleInterval() time.Duration {
	interval := min(m.Retention()/4, m.wantedLease().life()/8)
	if _, isDirectory := m.log.Changed(); isDirectory {
		return min(interval, slowestCheck)
	}
	return interval
}

func (m *Manager) withdrawLease() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if m.lease.renewing.lock(ctx) != nil {
		return
	}
	defer m.lease.renewing.unlock()
	if !m.lease.storedAt.IsZero() {
		_ = m.store.Delete(ctx, m.lease.name) // it expires anyway
		m.lease.stored, m.lease.storedAt = storedLease{}, time.Time{}
	}
}

// Leased returns the first snapshot that any process needs, and the first that may have written a temporary file that is in use.
func (m *Manager) Leased(ctx context.Context) (oldest, temp uint64, err error) {
	leases, err := m.liveLeases(ctx)
	if err != nil {
		return 0, 0, err
	}
	oldest, temp = math.MaxUint64, math.MaxUint64
	for _, l := range leases {
		oldest, temp = min(oldest, l.Oldest), min(temp, l.Oldest, cmp.Or(l.Temp, l.Oldest))
	}
	return oldest, temp, nil
}

// liveLeases returns the lease of every process, this one too, by name. It deletes those that have expired.
func (m *Manager) liveLeases(ctx context.Context) (map[string]*storedLease, error) {
	if err := m.RenewLease(ctx); err != nil {
		return nil, err
	}
	listed, err := m.store.List(ctx, leaseFolder, "")
	if err != nil {
		return nil, err
	}
	own := slices.IndexFunc(listed, func(info object.Info) bool { return info.Name == m.lease.name })
	if own < 0 {
		return nil, errors.New("this node's lease has expired")
	}
	live := map[string]*storedLease{}
	for _, info := range listed {
		age := listed[own].Modified.Sub(info.Modified)
		l, err := m.readLease(ctx, info.Name)
		switch {
		case errors.Is(err, object.ErrNotFound):
		case age > longestLease || err == nil && age > l.life():
			_ = m.store.Delete(ctx, info.Name) // or the next round will
		case err != nil:
			return nil, err
		default:
			live[info.Name] = l
		}
	}
	return live, nil
}

// formatOfLease returns the newest format that the process of a lease can read.
func formatOfLease(name string) int {
	_, suffix, _ := strings.Cut(name, formatSuffix)
	format, _ := strconv.Atoi(suffix)
	return max(format, envelope.OldestFormat)
}

func (m *Manager) readLease(ctx context.Context, name string) (*storedLease, error) {
	sealed, err := m.store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	return envelope.Open[storedLease](envelope.Lease, name, sealed)
}

// PinUntilClose is Latest for a snapshot that stays readable for as long as the manager is open.
func (m *Manager) PinUntilClose(ctx context.Context) (*state.Snapshot, error) {
	s, _, err := m.pinLatest(ctx)
	return s, err
}

// askForPause asks, in the lease, the process that keeps winning the race for the next record to let this one write.
// A leader that writes back to back would otherwise never lose to a node that cannot reach it. It reads the leases in its survey.
func (m *Manager) askForPause() {
	if _, isDirectory := m.log.Changed(); isDirectory || m.Format() < leaderFormat {
		return
	}
	m.lease.mu.Lock()
	m.lease.outrun = m.Head().Number
	m.lease.mu.Unlock()
	m.inBackground("asking for a pause", m.RenewLease)
}

// considerPause is given the Outrun of another process's lease, and how long the store took to list the leases.
func (m *Manager) considerPause(outrun uint64, trip time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if outrun > m.pausedFor {
		m.pausedFor = m.Head().Number
		m.pause.Store(int64(min(pauseTrips*trip, longestPause)))
	}
}

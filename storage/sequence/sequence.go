// Package sequence gives out the values of sequences, by hi/lo allocation.
//
// A node reserves a range of a sequence's values with a commit of its own, and gives them out from
// memory. So no value is given twice, whatever crashes or rolls back, and most cost no request.
// Values rise across nodes, unless CACHE is above 1: a node drops its range once another has reserved a later one.
// To keep that rare, package txn has every node draw from the leader's range.
//
// A transaction that creates or restarts a sequence has it to itself until it commits. It takes values by changing
// the counter in its own change, which the log then gets as it stands. A temporary sequence is always so.
package sequence

import (
	"context"
	"sync"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/state"
)

const (
	// A node's ranges grow from the first size to the second while it uses each up within a rangeLifetime.
	minRange, maxRange = 32, 1 << 20
	rangeLifetime      = time.Second
	// rangeShare leaves values for other nodes near a sequence's end: a range has at most one in so many of those left.
	rangeShare = 64
)

// Log is the commit log, as far as sequences need it.
type Log interface {
	// Head returns the newest snapshot that the node knows of.
	Head() *state.Snapshot
	// Propose commits changes in no transaction.
	Propose(ctx context.Context, summary string, p state.Proposal) (*state.Snapshot, error)
}

// Allocator has one node's ranges of every sequence. It is safe for concurrent use.
type Allocator struct {
	log Log
	// ranges has a *cachedRange for the id of each sequence that has been used here.
	ranges sync.Map
}

// NewAllocator returns an allocator that has reserved nothing.
func NewAllocator(log Log) *Allocator { return &Allocator{log: log} }

// cachedRange is the values of one sequence that a node has reserved.
type cachedRange struct {
	// busy is full while the range is in use. It also guards a counter that is private.
	busy chan struct{}
	// reserved is the counter as the node's last range left it. Of that range, left values follow at.
	reserved state.Counter
	at       catalog.Position
	left     int64
	size     int64
	taken    time.Time
}

// Sequence is a sequence that one caller has locked on its node.
type Sequence struct {
	*cachedRange
	log Log
	// entry is the sequence as the caller's transaction sees it.
	entry *state.Entry
	// private is set if no other transaction can draw from it.
	private bool
}

// Lock returns a sequence as a transaction sees it. committed is its entry in that transaction's base snapshot, or nil.
func (a *Allocator) Lock(e, committed *state.Entry) *Sequence {
	cached, found := a.ranges.Load(e.ID)
	if !found {
		cached, _ = a.ranges.LoadOrStore(e.ID, &cachedRange{busy: make(chan struct{}, 1)})
	}
	d := &Sequence{cachedRange: cached.(*cachedRange), log: a.log, entry: e, private: IsPrivate(e, committed)}
	d.busy <- struct{}{}
	return d
}

// IsPrivate reports whether no other transaction can draw from a sequence. Its arguments are those of Lock.
func IsPrivate(e, committed *state.Entry) bool {
	return committed == nil || committed.Counter != e.Counter
}

// Unlock ends the use of d.
func (d *Sequence) Unlock() { <-d.busy }

// current returns the newest entry that the node knows of, after dropping a range that is void.
func (d *Sequence) current() (*state.Entry, *state.Snapshot, error) {
	if d.private {
		return d.entry, nil, nil
	}
	head := d.log.Head()
	e := head.Get(d.entry.ID)
	if e == nil {
		return nil, nil, state.ErrGone(d.entry.ID)
	} else if e.Counter.Epoch != d.reserved.Epoch || e.Series.Cache <= 1 && *e.Counter != d.reserved {
		d.left = 0
	}
	return e, head, nil
}

// move replaces the counter with one that is worked out from it, durably unless it is private.
func (d *Sequence) move(ctx context.Context, next func(*catalog.Sequence, state.Counter) (*state.Counter, error)) error {
	for {
		e, head, err := d.current()
		if err != nil {
			return err
		}
		moved, err := next(e.Relation.(*catalog.Sequence), *e.Counter)
		if err != nil || *moved == *e.Counter {
			return err
		} else if d.private {
			*e.Counter = *moved
			return nil
		}
		_, err = d.log.Propose(ctx, "advance "+e.Label(), state.Proposal{Seen: head.Number, Changes: []state.Change{{Advance: moved, From: e.Counter}}})
		switch {
		case sqlerr.Is(err, sqlerr.TransactionResolutionUnknown):
			// The caller's own outcome is in no doubt.
			return sqlerr.New(sqlerr.IOError, "could not advance %s", e.Label()).WithDetail("%s", sqlerr.From(err).Detail)
		case !sqlerr.Is(err, sqlerr.SerializationFailure):
			return err
		}
	}
}

// reserve takes a range, which has fewer values than are needed only at the sequence's end. It returns the step between them.
func (d *Sequence) reserve(ctx context.Context, needed int64) (first, count, increment int64, err error) {
	d.size = min(2*d.size, maxRange)
	if time.Since(d.taken) > rangeLifetime {
		d.size = minRange
	}
	var reserved state.Counter
	err = d.move(ctx, func(s *catalog.Sequence, c state.Counter) (*state.Counter, error) {
		next, remaining, err := s.Ahead(c.Position)
		first, count, increment = next, min(needed, remaining), s.Increment
		if !d.private {
			count = max(count, min(max(d.size, s.Cache), remaining/rangeShare))
		}
		c.Position = catalog.Position{Last: first + (count-1)*increment, Called: true}
		reserved = c
		return &c, err
	})
	if err == nil && !d.private {
		d.reserved, d.taken = reserved, time.Now()
	}
	return first, count, increment, err
}

// Run is values that are evenly spaced.
type Run struct{ First, Step, Count int64 }

// Next returns at least one of a sequence's next values, and at most so many. No rollback gives them back.
func (d *Sequence) Next(ctx context.Context, wanted int64) (Run, error) {
	e, _, err := d.current()
	if err != nil {
		return Run{}, err
	}
	next, count, increment := d.at.Last+e.Series.Increment, d.left, e.Series.Increment
	if count == 0 || d.private {
		if next, count, increment, err = d.reserve(ctx, wanted); err != nil {
			return Run{}, err
		}
	}
	used := min(count, wanted)
	if !d.private {
		d.at, d.left = catalog.Position{Last: next + (used-1)*increment, Called: true}, count-used
	}
	return Run{next, increment, used}, nil
}

// position leaves out what the node has not used of its range, if no other has been taken since.
func (d *Sequence) position(c state.Counter) catalog.Position {
	if !d.private && d.left > 0 && c == d.reserved {
		return d.at
	}
	return c.Position
}

// Position returns a position of a sequence beyond which no node has given out a value.
func (d *Sequence) Position() catalog.Position {
	e, _, err := d.current()
	if err != nil { // it has been dropped since the snapshot
		e = d.entry
	}
	return d.position(*e.Counter)
}

// SetPosition is setval, which no rollback undoes.
func (d *Sequence) SetPosition(ctx context.Context, position catalog.Position) error {
	return d.move(ctx, func(s *catalog.Sequence, c state.Counter) (*state.Counter, error) {
		if position.Last < s.Min || position.Last > s.Max {
			return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`, position.Last, s.Name.Name, s.Min, s.Max)
		}
		return c.SetTo(position), nil
	})
}

// GiveBack returns the rest of the node's range, if no other has been taken since.
func (d *Sequence) GiveBack(ctx context.Context) (counter state.Counter, err error) {
	err = d.move(ctx, func(_ *catalog.Sequence, c state.Counter) (*state.Counter, error) {
		c.Position = d.position(c)
		counter = c
		return &c, nil
	})
	if !d.private {
		d.left = 0
	}
	return counter, err
}

// Restart returns the change that has the sequence go on from a value, or if that is nil, from where it stands.
func (d *Sequence) Restart(ctx context.Context, value *int64) (state.Change, error) {
	from, err := d.GiveBack(ctx) // or the rest of the range would be a gap
	if err != nil {
		return state.Change{}, err
	}
	c := state.Change{Advance: from.SetTo(from.Position)}
	if value != nil {
		c.Advance.Position = catalog.Position{Last: *value}
	} else if !d.private {
		c.From = &from
	}
	e := d.entry
	if last := c.Advance.Last; last < e.Series.Min {
		return c, sqlerr.New(sqlerr.InvalidParameterValue, "RESTART value (%d) cannot be less than MINVALUE (%d)", last, e.Series.Min)
	} else if last > e.Series.Max {
		return c, sqlerr.New(sqlerr.InvalidParameterValue, "RESTART value (%d) cannot be greater than MAXVALUE (%d)", last, e.Series.Max)
	}
	return c, nil
}

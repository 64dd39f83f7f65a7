package txn

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// A node reserves a range of a sequence's values with a commit of its own, and gives them out from
// memory. So no value is given twice, whatever crashes or rolls back, and most cost no request.
//
// A transaction that creates or restarts a sequence has it to itself until it commits. It draws by changing
// the counter in its own step, which the log then gets as it stands. A temporary sequence is always so.

const (
	// A node's ranges grow from the first size to the second while it uses each up within a rangeLifetime.
	minRange, maxRange = 32, 1 << 20
	rangeLifetime      = time.Second
	// rangeShare leaves values for other nodes near a sequence's end: a range has at most one in so many of those left.
	rangeShare = 64
)

// counter says how far a sequence's values are taken.
type counter struct {
	Sequence catalog.ID `json:"sequence"`
	catalog.Position
	// Epoch changes when the position is set, which voids the ranges that nodes hold.
	Epoch int64 `json:"epoch,omitempty"`
}

func (c counter) setTo(position catalog.Position) *counter {
	return &counter{c.Sequence, position, rand.Int64N(1 << 53)}
}

func (s *snapshot) advance(c *counter) error {
	if e := s.get(c.Sequence); e == nil || e.Kind != kindSequence {
		return errGone(c.Sequence)
	}
	s.edit(c.Sequence, func(e *entry) { e.counter, e.Advanced = c, s.number })
	return nil
}

// checkAdvance fails if a change was worked out from a counter that has moved since.
func (b *rebase) checkAdvance(c change) error {
	if e := b.theirs.get(c.Advance.Sequence); e != nil && c.from != nil && e.Advanced > b.seen && *e.counter != *c.from {
		return errConflict("It advanced %s.", e.label())
	}
	return b.unchanged(false, c.Advance.Sequence)
}

// stock is what a node holds of one sequence. Its lock also guards a counter that is private.
type stock struct {
	sync.Mutex
	// reserved is the counter as the node's last range left it. Of that range, left values follow at.
	reserved counter
	at       catalog.Position
	left     int64
	size     int64
	taken    time.Time
}

// drawer is a sequence as one transaction reaches it, with its stock locked.
type drawer struct {
	*stock
	manager *Manager
	id      catalog.ID
	// private is the sequence's entry if no other transaction can draw from it.
	private *entry
}

func (t *Txn) drawer(id catalog.ID) (*drawer, error) {
	e, committed := t.read().get(id), t.base.get(id)
	if t.ByID(id) == nil {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "relation with OID %d does not exist", id)
	} else if e.counter == nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, e.Name)
	}
	held, _ := t.manager.stocks.LoadOrStore(id, &stock{})
	d := &drawer{stock: held.(*stock), manager: t.manager, id: id}
	if committed == nil || committed.counter != e.counter {
		d.private = e
	}
	d.Lock()
	return d, nil
}

// current returns the newest entry that the node knows of, after dropping a range that is void.
func (d *drawer) current() (*entry, *snapshot, error) {
	if d.private != nil {
		return d.private, nil, nil
	}
	head := d.manager.head.Load()
	e := head.get(d.id)
	if e == nil {
		return nil, nil, errGone(d.id)
	} else if e.counter.Epoch != d.reserved.Epoch {
		d.left = 0
	}
	return e, head, nil
}

// move replaces the counter with one that is worked out from it, durably unless it is private.
func (d *drawer) move(ctx context.Context, next func(*catalog.Sequence, counter) (*counter, error)) error {
	for {
		e, head, err := d.current()
		if err != nil {
			return err
		}
		moved, err := next(e.relation.(*catalog.Sequence), *e.counter)
		if err != nil || *moved == *e.counter {
			return err
		} else if d.private != nil {
			*e.counter = *moved
			return nil
		}
		r := &request{transaction: transaction{Summary: "advance " + e.label()}, seen: head.number, wanted: []change{{Advance: moved, from: e.counter}}}
		switch err := d.manager.commit(ctx, r); {
		case sqlerr.Is(err, sqlerr.TransactionResolutionUnknown):
			// The caller's own outcome is in no doubt.
			return sqlerr.New(sqlerr.IOError, "could not advance %s", e.label()).WithDetail("%s", sqlerr.From(err).Detail)
		case !sqlerr.Is(err, sqlerr.SerializationFailure):
			return err
		}
	}
}

// reserve takes a range, which has fewer values than are needed only at the sequence's end. It returns the step between them.
func (d *drawer) reserve(ctx context.Context, needed int64) (first, count, increment int64, err error) {
	if d.size = min(2*d.size, maxRange); time.Since(d.taken) > rangeLifetime {
		d.size = minRange
	}
	var reserved counter
	err = d.move(ctx, func(s *catalog.Sequence, c counter) (*counter, error) {
		next, remaining, err := s.Ahead(c.Position)
		first, count, increment = next, min(needed, remaining), s.Increment
		if d.private == nil {
			count = max(count, min(max(d.size, s.Cache), remaining/rangeShare))
		}
		c.Position = catalog.Position{Last: first + (count-1)*increment, Called: true}
		reserved = c
		return &c, err
	})
	if err == nil && d.private == nil {
		d.reserved, d.taken = reserved, time.Now()
	}
	return first, count, increment, err
}

// NextValues fills values with a sequence's next ones. No rollback gives them back.
func (t *Txn) NextValues(ctx context.Context, id catalog.ID, values []int64) error {
	d, err := t.drawer(id)
	if err != nil {
		return err
	}
	defer d.Unlock()
	for len(values) > 0 {
		e, _, err := d.current()
		if err != nil {
			return err
		}
		next, count, increment := d.at.Last+e.Series.Increment, d.left, e.Series.Increment
		if count == 0 || d.private != nil {
			if next, count, increment, err = d.reserve(ctx, int64(len(values))); err != nil {
				return err
			}
		}
		used := min(count, int64(len(values)))
		for i := range used {
			values[i] = next + i*increment
		}
		if d.private == nil {
			d.at, d.left = catalog.Position{Last: values[used-1], Called: true}, count-used
		}
		values = values[used:]
	}
	return nil
}

// position leaves out what the node has not used of its range, if no other has been taken since.
func (d *drawer) position(c counter) catalog.Position {
	if d.private == nil && d.left > 0 && c == d.reserved {
		return d.at
	}
	return c.Position
}

// Position returns a position of a sequence beyond which no node has given out a value.
func (t *Txn) Position(id catalog.ID) (catalog.Position, error) {
	d, err := t.drawer(id)
	if err != nil {
		return catalog.Position{}, err
	}
	defer d.Unlock()
	e, _, err := d.current()
	if err != nil { // it has been dropped since the snapshot
		e = t.view.get(id)
	}
	return d.position(*e.counter), nil
}

// SetPosition is setval, which no rollback undoes.
func (t *Txn) SetPosition(ctx context.Context, id catalog.ID, position catalog.Position) error {
	d, err := t.drawer(id)
	if err != nil {
		return err
	}
	defer d.Unlock()
	return d.move(ctx, func(s *catalog.Sequence, c counter) (*counter, error) {
		if position.Last < s.Min || position.Last > s.Max {
			return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`, position.Last, s.Name.Name, s.Min, s.Max)
		}
		return c.setTo(position), nil
	})
}

// Restart has a sequence go on from a value, or if that is nil, from where it stands. It must
// follow any change to the sequence's Series. Unlike SetPosition it is a part of the transaction.
func (t *Txn) Restart(ctx context.Context, id catalog.ID, value *int64) error {
	d, err := t.drawer(id)
	if err != nil {
		return err
	}
	defer d.Unlock()
	var from counter
	// The node gives back the rest of its range, or that would be a gap.
	err = d.move(ctx, func(_ *catalog.Sequence, c counter) (*counter, error) {
		if from = c; value == nil {
			from.Position = d.position(c)
		}
		return new(from), nil
	})
	if d.private == nil && value == nil {
		d.left = 0
	}
	if err != nil {
		return err
	}
	c := change{Advance: from.setTo(from.Position)}
	if value != nil {
		c.Advance.Position = catalog.Position{Last: *value}
	} else if d.private == nil {
		c.from = &from
	}
	e := t.view.get(id)
	if last := c.Advance.Last; last < e.Series.Min {
		return sqlerr.New(sqlerr.InvalidParameterValue, "RESTART value (%d) cannot be less than MINVALUE (%d)", last, e.Series.Min)
	} else if last > e.Series.Max {
		return sqlerr.New(sqlerr.InvalidParameterValue, "RESTART value (%d) cannot be greater than MAXVALUE (%d)", last, e.Series.Max)
	}
	return t.take(step{change: c, action: "alter " + e.label()})
}

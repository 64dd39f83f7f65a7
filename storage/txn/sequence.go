package txn

import (
	"context"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/leader"
	"github.com/shoaldb/shoal/storage/sequence"
)

func (t *Txn) lockSequence(id catalog.ID) (*sequence.Sequence, error) {
	e := t.read().Get(id)
	if t.ByID(id) == nil {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "relation with OID %d does not exist", id)
	} else if e.Counter == nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, e.Name)
	}
	return t.manager.sequences.Lock(e, t.base.Get(id)), nil
}

// Draw asks the leader for values from its range of a sequence, or with no Count, only for its position.
type Draw struct {
	// After is the last record that its sender had read.
	After    uint64
	Sequence catalog.ID
	Count    int64
	// GiveBack has it return the rest of its range.
	GiveBack bool
}

// Drawn is the answer. The zero one leaves the sender to reserve a range of its own, and to find out what is wrong.
type Drawn struct {
	Served   bool
	Values   sequence.Run
	Position catalog.Position
	Record   uint64
}

// ServeDraw answers another node, if this one leads.
func (m *Manager) ServeDraw(ctx context.Context, draw Draw) (drawn Drawn) {
	head, err := m.reach(ctx, draw.After)
	if err != nil || head.Term.Node != m.cluster.Load().name() || head.Get(draw.Sequence) == nil {
		return drawn
	}
	s := m.sequences.Lock(head.Get(draw.Sequence), head.Get(draw.Sequence))
	defer s.Unlock()
	if draw.GiveBack {
		_, err = s.GiveBack(ctx)
	} else if draw.Count > 0 {
		drawn.Values, err = s.Next(ctx, draw.Count)
	}
	drawn.Served, drawn.Position, drawn.Record = err == nil, s.Position(), m.Head().Number
	return drawn
}

// drawFromLeader is not Served unless another node leads, and keeps the sequence's one range.
func (t *Txn) drawFromLeader(ctx context.Context, draw Draw) Drawn {
	c, e := t.manager.ledCluster(), t.read().Get(draw.Sequence)
	if c == nil || t.ByID(draw.Sequence) == nil || e.Counter == nil || e.Series.Cache > 1 || sequence.IsPrivate(e, t.base.Get(e.ID)) {
		return Drawn{}
	}
	step := c.next(0)
	if step.Action != leader.Forward {
		return Drawn{}
	}
	call, cancel := context.WithTimeout(ctx, forwardTimeout)
	defer cancel()
	draw.After = t.manager.Head().Number
	drawn, err := c.peers.Draw(call, step.Term.Node, draw)
	if err != nil && ctx.Err() == nil {
		c.suspect(step.Term.Epoch)
	}
	return drawn
}

// NextValues fills values with a sequence's next ones. No rollback gives them back.
func (t *Txn) NextValues(ctx context.Context, id catalog.ID, values []int64) error {
	for len(values) > 0 {
		run, err := t.nextRun(ctx, id, int64(len(values)))
		if err != nil {
			return err
		}
		for i := range run.Count {
			values[i] = run.First + i*run.Step
		}
		values = values[run.Count:]
	}
	return nil
}

func (t *Txn) nextRun(ctx context.Context, id catalog.ID, wanted int64) (sequence.Run, error) {
	if drawn := t.drawFromLeader(ctx, Draw{Sequence: id, Count: wanted}); drawn.Served {
		return drawn.Values, nil
	}
	s, err := t.lockSequence(id)
	if err != nil {
		return sequence.Run{}, err
	}
	defer s.Unlock()
	return s.Next(ctx, wanted)
}

// Position returns a position of a sequence beyond which no node has given out a value.
func (t *Txn) Position(id catalog.ID) (catalog.Position, error) {
	if drawn := t.drawFromLeader(t.manager.alive, Draw{Sequence: id}); drawn.Served {
		return drawn.Position, nil
	}
	s, err := t.lockSequence(id)
	if err != nil {
		return catalog.Position{}, err
	}
	defer s.Unlock()
	return s.Position(), nil
}

// SetPosition is setval, which no rollback undoes.
func (t *Txn) SetPosition(ctx context.Context, id catalog.ID, position catalog.Position) error {
	s, err := t.lockSequence(id)
	if err != nil {
		return err
	}
	defer s.Unlock()
	return s.SetPosition(ctx, position)
}

// Restart has a sequence go on from a value, or if that is nil, from where it stands. It must
// follow any change to the sequence's Series. Unlike SetPosition it is a part of the transaction.
func (t *Txn) Restart(ctx context.Context, id catalog.ID, value *int64) error {
	if _, err := t.manager.reach(ctx, t.drawFromLeader(ctx, Draw{Sequence: id, GiveBack: true}).Record); err != nil {
		return err
	}
	s, err := t.lockSequence(id)
	if err != nil {
		return err
	}
	defer s.Unlock()
	c, err := s.Restart(ctx, value)
	if err != nil {
		return err
	}
	return t.addSteps(step{Change: c, action: "alter " + t.working.Get(id).Label()})
}

package txn

import (
	"context"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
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

// NextValues fills values with a sequence's next ones. No rollback gives them back.
func (t *Txn) NextValues(ctx context.Context, id catalog.ID, values []int64) error {
	s, err := t.lockSequence(id)
	if err != nil {
		return err
	}
	defer s.Unlock()
	return s.Next(ctx, values)
}

// Position returns a position of a sequence beyond which no node has given out a value.
func (t *Txn) Position(id catalog.ID) (catalog.Position, error) {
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

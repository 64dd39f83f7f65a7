package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// drawn is what a session remembers of sequences, for currval and lastval.
type drawn struct {
	mu     sync.Mutex
	values map[catalog.ID]int64
	// last is the sequence that nextval was last called on.
	last catalog.ID
}

func (d *drawn) note(id catalog.ID, value int64, byNextval bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.values == nil {
		d.values = map[catalog.ID]int64{}
	}
	d.values[id] = value
	if byNextval {
		d.last = id
	}
}

// ForgetSequences is DISCARD SEQUENCES.
func (b *Backend) ForgetSequences() {
	d := &b.drawn
	d.mu.Lock()
	defer d.mu.Unlock()
	d.values, d.last = nil, 0
}

// permit checks a privilege on a sequence, which is named only at run time. A statement that has
// been allowed to read it, or to write the table whose identity it is, takes nothing more.
func (v *view) permit(anyOf access.Privileges, id catalog.ID) error {
	sequence, _ := v.store.ByID(id).(*catalog.Sequence)
	if sequence == nil || slices.ContainsFunc(v.x.needs(), func(need access.Need) bool {
		if need.Kind != access.NeedPrivilege {
			return false
		}
		if table, _ := v.store.ByID(need.Object.ID).(*catalog.Table); table != nil {
			draws := anyOf == toDraw && sequence.Identity && need.AnyOf&(access.Insert|access.Update) != 0
			return draws && table.Root().ID == sequence.Table
		}
		return need.Object.ID == id && need.AnyOf&^anyOf == 0
	}) {
		return nil
	}
	return v.actor.Require(anyOf, access.OfRelation(v.actor.Catalog, sequence))
}

// needs returns none while the statement is being bound.
func (x *Execution) needs() []access.Need {
	if x.Statement == nil {
		return nil
	}
	return x.Statement.Needs
}

const toDraw, toLook = access.Usage | access.Update, access.Usage | access.Select

// move runs a function that changes a sequence, which may wait for a commit.
func (v *view) move(name string, anyOf access.Privileges, id catalog.ID, change func() error) error {
	if err := v.permit(anyOf, id); err != nil {
		return err
	}
	if sequence := v.store.ByID(id); sequence != nil && sequence.Describe().Name.Schema != catalog.TempSchema {
		if v.readOnly() {
			return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot execute %s() in a read-only transaction", name)
		}
	}
	return v.Wait(change)
}

func (v *view) NextValues(ctx context.Context, id catalog.ID, values []int64) error {
	err := v.move("nextval", toDraw, id, func() error { return v.store.NextValues(ctx, id, values) })
	if err == nil {
		v.drawn.note(id, values[len(values)-1], true)
	}
	return err
}

func (v *view) SetValue(ctx context.Context, id catalog.ID, position catalog.Position) error {
	err := v.move("setval", access.Update, id, func() error { return v.store.SetPosition(ctx, id, position) })
	if err == nil && position.Called {
		v.drawn.note(id, position.Last, false)
	}
	return err
}

func (v *view) Position(id catalog.ID) (position catalog.Position, err error) {
	if err := v.permit(toLook, id); err != nil {
		return position, err
	}
	err = v.Wait(func() error {
		position, err = v.store.Position(id)
		return err
	})
	return position, err
}

func (v *view) CurrentValue(id catalog.ID) (int64, error) {
	v.drawn.mu.Lock()
	last, value := v.drawn.values[v.drawn.last], v.drawn.values[id]
	_, defined := v.drawn.values[id]
	lastExists := v.store.ByID(v.drawn.last) != nil
	denial := v.permit(toLook, cmp.Or(id, v.drawn.last))
	v.drawn.mu.Unlock()
	switch {
	case denial != nil:
		return 0, denial
	case id == 0 && lastExists:
		return last, nil
	case id == 0:
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	case defined:
		return value, nil
	}
	if _, err := v.Position(id); err != nil {
		return 0, err
	}
	return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, v.store.ByID(id).Describe().Name.Name)
}

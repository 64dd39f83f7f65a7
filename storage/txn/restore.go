package txn

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// restoration makes a table or partition what it was. It copies no file: the old segments are appended again.
type restoration struct {
	*Txn
	ctx  context.Context
	past *state.Snapshot
	// was is the table then, and now the one that has its name, or nil.
	was, now *state.Entry
	name     catalog.Name
	action   string
	Restored
}

// Restored says what a restoration has touched beside its table.
type Restored struct {
	ChangedSequences []catalog.ID
	// RevivedIn has the schemas in which it has brought something back.
	RevivedIn []catalog.ID
}

// RestoreTable gives the table or partition with a name the definition and rows that source had at a moment, as for At, and
// creates it if there is none. Of a partition, the caller verifies that its rows and the default partition's are still their own.
func (t *Txn) RestoreTable(env *function.Env, name catalog.Name, source catalog.ID, moment string) (_ Restored, err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	then, err := t.At(env, moment)
	if err != nil {
		return Restored{}, err
	}
	r := &restoration{Txn: t, ctx: env.Context, past: then.working, name: name, now: t.read().Named(t.database, name)}
	if r.was, err = r.past.Table(source); err != nil {
		return Restored{}, err
	}
	r.action = fmt.Sprintf("restore %s to commit %d", r.was.Label(), r.past.Number)
	if r.was.Partition != nil {
		err = r.partition()
	} else {
		err = r.table()
	}
	return r.Restored, err
}

func (r *restoration) errChanged(detail string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot restore "%s" to commit %d`, r.name.Name, r.past.Number).WithDetail("%s", detail)
}

func (r *restoration) do(c state.Change) error { return r.addSteps(step{Change: c, action: r.action}) }

// isGone reports whether an object or a role, which is not PUBLIC, no longer exists.
func (r *restoration) isGone(id catalog.ID) bool {
	return id != access.Public && r.working.Get(id) == nil
}

// recreate adds a definition under its old id, unless something that has lived on has that.
// Its old rights stay in the past: a table starts anew, and a partition is its table's owner's.
// Only its row security comes back, or default privileges could give all its rows away.
func (r *restoration) recreate(d *state.Definition) (err error) {
	d.Rights = access.Rights{RowSecurity: d.RowSecurity.WithoutRoles(r.isGone)}
	if slices.ContainsFunc(d.RowSecurity.Uses(), func(id catalog.ID) bool { return id != d.ID && r.isGone(id) }) {
		d.RowSecurity.Policies = nil // the others might admit more without that one
	}
	for i := range d.RowSecurity.Policies {
		if d.RowSecurity.Policies[i].ID, err = r.manager.newID(r.ctx); err != nil {
			return err
		}
	}
	if d.PartitionOf != 0 {
		d.Owner = r.working.Access().Object(d.PartitionOf).Owner
	}
	if r.working.Get(d.ID) != nil {
		if d.ID, err = r.manager.newID(r.ctx); err != nil {
			return err
		}
	}
	return r.do(state.Change{Create: d})
}

// renamed returns the old definition under the name that was asked for.
func (r *restoration) renamed() (*state.Definition, error) {
	schema, err := r.schema(r.name.Schema)
	if err != nil {
		return nil, err
	}
	d := *r.was.Definition
	d.Parent, d.Name = schema.ID, r.name.Name
	return &d, nil
}

func (r *restoration) table() error {
	d, err := r.renamed()
	if err == nil {
		err = r.reviveNeeds(d)
	}
	if err == nil && r.now == nil {
		err = r.recreate(d)
	} else if err == nil {
		err = r.redefine(d)
	}
	if err == nil {
		err = r.reviveParts(d)
	}
	if err != nil {
		return err
	}
	partitions := map[catalog.ID]catalog.ID{0: 0, r.was.ID: d.ID}
	for p := range r.was.Partitioning().All() {
		again := *r.past.Get(p.ID).Definition
		if err := r.reviveNeeds(&again); err != nil {
			return err
		}
		if kept := r.working.Get(p.ID); kept != nil && kept.PartitionOf == partitions[again.PartitionOf] {
			partitions[p.ID] = p.ID
			if err := r.restoreOwn(kept, r.past.Get(p.ID)); err != nil {
				return err
			}
			continue
		}
		again.PartitionOf = partitions[again.PartitionOf]
		if r.working.Get(again.Parent) == nil {
			again.Parent = d.Parent
		}
		if err := r.recreate(&again); err != nil {
			return err
		}
		partitions[p.ID] = again.ID
	}
	return r.refill(d.ID, r.was.Rows, partitions, r.was.Rows.WholeSummary())
}

// redefine empties the table that there is and gives it the old definition. It keeps its id, and so its views.
func (r *restoration) redefine(d *state.Definition) error {
	var unwanted []catalog.ID
	for p := range r.now.Partitioning().All() {
		if r.now.ID != r.was.ID || !samePartition(r.past.Get(p.ID), r.working.Get(p.ID)) {
			unwanted = append(unwanted, p.ID)
		}
	}
	if _, err := r.Drop(unwanted, false); err != nil {
		return err
	}
	if err := r.do(state.Change{Truncate: r.now.ID}); err != nil {
		return err
	}
	d.ID, d.LastColumn = r.now.ID, max(d.LastColumn, r.now.LastColumn)
	return r.do(state.Change{Replace: d})
}

// restoreOwn gives a partition that has lived on the defaults and checks that it had.
func (r *restoration) restoreOwn(kept, was *state.Entry) error {
	d := *kept.Definition
	d.Columns, d.Constraints = was.Columns, was.Constraints
	if reflect.DeepEqual(&d, kept.Definition) {
		return nil
	}
	return r.do(state.Change{Replace: &d})
}

func samePartition(was, now *state.Entry) bool {
	return was != nil && was.PartitionOf == now.PartitionOf && was.Buckets == now.Buckets && bytes.Equal(was.Bound, now.Bound) &&
		slices.Equal(was.PartitionBy, now.PartitionBy) && reflect.DeepEqual(was.KeyExpressions, now.KeyExpressions)
}

func (r *restoration) partition() error {
	parent, then := r.working.Get(r.was.PartitionOf), r.past.Get(r.was.PartitionOf)
	if r.was.Strategy != "" || then.Partition != nil {
		return sqlerr.Unsupported("restoring one part of a table that has several levels of partitions").WithHint("Restore the whole of %s.", r.past.Root(then).Label())
	}
	if parent == nil || parent.Partition != nil || !reflect.DeepEqual(parent.Columns, then.Columns) || !reflect.DeepEqual(parent.Constraints, then.Constraints) ||
		r.now != nil && !samePartition(r.was, r.now) {
		return r.errChanged("It is a partition, and its table has been altered or dropped.").WithHint("Restore the whole of %s.", then.Label())
	}
	d, err := r.renamed()
	if err == nil {
		err = r.reviveNeeds(d)
	}
	if err == nil && r.now == nil {
		err = r.recreate(d)
	} else if err == nil {
		d.ID, err = r.now.ID, cmp.Or(r.do(state.Change{Truncate: r.now.ID}), r.restoreOwn(r.now, r.was))
	}
	if err != nil {
		return err
	}
	return r.refill(parent.ID, then.Rows, map[catalog.ID]catalog.ID{r.was.ID: d.ID}, nil)
}

// refill appends the blocks that some partitions had, by their ids then and now, to a table.
func (r *restoration) refill(table catalog.ID, old *state.Rows, partitions map[catalog.ID]catalog.ID, summary block.Summary) error {
	var steps []step
	for _, h := range old.All() {
		var tablets []block.Tablet
		for _, t := range h.Tablets {
			if id, wanted := partitions[t.Partition]; wanted {
				t.Partition = id
				tablets = append(tablets, t)
			}
		}
		segment := h.Whole().WithTablets(tablets)
		if segment.LiveRows() == 0 {
			continue
		}
		if segment.Inline == nil {
			segment.Summary, summary = summary, nil
		}
		steps = append(steps, step{Change: state.Change{Append: &state.Addition{Table: table, StoredSegment: segment}}, action: r.action, rows: segment.LiveRows()})
	}
	return r.addSteps(steps...)
}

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
	ctx    context.Context
	blocks *block.Reader
	past   *state.Snapshot
	// was is the table then, and now the one that has its name, or nil.
	was, now *state.Entry
	name     catalog.Name
	action   string
}

// RestoreTable gives a table or partition the definition and rows that it had at a moment, as for At, and
// creates it if it has been dropped. It takes the first of the names that means something now or did then.
func (t *Txn) RestoreTable(env *function.Env, blocks *block.Reader, names []catalog.Name, moment string) (err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	then, err := t.At(env, moment)
	if err != nil {
		return err
	}
	r := &restoration{Txn: t, ctx: env.Context, blocks: blocks, past: then.working}
	for _, r.name = range names {
		if r.was, r.now = r.past.Named(t.database, r.name), t.read().Named(t.database, r.name); r.was != nil || r.now != nil {
			break
		}
	}
	if r.was == nil && r.now != nil {
		r.was = r.past.Get(r.now.ID)
	}
	switch {
	case r.now != nil && isTemp(r.now.ID):
		return sqlerr.New(sqlerr.FeatureNotSupported, "temporary tables have no history")
	case r.was == nil:
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" did not exist at commit %d`, r.name.Name, r.past.Number)
	case r.was.Rows == nil || r.now != nil && r.now.Rows == nil:
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, r.name.Name)
	case r.now != nil && r.now.PartitionOf != r.was.PartitionOf:
		return r.errChanged("It has been attached or detached.").WithHint("Rename it, and then restore the old name.")
	}
	if err := r.permit(); err != nil {
		return err
	}
	r.action = fmt.Sprintf("restore %s to commit %d", r.was.Label(), r.past.Number)
	if r.was.Partition != nil {
		return r.partition()
	}
	return r.table()
}

func (r *restoration) asker() access.Actor {
	return access.Actor{Catalog: r.Access(), ID: cmp.Or(r.actor, access.Founder), Database: r.database}
}

// permit asks that the user own today both what is replaced and what is read. A dropped
// table has no owner, so it is for superusers; a dropped partition is for its table's.
func (r *restoration) permit() error {
	user := r.asker()
	source := cmp.Or(user.Object(r.was.ID), user.Object(r.was.PartitionOf))
	if source == nil {
		return user.RequireSuperuser("restore a table that has been dropped")
	} else if err := user.RequireOwner(source); err != nil {
		return err
	} else if r.now != nil {
		return cmp.Or(user.Require(access.Usage, user.Object(r.now.Parent)), user.RequireOwner(user.Object(r.now.ID)))
	} else if schema := user.Child(r.database, r.name.Schema); schema != nil {
		return user.Require(access.Create, schema)
	}
	return nil
}

func (r *restoration) errChanged(detail string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot restore "%s" to commit %d`, r.name.Name, r.past.Number).WithDetail("%s", detail)
}

func (r *restoration) do(c state.Change) error { return r.addSteps(step{Change: c, action: r.action}) }

// recreate adds a definition under its old id, unless something that has lived on has that.
// Its old rights stay in the past: a table starts anew, and a partition is its table's owner's.
func (r *restoration) recreate(d *state.Definition) (err error) {
	if d.Rights = (access.Rights{}); d.PartitionOf != 0 {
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
	partitions := map[catalog.ID]catalog.ID{0: 0}
	for _, p := range r.was.Table().Partitioning.Partitions {
		again := *r.past.Get(p.ID).Definition
		if err := r.reviveNeeds(&again); err != nil {
			return err
		}
		if kept := r.working.Get(p.ID); kept != nil && kept.PartitionOf == d.ID {
			partitions[p.ID] = p.ID
			if err := r.restoreOwn(kept, r.past.Get(p.ID)); err != nil {
				return err
			}
			continue
		}
		if again.PartitionOf = d.ID; r.working.Get(again.Parent) == nil {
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
	if views := r.Dependents(r.now.ID); len(views) > 0 {
		for _, c := range r.now.Table().Columns {
			if !slices.ContainsFunc(r.was.Table().Columns, func(old catalog.Column) bool { return old.Name == c.Name && old.Type == c.Type }) {
				return sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot restore "%s" because other objects depend on it`, r.name.Name).
					WithDetail(`View %s may read column "%s", which the table did not have in that form.`, views[0].Name.Name, c.Name)
			}
		}
	}
	var unwanted []catalog.ID
	for _, p := range r.now.Table().Partitioning.Partitions {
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
	return was != nil && was.PartitionOf == now.PartitionOf && was.Buckets == now.Buckets && bytes.Equal(was.Bound, now.Bound)
}

func (r *restoration) partition() error {
	parent, then := r.working.Get(r.was.PartitionOf), r.past.Get(r.was.PartitionOf)
	if parent == nil || !reflect.DeepEqual(parent.Columns, then.Columns) || !reflect.DeepEqual(parent.Constraints, then.Constraints) ||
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
	if err == nil {
		err = r.refill(parent.ID, then.Rows, map[catalog.ID]catalog.ID{r.was.ID: d.ID}, nil)
	}
	if err != nil {
		return err
	}
	restored := r.tableOf(r.working.Get(d.ID))
	if fits, err := r.holdsOnlyItsOwn(r.ctx, r.blocks, restored.Parent, d.ID); err != nil {
		return err
	} else if !fits {
		return r.errChanged("Some of its rows now belong in another partition.")
	}
	return r.verifyDefault(r.ctx, r.blocks, restored)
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

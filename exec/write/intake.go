package write

import (
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// intake is where one worker's rows come in. It notes those to delete, checks and claims the rest, and passes on what is returned.
type intake struct {
	*writer
	constraints constraints
	// releasing claim the keys of the rows that go, and claimers those of the rows that are stored.
	releasing, claimers []*claimer
	// storing is nil if the node only deletes, and returning unless it returns rows.
	storing, returning pipeline.LocalSink

	read, returned selection
	keeper         vector.BatchPicker
	kept           []int32
}

// selection takes some columns from batches.
type selection struct {
	positions []int
	batch     vector.Batch
}

func selectionOf(wanted, all []expr.Column) (s selection) {
	for _, column := range wanted {
		s.positions = append(s.positions, plan.Position(all, column.ID))
	}
	return s
}

func (s *selection) of(b *vector.Batch) *vector.Batch {
	s.batch = vector.Batch{Len: b.Len, Columns: s.batch.Columns[:0]}
	for _, position := range s.positions {
		s.batch.Columns = append(s.batch.Columns, b.Columns[position])
	}
	return &s.batch
}

func (w *writer) openIntake(worker *pipeline.Worker, out pipeline.Sink) pipeline.LocalSink {
	all := w.node.Input.Columns()
	in := &intake{writer: w, read: selectionOf(w.columns, all), returned: selectionOf(w.node.Returning, all)}
	if !w.node.DeletesOnly() {
		in.constraints, in.storing = newConstraints(w.task.Env, w.node, w.columns), w.openLocalSink(worker)
	}
	for _, c := range w.claims {
		if c.Use == catalog.KeyRemoved {
			in.releasing = append(in.releasing, w.newClaimer(c, worker))
		} else {
			in.claimers = append(in.claimers, w.newClaimer(c, worker))
		}
	}
	if w.node.Returns {
		in.returning = out(worker)
	}
	return in
}

func (in *intake) Push(b *vector.Batch) error {
	if err := in.write(in.read.of(b)); err != nil || in.returning == nil {
		return err
	}
	return in.returning.Push(in.returned.of(b))
}

func (in *intake) write(b *vector.Batch) (err error) {
	for _, c := range in.releasing {
		if err := c.push(b); err != nil {
			return err
		}
	}
	if in.node.Replaces.ID != 0 {
		in.kept, err = in.deleted.add(b.Columns[len(in.node.Row)], in.kept)
		if err != nil || in.storing == nil || len(in.kept) == 0 {
			return err
		} else if len(in.kept) < b.Len {
			b = in.keeper.Pick(b.Columns, in.kept)
		}
	}
	if err := in.constraints.enforce(b); err != nil {
		return err
	}
	for _, c := range in.claimers {
		if err := c.push(b); err != nil {
			return err
		}
	}
	return in.storing.Push(b)
}

func (in *intake) Close() error {
	sinks := []pipeline.LocalSink{in.storing, in.returning}
	for _, c := range slices.Concat(in.releasing, in.claimers) {
		sinks = append(sinks, c.keeping)
	}
	for _, next := range sinks {
		if next == nil {
			continue
		}
		if err := next.Close(); err != nil {
			return err
		}
	}
	return nil
}

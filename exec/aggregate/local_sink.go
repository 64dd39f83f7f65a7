package aggregate

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const (
	// maxLocalSinkGroups is about where a worker's table leaves its share of the processor's cache.
	maxLocalSinkGroups = 128 << 10
	// A table that fills on fewer rows a group than this is not worth its hashing...
	leastReduction = 1.25
	// ...and is bypassed for so many rows before it is tried again.
	bypassRows = 8 * maxLocalSinkGroups
)

// localSink is one worker's first phase.
type localSink struct {
	*aggregation
	table *table
	// Groups that leave the table go to next in a partial aggregate, and otherwise to partitions.
	next       pipeline.LocalSink
	partitions *spill.Partitions
	rows       int // since the table was last emptied
	bypassing  int // rows still to go past the table
}

func (a *aggregation) openLocalSink(w *pipeline.Worker) pipeline.LocalSink {
	l := &localSink{aggregation: a, table: newTable(a.task, a.first)}
	if a.node.Partial {
		l.next = a.out(w)
	}
	return a.register(l)
}

func (l *localSink) Push(b *vector.Batch) error {
	if l.bypassing > 0 {
		l.bypassing -= b.Len
		return l.table.passThrough(b, l.passOn)
	}
	if err := l.table.add(b); err != nil {
		return err
	}
	l.rows += b.Len
	pressed, err := l.spiller.Wanted()
	if err != nil || len(l.node.Keys) == 0 {
		return err
	}
	groups := l.table.groups.Len()
	shrink := pressed && l.spiller.Outgrown(l.table.account.Used())
	if groups < maxLocalSinkGroups && !shrink {
		return nil
	}
	if groups >= maxLocalSinkGroups && float64(l.rows) < leastReduction*float64(groups) {
		l.bypassing = bypassRows
	}
	l.rows = 0
	if err := l.table.flush(l.passOn); err != nil || !shrink {
		return err
	}
	l.table.free()
	l.table = newTable(l.task, l.first)
	return nil
}

func (l *localSink) passOn(b *vector.Batch, hashes []uint64) error {
	if l.next != nil {
		return l.next.Push(b)
	}
	return l.scatter(b, hashes)
}

func (l *localSink) scatter(b *vector.Batch, hashes []uint64) error {
	if l.partitions == nil {
		l.partitions = l.newPartitions()
	}
	if hashes != nil {
		l.partitions.AddHashed(b.Columns, hashes)
	} else {
		l.partitions.Add(b)
	}
	return l.partitions.Relieve()
}

func (l *localSink) Close() error {
	if l.next == nil {
		return nil
	}
	if err := l.table.flush(l.passOn); err != nil {
		return err
	}
	return l.next.Close()
}

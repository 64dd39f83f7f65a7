package aggregate

import (
	"math/bits"
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// overlap tells, by their hashes, which groups more than one worker may have. The others need no merging.
type overlap struct {
	// seen has a bit for each hash that has been added, and again for those that were there already.
	seen, again []uint32
	shift       uint
}

func newOverlap(groups int, account *memory.Account) *overlap {
	const bitsPerGroup = 16
	width := bits.Len(uint(groups*bitsPerGroup | 63))
	return &overlap{memory.Zeroed[uint32](account, 1<<width/32), memory.Zeroed[uint32](account, 1<<width/32), uint(64 - width)}
}

func (o *overlap) place(hash uint64) (word uint64, bit uint32) {
	hash >>= o.shift & 63
	return hash / 32, 1 << (hash % 32)
}

// add is safe for concurrent use.
func (o *overlap) add(hashes []uint64) {
	for _, hash := range hashes {
		if word, bit := o.place(hash); atomic.OrUint32(&o.seen[word], bit)&bit != 0 {
			atomic.OrUint32(&o.again[word], bit)
		}
	}
}

// divider returns a receiver that gives shared the groups that may overlap, and pushes the others to next.
func (o *overlap) divider(shared receiver, next pipeline.LocalSink) receiver {
	var picker vector.BatchPicker
	var marks []bool
	var rows []int32
	var sharedHashes []uint64
	return func(b *vector.Batch, hashes []uint64) error {
		marks = vector.Sized(marks, b.Len)
		for i, hash := range hashes {
			word, bit := o.place(hash)
			marks[i] = o.again[word]&bit != 0
		}
		rows = vector.FalseRows(marks, rows)
		if 4*len(rows) < b.Len { // too few to repay the picking
			return shared(b, hashes)
		} else if err := next.Push(picker.Pick(b.Columns, rows)); err != nil || len(rows) == b.Len {
			return err
		}
		rows = vector.TrueRows(marks, rows)
		sharedHashes = vector.Sized(sharedHashes, len(rows))
		vector.Gather(sharedHashes, hashes, rows)
		return shared(picker.Pick(b.Columns, rows), sharedHashes)
	}
}

// mergeOverlap is mergePartitions for local sinks that still have all their groups, of which there are so many.
func (a *aggregation) mergeOverlap(groups int) error {
	o, workers := newOverlap(groups, a.task.Account), a.task.Workers()
	err := a.task.Each(workers, len(a.localSinks), func() func(int) error {
		return func(i int) error {
			o.add(a.localSinks[i].table.groups.hashes)
			return nil
		}
	})
	if err != nil {
		return err
	}
	err = a.task.Morsels(workers, len(a.localSinks), a.out, func(next pipeline.LocalSink) func(int) error {
		return func(i int) error {
			l := a.localSinks[i]
			defer l.table.free()
			return l.table.flush(o.divider(l.scatter, next))
		}
	})
	if err != nil {
		return err
	}
	return a.finishPartitions(workers)
}

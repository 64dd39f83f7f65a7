package exchange

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// routing is what the workers of a hash exchange share.
type routing struct {
	// route has a reader for each remainder of a hash.
	route []int
	lanes [][]outbox
	split *plan.Split
	// treatments has an entry for each of split's partitions.
	treatments []treatment
}

// treatment is what becomes of the rows of one partition of the hash.
type treatment uint8

const (
	routed treatment = iota
	dealt
	copied
)

func (q *Queue) newRouting(node *plan.Exchange, senders int) *routing {
	r := &routing{lanes: q.newLanes(plan.Types(node.Columns()), senders), split: node.Split}
	for _, peer := range node.Route {
		r.route = append(r.route, slices.Index(node.Receivers, peer))
	}
	if r.split != nil {
		r.treatments = make([]treatment, 1<<r.split.Bits)
		for _, partition := range r.split.Dealt {
			r.treatments[partition] = dealt
		}
		for _, partition := range r.split.Copied {
			r.treatments[partition] = copied
		}
	}
	return r
}

// hash returns the sink that sends rows by the hash of their keys. It costs nothing until it is opened.
func (q *Queue) hash(node *plan.Exchange, senders int) pipeline.Sink {
	shared := sync.OnceValue(func() *routing { return q.newRouting(node, senders) })
	var opened atomic.Int64
	return func(w *pipeline.Worker) pipeline.LocalSink {
		r := &router{routing: shared(), keys: expr.Compile(q.task.Env, node.Keys, node.Columns()), rows: make([][]int32, len(q.readers))}
		r.outboxes = r.lanes[int(opened.Add(1))%len(r.lanes)]
		r.everyone = outbox{queue: q, columns: r.outboxes[0].columns, to: q.readers, size: r.outboxes[0].size}
		r.turn, r.anchors = rand.N(len(q.readers)), map[uint64]int{}
		w.OnFlush(r.Close)
		return r
	}
}

// router puts one worker's rows into outboxes.
type router struct {
	*routing
	keys     *expr.Program
	hasher   vector.Hasher
	outboxes []outbox
	everyone outbox
	// rows and copies list the rows of a batch that go to each of outboxes, and to everyone.
	rows   [][]int32
	copies []int32
	// turn is the reader that was last dealt a row.
	turn int
	// anchors has the first row of a batch with each hash that is dealt.
	anchors map[uint64]int
}

func (r *router) Push(b *vector.Batch) error {
	keys, err := r.keys.Eval(b)
	if err != nil {
		return err
	}
	hashes := r.hasher.Hash(keys, b.Len)
	if r.split == nil {
		r.list(hashes)
	} else {
		r.listSplit(keys, hashes)
	}
	for i, rows := range r.rows {
		r.rows[i] = rows[:0]
		if err := r.outboxes[i].pushRows(b, rows); err != nil {
			return err
		}
	}
	return r.everyone.pushRows(b, r.copies)
}

func (r *router) list(hashes []uint64) {
	route, lists, place := r.route, r.rows, vector.NewModulus(len(r.route))
	for row, hash := range hashes {
		rows := &lists[route[place.Of(hash)]]
		*rows = append(*rows, int32(row))
	}
}

func (r *router) listSplit(keys []*vector.Vector, hashes []uint64) {
	place, shift := vector.NewModulus(len(r.route)), 64-r.split.Bits
	r.copies = r.copies[:0]
	clear(r.anchors)
	for row, hash := range hashes {
		to := r.route[place.Of(hash)]
		switch r.treatments[hash>>shift] {
		case dealt:
			if !r.split.Anchored || r.repeats(keys, row, hash) {
				r.turn++
				if r.turn == len(r.rows) {
					r.turn = 0
				}
				to = r.turn
			}
		case copied:
			if r.split.NullsMatch || !slices.ContainsFunc(keys, func(key *vector.Vector) bool { return key.IsNull(row) }) {
				r.copies = append(r.copies, int32(row))
				continue
			}
		}
		r.rows[to] = append(r.rows[to], int32(row))
	}
}

// repeats reports whether a row has the keys of the first in its batch with that hash.
func (r *router) repeats(keys []*vector.Vector, row int, hash uint64) bool {
	first, seen := r.anchors[hash]
	if !seen {
		r.anchors[hash] = row
		return false
	}
	for _, key := range keys {
		if key.IsNull(row) != key.IsNull(first) || !key.IsNull(row) && vector.CompareRows(key, row, key, first) != 0 {
			return false
		}
	}
	return true
}

func (r *router) Close() error {
	for i := range r.outboxes {
		if err := r.outboxes[i].Close(); err != nil {
			return err
		}
	}
	return r.everyone.Close()
}

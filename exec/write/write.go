// Package write runs plan.Write: it cuts its input into blocks, stores them, and
// returns a receipt, which also lists the rows to delete. It commits nothing.
//
// Each worker copies its morsel's rows into pieces, grouped by tablet. A sequencer puts
// the pieces in the order of the input and cuts each tablet's rows into blocks, which
// whichever worker comes by then encodes. So blocks are full and in order, whatever the
// morsels were. Memory does not grow with the tablets: if it runs short, blocks are cut early.
package write

import (
	"math"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object"
)

type writer struct {
	task *pipeline.Task
	node *plan.Write
	// table is the root of the node's.
	table *catalog.Table
	// columns are those of the input that it reads: the row, any id, and what else the claims need. types are those that it stores.
	columns  []expr.Column
	types    []types.Type
	routes   *routes
	files    *block.Writer
	sequence *sequencer
	deleted  deletions
	claims   []*claim
	moves    *block.MovesWriter // nil unless the node Moves

	mu       sync.Mutex
	encoders []*block.Encoder // those that are idle
}

// Run stores the rows of input, and returns a receipt, or nil if there were none. If it fails, it deletes what it stored.
func Run(task *pipeline.Task, node *plan.Write, store object.Store, input pipeline.Input, out pipeline.Sink) (receipt *block.Receipt, err error) {
	w := newWriter(task, node, store)
	w.addClaims(store)
	defer func() {
		if receipt == nil {
			_ = task.Pool.Block(func() error { w.abort(); return nil })
		}
	}()
	if err := input(func(worker *pipeline.Worker) pipeline.LocalSink { return w.openIntake(worker, out) }); err != nil {
		return nil, err
	}
	stored, err := w.finish()
	for i := 0; i < len(w.claims) && err == nil; i++ {
		err = w.claims[i].finish(stored)
	}
	if err != nil {
		return nil, err
	}
	stored.NewPartitions = w.routes.created
	stored.Removed, stored.Unreplaced = w.deleted.removals(), w.deleted.unreplaced
	task.Stats.Add("tablets_written", int64(w.sequence.tabletsWritten))
	task.Stats.Add("files_written", int64(w.files.Files()))
	if len(stored.Segments) == 0 && len(stored.Removed) == 0 {
		return nil, nil
	}
	return stored, nil
}

func newWriter(task *pipeline.Task, node *plan.Write, store object.Store) *writer {
	routes := newRoutes(task.Env, node)
	w := &writer{task: task, node: node, table: routes.table, routes: routes, columns: slices.Clone(node.Row)}
	w.files = block.NewWriter(task.Env.Context, store, w.table, task.Env.Generation)
	for _, column := range node.Table.Columns {
		w.types = append(w.types, column.Type)
	}
	if node.Replaces.ID != 0 {
		w.columns = append(w.columns, node.Replaces)
	} else if node.Moves.ID != 0 {
		w.columns, w.types, w.moves = append(w.columns, node.Moves), append(w.types, node.Moves.Type), w.files.RecordMoves(task.Account)
	}
	w.sequence = newSequencer(w.table.RowsPerBlock, w.room(), task.Workers())
	w.deleted.blocks = map[int64]*roaring.Bitmap{}
	return w
}

func (w *writer) abort() {
	w.files.Abort()
	for _, c := range w.claims {
		if c.kept != nil {
			c.kept.abort()
		}
	}
}

// room returns the memory that the write may plan on.
func (w *writer) room() int {
	if w.task.Account == nil {
		return math.MaxInt32
	}
	return int(w.task.Account.Room())
}

// finish stores the last blocks.
func (w *writer) finish() (receipt *block.Receipt, err error) {
	total, untouched := w.sequence.end()
	crowdedOut := w.task.Env.InlineFull && total.bytes >= block.NegligibleInline
	if untouched && w.moves == nil && !crowdedOut && block.FitsInline(w.table, total.rows, total.bytes, w.sequence.tabletsWritten) {
		receipt = &block.Receipt{Table: w.table.ID}
		for c := w.sequence.take(); c != nil; c = w.sequence.take() {
			receipt.Segments = append(receipt.Segments, block.WriteInline(w.table, w.routes.tablet(c.tablet), w.assemble(c)))
		}
		return receipt, nil
	}
	if err := w.task.Parallel(w.task.WorkersFor(total.rows), func(*pipeline.Worker) error { return w.storeReady() }); err != nil {
		return nil, err
	}
	var summary block.Summary
	for _, encoder := range w.encoders {
		summary = summary.Merge(encoder.Summary())
	}
	err = w.task.Wait(pipeline.ForStore, func() (err error) {
		receipt, err = w.files.Finish(summary)
		return err
	})
	return receipt, err
}

// storeReady stores blocks until there are none that have been cut and not taken.
func (w *writer) storeReady() error {
	for c := w.sequence.take(); c != nil; c = w.sequence.take() {
		if err := w.task.Yield(); err != nil {
			return err
		}
		if err := w.store(c); err != nil {
			return err
		}
		c.release()
	}
	return nil
}

// assemble returns a block's rows. Unless they are all in one piece, it moves them to one.
func (w *writer) assemble(c *cut) *vector.Batch {
	var picker vector.BatchPicker
	if len(c.spans) > 1 {
		whole := w.newTable()
		for i, column := range whole.Columns {
			bytes := 0
			for _, p := range c.spans {
				if offsets := p.piece.rows.Columns[i].Offsets; offsets != nil {
					bytes += int(offsets[p.to] - offsets[p.from])
				}
			}
			column.Reserve(c.rows, bytes)
			for _, p := range c.spans {
				rows := p.piece.rows.Columns[i].Slice(p.from, p.to)
				column.AppendVector(&rows)
			}
		}
		whole.Len = c.rows
		c.release()
		c.spans = []span{{newPiece(0, whole, nil), 0, whole.Len}}
	}
	only := c.spans[0]
	return picker.Slice(only.piece.rows.Columns, only.from, only.to)
}

func (w *writer) store(c *cut) error {
	encoder := w.borrowEncoder()
	defer w.returnEncoder(encoder)
	rows, tablet := w.assemble(c), w.routes.tablet(c.tablet)
	encoded, err := encoder.Encode(rows)
	if err == nil {
		err = w.task.Account.Require(0)
	}
	if err != nil {
		return err
	}
	return w.task.Wait(pipeline.ForStore, func() error {
		err := w.files.Add(c.position, tablet, encoded)
		if err == nil && w.moves != nil {
			err = w.moves.Add(c.position, tablet, rows.Columns[len(w.table.Columns)])
		}
		return err
	})
}

func (w *writer) borrowEncoder() *block.Encoder {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.encoders) == 0 {
		return block.NewEncoder(w.table, w.task.Account).InFormat(w.task.Env.StoreFormat)
	}
	encoder := w.encoders[len(w.encoders)-1]
	w.encoders = w.encoders[:len(w.encoders)-1]
	return encoder
}

func (w *writer) returnEncoder(encoder *block.Encoder) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.encoders = append(w.encoders, encoder)
}

func (w *writer) newTable() *vector.Table { return vector.NewTable(w.types, w.task.Account) }

// Package write runs plan.Write: it cuts its input into blocks, stores them, and
// gives a receipt. It commits nothing.
//
// Each worker copies its morsel's rows into pieces. A sequencer puts the pieces in
// the order of the input and cuts them into blocks, which whichever worker comes
// by then encodes. So blocks are full, consecutive and in order, whatever the morsels were.
package write

import (
	"strings"
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/codec"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object"
)

// A block is cut short at some size in this range, so that wide rows do not exhaust memory.
const (
	minBlockBytes = 1 << 20
	maxBlockBytes = 128 << 20
	// blocksPerWorker is about how many blocks' worth of memory a worker needs: the
	// piece that it fills, those that wait their turn, and what it encodes and encodes into.
	blocksPerWorker = 6
)

type writer struct {
	task     *pipeline.Task
	table    *catalog.Table
	types    []types.Type
	files    *block.Writer
	sequence *sequencer

	mu       sync.Mutex
	encoders []*block.Encoder // those that are idle
}

// Run stores the rows of input and pushes one receipt, or none if there were no rows.
// If it fails, it deletes what it stored.
func Run(task *pipeline.Task, node *plan.Write, store object.Store, input pipeline.Input, out pipeline.Sink) error {
	w := &writer{task: task, table: node.Table, files: block.NewWriter(task.Env.Context, store, node.Table)}
	for _, column := range node.Table.Columns {
		w.types = append(w.types, column.Type)
	}
	w.sequence = newSequencer(node.Table.RowsPerBlock, blockBytes(task), task.Workers())
	delivered := false
	defer func() {
		if !delivered {
			_ = task.Pool.Block(func() error { w.files.Abort(); return nil })
		}
	}()
	if err := input(w.openLane); err != nil {
		return err
	}
	receipt, err := w.finish()
	if receipt == nil {
		return err
	}
	task.Stats.Add("tablets_written", 1)
	task.Stats.Add("files_written", int64(w.files.Files()))
	encoded, err := receipt.Encode()
	if err != nil {
		return err
	}
	// Once the receipt may have left, the files may be committed, whatever fails here.
	delivered = true
	return task.Single(out, func(next pipeline.Lane) error {
		return next.Push(&vector.Batch{Len: 1, Columns: []*vector.Vector{vector.FromValues(types.Bytea, types.Value{Bytes: string(encoded)})}})
	})
}

func blockBytes(task *pipeline.Task) int {
	if task.Account == nil {
		return maxBlockBytes
	}
	return int(min(max(task.Account.Room()/int64(blocksPerWorker*task.Workers()), minBlockBytes), maxBlockBytes))
}

// finish stores the last blocks, and returns nil if there were no rows.
func (w *writer) finish() (receipt *block.Receipt, err error) {
	switch blocks := w.sequence.end(); blocks {
	case 0:
		return nil, nil
	case 1:
		if only := w.sequence.take(); only != nil {
			rows := w.assemble(only)
			if block.FitsInline(w.table, rows) {
				return block.InlineReceipt(w.table, rows), nil
			}
			err = w.store(only.position, rows)
		}
	default:
		err = w.task.Parallel(w.task.Workers(), func(*pipeline.Worker) error { return w.storeReady() })
	}
	if err != nil {
		return nil, err
	}
	err = w.task.Pool.Block(func() (err error) {
		receipt, err = w.files.Finish()
		return err
	})
	return receipt, err
}

// storeReady stores blocks until there are none that have been cut and not taken.
func (w *writer) storeReady() error {
	for c := w.sequence.take(); c != nil; c = w.sequence.take() {
		if err := w.task.Err(); err != nil {
			return err
		}
		if err := w.store(c.position, w.assemble(c)); err != nil {
			return err
		}
		c.release()
	}
	return nil
}

// assemble returns a block's rows. Unless they are all in one piece, it moves them to one.
func (w *writer) assemble(c *cut) *vector.Batch {
	var picker vector.BatchPicker
	if len(c.parts) > 1 {
		whole := w.newPiece(0)
		for _, p := range c.parts {
			whole.table.Append(picker.Slice(p.piece.rows.Columns, p.from, p.to))
		}
		c.release()
		c.parts = []part{whole.seal().part(0, whole.table.Len)}
		whole.release()
	}
	only := c.parts[0]
	return picker.Slice(only.piece.rows.Columns, only.from, only.to)
}

func (w *writer) store(position int, rows *vector.Batch) error {
	encoder := w.borrowEncoder()
	defer w.returnEncoder(encoder)
	encoded, err := encoder.Encode(rows)
	if err == nil {
		err = w.task.Account.Require(0)
	}
	if err != nil {
		return err
	}
	return w.task.Pool.Block(func() error { return w.files.Add(position, encoded) })
}

func (w *writer) borrowEncoder() *block.Encoder {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.encoders) == 0 {
		return block.NewEncoder(w.table, w.task.Account)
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

func (w *writer) newPiece(morsel int) *piece {
	p := &piece{morsel: morsel, table: vector.NewTable(w.types, w.task.Account)}
	p.holders.Store(1)
	return p
}

// lane gathers one worker's rows into pieces, each from one morsel and at most a block long.
type lane struct {
	*writer
	worker *pipeline.Worker
	place  *progress
	piece  *piece
	picker vector.BatchPicker
}

func (w *writer) openLane(worker *pipeline.Worker) pipeline.Lane {
	return &lane{writer: w, worker: worker, place: w.sequence.join()}
}

func (l *lane) Push(b *vector.Batch) error {
	if err := l.checkNotNull(b); err != nil {
		return err
	}
	morsel := l.worker.Morsel
	if l.piece == nil || l.piece.morsel != morsel {
		if err := l.handOver(morsel); err != nil {
			return err
		}
	}
	for from := 0; from < b.Len; {
		if l.piece == nil {
			l.piece = l.newPiece(morsel)
		}
		table := l.piece.table
		to := min(b.Len, from+l.table.RowsPerBlock-table.Len)
		table.Append(l.picker.Slice(b.Columns, from, to))
		if from = to; table.Len == l.table.RowsPerBlock || table.Size() >= l.sequence.blockBytes {
			if err := l.handOver(morsel); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lane) Close() error { return l.handOver(finished) }

// handOver gives the sequencer the lane's piece, if it has one, and its word that it will push no morsel before next.
func (l *lane) handOver(next int) error {
	l.sequence.advance(l.place, l.piece, next)
	l.piece = nil
	return l.storeReady()
}

func (w *writer) checkNotNull(b *vector.Batch) error {
	row, column := b.Len, -1
	for i, v := range b.Columns {
		if w.table.Columns[i].NotNull && vector.CountMarks(v.Nulls) > 0 {
			if first := int(vector.TrueRows(v.Nulls, nil)[0]); first < row {
				row, column = first, i
			}
		}
	}
	if column < 0 {
		return nil
	}
	return sqlerr.New(sqlerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`,
		w.table.Columns[column].Name, w.table.Name.Name).WithDetail("Failing row contains (%s).", w.describeRow(b, row))
}

func (w *writer) describeRow(b *vector.Batch, row int) string {
	const maxShown = 64
	values := make([]string, len(b.Columns))
	for i, v := range b.Columns {
		if values[i] = "null"; !v.IsNull(row) {
			values[i] = string(codec.NewPrinter(w.task.Env, w.types[i]).Append(nil, v, row))
		}
		if len(values[i]) > maxShown {
			values[i] = strings.ToValidUTF8(values[i][:maxShown], "") + "..."
		}
	}
	return strings.Join(values, ", ")
}

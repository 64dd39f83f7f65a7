package write

import (
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// minPieceRows keeps pieces from being as small as a table's blocks may be.
const minPieceRows = 8 * vector.BatchSize

// localSink gathers one worker's rows into pieces. Unless the table has buckets, each is from one morsel.
type localSink struct {
	*writer
	worker *pipeline.Worker
	place  *progress
	cache  *routeCache // nil if there is only one tablet

	// gathered is the rows of the next piece, and tablets where each is going.
	gathered *vector.Table
	tablets  []int32
	morsel   int

	picker       vector.BatchPicker
	order, sizes []int32
}

func (w *writer) openLocalSink(worker *pipeline.Worker) pipeline.LocalSink {
	l := &localSink{writer: w, worker: worker, place: w.sequence.join(), gathered: w.newTable()}
	if !w.routes.single() {
		l.cache = w.routes.newCache()
	}
	return l
}

func (l *localSink) Push(b *vector.Batch) error {
	// A bucket's rows are not consecutive anyway, and a morsel may have only a few of each.
	if l.gathered.Len == 0 || l.morsel != l.worker.Morsel && l.table.Distribution.Buckets <= 1 {
		if err := l.handOver(l.worker.Morsel); err != nil {
			return err
		}
	}
	pieceRows := max(l.table.RowsPerBlock, minPieceRows)
	for from := 0; from < b.Len; {
		to := min(b.Len, from+pieceRows-l.gathered.Len)
		if err := l.gather(l.picker.Slice(b.Columns[:len(l.types)], from, to)); err != nil {
			return err
		}
		from = to
		if l.gathered.Len == pieceRows || l.gathered.Size() >= l.sequence.blockBytes {
			if err := l.handOver(l.morsel); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *localSink) gather(b *vector.Batch) error {
	l.gathered.Append(b)
	if l.cache == nil {
		return nil
	}
	l.tablets = slices.Grow(l.tablets, b.Len)[:l.gathered.Len]
	return l.cache.route(b, l.tablets[l.gathered.Len-b.Len:])
}

func (l *localSink) Close() error {
	defer func() { l.gathered.Free() }()
	return l.handOver(finished)
}

// handOver gives the sequencer the rows gathered, if any, and the local sink's word that it will push no morsel before next.
func (l *localSink) handOver(next int) error {
	var p *piece
	if l.gathered.Len > 0 {
		p = l.makePiece()
	}
	l.sequence.advance(l.place, p, next)
	l.morsel = next
	if p != nil && !l.task.Account.Fits(int64(2*p.bytes)) {
		l.sequence.relieve()
	}
	return l.storeReady()
}

// makePiece takes the rows gathered, and brings those of each tablet together in their order.
func (l *localSink) makePiece() *piece {
	runs := []run{{to: l.gathered.Len}}
	if l.cache != nil {
		runs = l.sortByTablet()
		l.tablets = l.tablets[:0]
	}
	rows := l.newTable()
	if len(runs) == 1 {
		rows, l.gathered = l.gathered, rows
	} else {
		rows.AppendRows(l.gathered.Batch().Columns, l.order)
		l.gathered.Reset()
	}
	return newPiece(l.morsel, rows, runs)
}

// sortByTablet is a counting sort. It leaves the rows in l.order.
func (l *localSink) sortByTablet() (runs []run) {
	l.sizes, l.order = vector.Sized(l.sizes, int(slices.Max(l.tablets))+1), vector.Sized(l.order, len(l.tablets))
	clear(l.sizes)
	for _, tablet := range l.tablets {
		l.sizes[tablet]++
	}
	next, end := l.sizes, int32(0)
	for tablet, size := range l.sizes {
		next[tablet] = end
		if size > 0 {
			runs, end = append(runs, run{int32(tablet), int(end), int(end + size)}), end+size
		}
	}
	for row, tablet := range l.tablets {
		l.order[next[tablet]] = int32(row)
		next[tablet]++
	}
	return runs
}

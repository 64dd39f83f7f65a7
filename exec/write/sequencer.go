package write

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/value/vector"
)

const (
	// finished is the morsel that a closed local sink is at.
	finished = math.MaxInt
	// A block is cut short at some size in this range, so that wide rows do not exhaust memory.
	minBlockBytes = 256 << 10
	maxBlockBytes = 128 << 20
	// blocksPerWorker is about how many blocks' worth of memory a worker needs: the
	// piece that it fills, those that wait their turn, and what it encodes and encodes into.
	blocksPerWorker = 12
	// pendingShare is the fraction of a write's room that rows may fill while they wait for more of their tablets'.
	pendingShare = 4
	// runBytes is what the bookkeeping of a run takes.
	runBytes = 48
)

// piece is some rows that start in a morsel. It is only read, and is freed when its last holder releases it.
type piece struct {
	morsel  int
	table   *vector.Table
	rows    *vector.Batch
	runs    []run
	bytes   int
	holders atomic.Int32
	// pending counts its spans that are in blocks not yet cut. It belongs to the sequencer.
	pending int
}

// run is the rows [from, to) of a piece, which are all of one tablet.
type run struct {
	tablet   int32
	from, to int
}

// newPiece returns a piece that the caller holds.
func newPiece(morsel int, table *vector.Table, runs []run) *piece {
	p := &piece{morsel: morsel, table: table, rows: table.Batch(), runs: runs, bytes: table.Size() + runBytes*len(runs)}
	p.holders.Store(1)
	return p
}

func (p *piece) release() {
	if p.holders.Add(-1) == 0 {
		p.table.Free()
	}
}

// span is the rows [from, to) of a piece, which it holds.
type span struct {
	piece    *piece
	from, to int
}

// amount is how much some rows come to.
type amount struct{ rows, bytes int }

// cut is the rows of one block.
type cut struct {
	position int
	tablet   int32
	spans    []span
	amount
}

func (c *cut) release() {
	for _, p := range c.spans {
		p.piece.release()
	}
}

// progress is the earliest morsel that a local sink may still hand over rows of.
type progress struct{ morsel int }

// sequencer orders pieces and cuts them into blocks. It is safe for concurrent use.
//
// A morsel whose rows were all filtered out is never heard of, so it cannot wait for
// each number in turn. But workers claim morsels in rising order: a piece's turn has
// come when no local sink is at an earlier one. Nobody waits for that. If a local sink lags until
// too much has piled up, the order gives way, since only pruning depends on it.
type sequencer struct {
	blockRows, blockBytes, maxEarlyBytes, maxPendingBytes int

	mu         sync.Mutex
	localSinks []*progress
	// early holds the pieces whose turn has not come, in order.
	early      []*piece
	earlyBytes int
	// filling has each tablet's next block, or nil if it has had no rows. pendingBytes is the size of the pieces that those hold.
	filling      []*cut
	pendingBytes int
	ready        []*cut

	total                  amount
	blocks, tabletsWritten int
}

// BlockBytes returns the size in memory at which a write with so much room cuts a block short.
func BlockBytes(room, workers int) int {
	return min(max(room/(blocksPerWorker*workers), minBlockBytes), maxBlockBytes)
}

func newSequencer(blockRows, room, workers int) *sequencer {
	blockBytes := BlockBytes(room, workers)
	return &sequencer{
		blockRows: blockRows, blockBytes: blockBytes,
		maxEarlyBytes: 2 * workers * blockBytes, maxPendingBytes: max(room/pendingShare, 2*blockBytes),
	}
}

// join adds a local sink. Until it says otherwise, it may have claimed any morsel.
func (s *sequencer) join() *progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.localSinks = append(s.localSinks, &progress{math.MinInt})
	return s.localSinks[len(s.localSinks)-1]
}

// advance takes a local sink's piece, which may be nil, and moves the local sink on to a morsel.
func (s *sequencer) advance(localSink *progress, p *piece, morsel int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p != nil {
		at := len(s.early)
		for at > 0 && s.early[at-1].morsel > p.morsel {
			at--
		}
		s.early = slices.Insert(s.early, at, p)
		s.earlyBytes += p.bytes
	}
	localSink.morsel = morsel
	s.localSinks = slices.DeleteFunc(s.localSinks, func(l *progress) bool { return l.morsel == finished })
	s.admit()
}

func (s *sequencer) admit() {
	earliest := finished
	for _, localSink := range s.localSinks {
		earliest = min(earliest, localSink.morsel)
	}
	for len(s.early) > 0 && (s.early[0].morsel <= earliest || s.earlyBytes > s.maxEarlyBytes) {
		p := s.early[0]
		s.early[0], s.early, s.earlyBytes = nil, s.early[1:], s.earlyBytes-p.bytes
		s.pour(p)
	}
}

func (s *sequencer) pour(p *piece) {
	s.total = amount{s.total.rows + p.rows.Len, s.total.bytes + p.bytes}
	for _, r := range p.runs {
		for from, c := r.from, s.fillingOf(r.tablet); from < r.to; {
			n := min(r.to-from, s.blockRows-c.rows)
			s.addSpan(c, span{p, from, from + n})
			from += n
			if c.rows == s.blockRows || c.bytes >= s.blockBytes {
				s.cutBlock(c)
			}
		}
	}
	p.runs = nil
	p.release()
	if s.pendingBytes > s.maxPendingBytes {
		s.cutAll()
	}
}

func (s *sequencer) fillingOf(tablet int32) *cut {
	for len(s.filling) <= int(tablet) {
		s.filling = append(s.filling, nil)
	}
	if s.filling[tablet] == nil {
		s.filling[tablet] = &cut{tablet: tablet}
		s.tabletsWritten++
	}
	return s.filling[tablet]
}

func (s *sequencer) addSpan(c *cut, added span) {
	p, n := added.piece, added.to-added.from
	p.holders.Add(1)
	p.pending++
	if p.pending == 1 {
		s.pendingBytes += p.bytes
	}
	c.spans, c.rows, c.bytes = append(c.spans, added), c.rows+n, c.bytes+p.bytes*n/p.rows.Len
}

func (s *sequencer) cutBlock(c *cut) {
	for _, each := range c.spans {
		each.piece.pending--
		if each.piece.pending == 0 {
			s.pendingBytes -= each.piece.bytes
		}
	}
	full := *c
	full.position, *c = s.blocks, cut{tablet: c.tablet}
	s.ready, s.blocks = append(s.ready, &full), s.blocks+1
}

func (s *sequencer) cutAll() {
	for _, c := range s.filling {
		if c != nil && c.rows > 0 {
			s.cutBlock(c)
		}
	}
}

// relieve cuts every tablet's block early, because others need the memory that the write planned on.
func (s *sequencer) relieve() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pendingBytes >= minBlockBytes {
		s.cutAll()
	}
}

// end cuts what is left when the input has ended. untouched is set if no block was cut before.
func (s *sequencer) end() (total amount, untouched bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.localSinks = nil
	s.admit()
	untouched = s.blocks == 0
	s.cutAll()
	return s.total, untouched
}

// take returns a block to store, or nil.
func (s *sequencer) take() *cut {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.ready) == 0 {
		return nil
	}
	c := s.ready[0]
	s.ready[0], s.ready = nil, s.ready[1:]
	return c
}

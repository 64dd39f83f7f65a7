package write

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/vector"
)

// finished is the morsel that a closed lane is at.
const finished = math.MaxInt

// piece is some consecutive rows of one morsel. It is freed when its last holder releases it.
type piece struct {
	morsel  int
	table   *vector.Table
	holders atomic.Int32
	// These are set when the piece is sealed, after which it is only read.
	rows  *vector.Batch
	bytes int
}

func (p *piece) seal() *piece {
	p.rows, p.bytes = p.table.Batch(), p.table.Size()
	return p
}

func (p *piece) release() {
	if p.holders.Add(-1) == 0 {
		p.table.Free()
	}
}

// part is the rows [from, to) of a piece, which it holds.
type part struct {
	piece    *piece
	from, to int
}

func (p *piece) part(from, to int) part {
	p.holders.Add(1)
	return part{p, from, to}
}

// cut is the rows of one block.
type cut struct {
	position    int
	parts       []part
	rows, bytes int
}

func (c *cut) release() {
	for _, p := range c.parts {
		p.piece.release()
	}
}

// progress is the earliest morsel that a lane may still hand over rows of.
type progress struct{ morsel int }

// sequencer orders pieces and cuts them into blocks. It is safe for concurrent use.
//
// A morsel whose rows were all filtered out is never heard of, so it cannot wait for
// each number in turn. But workers claim morsels in rising order: a piece's turn has
// come when no lane is at an earlier one. Nobody waits for that. If a lane lags until
// too much has piled up, the order gives way, since only pruning depends on it.
type sequencer struct {
	blockRows, blockBytes, maxEarlyBytes int

	mu    sync.Mutex
	lanes []*progress
	// early holds the pieces whose turn has not come, in order.
	early      []*piece
	earlyBytes int
	filling    cut
	ready      []*cut
}

func newSequencer(blockRows, blockBytes, workers int) *sequencer {
	return &sequencer{blockRows: blockRows, blockBytes: blockBytes, maxEarlyBytes: 2 * workers * blockBytes}
}

// join adds a lane. Until it says otherwise, it may have claimed any morsel.
func (s *sequencer) join() *progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lanes = append(s.lanes, &progress{math.MinInt})
	return s.lanes[len(s.lanes)-1]
}

// advance takes a lane's piece, which may be nil, and moves the lane on to a morsel.
func (s *sequencer) advance(lane *progress, p *piece, morsel int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p != nil {
		at := len(s.early)
		for at > 0 && s.early[at-1].morsel > p.morsel {
			at--
		}
		s.early = slices.Insert(s.early, at, p.seal())
		s.earlyBytes += p.bytes
	}
	lane.morsel = morsel
	s.lanes = slices.DeleteFunc(s.lanes, func(l *progress) bool { return l.morsel == finished })
	s.admit()
}

func (s *sequencer) admit() {
	earliest := finished
	for _, lane := range s.lanes {
		earliest = min(earliest, lane.morsel)
	}
	for len(s.early) > 0 && (s.early[0].morsel <= earliest || s.earlyBytes > s.maxEarlyBytes) {
		p := s.early[0]
		s.early, s.earlyBytes = s.early[1:], s.earlyBytes-p.bytes
		s.pour(p)
	}
}

func (s *sequencer) pour(p *piece) {
	for from, c := 0, &s.filling; from < p.rows.Len; {
		n := min(p.rows.Len-from, s.blockRows-c.rows)
		c.parts = append(c.parts, p.part(from, from+n))
		from, c.rows, c.bytes = from+n, c.rows+n, c.bytes+p.bytes*n/p.rows.Len
		if c.rows == s.blockRows || c.bytes >= s.blockBytes {
			s.cutBlock()
		}
	}
	p.release()
}

func (s *sequencer) cutBlock() {
	full := s.filling
	s.ready, s.filling = append(s.ready, &full), cut{position: full.position + 1}
}

// end cuts what is left when the input has ended, and returns the number of blocks in all.
func (s *sequencer) end() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lanes = nil
	if s.admit(); s.filling.rows > 0 {
		s.cutBlock()
	}
	return s.filling.position
}

// take returns a block to store, or nil.
func (s *sequencer) take() *cut {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.ready) == 0 {
		return nil
	}
	c := s.ready[0]
	s.ready = s.ready[1:]
	return c
}

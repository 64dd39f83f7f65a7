package spill

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Partitions take their bits from the middle of the hash. The lowest have chosen
// the row's node or bucket, and the highest will choose its slot in a table.
const (
	// Fanout is the number of partitions.
	Fanout        = 1 << partitionBits
	partitionBits = 5
	firstBit      = 8
	maxDepth      = 4
)

// Partitions is a Buffer for each range of the hash of some columns. One goroutine uses it at a time.
type Partitions struct {
	spiller *Spiller
	columns []types.Type
	keys    []int
	depth   int
	buffers [Fanout]*Buffer
	// unspilled is about the bytes added since the last spill.
	unspilled int

	hasher  vector.Hasher
	scratch []*vector.Vector
	rows    [Fanout][]int32
}

// NewPartitions returns empty partitions by the columns at the given positions.
func (s *Spiller) NewPartitions(columns []types.Type, keys []int) *Partitions {
	return &Partitions{spiller: s, columns: columns, keys: keys}
}

// Add scatters the rows of a batch. Each partition keeps their order.
func (p *Partitions) Add(b *vector.Batch) {
	p.scratch = p.scratch[:0]
	for _, key := range p.keys {
		p.scratch = append(p.scratch, b.Columns[key])
	}
	p.AddHashed(b.Columns, p.hasher.Hash(p.scratch, b.Len))
}

// AddHashed is Add for a caller that has the hashes.
func (p *Partitions) AddHashed(columns []*vector.Vector, hashes []uint64) {
	p.unspilled += (&vector.Batch{Columns: columns}).Size()
	shift := firstBit + p.depth*partitionBits
	for row, hash := range hashes {
		rows := &p.rows[hash>>shift%Fanout]
		*rows = append(*rows, int32(row))
	}
	for i, rows := range &p.rows {
		if len(rows) > 0 {
			p.Partition(i).AppendRows(columns, rows)
			p.rows[i] = rows[:0]
		}
	}
}

// Partition returns one of the Fanout buffers. Different ones may be used concurrently.
func (p *Partitions) Partition(i int) *Buffer {
	if p.buffers[i] == nil {
		p.buffers[i] = p.spiller.NewBuffer(p.columns)
	}
	return p.buffers[i]
}

// Take moves all of other's rows into p.
func (p *Partitions) Take(other *Partitions) {
	for i, buffer := range other.buffers {
		if buffer != nil {
			p.Partition(i).Take(buffer)
		}
	}
}

// Spill moves every row to disk.
func (p *Partitions) Spill() error {
	p.unspilled = 0
	for _, buffer := range p.buffers {
		if buffer != nil {
			if err := buffer.Spill(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Relieve spills if the spiller wants it.
func (p *Partitions) Relieve() error {
	if wanted, err := p.spiller.Wanted(); !wanted {
		return err
	}
	// The pressure may be another worker's. Writing crumbs would not relieve it.
	if !p.spiller.forced && p.unspilled < leastWorthSpilling/2 {
		return nil
	}
	return p.Spill()
}

// Size returns the bytes that all the rows take when in memory.
func (p *Partitions) Size() (total int64) {
	for i := range Fanout {
		_, size := p.Partition(i).Extent()
		total += size
	}
	return total
}

// Oversized reports whether a partition is too large for one worker to load, and
// there are bits of the hash left to split it by.
func (p *Partitions) Oversized(i int) bool {
	_, size := p.Partition(i).Extent()
	return len(p.keys) > 0 && p.depth+1 < maxDepth && size > p.spiller.Room()
}

// Split empties a partition into partitions of its own, on disk.
func (p *Partitions) Split(i int) (*Partitions, error) {
	finer := &Partitions{spiller: p.spiller, columns: p.columns, keys: p.keys, depth: p.depth + 1}
	room := p.spiller.Room()
	err := p.Partition(i).Drain(func(b *vector.Batch) error {
		finer.Add(b)
		if int64(finer.unspilled) < room {
			return nil
		}
		return finer.Spill()
	})
	if err != nil {
		return nil, err
	}
	return finer, finer.Spill()
}

// Visit calls use on a partition, or on its pieces if it is oversized. Equal keys share a piece.
func (p *Partitions) Visit(i int, use func(*Buffer) error) error {
	if !p.Oversized(i) {
		if len(p.Partition(i).Chunks()) == 0 {
			return nil
		}
		return use(p.Partition(i))
	}
	finer, err := p.Split(i)
	for piece := 0; piece < Fanout && err == nil; piece++ {
		err = finer.Visit(piece, use)
	}
	return err
}

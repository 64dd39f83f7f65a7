package block

import (
	"context"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/cache"
)

// A sample is not stored. It is a function of a table's files, so a node draws each column when a plan first asks,
// and keeps it in its cache. A table that is never joined costs nothing, and no write has anything to keep up.

const (
	sampleRows    = vector.BatchSize
	sampledBlocks = 32
	// fewestToSample is the rows below which a bad plan costs about as little as consulting a sample.
	fewestToSample = 4 * sampleRows
	sampleFetches  = 8
)

// samples is a Reader's cache of them.
type samples struct {
	draws   *cache.Map[xxh3.Uint128, *draw]
	columns *cache.Map[sampleKey, *vector.Vector]
}

type sampleKey struct {
	draw   xxh3.Uint128
	column catalog.ColumnID
	typ    types.Type
}

func newSamples(c *cache.Cache) samples {
	return samples{cache.NewMap[xxh3.Uint128, *draw](c), cache.NewMap[sampleKey, *vector.Vector](c)}
}

// draw is the rows that a sample takes from each of its blocks.
type draw struct {
	rows   [][]int32
	blocks []uint8
}

type tableSample struct {
	*draw
	reader          *Reader
	id              xxh3.Uint128
	chosen          []chosenBlock
	partial, cached bool
}

// chosenBlock is a place in a segment's index.
type chosenBlock struct {
	segment *catalog.Segment
	block   int
}

// Sample makes a Reader a catalog.Sampler.
func (r *Reader) Sample(ctx context.Context, contents *catalog.Contents, cached bool) (catalog.Sample, error) {
	s := &tableSample{reader: r, cached: cached}
	s.chosen, s.partial = chooseBlocks(contents)
	if s.chosen == nil {
		return nil, nil
	}
	var identity []byte
	for _, c := range s.chosen {
		identity = binary.AppendUvarint(append(identity, c.segment.Path...), uint64(c.block))
		identity = binary.LittleEndian.AppendUint64(identity, xxh3.Hash(recast[byte](c.segment.Tablets)))
		identity = binary.LittleEndian.AppendUint64(identity, xxh3.Hash(recast[byte](c.segment.Gone)))
	}
	s.id = xxh3.Hash128(identity)
	drawn, pin, err := r.samples.draws.Get(ctx, s.id, func(account *memory.Account) (*draw, error) {
		account.Charge(5 * sampleRows)
		return s.drawRows(ctx)
	})
	pin.Release()
	if err != nil {
		return nil, err
	}
	s.draw = drawn
	return s, nil
}

// chooseBlocks returns evenly spaced blocks from files. It leaves out up to a sixteenth of them, the
// newest, so that a table that is being appended to keeps its sample until it has grown by that much.
func chooseBlocks(contents *catalog.Contents) (chosen []chosenBlock, partial bool) {
	blocks, rows := 0, int64(0)
	for _, segment := range contents.Segments {
		if segment.Path != "" {
			blocks, rows = blocks+segment.Blocks, rows+segment.Rows
		}
	}
	if rows < fewestToSample {
		return nil, false
	}
	const keptBits = 5
	dropped := max(bits.Len(uint(blocks))-keptBits, 0)
	settled := blocks >> dropped << dropped
	wanted, first := min(settled, sampledBlocks), 0
	for _, segment := range contents.Segments {
		if segment.Path == "" {
			continue
		}
		for len(chosen) < wanted {
			block := (2*len(chosen)+1)*settled/(2*wanted) - first
			if block >= segment.Blocks {
				break
			}
			chosen = append(chosen, chosenBlock{segment, block})
		}
		first += segment.Blocks
	}
	return chosen, wanted < blocks
}

// eachBlock calls use with the index of each chosen block, several at a time, since a store may be far away.
func (s *tableSample) eachBlock(ctx context.Context, use func(i int, index *Index) error) error {
	var group errgroup.Group
	group.SetLimit(sampleFetches)
	for i, c := range s.chosen {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			index, err := s.reader.Index(ctx, c.segment)
			if err != nil {
				return err
			}
			return use(i, index)
		})
	}
	return group.Wait()
}

// drawRows cuts the chosen blocks' rows into equal runs and takes any one of each, so that a period in the data cannot line up with it.
func (s *tableSample) drawRows(ctx context.Context) (*draw, error) {
	sizes, total := make([]int, len(s.chosen)), 0
	err := s.eachBlock(ctx, func(i int, index *Index) error {
		sizes[i] = index.Blocks[s.chosen[i].block].Rows
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, size := range sizes {
		total += size
	}
	d, random := &draw{rows: make([][]int32, len(sizes))}, rand.New(rand.NewPCG(uint64(total), 0))
	runs, block, first := min(total, sampleRows), 0, 0
	for run := range runs {
		from, to := run*total/runs, (run+1)*total/runs
		row := from + random.IntN(to-from)
		for row >= first+sizes[block] {
			block, first = block+1, first+sizes[block]
		}
		d.rows[block], d.blocks = append(d.rows[block], int32(row-first)), append(d.blocks, uint8(block))
	}
	return d, nil
}

func (s *tableSample) Blocks() []uint8 { return s.blocks }
func (s *tableSample) Partial() bool   { return s.partial }

func (s *tableSample) Column(ctx context.Context, column catalog.Column) (*vector.Vector, error) {
	v, pin, err := s.reader.samples.columns.Get(ctx, sampleKey{s.id, column.ID, column.Type}, func(account *memory.Account) (*vector.Vector, error) {
		v, err := s.readColumn(ctx, column)
		if err == nil {
			account.Charge(int64(v.Size()))
		}
		return v, err
	})
	pin.Release()
	return v, err
}

// readColumn returns a vector on the Go heap.
func (s *tableSample) readColumn(ctx context.Context, column catalog.Column) (*vector.Vector, error) {
	pieces := make([]*vector.Builder, len(s.chosen))
	err := s.eachBlock(ctx, func(i int, index *Index) error {
		pinned, err := s.reader.Column(ctx, index, s.chosen[i].block, column, s.cached)
		if err != nil {
			return err
		}
		defer pinned.Release()
		pieces[i] = vector.NewBuilder(column.Type, nil)
		pieces[i].AppendVector(new(vector.Picker).PickPacked(&pinned.Packed, s.rows[i]))
		return nil
	})
	if err != nil {
		return nil, err
	}
	whole := vector.NewBuilder(column.Type, nil)
	for _, piece := range pieces {
		whole.AppendVector(piece.Vector())
	}
	return whole.Vector(), nil
}

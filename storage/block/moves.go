package block

import (
	"context"
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

// origin is the only column of a segment of moves, which has a block for each block of a compacted segment.
var origin = catalog.Column{ID: 1, Name: "origin", Type: catalog.RowID.Type}

// MovesWriter stores the ids that a write's rows had before it. It is safe for concurrent use.
type MovesWriter struct {
	files   *Writer
	mu      sync.Mutex
	encoder *Encoder
}

// RecordMoves must be called before Add, which must then always be followed by the result's. It ends with w.
func (w *Writer) RecordMoves(account *memory.Account) *MovesWriter {
	table := &catalog.Table{Header: catalog.Header{ID: w.table.ID, Columns: []catalog.Column{origin}}, BlocksPerSegment: w.table.BlocksPerSegment}
	w.moves = &MovesWriter{files: NewWriter(w.ctx, w.store, table, w.generation), encoder: NewEncoder(table, account)}
	w.moves.files.folder = MovesFolder
	return w.moves
}

// Add stores the former ids of the rows of a block.
func (m *MovesWriter) Add(position int, tablet Tablet, ids *vector.Vector) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	encoded, err := m.encoder.Encode(&vector.Batch{Len: ids.Len, Columns: []*vector.Vector{ids}})
	if err != nil {
		return err
	}
	return m.files.Add(position, tablet, encoded)
}

func (m *MovesWriter) finish(rows *Receipt) error {
	own, err := m.files.Finish(nil)
	if err != nil {
		return err
	}
	for _, segment := range own.Segments {
		rows.Moves = append(rows.Moves, segment.Path)
	}
	rows.Objects = slices.Concat(rows.Objects, own.Objects)
	return nil
}

// Moves says where a compaction put the rows of some blocks.
type Moves struct {
	// arrivals has each block that the compaction wrote, without Rows.
	arrivals []Arrival
	// to gives, by a row's old block and place, one more than its place among all the rows written, or 0 if it was not moved.
	to map[int64][]uint32
}

// Arrival is some rows of a block that a compaction wrote.
type Arrival struct {
	// Segment counts the compaction's segments from 0.
	Segment             int
	Place, Slot, Bucket int32
	Rows                Bitmap

	start uint32
}

// LoadMoves reads the segments of a receipt's Moves, as far as they concern some blocks, whose rows it is told by number.
// It takes 4 bytes of account for each of those rows.
func LoadMoves(ctx context.Context, store object.Store, paths []string, blocks map[int64]int, account *memory.Account) (*Moves, error) {
	m, numbers, start := &Moves{to: map[int64][]uint32{}}, slices.Sorted(maps.Keys(blocks)), uint32(0)
	for number, rows := range blocks {
		m.to[number] = memory.Zeroed[uint32](account, rows)
	}
	for segment, path := range paths {
		index, err := readIndex(ctx, store, path)
		if err != nil {
			return nil, err
		}
		column := index.columns[origin.ID]
		if column == nil {
			return nil, envelope.Damaged(path, "It lists no moves.")
		}
		for i, b := range index.Blocks {
			m.arrivals = append(m.arrivals, Arrival{Segment: segment, Place: b.place, Slot: b.Slot, Bucket: int32(b.Bucket), start: start})
			next, _ := slices.BinarySearch(numbers, column.bounds.Min.Peek(i).Int>>catalog.RowIDShift)
			if next < len(numbers) && numbers[next] <= column.bounds.Max.Peek(i).Int>>catalog.RowIDShift {
				if err := m.load(ctx, store, &b, &column.chunks[i], start, account); err != nil {
					return nil, err
				}
			}
			start += uint32(b.Rows)
		}
	}
	return m, nil
}

func (m *Moves) load(ctx context.Context, store object.Store, b *Info, c *placedChunk, start uint32, account *memory.Account) error {
	scratch := account.Child("a block of moves", 0)
	defer scratch.Close()
	ids, err := loadChunk(ctx, store, b, c, origin, scratch)
	if err != nil {
		return err
	}
	current, places := int64(-1), []uint32(nil)
	for row, id := range vector.Values[int64](ids) {
		if number := id >> catalog.RowIDShift; number != current {
			current, places = number, m.to[number]
		}
		if place := uint32(id); int(place) < len(places) {
			places[place] = start + uint32(row) + 1
		}
	}
	return nil
}

// Follow returns where some rows of a block went, in the order of the new blocks, and those of them that were not moved.
func (m *Moves) Follow(block int64, rows Bitmap) (went []Arrival, stayed Bitmap) {
	places, moved := m.to[block], roaring.New()
	stayed = Bitmap{roaring.New()}
	rows.Iterate(func(row uint32) bool {
		if int(row) < len(places) && places[row] != 0 {
			moved.Add(places[row] - 1)
		} else {
			stayed.Add(row)
		}
		return true
	})
	end := uint32(0)
	moved.Iterate(func(place uint32) bool {
		if place >= end {
			next := sort.Search(len(m.arrivals), func(i int) bool { return m.arrivals[i].start > place })
			end = ^uint32(0)
			if next < len(m.arrivals) {
				end = m.arrivals[next].start
			}
			went = append(went, m.arrivals[next-1])
			went[len(went)-1].Rows = Bitmap{roaring.New()}
		}
		last := &went[len(went)-1]
		last.Rows.Add(place - last.start)
		return true
	})
	for _, arrival := range went {
		arrival.Rows.RunOptimize()
	}
	return went, stayed
}

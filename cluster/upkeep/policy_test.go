package upkeep

import (
	"maps"
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/txn"
)

// simulation is one tablet, whose compactions cut full blocks.
type simulation struct {
	table           catalog.Table
	blocks          tablet
	next, rewritten int64
}

func (s *simulation) write(rows int) {
	for ; rows > 0; rows -= s.table.RowsPerBlock {
		s.next++
		info := block.Info{Number: s.next, Rows: min(rows, s.table.RowsPerBlock), Path: "file"}
		s.blocks = append(s.blocks, txn.Block{Segment: &catalog.Segment{}, Info: info})
	}
}

func (s *simulation) compact(p policy) {
	for _, picked := range p.pick(&s.table, []tablet{s.blocks}) {
		rows := 0
		for _, b := range picked {
			rows += b.Rows
			s.blocks = slices.DeleteFunc(s.blocks, func(other txn.Block) bool { return other.Number == b.Number })
		}
		s.write(rows)
		s.rewritten += int64(rows)
	}
}

func TestSmallWritesLeaveFewBlocksAndAreRewrittenFewTimes(t *testing.T) {
	const writes, rowsEach = 5000, 100
	for _, c := range []struct {
		policy
		mostSmall int
		mostTimes int64
	}{{policy{}, 16, 10}, {policy{quiet: true}, 8, 20}} {
		s := &simulation{table: catalog.Table{RowsPerBlock: catalog.DefaultRowsPerBlock}}
		small := 0
		for range writes {
			s.write(rowsEach)
			s.compact(c.policy)
			small = max(small, len(slices.DeleteFunc(slices.Clone(s.blocks), func(b txn.Block) bool { return b.Rows >= s.table.RowsPerBlock/2 })))
		}
		if times := s.rewritten / (writes * rowsEach); small > c.mostSmall || times > c.mostTimes {
			t.Errorf("%+v: there were up to %d small blocks, and each row was rewritten %d times", c.policy, small, times)
		}
	}
}

func TestBlocksAreNotMergedWithoutTheMemoryToMakeLargerOnes(t *testing.T) {
	s := &simulation{table: catalog.Table{RowsPerBlock: catalog.DefaultRowsPerBlock}}
	for i := range 20 {
		s.write(catalog.DefaultRowsPerBlock / 3)
		s.blocks[i].Bytes = 2 << 20
	}
	for memory, want := range map[int64]int{48 << 20: 0, 1 << 30: 1} {
		if picked := (policy{memory: memory}).pick(&s.table, []tablet{s.blocks}); len(picked) != want {
			t.Errorf("with %d bytes, %d tablets are picked", memory, len(picked))
		}
	}
}

func TestOptimizeTakesAllOfAFileThatItTouches(t *testing.T) {
	table := &catalog.Table{RowsPerBlock: 10}
	in := func(number int64, path string, rows int) txn.Block {
		return txn.Block{Info: block.Info{Number: number, Path: path, Rows: rows}}
	}
	tablets := []tablet{
		{in(0, "a", 10), in(1, "b", 3), in(2, "", 1)},
		{in(3, "b", 10), in(4, "c", 4)},
		{in(5, "c", 10), in(6, "d", 10)},
		{in(7, "e", 2)},
	}
	var picked []int64
	for _, b := range slices.Concat(imperfect(table, tablets, map[string]bool{"": true})...) {
		picked = append(picked, b.Number)
	}
	if want := []int64{1, 2, 3, 4, 5}; !slices.Equal(picked, want) {
		t.Errorf("it takes the blocks %v, want %v", picked, want)
	}
}

func TestTheHeaviestTablesAreFlushedOnceTheStoreHasTooManyInlineRows(t *testing.T) {
	var versions []txn.TableVersion
	add := func(count int, bytes int64) {
		for range count {
			versions = append(versions, txn.TableVersion{Table: &catalog.Table{Header: catalog.Header{ID: catalog.ID(len(versions))}}, InlineBytes: bytes})
		}
	}
	add(10_000, 1<<10)
	add(128, 32<<10)
	add(3, 1<<20)
	if got := toFlush(versions); len(got) != 0 {
		t.Errorf("with 7 MB, %d tables are flushed", len(got))
	}
	add(1, 1<<20)
	if got, want := slices.Sorted(maps.Keys(toFlush(versions))), []catalog.ID{10_128, 10_129, 10_130, 10_131}; !slices.Equal(got, want) {
		t.Errorf("with 8 MB, the tables %v are flushed, want %v", got, want)
	}
}

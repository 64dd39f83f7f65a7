package placement

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
)

// table returns equal segments, and those of their blocks that keep chooses by table-wide number.
func table(segments, blocks int, keep func(int64) bool) (all []*catalog.Segment, kept []Block) {
	for number := range int64(segments) {
		segment := &catalog.Segment{Number: number, FirstBlock: number * int64(blocks), Blocks: blocks}
		for place := range int32(blocks) {
			if block := (Block{segment, place, segment.FirstBlock + int64(place)}); keep(block.Number) {
				kept = append(kept, block)
			}
		}
		all = append(all, segment)
	}
	return all, kept
}

func named(nodes int) (names []string) {
	for n := range nodes {
		names = append(names, fmt.Sprint("db", n))
	}
	return names
}

func descending(counts []int) []int {
	slices.SortFunc(counts, func(a, b int) int { return b - a })
	return counts
}

func every(int64) bool { return true }

func counts(placed [][]plan.Share) []int {
	blocks := make([]int, len(placed))
	for node, shares := range placed {
		for _, share := range shares {
			blocks[node] += len(share.Blocks)
			if share.Whole {
				blocks[node] += share.Segment.Blocks
			}
		}
	}
	return blocks
}

func TestBlocksOnFourNodes(t *testing.T) {
	for _, c := range []struct {
		segments, blocks   int
		bySegment, byBlock []int
	}{
		{3, 100, []int{100, 100, 100, 0}, []int{75, 75, 75, 75}},
		{10, 100, []int{300, 300, 200, 200}, []int{250, 250, 250, 250}},
		{3, 1, []int{1, 1, 1, 0}, []int{1, 1, 1, 0}},
	} {
		segments, kept := table(c.segments, c.blocks, every)
		bySegment, byBlock := descending(counts(BySegment(1, segments, named(4)))), descending(counts(ByBlock(1, kept, named(4))))
		if !slices.Equal(bySegment, c.bySegment) || !slices.Equal(byBlock, c.byBlock) {
			t.Errorf("%v: got %v and %v", c, bySegment, byBlock)
		}
	}
}

func TestBucketsAreNotSplit(t *testing.T) {
	segment := &catalog.Segment{}
	for bucket := range int32(8) {
		segment.Tablets = append(segment.Tablets, catalog.Tablet{Bucket: bucket, Blocks: 1 << bucket, Rows: 1})
	}
	want := []int{0b10011001, 0b00100010, 0b01000100, 0}
	if got := counts(ByBucket([]*catalog.Segment{segment}, []plan.Peer{0, 1, 2, 0}, 4)); !slices.Equal(got, want) {
		t.Errorf("got %b, want %b", got, want)
	}
}

func TestThreshold(t *testing.T) {
	if !SplitsSegments(19, 4, 5) || SplitsSegments(20, 4, 5) || SplitsSegments(0, 4, 0) {
		t.Error("on 4 nodes, threshold 5 must split 19 segments and not 20, and threshold 0 none")
	}
}

// owners returns the name of each block's node, by its number, having checked that each is placed once and evenly.
func owners(t rapid.TB, table catalog.ID, kept []Block, nodes []string) map[int64]string {
	placed, owner := ByBlock(table, kept, nodes), map[int64]string{}
	for node, shares := range placed {
		for _, share := range shares {
			for _, block := range share.Blocks {
				owner[share.Segment.FirstBlock+int64(block)] = nodes[node]
			}
		}
	}
	blocks, total := counts(placed), 0
	for _, count := range blocks {
		total += count
	}
	lost := slices.ContainsFunc(kept, func(b Block) bool { return owner[b.Number] == "" })
	if lost || total != len(kept) || slices.Max(blocks)-slices.Min(blocks) > 1 {
		t.Fatalf("of %d blocks the nodes have %v; some are lost: %v", len(kept), blocks, lost)
	}
	return owner
}

// moved returns the fraction of the blocks in after whose node has changed.
func moved(before, after map[int64]string) float64 {
	changed := 0
	for number, node := range after {
		if before[number] != node {
			changed++
		}
	}
	return float64(changed) / float64(len(after))
}

func TestLittleMovesThatNeedNot(t *testing.T) {
	const tables = 20
	for blocks, most := range map[int]float64{48: 0.35, 1000: 0.28} {
		_, all := table(1, blocks, every)
		_, half := table(1, blocks, func(number int64) bool { return int(number) < blocks/2 })
		var joined, pruned float64
		for id := range catalog.ID(tables) {
			three := owners(t, id, all, []string{"a", "c", "d"})
			joined += moved(three, owners(t, id, all, []string{"a", "b", "c", "d"})) / tables
			pruned += moved(three, owners(t, id, half, []string{"a", "c", "d"})) / tables
		}
		t.Logf("of %d blocks, a fourth node moves %.3f and pruning %.3f", blocks, joined, pruned)
		if joined > most || pruned > most-0.2 {
			t.Error("that is too many")
		}
	}
}

func TestNodesOfOneNameShareEvenly(t *testing.T) {
	_, kept := table(1, 100, every)
	owners(t, 1, kept, []string{"a", "a", "b"})
}

func TestBalanceAfterPruning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stride := rapid.Int64Range(1, 8).Draw(t, "stride")
		_, kept := table(rapid.IntRange(0, 6).Draw(t, "segments"), rapid.IntRange(1, 40).Draw(t, "blocks"),
			func(number int64) bool { return number%stride == 0 && rapid.IntRange(0, 5).Draw(t, "keep") > 0 })
		owners(t, 1, kept, named(rapid.IntRange(1, 9).Draw(t, "nodes")))
	})
}

func TestThousandNodesAndAMillionBlocks(t *testing.T) {
	_, kept := table(1000, 1000, func(number int64) bool { return number%4 == 0 })
	owners(t, 1, kept, named(1000))
}

package placement

import (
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

func every(int64) bool { return true }

func counts(placed [][]plan.Share) []int {
	blocks := make([]int, len(placed))
	for node, shares := range placed {
		for _, share := range shares {
			if blocks[node] += len(share.Blocks); share.Whole {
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
		bySegment, byBlock := counts(BySegment(segments, 4)), counts(ByBlock(kept, 4))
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

// check asserts that each kept block is placed once, evenly, and away from home only if it must be.
func check(t rapid.TB, kept []Block, nodes int) {
	unplaced, atHome := map[int64]bool{}, make([]int, nodes)
	for _, block := range kept {
		unplaced[block.Number] = true
		atHome[block.Number%int64(nodes)]++
	}
	floor, spare := len(unplaced)/nodes, len(unplaced)%nodes
	mustMove := 0
	for _, count := range atHome {
		if mustMove += max(count-floor, 0); count > floor && spare > 0 {
			mustMove, spare = mustMove-1, spare-1
		}
	}
	placed, moved := ByBlock(kept, nodes), 0
	for node, shares := range placed {
		for _, share := range shares {
			for _, block := range share.Blocks {
				number := share.Segment.FirstBlock + int64(block)
				if !unplaced[number] {
					t.Fatalf("block %d is repeated or was pruned", number)
				}
				delete(unplaced, number)
				if number%int64(nodes) != int64(node) {
					moved++
				}
			}
		}
	}
	if blocks := counts(placed); len(unplaced) > 0 || moved != mustMove || slices.Max(blocks)-slices.Min(blocks) > 1 {
		t.Fatalf("%d blocks lost, %d moved where %d must, counts %v", len(unplaced), moved, mustMove, blocks)
	}
}

func TestBalanceAfterPruning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stride := rapid.Int64Range(1, 8).Draw(t, "stride")
		_, kept := table(rapid.IntRange(0, 6).Draw(t, "segments"), rapid.IntRange(1, 40).Draw(t, "blocks"),
			func(number int64) bool { return number%stride == 0 && rapid.IntRange(0, 5).Draw(t, "keep") > 0 })
		check(t, kept, rapid.IntRange(1, 9).Draw(t, "nodes"))
	})
}

func TestThousandNodesAndAMillionBlocks(t *testing.T) {
	_, kept := table(1000, 1000, func(number int64) bool { return number%4 == 0 })
	check(t, kept, 1000)
}

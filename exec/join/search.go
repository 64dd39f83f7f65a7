package join

import (
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/value/vector"
)

// searcher is a prober's state for sorted chains.
type searcher struct {
	tests   []boundTest
	cursors []cursor
	// If the join wants only the top matches, taken counts them for each probe row, and last has the latest.
	taken []int64
	last  []int32
}

// cursor is the places in the sorted rows that a probe row has yet to search.
type cursor struct{ row, from, to int32 }

// search does walk's work for those of the candidates whose chains are sorted, and leaves it the others.
func (p *prober) search(settled []bool, found func(left, right []int32) error) error {
	live := p.startCursors()
	if p.top > 0 {
		p.settled, p.taken, p.last = cleared(p.settled, p.batch.Len), vector.Sized(p.taken, p.batch.Len), vector.Sized(p.last, p.batch.Len)
		clear(p.taken)
		settled = p.settled
	}
	for len(live) > 0 {
		active := live[:min(len(live), vector.BatchSize/leafRows)]
		left, right := p.advanceCursors(active)
		left, right, err := p.confirm(p.table.index, left, right)
		if err != nil {
			return err
		}
		if p.top > 0 {
			left, right = p.keepTop(left, right)
		}
		if len(left) > 0 {
			if err := found(left, right); err != nil {
				return err
			}
		}
		ended := len(active)
		for _, c := range slices.Backward(active) {
			if c.from < c.to && (settled == nil || !settled[c.row]) {
				ended--
				active[ended] = c
			}
		}
		live = live[ended:]
		if err := p.task.Yield(); err != nil {
			return err
		}
	}
	return nil
}

func (p *prober) startCursors() []cursor {
	x, c := p.table.sorted, &p.candidates
	p.tests, p.cursors = p.tests[:0], p.cursors[:0]
	for i, b := range p.bounds {
		build, probe := p.table.columns[b.build], p.batch.Columns[b.probe]
		p.tests = append(p.tests, boundTest{b, x.extremes[i], build, probe, comparer(build, probe)})
	}
	others := 0
	for i, row := range c.rows {
		if number := x.numbers[c.heads[i]]; number < 0 {
			c.rows[others], c.heads[others] = row, c.heads[i]
			others++
		} else if !p.isRuledOut(row) {
			p.cursors = append(p.cursors, cursor{row, x.starts[number], x.starts[number+1]})
		}
	}
	c.rows, c.heads = c.rows[:others], c.heads[:others]
	return p.cursors
}

func (p *prober) isRuledOut(row int32) bool {
	for i := range p.tests {
		if test := &p.tests[i]; !test.probeOpen && test.ofProbe.IsNull(int(row)) {
			return true
		}
	}
	return false
}

// advanceCursors takes an equal share of a batch from each cursor.
func (p *prober) advanceCursors(cursors []cursor) (left, right []int32) {
	left, right = p.left[:0], p.right[:0]
	for i := range cursors {
		for c, leaves := &cursors[i], vector.BatchSize/leafRows/len(cursors); leaves > 0 && c.from < c.to; leaves-- {
			for _, row := range p.nextLeaf(c) {
				left, right = append(left, c.row), append(right, row)
			}
		}
	}
	p.left, p.right = left, right
	return left, right
}

// nextLeaf moves a cursor past the next leaf that may have a match, and returns the cursor's rows of that.
func (p *prober) nextLeaf(c *cursor) []int32 {
	x := p.table.sorted
	node := x.leaves + int(c.from)/leafRows
	node >>= bits.TrailingZeros(uint(node))
	for x.start(node) < int(c.to) {
		switch {
		case !p.mayMatch(node, c.row):
			// The next subtree is the right sibling of the nearest left child on the way up.
			node >>= bits.TrailingZeros(^uint(node))
			if node == 0 {
				c.from = c.to
				return nil
			}
			node++
		case node < x.leaves:
			node *= 2
		default:
			from := max(c.from, int32(x.start(node)))
			c.from = min(c.to, int32(x.start(node)+leafRows))
			return x.rows[from:c.from]
		}
	}
	c.from = c.to
	return nil
}

func (p *prober) mayMatch(node int, row int32) bool {
	x := p.table.sorted
	if x.spent != nil && hasBit(x.spent, int32(node)) {
		return false
	}
	for i := range p.tests {
		if !p.tests[i].admits(node, row) {
			return false
		}
	}
	if x.spent != nil && node >= x.leaves && !slices.ContainsFunc(x.leaf(node), p.table.isUnmarked) {
		x.spend(node)
		return false
	}
	return true
}

// keepTop drops, in place, the matches that come after those that are wanted, and settles their probe rows.
func (p *prober) keepTop(left, right []int32) (_, _ []int32) {
	kept := 0
	for i, row := range left {
		if p.taken[row] >= p.top && (p.settled[row] || !p.arePeers(p.last[row], right[i])) {
			p.settled[row] = true
			continue
		}
		p.taken[row]++
		p.last[row], p.settled[row] = right[i], p.taken[row] >= p.top && !p.ties
		left[kept], right[kept] = row, right[i]
		kept++
	}
	return left[:kept], right[:kept]
}

func (p *prober) arePeers(a, b int32) bool {
	for _, key := range p.order {
		v := p.table.columns[key.Position]
		if null := v.IsNull(int(a)); null != v.IsNull(int(b)) || !null && vector.CompareRows(v, int(a), v, int(b)) != 0 {
			return false
		}
	}
	return true
}

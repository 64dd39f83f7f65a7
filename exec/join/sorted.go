package join

import (
	"context"
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// sortedChains holds the long chains of an index end to end, each sorted, beneath a binary tree that has the extreme
// values of each subtree. A search passes over a subtree in which no row can satisfy a bound. With one bound that finds
// each match in logarithmic time whatever the order; with the two ends of a range, sorted by one, it is an interval tree.
type sortedChains struct {
	// numbers has, for each build row, which of the chains it is in, or else a negative number.
	numbers []int32
	// Chain i is rows[starts[i]:starts[i+1]].
	rows, starts []int32
	// leaves is a power of two. Node 1 is the root, and the children of node n are 2n and 2n+1.
	leaves int
	// extremes has one for each bound.
	extremes []extremes
	// spent, if the join judges build rows, has a bit for the nodes beneath which all have matched.
	spent []uint32
}

// extremes has for each node the row with the least value and that with the greatest, or none. A null counts as both.
// Each is nil if the bound's relation has no use for it.
type extremes struct{ least, greatest []int32 }

const (
	leafRows = 8
	// A shorter chain is as quickly tried whole. Among keyed ones few may ever be probed, so those must be longer still.
	fewestToSort, fewestKeyedToSort = 16, 48
)

// newSortedChains returns nil if the join has no use for them.
func newSortedChains(ctx context.Context, s *shape, t *table, account *memory.Account) (*sortedChains, error) {
	if len(s.bounds) == 0 && s.top == 0 || t.index.next == nil {
		return nil, nil
	}
	fewest := fewestToSort
	if s.plainKeys > 0 && s.top == 0 {
		fewest = fewestKeyedToSort
	}
	x := &sortedChains{numbers: memory.Zeroed[int32](account, t.rows)}
	chains := x.numberChains(t.index.next, fewest)
	if chains == 0 {
		memory.Free(account, x.numbers)
		return nil, nil
	}
	x.gather(s, t, chains, account)
	if err := x.sort(ctx, s, t, account); err != nil {
		return nil, err
	}
	x.leaves = 1 << bits.Len(uint(len(x.rows)/leafRows))
	for _, b := range s.bounds {
		var e extremes
		if b.relation&vector.Less != 0 {
			e.least = x.winners(t.columns[b.build], vector.Less, account)
		}
		if b.relation&vector.Greater != 0 {
			e.greatest = x.winners(t.columns[b.build], vector.Greater, account)
		}
		x.extremes = append(x.extremes, e)
	}
	if s.judgesBuild() {
		x.spent = memory.Zeroed[uint32](account, 2*x.leaves/32+1)
	}
	return x, nil
}

// numberChains returns how many chains have so many rows. Chains ascend, so a row that none has reached yet starts one.
func (x *sortedChains) numberChains(next []int32, fewest int) (chains int32) {
	// Numbers start from 1 here, to leave 0 for a row that has not been reached.
	for head, number := range x.numbers {
		if number == 0 {
			length := 0
			for row := int32(head); row != none && length < fewest; row = next[row] {
				length++
			}
			number = none
			if length == fewest {
				chains++
				number = chains
			}
			for row := int32(head); row != none; row = next[row] {
				x.numbers[row] = number
			}
		}
		x.numbers[head] = number - 1
	}
	return chains
}

// gather lists the rows of the chains, but for those that a null rules out.
func (x *sortedChains) gather(s *shape, t *table, chains int32, account *memory.Account) {
	x.rows, x.starts = memory.Make[int32](account, t.rows)[:0], memory.Zeroed[int32](account, int(chains)+1)
	for row, number := range x.numbers {
		if number >= 0 && !slices.ContainsFunc(s.bounds, func(b bound) bool { return !b.buildOpen && t.columns[b.build].IsNull(row) }) {
			x.rows = append(x.rows, int32(row))
			x.starts[number+1]++
		}
	}
	for i := range chains {
		x.starts[i+1] += x.starts[i]
	}
}

func (x *sortedChains) sort(ctx context.Context, s *shape, t *table, account *memory.Account) error {
	scratch := account.Child("sorting a join's rows", 0)
	defer scratch.Close()
	order := s.order
	if len(order) == 0 && len(s.bounds) > 0 {
		order = []sort.Key{{Position: s.bounds[0].build}}
	}
	columns, columnTypes, keys := []*vector.Vector{vector.Of(types.Int4, x.numbers)}, []types.Type{types.Int4}, []sort.Key{{}}
	for _, key := range order {
		columns, columnTypes = append(columns, t.columns[key.Position]), append(columnTypes, s.build.columns[key.Position].Type)
		key.Position = len(keys)
		keys = append(keys, key)
	}
	values := vector.NewTable(columnTypes, scratch)
	values.AppendRows(columns, x.rows)
	places, err := sort.Order(ctx, keys, values.Batch(), scratch)
	if err != nil {
		return err
	}
	for i, place := range places {
		places[i] = x.rows[place]
	}
	copy(x.rows, places)
	return nil
}

// winners returns, for each node, the row whose value stands in a relation to all the others beneath it.
func (x *sortedChains) winners(values *vector.Vector, wins vector.Relation, account *memory.Account) []int32 {
	compare := comparer(values, values)
	better := func(a, b int32) int32 {
		if a == none || b != none && !values.IsNull(int(a)) && (values.IsNull(int(b)) || wins.Holds(compare(b, a))) {
			return b
		}
		return a
	}
	tree := memory.Make[int32](account, 2*x.leaves)
	for node := x.leaves; node < len(tree); node++ {
		tree[node] = none
		for _, row := range x.leaf(node) {
			tree[node] = better(tree[node], row)
		}
	}
	for node := x.leaves - 1; node > 0; node-- {
		tree[node] = better(tree[2*node], tree[2*node+1])
	}
	return tree
}

func (x *sortedChains) leaf(node int) []int32 {
	from := min(x.start(node), len(x.rows))
	return x.rows[from:min(from+leafRows, len(x.rows))]
}

// start returns the place of the first row beneath a node.
func (x *sortedChains) start(node int) int {
	return (node<<(bits.Len(uint(x.leaves))-bits.Len(uint(node))) - x.leaves) * leafRows
}

// spend records that all the rows of a leaf have matched.
func (x *sortedChains) spend(leaf int) {
	for node := leaf; node > 0; node /= 2 {
		setBit(x.spent, int32(node))
		if !hasBit(x.spent, int32(node^1)) {
			return
		}
	}
}

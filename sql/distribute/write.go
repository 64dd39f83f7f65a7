package distribute

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// placeWrite writes rows where they are, unless they go to so many tablets that each
// node would write a sliver of every one. Writers route rows themselves, so either is right.
func (p *planner) placeWrite(write *plan.Write) placed {
	if write.DeletesOnly() {
		return above(write, p.placeInput(write, write.Input))
	}
	tablets, source := p.targetTablets(write)
	if source == "" {
		note(write, "target tablets: unknown")
	} else {
		note(write, fmt.Sprintf("target tablets: %d (%s)", tablets, source))
	}
	feed := func(node plan.Node) placed {
		p.upserting = IsLargeUpsert(write)
		input := p.placeInput(write, node)
		p.upserting = false
		// Rows from one node are returned in their order only if they stay there.
		inOrder := input.form == single && write.Returns && !IsLargeUpsert(write)
		if inOrder || source == "" || tablets < p.settings.MinTabletsForShuffle || p.local || needsSession(write) {
			return input
		}
		return p.shuffleTablets(input, write)
	}
	if sort, sorted := write.Input.(*plan.Sort); sorted && sort.Local {
		return above(write, above(sort, feed(sort.Input)))
	}
	return above(write, feed(write.Input))
}

// IsLargeUpsert reports whether a node is one whose work is worth spreading, however few blocks it reads.
func IsLargeUpsert(node plan.Node) bool {
	const manyRows = 1 << 18
	write, ok := node.(*plan.Write)
	if !ok || !write.Upsert {
		return false
	}
	large := false
	plan.Walk(write, func(node plan.Node) {
		proposed, ok := node.(*plan.Ordinality)
		large = large || ok && proposed.Rows >= manyRows
	})
	return large
}

func (p *planner) shuffleTablets(input placed, write *plan.Write) placed {
	table, columns := write.Table, write.Row
	keys, route := refsAt(columns, table.Distribution.Columns), p.everyone
	if table.Partitioning.Strategy == catalog.Unpartitioned {
		route = p.bucketRoute(table.Distribution.Buckets)
	} else {
		args := append([]*expr.Expr{encodeTable(table)}, refsAt(columns, table.Partitioning.Columns)...)
		keys = []*expr.Expr{expr.Call(tabletOf, types.Int8, append(args, keys...)...)}
	}
	exchange := p.send(input, &plan.Exchange{Kind: plan.Tablet, Keys: keys, Route: route, Receivers: p.everyone}, nil)
	return placed{exchange, distribution{form: arbitrary}}
}

func refsAt(columns []expr.Column, positions []int) (list []*expr.Expr) {
	for _, position := range positions {
		list = append(list, columns[position].Ref())
	}
	return list
}

func encodeTable(table *catalog.Table) *expr.Expr {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(table); err != nil {
		panic(err) // every plan ships its tables this way
	}
	return expr.Const(types.Bytea, types.Value{Bytes: encoded.String()})
}

// tabletOf gives a number that is equal within a tablet. Its arguments are an encoded
// partitioned table, then a row's partitioning columns, then its distribution columns.
var tabletOf = function.Scalars.Register(&function.Scalar{
	Signature:    function.Signature{Name: "tablet_of", Args: []types.Type{types.Bytea, types.Any}, Variadic: true, Result: types.Int8, Internal: true},
	CalledOnNull: true,
	New:          func() function.Body { return new(tabletFinder).find },
})

type tabletFinder struct {
	table                 catalog.Table
	router                *catalog.Router
	byPartition, byBucket vector.Hasher
	places                []int32
}

func (f *tabletFinder) find(call *function.Call) error {
	if call.Len == 0 {
		return nil
	}
	if f.router == nil {
		if err := gob.NewDecoder(bytes.NewBufferString(call.Args[0].String(0))).Decode(&f.table); err != nil {
			return err
		}
		f.router = f.table.Router()
	}
	split := 1 + len(f.table.Partitioning.Columns)
	f.places = vector.Sized(f.places, call.Len)
	f.router.Route(call.Args[1:split], f.places)
	keyHashes, hashes := f.byPartition.Hash(call.Args[1:split], call.Len), f.byBucket.Hash(call.Args[split:], call.Len)
	tablets := vector.Extend[int64](call.Out, call.Len)
	for row, place := range f.places {
		// A key that has no partition may be about to get one to itself.
		partition, buckets := keyHashes[row], f.table.Distribution.Buckets
		if place != catalog.NoPartition {
			partition, buckets = uint64(place), f.table.Partitioning.Partitions[place].Buckets
		}
		tablets[row] = int64(partition*catalog.MaxBuckets + hashes[row]%uint64(buckets))
	}
	return nil
}

package catalog

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// NoPartition is the place of a key that no partition holds.
const NoPartition = -1

// Router finds the partitions of keys, as places in a table's Partitioning.Partitions.
// It takes time to build, and is then safe for concurrent use.
type Router struct {
	keyTypes   []types.Type
	partitions []*Partition
	// fallback is the place of the default partition, or NoPartition.
	fallback int32
	// A list's keys, or else the ranges' ends, encoded. An open upper end is empty.
	places   map[string]int32
	from, to []string
	// Where the key is one integer, date or time, all from starts[i] up to the next is at spans[i].
	starts []int64
	spans  []int32
}

func newRouter(t *Table) *Router {
	r := &Router{keyTypes: t.TypesOf(t.Partitioning.Columns), partitions: t.Partitioning.Partitions, fallback: NoPartition, places: map[string]int32{}}
	encode := func(key ...types.Value) string { return string(AppendKey(nil, r.keyTypes, key)) }
	for place, p := range r.partitions {
		switch {
		case p.Bound.Default:
			r.fallback = int32(place)
		case t.Partitioning.Strategy == ByRange && p.Bound.To.Null:
			r.from, r.to = append(r.from, encode(p.Bound.From)), append(r.to, "")
		case t.Partitioning.Strategy == ByRange:
			r.from, r.to = append(r.from, encode(p.Bound.From)), append(r.to, encode(p.Bound.To))
		}
		for _, key := range p.Bound.Keys {
			r.places[encode(key...)] = int32(place)
		}
	}
	if layout := r.keyTypes[0].Layout(); len(r.keyTypes) == 1 && (layout == types.LayoutInt32 || layout == types.LayoutInt64) {
		r.mapIntegers()
	}
	return r
}

// mapIntegers asks the general lookup at every value where its answer can change.
func (r *Router) mapIntegers() {
	r.starts = []int64{math.MinInt64}
	for _, p := range r.partitions {
		r.starts = append(r.starts, p.Bound.From.Int, p.Bound.To.Int)
		for _, key := range p.Bound.Keys {
			r.starts = append(r.starts, key[0].Int, key[0].Int+1)
		}
	}
	slices.Sort(r.starts)
	r.starts = slices.Compact(r.starts)
	for _, start := range r.starts {
		r.spans = append(r.spans, int32(r.Find([]types.Value{{Int: start}})))
	}
}

// Find returns the place of the partition that holds a key, or NoPartition.
func (r *Router) Find(key []types.Value) int {
	var scratch [64]byte
	return int(r.find(AppendKey(scratch[:0], r.keyTypes, key), key[0].Null))
}

func (r *Router) find(encoded []byte, null bool) int32 {
	if place, listed := r.places[string(encoded)]; listed {
		return place
	}
	if len(r.from) == 0 || null {
		return r.fallback
	}
	place, starts := slices.BinarySearch(r.from, string(encoded))
	if !starts {
		place--
	}
	if place < 0 || r.to[place] != "" && string(encoded) >= r.to[place] {
		return r.fallback
	}
	return int32(place)
}

// Route sets places[i] to the place of row i of the partitioning's columns.
func (r *Router) Route(keys []*vector.Vector, places []int32) {
	switch {
	case r.starts == nil:
		key, encoded := make([]types.Value, len(keys)), []byte(nil)
		for row := range places {
			for i, v := range keys {
				key[i] = v.Peek(row)
			}
			encoded = AppendKey(encoded[:0], r.keyTypes, key)
			places[row] = r.find(encoded, key[0].Null)
		}
		return
	case keys[0].Layout == types.LayoutInt32:
		routeIntegers(r, vector.Values[int32](keys[0]), places)
	default:
		routeIntegers(r, vector.Values[int64](keys[0]), places)
	}
	ofNull := int32(r.Find([]types.Value{types.Null}))
	for row, null := range keys[0].Nulls {
		if null {
			places[row] = ofNull
		}
	}
}

func routeIntegers[T int32 | int64](r *Router, keys []T, places []int32) {
	for row, key := range keys {
		at := 0
		for n := len(r.starts); n > 1; n -= n / 2 {
			at += n / 2 * vector.Bit(r.starts[at+n/2] <= int64(key))
		}
		places[row] = r.spans[at]
	}
}

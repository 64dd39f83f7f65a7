package catalog

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"sort"
)

// NoPartition is the place of a row that no partition of the top level holds.
const NoPartition = -1

// Router takes rows down a tree of partitions, and gives the place of the deepest that holds each.
// Unless that is a leaf the row has nowhere to go. It takes time to build, and is then safe for concurrent use.
type Router struct {
	// Partitions has those of every depth, each before its own.
	Partitions []*Partition
	// Parts is Partitioning.Parts.
	Parts []KeyPart

	top *level
	// beneath has the level under each place that has one.
	beneath map[int32]*level
}

// level finds the partitions of one Partitioning.
type level struct {
	*Partitioning
	keyTypes []types.Type
	// parts says where each part of the key is among the router's, and places where each partition is.
	parts  []int
	places []int32
	// fallback is the place of the default partition, or else of the one that the level is beneath.
	fallback int32
	// A list's keys, or else the ranges' ends, encoded.
	listed   map[string]int32
	from, to []string
	// Where the key is one integer, date or time, all from starts[i] up to the next is at spans[i].
	starts []int64
	spans  []int32
}

func newRouter(t *Table) *Router {
	r := &Router{Parts: t.Partitioning.Parts(), beneath: map[int32]*level{}}
	r.top = r.addLevel(&t.Header, new(t.Partitioning), NoPartition)
	return r
}

func (r *Router) addLevel(table *Header, partitioning *Partitioning, above int32) *level {
	l := &level{Partitioning: partitioning, keyTypes: table.KeyTypes(partitioning.Key), fallback: above, listed: map[string]int32{}}
	for _, part := range l.Key {
		l.parts = append(l.parts, slices.IndexFunc(r.Parts, part.Same))
	}
	for _, p := range l.Partitions {
		place := int32(len(r.Partitions))
		r.Partitions, l.places = append(r.Partitions, p), append(l.places, place)
		if p.Bound.Default {
			l.fallback = place
		} else if l.Strategy == ByRange {
			l.from, l.to = append(l.from, l.encodeEnd(p.Bound.From)), append(l.to, l.encodeEnd(p.Bound.To))
		}
		for _, key := range p.Bound.Keys {
			l.listed[string(AppendKey(nil, l.keyTypes, key))] = place
		}
		if !p.IsLeaf() {
			r.beneath[place] = r.addLevel(table, &p.Partitioning, place)
		}
	}
	if layout := l.keyTypes[0].Layout(); l.Strategy != ByHash && len(l.Key) == 1 && (layout == types.LayoutInt32 || layout == types.LayoutInt64) {
		l.mapIntegers()
	}
	return l
}

// encodeEnd relies on a key's prefix sorting before the key, and on each of its values starting with a byte below 0xFF.
func (l *level) encodeEnd(end RangeEnd) string {
	encoded := AppendKey(nil, l.keyTypes, end.Values)
	if end.Max {
		encoded = append(encoded, 0xFF)
	}
	return string(encoded)
}

// mapIntegers asks the general lookup at every value where its answer can change.
func (l *level) mapIntegers() {
	l.starts = []int64{math.MinInt64}
	for _, p := range l.Partitions {
		for _, end := range slices.Concat(p.Bound.From.Values, p.Bound.To.Values) {
			l.starts = append(l.starts, end.Int)
		}
		for _, key := range p.Bound.Keys {
			l.starts = append(l.starts, key[0].Int, key[0].Int+1)
		}
	}
	slices.Sort(l.starts)
	l.starts = slices.Compact(l.starts)
	for _, start := range l.starts {
		l.spans = append(l.spans, l.find([]types.Value{{Int: start}}, nil))
	}
}

// find returns the place for a key of the level.
func (l *level) find(key []types.Value, scratch []byte) int32 {
	switch l.Strategy {
	case ByHash:
		if at := l.IndexOfHash(HashKey(l.keyTypes, key)); at >= 0 {
			return l.places[at]
		}
	case ByList:
		if place, listed := l.listed[string(AppendKey(scratch, l.keyTypes, key))]; listed {
			return place
		}
	default:
		if slices.ContainsFunc(key, func(value types.Value) bool { return value.Null }) {
			break
		}
		encoded := AppendKey(scratch, l.keyTypes, key)
		at := sort.Search(len(l.to), func(i int) bool { return string(encoded) < l.to[i] })
		if at < len(l.to) && string(encoded) >= l.from[at] {
			return l.places[at]
		}
	}
	return l.fallback
}

// Find returns the place of a row, given its value of each of Parts.
func (r *Router) Find(values []types.Value) (place int32) {
	for l := r.top; ; {
		key := make([]types.Value, len(l.parts))
		for i, part := range l.parts {
			key[i] = values[part]
		}
		place = l.find(key, nil)
		next := r.beneath[place]
		if next == nil || next == l {
			return place
		}
		l = next
	}
}

// IsLeaf reports whether rows can be stored at a place.
func (r *Router) IsLeaf(place int32) bool {
	return place != NoPartition && r.Partitions[place].IsLeaf()
}

// PartValues returns the values of one of a router's Parts in the listed rows of a batch. An expression may fail on the others.
type PartValues func(part int, rows []int32) (*vector.Vector, error)

// Route sets places[i] to the place of row i of a batch.
func (r *Router) Route(keys PartValues, places []int32) error {
	return r.descend(r.top, keys, vector.AllRows(len(places)), places)
}

func (r *Router) descend(l *level, keys PartValues, rows, places []int32) (err error) {
	columns := make([]*vector.Vector, len(l.parts))
	for i, part := range l.parts {
		if columns[i], err = keys(part, rows); err != nil {
			return err
		}
	}
	l.route(columns, rows, places)
	if len(r.beneath) == 0 {
		return nil
	}
	deeper := map[*level][]int32{}
	for _, row := range rows {
		if next := r.beneath[places[row]]; next != nil && next != l {
			deeper[next] = append(deeper[next], row)
		}
	}
	for next, rows := range deeper {
		if err := r.descend(next, keys, rows, places); err != nil {
			return err
		}
	}
	return nil
}

func (l *level) route(columns []*vector.Vector, rows, places []int32) {
	switch {
	case l.starts == nil:
		key, scratch := make([]types.Value, len(columns)), make([]byte, 0, 256)
		for at, row := range rows {
			for i, v := range columns {
				key[i] = v.Peek(at)
			}
			places[row] = l.find(key, scratch)
		}
		return
	case columns[0].Layout == types.LayoutInt32:
		routeIntegers(l, vector.Values[int32](columns[0]), rows, places)
	default:
		routeIntegers(l, vector.Values[int64](columns[0]), rows, places)
	}
	if nulls := columns[0].Nulls; len(nulls) > 0 {
		ofNull := l.find([]types.Value{types.Null}, nil)
		for at, row := range rows {
			if nulls[at] {
				places[row] = ofNull
			}
		}
	}
}

func routeIntegers[T int32 | int64](l *level, keys []T, rows, places []int32) {
	for i, row := range rows {
		key, at := int64(keys[i]), 0
		for n := len(l.starts); n > 1; n -= n / 2 {
			at += n / 2 * vector.Bit(l.starts[at+n/2] <= key)
		}
		places[row] = l.spans[at]
	}
}

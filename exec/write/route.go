package write

import (
	"slices"
	"strings"
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// maxNewPartitions stops a write whose automatic partitions are keyed by the wrong column.
const maxNewPartitions = 10000

// routes numbers the tablets of a write as its rows come to them. It is safe for concurrent use.
type routes struct {
	env  *function.Env
	node *plan.Write
	// table is the node's, or its parent if that is a partition.
	table  *catalog.Table
	router *catalog.Router // nil if the table has no partitions

	mu       sync.Mutex
	tablets  []block.Tablet
	existing map[catalog.ID]target
	pending  map[string]target // the automatic partitions to be, by key
	created  []block.NewPartition
}

// target is a partition's buckets, which are the tablets from first on. The zero target is none.
type target struct{ first, buckets int32 }

func newRoutes(env *function.Env, node *plan.Write) *routes {
	r := &routes{env: env, node: node, table: node.Table, existing: map[catalog.ID]target{}, pending: map[string]target{}}
	if node.Table.Parent != nil {
		r.table = node.Table.Parent
	}
	if r.table.Partitioning.Strategy == catalog.Unpartitioned {
		r.addTarget(0, max(r.table.Distribution.Buckets, 1))
	} else {
		r.router = r.table.Router()
	}
	return r
}

// single reports whether every row goes to tablet 0.
func (r *routes) single() bool { return r.router == nil && r.table.Distribution.Buckets <= 1 }

func (r *routes) addTarget(partition catalog.ID, buckets int) target {
	added, slot := target{int32(len(r.tablets)), int32(buckets)}, r.nextSlot()
	for bucket := range added.buckets {
		r.tablets = append(r.tablets, block.Tablet{Slot: slot, Partition: partition, Bucket: bucket})
	}
	return added
}

func (r *routes) nextSlot() int32 { return int32(len(r.existing) + len(r.pending)) }

func (r *routes) tablet(number int32) block.Tablet {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tablets[number]
}

func (r *routes) restricted() bool { return r.node.Table != r.table || len(r.node.Partitions) > 0 }

// targetAt returns the target of an existing partition, or none if the statement may not write to it.
func (r *routes) targetAt(place int32) target {
	p := r.table.Partitioning.Partitions[place]
	if r.restricted() && p.ID != r.node.Table.ID && !slices.Contains(r.node.Partitions, p.ID) {
		return target{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	found, seen := r.existing[p.ID]
	if !seen {
		found = r.addTarget(p.ID, p.Buckets)
		r.existing[p.ID] = found
	}
	return found
}

// targetFor returns the target of an automatic partition that has yet to be created.
func (r *routes) targetFor(encoded string, key []types.Value) (target, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found, seen := r.pending[encoded]
	if seen {
		return found, nil
	}
	if len(r.pending) == maxNewPartitions {
		return found, sqlerr.New(sqlerr.ProgramLimitExceeded, `a statement cannot create more than %d partitions of "%s"`, maxNewPartitions, r.table.Name.Name)
	}
	r.created = append(r.created, block.NewPartition{Slot: r.nextSlot(), Key: block.EncodeValues(r.table.TypesOf(r.table.Partitioning.Columns), key...)})
	found = r.addTarget(0, r.table.Distribution.Buckets)
	r.pending[encoded] = found
	return found, nil
}

// errNoPartition describes a row that cannot go where its key belongs.
func (r *routes) errNoPartition(b *vector.Batch, keys []*vector.Vector, row int) error {
	if r.node.Table != r.table {
		return sqlerr.New(sqlerr.CheckViolation, `new row for relation "%s" violates partition constraint`, r.node.Table.Name.Name).
			WithDetail("Failing row contains (%s).", codec.DescribeRow(r.env, b.Columns, row))
	}
	var names []string
	for _, position := range r.table.Partitioning.Columns {
		names = append(names, r.table.Columns[position].Name)
	}
	err := sqlerr.New(sqlerr.CheckViolation, `no partition of relation "%s" found for row`, r.table.Name.Name)
	if r.restricted() {
		err.Message = `row for relation "` + r.table.Name.Name + `" is in none of the partitions that were named`
	}
	return err.WithDetail("Partition key of the failing row contains (%s) = (%s).", strings.Join(names, ", "), codec.DescribeRow(r.env, keys, row))
}

// routeCache is one local sink's way into the routes. It remembers their answers, so that rows need no lock.
type routeCache struct {
	*routes
	byPlace []target
	byKey   map[string]target

	hasher   vector.Hasher
	columns  []*vector.Vector
	keyTypes []types.Type
	key      []types.Value
	encoded  []byte
	places   []int32
	targets  []target
}

func (r *routes) newCache() *routeCache {
	partitioning := &r.table.Partitioning
	return &routeCache{
		routes: r, byPlace: make([]target, len(partitioning.Partitions)), byKey: map[string]target{},
		keyTypes: r.table.TypesOf(partitioning.Columns), key: make([]types.Value, len(partitioning.Columns)),
	}
}

func (c *routeCache) pick(b *vector.Batch, positions []int) []*vector.Vector {
	c.columns = c.columns[:0]
	for _, position := range positions {
		c.columns = append(c.columns, b.Columns[position])
	}
	return c.columns
}

// route sets tablets[i] to the number of row i's.
func (c *routeCache) route(b *vector.Batch, tablets []int32) error {
	if c.router != nil {
		if err := c.findTargets(b); err != nil {
			return err
		}
	}
	hashes := c.hasher.Hash(c.pick(b, c.table.Distribution.Columns), b.Len)
	to := target{buckets: int32(c.table.Distribution.Buckets)}
	for row, hash := range hashes {
		if c.router != nil {
			to = c.targets[row]
		}
		tablets[row] = to.first + int32(hash%uint64(to.buckets))
	}
	return nil
}

func (c *routeCache) findTargets(b *vector.Batch) (err error) {
	keys := c.pick(b, c.table.Partitioning.Columns)
	c.places, c.targets = vector.Sized(c.places, b.Len), vector.Sized(c.targets, b.Len)
	c.router.Route(keys, c.places)
	for row, place := range c.places {
		var found target
		if place != catalog.NoPartition {
			found = c.byPlace[place]
			if found.buckets == 0 {
				found = c.targetAt(place)
				c.byPlace[place] = found
			}
		} else if c.table.Partitioning.Automatic && !c.restricted() {
			if found, err = c.automatic(keys, row); err != nil {
				return err
			}
		}
		c.targets[row] = found
		if found.buckets == 0 {
			return c.errNoPartition(b, keys, row)
		}
	}
	return nil
}

func (c *routeCache) automatic(keys []*vector.Vector, row int) (found target, err error) {
	for i, v := range keys {
		c.key[i] = v.Peek(row)
	}
	c.encoded = catalog.AppendKey(c.encoded[:0], c.keyTypes, c.key)
	found = c.byKey[string(c.encoded)]
	if found.buckets == 0 {
		found, err = c.targetFor(string(c.encoded), c.key)
		c.byKey[string(c.encoded)] = found
	}
	return found, err
}

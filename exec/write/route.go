package write

import (
	"slices"
	"strings"
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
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
	// table is the root of the node's.
	table  *catalog.Table
	router *catalog.Router // nil if the table has no partitions

	mu       sync.Mutex
	tablets  []block.Tablet
	existing map[catalog.ID]target
	pending  map[string]target // the automatic partitions to be, by their encoded bounds
	created  []block.NewPartition
}

// target is a partition's buckets, which are the tablets from first on. The zero target is none.
type target struct{ first, buckets int32 }

func newRoutes(env *function.Env, node *plan.Write) *routes {
	r := &routes{env: env, node: node, table: node.Table.Root(), existing: map[catalog.ID]target{}, pending: map[string]target{}}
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

// allows reports whether the statement may write within a partition.
func (r *routes) allows(id catalog.ID) bool {
	if len(r.node.Partitions) == 0 {
		return r.node.Table == r.table || r.node.Table.Includes(id)
	}
	return slices.ContainsFunc(r.node.Partitions, func(named catalog.ID) bool {
		return named == id || r.table.Partitioning.Partition(named).Partitioning.Partition(id) != nil
	})
}

// targetOf returns the target of an existing partition, or none if the statement may not store rows in it.
func (r *routes) targetOf(p *catalog.Partition) target {
	if !p.IsLeaf() || !r.allows(p.ID) {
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
func (r *routes) targetFor(identity string, bound catalog.Bound) (target, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found, seen := r.pending[identity]
	if seen {
		return found, nil
	}
	if len(r.pending) == maxNewPartitions {
		return found, sqlerr.New(sqlerr.ProgramLimitExceeded, `a statement cannot create more than %d partitions of "%s"`, maxNewPartitions, r.table.Name.Name)
	}
	r.created = append(r.created, block.NewPartition{Slot: r.nextSlot(), Bound: block.EncodeBound(r.table, bound)})
	found = r.addTarget(0, r.table.Distribution.Buckets)
	r.pending[identity] = found
	return found, nil
}

// routeCache is one local sink's way into the routes. It remembers their answers, so that rows need no lock.
type routeCache struct {
	*routes
	byPlace []target
	byBound map[string]target
	// keys has a program for each of the router's parts.
	keys []*expr.Program

	hasher   vector.Hasher
	columns  []*vector.Vector
	keyTypes []types.Type
	key      []types.Value
	encoded  []byte
	// The last automatic range holds the keys in [from, to), and its target is period.
	from, to int64
	period   target
	places   []int32
	targets  []target
}

func (r *routes) newCache() *routeCache {
	c := &routeCache{routes: r}
	if r.router == nil || r.node.Origins != nil {
		return c
	}
	c.byPlace, c.byBound, c.keyTypes = make([]target, len(r.router.Partitions)), map[string]target{}, r.table.KeyTypes(r.table.Partitioning.Key)
	for _, key := range r.node.PartitionKeys() {
		c.keys = append(c.keys, expr.Compile(r.env, []*expr.Expr{key}, r.node.Row))
	}
	return c
}

// route sets tablets[i] to the number of row i's.
func (c *routeCache) route(b *vector.Batch, tablets []int32) error {
	c.targets = vector.Sized(c.targets, b.Len)
	if c.node.Origins != nil {
		c.keepTargets(b.Columns[len(c.node.Row)])
	} else if c.router != nil {
		if err := c.findTargets(b); err != nil {
			return err
		}
	}
	c.columns = c.columns[:0]
	for _, position := range c.table.Distribution.Columns {
		c.columns = append(c.columns, b.Columns[position])
	}
	to := target{buckets: int32(c.table.Distribution.Buckets)}
	for row, hash := range c.hasher.Hash(c.columns, b.Len) {
		if c.router != nil {
			to = c.targets[row]
		}
		tablets[row] = to.first + int32(hash%uint64(to.buckets))
	}
	return nil
}

// keepTargets leaves each row in the partition of the block that its id names.
func (c *routeCache) keepTargets(ids *vector.Vector) {
	current, found := int64(-1), target{}
	for row, id := range vector.Values[int64](ids) {
		if number := id >> catalog.RowIDShift; number != current {
			current, found = number, c.targetOf(c.table.Partitioning.Partition(c.node.Origins[number]))
		}
		c.targets[row] = found
	}
}

func (c *routeCache) findTargets(b *vector.Batch) error {
	c.places = vector.Sized(c.places, b.Len)
	err := c.router.Route(func(part int, rows []int32) (*vector.Vector, error) { return c.evaluate(b, part, rows) }, c.places)
	var top []*vector.Vector
	for row := 0; row < b.Len && err == nil; row++ {
		var found target
		if place := c.places[row]; place != catalog.NoPartition {
			if c.byPlace[place].buckets == 0 {
				c.byPlace[place] = c.targetOf(c.router.Partitions[place])
			}
			found = c.byPlace[place]
		} else if c.table.Partitioning.Automatic && !c.restricted() {
			if top == nil {
				top, err = c.keyOf(b, &c.table.Partitioning, nil)
			}
			if err == nil {
				found, err = c.automatic(top, row)
			}
		}
		c.targets[row] = found
		if found.buckets == 0 && err == nil {
			err = c.errNoPartition(b, row)
		}
	}
	return err
}

// evaluate returns one of the router's parts, in some rows, or for nil in all.
func (c *routeCache) evaluate(b *vector.Batch, part int, rows []int32) (*vector.Vector, error) {
	if len(rows) == b.Len {
		rows = nil
	}
	values, err := c.keys[part].EvalRows(b, rows)
	return values[0], err
}

// keyOf is evaluate for the key of one level.
func (c *routeCache) keyOf(b *vector.Batch, level *catalog.Partitioning, rows []int32) (key []*vector.Vector, _ error) {
	for _, part := range level.Key {
		values, err := c.evaluate(b, slices.IndexFunc(c.router.Parts, part.Same), rows)
		if err != nil {
			return nil, err
		}
		key = append(key, values)
	}
	return key, nil
}

// automatic returns the target of the partition to be created for a row, or none if there can be no such.
func (c *routeCache) automatic(key []*vector.Vector, row int) (found target, err error) {
	c.key = c.key[:0]
	for _, v := range key {
		c.key = append(c.key, v.Peek(row))
	}
	if first := c.key[0]; !first.Null && c.from <= first.Int && first.Int < c.to {
		return c.period, nil
	}
	bound, possible := c.table.AutomaticBound(c.key)
	if !possible {
		return target{}, nil
	}
	identity := c.key
	if bound.Keys == nil {
		identity = bound.From.Values
	}
	c.encoded = catalog.AppendKey(c.encoded[:0], c.keyTypes, identity)
	found = c.byBound[string(c.encoded)]
	if found.buckets == 0 {
		found, err = c.targetFor(string(c.encoded), bound)
		c.byBound[string(c.encoded)] = found
	}
	if len(bound.From.Values) > 0 && len(bound.To.Values) > 0 {
		c.from, c.to, c.period = bound.From.Values[0].Int, bound.To.Values[0].Int, found
	}
	return found, err
}

// errNoPartition describes a row that cannot go where its key belongs.
func (c *routeCache) errNoPartition(b *vector.Batch, row int) error {
	id, name, level := c.table.ID, c.table.Name, &c.table.Partitioning
	if place := c.places[row]; place != catalog.NoPartition {
		p := c.router.Partitions[place]
		id, name, level = p.ID, p.Name, &p.Partitioning
	}
	err := sqlerr.New(sqlerr.CheckViolation, `no partition of relation "%s" found for row`, name.Name)
	switch written := c.node.Table; {
	case !written.Includes(id):
		return sqlerr.New(sqlerr.CheckViolation, `new row for relation "%s" violates partition constraint`, written.Name.Name).
			WithDetail("Failing row contains (%s).", codec.DescribeRow(c.env, c.node.AsDeclared(b.Columns), row))
	case len(c.node.Partitions) > 0 && !c.allows(id):
		err.Message, level = `row for relation "`+written.Name.Name+`" is in none of the partitions that were named`, &written.Partitioning
	}
	key, failure := c.keyOf(b, level, []int32{int32(row)})
	if failure != nil {
		return failure
	}
	var names []string
	for _, part := range level.Key {
		names = append(names, c.table.DescribeKeyPart(part))
	}
	return err.WithDetail("Partition key of the failing row contains (%s) = (%s).", strings.Join(names, ", "), codec.DescribeRow(c.env, key, 0))
}

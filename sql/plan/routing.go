package plan

import (
	"bytes"
	"encoding/gob"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// PartitionOf returns the OID of the partition of a table that a row belongs in, or null.
// keys has the row's value of each of the table's Partitioning.Parts.
func PartitionOf(table *catalog.Table, keys []*expr.Expr) *expr.Expr {
	return expr.Call(partitionOf, types.OID, routingArguments(table, keys)...)
}

// TabletOf returns a number that is equal within a tablet. spread has the row's distribution key.
func TabletOf(table *catalog.Table, keys, spread []*expr.Expr) *expr.Expr {
	return expr.Call(tabletOf, types.Int8, append(routingArguments(table, keys), spread...)...)
}

// routingArguments returns the encoded table, and then its keys.
func routingArguments(table *catalog.Table, keys []*expr.Expr) []*expr.Expr {
	alone := *table
	alone.Parent = nil
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(&alone); err != nil {
		panic(err) // every plan ships its tables this way
	}
	args := []*expr.Expr{expr.Const(types.Bytea, types.Value{Bytes: encoded.String()})}
	for _, key := range keys {
		if key.Op != expr.OpColumn && key.Op != expr.OpConst { // it may fail on a row that never comes to its level
			key = expr.Try(key, expr.Null(key.Type))
		}
		args = append(args, key)
	}
	return args
}

var (
	partitionOf = declareRouting("partition_of", types.OID, (*routing).partitions)
	tabletOf    = declareRouting("tablet_of", types.Int8, (*routing).tablets)
)

func declareRouting(name string, result types.Type, finish func(*routing, *function.Call) error) *function.Scalar {
	return function.Scalars.Register(&function.Scalar{
		Signature:    function.Signature{Name: name, Args: []types.Type{types.Bytea, types.Any}, Variadic: true, Result: result, Internal: true},
		CalledOnNull: true,
		New: func() function.Body {
			r := &routing{}
			return func(call *function.Call) error {
				if call.Len == 0 {
					return nil
				} else if err := r.route(call); err != nil {
					return err
				}
				return finish(r, call)
			}
		},
	})
}

// routing is one worker's state for either function.
type routing struct {
	table                 catalog.Table
	router                *catalog.Router
	places                []int32
	pickers               []vector.BatchPicker // by part
	byPartition, byBucket vector.Hasher
}

func (r *routing) route(call *function.Call) error {
	if r.router == nil {
		if err := gob.NewDecoder(strings.NewReader(call.Args[0].String(0))).Decode(&r.table); err != nil {
			return err
		}
		r.router = r.table.Router()
		r.pickers = make([]vector.BatchPicker, len(r.router.Parts))
	}
	r.places = vector.Sized(r.places, call.Len)
	return r.router.Route(func(part int, rows []int32) (*vector.Vector, error) {
		if len(rows) == call.Len {
			return call.Args[1+part], nil
		}
		return r.pickers[part].Pick(call.Args[1+part:][:1], rows).Columns[0], nil
	}, r.places)
}

func (r *routing) partitions(call *function.Call) error {
	for _, place := range r.places {
		switch {
		case r.router.IsLeaf(place):
			call.Out.AppendValue(types.Value{Int: int64(r.router.Partitions[place].ID)})
		case place == catalog.NoPartition && r.table.Partitioning.Automatic:
			return sqlerr.Unsupported("tableoid of a row whose partition the statement creates")
		default:
			call.Out.AppendValue(types.Null)
		}
	}
	return nil
}

func (r *routing) tablets(call *function.Call) error {
	split := 1 + len(r.router.Parts)
	keyHashes, hashes := r.byPartition.Hash(call.Args[1:split], call.Len), r.byBucket.Hash(call.Args[split:], call.Len)
	tablets := vector.Extend[int64](call.Out, call.Len)
	for row, place := range r.places {
		// A key that has no partition may be about to get one.
		partition, buckets := keyHashes[row], r.table.Distribution.Buckets
		if place != catalog.NoPartition {
			partition, buckets = uint64(place), r.router.Partitions[place].Buckets
		} else if r.table.Partitioning.Automatic && r.table.Partitioning.Strategy == catalog.ByRange {
			partition = r.periodOf(call.Args[1].Peek(row))
		}
		tablets[row] = int64(partition*catalog.MaxBuckets + hashes[row]%uint64(buckets))
	}
	return nil
}

// periodOf returns a number that is equal for the keys of one automatic range.
func (r *routing) periodOf(key types.Value) uint64 {
	if bound, _ := r.table.AutomaticBound([]types.Value{key}); len(bound.From.Values) > 0 {
		return uint64(bound.From.Values[0].Int)
	}
	return 0
}

// RemainderOf returns what is left of a key's catalog.HashKey when that is divided by a modulus.
func RemainderOf(modulus int, key []*expr.Expr) *expr.Expr {
	return expr.Call(remainderOf, types.Int4, append([]*expr.Expr{expr.Int(types.Int4, int64(modulus))}, key...)...)
}

var remainderOf = function.Scalars.Register(&function.Scalar{
	Signature:    function.Signature{Name: "partition_remainder", Args: []types.Type{types.Int4, types.Any}, Variadic: true, Result: types.Int4, Internal: true},
	CalledOnNull: true,
	New:          func() function.Body { return remainders },
})

func remainders(call *function.Call) error {
	columns := call.Args[1:]
	keyTypes, key := make([]types.Type, len(columns)), make([]types.Value, len(columns))
	out := vector.Extend[int32](call.Out, call.Len)
	for row := range out {
		for i, v := range columns {
			keyTypes[i], key[i] = v.Type, v.Peek(row)
		}
		out[row] = int32(catalog.HashKey(keyTypes, key) % uint64(call.Args[0].Integer(row)))
	}
	return nil
}

package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (b *binder) createPartition(n *pg.CreateStmt, name catalog.Name) (*statement.Statement, error) {
	switch {
	case n.Partspec != nil:
		return nil, sqlerr.Unsupported("a partition with partitions of its own").At(n.Partspec.Location)
	case len(n.TableElts) > 0:
		return nil, sqlerr.Unsupported("a partition with constraints or defaults of its own")
	}
	parent, err := b.partitionedTable(n.InhRelations[0].GetRangeVar())
	if err != nil {
		return nil, err
	}
	edit := &statement.CreatePartition{Table: parent.ID, Name: name}
	options, err := b.tableOptions(n.Options)
	for _, option := range options {
		if option.Name != "buckets" {
			return nil, sqlerr.Unsupported(`parameter "%s" for one partition`, option.Name)
		}
		edit.Buckets, err = buckets(parent, option)
	}
	if err != nil {
		return nil, err
	}
	if edit.Bound, err = b.partitionBound(parent, n.Partbound); err != nil {
		return nil, err
	}
	return statement.New("CREATE TABLE", append([]statement.Step{edit}, b.keepOutOfDefault(parent, edit.Bound)...)...), nil
}

func buckets(table *catalog.Table, option parse.Option) (int, error) {
	if len(table.Distribution.Columns) == 0 {
		return 0, sqlerr.New(sqlerr.InvalidTableDefinition, `table "%s" is distributed randomly, and has no buckets`, table.Name.Name)
	}
	return option.Count(catalog.MaxBuckets)
}

func (b *binder) partitionedTable(rv *pg.RangeVar) (*catalog.Table, error) {
	table, err := b.ownedTable(rv)
	if err == nil && table.Partitioning.Strategy == catalog.Unpartitioned {
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, `table "%s" is not partitioned`, rv.Relname)
	}
	return table, sqlerr.Unlocated(err)
}

func (b *binder) partitionBound(table *catalog.Table, n *pg.PartitionBoundSpec) (bound catalog.Bound, err error) {
	var keys []catalog.Column
	for _, place := range table.Partitioning.Columns {
		keys = append(keys, table.Columns[place])
	}
	switch byList := table.Partitioning.Strategy == catalog.ByList; {
	case n.IsDefault:
		bound.Default = true
	case byList && n.Strategy == "l":
		bound.Keys, err = parse.Map(n.Listdatums, func(node *pg.Node) ([]types.Value, error) { return b.listKey(keys, node) })
		bound.Keys = distinctKeys(table, bound.Keys)
	case byList:
		err = sqlerr.At(n.Location, sqlerr.InvalidTableDefinition, "invalid bound specification for a list partition")
	case n.Strategy != "r":
		err = sqlerr.At(n.Location, sqlerr.InvalidTableDefinition, "invalid bound specification for a range partition")
	default:
		bound.From, err = b.rangeEnd(keys[0], n.Lowerdatums, "FROM", "minvalue")
		if err == nil {
			bound.To, err = b.rangeEnd(keys[0], n.Upperdatums, "TO", "maxvalue")
		}
	}
	return bound, err
}

func distinctKeys(table *catalog.Table, keys [][]types.Value) [][]types.Value {
	keyTypes, seen := table.TypesOf(table.Partitioning.Columns), map[string]bool{}
	return slices.DeleteFunc(keys, func(key []types.Value) bool {
		encoded := string(catalog.AppendKey(nil, keyTypes, key))
		repeated := seen[encoded]
		seen[encoded] = true
		return repeated
	})
}

func (b *binder) listKey(keys []catalog.Column, node *pg.Node) (key []types.Value, err error) {
	parts := []*pg.Node{node}
	if n := node.GetRowExpr(); n != nil {
		parts = n.Args
	}
	if len(parts) != len(keys) {
		return nil, sqlerr.At(parse.Location(node), sqlerr.InvalidTableDefinition, "each key must have exactly one value per partitioning column")
	}
	key = make([]types.Value, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		key[i], err = b.BoundValue(keys[i], parts[i])
	}
	return key, err
}

// rangeEnd returns null for the word that leaves the end open.
func (b *binder) rangeEnd(key catalog.Column, nodes []*pg.Node, end, open string) (types.Value, error) {
	if len(nodes) != 1 {
		return types.Null, sqlerr.New(sqlerr.InvalidTableDefinition, "%s must specify exactly one value per partitioning column", end)
	}
	switch name, _ := parse.BareName(nodes[0]); name {
	case open:
		return types.Null, nil
	case "minvalue", "maxvalue":
		return types.Null, sqlerr.At(parse.Location(nodes[0]), sqlerr.InvalidObjectDefinition, "empty range bound specified for partition")
	}
	value, err := b.BoundValue(key, nodes[0])
	if err == nil && value.Null {
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, "cannot specify NULL in range bound")
	}
	return value, err
}

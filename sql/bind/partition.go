package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (b *binder) createPartition(n *pg.CreateStmt, name catalog.Name) (Statement, error) {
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
	create := &CreatePartition{Parent: parent, Name: name}
	options, err := b.tableOptions(n.Options)
	for _, option := range options {
		if option.Name != "buckets" {
			return nil, sqlerr.Unsupported(`parameter "%s" for one partition`, option.Name)
		}
		create.Buckets, err = buckets(parent, option)
	}
	if err != nil {
		return nil, err
	}
	create.Bound, err = b.partitionBound(parent, n.Partbound)
	return create, err
}

func buckets(table *catalog.Table, option Option) (int, error) {
	if len(table.Distribution.Columns) == 0 {
		return 0, sqlerr.New(sqlerr.InvalidTableDefinition, `table "%s" is distributed randomly, and has no buckets`, table.Name.Name)
	}
	return option.count(catalog.MaxBuckets)
}

func (b *binder) partitionedTable(rv *pg.RangeVar) (*catalog.Table, error) {
	table, err := b.ownedTable(rv)
	if err == nil && table.Partitioning.Strategy == catalog.Unpartitioned {
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, `table "%s" is not partitioned`, rv.Relname)
	}
	return table, unlocated(err)
}

func (b *binder) partitionBound(table *catalog.Table, n *pg.PartitionBoundSpec) (bound catalog.Bound, err error) {
	keys := pick(table.Columns, table.Partitioning.Columns)
	switch byList := table.Partitioning.Strategy == catalog.ByList; {
	case n.IsDefault:
		bound.Default = true
	case byList && n.Strategy == "l":
		bound.Keys, err = mapAll(n.Listdatums, func(node *pg.Node) ([]types.Value, error) { return b.listKey(keys, node) })
		bound.Keys = distinctKeys(table, bound.Keys)
	case byList:
		err = errorAt(n.Location, sqlerr.InvalidTableDefinition, "invalid bound specification for a list partition")
	case n.Strategy != "r":
		err = errorAt(n.Location, sqlerr.InvalidTableDefinition, "invalid bound specification for a range partition")
	default:
		if bound.From, err = b.rangeEnd(keys[0], n.Lowerdatums, "FROM", "minvalue"); err == nil {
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
		return nil, errorAt(location(node), sqlerr.InvalidTableDefinition, "each key must have exactly one value per partitioning column")
	}
	key = make([]types.Value, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		key[i], err = b.boundValue(keys[i], parts[i])
	}
	return key, err
}

// rangeEnd returns null for the word that leaves the end open.
func (b *binder) rangeEnd(key catalog.Column, nodes []*pg.Node, end, open string) (types.Value, error) {
	if len(nodes) != 1 {
		return types.Null, sqlerr.New(sqlerr.InvalidTableDefinition, "%s must specify exactly one value per partitioning column", end)
	}
	switch name, _ := bareName(nodes[0]); name {
	case open:
		return types.Null, nil
	case "minvalue", "maxvalue":
		return types.Null, errorAt(location(nodes[0]), sqlerr.InvalidObjectDefinition, "empty range bound specified for partition")
	}
	value, err := b.boundValue(key, nodes[0])
	if err == nil && value.Null {
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, "cannot specify NULL in range bound")
	}
	return value, err
}

func (b *binder) boundValue(key catalog.Column, node *pg.Node) (types.Value, error) {
	return b.evaluate(node, "partition bound expression", func(e *expr.Expr) (*expr.Expr, error) {
		if !coercible(e.Type, key.Type, cast.Assignment) {
			return nil, errorAt(location(node), sqlerr.DatatypeMismatch, `specified value cannot be cast to type %s for column "%s"`, key.Type, key.Name)
		}
		return b.convert(e, key.Type)
	})
}

func (b *binder) attachPartition(rv *pg.RangeVar, n *pg.PartitionCmd) (Statement, error) {
	parent, err := b.partitionedTable(rv)
	if err != nil {
		return nil, err
	}
	table, err := b.ownedTable(n.Name)
	if err != nil {
		return nil, unlocated(err)
	}
	rel, err := b.read(table)
	if err != nil {
		return nil, err
	}
	bound, err := b.partitionBound(parent, n.Bound)
	if err != nil {
		return nil, err
	}
	if table.Parent != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is already a partition`, table.Name.Name)
	}
	return &AttachPartition{Parent: parent, Table: table, Bound: bound, rows: &plan.Query{Root: rel.node, IDs: b.ids}}, b.checkAttachable(parent, table)
}

// Into returns the statement that writes the table's rows anew, into the partition that it has become.
func (a *AttachPartition) Into(partition *catalog.Table) *Insert {
	return writing(&plan.Write{Unary: plan.Over(a.rows.Root), Table: partition}, a.rows.IDs)
}

func (b *binder) detachPartition(rv *pg.RangeVar, n *pg.PartitionCmd) (Statement, error) {
	parent, err := b.partitionedTable(rv)
	if err != nil {
		return nil, err
	}
	partition, err := b.lookupTable(n.Name)
	if err != nil {
		return nil, unlocated(err)
	} else if parent.Partitioning.Partition(partition.ID) == nil {
		return nil, notAPartition(n.Name.Relname, parent)
	}
	return &DetachPartition{Parent: parent, Partition: partition}, nil
}

func notAPartition(name string, table *catalog.Table) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, name, table.Name.Name)
}

// namedPartitions finds those of INSERT's PARTITION clause. Their names need no schema.
func (b *binder) namedPartitions(table *catalog.Table) (ids []catalog.ID, err error) {
	for _, ref := range b.stmt.Clauses.Partitions {
		name, err := b.splitName(words(ref.Fields), ref.Location)
		if err != nil {
			return nil, err
		}
		var matches []catalog.ID
		for _, p := range table.Partitioning.Partitions {
			if p.Name.Name == name.Name && (name.Schema == "" || name.Schema == p.Name.Schema) {
				matches = append(matches, p.ID)
			}
		}
		switch {
		case len(matches) == 0:
			return nil, notAPartition(written(name), table).At(ref.Location)
		case len(matches) > 1:
			return nil, errorAt(ref.Location, sqlerr.AmbiguousAlias, `partition name "%s" is ambiguous`, name.Name)
		case !slices.Contains(ids, matches[0]):
			ids = append(ids, matches[0])
		}
	}
	return ids, nil
}

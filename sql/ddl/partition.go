package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (b *binder) createPartition(n *pg.CreateStmt, name catalog.Name) (*statement.Statement, error) {
	parent, err := b.partitionedTable(n.InhRelations[0].GetRangeVar())
	if err != nil {
		return nil, err
	}
	header := catalog.Header{Name: name}
	if err := cmp.Or(checkSameLifetime(parent, name), b.giveID(&header)); err != nil {
		return nil, err
	}
	p := &catalog.Partition{ID: header.ID, Name: name, Verified: parent.UnverifiedChecks()}
	options, err := b.tableOptions(n.Options)
	for _, option := range options {
		if option.Name != "buckets" {
			return nil, sqlerr.Unsupported(`parameter "%s" for one partition`, option.Name)
		}
		p.Buckets, err = buckets(parent, option)
	}
	if err == nil {
		p.Bound, err = b.partitionBound(parent, n.Partbound)
	}
	if err == nil {
		p.Partitioning, err = b.partitionBy(parent, n.Partspec)
	}
	if err != nil {
		return nil, err
	}
	member := catalog.Copy(parent.Member(p)).(*catalog.Table)
	stmt := statement.New("CREATE TABLE", &statement.CreatePartition{Table: parent.ID, Partition: p, OnCommit: onCommitOf(member, n.Oncommit)})
	if len(n.TableElts) > 0 {
		if err := b.addOwnRules(member, n.TableElts); err != nil {
			return nil, err
		}
		stmt.Steps = append(stmt.Steps, replace(member))
	}
	checks, err := b.keepOutOfDefault(parent, p.Bound)
	stmt.Steps = append(stmt.Steps, checks...)
	return stmt, err
}

func checkSameLifetime(parent *catalog.Table, partition catalog.Name) error {
	if (parent.Name.Schema == catalog.TempSchema) != (partition.Schema == catalog.TempSchema) {
		return sqlerr.New(sqlerr.WrongObjectType, `partition "%s" and table "%s" must both be temporary, or both permanent`, partition.Name, parent.Name.Name)
	}
	return nil
}

// addOwnRules gives a new partition the defaults and constraints in the parentheses of PARTITION OF.
func (b *binder) addOwnRules(member *catalog.Table, elements []*pg.Node) error {
	var constraints []*pg.Constraint
	var named []string
	for _, element := range elements {
		n := element.GetColumnDef()
		switch {
		case n == nil:
			constraints = append(constraints, element.GetConstraint())
			continue
		case member.Find(n.Colname) < 0:
			return sqlerr.At(n.Location, sqlerr.UndefinedColumn, `column "%s" does not exist`, n.Colname)
		case slices.Contains(named, n.Colname):
			return bind.RepeatedColumn(n.Colname)
		}
		more, err := b.addColumnRules(&member.Columns[member.Find(n.Colname)], n)
		if err != nil {
			return err
		}
		constraints, named = append(constraints, more...), append(named, n.Colname)
	}
	// A check that repeats one of the table's, name and all, is that one.
	constraints = slices.DeleteFunc(constraints, func(n *pg.Constraint) bool {
		at := member.FindConstraint(n.Conname)
		if at < 0 || n.Contype != pg.ConstrType_CONSTR_CHECK {
			return false
		}
		own, err := b.checkConstraint(member, n)
		return err == nil && b.sameCheck(member, own, member, member.Constraints[at])
	})
	return b.constrain(member, constraints)
}

// addColumnRules sets what concerns the column alone, and returns the other constraints.
func (b *binder) addColumnRules(column *catalog.Column, n *pg.ColumnDef) (others []*pg.Constraint, _ error) {
	for _, node := range n.Constraints {
		switch c := node.GetConstraint(); {
		case c.Contype == pg.ConstrType_CONSTR_NULL:
		case c.Contype == pg.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case c.Contype == pg.ConstrType_CONSTR_IDENTITY:
			return nil, sqlerr.At(c.Location, sqlerr.FeatureNotSupported, "identity columns are not supported on partitions")
		case c.Contype == pg.ConstrType_CONSTR_GENERATED && column.IsComputed():
			return nil, sqlerr.Unsupported("a partition with a generation expression of its own").At(c.Location)
		case c.Contype == pg.ConstrType_CONSTR_GENERATED, c.Contype == pg.ConstrType_CONSTR_DEFAULT && column.Generated != "":
			return nil, sqlerr.At(c.Location, sqlerr.InvalidColumnDefinition, `column "%s" must be generated in both tables or in neither`, column.Name)
		case c.Contype == pg.ConstrType_CONSTR_DEFAULT:
			if err := b.setDefault(column, c.RawExpr); err != nil {
				return nil, err
			}
		default:
			others = append(others, ofColumn(c, column.Name))
		}
	}
	return others, nil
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
	level := &table.Partitioning
	var keys []catalog.Column
	for i, t := range table.KeyTypes(level.Key) {
		keys = append(keys, catalog.Column{Name: table.DescribeKeyPart(level.Key[i]), Type: t})
	}
	switch {
	case n.IsDefault && level.Strategy == catalog.ByHash:
		err = sqlerr.New(sqlerr.InvalidTableDefinition, "a hash-partitioned table may not have a default partition")
	case n.IsDefault:
		bound.Default = true
	case n.Strategy != level.Strategy.String()[:1]:
		err = sqlerr.At(n.Location, sqlerr.InvalidTableDefinition, "invalid bound specification for a %s partition", level.Strategy)
	case level.Strategy == catalog.ByList:
		bound.Keys, err = parse.Map(n.Listdatums, func(node *pg.Node) ([]types.Value, error) { return b.listKey(keys, node) })
		bound.Keys = distinctKeys(table, bound.Keys)
	case level.Strategy == catalog.ByRange:
		bound.From, err = b.rangeEnd(keys, n.Lowerdatums, "FROM")
		if err == nil {
			bound.To, err = b.rangeEnd(keys, n.Upperdatums, "TO")
		}
		if err == nil && bound.From.Compare(table.KeyTypes(level.Key), bound.To) >= 0 {
			err = sqlerr.At(n.Location, sqlerr.InvalidObjectDefinition, "empty range bound specified for partition")
		}
	case n.Modulus < 1:
		err = sqlerr.New(sqlerr.InvalidTableDefinition, "modulus for hash partition must be an integer value greater than zero")
	case n.Remainder >= n.Modulus:
		err = sqlerr.New(sqlerr.InvalidTableDefinition, "remainder for hash partition must be less than modulus")
	default:
		bound.Modulus, bound.Remainder = int(n.Modulus), int(n.Remainder)
	}
	return bound, err
}

func distinctKeys(table *catalog.Table, keys [][]types.Value) [][]types.Value {
	keyTypes, seen := table.KeyTypes(table.Partitioning.Key), map[string]bool{}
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

func (b *binder) rangeEnd(keys []catalog.Column, nodes []*pg.Node, clause string) (end catalog.RangeEnd, _ error) {
	if len(nodes) != len(keys) {
		return end, sqlerr.New(sqlerr.InvalidTableDefinition, "%s must specify exactly one value per partitioning column", clause)
	}
	var infinite string
	for i, node := range nodes {
		switch word, _ := parse.BareName(node); {
		case infinite != "" && word != infinite:
			return end, sqlerr.At(parse.Location(node), sqlerr.DatatypeMismatch, "every bound following %[1]s must also be %[1]s", strings.ToUpper(infinite))
		case word == "minvalue" || word == "maxvalue":
			infinite, end.Max = word, word == "maxvalue"
			continue
		}
		value, err := b.BoundValue(keys[i], node)
		if err != nil {
			return end, err
		} else if value.Null {
			return end, sqlerr.New(sqlerr.InvalidObjectDefinition, "cannot specify NULL in range bound")
		}
		end.Values = append(end.Values, value)
	}
	return end, nil
}

package ddl

import (
	"cmp"
	"math"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

const (
	maxRowsPerBlock     = 1 << 20
	maxBlocksPerSegment = math.MaxInt16
)

// layOut applies the clauses that say how a new table, whose columns are known, is stored.
func (b *binder) layOut(table *catalog.Table, partitionBy *pg.PartitionSpec, with []*pg.Node) (err error) {
	if table.Partitioning, err = b.partitionBy(table, partitionBy); err != nil {
		return err
	}
	options, err := b.tableOptions(with)
	if err != nil {
		return err
	}
	for _, option := range options {
		if err := b.setTableOption(table, option); err != nil {
			return err
		}
	}
	switch d := table.Distribution; {
	case len(d.Columns) == 0 && (d.Buckets > 0 || d.Group != ""):
		return sqlerr.New(sqlerr.InvalidTableDefinition, "buckets and colocate_with need DISTRIBUTED BY")
	case len(d.Columns) == 0:
		table.Distribution.Buckets = 1
	case d.Buckets == 0:
		table.Distribution.Buckets = catalog.DefaultBuckets
	}
	table.RowsPerBlock, table.BlocksPerSegment = cmp.Or(table.RowsPerBlock, catalog.DefaultRowsPerBlock), cmp.Or(table.BlocksPerSegment, catalog.DefaultBlocksPerSegment)
	table.LastColumn = catalog.ColumnID(len(table.Columns))
	return checkAutomatic(&table.Partitioning)
}

// foreignOptions begin the options that tune the storage of other databases.
var foreignOptions = []string{"fillfactor", "autovacuum_", "toast", "parallel_workers", "vacuum_", "log_autovacuum_"}

func (b *binder) skipStorage(what string) {
	b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "%s does not apply to Shoal's storage, skipping", what)
}

// tableOptions returns those of WITH and of the clauses that stand for it, leaving out the ones that mean nothing here.
func (b *binder) tableOptions(with []*pg.Node) (kept []parse.Option, err error) {
	options, err := parse.ReadOptions(slices.Concat(b.Syntax().Clauses.Options, with))
	for i, option := range options {
		switch {
		case slices.ContainsFunc(options[:i], func(earlier parse.Option) bool { return earlier.Name == option.Name }):
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `parameter "%s" specified more than once`, option.Name)
		case option.Name == "oids": // which tools write as false
			if wanted, err := option.Boolean(); wanted || err != nil {
				return nil, cmp.Or[error](err, sqlerr.Unsupported("a table WITH OIDS"))
			}
		case option.Name == "replication_num":
			b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "replication_num has no effect: the store keeps the copies")
		case slices.ContainsFunc(foreignOptions, func(prefix string) bool { return strings.HasPrefix(option.Name, prefix) }):
			b.skipStorage(`parameter "` + option.Name + `"`)
		default:
			kept = append(kept, option)
		}
	}
	return kept, err
}

func (b *binder) setTableOption(table *catalog.Table, option parse.Option) (err error) {
	switch option.Name {
	case "rows_per_block":
		table.RowsPerBlock, err = option.Count(maxRowsPerBlock)
	case "blocks_per_segment":
		table.BlocksPerSegment, err = option.Count(maxBlocksPerSegment)
	case "buckets":
		table.Distribution.Buckets, err = option.Count(catalog.MaxBuckets)
	case "colocate_with":
		table.Distribution.Group = option.Value
	case "auto_partition":
		table.Partitioning.Automatic, err = option.Boolean()
	case "partition_interval":
		table.Partitioning.Interval, err = b.periodOption(table, option)
	case "partition_retention":
		table.Partitioning.Retention, err = b.periodOption(table, option)
	case "distributed_by":
		table.Distribution.Columns, err = keyOption(table, "distribution", option)
	case "sort_by":
		table.SortBy, err = keyOption(table, "sort", option)
	case "auto_compact":
		var automatic bool
		automatic, err = option.Boolean()
		table.ManualCompaction = !automatic
	default:
		err = sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized parameter "%s"`, option.Name)
	}
	return err
}

// resetTableOption gives an option that can be altered its default.
func resetTableOption(table *catalog.Table, name string) error {
	switch name {
	case "rows_per_block":
		table.RowsPerBlock = catalog.DefaultRowsPerBlock
	case "blocks_per_segment":
		table.BlocksPerSegment = catalog.DefaultBlocksPerSegment
	case "auto_partition":
		table.Partitioning.Automatic = false
	case "partition_interval":
		table.Partitioning.Interval = catalog.Period{}
	case "partition_retention":
		table.Partitioning.Retention = catalog.Period{}
	case "sort_by":
		table.SortBy = nil
	case "auto_compact":
		table.ManualCompaction = false
	case "buckets", "distributed_by", "colocate_with":
		return sqlerr.Unsupported(`resetting parameter "%s"`, name)
	default:
		return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized parameter "%s"`, name)
	}
	return nil
}

// keyOption reads a list of columns, which a string gives as SQL would: 'a, "B"'.
func keyOption(table *catalog.Table, key string, o parse.Option) ([]int, error) {
	if o.Value == "" {
		return keyPlaces(table, key, o.Columns)
	}
	invalid := sqlerr.New(sqlerr.InvalidParameterValue, `invalid list of columns for option "%s": %s`, o.Name, o.Value)
	parsed, err := parse.Split("ANALYZE t (" + o.Value + ")")
	if err != nil || len(parsed) != 1 || len(parsed[0].Tree.GetVacuumStmt().Rels) != 1 {
		return nil, invalid
	}
	return keyPlaces(table, key, parse.Words(parsed[0].Tree.GetVacuumStmt().Rels[0].GetVacuumRelation().VaCols))
}

func keyPlaces(table *catalog.Table, key string, names []string) (places []int, err error) {
	for _, name := range names {
		place := table.Find(name)
		switch {
		case place < 0:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in %s key does not exist`, name, key)
		case slices.Contains(places, place):
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" appears twice in %s key`, name, key)
		case !table.Columns[place].Type.Ordered():
			return nil, sqlerr.New(sqlerr.UndefinedObject, "data type %s cannot be in a %s key", table.Columns[place].Type, key)
		}
		places = append(places, place)
	}
	return places, nil
}

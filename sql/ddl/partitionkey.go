package ddl

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

const maxKeyParts = 32

var strategies = map[pg.PartitionStrategy]catalog.Strategy{
	pg.PartitionStrategy_PARTITION_STRATEGY_LIST: catalog.ByList, pg.PartitionStrategy_PARTITION_STRATEGY_RANGE: catalog.ByRange,
	pg.PartitionStrategy_PARTITION_STRATEGY_HASH: catalog.ByHash,
}

// partitionBy binds the PARTITION BY, if there is one, of a table whose columns have their ids.
func (b *binder) partitionBy(table *catalog.Table, n *pg.PartitionSpec) (p catalog.Partitioning, err error) {
	if n == nil {
		return p, nil
	} else if len(n.PartParams) > maxKeyParts {
		return p, sqlerr.New(sqlerr.TooManyColumns, "cannot partition using more than %d columns", maxKeyParts)
	}
	p.Strategy = strategies[n.Strategy]
	p.Key, err = parse.Map(n.PartParams, func(node *pg.Node) (catalog.KeyPart, error) {
		part, err := b.keyPart(table, node.GetPartitionElem())
		if err != nil {
			return part, err
		}
		return part, b.checkKeyPart(table, p.Strategy, part, node.GetPartitionElem())
	})
	return p, err
}

func (b *binder) keyPart(table *catalog.Table, n *pg.PartitionElem) (catalog.KeyPart, error) {
	if n.Expr != nil {
		return b.ResolveKeyPart(&table.Header, n.Expr)
	}
	place := table.Find(n.Name)
	if place < 0 {
		return catalog.KeyPart{}, sqlerr.At(n.Location, sqlerr.UndefinedColumn, `column "%s" named in partition key does not exist`, n.Name)
	}
	return catalog.KeyPart{Column: table.Columns[place].ID}, nil
}

func (b *binder) checkKeyPart(table *catalog.Table, strategy catalog.Strategy, part catalog.KeyPart, n *pg.PartitionElem) error {
	t, read := table.KeyTypes([]catalog.KeyPart{part})[0], part.Reads
	if part.Column != 0 {
		read = []catalog.ColumnID{part.Column}
	}
	collations := parse.Words(n.Collation)[max(len(n.Collation)-1, 0):]
	for _, id := range read {
		column := table.Columns[table.Position(id)]
		if column.IsComputed() {
			return sqlerr.At(n.Location, sqlerr.InvalidObjectDefinition, "cannot use generated column in partition key")
		} else if n.Collation == nil {
			collations = append(collations, column.Collation)
		}
	}
	if n.Expr != nil {
		parse.Walk(n.Expr, func(node, _ *pg.Node) {
			if written := node.GetCollateClause(); written != nil {
				collations = append(collations, parse.LastWord(written.Collname))
			}
		})
	}
	switch category := t.Element().Category(); {
	case category == types.CategoryPseudo || category == types.CategoryUnknown:
		return sqlerr.At(n.Location, sqlerr.InvalidTableDefinition, "partition key column has pseudo-type %s", t)
	case len(read) == 0:
		return sqlerr.At(n.Location, sqlerr.InvalidObjectDefinition, "cannot use constant expression as partition key")
	case !t.Ordered():
		return sqlerr.At(n.Location, sqlerr.UndefinedObject, "data type %s cannot be in a partition key", t)
	case n.Opclass != nil && parse.LastWord(n.Opclass) != t.Kind.Info().Name+"_ops":
		return sqlerr.Unsupported("an operator class in a partition key").At(n.Location)
	case strategy == catalog.ByHash && !catalog.Hashable(t):
		return sqlerr.Unsupported("partitioning by a hash of type %s", t).WithHint("Use DISTRIBUTED BY.").At(n.Location)
	case t.Kind == types.KindRecord:
		return sqlerr.Unsupported("a partition key of a composite type").At(n.Location)
	case part.Column == 0 && t.OID() >= types.FirstUserOID:
		return sqlerr.Unsupported("a partition key expression of type %s", t).At(n.Location)
	case strategy == catalog.ByRange && category == types.CategoryString && slices.ContainsFunc(collations, func(name string) bool { return !b.OrdersByCodePoint(t, name) }):
		return sqlerr.Unsupported("partitioning by ranges of text in another order than that of code points").At(n.Location)
	}
	return nil
}

// periodOption reads partition_interval or partition_retention: an interval, or for a key of integers, their number.
func (b *binder) periodOption(table *catalog.Table, option parse.Option) (catalog.Period, error) {
	invalid := sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": %s`, option.Name, option.Value)
	keyTypes := table.KeyTypes(table.Partitioning.Key)
	switch ranged := table.Partitioning.Strategy == catalog.ByRange && len(keyTypes) == 1; {
	case ranged && catalog.IsTime(keyTypes[0]):
	case ranged && keyTypes[0].IsInteger() && option.Name == "partition_interval":
		step, err := strconv.ParseInt(option.Value, 10, 64)
		if err != nil || step < 1 {
			return catalog.Period{}, invalid.WithDetail("It must be a positive integer.")
		}
		return catalog.Period{Step: step}, nil
	default:
		return catalog.Period{}, sqlerr.New(sqlerr.InvalidTableDefinition, "%s needs PARTITION BY RANGE of one date or timestamp", option.Name)
	}
	if _, err := strconv.ParseFloat(option.Value, 64); err == nil { // which would be taken for seconds
		return catalog.Period{}, invalid.WithHint("Give a unit, as in '%s days'.", option.Value)
	}
	value, err := b.BoundValue(catalog.Column{Name: option.Name, Type: types.Interval}, pg.MakeAConstStrNode(option.Value, parse.Nowhere))
	if err != nil {
		return catalog.Period{}, invalid
	}
	const mostDays = 1 << 20
	span := value.Span
	switch period := (catalog.Period{Months: int(span.Months), Step: int64(span.Days)*calendar.Day + span.Micros}); {
	case span.Months < 0 || span.Days < 0 || span.Micros < 0 || span == types.Span{}:
		return period, invalid.WithDetail("It must be positive.")
	case int64(span.Months)*30+int64(span.Days)+span.Micros/calendar.Day > mostDays:
		return period, invalid.WithDetail("It must be at most %d days.", mostDays)
	case option.Name != "partition_interval":
		return period, nil
	case period.Months != 0 && period.Step != 0:
		return period, invalid.WithDetail("It cannot have both months and days.")
	case keyTypes[0].Is(types.KindDate) && period.Step%calendar.Day != 0:
		return period, invalid.WithDetail("A range of dates is a whole number of days.")
	default:
		return period, nil
	}
}

// checkAutomatic refuses options for automatic partitions that do not fit together.
func checkAutomatic(p *catalog.Partitioning) error {
	hasInterval := p.Interval != catalog.Period{}
	switch {
	case p.Automatic && p.Strategy != catalog.ByList && !hasInterval:
		return sqlerr.New(sqlerr.InvalidTableDefinition, "auto_partition needs PARTITION BY LIST, or PARTITION BY RANGE and partition_interval")
	case !p.Automatic && hasInterval:
		return sqlerr.New(sqlerr.InvalidTableDefinition, "partition_interval needs auto_partition")
	}
	return nil
}

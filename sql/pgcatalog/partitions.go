package pgcatalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	listers["pg_catalog.pg_inherits"] = listPartitions
	listers["pg_catalog.pg_partitioned_table"] = listPartitionedTables
	declare("pg_get_partkeydef", types.Text, ofRelation(func(d *Database, table *catalog.Table, _ []types.Value) types.Value {
		key := strings.Join(d.keyOf(table), ", ")
		return choose(kindOf(table) == "p", str(strings.ToUpper(table.Partitioning.Strategy.String())+" ("+key+")"), types.Null)
	}), types.OID)
	declare("pg_get_partition_constraintdef", types.Text, ofRelation(func(d *Database, table *catalog.Table, _ []types.Value) types.Value {
		return strOrNull(joinTerms(" AND ", d.partitionConstraint(table)))
	}), types.OID)
	declare("pg_partition_root", types.RegClass, ofRelation(func(_ *Database, table *catalog.Table, _ []types.Value) types.Value {
		return choose(isInTree(table), num(table.Root().ID), types.Null)
	}), types.RegClass)
	declareTreeSet("pg_partition_ancestors", types.RegClass, listAncestors).Columns = []function.Column{{Name: "relid", Type: types.RegClass}}
	declareTreeSet("pg_partition_tree", types.Record, listTree).Columns = []function.Column{
		{Name: "relid", Type: types.RegClass}, {Name: "parentrelid", Type: types.RegClass}, {Name: "isleaf", Type: types.Bool}, {Name: "level", Type: types.Int4},
	}
	satisfies := function.Declare("satisfies_hash_partition", types.Bool, function.RowWise(satisfiesHash), types.OID, types.Int4, types.Int4, types.Any)
	satisfies.Variadic, satisfies.CalledOnNull, satisfies.Volatility, satisfies.OnCoordinator = true, true, function.Stable, true
}

func isInTree(table *catalog.Table) bool { return table.Parent != nil || kindOf(table) == "p" }

// declareTreeSet registers a function that has rows only for a partition or a partitioned table.
func declareTreeSet(name string, result types.Type, list func(*catalog.Table) []types.Value) *function.Set {
	set := function.DeclareSet(name, result, function.Listed(func(env *function.Env, args []*vector.Vector, row int) ([]types.Value, error) {
		d, ok := env.Objects.(*Database)
		if !ok {
			return nil, sqlerr.Unsupported("calling %s away from the catalog", name)
		} else if table, ok := d.relationOf(args[0].Integer(row)).(*catalog.Table); ok && isInTree(table) {
			return list(table), nil
		}
		return nil, nil
	}), types.RegClass)
	set.Volatility, set.OnCoordinator = function.Stable, true
	return set
}

func listAncestors(table *catalog.Table) (values []types.Value) {
	for ; table != nil; table = table.Parent {
		values = append(values, num(table.ID))
	}
	return values
}

// listTree goes level by level, and through each table's partitions in the order of their ids.
func listTree(top *catalog.Table) (values []types.Value) {
	for depth, level := 0, []*catalog.Table{top}; len(level) > 0; depth++ {
		var next []*catalog.Table
		for _, table := range level {
			parent := types.Null
			if table.Parent != nil {
				parent = num(table.Parent.ID)
			}
			values = append(values, num(table.ID), parent, types.BoolValue(kindOf(table) != "p"), num(depth))
			members := mapped(table.Partitioning.Partitions, table.Member)
			slices.SortFunc(members, func(a, b *catalog.Table) int { return cmp.Compare(a.ID, b.ID) })
			next = append(next, members...)
		}
		level = next
	}
	return values
}

func listPartitions(d *Database, add func(row)) {
	each(d, func(table *catalog.Table) {
		if table.Parent != nil {
			add(row{"inhrelid": num(table.ID), "inhparent": num(table.Parent.ID), "inhseqno": num(1)})
		}
	})
}

func listPartitionedTables(d *Database, add func(row)) {
	each(d, func(table *catalog.Table) {
		p := &table.Partitioning
		if p.Strategy == catalog.Unpartitioned {
			return
		}
		var expressions []string
		for i, written := range d.keyOf(table) {
			if p.Key[i].Column == 0 {
				expressions = append(expressions, written)
			}
		}
		collations := mapped(table.KeyTypes(p.Key), func(t types.Type) types.Value { return num(formOf(t).collation) })
		r := row{
			"partrelid": num(table.ID), "partstrat": str(p.Strategy.String()[:1]), "partnatts": num(len(p.Key)),
			"partattrs":     fromZero(types.Int2, mapped(p.Key, func(part catalog.KeyPart) types.Value { return num(table.Position(part.Column) + 1) })),
			"partclass":     classesOf(table.KeyTypes(p.Key)),
			"partcollation": fromZero(types.OID, collations), "partexprs": strOrNull(strings.Join(expressions, ", ")),
		}
		if fallback := p.Default(); fallback != nil {
			r["partdefid"] = num(fallback.ID)
		}
		add(r)
	})
}

// keyOf returns the SQL of each part of a table's partition key.
func (d *Database) keyOf(table *catalog.Table) []string {
	return mapped(table.Partitioning.Key, func(part catalog.KeyPart) string {
		if part.Column != 0 {
			return text.QuoteIdentifier(table.Columns[table.Position(part.Column)].Name)
		}
		written := d.SpellExpression(&table.Header, part.Expression, part.Reads)
		return choose(plainCall.MatchString(written), written, "("+written+")")
	})
}

// literals returns the SQL of the first values of a key of a table.
func (d *Database) literals(table *catalog.Table, key []types.Value) []string {
	env := function.NewEnv(context.Background())
	env.Settings = *d.Settings.Values()
	all := make([]string, len(key))
	for i, t := range table.KeyTypes(table.Partitioning.Key[:len(key)]) {
		switch value := key[i]; {
		case value.Null:
			all[i] = "NULL"
		case t.Is(types.KindBool):
			all[i] = strconv.FormatBool(value.Int != 0)
		default:
			written := codec.FormatValue(env, t, value)
			bare := t.Is(types.KindInt4) || t.Is(types.KindNumeric) && strings.Contains(written, ".")
			all[i] = choose(bare && written[0] != '-', written, text.QuoteLiteral(written))
		}
	}
	return all
}

func parenthesized(items []string) string { return "(" + strings.Join(items, ", ") + ")" }

// rowOf returns one value as it is, and several as a row.
func rowOf(items []string) string { return choose(len(items) == 1, items[0], parenthesized(items)) }

func (d *Database) boundOf(partition *catalog.Table) string {
	table, bound := partition.Parent, partition.Bound()
	end := func(end catalog.RangeEnd) string {
		rest := slices.Repeat([]string{choose(end.Max, "MAXVALUE", "MINVALUE")}, len(table.Partitioning.Key)-len(end.Values))
		return parenthesized(append(d.literals(table, end.Values), rest...))
	}
	switch strategy := table.Partitioning.Strategy; {
	case bound.Default:
		return "DEFAULT"
	case strategy == catalog.ByRange:
		return "FOR VALUES FROM " + end(bound.From) + " TO " + end(bound.To)
	case strategy == catalog.ByHash:
		return fmt.Sprintf("FOR VALUES WITH (modulus %d, remainder %d)", bound.Modulus, bound.Remainder)
	}
	return "FOR VALUES IN " + parenthesized(mapped(bound.Keys, func(key []types.Value) string { return rowOf(d.literals(table, key)) }))
}

// joinTerms returns conditions in parentheses as one, or nothing if there are none.
func joinTerms(operator string, terms []string) string {
	if len(terms) > 1 {
		return "(" + strings.Join(terms, operator) + ")"
	}
	return strings.Join(terms, "")
}

// partitionConstraint returns the conditions that all the rows of a partition meet, outermost first.
func (d *Database) partitionConstraint(partition *catalog.Table) []string {
	if partition.Parent == nil {
		return nil
	}
	return append(d.partitionConstraint(partition.Parent), d.boundTerms(partition.Parent, partition.Bound())...)
}

func (d *Database) boundTerms(table *catalog.Table, bound catalog.Bound) (terms []string) {
	level, key := &table.Partitioning, d.keyOf(table)
	switch {
	case bound.Default:
		others := mapped(level.Bounded(), func(p *catalog.Partition) string { return joinTerms(" AND ", d.boundTerms(table, p.Bound)) })
		return choose(len(others) == 0, nil, []string{"(NOT " + joinTerms(" OR ", others) + ")"})
	case level.Strategy == catalog.ByHash:
		return []string{fmt.Sprintf("satisfies_hash_partition('%d'::oid, %d, %d, %s)", table.ID, bound.Modulus, bound.Remainder, strings.Join(key, ", "))}
	case level.Strategy == catalog.ByList:
		return []string{joinTerms(" OR ", mapped(bound.Keys, func(listed []types.Value) string {
			var equal []string
			for i, value := range d.literals(table, listed) {
				equal = append(equal, choose(listed[i].Null, []string{"(" + key[i] + " IS NULL)"}, []string{"(" + key[i] + " IS NOT NULL)", "(" + key[i] + " = " + value + ")"})...)
			}
			return joinTerms(" AND ", equal)
		}))}
	}
	terms = mapped(key, func(part string) string { return "(" + part + " IS NOT NULL)" })
	compare := func(end catalog.RangeEnd, operator string) {
		if len(end.Values) > 0 {
			terms = append(terms, "("+rowOf(key[:len(end.Values)])+operator+rowOf(d.literals(table, end.Values))+")")
		}
	}
	compare(bound.From, choose(bound.From.Max, " > ", " >= "))
	compare(bound.To, choose(bound.To.Max, " <= ", " < "))
	return terms
}

func periodText(table *catalog.Table, period catalog.Period) string {
	if key := table.Partitioning.Key; len(key) == 0 || !catalog.IsTime(table.KeyTypes(key)[0]) {
		return strconv.FormatInt(period.Step, 10)
	}
	return codec.FormatValue(function.NewEnv(context.Background()), types.Interval, types.Value{Span: period.Span()})
}

// satisfiesHash takes a table's OID, a modulus, a remainder and a key.
func satisfiesHash(call *function.Call, row int) (bool, error) {
	d, ok := call.Env.Objects.(*Database)
	if !ok {
		return false, sqlerr.Unsupported("calling satisfies_hash_partition away from the catalog")
	}
	args := mapped(call.Args, func(v *vector.Vector) types.Value { return v.Peek(row) })
	table, _ := d.relationOf(args[0].Int).(*catalog.Table)
	modulus, remainder, given := args[1].Int, args[2].Int, mapped(call.Args[3:], func(v *vector.Vector) types.Type { return v.Type })
	switch {
	case args[0].Null || args[1].Null || args[2].Null:
		return false, nil
	case remainder < 0 || remainder >= modulus:
		return false, sqlerr.New(sqlerr.InvalidParameterValue, "remainder for hash partition must be at least zero, and less than modulus")
	case table == nil || table.Partitioning.Strategy != catalog.ByHash:
		return false, sqlerr.New(sqlerr.InvalidParameterValue, `"%s" is not a hash partitioned table`, d.Name(types.KindRegClass, uint32(args[0].Int)))
	case !slices.EqualFunc(given, table.KeyTypes(table.Partitioning.Key), func(a, b types.Type) bool { return a.OID() == b.OID() }):
		return false, sqlerr.New(sqlerr.InvalidParameterValue, `the values do not have the types of the partition key of "%s"`, table.Name.Name)
	}
	return catalog.HashKey(given, args[3:])%uint64(modulus) == uint64(remainder), nil
}

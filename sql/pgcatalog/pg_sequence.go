package pgcatalog

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_sequence"] = eachSequence(func(_ *Database, s *catalog.Sequence) row {
		return row{
			"seqrelid": num(s.ID), "seqtypid": num(s.TypeOID), "seqstart": num(s.Start), "seqincrement": num(s.Increment),
			"seqmax": num(s.Max), "seqmin": num(s.Min), "seqcache": num(s.Cache), "seqcycle": types.BoolValue(s.Cycle),
		}
	})
	listers["pg_catalog.pg_sequences"] = eachSequence(func(d *Database, s *catalog.Sequence) row {
		position, _ := d.Source.Position(s.ID) // it is a sequence of the snapshot's
		shown := position.Called && d.Actor.Can(access.Select|access.Usage, d.rightsOn(s))
		return row{
			"schemaname": str(s.Name.Schema), "sequencename": str(s.Name.Name), "sequenceowner": d.ownerName(s), "data_type": num(s.TypeOID),
			"start_value": num(s.Start), "min_value": num(s.Min), "max_value": num(s.Max), "increment_by": num(s.Increment),
			"cycle": types.BoolValue(s.Cycle), "cache_size": num(s.Cache), "last_value": choose(shown, num(position.Last), types.Null),
		}
	})
	listers["information_schema.sequences"] = eachSequence(func(d *Database, s *catalog.Sequence) row {
		r := d.about("sequence", s, limitsOf(s.Type()))
		r["data_type"], r["cycle_option"] = str(s.Type().String()), yesOrNo(s.Cycle)
		r["start_value"], r["increment"], r["minimum_value"], r["maximum_value"] = digits(s.Start), digits(s.Increment), digits(s.Min), digits(s.Max)
		return choose(s.Identity || !d.concerns(s), nil, r)
	})
	declare("pg_get_serial_sequence", types.Text, byName(serialSequence), types.Text, types.Text)
}

func digits(n int64) types.Value { return str(fmt.Sprint(n)) }

// eachSequence lists the rows that are not nil.
func eachSequence(describe func(*Database, *catalog.Sequence) row) lister {
	return func(d *Database, add func(row)) {
		each(d, func(s *catalog.Sequence) {
			if r := describe(d, s); r != nil {
				add(r)
			}
		})
	}
}

// sequenceOf returns the sequence that a column owns, or nil.
func (d *Database) sequenceOf(table catalog.ID, column catalog.Column) *catalog.Sequence {
	for _, relation := range d.Attached(table) {
		if s, ok := relation.(*catalog.Sequence); ok && s.Column == column.ID && s.Identity == column.Generated.IsIdentity() {
			return s
		}
	}
	return nil
}

func serialSequence(d *Database, args []types.Value) (types.Value, error) {
	table := d.relationOf(args[0].Int).Describe()
	if at := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == args[1].Bytes }); at >= 0 {
		if s := d.sequenceOf(table.ID, table.Columns[at]); s != nil {
			return str(qualified(s.Name)), nil
		}
	}
	return types.Null, checkColumn(table, args[1].Bytes)
}

func qualified(name catalog.Name) string {
	return text.QuoteIdentifier(name.Schema) + "." + text.QuoteIdentifier(name.Name)
}

// generationOf returns what information_schema.columns says of how a column gets its values.
func (d *Database) generationOf(relation catalog.Relation, c catalog.Column) row {
	r := row{"is_generated": str("NEVER"), "is_identity": yesOrNo(c.Generated.IsIdentity()), "identity_cycle": yesOrNo(false)}
	switch c.Generated {
	case "":
		r["column_default"] = strOrNull(d.defaultOf(relation, c))
	case catalog.Computed:
		r["is_generated"], r["generation_expression"] = str("ALWAYS"), str(d.defaultOf(relation, c))
	default:
		r["identity_generation"] = str(choose(c.Generated == catalog.IdentityAlways, "ALWAYS", "BY DEFAULT"))
		table := relation.Describe().ID
		if s := d.sequenceOf(table, c); s != nil {
			r["identity_start"], r["identity_increment"], r["identity_cycle"] = digits(s.Start), digits(s.Increment), yesOrNo(s.Cycle)
			r["identity_minimum"], r["identity_maximum"] = digits(s.Min), digits(s.Max)
		}
	}
	return r
}

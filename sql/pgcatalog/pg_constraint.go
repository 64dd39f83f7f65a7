package pgcatalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_constraint"] = listConstraints
	listers["information_schema.table_constraints"] = listStandardConstraints
	listers["information_schema.check_constraints"] = listChecks
	listers["information_schema.key_column_usage"] = listKeyColumns
	listers["information_schema.constraint_column_usage"] = listConstrainedColumns
	listers["information_schema.referential_constraints"] = eachConstraint(catalog.ForeignKey, listReference)
}

// constraint is a table's constraint under an OID. Stored ids stay below those that are given out here.
type constraint struct {
	catalog.Constraint
	id    catalog.ID
	table *catalog.Table
}

const firstConstraintID = catalog.IDLimit

func (c *constraint) isKey() bool { return c.IsUnique() }

func (c *constraint) indexName() catalog.Name {
	return catalog.Name{Schema: c.table.Name.Schema, Name: c.Name}
}

// index returns the one that stands for a key.
func (c *constraint) index() *index {
	keys := mapped(c.Columns, func(id catalog.ColumnID) catalog.IndexKey { return catalog.IndexKey{Column: id} })
	x := newIndex(catalog.Index{
		Header:     catalog.Header{ID: c.id, Name: c.indexName()},
		IndexShape: catalog.IndexShape{Method: "btree", Keys: keys, Included: c.Included, Unique: true, NullsEqual: c.NullsEqual},
	}, c.table, c.Kind == catalog.PrimaryKey)
	x.deferrable, x.unenforced = c.Deferrable, c.Unenforced
	return x
}

// constraintsOf numbers a table's constraints after so many others. Of those that a partition
// inherits it gives only the checks, which pg_dump must give it before it can be attached.
func constraintsOf(table *catalog.Table, others int32) (own []*constraint) {
	for _, declared := range table.Constraints {
		if declared.Kind != catalog.Check && table.Inherits(declared.Name) {
			continue
		} else if table.Inherits(declared.Name) {
			declared.Comment = ""
		}
		own = append(own, &constraint{declared, firstConstraintID + catalog.ID(others) + catalog.ID(len(own)), table})
	}
	return own
}

// positionsOf leaves out the columns that have been dropped.
func positionsOf(table *catalog.Table, ids []catalog.ColumnID) []int {
	positions := mapped(ids, func(id catalog.ColumnID) int {
		return slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.ID == id })
	})
	return slices.DeleteFunc(positions, func(position int) bool { return position < 0 })
}

func numbersOf(table *catalog.Table, ids []catalog.ColumnID) []types.Value {
	return mapped(positionsOf(table, ids), func(position int) types.Value { return num(position + 1) })
}

func columnList(table *catalog.Table, ids []catalog.ColumnID) string {
	return "(" + strings.Join(quotedNames(&table.Header, positionsOf(table, ids)), ", ") + ")"
}

// constraints leaves out the foreign keys whose tables have been dropped.
func (d *Database) constraints() (all []*constraint) {
	for _, e := range d.entries() {
		if !e.constrained {
			continue
		}
		if table, ok := d.relationOf(int64(e.id)).(*catalog.Table); ok {
			all = append(all, constraintsOf(table, e.constraints)...)
		}
	}
	return slices.DeleteFunc(all, func(c *constraint) bool { return c.Kind == catalog.ForeignKey && d.referenced(c) == nil })
}

func (d *Database) referenced(c *constraint) *catalog.Table {
	table, _ := d.relationOf(int64(c.References)).(*catalog.Table)
	return table
}

// referencedKey returns the key that a foreign key refers to, or nil if none was declared.
func (d *Database) referencedKey(c *constraint) *constraint {
	for _, key := range constraintsOf(d.referenced(c), d.directory().table(c.References).constraints) {
		if !key.Deferrable && (catalog.Key{Constraint: key.Constraint}).Covers(c.ReferencedColumns) {
			return key
		}
	}
	return nil
}

// referencedIndex returns the unique index that a foreign key refers to, or 0.
func (d *Database) referencedIndex(c *constraint) catalog.ID {
	for _, key := range catalog.KeysOf(d, d.referenced(c)).Own {
		if key.Index != nil && key.Covers(c.ReferencedColumns) {
			return key.Index.ID
		}
	}
	return 0
}

var actionLetters = map[catalog.ReferentialAction]string{catalog.NoAction: "a", catalog.Restrict: "r", catalog.Cascade: "c", catalog.SetNull: "n", catalog.SetDefault: "d"}

func actionName(action catalog.ReferentialAction) string {
	return cmp.Or(strings.ToUpper(string(action)), "NO ACTION")
}

func listConstraints(d *Database, add func(row)) {
	listDomainConstraints(d, add)
	for _, c := range d.constraints() {
		r := row{
			"oid": num(c.id), "conname": str(c.Name), "connamespace": num(d.schemas().ids[c.table.Name.Schema]), "contype": str(c.Kind[:1]),
			"convalidated": types.BoolValue(c.IsValid()), "conrelid": num(c.table.ID),
			"condeferrable": types.BoolValue(c.Deferrable), "condeferred": types.BoolValue(c.Deferred),
			"conislocal": types.BoolValue(!c.table.Inherits(c.Name)), "coninhcount": types.BoolValue(c.table.Inherits(c.Name)), "connoinherit": types.BoolValue(c.Kind != catalog.Check),
			"confupdtype": str(" "), "confdeltype": str(" "), "confmatchtype": str(" "), "conkey": listOrNull(types.Int2, numbersOf(c.table, c.Columns)),
		}
		switch c.Kind {
		case catalog.Check:
			r["conbin"] = str(d.conditionOf(c))
		case catalog.ForeignKey:
			r["confrelid"], r["confkey"] = num(c.References), listOrNull(types.Int2, numbersOf(d.referenced(c), c.ReferencedColumns))
			r["confupdtype"], r["confdeltype"], r["confmatchtype"] = str(actionLetters[c.OnUpdate]), str(actionLetters[c.OnDelete]), str(choose(c.MatchFull, "f", "s"))
			r["confdelsetcols"] = listOrNull(types.Int2, numbersOf(c.table, c.SetColumns))
			if key := d.referencedKey(c); key != nil {
				r["conindid"] = num(key.id)
			} else {
				r["conindid"] = num(d.referencedIndex(c))
			}
		default:
			r["conindid"] = num(c.id)
		}
		add(r)
	}
}

// constraintOf returns nil if no constraint has the OID.
func (d *Database) constraintOf(id int64) *constraint {
	if id < firstConstraintID {
		return nil
	}
	e := d.directory().tableOf(id)
	if table, ok := d.ByID(e.id).(*catalog.Table); ok {
		for _, c := range constraintsOf(table, e.constraints) {
			if int64(c.id) == id {
				return c
			}
		}
	}
	return nil
}

func constraintDefinition(d *Database, args []types.Value) (types.Value, error) {
	c := d.constraintOf(args[0].Int)
	if c == nil {
		return d.domainConstraintDefinition(args[0].Int), nil
	}
	body := choose(c.Kind == catalog.Check, d.conditionOf(c), columnList(c.table, c.Columns))
	if pretty := len(args) > 1 && args[1] == yes; c.Kind == catalog.Check && !pretty { // tools strip the two pairs that PostgreSQL gives
		body = "(" + body + ")"
	}
	definition := strings.ToUpper(string(c.Kind)) + choose(c.NullsEqual, " NULLS NOT DISTINCT ", " ") + body
	if table := d.referenced(c); table != nil {
		definition += " REFERENCES " + d.Name(types.KindRegClass, uint32(table.ID)) + columnList(table, c.ReferencedColumns)
	}
	// SQL cannot declare a unique key NOT VALID, nor a partitioned table's foreign key.
	declarable := c.Kind == catalog.Check || c.Kind == catalog.ForeignKey && c.table.Partitioning.Strategy == catalog.Unpartitioned
	for _, clause := range []struct {
		present bool
		text    string
	}{
		{c.Included != nil, " INCLUDE " + columnList(c.table, c.Included)}, {c.MatchFull, " MATCH FULL"},
		{c.OnUpdate != catalog.NoAction, " ON UPDATE " + actionName(c.OnUpdate)}, {c.OnDelete != catalog.NoAction, " ON DELETE " + actionName(c.OnDelete)},
		{c.SetColumns != nil, " " + columnList(c.table, c.SetColumns)}, {c.Deferrable, " DEFERRABLE"}, {c.Deferred, " INITIALLY DEFERRED"},
		{c.Unenforced, " NOT ENFORCED"}, {!c.IsValid() && !c.Unenforced && declarable, " NOT VALID"},
	} {
		definition += choose(clause.present, clause.text, "")
	}
	return str(definition), nil
}

func eachConstraint(kind catalog.ConstraintKind, list func(*Database, *constraint, func(row))) lister {
	return func(d *Database, add func(row)) {
		for _, c := range d.constraints() {
			if c.Kind == kind {
				list(d, c, add)
			}
		}
	}
}

func (d *Database) aboutConstraint(c *constraint, r row) row {
	r["constraint_catalog"], r["constraint_schema"], r["constraint_name"] = str(d.Database), str(c.table.Name.Schema), str(c.Name)
	return r
}

func listChecks(d *Database, add func(row)) {
	listDomainChecks(d, add)
	for _, c := range d.constraints() {
		if c.Kind == catalog.Check {
			add(d.aboutConstraint(c, row{"check_clause": str(d.conditionOf(c))}))
		}
	}
}

func listStandardConstraints(d *Database, add func(row)) {
	for _, c := range d.constraints() {
		add(d.aboutConstraint(c, d.about("table", c.table, row{
			"constraint_type": str(strings.ToUpper(string(c.Kind))), "is_deferrable": yesOrNo(c.Deferrable), "initially_deferred": yesOrNo(c.Deferred),
			"enforced": yesOrNo(!c.Unenforced), "nulls_distinct": choose(c.Kind == catalog.Unique, yesOrNo(!c.NullsEqual), types.Null),
		})))
	}
}

func listKeyColumns(d *Database, add func(row)) {
	for _, c := range d.constraints() {
		for i, position := range positionsOf(c.table, choose(c.Kind == catalog.Check, nil, c.Columns)) {
			add(d.aboutConstraint(c, d.about("table", c.table, row{
				"column_name": str(c.table.Columns[position].Name), "ordinal_position": num(i + 1),
				"position_in_unique_constraint": choose(c.isKey(), types.Null, num(i+1)),
			})))
		}
	}
}

func listConstrainedColumns(d *Database, add func(row)) {
	for _, c := range d.constraints() {
		table, ids := c.table, c.Columns
		if c.Kind == catalog.ForeignKey {
			table, ids = d.referenced(c), c.ReferencedColumns
		}
		for _, position := range positionsOf(table, ids) {
			add(d.aboutConstraint(c, d.about("table", table, row{"column_name": str(table.Columns[position].Name)})))
		}
	}
}

func listReference(d *Database, c *constraint, add func(row)) {
	r := row{"match_option": str(choose(c.MatchFull, "FULL", "NONE")), "update_rule": str(actionName(c.OnUpdate)), "delete_rule": str(actionName(c.OnDelete))}
	if key := d.referencedKey(c); key != nil {
		r["unique_constraint_catalog"], r["unique_constraint_schema"], r["unique_constraint_name"] = str(d.Database), str(key.table.Name.Schema), str(key.Name)
	}
	add(d.aboutConstraint(c, r))
}

package mirror

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// planNewTable creates a table, or takes an empty one that a user has made, to give it options of their own.
func (g *migration) planNewTable(table *Object) error {
	inCatalog := "SELECT 1 FROM pg_class WHERE oid = to_regclass(" + text.QuoteLiteral(table.SQL()) + ")"
	exists, err := g.target.Exec(inCatalog)
	if err != nil {
		return err
	}
	create, attached := &job{object: table, then: func() error { return g.adopt(table) }}, int64(0)
	if exists > 0 {
		attached, err = g.target.Exec(inCatalog + " AND relispartition")
		if err == nil {
			err = g.checkExisting(table, inCatalog, attached > 0)
		}
		if err != nil {
			return errCannotFollow(table, err)
		}
	} else {
		create.statements = []string{g.createTable(table)}
	}
	g.jobs = append(g.jobs, create)
	if table.Parent != 0 && attached == 0 {
		g.planAttach(table)
	}
	return nil
}

func (g *migration) createTable(table *Object) string {
	create := "CREATE TABLE " + table.SQL() + " (" + joined(table.Columns, func(c source.Column) string {
		if c.NotNull {
			return g.declare(c) + " NOT NULL"
		}
		return g.declare(c)
	}) + ")"
	for i, c := range table.Columns {
		table.Columns[i].Checked = c.NotNull
	}
	if table.PartitionKey != "" {
		create += " PARTITION BY " + table.PartitionKey
	}
	return create
}

// checkExisting fails if following a table would lose rows that it has, or change values on their way in.
func (g *migration) checkExisting(table *Object, inCatalog string, attached bool) error {
	if isTable, err := g.target.Exec(inCatalog + " AND relkind IN ('r', 'p')"); err != nil {
		return err
	} else if isTable == 0 || attached && table.Parent == 0 {
		return sqlerr.New(sqlerr.DuplicateTable, "a partition, or a relation that is not a table, has its name")
	}
	if rows, err := g.target.Exec("SELECT 1 FROM " + table.SQL() + " LIMIT 1"); err != nil {
		return err
	} else if rows > 0 {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "it exists here, and has rows").WithHint("Truncate, rename or drop it.")
	}
	for i, c := range table.Columns {
		named := fmt.Sprintf("SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attname = %s", text.QuoteLiteral(table.SQL()), text.QuoteLiteral(c.Name))
		found, err := g.target.Exec(named)
		if err != nil {
			return err
		} else if found == 0 && c.Expression != "" {
			table.Columns[i].Absent = true
			continue
		}
		alike, err := g.target.Exec(fmt.Sprintf("%s AND format_type(atttypid, atttypmod) = %s AND (attgenerated <> '') = %t", named, text.QuoteLiteral(c.Type), c.Expression != ""))
		if err != nil {
			return err
		} else if alike == 0 {
			return sqlerr.New(sqlerr.DatatypeMismatch, "it exists here, without the column %s", g.declare(c))
		}
	}
	return nil
}

// planAttach is for a table that is new or empty. The default partition may still have rows that are now this one's.
func (g *migration) planAttach(table *Object) {
	attach := required(table)
	for i, c := range table.Columns {
		if lacksNotNull(c) {
			attach.statements = append(attach.statements, alterColumn(table, &table.Columns[i])+" SET NOT NULL")
		}
	}
	attach.statements = append(attach.statements, "ALTER TABLE "+g.Table(table.Parent).SQL()+" ATTACH PARTITION "+table.SQL()+" "+table.Bound)
	g.jobs = append(g.jobs, attach)
	if g.was[g.Table(table.Parent)] == nil {
		return
	}
	for _, other := range g.Tables() {
		for above := other; above.Parent != 0 && g.was[other] != nil; above = g.Table(above.Parent) {
			if above.Parent == table.Parent && above.Bound == "DEFAULT" {
				g.doubtful[other] = true
			}
		}
	}
}

// planDetach also drops the keys that the table has had from above. At the source those have names of their own.
func (g *migration) planDetach(table *Object, was *source.Object) {
	parentOf := func(o *source.Object) *Object { return g.previous[key{source.Table, o.Parent}] }
	detach := required(table, "ALTER TABLE "+parentOf(was).SQL()+" DETACH PARTITION "+table.SQL())
	for above := was; above.Parent != 0; {
		above = cmp.Or(g.was[parentOf(above)], &parentOf(above).Object)
		for _, k := range above.Keys {
			detach.statements = append(detach.statements, dropKey(table, k))
		}
	}
	g.before = append(g.before, detach)
}

func dropKey(table *Object, k source.Key) string {
	return "ALTER TABLE " + table.SQL() + " DROP CONSTRAINT IF EXISTS " + text.QuoteIdentifier(k.Name)
}

func (g *migration) planTable(table *Object, was *source.Object) error {
	if (was.PartitionKey == "") != (table.PartitionKey == "") {
		return errCannotFollow(table, sqlerr.Unsupported("changing publish_via_partition_root").WithHint("Change it back, or drop the subscription and its tables."))
	}
	c := compareColumns(was, &table.Object)
	g.planLoosening(table, was, c)
	// A new attachment changes the membership, even under the same bound. The bound's text may change with an enum's labels alone.
	moved := was.Parent != table.Parent || was.Parent != 0 && was.Membership != table.Membership && was.Bound != table.Bound
	if moved && was.Parent != 0 {
		g.planDetach(table, was)
	}
	if table.HasRows() && (moved || !g.streamSuffices(table, was, c)) {
		g.doubtful[table] = true
	} else if table.HasRows() {
		table.remember(was, c, g.now.Position)
		if was.File != table.File && table.MayUnlog {
			g.rewritten[table], g.moved = true, true
		}
	}
	if was.Parent == 0 || moved { // otherwise it changes with its table
		if err := g.planColumns(table, c); err != nil {
			return err
		}
	}
	if moved && table.Parent != 0 {
		g.planAttach(table)
	}
	return nil
}

// planLoosening drops the keys and NOT NULLs that the source has, and carries over what is known of the rest.
func (g *migration) planLoosening(table *Object, was *source.Object, c columnChanges) {
	for _, k := range was.Keys {
		at := slices.IndexFunc(table.Keys, func(now source.Key) bool { return now.OID == k.OID && now.Name == k.Name })
		if at >= 0 {
			table.Keys[at].Tried, table.Keys[at].Refusal = k.Tried, k.Refusal
		} else if k.Tried && k.Refusal == "" {
			g.jobs = append(g.jobs, required(table, dropKey(table, k)))
		}
	}
	for _, p := range c.kept {
		p.now.Absent, p.now.Checked = p.was.Absent, p.was.Checked && p.now.NotNull
		if p.was.NotNull && !p.now.NotNull && !p.now.Absent {
			g.after = append(g.after, optional(table, alterColumn(table, p.now)+" DROP NOT NULL"))
		}
	}
}

// streamSuffices reports whether the rows that are here, and the changes to come, make up the source's rows.
func (g *migration) streamSuffices(table *Object, was *source.Object, c columnChanges) bool {
	altered := len(c.added) > 0
	for _, p := range c.kept {
		if p.retyped() || p.lostExpression() {
			return false
		}
		altered = altered || p.was.Version != p.now.Version
	}
	// A rewrite sends nothing. That of TRUNCATE or VACUUM FULL alters no column, and that of ALTER ... USING does.
	if was.Membership != table.Membership || was.File != table.File && altered {
		return false
	} else if len(c.added) == 0 {
		return true
	}
	// The number of a change's values tells which columns it has only if none has gone while others came.
	if table.Flat || len(c.dropped) > 0 || table.LastColumn != was.LastColumn+len(c.added) {
		return false
	}
	return !slices.ContainsFunc(c.added, func(column *source.Column) bool {
		return column.Expression != "" || !reflect.DeepEqual(g.fillOf(g.rootOf(table), column), column.Missing)
	})
}

// remember notes the columns that the table has had between two catalogs.
func (o *Object) remember(was *source.Object, c columnChanges, until catalog.LSN) {
	if len(c.dropped) > 0 {
		o.earlier = append(o.earlier, shape{was.Sent(), until})
	}
	for missing, sent := 1, o.Sent(); missing <= len(c.added); missing++ {
		o.earlier = append(o.earlier, shape{sent[:len(sent)-missing], until})
	}
}

// planDroppedTables drops them together, since they may refer to each other.
func (g *migration) planDroppedTables() {
	tables := slices.DeleteFunc(slices.Clone(g.gone), func(o *Object) bool { return o.Kind != source.Table })
	if len(tables) > 0 {
		g.jobs = append(g.jobs, required(tables[0], "DROP TABLE IF EXISTS "+joined(tables, (*Object).SQL)))
	}
}

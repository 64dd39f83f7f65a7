package mirror

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// columnChanges is what has become of the columns of a table or a composite.
type columnChanges struct {
	dropped, added []*source.Column
	kept           []columnPair
	// keepOrder is set if dropping and adding those leaves the columns in the source's order.
	keepOrder bool
}

type columnPair struct{ was, now *source.Column }

func (p columnPair) retyped() bool {
	return p.was.TypeOID != p.now.TypeOID || p.was.Modifier != p.now.Modifier || p.was.Collation != p.now.Collation
}

func (p columnPair) lostExpression() bool { return p.was.Expression != "" && p.now.Expression == "" }

// compareColumns counts a column with a new generation expression as dropped and added, since no ALTER gives it one.
func compareColumns(was, now *source.Object) (c columnChanges) {
	same := func(a, b *source.Column) bool {
		if a == nil || b == nil {
			return false
		} else if b.Expression == "" {
			return !a.Absent
		}
		return a.Absent || a.Expression == b.Expression || a.ExpressionOID == b.ExpressionOID
	}
	var order []int
	for i := range was.Columns {
		old := &was.Columns[i]
		if next := now.Column(old.Number); same(old, next) {
			c.kept, order = append(c.kept, columnPair{old, next}), append(order, old.Number)
		} else {
			c.dropped = append(c.dropped, old)
		}
	}
	for i := range now.Columns {
		if next := &now.Columns[i]; !same(was.Column(next.Number), next) {
			c.added, order = append(c.added, next), append(order, next.Number)
		}
	}
	c.keepOrder = slices.IsSorted(order)
	return c
}

func alterColumn(table *Object, c *source.Column) string {
	return "ALTER TABLE " + table.SQL() + " ALTER COLUMN " + text.QuoteIdentifier(c.Name)
}

// typeOf returns a column's type with any COLLATE that it needs to sort as at the source.
func (g *migration) typeOf(c source.Column) string {
	collation := c.Collation
	if collation == "default" {
		collation = g.collation
	}
	if collation == "" {
		return c.Type
	}
	return c.Type + " COLLATE " + text.QuoteIdentifier(collation)
}

func (g *migration) declare(c source.Column) string {
	declaration := text.QuoteIdentifier(c.Name) + " " + g.typeOf(c)
	if c.Expression != "" {
		declaration += " GENERATED ALWAYS AS (" + c.Expression + ") STORED"
	}
	return declaration
}

// planColumns makes two jobs, so that a view can be replaced between them: one renames and adds, and the other drops and retypes.
func (g *migration) planColumns(o *Object, c columnChanges) error {
	if !c.keepOrder {
		return errCannotFollow(o, sqlerr.Unsupported("changing the order of its columns, or the expression of one that is not the last"))
	}
	alter, noun := "ALTER TABLE "+o.SQL()+" ", " COLUMN "
	if o.Kind == source.Composite {
		alter, noun = "ALTER TYPE "+o.SQL()+" ", " ATTRIBUTE "
	}
	spare := func(column *source.Column) string {
		return text.QuoteIdentifier(fmt.Sprintf("#%d %s", column.Number, column.Name))
	}
	var aside, first, second []string
	for _, column := range c.dropped {
		if !column.Absent {
			aside = append(aside, alter+"RENAME"+noun+text.QuoteIdentifier(column.Name)+" TO "+spare(column))
			// A generated column follows those that it reads, and must go before them.
			second = slices.Insert(second, 0, alter+"DROP"+noun+spare(column))
		}
	}
	for _, p := range c.kept {
		name := text.QuoteIdentifier(p.now.Name)
		if p.was.Absent {
			continue
		} else if p.was.Name != p.now.Name {
			aside = append(aside, alter+"RENAME"+noun+text.QuoteIdentifier(p.was.Name)+" TO "+spare(p.was))
			first = append(first, alter+"RENAME"+noun+spare(p.was)+" TO "+name)
		}
		if p.lostExpression() {
			first = append(first, alter+"ALTER"+noun+name+" DROP EXPRESSION")
		}
		if p.retyped() && (o.Kind == source.Composite || p.now.Expression != "") {
			second = append(second, alter+"ALTER"+noun+name+" TYPE "+g.typeOf(*p.now))
		} else if p.retyped() { // the table is empty by then
			second = append(second, alter+"ALTER"+noun+name+" TYPE "+g.typeOf(*p.now)+" USING NULL")
		}
	}
	for _, column := range c.added {
		add := alter + "ADD" + noun + g.declare(*column)
		if fill := g.fillOf(o, column); fill != nil && column.Expression == "" {
			first = append(first, add+" DEFAULT "+text.QuoteLiteral(*fill), alterColumn(o, column)+" DROP DEFAULT")
		} else {
			first = append(first, add)
		}
	}
	begun := len(aside)+len(first) == 0
	if !begun {
		g.jobs = append(g.jobs, &job{object: o, statements: append(aside, first...), then: func() error {
			begun = true
			return nil
		}})
	}
	if len(second) > 0 {
		g.jobs = append(g.jobs, &job{object: o, statements: second, waits: func() bool { return !begun }})
	}
	return nil
}

// fillOf returns what the old rows get for a new column. A partitioned table has none itself, and takes its first old partition's.
func (g *migration) fillOf(table *Object, column *source.Column) *string {
	if table.PartitionKey == "" {
		return column.Missing
	}
	for _, leaf := range g.ordered {
		if leaf.HasRows() && g.was[leaf] != nil && g.rootOf(leaf) == table {
			if at := slices.IndexFunc(leaf.Columns, func(c source.Column) bool { return c.Name == column.Name }); at >= 0 {
				return leaf.Columns[at].Missing
			}
		}
	}
	return nil
}

func (g *migration) rootOf(table *Object) *Object {
	for table.Parent != 0 {
		table = g.Table(table.Parent)
	}
	return table
}

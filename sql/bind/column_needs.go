package bind

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
)

// A privilege on a relation covers its columns. Without it a need is ByColumn, and each column that the statement uses brings a further one.

// mentionNeed is what it takes to mention a column.
type mentionNeed struct {
	need   access.Need
	column catalog.ColumnID
	// write, unless nil, is the one that reads its target by that.
	write *inserter
}

// byColumnIfNeedBe returns a need that privileges on columns can meet, unless one on the relation does.
func (b *Binder) byColumnIfNeedBe(need access.Need) access.Need {
	need.ByColumn = false
	need.ByColumn = need.AnyOf&^access.ColumnPrivileges == 0 && authorize.Needs(b.Actor, need) != nil
	return need
}

// needOnColumns declares a need for some columns.
func (b *Binder) needOnColumns(need access.Need, columns ...catalog.ColumnID) {
	if need.ByColumn {
		need.Columns = columns
	}
	// A write declares the same for each row of its VALUES.
	if last := len(b.needs) - 1; last < 0 || !b.needs[last].Equal(need) {
		b.needs = append(b.needs, need)
	}
}

// needIfMentioned has each mention of a relation's columns, which are given in order, bring a need.
func (b *Binder) needIfMentioned(need access.Need, relation *catalog.Header, values []*expr.Expr, write *inserter) {
	if b.mentions == nil {
		b.mentions = map[expr.ColumnID]mentionNeed{}
	}
	for i, column := range relation.Columns {
		b.mentions[values[i].Column] = mentionNeed{need, column.ID, write}
	}
}

// needSelectIfRead has any mention of a write's target need SELECT, which the write alone does not.
func (in *inserter) needSelectIfRead(target catalog.Relation, source *source) {
	values := make([]*expr.Expr, len(source.fields))
	for i, f := range source.fields {
		values[i] = f.value
	}
	in.needIfMentioned(in.needOf(access.Select, target), target.Describe(), values, in)
}

// needOnTarget declares that a write takes a privilege on some columns of its table, by their places.
func (in *inserter) needOnTarget(privilege access.Privileges, places []int) {
	in.commands |= privilege
	in.reads = in.reads || privilege == access.Select
	in.needOnViews(privilege, places)
	need := in.stamp
	if need.Kind != access.NeedPrivilege {
		return
	} else if need.AnyOf != privilege {
		need.AnyOf = privilege
		need = in.byColumnIfNeedBe(need)
	}
	columns := make([]catalog.ColumnID, len(places))
	for i, place := range places {
		columns[i] = in.table.Columns[place].ID
	}
	in.needOnColumns(need, columns...)
}

// needSelectOnKeys declares that an upsert reads the columns of the keys that it names.
func (m *modifier) needSelectOnKeys(keys []tableKey) {
	for _, key := range keys {
		var places []int
		for _, id := range key.Columns {
			places = append(places, m.table.Position(id))
		}
		m.needOnTarget(access.Select, places)
	}
}

// mentionSystemColumn is mention for a column such as ctid, which takes what the source's other columns would.
func (b *Binder) mentionSystemColumn(src *source, name string) {
	if len(src.row) == 0 {
		return
	}
	if m, found := b.mentions[src.row[0].value.Column]; found {
		m.column = catalog.SystemColumnID(name)
		b.needFor(m)
	}
}

func (b *Binder) needFor(m mentionNeed) {
	b.needOnColumns(m.need, m.column)
	if m.write != nil {
		m.write.reads = true
	}
}

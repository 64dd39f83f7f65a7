package bind

import (
	"maps"
	"reflect"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// future has some relations as they will be once a statement has run.
type future map[catalog.ID]catalog.Relation

// restated is an expression over a table's row, as it is stored.
type restated struct {
	text    string
	columns []catalog.ColumnID
	uses    []catalog.ID
}

// conditionColumn is the target of an expression that must be a boolean.
var conditionColumn = catalog.Column{Name: "condition", Type: types.Bool}

// restate returns an expression with its columns unqualified and named as they are in renamed, and with all else
// that it names as in the binder's future. target, unless nil, is the column that the value is assigned to.
func (b *binder) restate(table *catalog.Header, text string, renamed []catalog.Column, target *catalog.Column) (r restated, err error) {
	stmt, syntax, err := parseExpression(text)
	if err != nil {
		return r, err
	}
	inner := newBinder(stmt, b.Context)
	inner.future, inner.Notify = b.future, nil
	inner.store()
	columns := inner.newColumns(table.Columns)
	e, err := inner.rowScope(table, columns).exprIn(inCheck, syntax)
	if err == nil && target != nil {
		_, err = inner.assignStored(e, *target, "expression")
	}
	if err != nil {
		return r, unlocated(err)
	}
	for e, at := range inner.at {
		if place := plan.Position(columns, e.Column); place >= 0 && inner.definition.mentions[at] != nil {
			column := renamed[columnWithID(renamed, table.Columns[place].ID)]
			r.columns = append(r.columns, column.ID)
			inner.definition.edits[at] = edit{inner.nameEnd(at, len(inner.definition.mentions[at].Fields)), quoteName(column.Name)}
		}
	}
	r.text = inner.storedText(int32(len(stmt.Text)-len(text)), int32(len(stmt.Text)))
	r.columns, r.uses = sortedSet(r.columns), inner.definition.used()
	return r, nil
}

// pinTypes returns an expression over a table's row with the casts written out that depend on a column's type:
// those of the column itself, and of bare literals like it. Else they would follow the type that it is given next.
func (b *binder) pinTypes(table *catalog.Header, text string, column, target catalog.Column) (string, error) {
	stmt, syntax, err := parseExpression(text)
	if err != nil {
		return "", err
	}
	inner := newBinder(stmt, b.Context)
	inner.store()
	columns := inner.newColumns(table.Columns)
	e, err := inner.rowScope(table, columns).exprIn(inCheck, syntax)
	if err == nil {
		_, err = inner.assignStored(e, target, "expression")
	}
	if err != nil {
		return "", unlocated(err)
	}
	casts := edits{}
	e.Any(func(e *expr.Expr) bool {
		operand, t := e, types.Text // a varchar has no operators but those of text
		if e.Op == expr.OpCast {
			operand, t = e.Args[0], e.Type
		} else if !e.Type.Is(types.KindVarchar) {
			return false
		}
		at, place := inner.at[operand], plan.Position(columns, operand.Column)
		if mention := inner.definition.mentions[at]; mention != nil && place >= 0 && table.Columns[place].ID == column.ID {
			end := inner.nameEnd(at, len(mention.Fields))
			next, _ := inner.tokensFrom(end)
			written := len(next) > 0 && (next[0].Token == pg.Token_TYPECAST || next[0].Token == pg.Token_AS)
			if _, pinned := casts[end]; !written && !pinned {
				casts[end] = edit{end, "::" + b.storedTypeName(t)}
			}
		}
		return false
	})
	for at, t := range inner.definition.literalTypes {
		tokens, _ := inner.tokensFrom(at)
		if t.Category() != column.Type.Category() || len(tokens) == 0 || tokens[0].Token != pg.Token_SCONST ||
			len(tokens) > 1 && tokens[1].Token == pg.Token_TYPECAST {
			continue
		}
		casts[tokens[0].End] = edit{tokens[0].End, "::" + b.storedTypeName(t)}
	}
	return casts.apply(stmt, int32(len(stmt.Text)-len(text)), int32(len(stmt.Text))), nil
}

// storedTypeName names a type, less its modifier, as any search path would find it.
func (b *binder) storedTypeName(t types.Type) string {
	name := t.Element().Base().String()
	if t.Enum != "" {
		name = qualified(b.Catalog.ByID(catalog.ID(t.Enum.OID())).Describe().Name)
	} else if t.Element().Is(types.KindChar) {
		name = "bpchar"
	}
	if t.Array {
		name += "[]"
	}
	return name
}

// restater rewrites the expressions that are stored with one table, and keeps the first error.
type restater struct {
	*binder
	old     *catalog.Header
	renamed []catalog.Column
	err     error
}

func (r *restater) rewrite(text *string, target *catalog.Column) {
	if *text != "" && r.err == nil {
		var stored restated
		stored, r.err = r.restate(r.old, *text, r.renamed, target)
		*text = stored.text
	}
}

// restateTable rewrites, in an edited copy of a table that has the same columns, the defaults and checks.
func (b *binder) restateTable(old *catalog.Header, table *catalog.Table) error {
	r := &restater{binder: b, old: old, renamed: table.Columns}
	for i := range table.Columns {
		r.rewrite(&table.Columns[i].Default, &old.Columns[i])
	}
	for i := range table.Constraints {
		r.rewrite(&table.Constraints[i].Condition, &conditionColumn)
	}
	editPartitions(table, func(p *catalog.Partition) {
		for i, own := range p.Columns {
			if at := old.Position(own.ID); at >= 0 {
				r.rewrite(&p.Columns[i].Default, &old.Columns[at])
			}
		}
		for i := range p.Checks {
			r.rewrite(&p.Checks[i].Condition, &conditionColumn)
		}
	})
	return r.err
}

// restateIndex rewrites the expressions of an edited copy of an index, unless it is about to go with a column.
func (b *binder) restateIndex(index *catalog.Index) error {
	r := &restater{binder: b, old: b.Catalog.ByID(index.Table).Describe(), renamed: b.latest(index.Table).Describe().Columns}
	if slices.ContainsFunc(index.OfColumns, func(id catalog.ColumnID) bool { return columnWithID(r.renamed, id) < 0 }) {
		return nil
	}
	for i := range index.Keys {
		r.rewrite(&index.Keys[i].Expression, nil)
	}
	r.rewrite(&index.Predicate, &conditionColumn)
	return r.err
}

// latest returns a stored relation as it is in the binder's future, or nil.
func (b *binder) latest(id catalog.ID) catalog.Relation {
	if relation := b.future[id]; relation != nil {
		return relation
	}
	return b.Catalog.ByID(id)
}

// followers returns all that must change with a relation, or with its partitions, which share its columns.
func (b *binder) followers(old, changed catalog.Relation) (followers []catalog.Relation, _ error) {
	header := changed.Describe()
	after := future{header.ID: changed}
	for _, member := range b.family(changed)[1:] {
		after[member.ID] = &catalog.Table{Header: *member}
	}
	if table, isTable := old.(*catalog.Table); isTable && table.Name.Schema != header.Name.Schema {
		for _, part := range b.Catalog.Attached(table.ID) {
			if belongsTo(part) == table.ID {
				moved := catalog.Copy(part)
				moved.Describe().Name.Schema = header.Name.Schema
				after[moved.Describe().ID], followers = moved, append(followers, moved)
			}
		}
	}
	restated, err := b.following(after)
	return append(followers, restated...), err
}

// belongsTo returns the table that a sequence or an index is a part of, or 0.
func belongsTo(relation catalog.Relation) catalog.ID {
	switch relation := relation.(type) {
	case *catalog.Sequence:
		return relation.Table
	case *catalog.Index:
		return relation.Table
	}
	return 0
}

// following returns the relations whose stored text must change if it is to mean the same in a future.
func (b *binder) following(after future) (followers []catalog.Relation, _ error) {
	b.future = after
	defer func() { b.future = nil }()
	ids := slices.Sorted(maps.Keys(after))
	readers, err := b.readers(ids...)
	if err != nil {
		return nil, err
	}
	for _, r := range readers {
		if view := r.follow(); view != nil {
			followers = append(followers, view)
		}
	}
	done := map[catalog.ID]bool{}
	for _, id := range ids {
		renamed := isEnum(after[id]) || after[id].Describe().Name != b.Catalog.ByID(id).Describe().Name
		for _, user := range b.Catalog.Attached(id) {
			header := user.Describe()
			if _, isIndex := user.(*catalog.Index); done[header.ID] || !isIndex && !renamed {
				continue
			}
			changed := catalog.Copy(b.latest(header.ID))
			switch done[header.ID] = true; changed := changed.(type) {
			case *catalog.Table:
				err = b.restateTable(header, changed)
			case *catalog.Index:
				err = b.restateIndex(changed)
			}
			if err != nil {
				return nil, err
			} else if !reflect.DeepEqual(changed, b.latest(header.ID)) {
				followers = append(followers, changed)
			}
		}
	}
	return followers, nil
}

package ddl

import (
	"slices"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/statement"
)

// Stored SQL names objects by id, so nothing that is defined here needs to change when they do. But SQL from
// format 1 has names. It is resolved before any change that could alter its meaning, and stored again after that.

// storedText is one expression in a definition.
type storedText struct {
	// table has the columns that it may read.
	table *catalog.Header
	text  *string
	reads *[]catalog.ColumnID
	// target, unless nil, is what its value must fit.
	target *catalog.Column
}

var conditionColumn = bind.IndexPredicate.Target

func (s storedText) expression() bind.Expression {
	return bind.Expression{Text: *s.text, Reads: *s.reads}
}

// expressionsOf returns a copy of a relation, and the expressions in that. A partition's leave out those of its table.
func expressionsOf(in catalog.Catalog, relation catalog.Relation) (copied catalog.Relation, all []storedText) {
	copied = catalog.Copy(relation)
	switch r := copied.(type) {
	case *catalog.Table:
		all = tableExpressions(r)
	case *catalog.Type:
		all = tableExpressions(&catalog.Table{Header: r.Header, Constraints: r.Constraints})
	case *catalog.Index:
		table := in.ByID(r.Table).Describe()
		for i := range r.Keys {
			all = append(all, storedText{table, &r.Keys[i].Expression, &r.OfColumns, nil})
		}
		all = append(all, storedText{table, &r.Predicate, &r.OfColumns, conditionColumn})
	}
	return copied, slices.DeleteFunc(all, func(s storedText) bool { return *s.text == "" })
}

func tableExpressions(table *catalog.Table) (all []storedText) {
	for i := range table.Columns {
		c, parent := &table.Columns[i], table.Parent
		if parent == nil || parent.Columns[parent.Position(c.ID)].Default != c.Default {
			all = append(all, storedText{&table.Header, &c.Default, &c.Reads, c})
		}
	}
	addChecks := func(checks []catalog.Constraint) {
		for i := range checks {
			c := &checks[i]
			if !table.Inherits(c.Name) && !slices.ContainsFunc(c.Columns, func(id catalog.ColumnID) bool { return table.Position(id) < 0 }) {
				all = append(all, storedText{&table.Header, &c.Condition, &c.Columns, conditionColumn})
			}
		}
	}
	addChecks(table.Constraints)
	editPartitions(table, func(p *catalog.Partition) {
		addChecks(p.Checks)
		for i, own := range p.Columns {
			if at := table.Position(own.ID); at >= 0 {
				all = append(all, storedText{&table.Header, &p.Columns[i].Default, new([]catalog.ColumnID), &table.Columns[at]})
			}
		}
	})
	return all
}

// queryOf returns where a view, materialized or not, has its query, and the view. For anything else it returns nil.
func queryOf(relation catalog.Relation) (*string, *catalog.View) {
	switch r := relation.(type) {
	case *catalog.View:
		return &r.Query, r
	case *catalog.Table:
		if r.Materialized != nil {
			return &r.Materialized.Query, r.AsView()
		}
	}
	return nil, nil
}

func (b *binder) resolveView(view *catalog.View) (_ *bind.Query, err error) {
	if b.queries[view.ID] == nil {
		b.queries[view.ID], err = b.ResolveView(view)
	}
	return b.queries[view.ID], err
}

// resolved returns a copy of a stored relation whose SQL has ids for names, and whether that made a difference.
func (b *binder) resolved(relation catalog.Relation) (_ catalog.Relation, changed bool, _ error) {
	relation, texts := expressionsOf(b.Catalog, relation)
	for _, s := range texts {
		e, err := b.ResolveStored(s.table, s.expression(), s.target)
		if err != nil {
			return nil, false, err
		}
		changed = changed || e.Text != *s.text
		*s.text, *s.reads = e.Text, e.Reads
	}
	if text, view := queryOf(relation); view != nil {
		query, err := b.resolveView(view)
		if err != nil {
			return nil, false, err
		}
		changed = changed || query.Text != *text
		*text = query.Text
	}
	return relation, changed, nil
}

// Spelled returns a copy of a relation whose SQL has the names that a catalog gives, in place of ids. Format 1 keeps it so.
func Spelled(ctx bind.Context, relation catalog.Relation) (_ catalog.Relation, err error) {
	relation, texts := expressionsOf(ctx.Catalog, relation)
	for _, s := range texts {
		*s.text, err = bind.SpellExpression(ctx, s.table, s.expression())
		if err != nil {
			return nil, err
		}
	}
	text, view := queryOf(relation)
	columns := relation.Describe().Columns
	for i := range columns {
		columns[i].Reads = nil
		if view != nil { // its query has the COLLATE
			columns[i].Collation = ""
		}
	}
	if view != nil {
		*text, err = bind.SpellView(ctx, view)
	}
	return relation, err
}

// viewsOn returns the views that read any of some relations.
func (b *binder) viewsOn(relations []catalog.ID) (views []*catalog.View) {
	seen := map[catalog.ID]bool{}
	for _, id := range relations {
		for _, view := range b.Catalog.Dependents(id) {
			if !seen[view.ID] {
				seen[view.ID], views = true, append(views, view)
			}
		}
	}
	return views
}

// namingDependents returns, resolved, those dependents of some relations whose SQL still has names.
func (b *binder) namingDependents(relations []catalog.ID) (all []catalog.Relation, _ error) {
	var dependents []catalog.Relation
	for _, view := range b.viewsOn(relations) {
		dependents = append(dependents, b.Catalog.ByID(view.ID))
	}
	for _, id := range relations {
		dependents = append(dependents, b.Catalog.Attached(id)...)
	}
	seen := map[catalog.ID]bool{}
	for _, dependent := range dependents {
		if seen[dependent.Describe().ID] {
			continue
		}
		seen[dependent.Describe().ID] = true
		resolved, changed, err := b.resolved(dependent)
		if err != nil {
			return nil, err
		} else if changed {
			all = append(all, resolved)
		}
	}
	return all, nil
}

// replaceWithDependents returns the steps that install an edited copy of a relation, which was resolved before it was edited.
// A table's sequences and indexes follow it to another schema.
func (b *binder) replaceWithDependents(changed catalog.Relation) ([]statement.Step, error) {
	header := changed.Describe()
	dependents, err := b.namingDependents(familyIDs(changed))
	if err != nil {
		return nil, err
	}
	for _, part := range b.Catalog.Attached(header.ID) {
		id := part.Describe().ID
		moves := belongsTo(part) == header.ID && part.Describe().Name.Schema != header.Name.Schema
		if moves && !slices.ContainsFunc(dependents, func(r catalog.Relation) bool { return r.Describe().ID == id }) {
			dependents = append(dependents, catalog.Copy(part))
		}
	}
	steps := []statement.Step{replace(changed)}
	for _, dependent := range dependents {
		if dependent.Describe().ID == header.ID {
			dependent = changed
		} else if belongsTo(dependent) == header.ID {
			dependent.Describe().Name.Schema = header.Name.Schema
		}
		steps = append(steps, replace(dependent))
	}
	return steps, nil
}

// spellViewsOn returns the steps that have a table's views find its columns by name, because their ids are about to change.
func (b *binder) spellViewsOn(table *catalog.Table) (steps []statement.Step, _ error) {
	for _, view := range b.viewsOn(familyIDs(table)) {
		spelled, err := Spelled(b.Context, b.Catalog.ByID(view.ID))
		if err != nil {
			return nil, err
		}
		steps = append(steps, replace(spelled))
	}
	return steps, nil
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

// familyIDs returns the ids of a relation and its partitions.
func familyIDs(relation catalog.Relation) []catalog.ID {
	ids := []catalog.ID{relation.Describe().ID}
	if table, isTable := relation.(*catalog.Table); isTable {
		for p := range table.Partitioning.All() {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

package bind

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
)

// reader is a stored view, bound against the relations as they are before an ALTER.
type reader struct {
	*binder
	view *catalog.View
}

// readers returns the views that depend on any of the relations.
func (b *binder) readers(relations ...catalog.ID) (readers []reader, err error) {
	for _, id := range relations {
		for _, view := range b.Catalog.Dependents(id) {
			if slices.ContainsFunc(readers, func(r reader) bool { return r.view.ID == view.ID }) {
				continue
			}
			parsed, err := parse.Split(view.Query)
			if err != nil {
				return nil, unlocated(err)
			}
			r := reader{newBinder(parsed[0], b.Context), view}
			r.future, r.neverRuns, r.Notify = b.future, true, nil
			r.Actor = nil // nothing is read, and the view may be another user's
			r.store()
			if _, err := r.plan(parsed[0].Tree.GetSelectStmt()); err != nil {
				return nil, unlocated(err)
			}
			readers = append(readers, r)
		}
	}
	return readers, nil
}

// follow returns the view as it must be to mean the same in the future, or nil if it
// already is. Each relation that changes gets an alias under which it and its columns keep the names that the view knows.
func (r reader) follow() *catalog.View {
	changes := edits{}
	for rv, old := range r.definition.relations {
		if changed := r.future[old.ID]; changed != nil {
			r.rename(changes, rv, old, changed.Describe())
		}
	}
	r.pinObjects(changes, 0)
	view := *r.view
	if view.Query = changes.apply(r.stmt, 0, int32(len(view.Query))); view.Query == r.view.Query {
		return nil
	}
	view.Name = r.latest(view.ID).Describe().Name
	return &view
}

func (r reader) rename(changes edits, rv *pg.RangeVar, old, changed *catalog.Header) {
	alias, known := rv.Relname, storedNames(old.Columns)
	if rv.Alias != nil {
		alias = rv.Alias.Aliasname
		copy(known, words(rv.Alias.Colnames))
	}
	var names []string
	renamed := 0
	for i, column := range changed.Columns {
		name := column.Name
		if was := columnWithID(old.Columns, column.ID); was >= 0 {
			name = known[was]
		} else {
			name = r.unusedName(name, rv.Location, slices.Concat(known, names))
		}
		if names = append(names, name); name != column.Name {
			renamed = i + 1
		}
	}
	if changed.Name == old.Name && renamed == 0 && len(rv.Alias.GetColnames()) == 0 {
		return
	}
	end := r.nameEnd(rv.Location, len(relationPath(rv)))
	changes[rv.Location] = edit{end, qualified(changed.Name)}
	if changed.Name.Name == old.Name.Name && renamed == 0 && len(rv.Alias.GetColnames()) == 0 {
		return
	}
	text := " " + quoteName(alias)
	if renamed > 0 {
		text += "(" + quoteNames(names[:renamed]) + ")"
	}
	start, end := r.aliasSpan(rv, end)
	changes[start] = edit{end, text}
}

// unusedName names a new column so that nothing in the view can come to mean it.
func (r reader) unusedName(name string, at int32, taken []string) string {
	tokens, _ := r.tokensFrom(0)
	if slices.ContainsFunc(tokens, func(token *pg.ScanToken) bool { return token.Token == pg.Token_NATURAL }) {
		name = fmt.Sprint("_", at, "_", name)
	}
	for slices.Contains(taken, name) || slices.ContainsFunc(tokens, func(token *pg.ScanToken) bool {
		return strings.EqualFold(strings.Trim(r.stmt.Between(token.Start, token.End), `"`), name)
	}) {
		name = "_" + name
	}
	return name
}

// aliasSpan returns where a relation's alias is, or would go, given the end of its name.
func (r reader) aliasSpan(rv *pg.RangeVar, nameEnd int32) (start, end int32) {
	tokens, _ := r.tokensFrom(nameEnd)
	before := r.tokens[len(r.tokens)-len(tokens)-2*len(relationPath(rv))]
	if !rv.Inh && before.Token == parse.OpenParenthesis || len(tokens) > 0 && tokens[0].Token == parse.Asterisk { // ONLY (t), or t *
		nameEnd, tokens = tokens[0].End, tokens[1:]
	}
	if rv.Alias == nil {
		return nameEnd, nameEnd
	}
	if tokens[0].Token == pg.Token_AS {
		tokens = tokens[1:]
	}
	if n := len(rv.Alias.Colnames); n > 0 {
		return nameEnd, tokens[2*n+1].End
	}
	return nameEnd, tokens[0].End
}

package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

var indexMethods = []string{"btree", "hash", "gist", "spgist", "gin", "brin"}

// createIndex records an index, which is not built: blocks are pruned by their bounds instead.
func (b *binder) createIndex(n *pg.IndexStmt) (Statement, error) {
	table, err := b.lookupStored(n.Relation)
	if err == nil {
		err = cmp.Or(b.requireOwner(table), b.requireOnSchema(access.Create, table.Name.Schema))
	}
	if err != nil {
		return nil, unlocated(err)
	} else if !slices.Contains(indexMethods, n.AccessMethod) {
		return nil, sqlerr.New(sqlerr.UndefinedObject, `access method "%s" does not exist`, n.AccessMethod)
	}
	index := &catalog.Index{Table: table.ID, IndexShape: catalog.IndexShape{Method: n.AccessMethod, Unique: n.Unique, NullsEqual: n.NullsNotDistinct}}
	if err := b.setIndexKeys(index, table, n.IndexParams, n.Relation.Location); err != nil {
		return nil, err
	}
	for _, node := range n.IndexIncludingParams {
		id, err := indexedColumn(index, table, node.GetIndexElem().Name)
		if index.Included = append(index.Included, id); err != nil {
			return nil, err
		}
	}
	if n.WhereClause != nil {
		tokens, _ := b.tokensAfter(n.Relation.Location, pg.Token_WHERE)
		stored, err := b.restateImmutable(&table.Header, n.WhereClause, b.textOf(tokens), &conditionColumn, "index predicate")
		if index.Predicate = mention(index, stored); err != nil {
			return nil, err
		}
	}
	if index.Name = (catalog.Name{Schema: table.Name.Schema, Name: n.Idxname}); n.Idxname == "" {
		index.Name = b.freeName(table.Name, keyLabels(slices.Concat(n.IndexParams, n.IndexIncludingParams)), "idx")
	} else if holder := b.Catalog.Relation(index.Name); holder != nil {
		return &Nothing{Tag: "CREATE INDEX"}, b.skipIf(n.IfNotExists && !isEnum(holder), nameTaken("index", holder))
	}
	if n.Unique {
		b.notify(Warning, sqlerr.Warning, `unique index "%s" is recorded but not enforced`, index.Name.Name)
	}
	b.notify(Notice, sqlerr.SuccessfulCompletion, `index "%s" is recorded but not built: scans are pruned by the bounds of blocks`, index.Name.Name)
	return &Create{Tag: "CREATE INDEX", Relations: []catalog.Relation{index}}, nil
}

func keyLabels(elements []*pg.Node) (labels []string) {
	for _, node := range elements {
		label := node.GetIndexElem().Name
		if call := node.GetIndexElem().Expr.GetFuncCall(); call != nil {
			label = lastWord(call.Funcname)
		}
		labels = append(labels, cmp.Or(label, "expr"))
	}
	return labels
}

// setIndexKeys binds the list in the first parentheses from a location onwards. Collations and operator classes are dropped.
func (b *binder) setIndexKeys(index *catalog.Index, table *catalog.Table, elements []*pg.Node, at int32) error {
	tokens, err := b.tokensAfter(at, parse.OpenParenthesis)
	for i := 0; i < len(elements) && err == nil; i++ {
		n := elements[i].GetIndexElem()
		key := catalog.IndexKey{Descending: n.Ordering == pg.SortByDir_SORTBY_DESC}
		key.NullsFirst = n.NullsOrdering == pg.SortByNulls_SORTBY_NULLS_FIRST || key.Descending && n.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_LAST
		if name, _ := bareName(n.Expr); name+n.Name != "" {
			key.Column, err = indexedColumn(index, table, name+n.Name)
		} else {
			// It is a call, or is in parentheses.
			open := slices.IndexFunc(tokens, isToken(parse.OpenParenthesis))
			written := tokens[:open+2+outermostIndex(tokens[open+1:], isToken(parse.CloseParenthesis))]
			for written[0].Token == parse.OpenParenthesis && outermostIndex(written[1:], isToken(parse.CloseParenthesis)) == len(written)-2 {
				written = written[1 : len(written)-1]
			}
			var stored restated
			stored, err = b.restateImmutable(&table.Header, n.Expr, b.textOf(written), nil, "index expression")
			key.Expression = mention(index, stored)
		}
		index.Keys, tokens = append(index.Keys, key), tokens[outermostIndex(tokens, isToken(parse.Comma))+1:]
	}
	return err
}

func indexedColumn(index *catalog.Index, table *catalog.Table, name string) (catalog.ColumnID, error) {
	place := columnPosition(table.Columns, name)
	if place < 0 {
		return 0, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
	}
	mention(index, restated{columns: []catalog.ColumnID{table.Columns[place].ID}})
	return table.Columns[place].ID, nil
}

// mention notes what a part of an index depends on, and returns its text.
func mention(index *catalog.Index, part restated) string {
	index.OfColumns, index.Uses = sortedSet(index.OfColumns, part.columns), sortedSet(index.Uses, part.uses)
	return part.text
}

func sortedSet[T cmp.Ordered](lists ...[]T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

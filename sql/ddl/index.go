package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

var indexMethods = []string{"btree", "hash", "gist", "spgist", "gin", "brin"}

// createIndex records an index, which is not built: blocks are pruned by their bounds instead. A unique one is a key.
func (b *binder) createIndex(n *pg.IndexStmt) (*statement.Statement, error) {
	table, err := b.LookupStored(n.Relation)
	if err == nil {
		err = cmp.Or(b.requireOwner(table), b.requireToCreateIn(table.Name.Schema))
	}
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	} else if !slices.Contains(indexMethods, n.AccessMethod) {
		return nil, sqlerr.New(sqlerr.UndefinedObject, `access method "%s" does not exist`, n.AccessMethod)
	} else if n.Unique && n.AccessMethod != "btree" {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, `access method "%s" does not support unique indexes`, n.AccessMethod)
	}
	index := &catalog.Index{Table: table.ID, IndexShape: catalog.IndexShape{Method: n.AccessMethod, Unique: n.Unique, Valid: n.Unique, NullsEqual: n.NullsNotDistinct}}
	if err := b.setIndexParts(index, table, n); err != nil {
		return nil, err
	}
	index.Name = catalog.Name{Schema: table.Name.Schema, Name: n.Idxname}
	if n.Idxname == "" {
		index.Name = b.freeName(table.Name, keyLabels(slices.Concat(n.IndexParams, n.IndexIncludingParams)), "idx")
	} else if holder := b.Catalog.Relation(index.Name); holder != nil {
		return statement.New("CREATE INDEX"), b.skipIf(n.IfNotExists && !catalog.IsType(holder), nameTaken("index", holder))
	}
	if err := b.giveID(&index.Header); err != nil {
		return nil, err
	} else if n.Unique {
		return statement.New("CREATE INDEX", create(index), &statement.Validate{Key: index.Key()}), b.checkKeyTypes(index.Key(), table)
	}
	b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, `index "%s" is recorded but not built: scans are pruned by the bounds of blocks`, index.Name.Name)
	return statement.New("CREATE INDEX", create(index)), nil
}

func keyLabels(elements []*pg.Node) (labels []string) {
	for _, node := range elements {
		label := node.GetIndexElem().Name
		if call := node.GetIndexElem().Expr.GetFuncCall(); call != nil {
			label = parse.LastWord(call.Funcname)
		}
		labels = append(labels, cmp.Or(label, "expr"))
	}
	return labels
}

// setIndexParts binds an index's keys, included columns and predicate. Collations and operator classes are dropped.
func (b *binder) setIndexParts(index *catalog.Index, table *catalog.Table, n *pg.IndexStmt) (err error) {
	index.Keys, err = parse.Map(n.IndexParams, func(node *pg.Node) (key catalog.IndexKey, err error) {
		element := node.GetIndexElem()
		key.Descending = element.Ordering == pg.SortByDir_SORTBY_DESC
		key.NullsFirst = element.NullsOrdering == pg.SortByNulls_SORTBY_NULLS_FIRST || key.Descending && element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_LAST
		if name, _ := parse.BareName(element.Expr); name+element.Name != "" {
			key.Column, err = indexedColumn(index, table, name+element.Name)
		} else {
			key.Expression, err = b.indexedExpression(index, table, element.Expr, bind.IndexKey)
		}
		return key, err
	})
	for i := 0; i < len(n.IndexIncludingParams) && err == nil; i++ {
		var id catalog.ColumnID
		id, err = indexedColumn(index, table, n.IndexIncludingParams[i].GetIndexElem().Name)
		index.Included = append(index.Included, id)
	}
	if err == nil && n.WhereClause != nil {
		index.Predicate, err = b.indexedExpression(index, table, n.WhereClause, bind.IndexPredicate)
	}
	return err
}

func indexedColumn(index *catalog.Index, table *catalog.Table, name string) (catalog.ColumnID, error) {
	place := table.Find(name)
	if place < 0 {
		return 0, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name)
	}
	id := table.Columns[place].ID
	if !slices.Contains(index.OfColumns, id) {
		index.OfColumns = append(index.OfColumns, id)
	}
	return id, nil
}

func (b *binder) indexedExpression(index *catalog.Index, table *catalog.Table, syntax *pg.Node, purpose bind.Purpose) (string, error) {
	stored, err := b.ResolveImmutable(&table.Header, syntax, purpose, index.OfColumns)
	index.OfColumns, index.Uses = stored.Reads, slices.Compact(slices.Sorted(slices.Values(append(index.Uses, stored.Uses...))))
	return stored.Text, err
}

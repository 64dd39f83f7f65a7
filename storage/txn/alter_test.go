package txn

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func alter(name string, edit func(table *catalog.Table)) action {
	return func(tx *Txn) error {
		table := *tx.Relation(public(name)).(*catalog.Table)
		table.Columns = slices.Clone(table.Columns)
		edit(&table)
		_, err := tx.Alter(ctx, block.NewReader(tx.manager.store, cache.New(memory.NewBudget(1<<30))), &table)
		return err
	}
}

func addColumn(name string, column catalog.Column) action {
	return alter(name, func(table *catalog.Table) {
		column.ID = table.LastColumn + 1
		table.Columns = append(table.Columns, column)
	})
}

func TestOldRowsFollowTheirTablesColumns(t *testing.T) {
	store := objecttest.NewStore(t)
	m := open(t, store)
	check(commit(m, create("t"), insert("t", 1, 2, 3, 4), insert("t", 5), view("v", "t")))
	expectCode(t, commit(m, addColumn("t", catalog.Column{Name: "a", Type: types.Text, NotNull: true})), sqlerr.NotNullViolation)
	expectCode(t, commit(m, addColumn("t", catalog.Column{Name: "n", Type: types.Text})), sqlerr.DuplicateColumn)
	check(commit(m,
		addColumn("t", catalog.Column{Name: "a", Type: types.Text, NotNull: true, Fill: &types.Value{Bytes: "old"}}),
		alter("t", func(table *catalog.Table) { table.Columns = table.Columns[1:] }),
		addColumn("t", catalog.Column{Name: "n", Type: types.Int8}),
		alter("t", func(table *catalog.Table) { table.Name.Name, table.Columns[0].Name = "u", "b" })))

	tx := begin(open(t, store))
	table, got := tx.Relation(public("u")).(*catalog.Table), ""
	row := &vector.Batch{Len: 1, Columns: []*vector.Vector{vector.FromValues(types.Text, types.Value{Bytes: "new"}), vector.Of(types.Int8, []int64{6})}}
	check(insertRows(tx, table, row))
	eachBlock(tx, table, func(info block.Info, columns []*vector.Vector) {
		got += fmt.Sprintf("[%d %s %v]", info.Rows, columns[0].String(info.Rows-1), columns[1].IsNull(0))
	})
	if want := "[4 old true][1 old true][1 new false]"; got != want || tx.Relation(public("t")) != nil || len(tx.Dependents(table.ID)) != 1 {
		t.Errorf("the blocks are %s, want %s", got, want)
	}
}

func TestAnAlterationHoldsOnlyForTheRowsThatItSaw(t *testing.T) {
	m := open(t, objecttest.NewStore(t))
	check(commit(m, create("t")))
	for _, edit := range []func(*catalog.Table){
		func(table *catalog.Table) { table.Columns[0].NotNull = true },
		func(table *catalog.Table) { table.Columns[0].Type = types.Int4 },
		func(table *catalog.Table) { table.Constraints = []catalog.Constraint{{Name: "c", Kind: catalog.Check}} },
	} {
		tx := begin(m)
		check(cmp.Or(alter("t", edit)(tx), commit(m, insert("t", 1))))
		expectCode(t, tx.Autocommit(ctx), sqlerr.SerializationFailure)
	}
	tx := begin(m)
	check(cmp.Or(insert("t", 2)(tx), commit(m, addColumn("t", catalog.Column{Name: "a", Type: types.Text}))))
	expectCode(t, tx.Commit(ctx), sqlerr.SerializationFailure)
}

func TestAGroupsMembersMustAgree(t *testing.T) {
	member := func(name string, key types.Type, buckets int) action {
		return func(tx *Txn) error {
			table := &catalog.Table{Header: oneColumn(name), Distribution: catalog.Distribution{Columns: []int{0}, Buckets: buckets, Group: "g"}}
			table.Columns[0].Type = key
			_, err := tx.CreateTable(ctx, table)
			return err
		}
	}
	m := open(t, objecttest.NewStore(t))
	tx := begin(m)
	check(cmp.Or(member("racer", types.Int8, 4)(tx), commit(m, member("a", types.Int8, 0), member("b", types.Int8, 16))))
	expectCode(t, tx.Commit(ctx), sqlerr.SerializationFailure)
	expectCode(t, commit(m, member("c", types.Int8, 8)), sqlerr.InvalidTableDefinition)
	expectCode(t, commit(m, member("c", types.Int4, 16)), sqlerr.InvalidTableDefinition)
	expectCode(t, commit(m, func(tx *Txn) error { return tx.SetBuckets(idOf(tx, "a"), 8) }), sqlerr.InvalidTableDefinition)
	check(commit(m, drop("a", false), drop("b", false), member("c", types.Int4, 8)))
}

func TestTemporaryTablesAreTheSessionsAlone(t *testing.T) {
	store := objecttest.NewStore(t)
	m := open(t, store)
	check(commit(m, create("kept")))
	temp, name := m.NewTemp(), catalog.Name{Schema: catalog.TempSchema, Name: "t"}
	session := func() *Txn { return must(m.Begin(ctx, Options{Temp: temp})) }
	add := func(tx *Txn, values ...int64) error {
		return insertRows(tx, tx.Relation(name).(*catalog.Table), &vector.Batch{Len: len(values), Columns: []*vector.Vector{vector.Of(types.Int8, values)}})
	}
	tx, before := session(), m.head.Load().number
	must(tx.CreateTable(ctx, &catalog.Table{Header: catalog.Header{Name: name, Columns: oneColumn("").Columns}, RowsPerBlock: 4}))
	if check(cmp.Or(add(tx, 1, 2, 3, 4), tx.Commit(ctx))); m.head.Load().number != before {
		t.Error("a temporary table reached the log")
	}
	tx = session()
	check(add(tx, 0))
	tx.Rollback()
	tx = session()
	check(cmp.Or(add(tx, 5), insert("kept", 6)(tx), commit(m, insert("kept", 7)), tx.Refresh(ctx), tx.Commit(ctx)))
	expect(t, session(), "t 0:[1 2 3 4] 1:[5] kept 0:[7 6]")
	expect(t, begin(open(t, store)), "kept 0:[7 6]")

	tx = session()
	expectCode(t, tx.CreateView(ctx, &catalog.View{Header: oneColumn("v"), Reads: []catalog.ID{tx.Relation(name).Describe().ID}}, false), sqlerr.InvalidTableDefinition)
	if temp.Clear(); session().HasSchema(catalog.TempSchema) || len(must(store.List(ctx, "temp/", ""))) > 0 {
		t.Error("clearing left something")
	}
}

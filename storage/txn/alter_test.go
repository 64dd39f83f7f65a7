package txn_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func alter(name string, edit func(table *catalog.Table)) Action {
	return func(tx *txn.Txn) error {
		table := *tx.Relation(Public(name)).(*catalog.Table)
		table.Columns = slices.Clone(table.Columns)
		edit(&table)
		return tx.Alter(&table)
	}
}

func addColumn(name string, column catalog.Column) Action {
	return alter(name, func(table *catalog.Table) {
		column.ID = table.LastColumn + 1
		table.Columns = append(table.Columns, column)
	})
}

func TestOldRowsFollowTheirTablesColumns(t *testing.T) {
	store := objecttest.NewStore(t)
	m := Open(t, store)
	Check(Commit(m, Create("t"), Insert("t", 1, 2, 3, 4), Insert("t", 5), View("v", "t")))
	ExpectCode(t, Commit(m, alter("t", func(table *catalog.Table) { table.Columns[0].Type = types.Text })), sqlerr.InternalError)
	Check(Commit(m,
		addColumn("t", catalog.Column{Name: "a", Type: types.Text, NotNull: true, Fill: &types.Value{Bytes: "old"}}),
		alter("t", func(table *catalog.Table) { table.Columns = table.Columns[1:] }),
		addColumn("t", catalog.Column{Name: "n", Type: types.Int8}),
		alter("t", func(table *catalog.Table) { table.Name.Name, table.Columns[0].Name = "u", "b" })))

	tx := Begin(Open(t, store))
	table, got := tx.Relation(Public("u")).(*catalog.Table), ""
	row := &vector.Batch{Len: 1, Columns: []*vector.Vector{vector.FromValues(types.Text, types.Value{Bytes: "new"}), vector.Of(types.Int8, []int64{6})}}
	Check(InsertRows(tx, table, row))
	EachBlock(tx, table, func(info block.Info, columns []*vector.Vector) {
		got += fmt.Sprintf("[%d %s %v]", info.Rows, columns[0].String(info.Rows-1), columns[1].IsNull(0))
	})
	if want := "[4 old true][1 old true][1 new false]"; got != want || tx.Relation(Public("t")) != nil || len(tx.Dependents(table.ID)) != 1 {
		t.Errorf("the blocks are %s, want %s", got, want)
	}
}

func TestAnAlterationHoldsOnlyForTheRowsThatItSaw(t *testing.T) {
	m := Open(t, objecttest.NewStore(t))
	Check(Commit(m, Create("t")))
	for _, edit := range []func(*catalog.Table){
		func(table *catalog.Table) { table.Columns[0].Type = types.Int4 },
		func(table *catalog.Table) { table.Columns[0].NotNull = true },
		func(table *catalog.Table) { table.Constraints = []catalog.Constraint{{Name: "c", Kind: catalog.Check}} },
	} {
		tx := Begin(m)
		Check(cmp.Or(alter("t", edit)(tx), Commit(m, Insert("t", 1))))
		ExpectCode(t, tx.Autocommit(Ctx), sqlerr.SerializationFailure)
	}
	tx := Begin(m)
	Check(cmp.Or(Insert("t", 2)(tx), Commit(m, addColumn("t", catalog.Column{Name: "a", Type: types.Text}))))
	ExpectCode(t, tx.Commit(Ctx), sqlerr.SerializationFailure)
}

func TestAGroupsMembersMustAgree(t *testing.T) {
	member := func(name string, key types.Type, buckets int) Action {
		return func(tx *txn.Txn) error {
			table := &catalog.Table{Header: OneColumn(name), Distribution: catalog.Distribution{Columns: []int{0}, Buckets: buckets, Group: "g"}}
			table.Columns[0].Type = key
			_, err := CreateTable(tx, table)
			return err
		}
	}
	m := Open(t, objecttest.NewStore(t))
	tx := Begin(m)
	Check(cmp.Or(member("racer", types.Int8, 4)(tx), Commit(m, member("a", types.Int8, 0), member("b", types.Int8, 16))))
	ExpectCode(t, tx.Commit(Ctx), sqlerr.SerializationFailure)
	ExpectCode(t, Commit(m, member("c", types.Int8, 8)), sqlerr.InvalidTableDefinition)
	ExpectCode(t, Commit(m, member("c", types.Int4, 16)), sqlerr.InvalidTableDefinition)
	ExpectCode(t, Commit(m, func(tx *txn.Txn) error { return tx.SetBuckets(IDOf(tx, "a"), 8) }), sqlerr.InvalidTableDefinition)
	Check(Commit(m, Drop("a", false), Drop("b", false), member("c", types.Int4, 8)))
}

func TestTemporaryTablesAreTheSessionsAlone(t *testing.T) {
	store := objecttest.NewStore(t)
	m := Open(t, store)
	Check(Commit(m, Create("kept")))
	temp, name := m.NewTemp(), catalog.Name{Schema: catalog.TempSchema, Name: "t"}
	session := func() *txn.Txn { return Must(m.Begin(Ctx, txn.Options{Temp: temp})) }
	add := func(tx *txn.Txn, values ...int64) error {
		return InsertRows(tx, tx.Relation(name).(*catalog.Table), &vector.Batch{Len: len(values), Columns: []*vector.Vector{vector.Of(types.Int8, values)}})
	}
	tx, before := session(), m.Head().Number
	Must(CreateTable(tx, &catalog.Table{Header: catalog.Header{Name: name, Columns: OneColumn("").Columns}, RowsPerBlock: 4}))
	Check(cmp.Or(add(tx, 1, 2, 3, 4), tx.Commit(Ctx)))
	if m.Head().Number != before {
		t.Error("a temporary table reached the log")
	}
	tx = session()
	Check(add(tx, 0))
	tx.Rollback()
	tx = session()
	Check(cmp.Or(add(tx, 5), Insert("kept", 6)(tx), Commit(m, Insert("kept", 7)), tx.Refresh(Ctx), tx.Commit(Ctx)))
	Expect(t, session(), "t 0:[1 2 3 4] 1:[5] kept 0:[7 6]")
	Expect(t, Begin(Open(t, store)), "kept 0:[7 6]")

	tx = session()
	ExpectCode(t, tx.Create(Ctx, &catalog.View{Header: OneColumn("v"), Reads: []catalog.ID{tx.Relation(name).Describe().ID}}), sqlerr.InvalidTableDefinition)
	temp.Clear()
	if session().HasSchema(catalog.TempSchema) || len(Must(store.List(Ctx, "temp/", ""))) > 0 {
		t.Error("clearing left something")
	}
}

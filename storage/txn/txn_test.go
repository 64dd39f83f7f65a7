package txn

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T, store object.Store) *Manager {
	m := must(Open(ctx, store))
	t.Cleanup(m.Close)
	return m
}

func begin(m *Manager) *Txn { return must(m.Begin(ctx, Options{User: "ada"})) }

func public(name string) catalog.Name { return catalog.Name{Schema: "public", Name: name} }

func idOf(tx *Txn, name string) catalog.ID { return tx.Relation(public(name)).Describe().ID }

func oneColumn(name string) catalog.Header {
	return catalog.Header{Name: public(name), Columns: []catalog.Column{{Name: "n", Type: types.Int8}}}
}

// action is a statement. Its tables have one bigint column, and blocks of 4 rows.
type action func(tx *Txn) error

func create(name string) action {
	return func(tx *Txn) error {
		_, err := tx.CreateTable(ctx, &catalog.Table{Header: oneColumn(name), RowsPerBlock: 4, BlocksPerSegment: 2})
		return err
	}
}

func view(name, reads string) action {
	return func(tx *Txn) error {
		return tx.CreateView(ctx, &catalog.View{Header: oneColumn(name), Query: "table " + reads, Reads: []catalog.ID{idOf(tx, reads)}}, true)
	}
}

func drop(name string, cascade bool) action {
	return func(tx *Txn) error {
		_, err := tx.Drop([]catalog.ID{idOf(tx, name)}, cascade)
		return err
	}
}

func truncate(name string) action { return func(tx *Txn) error { return tx.Truncate(idOf(tx, name)) } }

// insert writes fewer than 4 values inline, and more to a file.
func insert(name string, values ...int64) action {
	return func(tx *Txn) error {
		rows := &vector.Batch{Len: len(values), Columns: []*vector.Vector{vector.Of(types.Int8, values)}}
		return insertRows(tx, tx.Relation(public(name)).(*catalog.Table), rows)
	}
}

func insertRows(tx *Txn, table *catalog.Table, rows *vector.Batch) (err error) {
	receipt := &block.Receipt{Table: table.ID, Segments: []block.Written{block.WriteInline(table, block.Tablet{}, rows)}}
	if !block.FitsInline(table, rows.Len, rows.Size(), 1) {
		w, encoder := block.NewWriter(ctx, tx.manager.store, table, tx.Generation()), block.NewEncoder(table, nil)
		if err = w.Add(0, block.Tablet{}, must(encoder.Encode(rows))); err == nil {
			receipt, err = w.Finish(encoder.Summary())
		}
		if err != nil {
			w.Abort()
			return err
		}
	}
	_, err = tx.Append(ctx, nil, must(receipt.Encode()))
	return err
}

func perform(tx *Txn, actions ...action) error {
	for _, a := range actions {
		if err := a(tx); err != nil {
			return err
		}
	}
	return nil
}

func commit(m *Manager, actions ...action) error {
	tx, err := m.Begin(ctx, Options{User: "ada"})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := perform(tx, actions...); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

func newReader(store object.Store) *block.Reader {
	return block.NewReader(store, cache.New(memory.NewBudget(1<<30)))
}

// readBlocks visits blocks with the live rows of some columns.
func readBlocks(store object.Store, contents *catalog.Contents, columns []catalog.Column, visit func(Block, []*vector.Vector)) (err error) {
	defer sqlerr.Recover(&err)
	reader := newReader(store)
	for _, segment := range contents.Segments {
		index, err := reader.Index(ctx, segment)
		if err != nil {
			return err
		}
		for b, info := range index.Blocks {
			live := vector.AllRows(info.Rows)
			if deleted := segment.DeletedFrom(info.Number); deleted != nil {
				marks := must(block.MarkDeleted(deleted, 0, info.Rows, nil))
				live = slices.DeleteFunc(slices.Clone(live), func(row int32) bool { return marks[row] })
			}
			var vectors []*vector.Vector
			for _, column := range columns {
				kept := vector.NewBuilder(column.Type, nil)
				kept.AppendRows(must(reader.Column(ctx, index, b, column, true)).Vector, live)
				vectors = append(vectors, kept.Vector())
			}
			visit(Block{segment, info}, vectors)
		}
	}
	return nil
}

// eachBlock visits a table's blocks, with all their columns.
func eachBlock(tx *Txn, table *catalog.Table, visit func(info block.Info, columns []*vector.Vector)) {
	check(readBlocks(tx.manager.store, tx.Contents(table.ID), table.Columns, func(b Block, columns []*vector.Vector) { visit(b.Info, columns) }))
}

// remove deletes the rows whose values are chosen.
func remove(name string, chosen func(value int64) bool) action {
	return func(tx *Txn) error {
		table := tx.Relation(public(name)).(*catalog.Table)
		receipt := &block.Receipt{Table: table.ID}
		err := readBlocks(tx.manager.store, tx.Contents(table.ID), []catalog.Column{table.Columns[0], catalog.RowID}, func(b Block, columns []*vector.Vector) {
			rows := block.Bitmap{Bitmap: roaring.New()}
			for row, value := range vector.Values[int64](columns[0]) {
				if chosen(value) {
					rows.Add(uint32(vector.Values[int64](columns[1])[row]))
				}
			}
			if !rows.IsEmpty() {
				receipt.Removed = append(receipt.Removed, block.Removal{Block: b.Number, Rows: rows})
			}
		})
		if err == nil {
			_, err = tx.Append(ctx, newReader(tx.manager.store), must(receipt.Encode()))
		}
		return err
	}
}

func among(values ...int64) func(int64) bool {
	return func(value int64) bool { return slices.Contains(values, value) }
}

func valuesIn(tx *Txn, name string) (values []int64) {
	eachBlock(tx, tx.Relation(public(name)).(*catalog.Table), func(_ block.Info, columns []*vector.Vector) {
		values = append(values, vector.Values[int64](columns[0])...)
	})
	return values
}

// dump shows each relation, and a table's blocks by number.
func dump(tx *Txn) string {
	var words []string
	for _, relation := range tx.Relations() {
		words = append(words, relation.Describe().Name.Name)
		if table, isTable := relation.(*catalog.Table); isTable {
			eachBlock(tx, table, func(info block.Info, columns []*vector.Vector) {
				words = append(words, fmt.Sprint(info.Number, ":", vector.Values[int64](columns[0])))
			})
		}
	}
	return strings.Join(words, " ")
}

func expect(t *testing.T, tx *Txn, want string) {
	t.Helper()
	if got := dump(tx); got != want {
		t.Fatalf("the database is %q, want %q", got, want)
	}
}

func expectCode(t *testing.T, err error, want sqlerr.Code) {
	t.Helper()
	if !sqlerr.Is(err, want) {
		t.Fatalf("the error is %v, want %s", err, want)
	}
}

func TestChangesArePrivateUntilCommitAndThenEverywhere(t *testing.T) {
	store := objecttest.NewStore(t)
	a, b := open(t, store), open(t, store)
	tx := begin(a)
	check(perform(tx, create("t"), insert("t", 1), insert("t", 2, 3), insert("t", 4, 5), insert("t", 6, 7, 8, 9), insert("t", 10), view("v", "t")))
	const want = "t 0:[1 2 3] 1:[4 5] 2:[6 7 8 9] 3:[10] v"
	expect(t, tx, want)
	expect(t, begin(a), "")
	check(tx.Commit(ctx))
	expect(t, begin(b), want)
	expect(t, begin(open(t, store)), want)

	contents := begin(b).Contents(idOf(tx, "t"))
	if stats := contents.Stats[1]; contents.Rows != 10 || contents.Blocks != 4 || stats.Distinct != 10 || stats.Min.Int != 1 || stats.Max.Int != 10 {
		t.Errorf("the contents are %+v", contents)
	}
	check(commit(b, truncate("t"), insert("t", 11)))
	expect(t, begin(a), "t 4:[11] v")
}

func TestConflicts(t *testing.T) {
	const start = "t 0:[1] u v"
	for _, c := range []struct {
		name          string
		first, second action
		conflict      bool
		want          string
	}{
		{"two small appends", insert("t", 2), insert("t", 3), false, "t 0:[1 2 3] u v"},
		{"two large appends", insert("t", 2, 2, 2, 2), insert("t", 3, 3, 3, 3), false, "t 0:[1] 1:[2 2 2 2] 2:[3 3 3 3] u v"},
		{"append after truncate", truncate("t"), insert("t", 3), false, "t 1:[3] u v"},
		{"different tables", create("a"), create("b"), false, "a b " + start},
		{"view of a table that grew", insert("t", 2), view("w", "t"), false, "t 0:[1 2] u v w"},
		{"truncate after append", insert("t", 2), truncate("t"), true, "t 0:[1 2] u v"},
		{"drop after append", insert("t", 2), drop("t", false), true, "t 0:[1 2] u v"},
		{"append after drop", drop("t", false), insert("t", 3, 3, 3, 3), true, "u v"},
		{"two drops", drop("t", false), drop("t", false), true, "u v"},
		{"one name twice", create("a"), create("a"), true, "a " + start},
		{"drop after a new view", view("w", "t"), drop("t", true), true, start + " w"},
		{"view after drop", drop("t", false), view("w", "t"), true, "u v"},
		{"replace after drop", drop("v", false), view("v", "t"), true, "t 0:[1] u"},
		{"two replacements", view("v", "t"), view("v", "u"), true, start},
	} {
		t.Run(c.name, func(t *testing.T) {
			store := objecttest.NewStore(t)
			a, b := open(t, store), open(t, store)
			check(commit(a, create("t"), create("u"), view("v", "u"), insert("t", 1)))
			second := begin(b)
			check(cmp.Or(c.second(second), commit(a, c.first)))
			if err := second.Commit(ctx); !c.conflict {
				check(err)
			} else if expectCode(t, err, sqlerr.SerializationFailure); len(must(store.List(ctx, "data/", ""))) > 0 {
				t.Error("the loser left files")
			}
			expect(t, begin(a), c.want)
		})
	}
}

func TestOneStatementTruncatesDespiteAppends(t *testing.T) {
	m := open(t, objecttest.NewStore(t))
	check(commit(m, create("t")))
	tx := begin(m)
	check(cmp.Or(truncate("t")(tx), commit(m, insert("t", 1)), tx.Autocommit(ctx)))
	expect(t, begin(m), "t")
}

func TestIsolation(t *testing.T) {
	for level, want := range map[Isolation]string{ReadCommitted: "t 0:[1 3 2]", RepeatableRead: "t 0:[1 2]"} {
		m := open(t, objecttest.NewStore(t))
		check(commit(m, create("t")))
		tx := begin(m)
		tx.SetIsolation(level)
		check(cmp.Or(commit(m, insert("t", 1)), tx.Refresh(ctx), insert("t", 2)(tx), commit(m, insert("t", 3)), tx.Refresh(ctx)))
		expect(t, tx, want)
		check(tx.Commit(ctx))
		expect(t, begin(m), "t 0:[1 3 2]")
	}
}

func TestSavepointsUndoChangesAndConflicts(t *testing.T) {
	store := objecttest.NewStore(t)
	m := open(t, store)
	check(commit(m, create("t"), create("u")))
	tx := begin(m)
	check(insert("t", 1)(tx))
	moment := tx.Savepoint()
	check(cmp.Or(perform(tx, truncate("t"), insert("u", 1, 2, 3, 4), create("w")), commit(m, drop("u", false))))
	expectCode(t, tx.Refresh(ctx), sqlerr.SerializationFailure)
	tx.RollbackTo(moment)
	check(cmp.Or(tx.Refresh(ctx), insert("t", 2)(tx), tx.Commit(ctx)))
	expect(t, begin(m), "t 0:[1 2]")
	if left := must(store.List(ctx, "data/", "")); len(left) > 0 {
		t.Errorf("rolling back left %v", left)
	}
}

func TestDependencies(t *testing.T) {
	tx := begin(open(t, objecttest.NewStore(t)))
	check(perform(tx, create("t"), create("u"), view("v", "t"), view("w", "v")))
	err := sqlerr.From(drop("t", false)(tx))
	if err.Message != "cannot drop table t because other objects depend on it" || err.Detail != "view v depends on table t\nview w depends on view v" {
		t.Errorf("the error is %+v", err)
	}
	expectCode(t, create("v")(tx), sqlerr.DuplicateTable)
	expectCode(t, view("u", "t")(tx), sqlerr.WrongObjectType)
	expectCode(t, tx.CreateView(ctx, &catalog.View{Header: catalog.Header{Name: public("v")}}, true), sqlerr.InvalidTableDefinition)
	expectCode(t, tx.CreateSchema(ctx, "public"), sqlerr.DuplicateSchema)
	check(perform(tx, view("v", "w"), drop("t", false), drop("w", true)))
	expect(t, tx, "u")

	_, refused := tx.DropSchemas([]string{"public"}, false)
	expectCode(t, refused, sqlerr.DependentObjectsStillExist)
	if cascaded := must(tx.DropSchemas([]string{"public"}, true)); len(cascaded) != 1 || tx.HasSchema("public") {
		t.Errorf("dropping the schema took %v", cascaded)
	}
	expectCode(t, create("t")(tx), sqlerr.InvalidSchemaName)
}

func TestConcurrentAppendsAllCommitOnce(t *testing.T) {
	store := objecttest.NewStore(t)
	nodes := []*Manager{open(t, store), open(t, store), open(t, store)}
	check(commit(nodes[0], create("t")))
	var clients sync.WaitGroup
	for client := range int64(12) {
		clients.Go(func() {
			for i := range int64(25) {
				check(commit(nodes[client%3], insert("t", client*25+i)))
			}
		})
	}
	clients.Wait()
	values := valuesIn(begin(nodes[1]), "t")
	if slices.Sort(values); len(values) != 300 || len(slices.Compact(values)) != 300 {
		t.Errorf("the table has %v", values)
	}
}

func TestWaitingCommitsShareARecord(t *testing.T) {
	m := open(t, objecttest.NewStore(t))
	check(commit(m, create("t")))
	before, errs := m.head.Load().number, make(chan error)
	check(m.writing.take(ctx))
	for i, a := range []action{insert("t", 1), create("u"), create("u"), insert("t", 2)} {
		go func() { errs <- commit(m, a) }()
		for waiting := 0; waiting <= i; runtime.Gosched() {
			m.mu.Lock()
			waiting = len(m.waiting)
			m.mu.Unlock()
		}
	}
	m.writing.release()
	failures := slices.DeleteFunc([]error{<-errs, <-errs, <-errs, <-errs}, func(err error) bool { return err == nil })
	if records := m.head.Load().number - before; records != 1 || len(failures) != 1 {
		t.Fatalf("wrote %d records, with the failures %v", records, failures)
	}
	expect(t, begin(open(t, m.store)), "t 0:[1 2] u")
}

func counted(store object.Store, requests *atomic.Int64) object.Store {
	return objecttest.Faulty{Store: store, Decide: func(objecttest.Verb, string) objecttest.Fault {
		requests.Add(1)
		return objecttest.None
	}}
}

func TestRequestsAreFew(t *testing.T) {
	var requests atomic.Int64
	store := counted(objecttest.NewStore(t), &requests)
	m, idle := open(t, store), open(t, store)
	check(commit(m, create("t"), view("v", "t"), insert("t", 1, 2, 3, 4)))
	atMost := func(limit int64, what string, work func()) {
		t.Helper()
		requests.Store(0)
		if work(); requests.Load() > limit {
			t.Errorf("%s took %d requests", what, requests.Load())
		}
	}
	atMost(1, "a query", func() { check(commit(m)) })
	atMost(2, "a small insert", func() { check(commit(m, insert("t", 5))) })
	for i := range int64(3 * checkpointInterval) {
		check(commit(m, insert("t", i)))
	}
	m.Close()
	var restarted *Manager
	atMost(20, "starting", func() { restarted = open(t, store) })
	atMost(checkpointInterval+20, "catching up", func() { begin(idle) })
	check(commit(restarted, insert("t", -1)))
	expectCode(t, commit(restarted, drop("t", false)), sqlerr.DependentObjectsStillExist)
	want := dump(begin(m))
	expect(t, begin(idle), want)
	expect(t, begin(restarted), want)

	check(store.Put(ctx, must(store.List(ctx, "checkpoints/", ""))[2].Name, []byte("damaged")))
	expect(t, begin(open(t, store)), want)
}

func TestADamagedLogIsRefused(t *testing.T) {
	store := objecttest.NewStore(t)
	m := open(t, store)
	check(cmp.Or(commit(m, create("t")), commit(m, insert("t", 1)), commit(m, insert("t", 2))))
	name := commitlog.Name(4)
	good := string(must(store.Get(ctx, name)))
	for _, damage := range []func() error{
		func() error { return store.Put(ctx, name, []byte(strings.Replace(good, `"rows":1`, `"rows":2`, 1))) },
		func() error { return store.Put(ctx, name, must(store.Get(ctx, commitlog.Name(5)))) },
		func() error { return store.Delete(ctx, name) },
	} {
		check(damage())
		_, err := Open(ctx, store)
		if expectCode(t, err, sqlerr.DataCorrupted); !strings.Contains(err.Error(), name) {
			t.Errorf("%q does not name the record", err)
		}
	}
}

package txn_test

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// beginFiling takes a snapshot of t, and returns what files all the deleted rows that it has.
func beginFiling(m *txn.Manager) (finish func() error) {
	tx, reader := Begin(m), NewReader(m.Store())
	defer tx.Rollback()
	c := Must(m.BeginCompaction(Ctx, IDOf(tx, "t")))
	var blocks []txn.Block
	for _, segment := range c.Contents.Segments {
		for _, info := range Must(reader.Index(Ctx, segment)).Blocks {
			if b := (txn.Block{Segment: segment, Info: info}); b.Deleted() > 0 {
				blocks = append(blocks, b)
			}
		}
	}
	return func() error {
		defer c.Close()
		return c.FileDeletes(Ctx, blocks, reader, nil)
	}
}

func expectValues(t *testing.T, m *txn.Manager, want ...int64) (contents *catalog.Contents) {
	t.Helper()
	tx := Begin(m)
	defer tx.Rollback()
	contents = tx.Contents(IDOf(tx, "t"))
	if got := slices.Sorted(slices.Values(ValuesIn(tx, "t"))); !slices.Equal(got, want) || contents.Rows != int64(len(want)) {
		t.Errorf("t has %v, and counts %d; want %v", got, contents.Rows, want)
	}
	return contents
}

func withFiledRows(t *testing.T) *txn.Manager {
	m := Open(t, objecttest.NewStore(t))
	Check(Commit(m, Create("t"), Insert("t", 1, 2, 3, 4, 5, 6, 7, 8, 9)))
	Check(Commit(m, Remove("t", Among(1, 5))))
	Check(beginFiling(m)())
	return m
}

func TestFiledRowsStayDeleted(t *testing.T) {
	m := withFiledRows(t)
	Check(Commit(m, Remove("t", Among(2))))
	expectValues(t, m, 3, 4, 6, 7, 8, 9)
	Check(beginFiling(m)())
	CleanUp(m)
	ExpectObjects(t, m.Store(), "deletes/", 2) // the first file and its index have gone
	for _, d := range expectValues(t, Open(t, m.Store()), 3, 4, 6, 7, 8, 9).Segments[0].Deleted {
		if d.Filed.Count != d.Count {
			t.Errorf("%+v is still in memory", d)
		}
	}

	copied := objecttest.NewStore(t)
	Must(backup.Copy(Ctx, m.Store(), copied, func(_, _ int64) {}))
	expectValues(t, Open(t, copied), 3, 4, 6, 7, 8, 9)

	finish := Must(Rewrite(m, "t", EveryBlock))
	Check(Commit(m, Remove("t", Among(6))))
	Check(finish())
	CleanUp(m)
	ExpectObjects(t, m.Store(), "deletes/", 0)
	expectValues(t, m, 3, 4, 7, 8, 9)
}

func TestADeleteFileHidesNoConflict(t *testing.T) {
	m := withFiledRows(t)
	same, other := Begin(m), Begin(m)
	Check(Perform(same, Remove("t", Among(6))))
	Check(Perform(other, Remove("t", Among(4))))
	Check(Commit(m, Remove("t", Among(6))))
	Check(beginFiling(m)())
	ExpectCode(t, same.Commit(Ctx), sqlerr.SerializationFailure)
	Check(other.Commit(Ctx))
	expectValues(t, m, 2, 3, 7, 8, 9)
}

func TestAFilingKeepsTheDeletesThatOvertakeIt(t *testing.T) {
	m := withFiledRows(t)
	finish := beginFiling(m)
	Check(Commit(m, Remove("t", Among(2, 9))))
	Check(finish())
	expectValues(t, m, 3, 4, 6, 7, 8)
}

package backup_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func TestABackupIsOneSnapshotAndAStoreOfItsOwn(t *testing.T) {
	store, bucket, back := objecttest.NewStore(t), objecttest.NewBucket(t, nil).Open(), objecttest.NewStore(t)
	live := Open(t, store)
	Check(Commit(live, Create("t"), Insert("t", 0, 0, 0, 0), Truncate("t"), Insert("t", 1, 2, 3, 4), Insert("t", 5), View("v", "t")))
	securing := Begin(live)
	Check(cmp.Or(store.Put(Ctx, "secrets/cluster", []byte("keys")), securing.SetPassword(Ctx, access.BootstrapSuperuser, []byte("verifier")), securing.Commit(Ctx)))
	var left int64
	number := Must(backup.Copy(Ctx, store, bucket, func(done, total int64) {
		left = total - done
		Check(Commit(live, Insert("t", 6, 6, 6, 6)))
	}))
	Must(backup.Copy(Ctx, bucket, back, func(int64, int64) {}))

	copied := Open(t, back)
	Check(Commit(copied, Insert("t", 7), Create("u")))
	Expect(t, Begin(copied), "t 1:[1 2 3 4] 2:[5 7] u v")
	data, secrets := Must(back.List(Ctx, "data/", "")), Must(back.List(Ctx, "secrets/", ""))
	if number != 4 || left != 0 || len(data) != 2 || len(secrets) != 1 || copied.StoreID() == live.StoreID() {
		t.Errorf("the copy of commit %d has %v and %v, with %d bytes left", number, data, secrets, left)
	}
	for _, pair := range [][2]object.Store{{store, back}, {store, store}, {objecttest.NewStore(t), objecttest.NewStore(t)}} {
		if _, err := backup.Copy(Ctx, pair[0], pair[1], nil); err == nil {
			t.Error("a backup from nothing, or over a store, succeeded")
		}
	}
}

func TestABackupReportsDamageAndCanBeRunAgain(t *testing.T) {
	store, to := objecttest.NewStore(t), objecttest.NewStore(t)
	Check(Commit(Open(t, store), Create("t"), Insert("t", 1, 2, 3, 4)))
	for _, o := range Must(store.List(Ctx, "data/", "")) {
		good := Must(store.Get(Ctx, o.Name))
		bad := slices.Clone(good)
		bad[8] ^= 1
		Check(store.Put(Ctx, o.Name, bad))
		_, err := backup.Copy(Ctx, store, to, func(int64, int64) {})
		ExpectCode(t, err, sqlerr.DataCorrupted)
		if !strings.Contains(err.Error(), o.Name) {
			t.Errorf("%q does not name %s", err, o.Name)
		}
		Check(store.Put(Ctx, o.Name, good))
	}
	Must(backup.Copy(Ctx, store, to, func(int64, int64) {}))
	Expect(t, Begin(Open(t, to)), "t 0:[1 2 3 4]")
}

func TestABackupIsLeasedAndCleansItsInheritedFiles(t *testing.T) {
	from, to := objecttest.NewStore(t), objecttest.NewStore(t)
	m := Open(t, from)
	Check(Commit(m, Create("t")))
	for i := range int64(20) {
		Check(Commit(m, Insert("t", i, i, i, i)))
	}
	Check(Compact(m, "t", EveryBlock))
	Check(Compact(m, "t", func(b txn.Block) bool { return b.Number%2 == 0 }))
	CleanUp(m)
	tx := Begin(m)
	want := Dump(tx)
	tx.Rollback()
	Must(backup.Copy(Ctx, from, to, func(int64, int64) {
		Check(Commit(m, Truncate("t")))
		CleanUp(m)
	}))
	CleanUp(m)
	ExpectObjects(t, from, "data/", 0)

	copied := Open(t, to)
	CleanUp(copied)
	tx = Begin(copied)
	Expect(t, tx, want)
	Check(cmp.Or(Drop("t", false)(tx), tx.Commit(Ctx)))
	CleanUp(copied)
	ExpectObjects(t, to, "data/", 0)
}

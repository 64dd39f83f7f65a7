package txn

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestABackupIsOneSnapshotAndAStoreOfItsOwn(t *testing.T) {
	store, bucket, back := objecttest.NewStore(t), objecttest.NewBucket(t, nil).Open(), objecttest.NewStore(t)
	live := open(t, store)
	check(commit(live, create("t"), insert("t", 0, 0, 0, 0), truncate("t"), insert("t", 1, 2, 3, 4), insert("t", 5), view("v", "t")))
	securing := begin(live)
	check(cmp.Or(store.Put(ctx, "secrets/cluster", []byte("keys")), securing.SetPassword(ctx, access.Founder, []byte("verifier")), securing.Commit(ctx)))
	var left int64
	number := must(Backup(ctx, store, bucket, func(done, total int64) {
		left = total - done
		check(commit(live, insert("t", 6, 6, 6, 6)))
	}))
	must(Backup(ctx, bucket, back, func(int64, int64) {}))

	copied := open(t, back)
	check(commit(copied, insert("t", 7), create("u")))
	expect(t, begin(copied), "t 1:[1 2 3 4] 2:[5 7] u v")
	data, secrets := must(back.List(ctx, "data/", "")), must(back.List(ctx, "secrets/", ""))
	if number != 4 || left != 0 || len(data) != 2 || len(secrets) != 1 || copied.StoreID() == live.StoreID() {
		t.Errorf("the copy of commit %d has %v and %v, with %d bytes left", number, data, secrets, left)
	}
	for _, pair := range [][2]object.Store{{store, back}, {store, store}, {objecttest.NewStore(t), objecttest.NewStore(t)}} {
		if _, err := Backup(ctx, pair[0], pair[1], nil); err == nil {
			t.Error("a backup from nothing, or over a store, succeeded")
		}
	}
}

func TestABackupReportsDamageAndCanBeRunAgain(t *testing.T) {
	store, to := objecttest.NewStore(t), objecttest.NewStore(t)
	check(commit(open(t, store), create("t"), insert("t", 1, 2, 3, 4)))
	for _, o := range must(store.List(ctx, "data/", "")) {
		good := must(store.Get(ctx, o.Name))
		bad := slices.Clone(good)
		bad[8] ^= 1
		check(store.Put(ctx, o.Name, bad))
		_, err := Backup(ctx, store, to, func(int64, int64) {})
		if expectCode(t, err, sqlerr.DataCorrupted); !strings.Contains(err.Error(), o.Name) {
			t.Errorf("%q does not name %s", err, o.Name)
		}
		check(store.Put(ctx, o.Name, good))
	}
	must(Backup(ctx, store, to, func(int64, int64) {}))
	expect(t, begin(open(t, to)), "t 0:[1 2 3 4]")
}

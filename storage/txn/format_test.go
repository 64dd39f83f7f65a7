package txn_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func expectFormats(t *testing.T, store object.Store, want map[string]string) {
	t.Helper()
	for prefix, formats := range want {
		if got := FormatsIn(store, prefix); got != formats {
			t.Errorf("%s is in the formats %q, want %q", prefix, got, formats)
		}
	}
}

func TestANewStoreIsInTheNewestFormat(t *testing.T) {
	store := objecttest.NewStore(t)
	Check(Begin(Open(t, store)).RequireFormat(2, "this"))
	expectFormats(t, store, map[string]string{"shoal-store": "2", "log/": "2"})
}

func TestTheFormatRisesOnceNoOlderProcessHasALease(t *testing.T) {
	root := t.TempDir()
	store := InFormat1(Must(object.OpenDir(root)))
	LeaseOfRelease1(store, "leases/STOPPED", "north")
	LeaseOfRelease1(store, "leases/KILLED", "south")
	m, other := Open(t, store), Open(t, store)
	expectWaiting := func(holders string) {
		t.Helper()
		Check(m.UpgradeFormat(Ctx))
		err := Begin(m).RequireFormat(2, "a novelty")
		ExpectCode(t, err, sqlerr.ObjectNotInPrerequisiteState)
		if refusal := sqlerr.From(err); !strings.HasPrefix(refusal.Message, "a novelty needs") || !strings.HasSuffix(refusal.Detail, holders) {
			t.Errorf("the error is %+v", refusal)
		}
	}
	Check(cmp.Or(other.RenewLease(Ctx), Commit(m, Create("t"), Insert("t", 1)), m.Checkpoint(Ctx)))
	expectWaiting(": north, south.")
	Check(store.Delete(Ctx, "leases/STOPPED"))
	expectWaiting(": south.")
	expectFormats(t, store, map[string]string{"shoal-store": "1", "log/": "1", "checkpoints/": "1", "leases/": "1"})

	earlier := Begin(other)
	Check(Insert("t", 2)(earlier))
	Check(os.Chtimes(filepath.Join(root, "leases/KILLED"), time.Time{}, time.Now().Add(-time.Hour)))
	Check(cmp.Or(m.UpgradeFormat(Ctx), Begin(other).RequireFormat(2, "a novelty")))
	ExpectCode(t, earlier.RequireFormat(2, "a novelty"), sqlerr.ObjectNotInPrerequisiteState)
	Check(cmp.Or(earlier.Commit(Ctx), m.Checkpoint(Ctx)))
	expectFormats(t, store, map[string]string{"shoal-store": "2", "log/": "1 2", "checkpoints/": "1 2"})

	restarted := Open(t, store)
	Expect(t, Begin(restarted), "t 0:[1 2]")
	if restarted.Format() != 2 || restarted.StoreID() != m.StoreID() {
		t.Errorf("it restarted in format %d, as %s", restarted.Format(), restarted.StoreID())
	}
}

func TestABackupKeepsTheFormatOfBothStores(t *testing.T) {
	for want, from := range map[int]object.Store{1: InFormat1(objecttest.NewStore(t)), 2: objecttest.NewStore(t)} {
		to := objecttest.NewStore(t)
		Check(Commit(Open(t, from), Create("t")))
		Must(backup.Copy(Ctx, from, to, func(_, _ int64) {}))
		for _, store := range []object.Store{from, to} {
			if got := Open(t, store).Format(); got != want {
				t.Errorf("the format is %d, want %d", got, want)
			}
			expectFormats(t, store, map[string]string{"shoal-store": fmt.Sprint(want), "log/": fmt.Sprint(want)})
		}
	}
}

func TestFormat1NeverNamesARoleForMonitoring(t *testing.T) {
	store := InFormat1(objecttest.NewStore(t))
	m := Open(t, store)
	member := func() *access.Role {
		return &access.Role{Name: "ops", Attributes: access.Attributes{MemberOf: []access.Membership{{Role: access.Monitor, Grantor: access.BootstrapSuperuser}}}}
	}
	tx := Begin(m)
	ExpectCode(t, tx.PutRole(Ctx, member()), sqlerr.ObjectNotInPrerequisiteState)
	ExpectCode(t, tx.Secure(tx.DatabaseID(), access.Rights{Owner: access.SignalBackend}), sqlerr.ObjectNotInPrerequisiteState)
	tx.Rollback()
	Check(cmp.Or(Commit(m, Create("t")), m.Checkpoint(Ctx)))
	if checkpoint := string(Must(store.Get(Ctx, Must(store.List(Ctx, "checkpoints/", ""))[0].Name))); strings.Contains(checkpoint, "pg_monitor") {
		t.Errorf("the checkpoint is %s", checkpoint)
	}
	Check(m.UpgradeFormat(Ctx))
	tx = Begin(m)
	Check(cmp.Or(tx.PutRole(Ctx, member()), tx.Commit(Ctx)))
}

package state_test

import (
	"encoding/json"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// A record or a checkpoint that decodes, whatever it says, is taken or refused as damaged.
func FuzzRecordsAndCheckpoints(f *testing.F) {
	m := Must(txn.Open(Ctx, objecttest.NewStore(f)))
	defer m.Close()
	var before []*state.Snapshot
	for _, act := range []Action{Create("t"), Insert("t", 1, 2), Insert("t", 3), Remove("t", Among(2)), View("v", "t"), Truncate("t"), Drop("t", true)} {
		Check(Commit(m, act))
		head := m.Head()
		f.Add(uint8(len(before)), Must(json.Marshal(Logged(m.Store(), head.Number))))
		f.Add(uint8(0), Must(json.Marshal(head.Checkpoint())))
		before = append(before, Must(m.SnapshotAt(Ctx, head.Number-1)))
	}
	f.Fuzz(func(t *testing.T, step uint8, content []byte) {
		judge := func(_ *state.Snapshot, err error) {
			if err != nil && !sqlerr.Is(err, sqlerr.DataCorrupted) && !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
				t.Fatal(err)
			}
		}
		if r := new(state.Record); json.Unmarshal(content, r) == nil {
			judge(before[int(step)%len(before)].After(r))
		}
		if c := new(state.Checkpoint); json.Unmarshal(content, c) == nil {
			judge(c.Load())
		}
	})
}

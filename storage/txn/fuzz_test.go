package txn

import (
	"encoding/json"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

// A record or a checkpoint that decodes, whatever it says, is taken or refused as damaged.
func FuzzRecordsAndCheckpoints(f *testing.F) {
	m := must(Open(ctx, objecttest.NewStore(f)))
	defer m.Close()
	var before []*snapshot
	for _, act := range []action{create("t"), insert("t", 1, 2), insert("t", 3), remove("t", among(2)), view("v", "t"), truncate("t"), drop("t", true)} {
		check(commit(m, act))
		head := m.head.Load()
		f.Add(uint8(len(before)), must(json.Marshal(must(m.log.Read(ctx, head.number)))))
		f.Add(uint8(0), must(json.Marshal(head.checkpoint())))
		before = append(before, must(m.replayTo(ctx, emptySnapshot(), head.number-1)))
	}
	f.Fuzz(func(t *testing.T, step uint8, content []byte) {
		judge := func(_ *snapshot, err error) {
			if err != nil && !sqlerr.Is(err, sqlerr.DataCorrupted) && !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
				t.Fatal(err)
			}
		}
		if r := new(record); json.Unmarshal(content, r) == nil {
			judge(before[int(step)%len(before)].after(r))
		}
		if c := new(checkpoint); json.Unmarshal(content, c) == nil {
			judge(c.snapshot())
		}
	})
}

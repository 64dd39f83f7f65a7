package txn_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func TestThePastCanBeListedAndRead(t *testing.T) {
	m, env := Open(t, objecttest.NewStore(t)), function.NewEnv(Ctx)
	Check(cmp.Or(Commit(m, Create("t"), Insert("t", 1), Insert("t", 2)), Commit(m, Truncate("t"), Insert("t", 3)), Commit(m, Drop("t", false))))
	now := Begin(m)
	var commits []txn.Commit
	Check(now.Commits(Ctx, func(c txn.Commit) { commits = append(commits, c) }))
	history := []struct{ summary, state string }{
		{"create table t; insert into table t (2 rows)", "t 0:[1 2]"},
		{"truncate table t; insert into table t (1 row)", "t 1:[3]"},
		{"drop table t", ""},
	}
	if len(commits) != len(history) {
		t.Fatalf("the commits are %v", commits)
	}
	for i, c := range slices.Backward(commits) {
		if c.Summary != history[i].summary || c.User != "ada" {
			t.Errorf("commit %d is %+v", i, c)
		}
		Expect(t, Must(now.At(env, fmt.Sprint(c.Number))), history[i].state)
		Expect(t, Must(now.At(env, c.Time.Format(time.RFC3339Nano))), history[i].state)
		Expect(t, Must(now.At(env, c.Time.Add(-time.Microsecond).Format(time.RFC3339Nano))), history[(i+2)%3].state)
	}

	past := Must(now.At(env, fmt.Sprint(commits[0].Number)))
	Check(past.Refresh(Ctx))
	ExpectCode(t, Insert("t", 4)(past), sqlerr.ReadOnlySQLTransaction)
	for moment, code := range map[string]sqlerr.Code{"99": sqlerr.InvalidParameterValue, "soon": sqlerr.InvalidParameterValue, "2001-02-03": sqlerr.SnapshotTooOld} {
		_, err := now.At(env, moment)
		ExpectCode(t, err, code)
	}
}

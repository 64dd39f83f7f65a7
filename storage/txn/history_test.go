package txn

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestThePastCanBeListedAndRead(t *testing.T) {
	m, env := open(t, objecttest.NewStore(t)), function.NewEnv(ctx)
	check(cmp.Or(commit(m, create("t"), insert("t", 1), insert("t", 2)), commit(m, truncate("t"), insert("t", 3)), commit(m, drop("t", false))))
	now := begin(m)
	var commits []Commit
	check(now.Commits(ctx, func(c Commit) { commits = append(commits, c) }))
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
		expect(t, must(now.At(env, fmt.Sprint(c.Number))), history[i].state)
		expect(t, must(now.At(env, c.Time.Format(time.RFC3339Nano))), history[i].state)
		expect(t, must(now.At(env, c.Time.Add(-time.Microsecond).Format(time.RFC3339Nano))), history[(i+2)%3].state)
	}

	past := must(now.At(env, fmt.Sprint(commits[0].Number)))
	check(past.Refresh(ctx))
	expectCode(t, insert("t", 4)(past), sqlerr.ReadOnlySQLTransaction)
	for moment, code := range map[string]sqlerr.Code{"99": sqlerr.InvalidParameterValue, "soon": sqlerr.InvalidParameterValue, "2001-02-03": sqlerr.SnapshotTooOld} {
		_, err := now.At(env, moment)
		expectCode(t, err, code)
	}
}

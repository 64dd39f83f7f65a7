package syscat

import (
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/txn"
)

type commitRow struct {
	txn.Commit
	// overseen is false for another user's. Its number and time are still shown, for snapshot_at.
	overseen bool
}

func overseen(r commitRow) bool { return r.overseen }

var commitColumns = []column[commitRow]{
	bigint("number", func(r commitRow) int64 { return int64(r.Number) }),
	instant("committed_at", func(r commitRow) time.Time { return r.Time }),
	text("user_name", func(r commitRow) string { return r.User }).when(overseen),
	text("summary", func(r commitRow) string { return r.Summary }).when(overseen),
}

func commitsTable(_ *Schema, scope Scope) *catalog.Virtual {
	return virtual(commitColumns, func(add func(commitRow)) error {
		return scope.Txn.Commits(scope.Context, func(c txn.Commit) {
			user := scope.Actor.RoleNamed(c.User)
			add(commitRow{c, scope.Actor.IsSuperuser() || user != nil && scope.Actor.Monitors(user.ID)})
		})
	})
}

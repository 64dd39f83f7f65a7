package syscat

import (
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/txn"
)

var commitColumns = []column[txn.Commit]{
	bigint("number", func(c txn.Commit) int64 { return int64(c.Number) }),
	instant("committed_at", func(c txn.Commit) time.Time { return c.Time }),
	text("user_name", func(c txn.Commit) string { return c.User }),
	text("summary", func(c txn.Commit) string { return c.Summary }),
}

func commitsTable(_ *Schema, scope Scope) *catalog.Virtual {
	return virtual(commitColumns, func(add func(txn.Commit)) error { return scope.Txn.Commits(scope.Context, add) })
}

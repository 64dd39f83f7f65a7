package follow_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/follow/mirror"
	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/txn/txntest"
)

type target struct{ *engine.Applier }

func (t target) Exec(sql string) (int64, error)              { return t.Run(sql) }
func (t target) Adopt(name catalog.Name) (catalog.ID, error) { return t.Applier.Adopt(name, 0) }

// catalogOf returns one of a table of integers, at a position. Each column is its number, its name, and any value of the older rows.
func catalogOf(position catalog.LSN, file uint32, columns string) *source.Catalog {
	table := source.Object{Kind: source.Table, OID: 20000, Schema: "public", Name: "t", File: file}
	for column := range strings.SplitSeq(columns, ", ") {
		words := strings.Fields(column)
		c := source.Column{Number: txntest.Must(strconv.Atoi(words[0])), Name: words[1], Type: "integer", TypeOID: 23, Modifier: -1, Version: words[1]}
		if len(words) > 2 {
			c.Missing = &words[2]
		}
		table.Columns, table.LastColumn = append(table.Columns, c), c.Number
	}
	return &source.Catalog{Version: source.Version{Position: position}, Objects: []source.Object{table}}
}

// The table starts as "1 a, 2 b", with the row (1, 2).
func TestWhatAMirrorAltersAndWhatItCopiesAgain(t *testing.T) {
	t.Parallel()
	node := startNode(t, server.Config{})
	dial(t, node.URL()).Run(unconnected + ")")
	for _, c := range []struct {
		file    uint32
		columns string
		// row is a condition on the row, or empty if the table must be copied again. fit has the columns of an older change with two values.
		row, fit string
	}{
		{1, "1 b, 2 a", "b = 1 AND a = 2", "[1 2]"},
		{1, "1 a, 2 b, 3 c 7, 4 d", "(a, b, c) = (1, 2, 7) AND d IS NULL", "[1 2]"},
		{1, "2 a", "t::text = '(2)'", "[1 2]"},
		{2, "1 a, 2 b", "a = 1", "[1 2]"},
		{2, "1 a, 2 altered", "", ""},
		{1, "1 a, 3 b", "", ""},
		{1, "1 a, 2 b, 4 c", "", ""},
	} {
		applier := target{txntest.Must(node.Engine().ConnectApplier(t.Context(), node.Engine().Transactions.Head().Subscriptions()[0], nil))}
		m := txntest.Must(mirror.Load(nil))
		txntest.Must(m.Follow(applier, catalogOf(10, 1, "1 a, 2 b"), false))
		txntest.Must(applier.Exec("INSERT INTO t VALUES (1, 2)"))
		m.SetCopied(m.Table(20000), 10)
		m = txntest.Must(mirror.Load(txntest.Must(m.TakeChanges(nil))))
		txntest.Must(m.Follow(applier, catalogOf(20, c.file, c.columns), false))
		numbers, _ := m.Table(20000).Fit([]uint32{23, 23}, []int32{-1, -1}, 15)
		if copied := len(m.Uncopied()) > 0; copied != (c.row == "") {
			t.Errorf("%s: to be copied again: %t", c.columns, copied)
		} else if !copied && (txntest.Must(applier.Exec("SELECT 1 FROM t WHERE "+c.row)) != 1 || fmt.Sprint(numbers) != c.fit) {
			t.Errorf("%s: no row has %s, or a change has the columns %v", c.columns, c.row, numbers)
		}
		applier.Close()
	}
}

// Rows that the source has since mended would break it, so the applier must hear that the stream has to catch up first.
func TestANewConstraintIsAChange(t *testing.T) {
	t.Parallel()
	node := startNode(t, server.Config{})
	dial(t, node.URL()).Run(unconnected + ")")
	applier := target{txntest.Must(node.Engine().ConnectApplier(t.Context(), node.Engine().Transactions.Head().Subscriptions()[0], nil))}
	defer applier.Close()
	m := txntest.Must(mirror.Load(nil))
	for i, c := range []struct{ notNull, keyed, changed bool }{{false, false, true}, {false, false, false}, {true, false, true}, {true, true, true}, {true, true, false}} {
		now := catalogOf(catalog.LSN(10+i), 1, "1 a")
		now.Objects[0].Columns[0].NotNull = c.notNull
		if c.keyed {
			now.Objects[0].Keys = []source.Key{{OID: 20001, Name: "k", Definition: "UNIQUE (a)"}}
		}
		if changed := txntest.Must(m.Follow(applier, now, false)); changed != c.changed {
			t.Errorf("catalog %d: changed is %t", i, changed)
		}
		check(t, m.Constrain(applier))
	}
}

func TestAConnectionStringTakesItsPasswordAlong(t *testing.T) {
	const password = `a b&c='\+%`
	for _, given := range []string{"postgres://app@127.0.0.1/shop", "postgres://app@127.0.0.1/shop?sslmode=disable", "host=127.0.0.1 user=app dbname=shop"} {
		t.Setenv("PGPASSWORD", password)
		complete := txntest.Must(source.Complete(given))
		t.Setenv("PGPASSWORD", "")
		if config := txntest.Must(pgconn.ParseConfig(complete)); config.Password != password || config.Database != "shop" || config.Host != "127.0.0.1" {
			t.Errorf("%s became %s", given, complete)
		}
		if shown := txntest.Must(source.Redact(complete)); strings.Contains(shown, "password") || !strings.Contains(shown, "dbname=shop user=app") {
			t.Errorf("%s is shown as %s", given, shown)
		}
	}
}

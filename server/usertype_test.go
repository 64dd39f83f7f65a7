package server_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestANewConstraintOfADomainRacesWithWrites(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	owner, writer := connect(t, a.URL()), connect(t, b.URL())
	owner.expect("CREATE DOMAIN n AS int; CREATE TYPE pair AS (x n, y n)", "")
	owner.expect("BEGIN; ALTER DOMAIN n ADD CHECK (VALUE > 0)", "")
	writer.expect("CREATE TABLE t AS SELECT ROW(1, -1)::pair AS p", "")
	owner.expect("COMMIT", "40001")
	owner.expect("ALTER DOMAIN n ADD CHECK (VALUE > 0)", "23514")
	owner.expect("ALTER DOMAIN n ADD CHECK (VALUE <> 0)", "")
	writer.expect("INSERT INTO t VALUES ('(1,0)')", "23514")
}

func TestAnAttributeKeepsItsTypeWhileItMayBeStored(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	owner, other := connect(t, a.URL()), connect(t, b.URL())
	other.expect("CREATE TYPE pair AS (x int, y int); CREATE TEMP TABLE scratch (p pair)", "")
	owner.expect("ALTER TYPE pair ALTER ATTRIBUTE x TYPE text", "0A000")
	other.expect("DROP TABLE scratch; CREATE TABLE t AS SELECT ROW(1, 2)::pair AS p", "")
	restore := "RESTORE TABLE t TO '" + other.ask("SELECT max(number) FROM system.commits") + "'"
	owner.expect("DROP TABLE t; ALTER TYPE pair ALTER ATTRIBUTE x TYPE text", "")
	owner.expect(restore, "55000")
	owner.expect("DROP TYPE pair", "")
	owner.expect(restore, "")
	other.expect("SELECT (p).x + (p).y FROM t", "3")
}

func TestCompositesAndDomainsInTheBinaryProtocol(t *testing.T) {
	a, _ := startPair(t, t.TempDir())
	c := connect(t, a.URL())
	c.expect("CREATE DOMAIN positive AS int CHECK (VALUE > 0); CREATE TYPE item AS (n positive, s text)", "")
	positive, _ := strconv.Atoi(c.ask("SELECT 'positive'::regtype::oid"))
	echo := func(words ...int) (sent []byte, result *pgconn.Result) {
		for _, word := range words {
			sent = binary.BigEndian.AppendUint32(sent, uint32(word))
		}
		return sent, c.PgConn().ExecParams(t.Context(), "SELECT $1::item", [][]byte{sent}, nil, []int16{1}, []int16{1}).Read()
	}
	const text, date, null = 25, 1082, -1
	if sent, result := echo(2, positive, 4, 7, text, null); result.Err != nil || !bytes.Equal(result.Rows[0][0], sent) {
		t.Errorf("sent %q, and got %+v", sent, result)
	}
	for _, wrong := range []struct {
		code  string
		words []int
	}{
		{"23514", []int{2, positive, 4, 0, text, null}},
		{"42804", []int{1, positive, 4, 7}},
		{"42804", []int{2, positive, 4, 7, date, null}},
		{"08P01", []int{2, positive, 40, 7}},
	} {
		_, result := echo(wrong.words...)
		if failure, is := errors.AsType[*pgconn.PgError](result.Err); !is || failure.Code != wrong.code {
			t.Errorf("%v gave %v, not %s", wrong.words, result.Err, wrong.code)
		}
	}
}

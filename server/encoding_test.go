package server_test

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

func TestTextIsConvertedForTheClient(t *testing.T) {
	url := start(t, server.Config{}).URL()
	plain, latin := connect(t, url), connect(t, url+"?client_encoding=latin1")
	conn := latin.PgConn()
	must(conn.Exec(t.Context(), "CREATE TABLE t (\"n\xe9\" text); INSERT INTO t VALUES ('\xe0')").ReadAll())
	for format := range int16(2) {
		result := conn.ExecParams(t.Context(), "INSERT INTO t VALUES ($1) RETURNING *, '\\xc3a9'::bytea", [][]byte{{0xe7}}, nil, []int16{format}, []int16{format, 1}).Read()
		if result.Err != nil || result.FieldDescriptions[0].Name != "n\xe9" || string(result.Rows[0][0]) != "\xe7" || string(result.Rows[0][1]) != "\xc3\xa9" {
			t.Errorf("format %d gave %+v", format, result)
		}
	}
	must(conn.CopyFrom(t.Context(), strings.NewReader("\xff\n"), "COPY t FROM STDIN"))
	plain.expect(`SELECT string_agg("né", '' ORDER BY "né") FROM t`, "àççÿ")
	var copied strings.Builder
	must(conn.CopyTo(t.Context(), &copied, "COPY (SELECT * FROM t ORDER BY 1 LIMIT 1) TO STDOUT"))
	if copied.String() != "\xe0\n" {
		t.Errorf("COPY gave %q", copied.String())
	}
	latin.expect("SELECT chr(8364)", "22P05")
	if _, err := conn.Exec(t.Context(), "SELECT ('\xe9' || chr(8364))::int").ReadAll(); err == nil || !strings.Contains(err.Error(), "\"\xe9?\"") {
		t.Errorf("the error is %q", err)
	}
}

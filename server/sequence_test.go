package server_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/shoaldb/shoal/server"
)

// BenchmarkIdentity loads a million rows whose id is drawn from a sequence, beside as many whose id is a constant.
func BenchmarkIdentity(b *testing.B) {
	const rows = 1_000_000
	var input []byte
	for n := range rows {
		input = fmt.Appendf(input, "%d\tname %d\n", n, n%1000)
	}
	c := connect(b, start(b, server.Config{MemoryLimit: 1 << 30}).URL())
	for _, id := range [][2]string{{"constant", "DEFAULT 0"}, {"drawn", "GENERATED ALWAYS AS IDENTITY"}} {
		c.expect(fmt.Sprintf("CREATE TABLE %s (id bigint %s, n int, s text) WITH (auto_compact = false)", id[0], id[1]), "")
		b.Run("copy/"+id[0], func(b *testing.B) {
			for b.Loop() {
				must(c.PgConn().CopyFrom(b.Context(), bytes.NewReader(input), "COPY "+id[0]+" (n, s) FROM STDIN"))
			}
		})
		b.Run("insert/"+id[0], func(b *testing.B) {
			for b.Loop() {
				must(c.Exec(b.Context(), fmt.Sprintf("INSERT INTO %s (n) SELECT generate_series(1, %d)", id[0], rows)))
			}
		})
	}
}

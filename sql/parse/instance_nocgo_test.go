//go:build !cgo

package parse

import (
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func TestAnInstanceThatTrapsIsNotUsedAgain(t *testing.T) {
	for range cap(idle) + 1 {
		in, err := newInstance()
		if err != nil {
			t.Fatal(err)
		}
		in.grammar.ExportedGlobal("__stack_pointer").(interface{ Set(uint64) }).Set(0)
		if _, err := in.run(stage{"pg_query_scan", "pg_query_free_scan_result"}, "SELECT 1"); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
			t.Errorf("without a stack: %v", err)
		}
		release(in)
	}
	for range cap(idle) + 1 {
		if statements, err := Split("SELECT 1"); err != nil || len(statements) != 1 {
			t.Errorf("afterwards: %v, %v", statements, err)
		}
	}
}

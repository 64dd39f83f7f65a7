package main

import (
	"strings"
	"testing"
)

func TestAnswerAdmitsExactlyTheRightResults(t *testing.T) {
	duck, err := openDuck(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	defer duck.Close()
	const from = " FROM (VALUES (1, 'a'), (2, 'b'), (2, 'c'), (2, 'c'), (3, 'd'), (3, NULL)) t(k, v)"
	tests := []struct {
		query        string
		right, wrong []string
	}{
		{"SELECT v" + from + " WHERE k < 3", []string{"c a c b"}, []string{"a b b c", "a b c", "a b c c d"}},
		{"SELECT v" + from + " ORDER BY k", []string{"a c b c NULL d", "a b c c d NULL"}, []string{"b a c c d NULL", "a b c d c NULL"}},
		{"SELECT v" + from + " ORDER BY k LIMIT 2", []string{"a b", "a c"}, []string{"a d", "b c"}},
		{"SELECT v" + from + " ORDER BY k - k LIMIT 1", []string{"a", "NULL"}, []string{"e"}},
		{"SELECT row_number() OVER (ORDER BY k)" + from + " WHERE k = 3", []string{"2 1"}, []string{"1 1"}},
		{"SELECT avg(k)" + from, []string{"2.1666666666666667"}, []string{"2.16666666", "NULL"}},
		{"SELECT round(23 * 1.00 / 40, 2)", []string{"0.58"}, []string{"0.57"}},
		{"SELECT round(5 * 1.00 / 2)", []string{"3"}, []string{"2"}},
		{"SELECT 1234567890123.450", []string{"1234567890123.45"}, []string{"1234567890123.451"}},
	}
	for _, test := range tests {
		want, err := expect(t.Context(), duck, test.query)
		if err != nil {
			t.Fatalf("%s: %v", test.query, err)
		}
		for _, result := range test.right {
			if err := want.check(column(result)); err != nil {
				t.Errorf("%s: refused %s: %v", test.query, result, err)
			}
		}
		for _, result := range test.wrong {
			if want.check(column(result)) == nil {
				t.Errorf("%s: admitted %s", test.query, result)
			}
		}
	}
}

func column(values string) (rows []row) {
	for value := range strings.FieldsSeq(values) {
		rows = append(rows, row{{text: value, null: value == "NULL"}})
	}
	return rows
}

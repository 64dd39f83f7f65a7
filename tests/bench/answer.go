package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// answer is every result that a query may rightly give.
type answer struct {
	count int
	// ties are the runs of rows that ORDER BY does not tell apart. They come in
	// order, their rows in any. A LIMIT may keep any part of the last run.
	ties [][]row
}

// check explains how got is not one of the right results.
func (a answer) check(got []row) error {
	if len(got) != a.count {
		return fmt.Errorf("%d rows, want %d", len(got), a.count)
	}
	at := 0
	for _, tie := range a.ties {
		unused := slices.Clone(tie)
		for ; len(unused) > 0 && at < len(got); at++ {
			i := slices.IndexFunc(unused, func(want row) bool { return want.admits(got[at]) })
			if i < 0 {
				return fmt.Errorf("row %d is\n\t%v\nwant (one of %d)\n\t%v", at+1, got[at], len(unused), unused[0])
			}
			unused[0], unused[i] = unused[i], unused[0]
			unused = unused[1:]
		}
	}
	return nil
}

// expect asks DuckDB for a query's answer. To learn the ties without understanding
// the sort keys, it breaks them by every column, once ascending and once descending:
// a tie is then a run of rows that one result has in the reverse of the other's order.
func expect(ctx context.Context, duck *duckDB, text string) (answer, error) {
	// DuckDB divides decimals as doubles, where 23/40 falls short of 0.575 and would round down.
	text = roundCall.ReplaceAllString(text, "round_as_if_exact(")
	plain, err := duck.rows(ctx, text)
	if err != nil || len(plain) == 0 {
		return answer{}, err
	}
	const growth = 8
	for limit := 2 * len(plain); ; limit *= growth {
		up, err := duck.rows(ctx, breakTies(text, len(plain[0]), "ASC", limit))
		if err != nil {
			return answer{}, err
		}
		down, err := duck.rows(ctx, breakTies(text, len(plain[0]), "DESC", limit))
		if err != nil {
			return answer{}, err
		}
		if ties, complete := findTies(up, down, len(plain)); complete {
			return answer{len(plain), ties}, nil
		}
		if len(up) < limit {
			return answer{}, fmt.Errorf("DuckDB's rows differ from one run to the next")
		}
	}
}

// findTies cuts up into ties until they cover count rows.
func findTies(up, down []row, count int) (ties [][]row, complete bool) {
	for start, end := 0, 1; start < count; end++ {
		if end > min(len(up), len(down)) {
			return nil, false
		}
		if isReverse(up[start:end], down[start:end]) {
			ties, start = append(ties, up[start:end]), end
		}
	}
	return ties, true
}

func isReverse(a, b []row) bool {
	for i := range a {
		if !a[i].admits(b[len(b)-1-i]) {
			return false
		}
	}
	return true
}

var (
	finalLimit = regexp.MustCompile(`(?i)\sLIMIT\s+\d+\s*$`)
	roundCall  = regexp.MustCompile(`(?i)\bround\(`)
	orderBy    = regexp.MustCompile(`(?i)\bORDER\s+BY\b`)
)

// breakTies extends the outermost ORDER BY with every column, and replaces the LIMIT.
func breakTies(text string, columns int, direction string, limit int) string {
	text = finalLimit.ReplaceAllString(text, "")
	joiner := "\nORDER BY "
	for _, at := range orderBy.FindAllStringIndex(text, -1) {
		if rest := text[at[0]:]; strings.Count(rest, "(") == strings.Count(rest, ")") {
			joiner = "\n, "
		}
	}
	keys := make([]string, columns)
	for i := range keys {
		keys[i] = strconv.Itoa(i+1) + " " + direction
	}
	return fmt.Sprintf("%s%s%s LIMIT %d", text, joiner, strings.Join(keys, ", "), limit)
}

package main

import (
	"context"
	_ "embed"
	"strconv"
	"strings"
)

// The forum workload is what TPC-H is not: its keys follow Zipf's law, some are mostly null, and its columns are correlated.
const membersPerScale = 100_000

var (
	//go:embed forum/generate.sql
	forumGenerator string
	//go:embed forum/queries.sql
	forumQueryFile string
)

func generateForum(scale float64) string {
	return strings.ReplaceAll(forumGenerator, "$members", strconv.Itoa(int(scale*membersPerScale)))
}

func forumQueries(context.Context, *duckDB) ([]query, error) {
	return splitQueries(forumQueryFile), nil
}

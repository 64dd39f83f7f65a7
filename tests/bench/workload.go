package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// workload is a schema with its data and queries.
type workload struct {
	// generate returns the statements that create and fill the tables in DuckDB.
	generate func(scale float64) string
	queries  func(ctx context.Context, duck *duckDB) ([]query, error)
}

type query struct {
	number int
	text   string
}

var workloads = map[string]workload{
	"events": {generate: generateEvents, queries: eventsQueries},
	"forum":  {generate: generateForum, queries: forumQueries},
	"tpch": {
		generate: func(scale float64) string { return fmt.Sprintf("CALL dbgen(sf = %g)", scale) },
		queries:  builtInQueries("tpch_queries"),
	},
	"tpcds": {
		generate: func(scale float64) string { return fmt.Sprintf("CALL dsdgen(sf = %g)", scale) },
		queries:  builtInQueries("tpcds_queries"),
	},
}

func names[T any](named map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(named)), ", ")
}

func builtInQueries(function string) func(context.Context, *duckDB) ([]query, error) {
	return func(ctx context.Context, duck *duckDB) ([]query, error) {
		rows, err := duck.rows(ctx, "SELECT query FROM "+function+"() ORDER BY query_nr")
		var queries []query
		for i, r := range rows {
			queries = append(queries, query{i + 1, r[0].text})
		}
		return queries, err
	}
}

func queriesIn(path string) func(context.Context, *duckDB) ([]query, error) {
	return func(context.Context, *duckDB) ([]query, error) {
		text, err := os.ReadFile(path)
		return splitQueries(string(text)), err
	}
}

func splitQueries(script string) (queries []query) {
	for text := range strings.SplitSeq(strings.TrimSpace(script), ";\n\n") {
		queries = append(queries, query{len(queries) + 1, text})
	}
	return queries
}

// chooseQueries returns the queries that a list such as 1,6,18-22 names.
func (w workload) chooseQueries(ctx context.Context, duck *duckDB, list string) ([]query, error) {
	all, err := w.queries(ctx, duck)
	if err != nil || list == "none" {
		return nil, err
	}
	for i := range all {
		all[i].text = strings.Trim(all[i].text, "; \t\r\n")
	}
	if list == "" {
		return all, nil
	}
	var chosen []query
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if first < 1 || last < first || last > len(all) {
			return nil, fmt.Errorf("-q: %q is not within 1-%d", item, len(all))
		}
		chosen = append(chosen, all[first-1:last]...)
	}
	return chosen, nil
}

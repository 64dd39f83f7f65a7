package main

import (
	"context"
	_ "embed"
	"strconv"
	"strings"
)

// The events workload is one wide table of synthetic web traffic in time order:
// skewed users, long URLs and mostly empty search text.
const eventsPerScale = 10_000_000

var (
	//go:embed events/generate.sql
	eventsGenerator string
	//go:embed events/queries.sql
	eventsQueryFile string
)

func generateEvents(scale float64) string {
	return strings.ReplaceAll(eventsGenerator, "$rows", strconv.Itoa(int(scale*eventsPerScale)))
}

func eventsQueries(ctx context.Context, duck *duckDB) ([]query, error) {
	user, err := duck.rows(ctx, "SELECT min(user_id) FROM events")
	if err != nil {
		return nil, err
	}
	return splitQueries(strings.ReplaceAll(eventsQueryFile, "$user", user[0][0].text)), nil
}

package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/server"
)

// stop is one statement of the tour, and what it shows.
type stop struct{ caption, sql string }

func loadingStops(rows int) []stop {
	return []stop{
		{"The nodes found each other through the store.", `
SELECT name, state, sql_address, cores FROM system.nodes ORDER BY name`},
		{"Some stations, and trips between them.", `
CREATE TABLE stations AS
SELECT id, 'Pier ' || id AS name,
       CASE id % 4 WHEN 0 THEN 'Harbour' WHEN 1 THEN 'Old Town' WHEN 2 THEN 'Campus' ELSE 'Hills' END AS district
FROM generate_series(1, 200) AS s(id)`},
		{"", fmt.Sprintf(`
CREATE TABLE trips AS
SELECT id, date '2025-01-01' + (id * 365 / %[1]d)::int AS day,
       (1 + floor(200 * random() * random()))::int AS station_id,
       (2 + random() * 18)::numeric(6, 2) AS fare
FROM generate_series(0, %[1]d::bigint - 1) AS t(id)`, rows)},
	}
}

const revenueByDistrict = `
SELECT s.district, count(*) AS trips, sum(t.fare) AS revenue
FROM trips t JOIN stations s ON s.id = t.station_id
GROUP BY s.district ORDER BY revenue DESC`

var queryingStops = []stop{
	{"Another node sees those rows at once, and shares the query with its peers.", revenueByDistrict},
	{"This is what each node scanned for it.", `
SELECT node, sum(value) FILTER (WHERE metric = 'blocks_read') AS blocks,
       sum(value) FILTER (WHERE metric = 'rows_out') AS rows
FROM system.query_profile
WHERE query_id = last_query_id() AND operator = 'Scan' AND detail = 'trips'
GROUP BY node ORDER BY node`},
	{"And this was the plan.", "\nEXPLAIN" + revenueByDistrict},
	{"A running total over one week...", `
SELECT day, sum(fare) AS revenue, sum(sum(fare)) OVER (ORDER BY day) AS so_far
FROM trips WHERE day BETWEEN '2025-07-07' AND '2025-07-13'
GROUP BY day ORDER BY day`},
	{"...skips the other blocks by their bounds, with no index.", `
SELECT metric, sum(value) AS blocks FROM system.query_profile
WHERE query_id = last_query_id() AND metric IN ('blocks_read', 'blocks_pruned')
GROUP BY metric ORDER BY metric`},
}

// giveTour loads through one node and queries through another, as any client would.
func giveTour(ctx context.Context, out io.Writer, loader, reader *server.Node, rows int) error {
	if err := visit(ctx, out, loader, loadingStops(rows)); err != nil {
		return err
	}
	return visit(ctx, out, reader, queryingStops)
}

func visit(ctx context.Context, out io.Writer, node *server.Node, stops []stop) error {
	conn, err := pgconn.Connect(ctx, node.URL()+"?sslmode=disable")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, stop := range stops {
		if stop.caption != "" {
			fmt.Fprintf(out, "\n-- %s", stop.caption)
		}
		prompt := node.Name() + "=> "
		fmt.Fprintf(out, "\n%s%s;\n", prompt, strings.ReplaceAll(stop.sql[1:], "\n", "\n"+strings.Repeat(" ", len(prompt))))
		start := time.Now()
		results, err := conn.Exec(ctx, stop.sql).ReadAll()
		if err != nil {
			return err
		}
		printResult(out, results[0], time.Since(start))
	}
	return nil
}

func printResult(out io.Writer, result *pgconn.Result, elapsed time.Duration) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	printRow := func(cell func(column int) string) {
		for column := range result.FieldDescriptions {
			fmt.Fprint(table, "\t", cell(column))
		}
		fmt.Fprintln(table)
	}
	if len(result.Rows) > 0 {
		printRow(func(column int) string { return result.FieldDescriptions[column].Name })
	}
	for _, row := range result.Rows {
		printRow(func(column int) string { return string(row[column]) })
	}
	fmt.Fprintf(table, "(%s, %s)\n", result.CommandTag, elapsed.Round(100*time.Microsecond))
	table.Flush()
}

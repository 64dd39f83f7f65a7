package main

import (
	"context"
	"fmt"
	"reflect"
)

const routinesSetUp = `
DROP SCHEMA IF EXISTS bench_routines CASCADE; CREATE SCHEMA bench_routines; SET search_path = bench_routines;
CREATE TABLE t AS SELECT g AS n, (g % 5000 * 0.01)::numeric(9, 2) AS price, 'item number ' || g AS label FROM generate_series(1, 1000000) g;
CREATE FUNCTION inlined(n int) RETURNS int IMMUTABLE RETURN n % 7 + 1;
CREATE FUNCTION one_line(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN n % 7 + 1; END $$;
CREATE FUNCTION digits(n int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE total int := 0;
BEGIN
	WHILE n > 0 LOOP total := total + n % 10; n := n / 10; END LOOP;
	RETURN total;
END $$;
CREATE FUNCTION discounted(price numeric, n int) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE rate numeric := 0.05;
BEGIN
	IF price > 40 THEN rate := 0.2; ELSIF n % 2 = 0 THEN rate := 0.1; END IF;
	RETURN round(price * (1 - rate), 2);
END $$;
CREATE FUNCTION shouted(label text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE word text := upper(split_part(label, ' ', 1));
BEGIN
	IF label LIKE '%7' THEN word := word || '!'; END IF;
	RETURN length(word || substr(label, 12));
END $$;
CREATE FUNCTION calling(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN one_line(n) + one_line(n + 1); END $$;
CREATE FUNCTION in_session(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
	IF n < 0 THEN RAISE NOTICE 'negative'; END IF;
	RETURN n % 7 + 1;
END $$`

var routineCalls = []string{"inlined(n)", "one_line(n)", "digits(n)", "discounted(price, n)", "shouted(label)", "calling(n)", "in_session(n)"}

// runRoutines times functions that are called on a million rows, beside PostgreSQL, after checking that the answers agree.
func (c *contest) runRoutines(ctx context.Context) error {
	var servers []*client
	for _, url := range []string{c.queryURL, c.routines} {
		server, err := connect(ctx, url, nil)
		if err != nil {
			return err
		}
		defer server.Close()
		if err := server.drain(ctx, routinesSetUp); err != nil {
			return err
		}
		servers = append(servers, server)
	}
	shoal, postgres := servers[0], servers[1]
	for _, call := range routineCalls {
		query := "SELECT sum(" + call + ")::text FROM t"
		ours, err := shoal.rows(ctx, query)
		if err != nil {
			return err
		}
		if theirs, err := postgres.rows(ctx, query); err != nil {
			return err
		} else if !reflect.DeepEqual(ours, theirs) {
			return fmt.Errorf("%s: Shoal gives %v, and PostgreSQL %v", call, ours, theirs)
		}
		times, err := c.interleave(c.timed(ctx, shoal, query), c.timed(ctx, postgres, query))
		if err != nil {
			return err
		}
		fmt.Printf("%-22s Shoal %5.0f ms, PostgreSQL %5.0f ms, ratio %.2f\n", call, times[0], times[1], times[0]/times[1])
	}
	return postgres.drain(ctx, "DROP SCHEMA bench_routines CASCADE")
}

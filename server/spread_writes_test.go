package server_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

// writers counts the nodes on which the last statement wrote files.
const writers = `select count(*) from system.query_profile where query_id = last_query_id() and metric = 'files_written' and value > 0`

func startPairWithBucket(t *testing.T) (c client, location string) {
	bucket := objecttest.NewBucket(t, nil)
	config := server.Config{Store: t.TempDir(), S3Endpoint: bucket.Endpoint}
	a, b := start(t, config), start(t, config)
	if err := errors.Join(a.AwaitCluster(t.Context(), 2), b.AwaitCluster(t.Context(), 2)); err != nil {
		t.Fatal(err)
	}
	return connect(t, a.URL()), bucket.Location
}

func TestEveryNodeWrites(t *testing.T) {
	c, location := startPairWithBucket(t)
	c.expect(`create table source with (rows_per_block = 10000) as select i as k from generate_series(1, 300000) i;
		create table counted (id bigint generated always as identity, k int); create table keyed (k int primary key, n int)`, "")

	c.expect(`insert into counted (k) select k from source`, "")
	c.expect(writers, "2")
	c.expect(`select count(distinct id), min(id), max(id), currval('counted_id_seq') <= 300000 from counted`, "300000|1|300000|t")

	for _, rows := range []string{"generate_series(150001, 450000) k", "source"} {
		c.expect(`insert into keyed select k, 1 from `+rows+` on conflict (k) do update set n = keyed.n + 1`, "")
		c.expect(writers, "2")
	}
	c.expect(`select count(*), sum(n) from keyed`, "450000|600000")

	for _, format := range []string{"csv", "parquet"} {
		for part := range 4 {
			c.expect(fmt.Sprintf(`copy (select k from source where k %% 4 = %d) to '%s/%[1]d.%[3]s' (format %[3]s)`, part, location, format), "")
		}
		c.expect(fmt.Sprintf(`truncate counted restart identity; copy counted (k) from '%s/*.%s' (format %[2]s)`, location, format), "")
		c.expect(writers, "2")
		c.expect(`select count(distinct id), max(id), count(distinct k) from counted`, "300000|300000|300000")
	}
}

func TestABadFileOnAnyNodeLoadsNothing(t *testing.T) {
	c, location := startPairWithBucket(t)
	c.expect(`create table t (k int)`, "")
	for part, rows := range []string{"generate_series(1, 50000)", "'many'", "generate_series(1, 50000)", "'few'"} {
		c.expect(fmt.Sprintf(`copy (select %s) to '%s/%d.txt'`, rows, location, part), "")
	}
	c.expect(fmt.Sprintf(`copy t from '%s/*.txt'`, location), "22P02")
	c.expect(`select count(*) from t`, "0")
	c.expect(fmt.Sprintf(`copy t from '%s/*.txt' (on_error ignore)`, location), "")
	c.expect(`select sum(value) from system.query_profile where query_id = last_query_id() and metric = 'rows_skipped'`, "2")
	c.expect(`select count(*) from t`, "100000")
}

func TestAJoinFiltersTheFilesThatItReads(t *testing.T) {
	c, location := startPairWithBucket(t)
	c.expect(`create table wanted as values (5), (7)`, "")
	for part := range 4 {
		c.expect(fmt.Sprintf(`copy (select generate_series(%d, %d) k) to '%s/%d.parquet' (format parquet)`, part*5000, part*5000+4999, location, part), "")
	}
	c.expect(`set dynamic_filter_wait_timeout = '20s'`, "")
	c.expect(fmt.Sprintf(`select sum(k) from read_parquet('%s/*.parquet') join wanted on k = column1`, location), "12")
	c.expect(`select metric, sum(value) from system.query_profile where query_id = last_query_id() and metric like 'dynamic_filter_%_pruned' group by 1 order by 1`,
		"dynamic_filter_blocks_pruned|3; dynamic_filter_rows_pruned|4998")
}

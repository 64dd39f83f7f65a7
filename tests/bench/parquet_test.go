package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// engines is a node and DuckDB, with a folder that both can read and write.
type engines struct {
	*testing.T
	shoal *client
	duck  *duckDB
	dir   string
}

func (e engines) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func TestParquetOfOtherWritersAndForThem(t *testing.T) {
	e := engines{T: t, dir: t.TempDir()}
	t.Setenv("SHOAL_FILES_DIR", e.dir)
	store := t.TempDir()
	nodes, err := startCluster(t.Context(), config{nodeCount: 1, store: store}, t.TempDir())
	e.must(err)
	defer nodes.Close()
	e.shoal, err = connect(t.Context(), nodes[0].url, nil)
	e.must(err)
	defer e.shoal.Close()
	e.duck, err = openDuck(t.Context(), "", "")
	e.must(err)
	defer e.duck.Close()
	e.roundTripThroughDuckDB()
	e.readArrowFiles()
	e.readShreddedFiles(store)
}

func (e engines) expect(query string, want ...string) {
	e.Helper()
	rows, err := e.shoal.rows(e.Context(), query)
	e.must(err)
	var got []string
	for _, r := range rows {
		got = append(got, r.String())
	}
	if !slices.Equal(got, want) {
		e.Errorf("%s\n got %q\nwant %q", query, got, want)
	}
}

const duckTable = `CREATE TABLE original AS SELECT i, c.* FROM (SELECT i, i * 7919 % 10007 - 5003 AS n FROM range(5000) r(i)) LEFT JOIN LATERAL (SELECT
	n % 2 = 0 AS b, (n % 128)::TINYINT AS i1, n::SMALLINT AS i2, (n * 100003)::INTEGER AS i4, n * 1000000000000003 AS i8,
	(255 - i % 256)::UTINYINT AS u1, (65535 - i)::USMALLINT AS u2, (4294967295 - i)::UINTEGER AS u4, (18446744073709551615 - i)::UBIGINT AS u8,
	(n / 8.0)::FLOAT AS f4, CASE WHEN n % 9 = 0 THEN 'NaN' ELSE n / 7.0 END::DOUBLE AS f8,
	(n / 8.0)::DECIMAL(9, 3) AS d4, (n / 8.0)::DECIMAL(18, 3) AS d8, (n * 10000000000000000000000001)::DECIMAL(38, 5) AS d16,
	'é' || md5(n::TEXT)[:abs(n) % 30] AS s, unhex(md5(n::TEXT)) AS raw, md5(n::TEXT)::UUID AS id,
	CASE WHEN n % 97 = 0 THEN '-infinity' ELSE DATE '2000-01-01' + (n * 100)::INTEGER END AS d, TIME '12:00' + to_microseconds(n * 7000001) AS tm,
	(TIMESTAMP '2000-01-01' + to_milliseconds(n * 999999937))::TIMESTAMP_MS AS ms, TIMESTAMP '2000-01-01' + to_microseconds(n * 999999937001) AS us,
	(TIMESTAMP '1970-01-01' + to_microseconds(n * 999937001))::TIMESTAMP_NS AS ns, ((TIMESTAMP '2000-01-01' + to_seconds(n * 99991))::TEXT || '+00')::TIMESTAMPTZ AS tz,
	[n, NULL, -n][:abs(n) % 4] AS list, [md5(n::TEXT), '', NULL][:abs(n) % 4] AS words) c ON i % 5 <> 0`

// roundTripThroughDuckDB has Shoal read each of DuckDB's files and write it again, and DuckDB compare.
func (e engines) roundTripThroughDuckDB() {
	e.must(e.duck.exec(e.Context(), duckTable))
	theirs, ours := literal(filepath.Join(e.dir, "theirs")), literal(filepath.Join(e.dir, "ours"))
	for i, codec := range []string{"uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw"} {
		e.must(e.duck.exec(e.Context(), fmt.Sprintf(`COPY original TO %s (FORMAT parquet, COMPRESSION %s, PARQUET_VERSION v%d, ROW_GROUP_SIZE 2048)`, theirs, codec, 1+i%2)))
		e.must(e.shoal.drain(e.Context(), fmt.Sprintf(`COPY (SELECT * FROM read_parquet(%s)) TO %s (FORMAT parquet)`, theirs, ours)))
		same, err := e.duck.rows(e.Context(), fmt.Sprintf(`SELECT count(*) FROM (FROM original INTERSECT ALL FROM read_parquet(%s))`, ours))
		e.must(err)
		if same[0].String() != "5000" {
			e.Errorf("%s: %s of 5000 rows came back the same", codec, same[0])
		}
	}
	e.expect(`SELECT u4, u8, d16, d, tm, ms, ns, tz, list FROM read_parquet('theirs') WHERE i = 1`,
		"4294967294 | 18446744073709551614 | 29160000000000000000000002916 | 2798-05-17 | 17:40:12.002916 | 2092-05-26 23:56:56.292 | 1970-02-03 17:56:56.294916 | 2009-03-28 16:42:36+00 | {}")
}

func int96(julianDay uint32, nanos uint64) (value parquet.Int96) {
	binary.LittleEndian.PutUint64(value[:], nanos)
	binary.LittleEndian.PutUint32(value[8:], julianDay)
	return value
}

// readArrowFiles covers what DuckDB does not write.
func (e engines) readArrowFiles() {
	column := func(name string, logical schema.LogicalType, physical parquet.Type) schema.Node {
		return schema.MustPrimitive(schema.NewPrimitiveNodeLogical(name, parquet.Repetitions.Required, logical, physical, -1, -1))
	}
	root := schema.MustGroup(schema.NewGroupNode("root", parquet.Repetitions.Required, schema.FieldList{
		column("legacy", schema.NoLogicalType{}, parquet.Types.Int96),
		column("ms", schema.NewTimeLogicalType(true, schema.TimeUnitMillis), parquet.Types.Int32),
		column("utc_ms", schema.NewTimestampLogicalType(true, schema.TimeUnitMillis), parquet.Types.Int64),
		column("utc_ns", schema.NewTimestampLogicalType(true, schema.TimeUnitNanos), parquet.Types.Int64),
		column("money", schema.NewDecimalLogicalType(50, 2), parquet.Types.ByteArray),
	}, -1))
	for i, codec := range []compress.Compression{compress.Codecs.Snappy, compress.Codecs.Gzip, compress.Codecs.Zstd, compress.Codecs.Brotli} {
		out, err := os.Create(filepath.Join(e.dir, "arrow"))
		e.must(err)
		properties := parquet.NewWriterProperties(parquet.WithCompression(codec), parquet.WithDataPageVersion(parquet.DataPageVersion(i%2)), parquet.WithDictionaryDefault(i < 2))
		w := file.NewParquetWriter(out, root, file.WithWriterProps(properties))
		group := w.AppendRowGroup()
		for range root.NumFields() {
			next, err := group.NextColumn()
			e.must(err)
			switch c := next.(type) {
			case *file.Int96ColumnChunkWriter:
				_, err = c.WriteBatch([]parquet.Int96{int96(1721426, 0), int96(5373484, 86399_999_999_999)}, nil, nil)
			case *file.Int32ColumnChunkWriter:
				_, err = c.WriteBatch([]int32{1, 86399_999}, nil, nil)
			case *file.Int64ColumnChunkWriter:
				_, err = c.WriteBatch([]int64{-1, 2000}, nil, nil)
			case *file.ByteArrayColumnChunkWriter:
				_, err = c.WriteBatch([]parquet.ByteArray{{0xff, 0x00}, append([]byte{1}, make([]byte, 17)...)}, nil, nil)
			}
			e.must(err)
		}
		e.must(w.Close())
		e.expect(`SELECT * FROM read_parquet('arrow')`,
			"0001-01-01 00:00:00 | 00:00:00.001 | 1969-12-31 23:59:59.999+00 | 1969-12-31 23:59:59.999999+00 | -2.56",
			"9999-12-31 23:59:59.999999 | 23:59:59.999 | 1970-01-01 00:00:02+00 | 1970-01-01 00:00:00.000002+00 | 871122859317602466466238995025326621327.36")
	}
}

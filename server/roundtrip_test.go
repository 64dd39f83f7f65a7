package server_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/value/types"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "seed of the first random table; each after it takes the next")
	tableCount = flag.Uint64("tables", 40, "how many random tables to send through each COPY format")
)

func TestEveryStorableTypeHasAGenerator(t *testing.T) {
	c, _ := withFiles(t, nil)
	names := []string{types.Int2Vector.String(), types.OIDVector.String()}
	for _, kind := range types.Kinds() {
		names = append(names, kind.Info().Name)
	}
	for _, name := range names {
		refusal := c.ask(fmt.Sprintf(`create table t (c "%s"); drop table t`, name))
		if storable, covered := refusal == "", typeMakers[name] != nil; storable != covered {
			t.Errorf("%s: storable is %t (%s), and covered is %t", name, storable, refusal, covered)
		}
	}
}

func TestRandomTablesSurviveEachCopyFormat(t *testing.T) {
	node, _ := withFiles(t, nil)
	for n := range *tableCount {
		seed := *firstSeed + n
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			trip := roundTrip{client: client{t, node.Conn}, dice: newDice(seed)}
			defer func() {
				if t.Failed() {
					t.Logf("repeat with -seed %d -tables 1; the table is %q", seed, trip.definition)
				}
				trip.ask(`reset all; drop table if exists original, copied; drop type if exists mood`)
			}()
			trip.createTables(seed)
			for _, format := range []string{"text", "csv", "binary", "parquet"} {
				trip.check(format, trip.throughFile)
				trip.check(format, trip.throughClient)
			}
		})
	}
}

// roundTrip copies the table original to the table copied.
type roundTrip struct {
	client
	*dice
	definition string
	rows       []string
	// printed has the names of the columns and the text of every value.
	printed map[string]bool
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (r *roundTrip) run(sql string) {
	r.t.Helper()
	if _, err := r.PgConn().Exec(r.t.Context(), sql).ReadAll(); err != nil {
		r.t.Fatalf("%.300q: %v", sql, err)
	}
}

// drawTypes lets the seed choose one type in turn, so that a short run misses none.
func (r *roundTrip) drawTypes(seed uint64) (columns []columnType) {
	names := slices.Sorted(maps.Keys(typeMakers))
	for i := range 1 + r.IntN(1+r.IntN(16)) {
		name := r.edgeOr(r.pick(names...), "text", "numeric")
		if i == 0 {
			name = names[seed%uint64(len(names))]
		}
		column := typeMakers[name](r.dice)
		if element := column.draw; r.oneIn(3) && !slices.Contains(withoutArrays, name) {
			column = columnType{column.name + "[]", func() string { return r.array(element) }}
		}
		columns = append(columns, column)
	}
	r.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	return columns
}

// withoutArrays includes box, whose arrays have another delimiter.
var withoutArrays = []string{"box", "int2vector", "oidvector", "pg_node_tree"}

// createTables fills original by INSERT, which shares no reader with COPY.
func (r *roundTrip) createTables(seed uint64) {
	columns, block := r.drawTypes(seed), []int{16, 16, 16, 100, 100, 100, 100, 2500}[r.IntN(8)]
	r.printed = map[string]bool{}
	var definitions, labels []string
	var nullRates []float64
	for i, name := range r.names(len(columns)) {
		definitions, r.printed[name] = append(definitions, identifier(name)+" "+columns[i].name), true
		nullRates = append(nullRates, []float64{0, 0, 0.02, 0.3, 0.3, 0.9, 1}[r.IntN(7)])
	}
	for _, label := range r.labels {
		labels = append(labels, literal(label))
	}
	r.definition = fmt.Sprintf("(%s) with (rows_per_block = %d)", strings.Join(definitions, ", "), block)
	r.run(fmt.Sprintf(`create type mood as enum (%s); create table original %s; create table copied %[2]s`, strings.Join(labels, ", "), r.definition))
	r.run(fmt.Sprintf(`set timezone = '%s'; set intervalstyle = %s; set bytea_output = %s`,
		r.pick("UTC", "Europe/Amsterdam", "America/St_Johns"), r.pick("postgres", "iso_8601", "sql_standard"), r.pick("hex", "escape")))
	count := []int{0, 1, r.IntN(10), r.IntN(50), r.IntN(300), block - 1 + r.IntN(3), block + r.IntN(block)}[r.IntN(7)]
	if count > 0 {
		r.run("insert into original values " + r.repeat(count, ", ", func() string {
			values := make([]string, len(columns))
			for i, column := range columns {
				values[i] = "null"
				if r.Float64() >= nullRates[i] {
					values[i] = literal(column.draw())
				}
			}
			return "(" + strings.Join(values, ", ") + ")"
		}))
	}
	r.rows = r.contents("original")
	if len(r.rows) != count {
		r.t.Fatalf("inserted %d rows and read %d", count, len(r.rows))
	}
}

// contents returns a table's rows as sorted text, and notes their values in printed.
func (r *roundTrip) contents(table string) (rows []string) {
	results, err := r.PgConn().Exec(r.t.Context(), "table "+table).ReadAll()
	if err != nil {
		r.t.Fatal(err)
	}
	for _, row := range results[0].Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = "null"
			if cell != nil {
				cells[i], r.printed[string(cell)] = literal(string(cell)), true
			}
		}
		rows = append(rows, strings.Join(cells, ", "))
	}
	slices.Sort(rows)
	return rows
}

// drawOptions returns options to write with and to read with.
func (r *roundTrip) drawOptions(format string) (out, in string) {
	shared := "format " + format
	if format == "binary" || format == "parquet" {
		return shared, shared
	}
	delimiter, quote := r.pick("\t", ",", ";", "|", " ", ":", "-", "A", "\x01"), r.pick(`"`, `"`, "'", "{", "~", "0")
	shared += ", delimiter " + literal(delimiter) + ", encoding " + literal(r.edgeOr(r.encoding.Name(), "UTF8"))
	// The text format cannot tell a value from a null marker that needs no backslash.
	null := r.edgeOr(r.textUpTo(3), "", "NULL", `\N`)
	clashes := strings.ContainsAny(null, "\r\n\ufeff"+delimiter+quote) || null == `\.` ||
		format == "text" && null != `\N` && (r.printed[null] || strings.Contains(null, `\`))
	if !clashes && !r.oneIn(3) {
		shared += ", null " + literal(null)
	}
	if format == "csv" {
		shared += ", quote " + literal(quote) + r.pick("", "", `, escape '\'`, `, escape '"'`, ", escape 'a'")
		out = r.pick("", "", ", force_quote *")
	}
	if r.oneIn(2) {
		out, in = out+", header", r.pick(", header", ", header match")
	}
	return shared + out, shared + in
}

// A route exports original and loads copied, and returns the error of either.
type route func(out, in string) (exporting, loading error)

func (r *roundTrip) throughFile(out, in string) (exporting, loading error) {
	_, exporting = r.Exec(r.t.Context(), "copy original to 'trip' ("+out+")")
	if exporting == nil {
		_, loading = r.Exec(r.t.Context(), "copy copied from 'trip' ("+in+")")
	}
	return exporting, loading
}

func (r *roundTrip) throughClient(out, in string) (exporting, loading error) {
	var sent bytes.Buffer
	_, exporting = r.PgConn().CopyTo(r.t.Context(), &sent, "copy original to stdout ("+out+")")
	if exporting != nil {
		return exporting, nil
	}
	// The driver sends a message for each read, and a MultiReader reads from one part at a time.
	var chunks []io.Reader
	for longest := 1 + sent.Len()/(1+r.IntN(500)); sent.Len() > 0; {
		chunks = append(chunks, bytes.NewReader(sent.Next(1+r.IntN(longest))))
	}
	_, loading = r.PgConn().CopyFrom(r.t.Context(), io.MultiReader(chunks...), "copy copied from stdin ("+in+")")
	return nil, loading
}

func (r *roundTrip) check(format string, travel route) {
	out, in := r.drawOptions(format)
	r.run("truncate copied")
	exporting, loading := travel(out, in)
	if exporting != nil && format == "parquet" && r.beyondParquet && slices.Contains([]string{"0A000", "22003"}, sqlState(exporting)) {
		return
	}
	if exporting != nil || loading != nil {
		r.t.Errorf("exporting with %q: %v\nloading with %q: %v", out, exporting, in, loading)
		return
	}
	got := r.contents("copied")
	if len(got) != len(r.rows) {
		r.t.Errorf("with %q, %d rows became %d", out, len(r.rows), len(got))
		return
	}
	for i, want := range r.rows {
		if got[i] != want {
			r.t.Errorf("with %q:\n got %.1000q\nwant %.1000q", out, got[i], want)
			return
		}
	}
}

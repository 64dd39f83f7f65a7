package charset

import (
	"flag"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

var (
	postgres = flag.String("postgres", "", "compare with the PostgreSQL 17 at this `URL`, whose database is in UTF8")
	record   = flag.Bool("record", false, "first rewrite the tables from its answers")
)

// answer is a value, or else an error's code and message.
type answer struct{ value, failure string }

func answerOf(value string, err error) answer {
	if err != nil {
		return answer{failure: fmt.Sprint(sqlerr.From(err).Code, " ", err)}
	}
	return answer{value: value}
}

// answers is by input.
type answers map[string]answer

// characters yields the inputs beyond ASCII that were converted and do not start with a shorter one.
func (a answers) characters() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for data, whole := range a {
			single := whole.failure == "" && data[0] >= utf8.RuneSelf
			for n := 1; n < len(data) && single; n++ {
				single = a[data[:n]].value == ""
			}
			if single && !yield(data, whole.value) {
				return
			}
		}
	}
}

type oracle struct {
	*testing.T
	conn *pgx.Conn
}

func newOracle(t *testing.T) oracle {
	if *postgres == "" {
		t.Skip("needs -postgres")
	}
	conn, err := pgx.Connect(t.Context(), *postgres)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.PgConn().Conn().Close() })
	return oracle{t, conn}
}

// ask evaluates an expression of the bytea x for each input.
func (o oracle) ask(expression string, inputs [][]byte) answers {
	_, err := o.conn.Exec(o.Context(), `create or replace function pg_temp.try(x bytea) returns bytea language plpgsql as $$
		begin return 'v'::bytea || `+expression+`;
		exception when others then return ('f' || sqlstate || ' ' || replace(sqlerrm, '\', '\\'))::bytea; end $$`)
	if err != nil {
		o.Fatal(err)
	}
	all := make(answers, len(inputs))
	var input, output []byte
	rows, _ := o.conn.Query(o.Context(), `select x, pg_temp.try(x) from unnest($1::bytea[]) x`, inputs)
	_, err = pgx.ForEachRow(rows, []any{&input, &output}, func() error {
		if output[0] == 'v' {
			all[string(input)] = answer{value: string(output[1:])}
		} else {
			all[string(input)] = answer{failure: string(output[1:])}
		}
		return nil
	})
	if err != nil {
		o.Fatal(err)
	}
	return all
}

func (o oracle) convert(inputs [][]byte, from, to *Encoding) answers {
	return o.ask(fmt.Sprintf("convert(x, '%s', '%s')", from.name, to.name), inputs)
}

func (o oracle) compare(want answers, compute func(string) (string, error)) {
	wrong := 0
	for input, answer := range want {
		if got := answerOf(compute(input)); got != answer {
			wrong++
			if wrong <= 5 {
				o.Errorf("%x: got %q, want %q", input, got, answer)
			}
		}
	}
	o.Logf("%d of %d differ", wrong, len(want))
}

// product returns every sequence that has a byte of each range, given as its two ends.
func product(ranges ...[2]int) [][]byte {
	all := [][]byte{nil}
	for _, r := range ranges {
		var longer [][]byte
		for _, start := range all {
			for b := r[0]; b <= r[1]; b++ {
				longer = append(longer, append(slices.Clip(start), byte(b)))
			}
		}
		all = longer
	}
	return all
}

// sequences has all of one and two bytes, and the longer ones that are characters or come close.
func sequences(e *Encoding) [][]byte {
	every, high := [2]int{0, 0xff}, [2]int{0x80, 0xff}
	all := slices.Concat(product(every), product(high, every))
	switch e.grammar {
	case eucJP, eucCN, eucKR, johab:
		return slices.Concat(all, product([2]int{shift2, shift3}, every, every))
	case eucTW:
		graphic := [2]int{0xa0, 0xff}
		return slices.Concat(all, product([2]int{shift2, shift3}, every, every), product([2]int{shift2, shift2}, [2]int{0xa0, 0xb1}, graphic, graphic))
	case gb18030:
		digit := [2]int{'0', '9'}
		return slices.Concat(all, product(high, digit, high, digit), product([2]int{0x81, 0x81}, [2]int{'0', '0'}, every, every), product(high, digit, high))
	case muleGrammar, nil:
		edge := [2]int{0x7f, 0x81}
		return slices.Concat(all, product(high, edge, edge), product(high, edge, edge, edge))
	}
	return all
}

// texts has every code point, and each character before each that ends some pair.
func texts(decoded answers) (all [][]byte) {
	for r := range utf8.MaxRune + 1 {
		if utf8.ValidRune(r) {
			all = append(all, utf8.AppendRune(nil, r))
		}
	}
	firsts, seconds := map[rune]bool{}, map[rune]bool{}
	for _, text := range decoded.characters() {
		runes := []rune(text)
		firsts[runes[0]] = true
		if len(runes) > 1 {
			seconds[runes[1]] = true
		}
	}
	for second := range seconds {
		for first := range firsts {
			all = append(all, []byte(string([]rune{first, second})))
		}
	}
	return all
}

func TestEveryCharacterAgainstPostgreSQL(t *testing.T) {
	for _, e := range encodings {
		t.Run(e.name, func(t *testing.T) {
			o := newOracle(t)
			if !e.NeedsConversion() || e == mule {
				o.compare(o.ask(fmt.Sprintf("length(x, '%s')::text::bytea", e.name), sequences(e)), func(data string) (string, error) {
					count, err := e.Length(data)
					return strconv.Itoa(count), err
				})
				return
			}
			decoded := o.convert(sequences(e), e, UTF8)
			encoded := o.convert(texts(decoded), UTF8, e)
			if *record {
				recordTables(t, e, decoded, encoded)
			}
			o.compare(decoded, func(data string) (string, error) { return Convert(data, e, UTF8) })
			o.compare(encoded, func(text string) (string, error) { return Convert(text, UTF8, e) })
		})
	}
}

func TestNamesAndPairsAgainstPostgreSQL(t *testing.T) {
	o := newOracle(t)
	names := [][]byte{[]byte("cp1252"), []byte("Shift-JIS"), []byte("é_utf 8"), {}}
	for alias := range byAlias {
		names = append(names, []byte(alias))
	}
	o.compare(o.ask("pg_char_to_encoding(convert_from(x, 'UTF8'))::text::bytea", names), func(name string) (string, error) {
		return strconv.Itoa(Named(name).Number()), nil
	})
	for _, from := range encodings {
		for _, to := range encodings {
			for input, want := range o.convert([][]byte{{}, {'a'}}, from, to) {
				got, err := Convert(input, from, to)
				if unbuilt := sqlerr.Is(err, sqlerr.FeatureNotSupported) && want.failure == ""; !unbuilt && answerOf(got, err) != want {
					t.Errorf("%q from %s to %s: got %q, want %q", input, from.name, to.name, answerOf(got, err), want)
				}
			}
		}
	}
}

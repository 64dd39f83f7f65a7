package random_test

import "strings"

// vocabularies are the domains of arguments for which most values of the type would only be refused.
var vocabularies = map[string]domain{
	"unit": valuesOf("text", `year | month | day | hour | minute | second | week | quarter | epoch | milliseconds | microseconds | decade | century | millennium`,
		`dow | isodow | doy | isoyear | julian | timezone | timezone_hour | timezone_minute | YEARS | mon | ms | us | h | d | fortnight |  | now | jan`),
	"zone": valuesOf("text", `UTC | Europe/Paris | America/New_York | Asia/Kolkata | Australia/Lord_Howe`,
		`utc | EST | PDT | CET | MSK | UTC+3 | +05:30 | -8 | AAA3BBB,M10.1.0,M3.3.0 | Z | Mars/Olympus |  | europe/london | Etc/GMT-14`),
	"template": valuesOf("text", `YYYY-MM-DD | YYYY-MM-DD HH24:MI:SS | DD Mon YYYY | HH12:MI AM | YYYYMMDD | IYYY-IW-ID`,
		` | "at" HH24\"MI | FMDay, FMDDth FMMonth | J | YYYY DDD | Y,YYY BC | FXYYYY MM | é YY`).with(joining(`YYYY YYY YY Y Y,YYY IYYY IYY IY I MM Mon MON mon
		Month MONTH month DD DDD IDDD D ID Day DAY dy Dy W WW IW CC J Q RM rm HH HH12 HH24 MI SS MS US FF1 FF3 FF6 SSSS AM pm A.M. BC ad B.C. TZ tz TZH TZM OF
		FMMM FMDD FMMonth FMYYYY FMHH24 DDth YYYYTH TMMonth TMDy`, "", " ", " ", "-", ":", "/", ".", ", ")),
	"written": valuesOf("text", `2024-02-29 | 2024-02-29 13:14:15 | 05 Dec 2000 | 11:30 PM | 20240229 | 2020-53-7`,
		` | 2023-02-29 | 2451187 | 2024 366 | 1,999 BC | 24-1-5 | 0000-01-01 | 2024-13-01 |   2000    JUN | -44-03-15 | 12`),
	"numberFormat": valuesOf("text", ordinaryNumberFormats, edgeNumberFormats).with((*generator).numberFormat),
	// V is kept from integers, which overflow when PostgreSQL shifts them.
	"shifting": valuesOf("text", ordinaryNumberFormats+` | 99V99 | FM9999V9 | S0V999`, edgeNumberFormats+` | V9 | 9V9.9 | 999V9PR`).with((*generator).numberFormat).only(),
	// The fields of longer intervals overflow in PostgreSQL's to_char.
	"span": valuesOf("interval", `1 day | 1 year 2 mons 3 days 04:05:06.5`, `0 | infinity | -1 year +2 days -00:00:01 | 1234 years 11 mons | 100:00:00.999999`).scattered((*generator).span),
	// PostgreSQL keeps an offset's seconds in 32 bits.
	"offset":      valuesOf("interval", `2 hours | -5 hours | 05:30 | 0`, `15:59:59 | -00:00:01.5 | 1 day | 1 mon | infinity | 100 hours`).only(),
	"figure":      valuesOf("text", `12 | 1,234.50 | -7 | 0012 | +3.1`, ` | <5> | 5- | $12 | 12th | . | 1 2 | abc | 123456789012 | -.5`),
	"like":        valuesOf("text", `a% | %b% | _b_ | %o | abc | %`, ` | \% | a\ | %_% | __ | %É% | a\\b | %a%b% | H_LLO | #% | _本%`),
	"similar":     valuesOf("text", `a% | %(b|o)% | _b_ | [a-c]+ | %`, ` | %#"b#"% | %\"o_\"% | (ab){2} | a. | ( | [^a]* | \%`),
	"escape":      valuesOf("text", `# | \`, ` | é | ab | % | a`),
	"pattern":     valuesOf("text", `a | b+ | (a)(b) | [a-c] | \d+ | o* | , | ^. | \s`, ` | $ | (x)? | ( | . | é | (?i)h | \w+? | (.)\1 | \mb | a|ab | [[:upper:]]`),
	"flags":       valuesOf("text", `i | g | gi | c`, ` | n | x | q | z | s | w`),
	"replacement": valuesOf("text", `X | <\1> | \&\&`, ` | \ | \\ | \9 | é | \0`),
	"format":      valuesOf("text", `%s | %s and %s | %I | %L | %2$s %1$s | %5s| | %-5s|`, ` | %% | % | %d | %*s | %0$s | %3$L | %1$*2$s | %-*s| | %s %s %s %s | é%3I`).only(),
	"codec":       valuesOf("text", `hex | base64 | escape`, `HEX | Base64 | base32 | `),
	"encoded":     valuesOf("text", `6162 | YWJj | YQ== | abcd`, ` | 6 | 61 62 | YQ= | YW\NJj | \000\\ | \9 | é | ====`),
	"encoding":    valuesOf("name", `UTF8 | LATIN1 | WIN1252`, `utf-8 | SQL_ASCII | EUC_JP | SJIS | KOI8R | nothing | `),
	"form":        valuesOf("text", `NFC | NFD | NFKC | NFKD`, `nfc | NF | `),
	"escaped":     valuesOf("text", `\0061 | d\u0061t | \+01F600`, `\ | \\ | \d83d\de00 | \d83d | \0000 | \U00110000 | \00e | é`),
	"identifier":  valuesOf("text", `a.b | "A b".C | abc`, ` | a. | .a | "" | a b | É.x | "a""b" | f(int) | 1a |  a . b `),
	"key":         valuesOf("text", `a | b | c | 0 | 1 | key`, ` | -1 | 2 | 99 | -99 | é | bb | +1 |  1 | 1.0 | 2147483648 | -2147483648`),
	"treatment":   valuesOf("text", `use_json_null | delete_key | return_target`, `raise_exception | other | `),
	"variables":   valuesOf("jsonb", `{} | {"a": 1}`, `[] | null | {"a": [1, "x"]}`),
	"count":       valuesOf("int4", `1 | 2 | 3 | 5 | 10`, `0 | -1 | -2147483648 | 17`).only(),
	// PostgreSQL's right() overflows on the least integer, and gives the whole string.
	"length":   valuesOf("int4", `1 | 2 | 3 | -1 | -2`, `0 | 2147483647 | -2147483647 | 70`).only(),
	"extent":   valuesOf("int4", `1 | 2 | 3`, `0 | -1 | 4`).only(),
	"factor":   valuesOf("int8", `1 | 5 | 20 | 21`, `0 | -1 | 100 | 40000 | 9223372036854775807`).only(),
	"places":   valuesOf("int4", `0 | 1 | 2 | -1 | 5`, `-2 | -19 | -40 | 18 | 19 | 39 | 300 | -2147483648`),
	"fraction": valuesOf("float8", `0.5 | 0.25 | 0.75`, `0 | 1 | 0.125 | -0.5 | 1.5 | NaN`),
	"year":     valuesOf("int4", `2024 | 1999 | 1`, `0 | -1 | -4713 | -4714 | 200000 | 5874898 | 2147483647 | -2147483648`),
	"bound4":   valuesOf("int4", `1 | 2 | 5 | 10 | -3`, `0 | -1 | 40`).only(),
	"bound8":   valuesOf("int8", `1 | 2 | 5 | 10 | -3`, `0 | -1 | 40`).only(),
	"bound":    valuesOf("numeric", `1 | 0.5 | 2.25 | 10 | -3.0`, `0 | NaN | Infinity | -Infinity | -0.75`).only(),
	"word":     valuesOf("text", `a | A | ab | Ab | b | ä | z | Öl | résumé | resume`, ` | a b | a-b | 10 | 9 | ß | ss | Ж | å`).only(),
	"shape": valuesOf("text", `(1,2) | ((1,2),(3,-4.5)) | [(0,0),(1,1)] | <(1,2),3> | 1,2,3,4 | {1,0,2}`,
		` | () | (1,2),3 | ((0,0),(1,0),(1,1)) | (1,2,3,4) | [1,2,3,4) | (NaN,Infinity) | (1e999,0) | (1,1),(1,1) | {0,0,1} | <(0,0),-1> |  ( 1 , 2 ) `).only(),
	"search":     valuesOf("text", `a | a & b | a:* & !b`, ` | 'a b':AB | ( | a b | a <0> b | a\`).with(joining(`a b:A c:* ! !a & & | <-> <2> ( ) (a|b) 'x y'`, " ", "")).only(),
	"markup":     valuesOf("text", `<a/> | <a b="1">x</a> | text | <a/><b/>`, ` | <a> | <a></b> | &amp; | &x; | <!-- c --> | <![CDATA[<]]> | <a b=1/> | <?xml version="1.0"?><a/>`).only(),
	"brackets":   valuesOf("text", `[) | [] | (] | ()`, ` | [ | )(`),
	"hundredths": valuesOf("numeric", `1.00 | 2.00 | 0.50 | 10.25 | 5.00`, `NaN | -Infinity | 99.99`),
	"near":       valuesOf("timestamp", `2024-01-31 | 2024-03-30 02:30 | 2024-04-02 12:00`, `2024-03-09 02:30 | 2023-12-31`).only(),
	"neartz":     valuesOf("timestamptz", `2024-01-31 | 2024-03-30 02:30 | 2024-04-02 12:00`, `2024-03-09 02:30 | 2023-12-31`).only(),
	"step":       valuesOf("interval", `1 day | 1 mon | 36 hours | -1 week`, `0 | infinity | -1 mon | 1 mon -1 day | 178956970 years`).only(),
}

const (
	ordinaryNumberFormats = `999 | 9999.99 | FM9,999.00 | 0000 | S999D9 | 9G999G999`
	edgeNumberFormats     = ` | RN | FMrn | 9.99EEEE | 999PR | 999th | L999 | "x"9 | B99.9 | .99 | 9.9.9`
)

func (g *generator) numberFormat() string {
	return pick(g, "", "", "FM", "S", "MI", "SG", "PL", "L", "FMS", "B") + pick(g, "", "9", "999", "0999", "990", "9,999", "9G999G999", "99 99") +
		pick(g, "", "", ".9", ".99", "D00", ".099", ".") + pick(g, "", "", "", "S", "MI", "PR", "PL", "TH", "EEEE", "%")
}

// spellings invent the other ways in which people write a type's values, right or wrong.
var spellings = map[string]func(*generator) string{
	"date": moments, "time": moments, "timetz": moments, "timestamp": moments, "timestamptz": moments,
	"interval": joining(`1 -2 +3 1.5 .25 100 1-2 -1-11 3:04 -3:04:05.6 1:2.5 @ ago year mons week d hours m s ms us decade century 1d 2h 3min 1e2
		P1Y P1.5W PT1H30M P0001-02-03T04:05:06 P-1DT-1.5S infinity`, " ", " ", " ", ""),
	"numeric": numbers, "int2": numbers, "int4": numbers, "int8": numbers, "float4": numbers, "float8": numbers, "oid": numbers,
}

var (
	moments = joining(`2024-02-29 2024/2/9 1/8/1999 13/01/02 8.1.1999 19990108 990108 1999.008 J2451187 Jan January feb 8 31 1999 99 08-Jan-1999 Thu Friday
		04:05 04:05:06.789 040506 T04:05:06 24:00:00 23:59:60 12:00 AM pm BC AD +05 -08:00 +0530 Z UTC PST CEST dst Europe/Paris at epoch allballs`, " ", " ", " ", " ", ", ", "")
	numbers = joining(`0 1 9 32768 - + . e E5 e-2 _ 0x 0o7 0b1 fF inf NaN Infinity 000`, "", "", "", "", " ")
)

// joining invents texts of a few words, with one of the separators after each.
func joining(words string, separators ...string) func(*generator) string {
	list := strings.Fields(words)
	return func(g *generator) (text string) {
		for range 1 + g.IntN(4) {
			text += pick(g, list...) + pick(g, separators...)
		}
		return text
	}
}

// meanings gives the vocabularies of the functions that a pattern names. Each argument takes the first
// that has its type and is not yet taken; the first pattern that matches holds.
var meanings = [][2]string{
	{`extract|date_part|date_trunc`, "unit zone"},
	{`timezone`, "zone offset"},
	{`date_add|date_subtract`, "zone"},
	{`make_(date|timestamp|timestamptz)`, "year zone"},
	{`to_date|to_timestamp`, "written template"},
	{`to_number`, "figure shifting"},
	{`~~\*?|i?like|like_escape`, "text like escape"},
	{`similar_to_escape`, "similar escape"},
	{`regexp_replace`, "text pattern replacement flags"},
	{`~\*?|regexp_.*`, "text pattern flags"},
	{`substring`, "text pattern escape"},
	{`format`, "format"},
	{`encode`, "codec"},
	{`decode`, "encoded codec"},
	{`convert.*|length|pg_char_to_encoding`, "encoding encoding"},
	{`normalize|is_normalized`, "text form"},
	{`unistr`, "escaped"},
	{`parse_ident`, "identifier"},
	{`jsonb_path_.*`, "jsonb variables"},
	{`jsonb_set_lax`, "key[] treatment"},
	{`->>?|#>>?|#-|-|\?[&|]?|jsonb?_(extract|delete|exists|set|insert).*`, "key key key key[]"},
	{`repeat|[lr]pad`, "count"},
	{`right`, "length"},
	{`array_fill`, "extent[]"},
	{`.*range`, "brackets"},
	{`factorial`, "factor"},
	{`round|trunc`, "places"},
	{`percentile_.*`, "fraction fraction[]"},
	{`generate_series`, "bound4 bound4 bound4 bound8 bound8 bound8 bound bound bound near near neartz neartz step zone"},
}

package csv

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/shoaldb/shoal/sql/codec"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// charset is a one-byte encoding that extends ASCII, so rows and fields can be
// found before they are decoded.
type charset struct {
	name  string
	alias string
	table *charmap.Charmap
}

var charsets = []charset{
	{"LATIN1", "ISO88591", charmap.ISO8859_1},
	{"LATIN2", "ISO88592", charmap.ISO8859_2},
	{"LATIN3", "ISO88593", charmap.ISO8859_3},
	{"LATIN4", "ISO88594", charmap.ISO8859_4},
	{"LATIN5", "ISO88599", charmap.ISO8859_9},
	{"LATIN6", "ISO885910", charmap.ISO8859_10},
	{"LATIN7", "ISO885913", charmap.ISO8859_13},
	{"LATIN8", "ISO885914", charmap.ISO8859_14},
	{"LATIN9", "ISO885915", charmap.ISO8859_15},
	{"LATIN10", "ISO885916", charmap.ISO8859_16},
	{"ISO_8859_5", "ISO88595", charmap.ISO8859_5},
	{"ISO_8859_6", "ISO88596", charmap.ISO8859_6},
	{"ISO_8859_7", "ISO88597", charmap.ISO8859_7},
	{"ISO_8859_8", "ISO88598", charmap.ISO8859_8},
	{"KOI8R", "KOI8", charmap.KOI8R},
	{"WIN866", "WINDOWS866", charmap.CodePage866},
	{"WIN874", "WINDOWS874", charmap.Windows874},
	{"WIN1250", "WINDOWS1250", charmap.Windows1250},
	{"WIN1251", "WINDOWS1251", charmap.Windows1251},
	{"WIN1252", "WINDOWS1252", charmap.Windows1252},
	{"WIN1253", "WINDOWS1253", charmap.Windows1253},
	{"WIN1254", "WINDOWS1254", charmap.Windows1254},
	{"WIN1256", "WINDOWS1256", charmap.Windows1256},
	{"WIN1257", "WINDOWS1257", charmap.Windows1257},
	{"WIN1258", "WINDOWS1258", charmap.Windows1258},
}

// otherEncodings are PostgreSQL's remaining ones.
var otherEncodings = []string{
	"BIG5", "EUCCN", "EUCJIS2004", "EUCJP", "EUCKR", "EUCTW", "GB18030", "GBK", "JOHAB", "KOI8U",
	"MULEINTERNAL", "SHIFTJIS", "SHIFTJIS2004", "SJIS", "UHC", "WIN1255", "WINDOWS1255",
}

// charsetNamed returns nil for UTF-8.
func charsetNamed(name string) (*charset, error) {
	key := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, name)
	if key == "UTF8" || key == "UNICODE" || key == "SQLASCII" {
		return nil, nil
	}
	if i := slices.IndexFunc(charsets, func(c charset) bool { return c.name == key || c.alias == key }); i >= 0 {
		return &charsets[i], nil
	}
	if slices.Contains(otherEncodings, key) {
		return nil, sqlerr.Unsupported("COPY encoding %q", name).WithHint("shoal load and read_csv read most encodings.")
	}
	return nil, invalid(`argument to option "encoding" must be a valid encoding name`)
}

// isControl reports whether r is one of the C1 controls of an ISO set, which the tables leave out.
func (c *charset) isControl(r rune) bool {
	return r >= 0x80 && r < 0xa0 && strings.HasPrefix(c.alias, "ISO")
}

func (c *charset) decodeByte(b byte) rune {
	if c.isControl(rune(b)) {
		return rune(b)
	}
	return c.table.DecodeByte(b)
}

// check returns the offset of the first character that text cannot hold, and the error for it.
// A nil charset is UTF-8.
func (c *charset) check(data []byte) (int, error) {
	if c == nil {
		return checkUTF8(data)
	}
	for i, b := range data {
		if b == 0 {
			return i, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": 0x00`, c.name)
		}
		if b >= utf8.RuneSelf && c.decodeByte(b) == utf8.RuneError {
			return i, untranslatable(data[i:i+1], c.name, "UTF8")
		}
	}
	return 0, nil
}

// decode appends data, which has passed check, in UTF-8.
func (c *charset) decode(dst, data []byte) []byte {
	for _, b := range data {
		if b < utf8.RuneSelf {
			dst = append(dst, b)
		} else {
			dst = utf8.AppendRune(dst, c.decodeByte(b))
		}
	}
	return dst
}

// encode converts UTF-8 in place.
func (c *charset) encode(text []byte) ([]byte, error) {
	out := text[:0]
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		b, known := c.table.EncodeRune(r)
		if c.isControl(r) {
			b = byte(r)
		} else if !known {
			return nil, untranslatable(text[:size], "UTF8", c.name)
		}
		out, text = append(out, b), text[size:]
	}
	return out, nil
}

func checkUTF8(data []byte) (int, error) {
	err := codec.CheckEncoding(view(data))
	for at := 0; err != nil; {
		r, size := utf8.DecodeRune(data[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return at, err
		}
		at += size
	}
	return 0, nil
}

func untranslatable(sequence []byte, from, to string) error {
	return sqlerr.New(sqlerr.UntranslatableCharacter,
		`character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, sequence, from, to)
}

// Package charset names PostgreSQL 17's encodings, and converts them to and from UTF-8
// with its results and its errors: 22021 for bytes that are no character, and 22P05 for
// a character that the other side lacks. The zero byte is no character in any encoding.
//
// The mappings are recorded from a running PostgreSQL by postgres_test.go, and each is
// unpacked when it is first used. Everything here is safe for concurrent use.
package charset

import (
	"slices"
	"strings"
	"sync"
)

// Encoding is one of PostgreSQL's encodings. Each exists once, so pointers can be compared.
type Encoding struct {
	name    string
	aliases []string
	grammar *grammar
	tables  func() *tables
}

// The encodings that have no table.
var (
	UTF8 = define("UTF8", nil, "unicode")
	// sqlASCII stands for bytes of no known encoding, which are never converted.
	sqlASCII = define("SQL_ASCII", singleByte)
	mule     = define("MULE_INTERNAL", muleGrammar)
)

// encodings is in the order of PostgreSQL's numbers for them.
var encodings = []*Encoding{
	sqlASCII,
	define("EUC_JP", eucJP),
	define("EUC_CN", eucCN),
	define("EUC_KR", eucKR),
	define("EUC_TW", eucTW),
	define("EUC_JIS_2004", eucJP),
	UTF8,
	mule,
	define("LATIN1", singleByte, "iso88591"),
	define("LATIN2", singleByte, "iso88592"),
	define("LATIN3", singleByte, "iso88593"),
	define("LATIN4", singleByte, "iso88594"),
	define("LATIN5", singleByte, "iso88599"),
	define("LATIN6", singleByte, "iso885910"),
	define("LATIN7", singleByte, "iso885913"),
	define("LATIN8", singleByte, "iso885914"),
	define("LATIN9", singleByte, "iso885915"),
	define("LATIN10", singleByte, "iso885916"),
	define("WIN1256", singleByte, "windows1256"),
	define("WIN1258", singleByte, "windows1258", "abc", "tcvn", "tcvn5712", "vscii"),
	define("WIN866", singleByte, "windows866", "alt"),
	define("WIN874", singleByte, "windows874"),
	define("KOI8R", singleByte, "koi8"),
	define("WIN1251", singleByte, "windows1251", "win"),
	define("WIN1252", singleByte, "windows1252"),
	define("ISO_8859_5", singleByte),
	define("ISO_8859_6", singleByte),
	define("ISO_8859_7", singleByte),
	define("ISO_8859_8", singleByte),
	define("WIN1250", singleByte, "windows1250"),
	define("WIN1253", singleByte, "windows1253"),
	define("WIN1254", singleByte, "windows1254"),
	define("WIN1255", singleByte, "windows1255"),
	define("WIN1257", singleByte, "windows1257"),
	define("KOI8U", singleByte),
	define("SJIS", shiftJIS, "shiftjis", "mskanji", "win932", "windows932"),
	define("BIG5", doubleByte, "win950", "windows950"),
	define("GBK", doubleByte, "win936", "windows936"),
	define("UHC", doubleByte, "win949", "windows949"),
	define("GB18030", gb18030),
	define("JOHAB", johab),
	define("SHIFT_JIS_2004", shiftJIS),
}

func define(name string, g *grammar, aliases ...string) *Encoding {
	return &Encoding{name, append(aliases, fold(name)), g, sync.OnceValue(func() *tables { return loadTables(name) })}
}

// fold keeps a name's ASCII letters, in lower case, and its digits.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= 'A' && r <= 'Z':
			return r + 'a' - 'A'
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9':
			return r
		}
		return -1
	}, name)
}

var byAlias = func() map[string]*Encoding {
	index := map[string]*Encoding{}
	for _, e := range encodings {
		for _, alias := range e.aliases {
			index[alias] = e
		}
	}
	return index
}()

// Named finds an encoding by any of its names, whatever their case and punctuation, or returns nil.
func Named(name string) *Encoding {
	const longestName = 63
	if len(name) > longestName {
		return nil
	}
	return byAlias[fold(name)]
}

// Numbered returns the encoding that has a number in the catalog, or nil.
func Numbered(number int) *Encoding {
	if number < 0 || number >= len(encodings) {
		return nil
	}
	return encodings[number]
}

// Number is the inverse of Numbered. It is -1 for nil.
func (e *Encoding) Number() int { return slices.Index(encodings, e) }

// Name returns the name that messages give.
func (e *Encoding) Name() string { return e.name }

// NeedsConversion is false for the encodings whose bytes are taken for UTF-8 as they are.
func (e *Encoding) NeedsConversion() bool { return e != UTF8 && e != sqlASCII }

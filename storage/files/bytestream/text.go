package bytestream

import (
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/codec"
)

// Text returns a file's text, from the encoding that its byte order mark gives, or else the named one, or else UTF-8.
// Bytes that are not of that encoding come through as something that Check refuses.
func Text(file io.Reader, encoding string) (io.Reader, error) {
	input, err := Decompress(file)
	if err != nil {
		return nil, err
	}
	first, _ := input.Peek(1) // an error comes again at the next read
	decoder, converts := transform.Transformer(transform.Nop), len(first) > 0 && first[0] >= 0xfe
	// A name's meaning on the web is the wider where PostgreSQL has it too: latin1 has Microsoft's additions.
	switch web, _ := htmlindex.Get(encoding); {
	case encoding == "", web == unicode.UTF8:
	case web != nil:
		decoder, converts = web.NewDecoder(), true
	default:
		return asInCopy(input, encoding)
	}
	decoder = unicode.BOMOverride(decoder)
	if converts {
		decoder = transform.Chain(decoder, runes.Map(withoutReplacement))
	}
	return transform.NewReader(input, decoder), nil
}

// withoutReplacement takes back the U+FFFD that a decoder writes for what it cannot read.
func withoutReplacement(c rune) rune {
	if c == utf8.RuneError {
		return 0
	}
	return c
}

// asInCopy serves the names that only PostgreSQL has.
func asInCopy(input io.Reader, name string) (io.Reader, error) {
	switch encoding := charset.Named(name); {
	case encoding == nil:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `encoding "%s" is not known`, name)
	case encoding.NeedsConversion():
		return encoding.NewReader(input), encoding.CheckReadable()
	}
	return Text(input, "")
}

// Check returns the offset of the first fault in some of what Text gave, and the error for it.
func Check(text string) (int, error) {
	if codec.CheckEncoding(text) == nil {
		return 0, nil
	}
	at := 0
	for {
		c, size := utf8.DecodeRuneInString(text[at:])
		if c == 0 || c == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	failure := sqlerr.New(sqlerr.CharacterNotInRepertoire, "byte %#x is not valid in UTF-8", text[at])
	if text[at] == 0 {
		failure.Message = "there is a zero byte, or bytes that are not valid in the encoding"
	}
	return at, failure.WithHint("Say which encoding the file has, with --encoding for shoal load or the option of that name in SQL.")
}

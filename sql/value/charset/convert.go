package charset

import (
	"bufio"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
)

// Length counts the characters of data, or fails at the first that is not sound.
func (e *Encoding) Length(data string) (count int, _ error) {
	if e == UTF8 {
		return utf8.RuneCountInString(data), codec.CheckEncoding(data)
	}
	for rest := []byte(data); len(rest) > 0; count++ {
		width, sound := e.grammar.measure(rest)
		if !sound {
			return 0, e.invalid(rest)
		}
		rest = rest[width:]
	}
	return count, nil
}

// Convert is SQL's convert. It checks all of data before it converts any.
func Convert(data string, from, to *Encoding) (string, error) {
	if _, err := from.Length(data); err != nil {
		return "", err
	}
	switch {
	case data == "" || from == to || to == sqlASCII:
		return data, nil
	case from == sqlASCII:
		_, err := to.Length(data)
		return data, err
	case from == UTF8:
		encoded, err := to.AppendEncoded(nil, []byte(data))
		return string(encoded), err
	case to == UTF8 && from != mule:
		text, _, err := transform.String(decoder{Encoding: from}, data)
		return text, err
	case areRelatives(from, to):
		return "", sqlerr.Unsupported(`conversion from "%s" to "%s"`, from.name, to.name).WithHint("Convert to UTF8 first.")
	}
	return "", noConversion(from, to)
}

// relatives are the groups within which PostgreSQL converts without going through Unicode.
var relatives = [][]string{
	{"MULE_INTERNAL", "KOI8R", "ISO_8859_5", "WIN1251", "WIN866"},
	{"MULE_INTERNAL", "LATIN2", "WIN1250"},
	{"MULE_INTERNAL", "EUC_JP", "SJIS"},
	{"MULE_INTERNAL", "EUC_TW", "BIG5"},
	{"MULE_INTERNAL", "EUC_CN"},
	{"MULE_INTERNAL", "EUC_KR"},
	{"MULE_INTERNAL", "LATIN1"},
	{"MULE_INTERNAL", "LATIN3"},
	{"MULE_INTERNAL", "LATIN4"},
	{"EUC_JIS_2004", "SHIFT_JIS_2004"},
}

func areRelatives(a, b *Encoding) bool {
	return slices.ContainsFunc(relatives, func(group []string) bool {
		return slices.Contains(group, a.name) && slices.Contains(group, b.name)
	})
}

// AppendEncoded appends text, which is sound UTF-8, in the encoding.
func (e *Encoding) AppendEncoded(dst, text []byte) ([]byte, error) {
	if !e.NeedsConversion() || len(text) == 0 {
		return append(dst, text...), nil
	} else if e == mule {
		return dst, noConversion(UTF8, e)
	}
	for t := e.tables(); len(text) > 0; {
		if text[0] < utf8.RuneSelf {
			dst, text = append(dst, text[0]), text[1:]
			continue
		}
		first, size := utf8.DecodeRune(text)
		code := t.codes.find(uint32(first))
		if t.hasPairs {
			second, more := utf8.DecodeRune(text[size:])
			if joint := t.codes.find(pairOf(first, second)); joint != 0 {
				code, size = joint, size+more
			}
		}
		if code == 0 {
			return dst, untranslatable(text[:size], UTF8, e)
		}
		dst, text = appendCode(dst, code), text[size:]
	}
	return dst, nil
}

// CheckReadable fails for the one encoding that cannot be converted to UTF-8.
func (e *Encoding) CheckReadable() error {
	if e == mule {
		return noConversion(e, UTF8)
	}
	return nil
}

// NewReader returns input in UTF-8, wherever its reads cut it. At a bad character the reader
// gives the text before it, and from then on an error that IsBadCharacter.
// The encoding must be one that NeedsConversion, and have passed CheckReadable.
func (e *Encoding) NewReader(input io.Reader) io.Reader {
	// A transform.Reader asks for 4 kB at a time, too little for a file or an object.
	const readSize = 256 << 10
	return transform.NewReader(bufio.NewReaderSize(input, readSize), decoder{Encoding: e})
}

// IsBadCharacter tells a fault of the text from a failure to read it.
func IsBadCharacter(err error) bool {
	return sqlerr.Is(err, sqlerr.CharacterNotInRepertoire) || sqlerr.Is(err, sqlerr.UntranslatableCharacter)
}

type decoder struct {
	*Encoding
	transform.NopResetter
}

func (d decoder) Transform(dst, src []byte, atEOF bool) (written, read int, _ error) {
	const longestSymbol = 6
	for symbols := &d.tables().symbols; read < len(src); {
		if len(dst)-written < longestSymbol {
			return written, read, transform.ErrShortDst
		}
		if c := src[read]; c != 0 && c < utf8.RuneSelf {
			dst[written] = c
			written, read = written+1, read+1
			continue
		}
		rest := src[read:]
		width, sound := d.grammar.measure(rest)
		if width > len(rest) && !atEOF {
			return written, read, transform.ErrShortSrc
		} else if !sound {
			return written, read, d.invalid(rest)
		}
		symbol := symbols.find(codeOf(rest[:width]))
		if symbol == 0 {
			return written, read, untranslatable(rest[:width], d.Encoding, UTF8)
		}
		written, read = len(appendSymbol(dst[:written], symbol)), read+width
	}
	return written, read, nil
}

func (e *Encoding) invalid(rest []byte) error {
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": % #x`, e.name, rest[:e.Width(rest)])
}

func untranslatable(character []byte, from, to *Encoding) error {
	return sqlerr.New(sqlerr.UntranslatableCharacter,
		`character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, character, from.name, to.name)
}

func noConversion(from, to *Encoding) error {
	return sqlerr.New(sqlerr.UndefinedFunction, `default conversion function for encoding "%s" to "%s" does not exist`, from.name, to.name)
}

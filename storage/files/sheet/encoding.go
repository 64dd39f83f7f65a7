package sheet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/codec"
)

// decoding turns a file's bytes into UTF-8. It is nil if they are that already.
type decoding func(io.Reader) io.Reader

// decoded returns a file's text as UTF-8, and a sample of its start. whole says that the sample is all of it.
// At a bad character, the sample is the text before it.
func decoded(input io.Reader, options *Options) (text io.Reader, sample []byte, whole bool, err error) {
	if input, err = unzipped(input); err != nil {
		return nil, nil, false, err
	}
	raw, whole, err := readSample(input, options.sampleSize())
	if err != nil {
		return nil, nil, false, err
	}
	decode, err := chooseEncoding(raw, options.Encoding)
	if err != nil {
		return nil, nil, false, err
	}
	text = io.MultiReader(bytes.NewReader(raw), input)
	if decode != nil {
		text = decode(text)
		if raw, whole, err = readSample(text, options.sampleSize()); err != nil {
			return nil, raw, false, err
		}
		input = text
	}
	sample = bytes.TrimPrefix(raw, []byte("\ufeff"))
	return io.MultiReader(bytes.NewReader(sample), input), sample, whole, nil
}

func unzipped(input io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(input)
	magic, err := buffered.Peek(4)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(buffered)
	case string(magic) == "PK\x03\x04":
		return nil, malformed("it is a zip archive or a workbook, not CSV").WithHint("Unpack it, or save the sheet as CSV.")
	}
	return buffered, nil
}

func readSample(input io.Reader, size int64) (sample []byte, whole bool, err error) {
	sample, err = io.ReadAll(io.LimitReader(input, size))
	return sample, int64(len(sample)) < size, err
}

func chooseEncoding(sample []byte, name string) (decoding, error) {
	if name != "" {
		return namedEncoding(name, sample)
	}
	var zeros [2]int
	for i, c := range sample[:min(len(sample), 4096)] {
		if c == 0 {
			zeros[i%2]++
		}
	}
	// Delimiters and digits are ASCII, so UTF-16 has zeros in every other byte even without its mark.
	many := min(len(sample), 4096) / 16
	switch {
	case bytes.HasPrefix(sample, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(sample, []byte("\x00\x00\xfe\xff")):
		return nil, sqlerr.Unsupported("UTF-32")
	case bytes.HasPrefix(sample, []byte("\xff\xfe")), zeros[1] > many && zeros[1] > 4*zeros[0]:
		return utf16(unicode.LittleEndian), nil
	case bytes.HasPrefix(sample, []byte("\xfe\xff")), zeros[0] > many && zeros[0] > 4*zeros[1]:
		return utf16(unicode.BigEndian), nil
	}
	return guessEightBits(sample)
}

func guessEightBits(sample []byte) (decoding, error) {
	var wide, stray, run, longestRun int
	for rest := sample; len(rest) > 0 && utf8.FullRune(rest); {
		c, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		switch {
		case size > 1:
			wide++
		case c == utf8.RuneError:
			stray, run = stray+1, run+1
			longestRun = max(longestRun, run)
		default:
			run = 0
		}
	}
	// Western text has its accents singly or in pairs. Whole words of high bytes are another script.
	const longestWesternRun = 3
	switch {
	case stray == 0 || wide >= stray:
		return nil, nil // a stray byte in UTF-8 is reported with its line
	case longestRun > longestWesternRun:
		return nil, ambiguous("it is not UTF-8, and does not look like Windows-1252", "encoding", "windows-1251")
	}
	return charset.Named("WIN1252").NewReader, nil
}

// utf16 leaves a byte order mark in the text.
func utf16(order unicode.Endianness) decoding {
	return strictly(unicode.UTF16(order, unicode.IgnoreBOM), "UTF-16")
}

// namedEncoding prefers a name's meaning on the web, which is the wider where PostgreSQL has
// the name too: files said to be in latin1 or euc-kr tend to have Microsoft's additions.
func namedEncoding(name string, sample []byte) (decoding, error) {
	web, err := htmlindex.Get(name)
	switch {
	case web == unicode.UTF8:
		return nil, nil
	case strings.EqualFold(name, "utf-16") && bytes.HasPrefix(sample, []byte("\xfe\xff")):
		return utf16(unicode.BigEndian), nil
	case err == nil:
		return strictly(web, name), nil
	}
	switch encoding := charset.Named(name); {
	case encoding == nil:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `encoding "%s" is not known`, name)
	case encoding.NeedsConversion():
		return encoding.NewReader, encoding.CheckReadable()
	}
	return nil, nil
}

// checkText finds what is wrong in a file that was taken for UTF-8.
func checkText(text string) error {
	if err := codec.CheckEncoding(text); err != nil {
		return sqlerr.From(err).WithHint("If the file is not UTF-8, say what it is with the option encoding.")
	}
	return nil
}

// lastLine is the line on which text ends.
func lastLine(text []byte) int {
	return 1 + bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}

package sheet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// decoded returns a file's text as UTF-8, and a sample of its start. whole says that the sample is all of it.
func decoded(input io.Reader, options *Options) (text io.Reader, sample []byte, whole bool, err error) {
	if input, err = unzipped(input); err != nil {
		return nil, nil, false, err
	}
	raw, whole, err := readSample(input, options.sampleSize())
	if err != nil {
		return nil, nil, false, err
	}
	charset, err := chooseEncoding(raw, options.Encoding)
	if err != nil {
		return nil, nil, false, err
	}
	if text = io.MultiReader(bytes.NewReader(raw), input); charset != nil {
		text = transform.NewReader(text, charset.NewDecoder())
		if raw, whole, err = readSample(text, options.sampleSize()); err != nil {
			return nil, nil, false, err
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

// chooseEncoding returns nil for UTF-8.
func chooseEncoding(sample []byte, name string) (encoding.Encoding, error) {
	if name != "" {
		return namedEncoding(name)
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
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case bytes.HasPrefix(sample, []byte("\xfe\xff")), zeros[0] > many && zeros[0] > 4*zeros[1]:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil
	}
	return guessEightBits(sample)
}

func guessEightBits(sample []byte) (encoding.Encoding, error) {
	var wide, stray, run, longestRun int
	for rest := sample; len(rest) > 0 && utf8.FullRune(rest); {
		c, size := utf8.DecodeRune(rest)
		switch rest = rest[size:]; {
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
	return charmap.Windows1252, nil
}

func namedEncoding(name string) (encoding.Encoding, error) {
	label := strings.ToLower(name)
	if page, ok := strings.CutPrefix(label, "win1"); ok {
		label = "windows-1" + page
	}
	charset, err := htmlindex.Get(label)
	switch {
	case err != nil:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `encoding "%s" is not known`, name)
	case charset == unicode.UTF8:
		return nil, nil
	case label == "utf-16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	}
	return charset, nil
}

package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

const (
	maxPackedBytes   = 128 << 20
	maxUnpackedBytes = 512 << 20
	// A sheet or a table of strings of more than heldBytes is unpacked to a temporary file.
	heldBytes   = 4 << 20
	maxRowBytes = 16 << 20
	// maxElements bounds a part that is decoded whole.
	maxElements = 2_000_000
	maxNesting  = 100
)

// inspect checks a workbook against the limits, and reads through its cells. The library would
// take a wrong checksum or broken XML for the end of a sheet.
func (s *Sheet) inspect(content []byte) error {
	if bytes.HasPrefix(content, []byte(OldMagic)) {
		return sqlerr.Unsupported("reading a workbook that is encrypted or in the .xls format").WithHint("Save it as .xlsx, without a password.")
	} else if len(content) > maxPackedBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a workbook can have at most %d MB", maxPackedBytes>>20)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return strings.HasSuffix(part.Name, "workbook.xml") }) {
		return tabular.Malformed("it is a zip archive, but not an .xlsx workbook").WithHint("Unpack it, or save it as .xlsx or CSV.")
	}
	if err := checkSizes(archive.File); err != nil {
		return err
	}
	for _, part := range archive.File {
		if hasCells(part) || decodedWhole.MatchString(part.Name) {
			if err := s.readThrough(part); err != nil {
				return fmt.Errorf("%s: %w", part.Name, err)
			}
		}
	}
	return nil
}

// decodedWhole matches the parts that the library turns into structures when it opens a workbook.
var decodedWhole = regexp.MustCompile(`(?i)(styles|calcChain|theme\d*|workbook|content_types\])\.xml(\.rels)?$`)

func hasCells(part *zip.File) bool {
	name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
	return strings.HasPrefix(name, "xl/worksheets/") && strings.HasSuffix(name, ".xml") || name == "xl/sharedstrings.xml"
}

// checkSizes can believe what the archive declares, since package zip gives no more than that.
func checkSizes(parts []*zip.File) error {
	var unpacked, held uint64
	for _, part := range parts {
		size := min(part.UncompressedSize64, maxUnpackedBytes+1)
		unpacked += size
		if size <= heldBytes || !hasCells(part) {
			held += size
		}
	}
	if unpacked > maxUnpackedBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a workbook can unpack to at most %d MB", maxUnpackedBytes>>20).WithHint("Save the sheet as CSV.")
	}
	return memory.RequireHeap(int(held))
}

// readThrough also notes the decimals, and whether a cell has a formula and no result.
func (s *Sheet) readThrough(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	limited := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(limited)
	// A formula whose result is empty text has a cell of type str.
	awaitsResult, inValue, isText := false, false, false
	const rowDepth = 3
	streamed := hasCells(part)
	for depth, elements := 0, 0; depth <= maxNesting; {
		if depth < rowDepth {
			limited.N = maxRowBytes
		}
		token, err := decoder.Token()
		switch {
		case limited.N == 0:
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "a row is longer than %d MB", maxRowBytes>>20)
		case elements > maxElements && !streamed:
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "its styles or its chain of formulas have more than %d elements", maxElements)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			depth, elements, inValue = depth+1, elements+1, t.Name.Local == "v"
			if t.Name.Local == "c" {
				awaitsResult, isText = false, slices.Contains(t.Attr, xml.Attr{Name: xml.Name{Local: "t"}, Value: "str"})
			}
			awaitsResult = awaitsResult || t.Name.Local == "f" && !isText
		case xml.CharData:
			awaitsResult = awaitsResult && !inValue
			if inValue && !isText {
				s.decimals.add(string(t))
			}
		case xml.EndElement:
			depth, inValue = depth-1, false
			s.Uncalculated = s.Uncalculated || awaitsResult && t.Name.Local == "c"
		}
	}
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "its XML is nested more than %d deep", maxNesting)
}

package workbook

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, book *excelize.File) []byte {
	content, err := book.WriteToBuffer()
	check(t, err)
	return content.Bytes()
}

// read returns the rows of a sheet, or its error.
func read(content []byte, name string) string {
	s, err := Open(bytes.NewReader(content), name)
	if err != nil {
		return err.Error()
	}
	defer s.Close()
	var rows []string
	for {
		cells, err := s.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(rows, "\n")
		} else if err != nil {
			return err.Error()
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
}

func TestCellsAreExactWhateverTheirFormat(t *testing.T) {
	for _, c := range []struct {
		stored   string
		style    excelize.Style
		from1904 bool
		want     string
	}{
		{"1.1000000000000001", excelize.Style{}, false, "1.1"},
		{"0.30000000000000004", excelize.Style{NumFmt: 2}, false, "0.30000000000000004"},
		{"1234567890123456789", excelize.Style{NumFmt: 11}, false, "1234567890123456789"},
		{"1.25E-7", excelize.Style{NumFmt: 9}, false, "0.000000125"},
		{"-1234.5", excelize.Style{CustomNumFmt: new(`#,##0.00 "days";[Red](#,##0.00)`)}, false, "-1234.5"},
		{"45322", excelize.Style{NumFmt: 14}, false, "2024-01-31"},
		{"43860", excelize.Style{NumFmt: 14}, true, "2024-01-31"},
		{"1", excelize.Style{NumFmt: 31}, false, "1900-01-01"},
		{"45322.5", excelize.Style{CustomNumFmt: new(`[$-407]mmm\ yy`)}, false, "2024-01-31 12:00:00"},
		{"45322", excelize.Style{CustomNumFmt: new(`dd.mm.yyyy hh:mm:ss.000`)}, false, "2024-01-31 00:00:00"},
		{"45322.416666666664", excelize.Style{NumFmt: 22}, false, "2024-01-31 10:00:00"},
		{"0.75", excelize.Style{NumFmt: 20}, false, "18:00:00"},
		{"1.5", excelize.Style{CustomNumFmt: new(`[h]:mm`)}, false, "36:00:00"},
	} {
		book := excelize.NewFile()
		style, err := book.NewStyle(&c.style)
		check(t, err, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &c.from1904}), book.SetCellDefault("Sheet1", "A2", c.stored),
			book.SetCellStr("Sheet1", "C2", "007.10"), book.SetCellBool("Sheet1", "D2", true), book.SetCellStyle("Sheet1", "A2", "D2", style))
		if got := read(saved(t, book), ""); got != "\n"+c.want+"||007.10|TRUE" {
			t.Errorf("%s gives %q, want %s", c.stored, got, c.want)
		}
	}
}

func TestTheSheetMustBeNamedIfSeveralHaveData(t *testing.T) {
	book := excelize.NewFile()
	for _, name := range []string{"Sales", "Notes"} {
		_, err := book.NewSheet(name)
		check(t, err, book.SetCellStr(name, "A1", "in "+name))
	}
	for name, want := range map[string]string{"": `several sheets have data: "Sales", "Notes"`, "notes": "in Notes", "Other": `it has no sheet "Other"`} {
		if got := read(saved(t, book), name); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s", name, got)
		}
	}
	check(t, book.SetSheetVisible("Notes", false))
	if got := read(saved(t, book), ""); got != "in Sales" {
		t.Errorf("beside a hidden sheet: %s", got)
	}
}

func TestADamagedOrHugeWorkbookIsRefused(t *testing.T) {
	book := excelize.NewFile()
	check(t, book.SetCellInt("Sheet1", "A1", 1))
	good := saved(t, book)
	archive, err := zip.NewReader(bytes.NewReader(good), int64(len(good)))
	check(t, err)
	const start = `<worksheet><sheetData><row r="1"><c r="A1"><v>1</v></c></row>`
	for want, c := range map[string]struct {
		xml      string
		declared uint64
	}{
		"unexpected EOF":    {start, uint64(len(start))},
		"checksum":          {"<worksheet/>", 12},
		"unpack to at most": {start, 1 << 40},
		"row is longer":     {"<worksheet><sheetData><row>" + strings.Repeat(" ", maxRowBytes+1<<16), maxRowBytes + 1<<16 + 27},
		"nested":            {strings.Repeat("<a>", 200), 600},
	} {
		var bad bytes.Buffer
		w := zip.NewWriter(&bad)
		for _, part := range archive.File {
			if part.Name != "xl/worksheets/sheet1.xml" {
				check(t, w.Copy(part))
				continue
			}
			header := &zip.FileHeader{Name: part.Name, CompressedSize64: uint64(len(c.xml)), UncompressedSize64: c.declared}
			if want == "checksum" {
				header.CRC32 = 1
			}
			out, err := w.CreateRaw(header)
			check(t, err)
			_, err = io.WriteString(out, c.xml)
			check(t, err)
		}
		check(t, w.Close())
		if got := read(bad.Bytes(), ""); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

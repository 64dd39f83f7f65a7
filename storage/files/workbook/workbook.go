// Package workbook reads one sheet of an Excel workbook as rows of text: numbers exactly as they are
// stored and whatever their format, dates and times in ISO spelling, and formulas as their saved results.
package workbook

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// Magic is how a workbook starts, as any zip archive does. OldMagic starts one that is encrypted or in the .xls format.
const (
	Magic    = "PK\x03\x04"
	OldMagic = "\xd0\xcf\x11\xe0"
)

// Sheet is an open sheet, which can be read once.
type Sheet struct {
	Name string
	// Uncalculated says that the workbook has a formula without a saved result, which reads as an empty cell.
	Uncalculated bool

	book     *excelize.File
	from1904 bool
	decimals decimals
	// The library streams a row either as it is stored or as it is shown, and only the second tells what a number means.
	stored, shown *excelize.Rows
}

// Open opens the sheet of a name, or without one, the only visible sheet that has data. The caller must close it.
func Open(input io.Reader, name string) (_ *Sheet, err error) {
	s := &Sheet{}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	defer blameFile(&err)
	content, err := io.ReadAll(io.LimitReader(input, maxPackedBytes+1))
	if err != nil {
		return nil, err
	}
	if err := s.inspect(content); err != nil {
		return nil, err
	}
	if s.book, err = excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: heldBytes}); err != nil {
		return nil, err
	}
	properties, err := s.book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	s.from1904 = properties.Date1904 != nil && *properties.Date1904
	if err := labelFormats(s.book); err != nil {
		return nil, err
	}
	if s.Name, err = s.choose(name); err != nil {
		return nil, err
	}
	if s.stored, err = s.book.Rows(s.Name); err != nil {
		return nil, err
	}
	s.shown, err = s.book.Rows(s.Name)
	return s, err
}

// blameFile is deferred around the library, which trusts the references between a workbook's parts.
func blameFile(err *error) {
	if cause := recover(); cause != nil {
		*err = tabular.Malformed("it is a damaged workbook: %v", cause)
	}
}

func (s *Sheet) choose(name string) (string, error) {
	all := s.book.GetSheetList()
	if name != "" {
		at := slices.IndexFunc(all, func(each string) bool { return strings.EqualFold(each, name) })
		if at < 0 {
			return "", sqlerr.New(sqlerr.InvalidParameterValue, "it has no sheet %q, only %s", name, listed(all))
		}
		return all[at], nil
	}
	var filled []string
	for _, each := range all {
		switch shows, err := s.showsData(each); {
		case err != nil:
			return "", err
		case shows:
			filled = append(filled, each)
		}
	}
	switch len(filled) {
	case 0:
		return "", tabular.Malformed("it has no visible sheet with data")
	case 1:
		return filled[0], nil
	}
	return "", tabular.Malformed("several sheets have data: %s", listed(filled)).WithHint("Choose one with the option sheet.")
}

func listed(names []string) string {
	return strings.Trim(strings.ReplaceAll(fmt.Sprintf("%q", names), `" "`, `", "`), "[]")
}

func (s *Sheet) showsData(name string) (bool, error) {
	if visible, err := s.book.GetSheetVisible(name); !visible || err != nil {
		return false, err
	}
	rows, err := s.book.Rows(name)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	for rows.Next() {
		if cells, err := rows.Columns(excelize.Options{RawCellValue: true}); len(cells) > 0 || err != nil {
			return true, err
		}
	}
	return false, rows.Error()
}

// Next returns the cells of the next row up to its last that has a value, or io.EOF. It passes over no row.
func (s *Sheet) Next() (cells []string, err error) {
	defer blameFile(&err)
	if !s.stored.Next() || !s.shown.Next() {
		return nil, cmp.Or(s.stored.Error(), io.EOF)
	}
	if cells, err = s.stored.Columns(excelize.Options{RawCellValue: true}); err != nil {
		return nil, err
	}
	shown, err := s.shown.Columns()
	for i := range min(len(cells), len(shown)) {
		cells[i] = s.spell(cells[i], shown[i])
	}
	return cells, err
}

// Close deletes the temporary files that a large workbook is unpacked to.
func (s *Sheet) Close() {
	for _, rows := range []*excelize.Rows{s.stored, s.shown} {
		if rows != nil {
			_ = rows.Close() // it was only read
		}
	}
	if s.book != nil {
		_ = s.book.Close()
	}
}

package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/storage/files/tabular"
)

// cell is one field, without its quotes.
type cell struct {
	text   string
	quoted bool
	// plain marks a workbook's number that has a fraction. Its mark is a point, whatever the sheet's language.
	plain bool
}

// record is one row as it was written.
type record struct {
	line  int
	cells []cell
	// size is its bytes, and breaks counts the line breaks within it.
	size, breaks int
	// afterGap says that the row above is blank.
	afterGap bool
}

func (c cell) trimmed() string { return strings.TrimSpace(c.text) }

func (c cell) isBlank() bool { return c.trimmed() == "" }

// filled counts the cells that have something in them.
func (r record) filled() (n int) {
	for _, c := range r.cells {
		if !c.isBlank() {
			n++
		}
	}
	return n
}

func (r record) isBlank() bool {
	return r.firstFilled() < 0
}

// overhead is about the memory that the row takes beside its text.
func (r record) overhead() int { return 64 + 24*len(r.cells) }

// firstFilled returns -1 for a row that is blank.
func (r record) firstFilled() int {
	return slices.IndexFunc(r.cells, func(c cell) bool { return !c.isBlank() })
}

// at returns an empty cell beyond the row's end.
func (r record) at(position int) cell {
	if position < len(r.cells) {
		return r.cells[position]
	}
	return cell{}
}

// describe names the row for a message.
func (r record) describe() string {
	const most = 8
	var texts []string
	for _, c := range r.cells[:min(len(r.cells), most)] {
		texts = append(texts, c.trimmed())
	}
	return fmt.Sprintf("line %d (%s)", r.line, tabular.Shown(strings.TrimRight(strings.Join(texts, ", "), ", ")))
}

func withoutBlanks(records []record) []record {
	return slices.DeleteFunc(slices.Clone(records), record.isBlank)
}

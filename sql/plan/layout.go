package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// ColumnAt returns the scan's column for a position in its table, if it reads that one.
func (s *Scan) ColumnAt(position int) (expr.Column, bool) {
	at := slices.IndexFunc(s.Read, func(c ScanColumn) bool { return c.Stored.ID == s.Table.Columns[position].ID })
	if at < 0 {
		return expr.Column{}, false
	}
	return s.Read[at].Column, true
}

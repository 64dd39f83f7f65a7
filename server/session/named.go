package session

import (
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/pgcatalog"
)

// named lists the session's prepared statements and cursors, less the unnamed ones.
func (s *Session) named() (all pgcatalog.Named) {
	for _, name := range slices.Sorted(maps.Keys(s.statements)) {
		stmt := s.statements[name]
		listed := pgcatalog.Prepared{Name: name, Text: stmt.source, Time: stmt.made, Parameters: stmt.Parameters, FromSQL: stmt.fromSQL}
		for _, column := range stmt.Columns {
			listed.Results = append(listed.Results, column.Type)
		}
		if name != "" {
			all.Statements = append(all.Statements, listed)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.portals)) {
		if p := s.portals[name]; name != "" {
			binary := len(p.columns) > 0 && p.columns[0].Binary
			all.Cursors = append(all.Cursors, pgcatalog.Cursor{Name: name, Text: p.source, Time: p.Env().StatementStart, Hold: p.hold, Binary: binary, Scroll: p.scrolls()})
		}
	}
	return all
}

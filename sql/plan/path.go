package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Path is a column that a scan computes, a block at a time, from one path of a jsonb column. It is immutable.
type Path struct {
	Of catalog.Column
	shred.Path
	// Value is an expression of PathSubject, which stands for what the path leads to. It is null where that is missing.
	Value *expr.Expr
	View  View
	// Each applies Value to what Within leads to in each element of an array, and gives an array. It gives null for anything else.
	Each   bool
	Within []shred.Step
	// If Value is Fallible, the scan raises nothing: it gives null, and a second column with Errors set has the packed error.
	Fallible, Errors bool
	// Written is the column as the query has it, which reads Of by its id in the table. It is nil with Each.
	Written *expr.Expr
}

// PathSubject is what a Path's Value reads.
var PathSubject = expr.Column{ID: 1, Type: types.JSONB, Name: "value"}

// View says what a Path's Value does to a scalar, and so whether the stored bounds and statistics of the path describe it.
type View uint8

// The views.
const (
	OpaqueView View = iota
	JSONView        // leaves it as it is
	TextView        // gives its text, as ->> does, or null
	CastView        // casts it or its text to a type that is not a number
	NumberView      // gives a number's value, if it is one, as a cast of a numeric to Value's type would; an integer's only if it has no point
)

// Key returns a string that only paths of the same column with the same values and errors have.
func (p *Path) Key() string {
	return fmt.Sprint(p.Steps, p.Only, p.Each, p.Within, p.Fallible, Fingerprint(p.Value))
}

// Fingerprint spells out an expression of calls, casts, constants and one column.
func Fingerprint(e *expr.Expr) string {
	var text strings.Builder
	e.Any(func(node *expr.Expr) bool {
		fmt.Fprintf(&text, "(%d %d %s %t %#v", node.Op, len(node.Args), node.Type, node.Lenient, node.Value)
		if node.Op == expr.OpCall {
			text.WriteString(node.Func.ID())
		}
		return false
	})
	return text.String()
}

// PathColumn returns the column of s that has a Path, if e is one or only raises that one's errors. Otherwise it returns nil.
func (s *Scan) PathColumn(e *expr.Expr) *ScanColumn {
	find := func(ref *expr.Expr, errors bool) *ScanColumn {
		at := slices.IndexFunc(s.Read, func(c ScanColumn) bool { return c.ID == ref.Column && c.Path != nil && c.Path.Errors == errors })
		if at < 0 {
			return nil
		}
		return &s.Read[at]
	}
	if e.Op == expr.OpRaise && find(e.Args[1], true) != nil {
		e = e.Args[0]
	}
	return find(e, false)
}

func (s *Scan) describePaths(out Printer) {
	paths := slices.DeleteFunc(slices.Clone(s.Read), func(c ScanColumn) bool { return c.Path == nil || c.Path.Errors })
	out.Property("paths", list(paths, func(c ScanColumn) string { return out.Column(c.Column) }))
}

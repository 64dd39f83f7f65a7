package plan

import "github.com/shoaldb/shoal/sql/expr"

// Barrier passes on its input's rows, and keeps the expressions above it from the rows that are dropped beneath it.
// The optimizer lets only leakproof conditions and dynamic filters through, and takes it out once nothing can move any more.
type Barrier struct {
	Unary
	// Sealed lets nothing through, for an input that must fail at a hidden row whatever else is true of it.
	Sealed bool
}

func (b *Barrier) Columns() []expr.Column         { return b.Input.Columns() }
func (b *Barrier) Exprs() []**expr.Expr           { return nil }
func (b *Barrier) DefinedColumns() []*expr.Column { return nil }
func (b *Barrier) KeyColumns() []*expr.Column     { return nil }
func (b *Barrier) IsPure() bool                   { return true }
func (b *Barrier) Clone() Node                    { return new(*b) }

// Accept visits the input, since a barrier has nothing to place or run.
func (b *Barrier) Accept(visitor Visitor) { b.Input.Accept(visitor) }

func (b *Barrier) Heading(bool) (name, detail string) { return "Barrier", "" }

func (b *Barrier) Describe(Printer) {}

// Conceal marks every scan of a tree as reading what the user may not.
func Conceal(root Node) {
	Walk(root, func(node Node) {
		if scan, ok := node.(*Scan); ok {
			scan.Concealed = true
		}
	})
}

// Conceals reports whether a tree has such a scan. The user is then shown no count or estimate of its work.
func Conceals(root Node) (found bool) {
	Walk(root, func(node Node) {
		scan, ok := node.(*Scan)
		found = found || ok && scan.Concealed
	})
	return found
}

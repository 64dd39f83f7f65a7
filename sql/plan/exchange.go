package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// ExchangeKind says how an Exchange chooses each row's receiver.
type ExchangeKind uint8

// The kinds of exchange.
const (
	Gather    ExchangeKind = iota // to the one receiver
	Broadcast                     // to every receiver
	Hash                          // to Route[hash(Keys) mod len(Route)]
	Bucket                        // the same, where Route is a table's buckets
	Tablet                        // the same, where Keys identify a tablet
)

func (k ExchangeKind) String() string {
	return [...]string{"Gather", "Broadcast", "Hash", "Bucket", "Tablet"}[k]
}

// Exchange sends its input to the Receive that stands for it in another fragment.
type Exchange struct {
	Unary
	Kind      ExchangeKind
	Keys      []*expr.Expr
	Route     []Peer
	Receivers []Peer
	// Split, unless nil, takes a join's hot keys out of the Route.
	Split *Split
	// Adaptive marks the build side of an adaptive join. It is broadcast if it has at
	// most about Limit bytes, and otherwise hashed. Kind is the way that was expected.
	Adaptive bool
	Limit    int64
}

func (e *Exchange) Columns() []expr.Column         { return e.Input.Columns() }
func (e *Exchange) Exprs() []**expr.Expr           { return places(e.Keys) }
func (e *Exchange) DefinedColumns() []*expr.Column { return nil }
func (e *Exchange) KeyColumns() []*expr.Column     { return nil }
func (e *Exchange) IsPure() bool                   { return true }
func (e *Exchange) Accept(visitor Visitor)         { visitor.VisitExchange(e) }

func (e *Exchange) Clone() Node {
	c := *e
	c.Keys = slices.Clone(c.Keys)
	return &c
}

func (e *Exchange) Heading(bool) (name, detail string) { return "Exchange", e.Kind.String() }

func (e *Exchange) Describe(out Printer) {
	if e.Kind == Hash || e.Kind == Bucket {
		out.Property("keys", list(e.Keys, out.Expr))
	}
}

package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// maxDepth bounds the height of a syntax tree. The C code that serializes a tree
// recurses without a check, and overflows its stack at about 20,000 levels.
const maxDepth = 4000

var errTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded").
	WithHint("A statement may nest or chain at most %d operators, joins and set operations.", maxDepth)

// checkDepth refuses, from its tokens alone, a statement whose tree could be too high.
func checkDepth(sql string) error {
	if len(sql) <= maxDepth { // every level takes at least a byte
		return nil
	}
	tokens, err := scan(sql)
	if err != nil {
		return err
	}
	gauge := depthGauge{open: make([]nesting, 1)}
	previous := pg.Token_NUL
	for _, token := range tokens {
		if previous != dot { // after a dot, a keyword is a name
			gauge.see(token.Token)
		}
		previous = token.Token
		if len(gauge.open) > maxDepth || gauge.top().height() > maxDepth {
			return errTooDeep
		}
	}
	return nil
}

// depthGauge overestimates a tree's height as tokens go by.
type depthGauge struct{ open []nesting }

// nesting is the inside of parentheses, of brackets or of a CASE: a flat list of
// items, beneath any joins and set operations.
type nesting struct {
	isCase     bool
	structure  int // joins and set operations
	tallest    int // the height of the tallest finished item
	operators  int // in the current item
	inner      int // the height of the tallest nesting in the current item
	openRanges int // BETWEENs whose AND is yet to come
}

func (n *nesting) height() int { return n.structure + max(n.tallest, n.operators+n.inner) }

func (n *nesting) endItem() {
	n.tallest = max(n.tallest, n.operators+n.inner)
	n.operators, n.inner = 0, 0
}

func (g *depthGauge) top() *nesting { return &g.open[len(g.open)-1] }

func (g *depthGauge) close() {
	if len(g.open) > 1 {
		height := g.top().height() + 1
		g.open = g.open[:len(g.open)-1]
		g.top().inner = max(g.top().inner, height)
	}
}

func (g *depthGauge) see(token pg.Token) {
	top := g.top()
	switch token {
	case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_PARAM, dot:
	case OpenParenthesis, OpenBracket, pg.Token_CASE:
		g.open = append(g.open, nesting{isCase: token == pg.Token_CASE})
	case CloseParenthesis, CloseBracket:
		for g.top().isCase { // the word was a column's label
			g.close()
		}
		g.close()
	case pg.Token_END_P:
		if top.isCase {
			g.close()
		}
	case semicolon:
		g.open = append(g.open[:0], nesting{})
	case pg.Token_JOIN, pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT:
		top.structure++
		top.endItem()
	case pg.Token_BETWEEN:
		top.openRanges++
		top.operators++
	case pg.Token_AND:
		if top.openRanges > 0 {
			top.openRanges--
		} else {
			top.endItem()
		}
	case Comma, pg.Token_OR, pg.Token_WHEN, pg.Token_THEN:
		top.endItem()
	default:
		top.operators++
	}
}

package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// nowhere is the location of what was not written.
const nowhere int32 = -1

// errorAt returns an error that points into the statement.
func errorAt(at int32, code sqlerr.Code, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(code, format, args...).At(at)
}

// unlocated drops the position of an error that arose in stored text, which the client has not sent.
func unlocated(err error) error {
	if err == nil {
		return nil
	}
	moved := *sqlerr.From(err)
	moved.Offset = 0
	return &moved
}

// words returns the names in a list. A star is "*".
func words(list []*pg.Node) []string {
	names := make([]string, len(list))
	for i, node := range list {
		if names[i] = node.GetString_().GetSval(); node.GetAStar() != nil {
			names[i] = "*"
		}
	}
	return names
}

func lastWord(list []*pg.Node) string { return list[len(list)-1].GetString_().GetSval() }

// quoteName quotes a name if it needs that.
func quoteName(name string) string { return text.QuoteIdentifier(name) }

func quoteNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quoteName(name)
	}
	return strings.Join(quoted, ", ")
}

func resTargets(list []*pg.Node) (targets []*pg.ResTarget) {
	for _, node := range list {
		targets = append(targets, node.GetResTarget())
	}
	return targets
}

// mapAll applies f to each item, up to the first error.
func mapAll[In, Out any](items []In, f func(In) (Out, error)) ([]Out, error) {
	mapped := make([]Out, len(items))
	for i, item := range items {
		var err error
		if mapped[i], err = f(item); err != nil {
			return nil, err
		}
	}
	return mapped, nil
}

// location returns where an expression starts.
func location(node *pg.Node) int32 {
	switch n := node.GetNode().(type) {
	case nil:
		return nowhere
	case *pg.Node_AConst:
		return n.AConst.Location
	case *pg.Node_ColumnRef:
		return n.ColumnRef.Location
	case *pg.Node_AExpr:
		return leftmost(n.AExpr.Location, location(n.AExpr.Lexpr))
	case *pg.Node_BoolExpr:
		return leftmost(n.BoolExpr.Location, location(n.BoolExpr.Args[0]))
	case *pg.Node_TypeCast:
		return leftmost(leftmost(n.TypeCast.Location, n.TypeCast.TypeName.Location), location(n.TypeCast.Arg))
	case *pg.Node_SubLink:
		return leftmost(n.SubLink.Location, location(n.SubLink.Testexpr))
	case *pg.Node_NullTest:
		return location(n.NullTest.Arg)
	case *pg.Node_BooleanTest:
		return location(n.BooleanTest.Arg)
	case *pg.Node_CollateClause:
		return location(n.CollateClause.Arg)
	case *pg.Node_AIndirection:
		return location(n.AIndirection.Arg)
	case *pg.Node_SortBy:
		return location(n.SortBy.Node)
	}
	wrapper := node.ProtoReflect()
	inner := wrapper.Get(wrapper.WhichOneof(wrapper.Descriptor().Oneofs().Get(0))).Message().Interface()
	if located, ok := inner.(interface{ GetLocation() int32 }); ok {
		return located.GetLocation()
	}
	return nowhere
}

func leftmost(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

// firstKeyword names a construct by the word that it starts with.
func (b *binder) firstKeyword(at int32) string {
	if tokens, _ := b.tokensFrom(at); len(tokens) > 0 && at != nowhere {
		return strings.ToUpper(b.stmt.Between(tokens[0].Start, tokens[0].End))
	}
	return "this syntax"
}

// commandName names a statement as its author did: GRANT, or CREATE TRIGGER.
func (b *binder) commandName() string {
	tokens, _ := b.tokensFrom(0)
	var name []string
	for _, token := range tokens {
		name = append(name, strings.ToUpper(b.stmt.Between(token.Start, token.End)))
		switch token.Token {
		case pg.Token_CREATE, pg.Token_ALTER, pg.Token_DROP, pg.Token_OR, pg.Token_REPLACE, pg.Token_TEMP,
			pg.Token_TEMPORARY, pg.Token_MATERIALIZED, pg.Token_FOREIGN, pg.Token_REFRESH, pg.Token_EVENT,
			pg.Token_TEXT_P, pg.Token_DEFAULT, pg.Token_EXPLAIN:
		default:
			return strings.Join(name, " ")
		}
	}
	return strings.Join(name, " ")
}

// tokensFrom returns the statement's tokens from a location onwards.
func (b *binder) tokensFrom(at int32) (_ []*pg.ScanToken, err error) {
	if b.tokens == nil {
		b.tokens, err = b.stmt.Tokens()
	}
	first, _ := slices.BinarySearchFunc(b.tokens, at, func(token *pg.ScanToken, at int32) int { return cmp.Compare(token.Start, at) })
	return b.tokens[first:], err
}

// tokensAfter returns the tokens that follow the first keyword of a kind from a location onwards.
func (b *binder) tokensAfter(at int32, keyword pg.Token) ([]*pg.ScanToken, error) {
	tokens, err := b.tokensFrom(at)
	return tokens[outermostIndex(tokens, isToken(keyword))+1:], err
}

func isToken(kind pg.Token) func(*pg.ScanToken) bool {
	return func(token *pg.ScanToken) bool { return token.Token == kind }
}

func (b *binder) textOf(tokens []*pg.ScanToken) string {
	return b.stmt.Between(tokens[0].Start, tokens[len(tokens)-1].End)
}

// parenthesized returns the text in the first parentheses from a location onwards.
func (b *binder) parenthesized(at int32) string {
	tokens, _ := b.tokensAfter(at, parse.OpenParenthesis) // a text that was parsed can be scanned
	return b.textOf(tokens[:outermostIndex(tokens, isToken(parse.CloseParenthesis))])
}

// outermostIndex returns the place of the first token outside parentheses and brackets that passes the test, or -1.
func outermostIndex(tokens []*pg.ScanToken, test func(*pg.ScanToken) bool) int {
	depth := 0
	for i, token := range tokens {
		switch {
		case depth == 0 && test(token):
			return i
		case token.Token == parse.OpenParenthesis || token.Token == parse.OpenBracket:
			depth++
		case token.Token == parse.CloseParenthesis || token.Token == parse.CloseBracket:
			depth--
		}
	}
	return -1
}

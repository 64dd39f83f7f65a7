package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/parse"
)

// quoteName quotes a name if it needs that.
func quoteName(name string) string { return text.QuoteIdentifier(name) }

// firstKeyword names a construct by the word that it starts with.
func (b *Binder) firstKeyword(at int32) string {
	if tokens, _ := b.tokensFrom(at); len(tokens) > 0 && at != parse.Nowhere {
		return strings.ToUpper(b.stmt.Between(tokens[0].Start, tokens[0].End))
	}
	return "this syntax"
}

// CommandName names a statement as its author did: GRANT, or CREATE TRIGGER.
func (b *Binder) CommandName() string {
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
func (b *Binder) tokensFrom(at int32) (_ []*pg.ScanToken, err error) {
	if b.tokens == nil {
		b.tokens, err = b.stmt.Tokens()
	}
	first, _ := slices.BinarySearchFunc(b.tokens, at, func(token *pg.ScanToken, at int32) int { return cmp.Compare(token.Start, at) })
	return b.tokens[first:], err
}

package parse

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Enforcement is [NOT] ENFORCED, which PostgreSQL has from version 18.
type Enforcement struct {
	// At is the location of the constraint that it follows. Name is set instead for ALTER CONSTRAINT.
	At       int32
	Name     string
	Enforced bool
}

// enforcements lifts them from a list of columns and constraints, or of actions, up to a parenthesis that ends it.
func (l lifter) enforcements() (found []Enforcement) {
	// These are the words that can end a constraint, so that ENFORCED after one is not a name.
	ends := []string{"(", "key", "unique", "distinct", "full", "simple", "action", "restrict", "cascade", "null", "default", "deferrable", "deferred", "immediate", "valid"}
	current, previous, foreign := Enforcement{At: Nowhere}, "", false
	for len(l.tokens) > 0 && l.word(0) != ")" {
		word, at := l.word(0), l.tokens[0].Start
		switch {
		case word == ",":
			current, foreign = Enforcement{At: Nowhere}, false
		case word == "constraint" && len(l.tokens) > 2:
			l.skip()
			if previous == "alter" {
				current, word = Enforcement{At: Nowhere, Name: l.identifier()}, ends[0]
				break
			}
			l.skip()
			current, foreign = Enforcement{At: at}, l.word(0) == "foreign"
			word = l.word(0)
		case word == "primary" || word == "unique" || word == "check" || word == "foreign" || word == "references" && !foreign:
			current, foreign = Enforcement{At: at}, word == "foreign"
		case current.At == Nowhere && current.Name == "":
		case word == "not" && l.word(1) == "enforced", word == "enforced" && slices.Contains(ends, previous):
			current.Enforced = word == "enforced"
			l.takeWords("not")
			l.take()
			found, previous = append(found, current), ends[0]
			continue
		}
		previous = word
		l.skip()
	}
	return found
}

// identifier returns the next token as a name.
func (l *lifter) identifier() string {
	var result pg.ParseResult
	if err := run(parseToProtobuf, "SELECT 1 AS "+l.sql[l.tokens[0].Start:l.tokens[0].End], &result); err != nil {
		return "" // the statement's own parsing will say why
	}
	return result.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Name
}

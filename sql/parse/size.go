package parse

import (
	"strings"

	"github.com/shoaldb/shoal/sql/value/memory"
)

// The least that a statement takes while it is parsed and bound, for each token and each byte of its text.
const (
	bytesPerToken = 200
	textCopies    = 3
)

// checkSize refuses a statement whose tree the process could not hold. Even the scanner's
// output might be too much, so it estimates the tokens: the words and marks outside quotes.
func checkSize(sql string) error {
	if memory.RequireHeap(len(sql)*(bytesPerToken+textCopies)) == nil {
		return nil
	}
	tokens, quoted, inWord := 0, false, false
	for i := range len(sql) {
		c := sql[i]
		if c == '\'' {
			quoted = !quoted
		}
		blank, mark := c <= ' ', strings.IndexByte(",;()[]+-*/%<>=|:~^&@#", c) >= 0
		if !quoted && (mark || !blank && !inWord) {
			tokens++
		}
		inWord = !blank && !mark
	}
	return memory.RequireHeap(tokens*bytesPerToken + len(sql)*textCopies)
}

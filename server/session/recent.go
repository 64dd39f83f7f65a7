package session

import (
	"strings"

	"github.com/shoaldb/shoal/sql/parse"
)

// recentTexts keeps the syntax of a session's last few short texts. Drivers and pools
// send the same ones around every statement, and parsing is a third of their cost.
type recentTexts struct {
	parsed [4]parsedText
	next   int
}

type parsedText struct {
	text       string
	statements []parse.Statement
}

const longestRecentText = 128

func (r *recentTexts) split(text string) ([]parse.Statement, error) {
	if len(text) > longestRecentText {
		return parse.Split(text)
	}
	for _, known := range &r.parsed {
		if known.text == text {
			return known.statements, nil
		}
	}
	text = strings.Clone(text)
	statements, err := parse.Split(text)
	if err == nil {
		r.parsed[r.next], r.next = parsedText{text, statements}, (r.next+1)%len(r.parsed)
	}
	return statements, err
}

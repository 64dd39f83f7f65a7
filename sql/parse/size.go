package parse

import (
	"strings"
)

// What a statement takes for each token and each byte of its text: at most while it is parsed, and as a tree afterwards.
const (
	parsingPerToken, parsingPerByte = 600, 6
	treePerToken, treePerByte       = 150, 2
)

// parsingSize estimates what the grammar takes, most of it in C.
func parsingSize(sql string) int { return countTokens(sql)*parsingPerToken + len(sql)*parsingPerByte }

// Size estimates the heap that keeping the statement takes.
func (s Statement) Size() int {
	return countTokens(s.Text)*treePerToken + len(s.Text)*(treePerByte-1) + len(s.input)
}

// countTokens counts about what the scanner would, whose output might itself be too large to hold.
func countTokens(sql string) (tokens int) {
	for escaping := false; sql != ""; tokens++ {
		if escaping && sql[0] == '\'' { // whether this goes on with the E'...' before it is for the scanner to say
			return tokens + len(sql)/2
		}
		escaping = startsEscaped(sql) || escaping && strings.HasPrefix(sql, "--")
		sql = sql[tokenLength(sql):]
		for sql != "" && sql[0] <= ' ' {
			sql = sql[1:]
		}
	}
	return tokens
}

// tokenLength measures the quoted text, comment, word or mark that sql starts with. One that does not end takes the rest.
func tokenLength(sql string) int {
	through := func(from int, closer string) int {
		if at := strings.Index(sql[from:], closer); at >= 0 {
			return from + at + len(closer)
		}
		return len(sql)
	}
	word := 0
	for word < len(sql) && (isWordByte(sql[word]) || sql[word] == '$' && word > 0 && sql[0] > '9') {
		word++
	}
	switch {
	case startsEscaped(sql):
		return escapedLength(sql)
	case word > 0:
		return word
	case sql[0] == '\'' || sql[0] == '"':
		return through(1, sql[:1])
	case strings.HasPrefix(sql, "--"):
		if end := strings.IndexAny(sql, "\r\n"); end >= 0 {
			return end
		}
		return len(sql)
	case strings.HasPrefix(sql, "/*"):
		return commentLength(sql)
	case sql[0] == '$':
		end := 1
		for end < len(sql) && isWordByte(sql[end]) && sql[1] > '9' {
			end++
		}
		if strings.HasPrefix(sql[end:], "$") {
			return through(end+1, sql[:end+1])
		}
	}
	return 1
}

func startsEscaped(sql string) bool {
	return strings.HasPrefix(sql, "E'") || strings.HasPrefix(sql, "e'")
}

func isWordByte(c byte) bool { return c >= 0x80 || c == '_' || c-'0' < 10 || (c|' ')-'a' < 26 }

// escapedLength measures a string such as E'it\'s'.
func escapedLength(sql string) int {
	for at := 2; at < len(sql); at++ {
		if sql[at] == '\\' || strings.HasPrefix(sql[at:], "''") {
			at++
		} else if sql[at] == '\'' {
			return at + 1
		}
	}
	return len(sql)
}

// commentLength measures a comment in slashes and stars, which may have others within it.
func commentLength(sql string) int {
	for at, depth := 0, 0; at+1 < len(sql); at++ {
		switch sql[at : at+2] {
		case "/*":
			at, depth = at+1, depth+1
		case "*/":
			at, depth = at+1, depth-1
		}
		if depth == 0 {
			return at + 1
		}
	}
	return len(sql)
}

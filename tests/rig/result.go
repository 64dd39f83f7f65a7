package rig

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"
)

// Result is a statement's rows, sorted unless it ordered them, or its error.
type Result struct {
	// A row is its values with " | " between them. One that could be misread is quoted as in Go.
	Rows []string
	// Columns and Tag are those of the last statement that was sent.
	Columns []Column
	Tag     string
	// Code is a SQLSTATE, or "lost" for a broken connection.
	Code    string
	Message string
}

// Column describes one column of a result.
type Column struct {
	Name string
	// Type is an OID, or 0 for a type that a user made, whose OID differs between servers.
	Type uint32
}

// firstUserOID is where PostgreSQL starts to number what users make.
const firstUserOID = 16384

// Equal compares rows, and errors by their codes alone.
func (r Result) Equal(other Result) bool {
	return r.Code == other.Code && slices.Equal(r.Rows, other.Rows)
}

// String returns the result as a script has it, each line ending in a newline.
func (r Result) String() string {
	if r.Code != "" {
		return "! " + r.Code + " " + strings.ReplaceAll(r.Message, "\n", " ") + "\n"
	}
	var text strings.Builder
	for _, row := range r.Rows {
		text.WriteString(strings.TrimSpace("> "+row) + "\n")
	}
	return text.String()
}

func (r *Result) add(answer *pgconn.Result) {
	r.Columns, r.Tag = nil, answer.CommandTag.String()
	for _, field := range answer.FieldDescriptions {
		column := Column{Name: field.Name}
		if field.DataTypeOID < firstUserOID {
			column.Type = field.DataTypeOID
		}
		r.Columns = append(r.Columns, column)
	}
	for _, values := range answer.Rows {
		texts := make([]string, len(values))
		for i, value := range values {
			texts[i] = spellValue(value)
		}
		r.Rows = append(r.Rows, strings.Join(texts, " | "))
	}
}

func spellValue(value []byte) string {
	switch text := string(value); {
	case value == nil:
		return "NULL"
	case text == "NULL" || strings.Contains(text, "|"):
		return strconv.Quote(text)
	default:
		return spellLine(text)
	}
}

func spellLine(text string) string {
	if text == "" || text[0] == '"' || text != strings.TrimSpace(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

var (
	quotedText = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	orderBy    = regexp.MustCompile(`(?i)\bORDER\s+BY\b`)
)

// isOrdered reports whether the order of a statement's output means something.
func isOrdered(statement string) bool {
	if copiesOut.MatchString(statement) {
		return orderBy.MatchString(statement)
	}
	statement = quotedText.ReplaceAllString(statement, "")
	for _, at := range orderBy.FindAllStringIndex(statement, -1) {
		if before := statement[:at[0]]; strings.Count(before, "(") == strings.Count(before, ")") {
			return true
		}
	}
	return false
}

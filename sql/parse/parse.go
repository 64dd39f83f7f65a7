// Package parse turns SQL text into PostgreSQL 17's own syntax tree.
//
// The grammar is PostgreSQL's C code: linked in under cgo, and run as WebAssembly
// without it. Only bind and ddl look inside a tree, and they modify only copies, so
// a Statement may be kept and bound many times, concurrently.
package parse

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// Statement is one parsed statement.
type Statement struct {
	// Text is the statement's own part of the input.
	Text string
	// Tree locates its nodes by byte offsets into the whole input.
	Tree    *pg.Node
	Clauses Clauses

	input      string
	start, end int32
}

// Split parses statements separated by semicolons. Empty ones are left out.
func Split(sql string) ([]Statement, error) {
	if len(sql) > LongText {
		if err := memory.ClaimHeap(parsingSize(sql)); err != nil {
			return nil, err
		}
	}
	return split(sql)
}

// LongText is the length up to which a text is parsed too soon, and in too little memory, to be stopped or refused.
const LongText = 16 << 10

// SplitUntil is Split for a client's text. It waits for memory if need be, and gives up when ctx ends.
func SplitUntil(ctx context.Context, sql string) ([]Statement, error) {
	if len(sql) <= LongText {
		return split(sql)
	}
	var statements []Statement
	err := memory.RunDetached(ctx, parsingSize(sql), func() (err error) {
		statements, err = split(sql)
		return err
	})
	if err != nil {
		return nil, err
	}
	return statements, nil
}

func split(sql string) ([]Statement, error) {
	if err := checkEncoding(sql); err != nil {
		return nil, err
	}
	if err := checkDepth(sql); err != nil {
		return nil, err
	}
	result, clauses, err := parseWithClauses(sql)
	if err != nil {
		return nil, err
	}
	statements := make([]Statement, len(result.Stmts))
	for i, raw := range result.Stmts {
		start, end := raw.StmtLocation, int32(len(sql))
		if raw.StmtLen > 0 {
			end = start + raw.StmtLen
		}
		statements[i] = Statement{Text: strings.TrimSpace(sql[start:end]), Tree: raw.Stmt, input: sql, start: start, end: end}
	}
	for at, found := range clauses {
		statements[sort.Search(len(statements), func(i int) bool { return statements[i].end > at })].Clauses = found
	}
	return statements, nil
}

// parseWithClauses looks for Shoal's own clauses only if the grammar refuses the text, as it does each of them.
func parseWithClauses(sql string) (*pg.ParseResult, map[int32]Clauses, error) {
	var result pg.ParseResult
	refusal := run(parseToProtobuf, sql, &result)
	if !sqlerr.Is(refusal, sqlerr.SyntaxError) {
		return &result, nil, refusal
	}
	lifted, err := liftClauses(sql)
	if string(lifted.blanked) == sql {
		return nil, nil, refusal
	} else if err == nil {
		err = run(parseToProtobuf, string(lifted.blanked), &result)
	}
	return &result, lifted.found, err
}

// Tokens returns the statement's tokens, without comments. They are located as its nodes are.
func (s Statement) Tokens() ([]*pg.ScanToken, error) {
	tokens, err := scan(s.input[s.start:s.end])
	for _, token := range tokens {
		token.Start += s.start
		token.End += s.start
	}
	return tokens, err
}

// Between returns the text from one location up to another.
func (s Statement) Between(start, end int32) string { return s.input[start:end] }

// Scan returns the tokens of a text that is in another language than SQL, but is made of the same.
func Scan(text string) ([]*pg.ScanToken, error) {
	if err := memory.RequireHeap(parsingSize(text)); err != nil {
		return nil, err
	}
	return scan(text)
}

func scan(sql string) ([]*pg.ScanToken, error) {
	var result pg.ScanResult
	err := run(scanToProtobuf, sql, &result)
	return slices.DeleteFunc(result.Tokens, func(token *pg.ScanToken) bool {
		return token.Token == pg.Token_C_COMMENT || token.Token == pg.Token_SQL_COMMENT
	}), err
}

// run passes sql through the scanner or the parser, and decodes what it returns.
func run(stage func(string) ([]byte, error), sql string, into proto.Message) error {
	encoded, err := stage(sql)
	if len(sql) > LongText {
		trimHeap()
	}
	if message, position, ok := grammarError(err); ok {
		at := byteOffset(sql, position)
		return describe(message, sql[max(at, 0):]).At(at)
	} else if err != nil {
		return err
	}
	const messagesPerLevel = 8
	return proto.UnmarshalOptions{RecursionLimit: messagesPerLevel * maxDepth}.Unmarshal(encoded, into)
}

// grammarCodes gives the SQLSTATEs, which the library drops, of the grammar's errors other than 42601.
var grammarCodes = []struct {
	words string
	code  sqlerr.Code
}{
	{"not implemented", sqlerr.FeatureNotSupported},
	{"not yet implemented", sqlerr.FeatureNotSupported},
	{"no longer supported", sqlerr.FeatureNotSupported},
	{"not supported on recursive views", sqlerr.FeatureNotSupported},
	{"cannot include schema elements", sqlerr.FeatureNotSupported},
	{"constraints cannot be marked", sqlerr.FeatureNotSupported},
	{"frame start", sqlerr.WindowingError},
	{"frame end", sqlerr.WindowingError},
	{"precision for type float", sqlerr.InvalidParameterValue},
	{"unrecognized partitioning strategy", sqlerr.InvalidParameterValue},
	{"unrecognized JSON encoding", sqlerr.InvalidParameterValue},
	{"invalid byte sequence", sqlerr.CharacterNotInRepertoire},
	{"role name", sqlerr.ReservedName},
}

// describe gives a code to an error that points at the start of rest.
func describe(message, rest string) *sqlerr.Error {
	complaint, _, _ := strings.Cut(message, " at or near ")
	if strings.HasPrefix(complaint, "memory exhausted") {
		return errTooDeep
	}
	if message == "invalid Unicode escape" && (strings.HasPrefix(rest, `\u`) || strings.HasPrefix(rest, `\U`)) {
		return sqlerr.New(sqlerr.InvalidEscapeSequence, "%s", message)
	}
	for _, known := range grammarCodes {
		if strings.Contains(complaint, known.words) {
			return sqlerr.New(known.code, "%s", message)
		}
	}
	return sqlerr.New(sqlerr.SyntaxError, "%s", message)
}

// byteOffset converts a position that counts characters from 1. Position 0 is unknown, and gives -1.
func byteOffset(sql string, position int) int32 {
	if position <= 0 {
		return -1
	}
	for offset := range sql {
		position--
		if position == 0 {
			return int32(offset)
		}
	}
	return int32(len(sql))
}

func checkEncoding(sql string) error {
	if utf8.ValidString(sql) && strings.IndexByte(sql, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(sql)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		sql = sql[size:]
	}
	shown := make([]string, min(claimedLength(sql[0]), len(sql)))
	for i := range shown {
		shown[i] = fmt.Sprintf("0x%02x", sql[i])
	}
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`, strings.Join(shown, " "))
}

// claimedLength returns the length of the UTF-8 sequence that a byte says it starts.
func claimedLength(first byte) int {
	switch {
	case first&0xe0 == 0xc0:
		return 2
	case first&0xf0 == 0xe0:
		return 3
	case first&0xf8 == 0xf0:
		return 4
	}
	return 1
}

package parse

import pg "github.com/pganalyze/pg_query_go/v6"

// The scanner names punctuation by its code.
const (
	OpenParenthesis  = pg.Token_ASCII_40
	CloseParenthesis = pg.Token_ASCII_41
	Asterisk         = pg.Token_ASCII_42
	Comma            = pg.Token_ASCII_44
	dot              = pg.Token_ASCII_46
	semicolon        = pg.Token_ASCII_59
	OpenBracket      = pg.Token_ASCII_91
	CloseBracket     = pg.Token_ASCII_93
)

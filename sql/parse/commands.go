package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
)

// Command is a statement that PostgreSQL lacks. Its tree is that of ANALYZE, for the same tables.
type Command string

// The commands.
const (
	Optimize Command = "OPTIMIZE" // OPTIMIZE TABLE name [, ...]
	Restore  Command = "RESTORE"  // RESTORE TABLE name TO 'moment'
	// RESTORE DATABASE name TO 'moment'
	RestoreDatabase Command = "RESTORE DATABASE"
)

// command lifts a statement that starts with the two words of a command.
func (l *lifter) command(command Command) error {
	start, _ := l.take()
	l.take()
	copy(l.blanked[start:], "ANALYZE")
	l.clauses.Command = command
	for more := true; more; {
		if err := l.skipName(); err != nil {
			return err
		}
		more = command == Optimize && l.word(0) == ","
		if more {
			l.skip()
		}
	}
	if command != Optimize {
		if err := l.moment(); err != nil {
			return err
		}
	}
	if len(l.tokens) > 0 {
		return l.syntaxError()
	}
	return nil
}

func (l *lifter) skipName() error {
	for {
		if word := l.word(0); word == "" || word == "(" || word == "verbose" {
			return l.syntaxError()
		}
		l.skip()
		if l.word(0) != "." {
			return nil
		}
		l.skip()
	}
}

func (l *lifter) moment() error {
	if !l.takeWords("to") || len(l.tokens) == 0 || l.tokens[0].Token != pg.Token_SCONST && l.tokens[0].Token != pg.Token_ICONST {
		return l.syntaxError()
	}
	start, end := l.take()
	var result pg.ParseResult
	if err := run(parseToProtobuf, "SELECT "+l.sql[start:end], &result); err != nil {
		return err
	}
	l.clauses.Moment = l.sql[start:end]
	if text := result.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Val.GetAConst().GetSval(); text != nil {
		l.clauses.Moment = text.Sval
	}
	return nil
}

package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// The commands on workload groups. The tree has the group as its one table, or none for the reserved word DEFAULT.
const (
	CreateWorkloadGroup Command = "CREATE WORKLOAD GROUP" // [IF NOT EXISTS] name [WITH (option = value, ...)]
	AlterWorkloadGroup  Command = "ALTER WORKLOAD GROUP"  // name WITH (option = value, ...)
	DropWorkloadGroup   Command = "DROP WORKLOAD GROUP"   // [IF EXISTS] name
)

// workloadCommand returns the one that the statement starts with, or nothing.
func (l *lifter) workloadCommand() Command {
	switch command := Command(strings.ToUpper(l.word(0) + " " + l.word(1) + " " + l.word(2))); command {
	case CreateWorkloadGroup, AlterWorkloadGroup, DropWorkloadGroup:
		return command
	default:
		return ""
	}
}

func (l *lifter) workloadGroup(command Command) error {
	start, end := l.tokens[0].Start, l.tokens[2].End
	copy(l.blanked[start:end], "ANALYZE"+strings.Repeat(" ", int(end-start)))
	l.tokens, l.clauses.Command = l.tokens[3:], command
	switch command {
	case CreateWorkloadGroup:
		l.clauses.Tolerant = l.takeWords("if", "not", "exists")
	case DropWorkloadGroup:
		l.clauses.Tolerant = l.takeWords("if", "exists")
	}
	switch l.word(0) {
	case "", "(", "verbose":
		return l.syntaxError()
	case "default":
		l.take()
	default:
		l.skip()
	}
	if command != DropWorkloadGroup && (l.word(0) == "with" || l.word(0) == "set") {
		l.take()
		if err := l.takeOptions(); err != nil {
			return err
		}
	}
	if len(l.tokens) > 0 || command == AlterWorkloadGroup && l.clauses.Options == nil {
		return l.syntaxError()
	}
	return nil
}

// takeOptions has the grammar read a list of options where it stands.
func (l *lifter) takeOptions() error {
	if l.word(0) != "(" {
		return l.syntaxError()
	}
	const prefix = "ALTER TABLE t SET"
	start, end := l.take()
	var result pg.ParseResult
	if err := run(parseToProtobuf, prefix+strings.Repeat(" ", int(start)-len(prefix))+l.sql[start:end], &result); err != nil {
		return err
	}
	l.clauses.Options = result.Stmts[0].Stmt.GetAlterTableStmt().Cmds[0].GetAlterTableCmd().Def.GetList().Items
	return nil
}

package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Clauses are the parts of a statement that PostgreSQL's grammar lacks.
type Clauses struct {
	// Options holds DISTRIBUTED and PROPERTIES, as the options of WITH that mean the same, the FORMAT json of a COPY, or a workload group's.
	Options []*pg.Node
	// PartitionBy is that of CREATE TABLE AS.
	PartitionBy *pg.PartitionSpec
	// Partitions are those of INSERT INTO t PARTITION (...).
	Partitions   []*pg.ColumnRef
	Enforcements []Enforcement
	// Command is empty unless the whole statement is Shoal's own. Moment is what follows the TO of a Restore.
	Command Command
	Moment  string
	// Tolerant is a Command's IF EXISTS or IF NOT EXISTS.
	Tolerant bool
}

// lifter takes Shoal's own clauses out of a text. It leaves spaces, so that positions stay true.
type lifter struct {
	sql     string
	blanked []byte
	// found is by the location of each statement's first token.
	found map[int32]Clauses

	// tokens is what remains of the current statement, and clauses what it has given.
	tokens  []*pg.ScanToken
	clauses Clauses
}

func liftClauses(sql string) (*lifter, error) {
	tokens, err := scan(sql)
	l := &lifter{sql: sql, blanked: []byte(sql), found: map[int32]Clauses{}}
	for err == nil && len(tokens) > 0 {
		end := slices.IndexFunc(tokens, func(token *pg.ScanToken) bool { return token.Token == semicolon })
		if end < 0 {
			end = len(tokens)
		}
		l.tokens, l.clauses = tokens[:end], Clauses{}
		err = l.statement()
		if l.clauses.Options != nil || l.clauses.PartitionBy != nil || l.clauses.Partitions != nil || l.clauses.Command != "" || l.clauses.Enforcements != nil {
			l.found[tokens[0].Start] = l.clauses
		}
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return l, err
}

// word returns the nth remaining token in lower case, or nothing.
func (l *lifter) word(n int) string {
	if n >= len(l.tokens) {
		return ""
	}
	return strings.ToLower(l.sql[l.tokens[n].Start:l.tokens[n].End])
}

// skip passes one token, or all that a parenthesis encloses.
func (l *lifter) skip() {
	for depth := 0; len(l.tokens) > 0; {
		switch l.tokens[0].Token {
		case OpenParenthesis:
			depth++
		case CloseParenthesis:
			depth--
		}
		l.tokens = l.tokens[1:]
		if depth <= 0 {
			return
		}
	}
}

// take blanks what skip passes, and returns where that was.
func (l *lifter) take() (start, end int32) {
	before := l.tokens
	l.skip()
	start, end = before[0].Start, before[len(before)-len(l.tokens)-1].End
	copy(l.blanked[start:end], strings.Repeat(" ", int(end-start)))
	return start, end
}

// takeWords takes the words, if they come next.
func (l *lifter) takeWords(words ...string) bool {
	for i, word := range words {
		if l.word(i) != word {
			return false
		}
	}
	for range words {
		l.take()
	}
	return true
}

// takeList takes expressions in parentheses, and has the grammar read them where they stand.
func (l *lifter) takeList() ([]*pg.Node, error) {
	if l.word(0) != "(" {
		return nil, l.syntaxError()
	}
	const prefix = "VALUES"
	start, end := l.take()
	var result pg.ParseResult
	if err := run(parseToProtobuf, prefix+strings.Repeat(" ", int(start)-len(prefix))+l.sql[start:end], &result); err != nil {
		return nil, err
	}
	return result.Stmts[0].Stmt.GetSelectStmt().ValuesLists[0].GetList().Items, nil
}

func (l *lifter) syntaxError() error {
	if len(l.tokens) == 0 {
		return sqlerr.New(sqlerr.SyntaxError, "syntax error at end of input").At(int32(len(l.sql)))
	}
	next := l.tokens[0]
	return sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%s"`, l.sql[next.Start:next.End]).At(next.Start)
}

func (l *lifter) statement() error {
	if first := Command(strings.ToUpper(l.word(0))); (first == Optimize || first == Restore) && l.word(1) == "table" {
		return l.command(first)
	} else if first == Restore && l.word(1) == "database" {
		return l.command(RestoreDatabase)
	} else if command := l.workloadCommand(); command != "" {
		return l.workloadGroup(command)
	} else if l.word(0) == "copy" {
		l.copyFormat()
		return nil
	}
	for ; len(l.tokens) > 0; l.skip() {
		switch {
		case l.word(0) == "insert" && l.word(1) == "into":
			return l.insert()
		case l.word(0) == "create" && (l.word(1) == "table" || l.word(2) == "table" || l.word(3) == "table" || l.word(1) == "materialized"):
			return l.createTable()
		case l.word(0) == "alter" && l.word(1) == "table":
			l.clauses.Enforcements = l.enforcements()
			return nil
		}
	}
	return nil
}

// copyFormat takes the second word of COPY's FORMAT json, since the grammar keeps that pair for SQL/JSON.
func (l *lifter) copyFormat() {
	for len(l.tokens) > 0 && l.word(0) != "to" && l.word(0) != "from" {
		l.skip()
	}
	for ; len(l.tokens) > 0 && l.word(0) != "where"; l.tokens = l.tokens[1:] {
		if l.word(1) == "format" && l.word(2) == "json" {
			l.addOption("format", pg.MakeStrNode("json"), l.tokens[1].Start)
			l.tokens = l.tokens[2:]
			l.take()
			return
		}
	}
}

func (l *lifter) insert() error {
	for l.tokens = l.tokens[1:]; len(l.tokens) > 1 && slices.Contains([]string{"into", ".", "as"}, l.word(0)); {
		l.tokens = l.tokens[2:]
	}
	if !l.takeWords("partition") {
		return nil
	}
	start := l.tokens
	names, err := l.takeList()
	for _, name := range names {
		if name.GetColumnRef() == nil {
			return sqlerr.New(sqlerr.SyntaxError, "PARTITION takes a list of names").At(start[0].Start)
		}
		l.clauses.Partitions = append(l.clauses.Partitions, name.GetColumnRef())
	}
	return err
}

func (l *lifter) createTable() (err error) {
	rest := *l
	for len(rest.tokens) > 0 && rest.word(0) != "as" {
		rest.skip()
	}
	fromQuery := len(rest.tokens) > 0
	for err == nil && len(l.tokens) > len(rest.tokens) {
		switch at := l.tokens[0].Start; {
		case l.takeWords("distributed", "randomly"):
			l.addOption("distributed_by", pg.MakeStrNode(""), at)
		case l.takeWords("distributed", "by"):
			err = l.distributedBy(at)
		case l.word(1) == "(" && strings.HasPrefix(l.word(2), "'") && l.takeWords("properties"):
			err = l.properties(at)
		case fromQuery && l.clauses.PartitionBy == nil && l.takeWords("partition", "by"):
			err = l.partitionBy(at)
		case l.word(0) == "(":
			list := *l
			list.tokens = l.tokens[1:]
			l.clauses.Enforcements = append(l.clauses.Enforcements, list.enforcements()...)
			l.skip()
		default:
			l.skip()
		}
	}
	return err
}

func (l *lifter) addOption(name string, value *pg.Node, at int32) {
	l.clauses.Options = append(l.clauses.Options, pg.MakeSimpleDefElemNode(name, value, at))
}

func (l *lifter) distributedBy(at int32) error {
	l.takeWords("hash")
	columns, err := l.takeList()
	if err != nil {
		return err
	}
	for i, column := range columns {
		path := column.GetColumnRef().GetFields()
		if len(path) != 1 || path[0].GetString_() == nil {
			return sqlerr.New(sqlerr.SyntaxError, "DISTRIBUTED BY takes a list of column names").At(at)
		}
		columns[i] = path[0]
	}
	l.addOption("distributed_by", pg.MakeListNode(columns), at)
	if !l.takeWords("buckets") {
		return nil
	} else if len(l.tokens) == 0 || l.tokens[0].Token != pg.Token_ICONST {
		return l.syntaxError()
	}
	start, end := l.take()
	l.addOption("buckets", pg.MakeStrNode(l.sql[start:end]), start)
	return nil
}

func (l *lifter) properties(at int32) error {
	pairs, err := l.takeList()
	for _, node := range pairs {
		pair := node.GetAExpr()
		name, value := pair.GetLexpr().GetAConst().GetSval(), pair.GetRexpr().GetAConst().GetSval()
		if name == nil || value == nil || pair.Kind != pg.A_Expr_Kind_AEXPR_OP || pair.Name[0].GetString_().GetSval() != "=" {
			return sqlerr.New(sqlerr.SyntaxError, "PROPERTIES takes a list of 'name' = 'value'").At(at)
		}
		l.addOption(name.Sval, pg.MakeStrNode(value.Sval), pair.Location)
	}
	return err
}

func (l *lifter) partitionBy(at int32) error {
	strategy, known := pg.PartitionStrategy_value["PARTITION_STRATEGY_"+strings.ToUpper(l.word(0))]
	if !known {
		return l.syntaxError()
	}
	l.take()
	keys, err := l.takeList()
	for i, key := range keys {
		keys[i] = &pg.Node{Node: &pg.Node_PartitionElem{PartitionElem: &pg.PartitionElem{Expr: key, Location: at}}}
	}
	l.clauses.PartitionBy = &pg.PartitionSpec{Strategy: pg.PartitionStrategy(strategy), PartParams: keys, Location: at}
	return err
}

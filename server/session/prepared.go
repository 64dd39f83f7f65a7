package session

import (
	"time"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// prepared is a statement that the session keeps.
type prepared struct {
	engine.Prepared
	// source is the whole text of which the statement was a part.
	source string
	// made and fromSQL are for pg_prepared_statements.
	made    time.Time
	fromSQL bool
	size    memory.Part
}

// preparedBytes is about what a statement takes beside its syntax, and columnBytes what each of its columns adds.
const preparedBytes, columnBytes = 512, 128

// Prepare is the protocol's Parse. An OID of 0 leaves a parameter's type to be inferred.
func (s *Session) Prepare(name, text string, oids []uint32) error {
	if name == "" {
		s.CloseStatement("")
	}
	text, err := fromClient(s.Settings().Values(), text)
	if err != nil {
		return err
	}
	statements, err := s.split(text)
	if err != nil {
		return err
	}
	if len(statements) > 1 {
		return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	stmt := &prepared{source: text, Prepared: engine.Prepared{Parameters: make([]types.Type, len(oids)), Literals: &bind.Literals{}}}
	for i, oid := range oids {
		var known bool
		stmt.Parameters[i], known = types.ByOID(oid)
		if oid >= types.FirstUserOID {
			stmt.Parameters[i] = types.Undescribed(oid) // binding looks it up
		} else if !known && oid != 0 {
			return sqlerr.Unsupported("the type with OID %d", oid)
		}
	}
	if len(statements) == 1 {
		stmt.Statement = statements[0]
		if err := s.describe(stmt); err != nil {
			s.LogFailure(text, err)
			return err
		}
	}
	return s.keep(name, stmt)
}

func (s *Session) describe(stmt *prepared) error {
	if err := s.checkAborted(bind.EndsFailure(stmt.Statement)); err != nil {
		return err
	}
	return s.begin().Describe(&stmt.Prepared)
}

func (s *Session) keep(name string, stmt *prepared) error {
	if s.statements[name] != nil {
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	size := preparedBytes + len(name) + max(stmt.Statement.Size(), len(stmt.source)) + columnBytes*(len(stmt.Parameters)+len(stmt.Columns))
	if err := s.Holding.Resize(&stmt.size, size); err != nil {
		return err
	}
	s.statements[name], stmt.made = stmt, time.Now()
	return nil
}

// prepare is PREPARE.
func (s *Session) prepare(a *statement.Prepare) error {
	stmt := &prepared{source: s.source, fromSQL: true, Prepared: engine.Prepared{Statement: a.Statement, Parameters: a.ParamTypes, Literals: &bind.Literals{}}}
	if err := s.describe(stmt); err != nil {
		return err
	}
	return s.keep(a.Name, stmt)
}

func (s *Session) statement(name string) (*prepared, error) {
	switch stmt := s.statements[name]; {
	case stmt != nil:
		return stmt, nil
	case name == "":
		return nil, sqlerr.New(sqlerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	default:
		return nil, sqlerr.New(sqlerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
	}
}

// DescribeStatement returns the types of a prepared statement's parameters, and its columns.
func (s *Session) DescribeStatement(name string) ([]types.Type, []Column, error) {
	stmt, err := s.statement(name)
	if err != nil {
		return nil, nil, err
	}
	return stmt.Parameters, columnsOf(stmt.Columns, false), s.checkAborted(stmt.Columns == nil)
}

// CloseStatement forgets a prepared statement, if there is one.
func (s *Session) CloseStatement(name string) {
	if stmt := s.statements[name]; stmt != nil {
		s.Holding.Set(&stmt.size, 0)
		delete(s.statements, name)
	}
}

func (s *Session) closeStatements() {
	for name := range s.statements {
		s.CloseStatement(name)
	}
}

func (s *Session) deallocate(name string) error {
	if name == "" {
		s.closeStatements()
		return nil
	}
	_, err := s.statement(name)
	s.CloseStatement(name)
	return err
}

package session

import (
	"slices"
	"sync"
	"time"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// prepared is a parsed statement. It is bound anew for each portal, so DDL never leaves it stale.
type prepared struct {
	// source is the whole text of which the statement was a part.
	source string
	// statement has no tree if the text was empty.
	statement  parse.Statement
	parameters []types.Type
	// columns, unless nil, are what the client has been promised.
	columns []Column
	// literals is nil for a statement that is run only once.
	literals *bind.Literals
	// made and fromSQL are for pg_prepared_statements.
	made    time.Time
	fromSQL bool
}

// ErrStalePlan says that DDL has changed the columns of a prepared statement's result.
var ErrStalePlan = sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")

// Prepare is the protocol's Parse. An OID of 0 leaves a parameter's type to be inferred.
func (s *Session) Prepare(name, text string, oids []uint32) error {
	if name == "" {
		delete(s.statements, "")
	}
	statements, err := s.split(text)
	if err != nil {
		return err
	}
	if len(statements) > 1 {
		return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	stmt := &prepared{source: text, parameters: make([]types.Type, len(oids)), literals: &bind.Literals{}}
	for i, oid := range oids {
		var known bool
		if stmt.parameters[i], known = types.ByOID(oid); oid >= types.FirstUserOID {
			stmt.parameters[i] = types.EnumByOID(oid) // binding looks it up
		} else if !known && oid != 0 {
			return sqlerr.Unsupported("the type with OID %d", oid)
		}
	}
	if len(statements) == 1 {
		stmt.statement = statements[0]
		if err := s.describe(stmt); err != nil {
			s.finishEntry(s.beginEntry(text), err)
			return err
		}
	}
	return s.keep(name, stmt)
}

// describe infers the types of a statement's parameters and result.
func (s *Session) describe(stmt *prepared) error {
	p := s.newPortal(stmt)
	defer p.cancel(nil)
	return s.watch(p, func() error {
		ctx, err := s.bindContext(p, stmt)
		if err != nil {
			return err
		}
		bound, parameters, err := bind.Describe(stmt.statement, ctx)
		if err != nil {
			return err
		}
		stmt.parameters, stmt.columns = parameters, s.columnsOf(bound)
		return s.checkAborted(bound)
	})
}

func (s *Session) keep(name string, stmt *prepared) error {
	if s.statements[name] != nil {
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	s.statements[name], stmt.made = stmt, time.Now()
	return nil
}

func (s *Session) prepare(p *portal, stmt *bind.Prepare) error {
	named := &prepared{source: p.source, statement: stmt.Statement, parameters: stmt.ParamTypes, literals: &bind.Literals{}, fromSQL: true}
	ctx, err := s.bindContext(p, named)
	if err != nil {
		return err
	}
	bound, _, err := bind.Describe(named.statement, ctx)
	if err != nil {
		return err
	}
	named.columns = s.columnsOf(bound)
	return s.keep(stmt.Name, named)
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
	switch {
	case err != nil:
		return nil, nil, err
	case s.Status() == Failed && stmt.columns != nil:
		return nil, nil, errAborted
	}
	return stmt.parameters, stmt.columns, nil
}

// CloseStatement forgets a prepared statement, if there is one.
func (s *Session) CloseStatement(name string) { delete(s.statements, name) }

func (s *Session) deallocate(name string) (tag string, err error) {
	if name == "" {
		clear(s.statements)
		return "DEALLOCATE ALL", nil
	}
	_, err = s.statement(name)
	s.CloseStatement(name)
	return "DEALLOCATE", err
}

// Bind makes a portal of a prepared statement. A nil argument is null.
func (s *Session) Bind(name, statement string, arguments [][]byte, argumentFormats, resultFormats []int16) error {
	stmt, err := s.statement(statement)
	if err != nil {
		return err
	}
	if len(arguments) != len(stmt.parameters) {
		return sqlerr.New(sqlerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			len(arguments), statement, len(stmt.parameters))
	}
	p := s.newPortal(stmt)
	p.arguments = sync.OnceValues(func() ([]types.Value, error) {
		return decodeArguments(p.env, stmt.parameters, arguments, argumentFormats)
	})
	return s.open(name, p, func() error {
		if err := s.bind(p); err != nil || p.columns == nil {
			return err
		}
		binary, err := expandFormats(resultFormats, len(p.columns), "result formats but query has %d columns")
		for i := range binary {
			p.columns[i].Binary = binary[i]
		}
		return err
	})
}

// expandFormats says which of count values are binary. No codes mean text, and one serves for all.
func expandFormats(codes []int16, count int, mismatch string) ([]bool, error) {
	if len(codes) > 1 && len(codes) != count {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "bind message has %d "+mismatch, len(codes), count)
	}
	if bad := slices.IndexFunc(codes, func(code int16) bool { return code != 0 && code != 1 }); bad >= 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unsupported format code: %d", codes[bad])
	}
	binary := make([]bool, count)
	for i := range binary {
		binary[i] = len(codes) > 0 && codes[i%len(codes)] == 1
	}
	return binary, nil
}

func decodeArguments(env *function.Env, parameters []types.Type, arguments [][]byte, formats []int16) ([]types.Value, error) {
	binary, err := expandFormats(formats, len(arguments), "parameter formats but %d parameters")
	if err != nil {
		return nil, err
	}
	values := make([]types.Value, len(arguments))
	for i, argument := range arguments {
		switch text := string(argument); {
		case argument == nil:
			values[i] = types.Null
		case binary[i]:
			values[i], err = codec.ParseBinaryValue(env, parameters[i], text)
		default:
			if err = codec.CheckEncoding(text); err == nil {
				values[i], err = codec.ParseValue(env, parameters[i], text)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

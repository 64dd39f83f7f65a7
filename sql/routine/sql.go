package routine

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// sqlBody is that of a routine in SQL.
type sqlBody []*frame.SQL

func parseSQL(r *catalog.Routine) (body sqlBody, _ error) {
	parsed, err := parse.Split(r.Body)
	for i, stmt := range parsed {
		returns := i == len(parsed)-1 && r.Result != types.Void.OID()
		body = append(body, &frame.SQL{Statement: stmt, Names: bind.ParameterNames{Routine: r}, Number: i, Returns: returns})
	}
	return body, sqlerr.Unlocated(err)
}

func (body sqlBody) syntax() (statements []parse.Statement) {
	for _, sql := range body {
		statements = append(statements, sql.Statement)
	}
	return statements
}

func (sqlBody) Declare(f *frame.Frame) error {
	f.Precedence = bind.ColumnFirst
	f.Allocate(len(f.Call.Parameters))
	return nil
}

func (body sqlBody) Expressions(_ *frame.Frame, visit func(*frame.SQL) (types.Type, bool)) bool {
	return !slices.ContainsFunc(body, func(sql *frame.SQL) bool {
		_, ok := visit(sql)
		return !ok
	})
}

func (body sqlBody) Run(f *frame.Frame) error {
	for i, sql := range body {
		f.Line = i + 1
		if sql.Returns {
			return returnResults(f, sql)
		} else if _, err := f.Perform(sql); err != nil {
			return err
		}
	}
	switch {
	case f.Call.Result != types.Void:
		return bind.ErrNoFinalQuery(f.Call)
	case f.Call.Routine.ReturnsSet:
		return nil
	}
	return f.Give(types.Null)
}

// returnResults runs the last statement, which the binder has made give values of the result's type.
func returnResults(f *frame.Frame, sql *frame.SQL) error {
	if simple, err := f.IsSimple(sql); err != nil {
		return err
	} else if simple {
		d, err := f.Eval(sql, types.Unknown)
		if err != nil {
			return err
		}
		return f.Give(d.Value)
	}
	limit := int64(1)
	if f.Call.Routine.ReturnsSet {
		limit = frame.AllRows
	}
	rows, err := f.Query(f.Request(sql), limit)
	if err != nil {
		return err
	}
	defer rows.Close()
	if rows.Processed == 0 && limit == 1 {
		return f.Give(types.Null)
	}
	for err == nil && rows.Next() {
		err = f.Give(rows.Row()[0])
	}
	return cmp.Or(err, rows.Err())
}

package follower

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// destination is a connection to Shoal that reads and prints values as the source's do. It is a mirror.Target.
type destination struct {
	ctx context.Context
	*pgconn.PgConn
}

func connectDestination(ctx context.Context, url string) (*destination, error) {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	for _, setting := range source.Settings {
		config.RuntimeParams[setting[0]] = setting[1]
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	return &destination{ctx, conn}, err
}

func (d *destination) close() { _ = d.Close(context.WithoutCancel(d.ctx)) } // that undoes what has not been committed

// rows runs exactly one statement. It gives a null as empty text.
func (d *destination) rows(sql string, args ...string) (rows [][]string, _ error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	result := d.ExecParams(d.ctx, sql, values, nil, nil, nil).Read()
	for _, fields := range result.Rows {
		row := make([]string, len(fields))
		for i, field := range fields {
			row[i] = string(field)
		}
		rows = append(rows, row)
	}
	if refusal, is := errors.AsType[*pgconn.PgError](result.Err); is {
		return nil, &sqlerr.Error{Code: sqlerr.Code(refusal.Code), Message: refusal.Message, Detail: refusal.Detail, Hint: refusal.Hint}
	} else if result.Err != nil {
		return nil, sqlerr.New(sqlerr.ConnectionFailure, "lost the connection to Shoal: %s", result.Err)
	}
	return rows, nil
}

func (d *destination) Exec(sql string) (int64, error) {
	rows, err := d.rows(sql)
	return int64(len(rows)), err
}

func (d *destination) Try(work func() error) error {
	if _, err := d.Exec("SAVEPOINT attempt"); err != nil {
		return err
	}
	failure := work()
	if failure != nil {
		if _, err := d.Exec("ROLLBACK TO attempt"); err != nil {
			return err
		}
	}
	_, err := d.Exec("RELEASE attempt")
	return cmp.Or(err, failure)
}

// Adopt and Truncate have nothing to do for tables that are filled once.
func (*destination) Adopt(catalog.Name) (catalog.ID, error) { return 0, nil }
func (*destination) Truncate(catalog.ID) error              { return nil }

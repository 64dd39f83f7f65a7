package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// duckDB is one connection to the embedded peer, set up to agree with PostgreSQL.
type duckDB struct {
	db      *sql.DB
	conn    *sql.Conn
	tempDir string
}

func openDuck(ctx context.Context, source, memoryLimit string) (_ *duckDB, err error) {
	d := &duckDB{}
	if d.db, err = sql.Open("duckdb", source); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			d.Close()
		}
	}()
	if d.conn, err = d.db.Conn(ctx); err != nil {
		return nil, err
	}
	if d.tempDir, err = os.MkdirTemp("", "shoal-bench-duckdb-"); err != nil {
		return nil, err
	}
	setup := `SET autoinstall_known_extensions = false;
		SET integer_division = true;
		SET default_null_order = 'nulls_last_on_asc_first_on_desc';
		CREATE TEMP MACRO round_as_if_exact(x) AS round(x * (1 + 1e-14)), (x, digits) AS round(x * (1 + 1e-14), digits);
		SET temp_directory = ` + literal(d.tempDir)
	if memoryLimit != "" {
		// Shoal's units are PostgreSQL's: powers of two.
		setup += "; SET memory_limit = " + literal(strings.TrimSuffix(memoryLimit, "B")+"iB")
	}
	return d, d.exec(ctx, setup)
}

func (d *duckDB) Close() {
	if d.conn != nil {
		d.conn.Close()
	}
	d.db.Close()
	os.RemoveAll(d.tempDir)
}

func (d *duckDB) exec(ctx context.Context, statements string) error {
	_, err := d.conn.ExecContext(ctx, statements)
	return err
}

// drain runs a query and fetches its rows.
func (d *duckDB) drain(ctx context.Context, text string) error {
	rows, err := d.conn.QueryContext(ctx, text)
	if err != nil {
		return err
	}
	for rows.Next() {
	}
	return errors.Join(rows.Err(), rows.Close())
}

func (d *duckDB) rows(ctx context.Context, text string) ([]row, error) {
	rows, err := d.conn.QueryContext(ctx, text)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	var all []row
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		r := make(row, len(values))
		for i, value := range values {
			r[i] = duckCell(value, columns[i].DatabaseTypeName())
		}
		all = append(all, r)
	}
	return all, rows.Err()
}

// duckCell spells a value as PostgreSQL would.
func duckCell(value any, typeName string) cell {
	switch v := value.(type) {
	case nil:
		return cell{null: true}
	case float64:
		return cell{text: fmt.Sprint(v), tolerance: doubleTolerance}
	case float32:
		return cell{text: fmt.Sprint(v), tolerance: singleTolerance}
	case duckdb.Decimal:
		return numberCell(v.String())
	case bool:
		return cell{text: fmt.Sprint(v)[:1]}
	case time.Time:
		if typeName == "DATE" {
			return cell{text: v.Format(time.DateOnly)}
		}
		return cell{text: v.Format("2006-01-02 15:04:05.999999")}
	default:
		return cell{text: fmt.Sprint(v)}
	}
}

// table is a table's name, and the statement that creates it in either engine.
type table struct{ name, create string }

func (d *duckDB) tables(ctx context.Context) ([]table, error) {
	rows, err := d.rows(ctx, `
		SELECT table_name, string_agg(
			column_name || ' ' || lower(data_type) || if(is_nullable, '', ' NOT NULL'), ', ' ORDER BY column_index)
		FROM duckdb_columns() WHERE NOT internal AND database_name = current_database()
		GROUP BY 1 ORDER BY 1`)
	var tables []table
	for _, r := range rows {
		tables = append(tables, table{r[0].text, fmt.Sprintf("CREATE TABLE %s (%s)", r[0].text, r[1].text)})
	}
	return tables, err
}

func (d *duckDB) export(ctx context.Context, table, path, options string) error {
	return d.exec(ctx, fmt.Sprintf("COPY %s TO %s (%s)", table, literal(path), options))
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

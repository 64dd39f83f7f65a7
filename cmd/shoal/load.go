package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/datafile"
)

// loader is one run of shoal load.
type loader struct {
	table, url string
	dryRun     bool
	// options are those of read_csv that were given as flags.
	options map[string]string

	env      *function.Env
	stdin    io.Reader
	progress *progress
	conn     *pgconn.PgConn
	// columns are the table's. If it is new, they are those of the first file.
	columns []catalog.Column
	created bool
}

func newLoadCommand() *cobra.Command {
	l := &loader{options: map[string]string{}}
	cmd := &cobra.Command{
		Use:   "load FILE... --table NAME",
		Short: "Load CSV or Parquet files from this machine into a table",
		Long: "Load CSV or Parquet files from this machine into a table, all or nothing, creating it if need be.\n" +
			"CSV may be gzipped, and - is standard input. What the flags do not say of it is detected.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			l.env, l.stdin, l.progress = function.NewEnv(cmd.Context()), cmd.InOrStdin(), newProgress(cmd.ErrOrStderr(), paths)
			defer l.progress.finish()
			if l.dryRun {
				return withAdvice(l.printTable(paths[0], cmd.OutOrStdout()))
			}
			return withAdvice(l.load(cmd.Context(), paths, cmd.OutOrStdout()))
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&l.table, "table", "", "the table's name, as SQL writes it")
	f.StringVar(&l.url, "url", cmp.Or(os.Getenv("SHOAL_URL"), "postgres://shoal@"+loopback(usualSQLPort)+"/shoal"), "the server (or SHOAL_URL)")
	f.BoolVar(&l.dryRun, "dry-run", false, "print the table that would be created, and connect to nothing")
	for _, option := range datafile.SheetOptions {
		f.Func(strings.ReplaceAll(option.Name, "_", "-"), option.Usage, func(value string) error {
			l.options[option.Name] = value
			return nil
		})
	}
	_ = cmd.MarkFlagRequired("table") // it has just been declared
	return cmd
}

// withAdvice adds an error's detail and hint to its message.
func withAdvice(err error) error {
	var lines []string
	if remote, ok := errors.AsType[*pgconn.PgError](err); ok {
		lines = []string{remote.Detail, remote.Hint, remote.Where}
	} else if local, ok := errors.AsType[*sqlerr.Error](err); ok {
		lines = []string{local.Detail, local.Hint}
	}
	advice := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	for _, option := range datafile.SheetOptions {
		flag := " --" + strings.ReplaceAll(option.Name, "_", "-")
		advice = strings.NewReplacer("option "+option.Name, "option"+flag, "raise "+option.Name, "raise"+flag).Replace(advice)
	}
	if advice == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, advice)
}

func (l *loader) parseType(name string) (types.Type, error) {
	return bind.ParseType(bind.Context{Env: l.env, Catalog: noCatalog{}, Actor: access.System}, name)
}

// noCatalog has no names, so nothing more is ever asked of it.
type noCatalog struct{ catalog.Catalog }

func (noCatalog) HasSchema(string) bool                  { return false }
func (noCatalog) Relation(catalog.Name) catalog.Relation { return nil }

func (l *loader) printTable(path string, out io.Writer) error {
	source, err := l.open(path)
	if err != nil {
		return err
	}
	defer source.close()
	_, err = fmt.Fprintln(out, l.definition(source.columns)+";")
	return err
}

func (l *loader) definition(columns []catalog.Column) string {
	lines := make([]string, len(columns))
	for i, column := range columns {
		lines[i] = "    " + text.QuoteIdentifier(column.Name) + " " + column.Type.Format()
	}
	return "CREATE TABLE " + l.table + " (\n" + strings.Join(lines, ",\n") + "\n)"
}

// load leaves a failed transaction to be undone by the connection's end.
func (l *loader) load(ctx context.Context, paths []string, out io.Writer) (err error) {
	if l.conn, err = pgconn.Connect(ctx, l.url); err != nil {
		return err
	}
	defer l.conn.Close(context.WithoutCancel(ctx))
	if err := l.describeTable(ctx); err != nil {
		return err
	}
	if err := l.execute(ctx, "BEGIN"); err != nil {
		return err
	}
	var rows int64
	for _, path := range paths {
		loaded, err := l.loadFile(ctx, path)
		if err != nil {
			return err
		}
		rows += loaded
	}
	if err := l.execute(ctx, "COMMIT"); err != nil {
		return err
	}
	l.progress.finish()
	_, err = fmt.Fprintf(out, "rows loaded into %s: %d\n", l.table, rows)
	return err
}

// execute runs exactly one statement, whatever the table's name has in it.
func (l *loader) execute(ctx context.Context, statement string) error {
	return l.conn.ExecParams(ctx, statement, nil, nil, nil, nil).Read().Err
}

func (l *loader) describeTable(ctx context.Context) error {
	described, err := l.conn.Prepare(ctx, "", "SELECT * FROM "+l.table, nil)
	if sqlerr.Is(err, sqlerr.UndefinedTable) {
		return nil
	} else if err != nil {
		return err
	}
	for _, field := range described.Fields {
		t, known := types.ByOID(field.DataTypeOID)
		if !known {
			t = types.Text
		}
		l.columns = append(l.columns, catalog.Column{Name: field.Name, Type: types.FromTypMod(t, field.TypeModifier)})
	}
	return nil
}

func (l *loader) loadFile(ctx context.Context, path string) (int64, error) {
	source, err := l.open(path)
	if err != nil {
		return 0, err
	}
	defer source.close()
	if l.columns == nil {
		if err := l.execute(ctx, l.definition(source.columns)); err != nil {
			return 0, err
		}
		l.columns, l.created = source.columns, true
	}
	targets, err := l.targetsOf(source)
	if err != nil {
		return 0, err
	}
	rows, produced := io.Pipe()
	failure := make(chan error, 1)
	go func() {
		err := writeCopyText(l.env, source, produced)
		failure <- err
		produced.CloseWithError(err)
	}()
	tag, err := l.conn.CopyFrom(ctx, rows, "COPY "+l.table+" ("+strings.Join(targets, ", ")+") FROM STDIN")
	_ = rows.Close() // never fails
	if ours := <-failure; ours != nil && !errors.Is(ours, io.ErrClosedPipe) {
		return 0, ours
	} else if err != nil {
		return 0, fmt.Errorf("%s: %w", source.name, err)
	}
	return tag.RowsAffected(), nil
}

// targetsOf names the table's column for each of a file's. The others get their defaults.
func (l *loader) targetsOf(source *source) (names []string, _ error) {
	if !source.named && len(source.columns) != len(l.columns) {
		return nil, fmt.Errorf("%s has no header and %d columns, and %s has %d", source.name, len(source.columns), l.table, len(l.columns))
	}
	positions, err := datafile.Positions("table "+l.table, l.columns, source.columns)
	for i := range source.columns {
		if !source.named {
			names = append(names, text.QuoteIdentifier(l.columns[i].Name))
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", source.name, err)
		} else {
			names = append(names, text.QuoteIdentifier(l.columns[positions[i]].Name))
		}
	}
	return names, nil
}

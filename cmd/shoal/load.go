package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// loader is one run of shoal load.
type loader struct {
	table, url, format string
	dryRun             bool
	// given has the options of the read_ functions that were given as flags.
	given   map[string]string
	options *datafile.Options

	env   *function.Env
	paths []string
	files *sources
	conn  *pgconn.PgConn
	// columns are the table's, or nil if it does not exist.
	columns []catalog.Column
	report  report
}

func newLoadCommand() *cobra.Command {
	l := &loader{given: map[string]string{}}
	cmd := &cobra.Command{
		Use:   "load FILE... --table NAME",
		Short: "Load CSV, JSON, Parquet or Excel files from this machine into a table",
		Long: "Load CSV, JSON, Parquet or Excel files from this machine into a table, all or nothing, creating it if need be.\n" +
			"A FILE may be a folder, a pattern, or - for standard input. Text may be compressed with gzip or zstd.\n" +
			"What the flags do not say is detected, and reported on standard error.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return withAdvice(l.run(cmd, args)) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&l.table, "table", "", "the table's name, as SQL writes it")
	addURLFlag(f, &l.url)
	f.BoolVar(&l.dryRun, "dry-run", false, "print the table that would be created, and connect to nothing")
	f.StringVar(&l.format, "format", "", "csv, json, parquet or xlsx, if a file's name and first bytes do not tell")
	for _, option := range datafile.AllOptions {
		declare := f.Func
		if option.Switch {
			declare = f.BoolFunc
		}
		declare(flagOf(option), option.Usage, func(value string) error {
			if earlier := l.given[option.Name]; earlier != "" && option.Name == "columns" {
				value = earlier + "," + value
			}
			l.given[option.Name] = value
			return nil
		})
	}
	_ = cmd.MarkFlagRequired("table") // it has just been declared
	return cmd
}

func (l *loader) run(cmd *cobra.Command, args []string) (err error) {
	if !slices.Contains([]plan.FileFormat{"", plan.CSV, plan.JSON, plan.Parquet, plan.Workbook}, plan.FileFormat(l.format)) {
		return fmt.Errorf("--format %s is not one of csv, json, parquet and xlsx", l.format)
	}
	if l.options, err = datafile.ReadOptions("", l.given); err != nil {
		return err
	}
	if l.paths, err = expandPaths(args); err != nil {
		return err
	}
	l.env = function.NewEnv(cmd.Context())
	l.files = newSources(l.env, plan.FileFormat(l.format), cmd.InOrStdin(), cmd.ErrOrStderr(), l.paths)
	do := l.load
	if l.dryRun {
		do = l.rehearse
	}
	result, err := do(cmd.Context())
	l.files.close()
	if err != nil {
		return err
	}
	fmt.Fprint(cmd.ErrOrStderr(), l.report.String())
	_, err = fmt.Fprintln(cmd.OutOrStdout(), result)
	return err
}

func (l *loader) parseType(name string) (types.Type, error) {
	return bind.ParseType(bind.Context{Env: l.env, Catalog: noCatalog{}, Actor: access.System}, name)
}

// noCatalog has no names, so nothing more is ever asked of it.
type noCatalog struct{ catalog.Catalog }

func (noCatalog) HasSchema(string) bool                  { return false }
func (noCatalog) Relation(catalog.Name) catalog.Relation { return nil }

// unite returns the columns that some files have together, and each one's outline.
func (l *loader) unite(paths []string) (*plan.Files, []datafile.Outline, error) {
	files, outlines := &plan.Files{}, make([]datafile.Outline, len(paths))
	for i, path := range paths {
		var err error
		if outlines[i], err = l.files.outline(path, l.options); err != nil {
			return nil, nil, err
		}
		files.List = append(files.List, plan.File{Path: outlines[i].Name})
	}
	files.Pattern = outlines[0].Name
	return files, outlines, l.options.Unite(files, outlines, l.parseType)
}

// design returns the table that holds all the files, and how each goes into it.
func (l *loader) design() (definition string, transfers []transfer, _ error) {
	files, outlines, err := l.unite(l.paths)
	if err != nil {
		return "", nil, err
	} else if len(files.Inside) == 0 {
		return "", nil, fmt.Errorf("%s: it has no rows", files.Pattern)
	}
	lines := make([]string, len(files.Fields))
	for i, column := range files.Fields {
		lines[i] = "    " + text.QuoteIdentifier(column.Name) + " " + column.Type.Format()
	}
	l.report.notices = files.Notices
	for i, path := range l.paths {
		transfers = append(transfers, transfer{path: path, outline: outlines[i], files: files, targets: files.Fields})
		l.report.unfilled(outlines[i].Name, lackedBy(outlines[i], files), "null")
	}
	return "CREATE TABLE " + l.table + " (\n" + strings.Join(lines, ",\n") + "\n)", transfers, nil
}

// lackedBy names the fields that other files have, and one has not.
func lackedBy(file datafile.Outline, files *plan.Files) (lacked []string) {
	for i, position := range tabular.Match(catalog.Names(file.Columns), files.Inside) {
		name := files.Inside[i]
		if position < 0 && !file.Positional && files.Folders[name] == "" && slices.Contains(catalog.Names(files.Fields), name) {
			lacked = append(lacked, name)
		}
	}
	return lacked
}

// rehearse asks what a load would ask of the samples, and returns the table's definition.
func (l *loader) rehearse(context.Context) (string, error) {
	definition, transfers, err := l.design()
	if err != nil {
		return "", err
	}
	for _, t := range transfers {
		s, err := l.files.take(t.path, l.options)
		if err != nil {
			return "", err
		}
		_, err = s.Feed(l.env, datafile.Request{Files: t.files, Columns: t.files.Fields})
		l.report.decided(s.Name, s.Decisions()...)
		s.close()
		if err != nil {
			return "", err
		}
	}
	return definition + ";", nil
}

// load leaves a failed transaction to be undone by the connection's end.
func (l *loader) load(ctx context.Context) (result string, err error) {
	if l.conn, err = pgconn.Connect(ctx, l.url); err != nil {
		return "", err
	}
	defer l.conn.Close(context.WithoutCancel(ctx))
	if err := l.describeTable(ctx); err != nil {
		return "", err
	}
	rows, err := l.attempt(ctx)
	// JSON has no header, so a key or a kind of value may first come long after the sample.
	if _, misled := errors.AsType[misledError](err); misled && l.given["sample_size"] == "" && l.files.canBeReadAgain() {
		l.given["sample_size"], l.report = "all", report{}
		if l.options, err = datafile.ReadOptions("", l.given); err != nil {
			return "", err
		}
		if err := l.execute(ctx, "ROLLBACK"); err != nil {
			return "", err
		}
		rows, err = l.attempt(ctx)
	}
	return fmt.Sprintf("rows loaded into %s: %d", l.table, rows), err
}

func (l *loader) attempt(ctx context.Context) (rows int64, err error) {
	var definition string
	var transfers []transfer
	l.options = l.options.Expecting(catalog.Names(l.columns))
	if l.columns == nil {
		definition, transfers, err = l.design()
	} else {
		transfers, err = l.fitAll()
	}
	if err != nil {
		return 0, err
	}
	if err := l.execute(ctx, "BEGIN"); err != nil {
		return 0, err
	}
	if definition != "" {
		if err := l.execute(ctx, definition); err != nil {
			return 0, err
		}
		l.report.definition = definition
	}
	l.files.startProgress()
	for _, t := range transfers {
		loaded, err := l.send(ctx, t)
		if err != nil {
			return 0, err
		}
		rows += loaded
	}
	return rows, l.execute(ctx, "COMMIT")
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

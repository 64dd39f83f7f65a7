package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/files/datafile"
)

// report is what a load has decided.
type report struct {
	// decisions are in the order in which they were first made, and files says of which files.
	decisions []string
	files     map[string][]string
	notices   []string
	// definition is that of the table, if the load created it.
	definition string
}

func (r *report) decided(file string, decisions ...string) {
	if r.files == nil {
		r.files = map[string][]string{}
	}
	for _, decision := range decisions {
		if r.files[decision] == nil {
			r.decisions = append(r.decisions, decision)
		}
		r.files[decision] = append(r.files[decision], file)
	}
}

// unfilled notes the table's columns that a file has no values for.
func (r *report) unfilled(file string, columns []string, fate string) {
	if len(columns) == 0 {
		return
	}
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = strconv.Quote(column)
	}
	r.decided(file, fmt.Sprintf("not in the file, and so %s: %s", fate, strings.Join(quoted, ", ")))
}

func (r *report) String() string {
	var out strings.Builder
	for _, decision := range r.decisions {
		files := r.files[decision]
		out.WriteString(files[0])
		if len(files) > 1 {
			fmt.Fprintf(&out, " and %d more", len(files)-1)
		}
		out.WriteString(": " + decision + "\n")
	}
	for _, notice := range r.notices {
		out.WriteString(withFlags(notice) + "\n")
	}
	if r.definition != "" {
		out.WriteString(r.definition + ";\n")
	}
	return out.String()
}

func flagOf(option datafile.Option) string { return strings.ReplaceAll(option.Name, "_", "-") }

// withFlags spells as flags the options that some advice names.
func withFlags(advice string) string {
	for _, option := range datafile.AllOptions {
		name, flag := "option "+option.Name, "option --"+flagOf(option)
		if option.Switch {
			advice = strings.ReplaceAll(advice, name+" true", flag)
		}
		advice = strings.NewReplacer(name, flag, "option "+strconv.Quote(option.Name), flag).Replace(advice)
	}
	return advice
}

// withAdvice adds an error's detail and hint to its message.
func withAdvice(err error) error {
	var lines []string
	if remote, ok := errors.AsType[*pgconn.PgError](err); ok {
		lines = []string{remote.Detail, remote.Hint, remote.Where}
	} else if local, ok := errors.AsType[*sqlerr.Error](err); ok {
		lines = []string{local.Detail, local.Hint, local.Where}
	}
	advice := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	if advice == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, withFlags(advice))
}

// Package rig runs SQL for tests: on in-process clusters under each variant of one
// matrix of switches, or on a real PostgreSQL, with results in a form that compares.
// For tests of failure it also runs nodes as processes.
package rig

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Session is a connection with a schema of its own.
type Session struct {
	conn *pgconn.PgConn
	// variant is nil on PostgreSQL.
	variant *Variant
}

// ConnectPostgres opens a session on a real PostgreSQL, until the test ends.
func ConnectPostgres(t testing.TB, url string) *Session { return connect(t, url, nil) }

func connect(t testing.TB, url string, variant *Variant) *Session {
	t.Helper()
	if url == "" {
		t.Fatal("no URL; pgx would fall back on whatever server this machine has")
	}
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	maps.Copy(config.RuntimeParams, map[string]string{"search_path": schema, "TimeZone": "UTC", "DateStyle": "ISO, MDY"})
	if variant != nil {
		for setting := range strings.FieldsSeq(variant.Settings) {
			name, value, _ := strings.Cut(setting, "=")
			config.RuntimeParams[name] = value
		}
	}
	s := &Session{variant: variant}
	if s.conn, err = pgconn.ConnectConfig(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer s.conn.Close(context.Background())
		if !s.Lost() {
			s.Must(t, "ROLLBACK")
			s.Must(t, "DROP SCHEMA IF EXISTS "+schema+" CASCADE")
		}
	})
	s.Must(t, "CREATE SCHEMA "+schema)
	return s
}

// Name says what the session runs on.
func (s *Session) Name() string {
	if s.variant == nil {
		return "PostgreSQL"
	}
	return s.variant.Name
}

// Lost reports whether the connection has broken.
func (s *Session) Lost() bool { return s.conn.IsClosed() }

// Must runs a statement that has to succeed.
func (s *Session) Must(t testing.TB, statement string) Result {
	t.Helper()
	result := s.Run(statement, "")
	if result.Code != "" {
		t.Fatalf("%s\n%v", statement, result)
	}
	return result
}

var (
	copiesIn  = regexp.MustCompile(`(?is)^COPY\b.*\bFROM\s+STDIN\b`)
	copiesOut = regexp.MustCompile(`(?is)^COPY\b.*\bTO\s+STDOUT\b`)
)

// Run runs a statement. Input is what COPY FROM STDIN reads; the lines that COPY TO STDOUT writes become rows.
func (s *Session) Run(statement, input string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	if s.variant != nil {
		statement = s.variant.adapt(statement)
	}
	result, err := s.send(ctx, statement, input)
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		return Result{Code: refusal.Code, Message: refusal.Message}
	} else if err != nil {
		return Result{Code: "lost", Message: err.Error()}
	}
	if !isOrdered(statement) {
		slices.Sort(result.Rows)
	}
	return result
}

func (s *Session) send(ctx context.Context, statement, input string) (result Result, err error) {
	switch {
	case copiesIn.MatchString(statement):
		var tag pgconn.CommandTag
		tag, err = s.conn.CopyFrom(ctx, strings.NewReader(input), statement)
		result.Tag = tag.String()
	case copiesOut.MatchString(statement):
		var output bytes.Buffer
		_, err = s.conn.CopyTo(ctx, &output, statement)
		for line := range strings.Lines(output.String()) {
			result.Rows = append(result.Rows, spellLine(strings.TrimSuffix(line, "\n")))
		}
	case s.variant != nil && s.variant.Extended && !strings.Contains(strings.TrimSuffix(statement, ";"), ";"):
		answer := s.conn.ExecParams(ctx, statement, nil, nil, nil, nil).Read()
		result.add(answer)
		err = answer.Err
	default:
		var answers []*pgconn.Result
		answers, err = s.conn.Exec(ctx, statement).ReadAll()
		for _, answer := range answers {
			result.add(answer)
		}
	}
	return result, err
}

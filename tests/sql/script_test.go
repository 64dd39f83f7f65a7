// Package sql_test runs the scripts in this folder under every variant of rig.Matrix.
// docs/testing.md describes their format.
package sql_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

// shoalOnly is the comment before a statement that PostgreSQL is not asked about.
const shoalOnly = "-- @shoal"

// step is a statement and what it should give.
type step struct {
	line      int
	statement string
	input     string
	shoalOnly bool
	want      rig.Result
	// mentions, unless empty, replace want: each must be in some row.
	mentions []string

	// The step as written: comments, the statement and its input; then the expectation.
	source, expectation string
}

type script struct {
	path  string
	steps []*step // the last holds only what follows the last statement
}

func (s script) name() string { return strings.TrimSuffix(s.path, ".sql") }

func readScripts(t *testing.T) (scripts []script) {
	paths, err := filepath.Glob("*.sql")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		scripts = append(scripts, readScript(t, path))
	}
	return scripts
}

func readScript(t *testing.T, path string) script {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s, next, number := script{path: path}, &step{}, 0
	for line := range strings.Lines(string(text)) {
		number++
		if next.source == "" && len(s.steps) > 0 && s.steps[len(s.steps)-1].addResultLine(line) {
			continue
		}
		if next.addSourceLine(line, number) {
			s.steps, next = append(s.steps, next), &step{}
		}
	}
	if next.statement != "" {
		t.Fatalf("%s:%d: the statement does not end in a semicolon", path, next.line)
	}
	s.steps = append(s.steps, next)
	return s
}

// addSourceLine reports whether the line ends the statement.
func (s *step) addSourceLine(line string, number int) bool {
	s.source += line
	trimmed := strings.TrimSpace(line)
	if s.statement == "" {
		s.shoalOnly = s.shoalOnly || strings.HasPrefix(trimmed, shoalOnly)
		if trimmed == "" || strings.HasPrefix(trimmed, "--") {
			return false
		}
		s.line = number
	}
	s.statement += line
	if !strings.HasSuffix(trimmed, ";") {
		return false
	}
	s.statement = strings.TrimSpace(s.statement)
	return true
}

// addResultLine reports whether the line is input or an expectation.
func (s *step) addResultLine(line string) bool {
	text := strings.TrimPrefix(strings.TrimSuffix(line[1:], "\n"), " ")
	switch line[0] {
	case '<':
		s.input += text + "\n"
		s.source += line
		return true
	case '>':
		s.want.Rows = append(s.want.Rows, text)
	case '!':
		s.want.Code, s.want.Message, _ = strings.Cut(text, " ")
	case '~':
		s.mentions = append(s.mentions, text)
	default:
		return false
	}
	s.expectation += line
	return true
}

func (s *step) admits(got rig.Result) bool {
	if len(s.mentions) == 0 {
		return got.Equal(s.want)
	}
	for _, words := range s.mentions {
		if !strings.Contains(strings.Join(got.Rows, "\n"), words) {
			return false
		}
	}
	return true
}

// check runs a step, and fails the test if the result is not the expected one.
// It ends the test if later steps could only fail in consequence.
func (s script) check(t *testing.T, session *rig.Session, step *step) {
	got := session.Run(step.statement, step.input)
	if step.admits(got) {
		return
	}
	t.Errorf("\n%s:%d: %s\ngot:\n%vwant:\n%s", s.path, step.line, step.statement, got, step.expectation)
	if isSetup := step.expectation == "" && !strings.HasPrefix(step.statement, "SELECT"); isSetup || session.Lost() {
		t.FailNow()
	}
}

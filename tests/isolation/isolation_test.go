package isolation_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/tests/rig"
)

var (
	postgres = flag.String("postgres", "", "run the scripts on the PostgreSQL at this `URL`, not on Shoal")
	record   = flag.Bool("record", false, "with -postgres, write its outcomes into the scripts")
)

// sessionNames are those that scripts can use. The first node leads.
var sessionNames = []string{"a", "b", "c"}

func TestMain(m *testing.M) { rig.Main(m) }

func TestInterleavings(t *testing.T) {
	urls := slices.Repeat([]string{*postgres}, len(sessionNames))
	if *postgres == "" {
		for i, node := range rig.Start(t, []rig.Variant{{Nodes: len(urls)}})[len(urls)] {
			urls[i] = node.URL()
		}
	}
	paths, err := filepath.Glob("*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		s := readScript(t, path)
		for _, scenario := range s.scenarios {
			for i, level := range levels {
				// Each session has its turn at being on the leader.
				rotated := slices.Concat(urls[i:], urls[:i])
				t.Run(strings.TrimSuffix(path, ".txt")+"/"+scenario.name+"/"+level[0], func(t *testing.T) {
					newStage(t, rotated, level[1]).play(path, level[0], slices.Concat(s.setup, scenario.steps))
				})
			}
		}
		if *record {
			s.write(t)
		}
	}
}

// stage is the connections of one run of a scenario, in a schema of their own.
type stage struct {
	t        *testing.T
	observer *rig.Client
	sessions map[string]*rig.Client
	// running has the outcome, to come, of each session whose statement has not ended.
	running map[string]chan string
}

func dial(t *testing.T, url string) *rig.Client {
	return rig.Dial(t, url, func(config *pgconn.Config) {
		if *postgres != "" {
			clear(config.RuntimeParams) // they are Shoal's
		}
	})
}

func newStage(t *testing.T, urls []string, level string) *stage {
	s := &stage{t: t, observer: dial(t, urls[0]), sessions: map[string]*rig.Client{}, running: map[string]chan string{}}
	schema := "isolation_" + strings.ToLower(rand.Text())
	s.observer.Run("CREATE SCHEMA " + schema)
	t.Cleanup(func() { // after the sessions have gone
		if _, err := s.observer.Exec(context.Background(), "DROP SCHEMA "+schema+" CASCADE").ReadAll(); err != nil {
			t.Error(err)
		}
	})
	for i, name := range sessionNames {
		s.sessions[name] = dial(t, urls[i])
		s.sessions[name].Run(fmt.Sprintf("SET search_path = %s; SET default_transaction_isolation = '%s'; SET deadlock_timeout = '10ms'", schema, level))
	}
	return s
}

func (s *stage) play(path, level string, steps []*step) {
	for _, step := range steps {
		got, want := s.take(step), cmp.Or(step.want[level], fine)
		if *postgres == "" {
			want = cmp.Or(step.stricter[level], want)
		}
		if *record {
			step.want[level] = got
		} else if got != want {
			s.t.Errorf("%s:%d: %s: %s\ngot  %s\nwant %s", path, step.line, step.session, step.sql, got, want)
		}
	}
	if len(s.running) > 0 {
		s.t.Errorf("%s: a session still waits at the end", path)
	}
}

// take starts a step, and returns what has happened once every session is idle or waits for another.
func (s *stage) take(step *step) string {
	if s.running[step.session] != nil {
		s.t.Fatalf("line %d: %s still waits", step.line, step.session)
	}
	sql, done := step.sql, make(chan string, 1)
	for name, session := range s.sessions {
		sql = strings.ReplaceAll(sql, "$"+name, fmt.Sprint(session.PID()))
	}
	s.running[step.session] = done
	go func() { done <- describe(s.sessions[step.session].Exec(s.t.Context(), sql).ReadAll()) }()

	ended := map[string]string{}
	if strings.Contains(sql, "_timeout") { // its wait ends by itself
		ended[step.session] = <-done
		delete(s.running, step.session)
	}
	for pause := time.Millisecond; len(s.running) > 0; pause = min(2*pause, 20*time.Millisecond) {
		time.Sleep(pause)
		for name, outcome := range s.running {
			if len(outcome) > 0 {
				ended[name] = <-outcome
				delete(s.running, name)
			}
		}
		signaling := strings.Contains(sql, "_backend(") && len(ended) < 2 // the signal has yet to end a wait
		if len(s.running) > 0 && !signaling && s.allWait() {
			break
		}
	}
	outcomes := []string{cmp.Or(ended[step.session], "waits")}
	for _, name := range sessionNames {
		if name != step.session && ended[name] != "" {
			outcomes = append(outcomes, name+": "+ended[name])
		}
	}
	return strings.Join(outcomes, ", then ")
}

// allWait reports whether the sessions that are running will stay so: each waits, and not for one that waits for it.
func (s *stage) allWait() bool {
	if *postgres != "" { // let each look for a deadlock once, so that the victim of one is whoever closes it, as in Shoal
		time.Sleep(50 * time.Millisecond)
	}
	blockers := map[string][]string{}
	for name := range s.running {
		pid := fmt.Sprint(s.sessions[name].PID())
		blockers[pid] = strings.Fields(s.observer.Run("SELECT array_to_string(pg_blocking_pids(" + pid + "), ' ')"))
	}
	var leadsToIdle func(pid string, depth int) bool
	leadsToIdle = func(pid string, depth int) bool {
		others, isRunning := blockers[pid]
		return !isRunning || len(others) > 0 && depth > 0 && !slices.ContainsFunc(others, func(other string) bool { return !leadsToIdle(other, depth-1) })
	}
	for pid := range blockers {
		if !leadsToIdle(pid, len(blockers)) {
			return false
		}
	}
	return true
}

// describe gives the last statement's SQLSTATE, its rows, or its tag if that tells anything.
func describe(results []*pgconn.Result, err error) string {
	if err != nil {
		return cmp.Or(rig.Code(err), err.Error())
	}
	last := results[len(results)-1]
	var rows []string
	for _, row := range last.Rows {
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	switch tag := last.CommandTag.String(); {
	case len(rows) > 0:
		return cmp.Or(strings.Join(rows, "; "), fine)
	case tag == "ROLLBACK" || unicode.IsDigit(rune(tag[len(tag)-1])):
		return tag
	}
	return fine
}

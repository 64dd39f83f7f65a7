// Package querylog remembers a node's running statements and its most recent ones,
// with their profiles. Everything is safe for concurrent use.
package querylog

import (
	"crypto/rand"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

const (
	kept    = 1000    // finished statements
	maxText = 8 << 10 // bytes of a statement or of its error
)

// State is how far a statement has come.
type State string

// The states.
const (
	Queued   State = "queued"
	Running  State = "running"
	Finished State = "finished"
	Failed   State = "failed"
	Canceled State = "canceled"
)

// Record describes one statement. It holds only plain fields, so it crosses between nodes.
type Record struct {
	ID, Node          string
	User, Application string
	// Role is the user's. It decides who is shown the record.
	Role catalog.ID
	// Text stops short of any password.
	Text    string
	State   State
	Started time.Time
	// Duration includes Queued, the wait to be admitted.
	Duration, Queued time.Duration
	// Rows were returned or written.
	Rows         int64
	ErrorCode    sqlerr.Code
	ErrorMessage string
	Usage
}

// Usage is what running a statement's plan took.
type Usage struct {
	Attempts int
	// PeakMemory is that of the node that needed the most.
	PeakMemory int64
	Spilled    int64
	Profile    []explain.Measurement
	// Concealed is set if the figures tell of rows that were hidden from the user. They are then for superusers.
	Concealed bool
}

// Total adds a metric up over all operators and nodes.
func (u *Usage) Total(metric string) (total int64) {
	for _, operator := range u.Profile {
		total += operator.Metrics[metric]
	}
	return total
}

// Log is one node's statements.
type Log struct {
	node, prefix string
	finished     func(*Record)

	mu      sync.Mutex
	begun   int64
	running map[*Entry]struct{}
	recent  [kept]*Entry // a ring
	ended   int
}

// New returns an empty log, which shows each statement to finished as it ends.
func New(node string, finished func(*Record)) *Log {
	return &Log{node: node, prefix: strings.ToLower(rand.Text()[:8]) + "-", finished: finished, running: map[*Entry]struct{}{}}
}

// Entry is a statement's place in the log. A nil Entry records nothing.
type Entry struct {
	log      *Log
	record   Record
	enqueued time.Time
	// secret is set if the text held a password, which an error might quote.
	secret bool
}

// Begin logs a statement as running, under an id that is unique in the cluster.
func (l *Log) Begin(role catalog.ID, user, application, text string) *Entry {
	e := &Entry{log: l, record: Record{Node: l.node, Role: role, User: user, Application: application, Text: clip(text), State: Running, Started: time.Now()}}
	if at := SecretAt(e.record.Text); at >= 0 {
		e.record.Text, e.secret = e.record.Text[:at]+hidden, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.begun++
	e.record.ID = l.prefix + strconv.FormatInt(l.begun, 10)
	l.running[e] = struct{}{}
	return e
}

// clip copies, so that the log never keeps a large text alive.
func clip(text string) string { return strings.Clone(text[:min(len(text), maxText)]) }

// ID returns the statement's id.
func (e *Entry) ID() string { return e.record.ID }

// Record returns the statement as it stands.
func (e *Entry) Record() (record Record) {
	e.update(func(r *Record) { record = *r })
	record.makeFitToShow()
	return record
}

func (e *Entry) update(change func(*Record)) {
	if e != nil {
		e.log.mu.Lock()
		defer e.log.mu.Unlock()
		change(&e.record)
	}
}

// Enqueue records that the statement has to wait for its turn.
func (e *Entry) Enqueue() { e.update(func(r *Record) { r.State, e.enqueued = Queued, time.Now() }) }

// Dequeue ends the wait, if there was one.
func (e *Entry) Dequeue() {
	e.update(func(r *Record) {
		if r.State == Queued {
			r.State, r.Queued = Running, r.Queued+time.Since(e.enqueued)
		}
	})
}

// AddRows counts rows that were returned or written.
func (e *Entry) AddRows(rows int64) { e.update(func(r *Record) { r.Rows += rows }) }

// SetUsage records a run of the statement's plan.
func (e *Entry) SetUsage(usage Usage) {
	e.update(func(r *Record) {
		usage.Attempts, usage.Concealed = usage.Attempts+r.Attempts, usage.Concealed || r.Concealed
		usage.Spilled = usage.Total("spill_write_bytes")
		r.Usage = usage
	})
}

// Finish records the outcome. The entry must not be changed afterwards.
func (e *Entry) Finish(err error) {
	e.update(func(r *Record) {
		r.State, r.Duration = Finished, time.Since(r.Started)
		if failure := sqlerr.From(err); failure != nil {
			r.State, r.ErrorCode, r.ErrorMessage = Failed, failure.Code, clip(failure.Message)
			if e.secret {
				r.ErrorMessage = hidden
			}
		}
		if r.ErrorCode == sqlerr.QueryCanceled {
			r.State = Canceled
		}
		delete(e.log.running, e)
		e.log.recent[e.log.ended%kept] = e
		e.log.ended++
	})
	e.log.finished(&e.record)
}

// Running returns how many statements have not finished.
func (l *Log) Running() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.running)
}

// Records returns the finished statements, oldest first, and then the running ones.
func (l *Log) Records() []Record {
	var records []Record
	l.mu.Lock()
	for i := max(l.ended-kept, 0); i < l.ended; i++ {
		records = append(records, l.recent[i%kept].record)
	}
	for e := range l.running {
		record := e.record
		record.Duration = time.Since(record.Started)
		if record.State == Queued {
			record.Queued += time.Since(e.enqueued)
		}
		records = append(records, record)
	}
	l.mu.Unlock()
	for i := range records {
		records[i].makeFitToShow()
	}
	return records
}

// makeFitToShow mends text that was cut or never was UTF-8.
func (r *Record) makeFitToShow() {
	for _, text := range []*string{&r.Text, &r.ErrorMessage, &r.Application} {
		*text = strings.ToValidUTF8(*text, "\uFFFD")
	}
}

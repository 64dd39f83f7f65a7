// Package querylog remembers a node's running statements and its most recent ones,
// with their profiles, and keeps passwords out of them. Everything is safe for concurrent use.
package querylog

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	kept    = 1000    // finished statements
	maxText = 8 << 10 // bytes of a statement, or of a part of its error
	maxName = 63      // bytes of an application's name, as in PostgreSQL
)

// Log is one node's statements.
type Log struct {
	node, run string
	finished  func(*Record)

	mu      sync.Mutex
	begun   int64
	running map[*Entry]struct{}
	recent  [kept]*Entry // a ring
	ended   int
}

// New returns an empty log, which shows each statement to finished as it ends.
func New(node string, finished func(*Record)) *Log {
	return &Log{node: node, run: strings.ToLower(rand.Text()[:8]), finished: finished, running: map[*Entry]struct{}{}}
}

// Run returns what tells this run of the node from all others. Its statements' ids start with that.
func (l *Log) Run() string { return l.run }

// SplitID returns the run that an id is of, and the statement's number in that. The number is 0 if it is no id.
func SplitID(id string) (run string, number int64) {
	run, digits, _ := strings.Cut(id, "-")
	number, _ = strconv.ParseInt(digits, 10, 64)
	return run, number
}

// Begin logs a statement as running, under an id that is unique in the cluster.
func (l *Log) Begin(origin Origin, text string) *Entry {
	if len(origin.Application) > maxName {
		origin.Application = strings.Clone(origin.Application[:maxName])
	}
	e := &Entry{log: l, record: Record{Node: l.node, Origin: origin, State: Running, Started: time.Now()}}
	e.record.Text, e.secret = redact(text)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.begun++
	e.record.ID = l.run + "-" + strconv.FormatInt(l.begun, 10)
	l.running[e] = struct{}{}
	return e
}

// Running returns how many statements have not finished.
func (l *Log) Running() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.running)
}

// Selection picks some of a log's statements.
type Selection struct {
	// ID, unless empty, is that of the only one wanted.
	ID string
	// UnderWay leaves out those that have ended.
	UnderWay bool
}

// Records returns the finished statements, oldest first, and then the running ones, for whose figures it asks their nodes.
func (l *Log) Records(ctx context.Context, wanted Selection) []Record {
	var records []Record
	var updates []func()
	l.mu.Lock()
	for i := max(l.ended-kept, 0); i < l.ended && !wanted.UnderWay; i++ {
		if e := l.recent[i%kept]; wanted.ID == "" || wanted.ID == e.record.ID {
			records = append(records, e.record)
		}
	}
	for e := range l.running {
		if wanted.ID != "" && wanted.ID != e.record.ID {
			continue
		}
		if at, progress := len(records), e.progress; progress != nil {
			updates = append(updates, func() { e.addProgress(ctx, &records[at], progress) })
		}
		records = append(records, e.soFar())
	}
	l.mu.Unlock()
	var asking sync.WaitGroup
	for _, update := range updates {
		asking.Go(update)
	}
	asking.Wait()
	for i := range records {
		records[i].makeFitToShow()
	}
	return records
}

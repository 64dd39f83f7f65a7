package querylog

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Entry is a statement's place in the log. A nil Entry records nothing.
type Entry struct {
	log      *Log
	record   Record
	enqueued time.Time
	// secret is set if the text held a password, which an error or the plan might quote.
	secret bool
	// progress is set while a plan runs. longest is the time of the plan that the record shows.
	progress func(context.Context) Usage
	longest  time.Duration
	wait     atomic.Uint32
}

// Wait is something outside its plan that a statement can be held up by.
type Wait uint32

// The waits.
const (
	ForNothing Wait = iota
	ForClient
	ForCommit
)

var waitNames = [...][]string{ForNothing: nil, ForClient: {"client"}, ForCommit: {"commit"}}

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

// SetWait shows what the statement waits for, until it is called again.
func (e *Entry) SetWait(wait Wait) {
	if e != nil {
		e.wait.Store(uint32(wait))
	}
}

// AddRows counts rows that were returned or written.
func (e *Entry) AddRows(rows int64) { e.update(func(r *Record) { r.Rows += rows }) }

// Watch says how to get the figures of a plan that has started, until AddUsage.
func (e *Entry) Watch(progress func(context.Context) Usage) {
	e.update(func(*Record) { e.progress = progress })
}

// AddUsage counts a run of one of the statement's plans. The profile that is kept is of the one that failed, or else took longest.
func (e *Entry) AddUsage(plan Usage, elapsed time.Duration, failed bool) {
	if e == nil {
		return
	}
	e.redactProfile(&plan)
	e.update(func(r *Record) {
		e.progress = nil
		r.add(&plan)
		if failed || elapsed >= e.longest {
			e.longest, r.Profile, r.Unreported = elapsed, plan.Profile, plan.Unreported
		}
	})
}

// redactProfile also finds a password that only the plan has, such as one in a view's filter.
func (e *Entry) redactProfile(plan *Usage) {
	for i := range plan.Profile {
		operator := &plan.Profile[i]
		if e.secret || slices.ContainsFunc(operator.Properties, func(line string) bool { return SecretAt(line) >= 0 }) {
			operator.Mask()
		}
		if at := SecretAt(operator.Detail); at >= 0 {
			operator.Detail = operator.Detail[:at] + hidden
		}
	}
}

// soFar describes a statement that is under way. The log must be locked.
func (e *Entry) soFar() Record {
	r := e.record
	r.Duration, r.WaitsFor = time.Since(r.Started), slices.Clone(waitNames[e.wait.Load()])
	if r.State == Queued {
		r.Queued, r.WaitsFor = r.Queued+time.Since(e.enqueued), []string{"admission"}
	}
	return r
}

// addProgress gives a record the figures of the plan that is running, or leaves it as it is if they cannot be had.
func (e *Entry) addProgress(ctx context.Context, r *Record, progress func(context.Context) Usage) {
	var ignored error
	defer sqlerr.Recover(&ignored)
	plan := progress(ctx)
	e.redactProfile(&plan)
	r.Profile, r.Unreported, r.Memory, r.RowsToRead = plan.Profile, plan.Unreported, plan.Memory, r.RowsRead
	r.add(&plan)
	var waits []string
	unknown := false
	for i := range plan.Profile {
		operator := &plan.Profile[i]
		waits = append(waits, WaitsOf(operator)...)
		r.RowsToRead += RowsToRead(operator)
		unknown = unknown || operator.Total("rows_read") > RowsToRead(operator)
	}
	if unknown { // it reads files
		r.RowsToRead = 0
	}
	// The two ends of an exchange are always waiting for each other, which explains nothing.
	for _, wait := range []pipeline.Wait{pipeline.ForStore, pipeline.ForInput, pipeline.ForDynamicFilter} {
		if slices.Contains(waits, pipeline.Waits[wait]) {
			r.WaitsFor = append(r.WaitsFor, pipeline.Waits[wait])
		}
	}
	if plan.WantsCore {
		r.WaitsFor = append(r.WaitsFor, "cpu")
	}
	if len(plan.Unreported) > 0 {
		r.WaitsFor = append(r.WaitsFor, "node")
	}
}

// Finish records the outcome, and returns the record. Neither may be changed afterwards.
func (e *Entry) Finish(err error) *Record {
	state, failure := Finished, e.describe(sqlerr.From(err))
	if failure.ErrorCode == sqlerr.QueryCanceled {
		state = Canceled
	} else if err != nil {
		state = Failed
	}
	e.update(func(r *Record) {
		r.State, r.Duration, r.Failure, e.progress = state, time.Since(r.Started), failure, nil
		delete(e.log.running, e)
		e.log.recent[e.log.ended%kept] = e
		e.log.ended++
	})
	e.log.finished(&e.record)
	return &e.record
}

func (e *Entry) describe(err *sqlerr.Error) Failure {
	if err == nil {
		return Failure{}
	} else if e.secret {
		return Failure{ErrorCode: err.Code, ErrorMessage: hidden}
	}
	shown := func(text string) string {
		text, _ = redact(text)
		return text
	}
	return Failure{err.Code, shown(err.Message), shown(err.Detail), shown(err.Hint), shown(err.Where)}
}

package pipeline

import (
	"cmp"
	"errors"
	"sync"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Peeked is an input that has been started before there is a sink for it. Its first rows are kept, and its workers wait with the rest.
type Peeked struct {
	task *Task

	mu        sync.Mutex
	kept      *vector.Table
	room      Room
	overflown bool

	// full is closed when a worker first has to wait, and resumed when they may go on: to out, or if that is nil, to their end.
	full, resumed, ended chan struct{}
	resume               sync.Once
	out                  Sink
	err                  error
}

// Room is how much Peek keeps.
type Room struct{ Rows, Bytes int64 }

var errNotResumed = errors.New("the rest of the input is not wanted")

// Peek runs an input until it ends or has filled the room. The caller must close the result.
func Peek(task *Task, input Input, columns []types.Type, room Room) *Peeked {
	p := &Peeked{
		task: task, kept: vector.NewTable(columns, task.Account), room: room,
		full: make(chan struct{}), resumed: make(chan struct{}), ended: make(chan struct{}),
	}
	go func() {
		defer close(p.ended)
		defer sqlerr.Recover(&p.err)
		p.err = task.Pool.Do(func() error { return input(p.open) })
	}()
	p.await(p.full)
	return p
}

// await returns when the input has ended, if nothing comes from sooner first.
func (p *Peeked) await(sooner <-chan struct{}) {
	_ = p.task.Pool.Block(func() error {
		select {
		case <-sooner:
		case <-p.ended:
		}
		return nil
	})
}

// Whole reports whether the input has ended within the room, perhaps with an error.
func (p *Peeked) Whole() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.overflown
}

func (p *Peeked) open(w *Worker) LocalSink {
	return Switch(Push(func(*vector.Batch) error { return nil }), func(b *vector.Batch) (LocalSink, error) {
		if p.keep(b) {
			return nil, nil
		}
		if err := p.task.Await(p.resumed); err != nil || p.out == nil {
			return nil, cmp.Or(err, errNotResumed)
		}
		return p.out(w), nil
	})
}

func (p *Peeked) keep(b *vector.Batch) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.room.Rows, p.room.Bytes = p.room.Rows-int64(b.Len), p.room.Bytes-int64(b.Size())
	if p.room.Rows >= 0 && p.room.Bytes >= 0 {
		p.kept.Append(b)
	} else if !p.overflown {
		p.overflown = true
		close(p.full)
	}
	return !p.overflown
}

// Resume is the Input that gives all the rows: those that were kept, and then the rest.
func (p *Peeked) Resume(out Sink) error {
	defer p.Close()
	if err := p.task.Single(out, func(next LocalSink) error { return new(Slicer).Push(next, p.kept.Batch()) }); err != nil {
		return err
	}
	p.finish(out)
	return p.err
}

// Close stops the input, unless it has been resumed.
func (p *Peeked) Close() { p.finish(nil) }

func (p *Peeked) finish(out Sink) {
	p.resume.Do(func() {
		p.kept.Free()
		p.out = out
		close(p.resumed)
		p.await(nil)
	})
}

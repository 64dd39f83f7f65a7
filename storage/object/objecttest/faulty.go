// Package objecttest has stores that go wrong on demand, for tests.
package objecttest

import (
	"context"
	"errors"
	"time"

	"github.com/shoaldb/shoal/storage/object"
)

// ErrInjected is the error of every fault.
var ErrInjected = errors.New("injected fault")

// Verb is a kind of operation.
type Verb string

// The verbs: one for each request of object.Store, and of object.Writer but Abort.
const (
	Get         Verb = "get"
	ReadAt      Verb = "read"
	Create      Verb = "create"
	Write       Verb = "write"
	Commit      Verb = "commit"
	Put         Verb = "put"
	PutIfAbsent Verb = "put-if-absent"
	List        Verb = "list"
	Delete      Verb = "delete"
)

// Fault is what becomes of one operation.
type Fault int

// The faults.
const (
	None      Fault = iota
	Fail            // it is not done
	LoseReply       // it is done, and fails all the same
)

// Faulty is a store that asks Decide about each operation before passing it on.
// Decide may also count operations, or delay them. It is called concurrently.
type Faulty struct {
	Store  object.Store
	Decide func(verb Verb, name string) Fault
	// Reply, unless nil, is called once an operation has had its effect, and may delay the caller.
	Reply func()
}

func (f Faulty) do(verb Verb, name string, operation func() error) error {
	if f.Reply != nil {
		defer f.Reply()
	}
	switch f.Decide(verb, name) {
	case Fail:
		return ErrInjected
	case LoseReply:
		_ = operation()
		return ErrInjected
	default:
		return operation()
	}
}

// Distant returns a store whose requests each take a round trip, and have their effect halfway.
func Distant(store object.Store, trip time.Duration) object.Store {
	travel := func() { time.Sleep(trip / 2) }
	return Faulty{Store: store, Reply: travel, Decide: func(Verb, string) Fault {
		travel()
		return None
	}}
}

func ask[T any](f Faulty, verb Verb, name string, operation func() (T, error)) (T, error) {
	var result, none T
	err := f.do(verb, name, func() (err error) {
		result, err = operation()
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

// Get is object.Store's.
func (f Faulty) Get(ctx context.Context, name string) ([]byte, error) {
	return ask(f, Get, name, func() ([]byte, error) { return f.Store.Get(ctx, name) })
}

// ReadAt is object.Store's.
func (f Faulty) ReadAt(ctx context.Context, name string, dst []byte, offset int64) error {
	return f.do(ReadAt, name, func() error { return f.Store.ReadAt(ctx, name, dst, offset) })
}

// Create is object.Store's.
func (f Faulty) Create(ctx context.Context, name string) (object.Writer, error) {
	if f.Decide(Create, name) != None {
		return nil, ErrInjected
	}
	w, err := f.Store.Create(ctx, name)
	if err != nil {
		return nil, err
	}
	return faultyWriter{w, f, name}, nil
}

// Put is object.Store's.
func (f Faulty) Put(ctx context.Context, name string, data []byte) error {
	return f.do(Put, name, func() error { return f.Store.Put(ctx, name, data) })
}

// PutIfAbsent is object.Store's.
func (f Faulty) PutIfAbsent(ctx context.Context, name string, data []byte) error {
	return f.do(PutIfAbsent, name, func() error { return f.Store.PutIfAbsent(ctx, name, data) })
}

// List is object.Store's.
func (f Faulty) List(ctx context.Context, folder, after string) ([]object.Info, error) {
	return ask(f, List, folder, func() ([]object.Info, error) { return f.Store.List(ctx, folder, after) })
}

// Changed is object.Store's. It is no request, so Decide is not asked.
func (f Faulty) Changed(name string) (time.Time, bool) { return f.Store.Changed(name) }

// Delete is object.Store's.
func (f Faulty) Delete(ctx context.Context, name string) error {
	return f.do(Delete, name, func() error { return f.Store.Delete(ctx, name) })
}

type faultyWriter struct {
	object.Writer
	store Faulty
	name  string
}

func (w faultyWriter) Write(data []byte) (int, error) {
	return ask(w.store, Write, w.name, func() (int, error) { return w.Writer.Write(data) })
}

func (w faultyWriter) Commit() error { return w.store.do(Commit, w.name, w.Writer.Commit) }

package datafile

import (
	"cmp"
	"context"
	"sync"

	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Opener returns the feed of one open file, and what is to be called once its last morsel has run.
type Opener func(file plan.File, input Input) (_ plan.Feed, done func(), _ error)

// Feed gives the morsels of several files in turn. A file stays open until its last morsel has run.
type Feed struct {
	queue *queue
	open  Opener

	current *reading
	mu      sync.Mutex
	// users counts each open file's morsels, and the feed itself while it is taking them.
	users map[*reading]int
}

type reading struct {
	plan.Feed
	input Input
	done  func()
}

// NewFeed returns a feed that the caller must close.
func (a Access) NewFeed(ctx context.Context, format plan.FileFormat, files []plan.File, open Opener) *Feed {
	preload := smallFiles
	if format == plan.Parquet {
		preload = func(size int64) int64 { return cmp.Or(smallFiles(size), min(size, usualFooter)) }
	}
	return &Feed{queue: a.newQueue(ctx, files, preload), open: open, users: map[*reading]int{}}
}

// Next returns nil after the last file's last morsel.
func (f *Feed) Next() (plan.Morsel, error) {
	for f.current != nil || !f.queue.isEmpty() {
		if f.current == nil {
			if err := f.advance(); err != nil {
				return nil, err
			}
		}
		file := f.current
		morsel, err := file.Next()
		if err != nil {
			return nil, err
		} else if morsel != nil {
			f.use(file, 1)
			return func(emit func(*vector.Batch) error) error {
				defer f.use(file, -1)
				return morsel(emit)
			}, nil
		}
		f.current = nil
		f.use(file, -1)
	}
	return nil, nil
}

func (f *Feed) advance() error {
	file, input, err := f.queue.next()
	if err != nil {
		return err
	}
	f.current = &reading{input: input}
	f.use(f.current, 1)
	f.current.Feed, f.current.done, err = f.open(file, input)
	return err
}

func (f *Feed) use(file *reading, change int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.users[file] += change
	if f.users[file] > 0 {
		return
	}
	delete(f.users, file)
	if file.done != nil {
		file.done()
	}
	_ = file.input.Close() // it was only read
}

// Close closes the files that a failure or a LIMIT has left open.
func (f *Feed) Close() {
	for file, users := range f.users {
		f.use(file, -users)
	}
	f.queue.close()
}

package datafile

import (
	"context"

	"github.com/shoaldb/shoal/sql/plan"
)

// A request to S3 takes as long for a small file as for some megabytes, so the next files are fetched while one is read.
const (
	mostAhead      = 48
	mostBytesAhead = 16 << 20
	usualFooter    = 64 << 10
)

// smallFiles preloads those that one request gives whole.
func smallFiles(size int64) int64 {
	const small = 2 << 20
	if size > small {
		return 0
	}
	return size
}

// queue opens files in turn.
type queue struct {
	access Access
	ctx    context.Context
	cancel context.CancelFunc
	// preload says how much of the end of a file on S3 is fetched ahead.
	preload func(size int64) int64

	waiting []plan.File
	ahead   []*opening
	bytes   int64
	// window starts small, since a query may want only its first rows.
	window int
}

// opening is a file that is being opened. The rest may be read once done is closed.
type opening struct {
	file  plan.File
	done  chan struct{}
	input Input
	err   error
}

func (a Access) newQueue(ctx context.Context, files []plan.File, preload func(int64) int64) *queue {
	q := &queue{access: a, preload: preload, waiting: files, window: 2}
	q.ctx, q.cancel = context.WithCancel(ctx)
	return q
}

func (q *queue) isEmpty() bool { return len(q.waiting)+len(q.ahead) == 0 }

// next must not be called on an empty queue. The caller closes the input, before it closes the queue.
func (q *queue) next() (plan.File, Input, error) {
	for len(q.waiting) > 0 && (len(q.ahead) == 0 || len(q.ahead) < q.window && q.bytes < mostBytesAhead && IsShared(q.waiting[0].Path)) {
		o := &opening{file: q.waiting[0], done: make(chan struct{})}
		q.waiting, q.ahead, q.bytes = q.waiting[1:], append(q.ahead, o), q.bytes+q.preload(o.file.Size)
		go func() {
			defer close(o.done)
			o.input, o.err = q.access.open(q.ctx, o.file, q.preload(o.file.Size))
		}()
	}
	o := q.ahead[0]
	q.ahead[0], q.ahead = nil, q.ahead[1:]
	q.bytes, q.window = q.bytes-q.preload(o.file.Size), min(2*q.window, mostAhead)
	<-o.done
	return o.file, o.input, o.err
}

func (q *queue) close() {
	q.cancel()
	for _, o := range q.ahead {
		<-o.done
		if o.err == nil {
			_ = o.input.Close() // it was only read
		}
	}
}

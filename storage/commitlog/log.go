// Package commitlog orders a store's commits, without knowing what they say.
//
// The log is the objects log/1, log/2 and so on, with no gaps. To commit is to create
// the next one with put-if-absent, which the store lets exactly one writer do. A checkpoint
// holds the state as of some record, so that a reader need not start from the first,
// and old records can shrink to tombstones.
// A Log holds no position of its own, and is safe for concurrent use.
package commitlog

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

const (
	recordFolder     = "log/"
	checkpointFolder = "checkpoints/"
	// appendAttempts is how often a record is put before its fate is given up as unknown.
	appendAttempts = 6
	firstBackoff   = 2 * time.Millisecond
	// MaxReadAhead is the most records that are fetched at once.
	MaxReadAhead = 32
)

// ErrTaken says that another writer has the number. Nothing was committed.
var ErrTaken = errors.New("the log has a record of that number")

// Record is one object of the log: transactions of type T that commit together, in order.
type Record[T any] struct {
	Number uint64 `json:"number"`
	// ID is unique. It lets a writer recognize its record when the store's reply was lost.
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	Transactions []T       `json:"transactions,omitempty"`
	// Checkpoint is set in a tombstone, which has no transactions. That checkpoint, or a later one, has their effect.
	Checkpoint uint64 `json:"checkpoint,omitempty"`
}

// Log is a store's log of transactions of type T, with checkpoints of type S.
type Log[T, S any] struct {
	store object.Store
	// StoreID tells this store from every other.
	StoreID string
}

func numbered(folder string, number uint64) string {
	const zeros = "00000000000000000000"
	digits := strconv.FormatUint(number, 10)
	return folder + zeros[len(digits):] + digits
}

// Name returns the name of a record's object.
func Name(number uint64) string { return numbered(recordFolder, number) }

// CheckpointName returns the name of the object that has the state as of a record.
func CheckpointName(number uint64) string { return numbered(checkpointFolder, number) }

// Sealed is a record as the store has it. Decoding is a step of its own, so that a reader can skip a record that it has applied meanwhile.
type Sealed[T any] struct {
	Number  uint64
	content []byte
}

// Open decodes the record.
func (s Sealed[T]) Open() (*Record[T], error) {
	name := Name(s.Number)
	record, err := envelope.Open[Record[T]](envelope.Commit, name, s.content)
	if err == nil && record.Number != s.Number {
		return nil, envelope.Damaged(name, "It holds record %d.", record.Number)
	}
	return record, err
}

// Fetch asks for count records at once, and returns those before the first that is absent or cannot be had.
// So if there are fewer, and no error, the log ended there at some time during the call.
func (l *Log[T, S]) Fetch(ctx context.Context, first uint64, count int) ([]Sealed[T], error) {
	records, errs := make([]Sealed[T], count), make([]error, count)
	get := func(i int) {
		records[i].Number = first + uint64(i)
		records[i].content, errs[i] = l.store.Get(ctx, Name(records[i].Number))
	}
	var reads sync.WaitGroup
	for i := 1; i < count; i++ {
		reads.Go(func() { get(i) })
	}
	get(0)
	reads.Wait()
	for i, err := range errs {
		if errors.Is(err, object.ErrNotFound) {
			return records[:i], nil
		} else if err != nil {
			return records[:i], err
		}
	}
	return records, nil
}

// Read returns a record, or nil if the log is not yet that long. It makes one request.
func (l *Log[T, S]) Read(ctx context.Context, number uint64) (*Record[T], error) {
	found, err := l.Fetch(ctx, number, 1)
	if len(found) == 0 {
		return nil, err
	}
	return found[0].Open()
}

// Scan visits the records from first to last in order, or as many of them as there are.
// The more it finds, the further it reads ahead.
func (l *Log[T, S]) Scan(ctx context.Context, first, last uint64, visit func(*Record[T]) error) error {
	for next := first; next <= last; {
		window := min(1+(next-first)/2, MaxReadAhead, last-next+1)
		found, fetchErr := l.Fetch(ctx, next, int(window))
		for _, sealed := range found {
			record, err := sealed.Open()
			if err == nil {
				err = visit(record)
			}
			if err != nil {
				return err
			}
		}
		if len(found) < int(window) {
			return fetchErr
		}
		next += window
	}
	return nil
}

// Entry is a record or checkpoint that a listing found.
type Entry struct {
	Number uint64
	Size   int64
}

func list(ctx context.Context, store object.Store, folder string, after uint64) ([]Entry, error) {
	objects, err := store.List(ctx, folder, numbered(folder, after))
	var entries []Entry
	for _, o := range objects {
		// Whatever else a person or a tool has left in the folder is no concern of the log's.
		if number, err := strconv.ParseUint(strings.TrimPrefix(o.Name, folder), 10, 64); err == nil {
			entries = append(entries, Entry{number, o.Size})
		}
	}
	return entries, err
}

// Append commits a record in a format, giving it an ID. The error 08007 means that it may or may
// not be committed, now or later. Any other means that it is not.
func (l *Log[T, S]) Append(ctx context.Context, format int, record *Record[T]) error {
	record.ID = rand.Text()
	sealed, err := envelope.SealAs(format, envelope.Commit, record)
	if err != nil {
		return err
	}
	name, inDoubt := Name(record.Number), false
	for attempt := 0; attempt < appendAttempts && ctx.Err() == nil; attempt++ {
		err = l.store.PutIfAbsent(ctx, name, sealed)
		switch {
		case err == nil:
			return nil
		case errors.Is(err, object.ErrExists):
			// It may be this record, or its tombstone: an earlier attempt's, or that of a retry inside the store's client.
			var winner []byte
			winner, err = l.store.Get(ctx, name)
			if err == nil && bytes.Contains(winner, []byte(record.ID)) {
				return nil
			} else if err == nil {
				return ErrTaken
			}
		case errors.Is(err, object.ErrNotWritten) && !inDoubt:
			return err
		}
		inDoubt = true
		time.Sleep(firstBackoff << attempt)
	}
	if !inDoubt {
		return context.Cause(ctx)
	}
	return sqlerr.New(sqlerr.TransactionResolutionUnknown, "the outcome of the commit is unknown").
		WithDetail("%s", err).WithHint("Check whether its changes are there before repeating it.")
}

// Sync returns once a record that another process wrote is durable. Only in a directory can it be read sooner.
func (l *Log[T, S]) Sync(ctx context.Context, number uint64) error {
	if _, isDirectory := l.Changed(); !isDirectory {
		return nil
	}
	sealed, err := l.store.Get(ctx, Name(number))
	if err == nil {
		err = l.store.PutIfAbsent(ctx, Name(number), sealed)
	}
	if errors.Is(err, object.ErrExists) {
		return nil
	}
	return err
}

// Checkpoints lists those after a record, oldest first.
func (l *Log[T, S]) Checkpoints(ctx context.Context, after uint64) ([]Entry, error) {
	return list(ctx, l.store, checkpointFolder, after)
}

// ReadCheckpoint returns the state as of a record.
func (l *Log[T, S]) ReadCheckpoint(ctx context.Context, number uint64) (*S, error) {
	name := CheckpointName(number)
	sealed, err := l.store.Get(ctx, name)
	if errors.Is(err, object.ErrNotFound) {
		return nil, envelope.Missing(name)
	} else if err != nil {
		return nil, err
	}
	return envelope.Open[S](envelope.Checkpoint, name, sealed)
}

// WriteCheckpoint stores the state as of a record, which must be durable.
func (l *Log[T, S]) WriteCheckpoint(ctx context.Context, format int, number uint64, state *S) (Entry, error) {
	sealed, err := envelope.SealAs(format, envelope.Checkpoint, state)
	if err == nil {
		err = l.store.Put(ctx, CheckpointName(number), sealed)
	}
	return Entry{number, int64(len(sealed))}, err
}

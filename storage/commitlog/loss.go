package commitlog

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/envelope"
)

// Require returns a record that must exist, or XX001. witness names the evidence, such as a later record, which must have been seen first.
func (l *Log[T, S]) Require(ctx context.Context, number uint64, witness string) (*Record[T], error) {
	r, err := l.Read(ctx, number)
	if r != nil || err != nil {
		return r, err
	}
	return nil, sqlerr.From(envelope.Missing(Name(number))).
		WithDetail("It was written, as %s shows. No commit is accepted without it.", witness).
		WithHint("Put the missing records back, or serve a backup.")
}

// CheckEnd requires the record that a reader has reached, unless that is 0, and the next one if there is any later.
// It makes one listing. A record that is not listed is asked for by name before it counts as lost, since a listing is not atomic.
func (l *Log[T, S]) CheckEnd(ctx context.Context, reached uint64) error {
	found, err := list(ctx, l.store, recordFolder, max(reached, 1)-1)
	if len(found) > 0 && found[0].Number == reached {
		found = found[1:]
	} else if err == nil && reached > 0 {
		_, err = l.Require(ctx, reached, "the state that this node has read")
	}
	if err == nil && len(found) > 0 && found[0].Number != reached+1 {
		_, err = l.Require(ctx, reached+1, Name(found[0].Number))
	}
	return err
}

// CheckNear is CheckEnd for the next few numbers only, in a directory. It reports whether the log goes on.
func (l *Log[T, S]) CheckNear(ctx context.Context, reached uint64) (goesOn bool, err error) {
	const near = 8
	for number := reached + 1; number <= reached+near; number++ {
		_, exists := l.store.Changed(Name(number))
		if exists && number > reached+1 {
			_, err = l.Require(ctx, reached+1, Name(number))
		}
		if exists {
			return true, err
		}
	}
	return false, nil
}

// Changed returns when a record was last added, replaced or deleted, if the store keeps that time: see object.Store.
func (l *Log[T, S]) Changed() (time.Time, bool) { return l.store.Changed(recordFolder) }

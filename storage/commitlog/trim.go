package commitlog

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/envelope"
)

const parallelTombstones = 4

// IsTombstone reports whether the record's transactions have given way to a checkpoint.
func (r *Record[T]) IsTombstone() bool { return r.Checkpoint != 0 }

// Trim stores the state as of a record, shrinks those before it to tombstones, and deletes their checkpoints.
// No number is ever freed: a writer that had stalled would take it again. It returns how many records it trimmed.
func (l *Log[T, S]) Trim(ctx context.Context, format int, number uint64, state *S) (int64, error) {
	if _, err := l.WriteCheckpoint(ctx, format, number, state); err != nil {
		return 0, err
	}
	// Check that it can be read, since it is about to be the only copy.
	if _, err := l.ReadCheckpoint(ctx, number); err != nil {
		return 0, err
	}
	checkpoints, err := l.Checkpoints(ctx, 0)
	if err != nil {
		return 0, err
	}
	// A checkpoint goes once the records up to the next are tombstones, so the first that is left says where to go on.
	var trimmed atomic.Int64
	for i := 0; i < len(checkpoints) && checkpoints[i].Number <= number && err == nil; i++ {
		if i == 0 {
			err = l.writeTombstones(ctx, 1, checkpoints[0].Number, number, &trimmed)
		} else {
			err = l.writeTombstones(ctx, checkpoints[i-1].Number, checkpoints[i].Number, number, &trimmed)
			if err == nil {
				err = l.store.Delete(ctx, CheckpointName(checkpoints[i-1].Number))
			}
		}
	}
	return trimmed.Load(), err
}

// writeTombstones shrinks the records in [from, to). It does the first one last, so that if that is a tombstone, all are.
func (l *Log[T, S]) writeTombstones(ctx context.Context, from, to, checkpoint uint64, trimmed *atomic.Int64) error {
	if from >= to {
		return nil
	}
	if first, err := l.Read(ctx, from); err == nil && first != nil && first.IsTombstone() && from == 1 {
		return nil
	}
	writes, rest := errgroup.WithContext(ctx)
	writes.SetLimit(parallelTombstones)
	for number := from + 1; number < to && rest.Err() == nil; number++ {
		writes.Go(func() error { return l.writeTombstone(rest, number, checkpoint, trimmed) })
	}
	if err := writes.Wait(); err != nil {
		return err
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return l.writeTombstone(ctx, from, checkpoint, trimmed)
}

func (l *Log[T, S]) writeTombstone(ctx context.Context, number, checkpoint uint64, trimmed *atomic.Int64) error {
	tombstone := Record[T]{Number: number, Checkpoint: checkpoint}
	switch r, err := l.Read(ctx, number); {
	case err != nil && !sqlerr.Is(err, sqlerr.DataCorrupted):
		return err
	case r != nil && r.IsTombstone():
		return nil
	case r != nil:
		tombstone.ID, tombstone.Time = r.ID, r.Time
	}
	sealed, err := envelope.Seal(envelope.Commit, &tombstone)
	if err == nil {
		err = l.store.Put(ctx, Name(number), sealed)
	}
	if err == nil {
		trimmed.Add(1)
	}
	return err
}

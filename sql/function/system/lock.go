package system

import (
	"context"
	"encoding/binary"
	"sort"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Locks is the part of a Session that takes locks.
type Locks interface {
	// LockAdvisory takes a lock for the transaction, or for the session. Unless it is to wait, it reports whether it got it.
	LockAdvisory(ctx context.Context, a Advisory, session, wait bool) (bool, error)
	// UnlockAdvisory reports whether the session had the lock.
	UnlockAdvisory(ctx context.Context, a Advisory) (bool, error)
	UnlockAll()
	// Blockers returns the PIDs of the sessions that one waits for.
	Blockers(ctx context.Context, pid int32) ([]int32, error)
	// NoteRows has the statement lock some rows once its plan has run.
	NoteRows(how RowLock, ids []int64)
}

// Advisory names an advisory lock by one bigint or two integers.
type Advisory struct {
	Key          uint64
	Pair, Shared bool
}

// RowLock is how a table's rows are locked.
type RowLock struct {
	Table    catalog.ID
	Strength RowStrength
	Wait     RowWait
}

// RowStrength is that of a locking clause, from 0 for FOR KEY SHARE to 3 for FOR UPDATE.
type RowStrength uint8

func (s RowStrength) String() string {
	return [...]string{"FOR KEY SHARE", "FOR SHARE", "FOR NO KEY UPDATE", "FOR UPDATE"}[s]
}

// RowWait says what a locking clause does about a row that is taken.
type RowWait uint8

// The ways. Of two clauses for one table, the later of these wins.
const (
	Waits RowWait = iota
	SkipLocked
	NoWait
)

// RowRanges is ranges of row ids, in order and apart, as a constant of a plan can hold them.
type RowRanges []byte

// With returns the ranges with one more.
func (r RowRanges) With(first, last uint64) RowRanges {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(r, first), last)
}

func rowIsFree(ranges string, id int64) bool {
	end := func(i int) uint64 { return binary.BigEndian.Uint64([]byte(ranges[8*i:][:8])) }
	count := len(ranges) / 16
	at := sort.Search(count, func(i int) bool { return end(2*i+1) >= uint64(id) })
	return at == count || end(2*at) > uint64(id)
}

func init() {
	for _, key := range [][]types.Type{{types.Int8}, {types.Int4, types.Int4}} {
		for suffix, shared := range map[string]bool{"": false, "_shared": true} {
			declareAdvisory(suffix, shared, key)
		}
	}
	declare("pg_advisory_unlock_all", types.Void, function.Volatile, func(c call) (types.Value, error) {
		return text(""), c.Wait(func() error { c.UnlockAll(); return nil })
	})
	declare("pg_blocking_pids", types.ArrayOf(types.Int4), function.Volatile, blockingPIDs, types.Int4)

	function.Declare("row_is_free", types.Bool, function.Pure2(rowIsFree), types.Bytea, types.Int8).Internal = true
	f := function.Declare("lock_row", types.Bool, function.Stateless(noteRows), types.Int8, types.Int8, types.Int8, types.Int8)
	f.Volatility, f.OnCoordinator, f.Internal = function.Volatile, true, true
}

func declareAdvisory(suffix string, shared bool, key []types.Type) {
	named := func(c call) Advisory {
		if len(c.args) == 2 {
			return Advisory{Key: uint64(c.args[0].Int)<<32 | uint64(uint32(c.args[1].Int)), Pair: true, Shared: shared}
		}
		return Advisory{Key: uint64(c.args[0].Int), Shared: shared}
	}
	for stem, session := range map[string]bool{"advisory_lock": true, "advisory_xact_lock": false} {
		declare("pg_"+stem+suffix, types.Void, function.Volatile, func(c call) (types.Value, error) {
			_, err := c.LockAdvisory(c.ctx, named(c), session, true)
			return text(""), err
		}, key...)
		declare("pg_try_"+stem+suffix, types.Bool, function.Volatile, func(c call) (types.Value, error) {
			got, err := c.LockAdvisory(c.ctx, named(c), session, false)
			return types.BoolValue(got), err
		}, key...)
	}
	declare("pg_advisory_unlock"+suffix, types.Bool, function.Volatile, func(c call) (types.Value, error) {
		had, err := c.UnlockAdvisory(c.ctx, named(c))
		return types.BoolValue(had), err
	}, key...)
}

func blockingPIDs(c call) (types.Value, error) {
	pids, err := c.Blockers(c.ctx, int32(c.args[0].Int))
	values := make([]types.Value, len(pids))
	for i, pid := range pids {
		values[i].Int = int64(pid)
	}
	return types.List(values).Value(types.Int4), err
}

// noteRows is true for every row. Its arguments are the constant parts of a RowLock, and an id.
func noteRows(batch *function.Call) error {
	session, ok := batch.Env.Session.(Session)
	if !ok {
		return sqlerr.Internal("rows were locked away from their session")
	} else if batch.Len == 0 {
		return nil
	}
	constant := func(i int) int64 { return batch.Args[i].Value(0).Int }
	session.NoteRows(RowLock{catalog.ID(constant(0)), RowStrength(constant(1)), RowWait(constant(2))}, vector.Values[int64](batch.Args[3])[:batch.Len])
	out := vector.Extend[bool](batch.Out, batch.Len)
	for i := range out {
		out[i] = true
	}
	return nil
}

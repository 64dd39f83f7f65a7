package txn

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/state"
)

// Commit is a transaction that has committed. Those that committed together share a number.
type Commit struct {
	Number  uint64
	Time    time.Time
	User    string
	Summary string
}

// Commits visits the commits to the database that the transaction sees, oldest first, from the horizon on.
func (t *Txn) Commits(ctx context.Context, visit func(Commit)) error {
	next := max(t.base.Horizon, 1)
	err := t.manager.log.Scan(ctx, next, t.base.Number, func(r *state.Record) error {
		next++
		for _, committed := range r.Transactions {
			if committed.Database == t.database {
				visit(Commit{r.Number, r.Time, committed.User, committed.Summary})
			}
		}
		return nil
	})
	if err == nil && next <= t.base.Number {
		return envelope.Missing(commitlog.Name(next))
	}
	return err
}

// At returns a transaction that reads, and only reads, the database as it was just
// after a commit. moment is the commit's number, or a timestamp, for the last commit not after it.
func (t *Txn) At(env *function.Env, moment string) (*Txn, error) {
	m := t.manager
	number, err := m.locate(env, t.base, moment)
	if err != nil {
		return nil, err
	}
	if err := t.pinPast(env.Context, number); err != nil {
		return nil, err
	}
	s, err := m.SnapshotAt(env.Context, number)
	if err != nil {
		return nil, err
	}
	return t.frozenAt(s, s), nil
}

// pinPast moves the transaction's pin back to a snapshot, unless that is behind the horizon.
func (t *Txn) pinPast(ctx context.Context, number uint64) error {
	m := t.manager
	was := m.lease.move(t.pin, func(pinned uint64) uint64 { return min(pinned, number) })
	if was <= number {
		return nil
	}
	// A store that cannot be written to can still be read, and then is unlikely to be cleaned.
	_ = m.RenewLease(ctx)
	s, err := m.Latest(ctx)
	if err == nil && number < s.Horizon {
		err = errTooOld(s.Horizon)
	}
	if err != nil {
		m.lease.move(t.pin, func(uint64) uint64 { return was })
	}
	return err
}

// SnapshotAt returns the snapshot after a record.
func (m *Manager) SnapshotAt(ctx context.Context, number uint64) (s *state.Snapshot, err error) {
	s = m.recalled.Load()
	if s == nil || s.Number > number {
		s = state.Empty()
	}
	if s.Number == number {
		return s, nil
	}
	s, err = m.skipAhead(ctx, s, number)
	if err == nil {
		s, err = m.replayTo(ctx, s, number)
	}
	if err != nil {
		return nil, err
	} else if s.Number != number {
		return nil, errTooOld(s.Number)
	}
	m.recalled.Store(s)
	return s, nil
}

// locate returns the number of the record, up to newest's, that moment means.
func (m *Manager) locate(env *function.Env, newest *state.Snapshot, moment string) (uint64, error) {
	if number, err := strconv.ParseUint(strings.TrimSpace(moment), 10, 64); err == nil {
		if number > 0 && number < newest.Horizon {
			return 0, errTooOld(newest.Horizon)
		} else if number == 0 || number > newest.Number {
			return 0, sqlerr.New(sqlerr.InvalidParameterValue, "there is no commit %d", number).
				WithDetail("Commits are numbered from 1 to %d.", newest.Number)
		}
		return number, nil
	}
	limit, err := codec.ParseValue(env, types.TimestampTZ, moment)
	if err != nil {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "%q is neither a commit number nor a time", moment)
	}
	number, err := m.LastBefore(env.Context, newest, limit.Int)
	if err == nil && number == 0 {
		err = errTooOld(newest.Horizon).WithHint("No commit at or before %s is kept.", moment)
	}
	return number, err
}

// LastBefore returns the last record from the horizon on, up to newest's, that is not after a time in microseconds, or 0.
func (m *Manager) LastBefore(ctx context.Context, newest *state.Snapshot, limit int64) (uint64, error) {
	if newest.Time.UnixMicro() <= limit {
		return newest.Number, nil
	}
	// The answer is in [low, high]. Times rise with numbers.
	none := max(newest.Horizon, 1) - 1
	low, high := none, newest.Number-1
	for low < high {
		middle := (low + high + 1) / 2
		switch r, err := m.log.Read(ctx, middle); {
		case err != nil:
			return 0, err
		case r == nil:
			return 0, envelope.Missing(commitlog.Name(middle))
		case r.Time.UnixMicro() <= limit:
			low = middle
		default:
			high = middle - 1
		}
	}
	if low == none {
		return 0, nil
	}
	return low, nil
}

// maxActions is how many of a transaction's actions its summary names.
const maxActions = 16

// summarize says what a transaction did: "create table t; insert into table t (2 rows)".
func summarize(steps []step) string {
	var actions []string
	var rows [maxActions]int64
	more := ""
	for _, s := range steps {
		i := slices.Index(actions, s.action)
		if i < 0 && len(actions) == maxActions {
			more = "; and more"
			continue
		} else if i < 0 {
			i, actions = len(actions), append(actions, s.action)
		}
		rows[i] += s.rows
	}
	for i := range actions {
		if rows[i] == 1 {
			actions[i] += " (1 row)"
		} else if rows[i] > 1 {
			actions[i] += fmt.Sprintf(" (%d rows)", rows[i])
		}
	}
	return strings.Join(actions, "; ") + more
}

package txn

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shoaldb/shoal/sql/codec"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
)

// Commit is a transaction that has committed. Those that committed together share a number.
type Commit struct {
	Number  uint64
	Time    time.Time
	User    string
	Summary string
}

// Commits visits the commits to the database that the transaction sees, oldest first.
func (t *Txn) Commits(ctx context.Context, visit func(Commit)) error {
	return t.manager.log.Scan(ctx, 1, t.base.number, func(r *record) error {
		for _, committed := range r.Transactions {
			if committed.Database == t.database {
				visit(Commit{r.Number, r.Time, committed.User, committed.Summary})
			}
		}
		return nil
	})
}

// At returns a transaction that reads, and only reads, the database as it was just
// after a commit. moment is the commit's number, or a timestamp, for the last commit not after it.
func (t *Txn) At(env *function.Env, moment string) (*Txn, error) {
	m := t.manager
	number, err := m.locate(env, t.base, moment)
	if err != nil {
		return nil, err
	}
	s := m.recalled.Load()
	if s == nil || s.number > number {
		s = emptySnapshot()
	}
	if s.number < number {
		if s, err = m.skipAhead(env.Context, s, number); err == nil {
			s, err = m.replayTo(env.Context, s, number)
		}
		if err != nil {
			return nil, err
		}
		m.recalled.Store(s)
	}
	return t.frozenAt(s, s), nil
}

// locate returns the number of the record, up to newest's, that moment means.
func (m *Manager) locate(env *function.Env, newest *snapshot, moment string) (uint64, error) {
	if number, err := strconv.ParseUint(strings.TrimSpace(moment), 10, 64); err == nil {
		if number == 0 || number > newest.number {
			return 0, sqlerr.New(sqlerr.InvalidParameterValue, "there is no commit %d", number).
				WithDetail("Commits are numbered from 1 to %d.", newest.number)
		}
		return number, nil
	}
	limit, err := codec.ParseValue(env, types.TimestampTZ, moment)
	if err != nil {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "%q is neither a commit number nor a time", moment)
	}
	// The answer is in [low, high], where 0 is none. Times rise with numbers.
	low, high := uint64(0), newest.number
	for low < high {
		middle := (low + high + 1) / 2
		switch r, err := m.log.Read(env.Context, middle); {
		case err != nil:
			return 0, err
		case r == nil:
			return 0, envelope.Missing(commitlog.Name(middle))
		case r.Time.UnixMicro() <= limit.Int:
			low = middle
		default:
			high = middle - 1
		}
	}
	if low == 0 {
		return 0, sqlerr.New(sqlerr.SnapshotTooOld, "snapshot too old").WithDetail("The store has no commit at or before %s.", moment)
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

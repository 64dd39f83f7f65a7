package history

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/catalog"
)

// Key is what the statements that are totaled together have in common.
type Key struct {
	Role        catalog.ID `json:"role"`
	Database    catalog.ID `json:"database"`
	Fingerprint int64      `json:"fingerprint"`
}

// Total sums up the statements of a key that have succeeded.
type Total struct {
	Key
	// Text is that of the first, normalized, and Since when that started.
	Text  string    `json:"text"`
	Since time.Time `json:"since"`
	Calls int64     `json:"calls"`
	Rows  int64     `json:"rows,omitempty"`
	// The times are in milliseconds. Squares sums the squared differences from the mean.
	Time    float64 `json:"time"`
	Least   float64 `json:"least"`
	Most    float64 `json:"most"`
	Squares float64 `json:"squares,omitempty"`

	BytesRead int64 `json:"bytes_read,omitempty"`
	Spilled   int64 `json:"spilled,omitempty"`
	// Concealed is set if it is for any of the statements.
	Concealed bool `json:"concealed,omitempty"`
}

func totalOf(r *querylog.Record, key Key) Total {
	took := float64(r.Duration) / float64(time.Millisecond)
	return Total{
		Key: key, Text: r.Text, Since: r.Started.UTC(), Calls: 1, Rows: r.Rows, Time: took, Least: took, Most: took,
		BytesRead: r.BytesRead, Spilled: r.Spilled, Concealed: r.Concealed,
	}
}

// Mean returns that of the times.
func (t *Total) Mean() float64 { return t.Time / float64(t.Calls) }

// Deviation returns the standard deviation of the times.
func (t *Total) Deviation() float64 { return math.Sqrt(t.Squares / float64(t.Calls)) }

func (t *Total) merge(other *Total) {
	if other.Since.Before(t.Since) {
		t.Text, t.Since = other.Text, other.Since
	}
	gap := other.Mean() - t.Mean()
	t.Squares += other.Squares + gap*gap*float64(t.Calls)*float64(other.Calls)/float64(t.Calls+other.Calls)
	t.Calls, t.Rows, t.Time = t.Calls+other.Calls, t.Rows+other.Rows, t.Time+other.Time
	t.Least, t.Most = min(t.Least, other.Least), max(t.Most, other.Most)
	t.BytesRead, t.Spilled, t.Concealed = t.BytesRead+other.BytesRead, t.Spilled+other.Spilled, t.Concealed || other.Concealed
}

// Reset discards the totals up to a time. A part of its key that is 0 stands for any.
type Reset struct {
	Key
	At time.Time
}

func (r Reset) covers(key Key) bool {
	return cmp.Or(r.Role, key.Role) == key.Role && cmp.Or(r.Database, key.Database) == key.Database && cmp.Or(r.Fingerprint, key.Fingerprint) == key.Fingerprint
}

// Reset discards the totals so far of some keys, and returns the time. It is given what Unwritten has just returned on each node.
func (h *History) Reset(ctx context.Context, key Key, unwritten ...[]Batch) (time.Time, error) {
	at := time.Now()
	for _, batch := range slices.Concat(unwritten...) {
		if batch.Sealed.After(at) { // that node's clock is ahead
			at = batch.Sealed
		}
	}
	reset := Reset{key, at.Add(time.Microsecond).Truncate(time.Microsecond)}
	return reset.At, h.config.Store.Put(ctx, reset.name(), nil)
}

// Start returns when the totals were last reset altogether, or else the oldest time that they can cover.
func (r *Reader) Start() time.Time {
	start := r.horizon
	for _, reset := range r.resets {
		if reset.Key == (Key{}) && reset.At.After(start) {
			start = reset.At
		}
	}
	return start
}

// mostTotals is PostgreSQL's default for pg_stat_statements.max.
const mostTotals = 5000

// Totals returns those that have taken most time, longest first, and how often it had to leave others out.
func (r *Reader) Totals(ctx context.Context) (totals []*Total, evictions int64, _ error) {
	start, byKey := r.Start(), map[Key]*Total{}
	keepLongest := func() {
		totals = slices.SortedFunc(maps.Values(byKey), func(a, b *Total) int { return cmp.Compare(b.Time, a.Time) })
		if len(totals) > mostTotals {
			for _, evicted := range totals[mostTotals:] {
				delete(byKey, evicted.Key)
			}
			totals, evictions = totals[:mostTotals], evictions+1
		}
	}
	err := r.Each(ctx, r.Pieces, func(p Piece) bool { return !p.Until.Before(start) }, func(b *Batch) error {
		if b.Sealed.Before(start) {
			return nil
		}
		parts, err := unpack[[]*Total](r.codec, b.Totals)
		for _, part := range parts {
			switch total := byKey[part.Key]; {
			case slices.ContainsFunc(r.resets, func(reset Reset) bool { return b.Sealed.Before(reset.At) && reset.covers(part.Key) }):
			case total == nil:
				byKey[part.Key] = part
			default:
				total.merge(part)
			}
		}
		if len(byKey) > mostTotals+mostTotals/4 {
			keepLongest()
		}
		return err
	})
	keepLongest()
	return totals, evictions, err
}

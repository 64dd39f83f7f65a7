package history

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/explain"
)

// A statement that has taken profiledFrom, or has not succeeded, keeps its profile.
const profiledFrom = 100 * time.Millisecond

// allowances are token buckets, of about the bytes that a node may still gather. Statements draw on one by how
// they went, so that no flood of quick ones can crowd out one that was slow or has failed.
type allowances [len(refills)]int

const (
	forQuick = iota
	forFailed
	forSlow
	forSlowest
	forTotals

	slowestFrom   = 2 * time.Second
	fullAllowance = 4 << 20
	// fixedCost stands for the fields of a record, a total, an operator or its figures on a node.
	fixedCost = 256
)

// refills are added at each flush.
var refills = [...]int{forQuick: 256 << 10, forFailed: 256 << 10, forSlow: 1 << 20, forSlowest: 1 << 20, forTotals: 1 << 20}

func fullAllowances() (full allowances) {
	for i := range full {
		full[i] = fullAllowance
	}
	return full
}

func (a *allowances) refill() {
	for i, refill := range refills {
		a[i] = min(a[i]+refill, fullAllowance)
	}
}

func (a *allowances) take(which, bytes int) bool {
	if a[which] < bytes {
		return false
	}
	a[which] -= bytes
	return true
}

// gathering is the statements that are to be the next batch.
type gathering struct {
	statements []querylog.Record
	totals     map[Key]*Total
	// highest is the greatest number in the statements' ids.
	highest int64
}

func (g *gathering) isEmpty() bool { return len(g.statements) == 0 && len(g.totals) == 0 }

// add reports whether the statement is kept by itself. It counts in the totals either way.
func (g *gathering) add(r *querylog.Record, fingerprint int64, left *allowances) bool {
	if r.State == querylog.Finished {
		g.count(r, Key{r.Role, r.DatabaseID, fingerprint}, left)
	}
	class := forQuick
	if r.Duration >= slowestFrom {
		class = forSlowest
	} else if r.Duration >= profiledFrom {
		class = forSlow
	} else if r.State != querylog.Finished {
		class = forFailed
	}
	if !left.take(class, fixedCost+len(r.Text)+len(r.ErrorMessage)+len(r.ErrorDetail)+len(r.ErrorHint)+len(r.ErrorContext)) {
		return false
	}
	kept := *r
	// Profiles may use only half of an allowance, so they go before any statement does.
	if cost := profileCost(r); class == forQuick || left[class]-cost < fullAllowance/2 {
		kept.Profile = nil
	} else {
		left[class] -= cost
	}
	_, number := querylog.SplitID(r.ID)
	g.statements, g.highest = append(g.statements, kept), max(g.highest, number)
	return true
}

func profileCost(r *querylog.Record) (bytes int) {
	for i := range r.Profile {
		bytes += fixedCost * (1 + len(r.Profile[i].Nodes))
		for _, line := range r.Profile[i].Properties {
			bytes += len(line)
		}
	}
	return bytes
}

func (g *gathering) count(r *querylog.Record, key Key, left *allowances) {
	one := totalOf(r, key)
	if total := g.totals[key]; total != nil {
		total.merge(&one)
	} else if left.take(forTotals, fixedCost+len(r.Text)) {
		if g.totals == nil {
			g.totals = map[Key]*Total{}
		}
		g.totals[key] = new(one)
	}
}

// encode returns the batch, with the time at which its last statement ended, and its size before compression.
func (g *gathering) encode(c codec) (b Batch, size int, err error) {
	profiles := map[string][]explain.Operator{}
	for i := range g.statements {
		r := &g.statements[i]
		if r.Profile != nil {
			profiles[r.ID], r.Profile = r.Profile, nil
		}
		if r.Ended().After(b.Sealed) {
			b.Sealed = r.Ended().Round(0)
		}
		b.Longest, r.Started = max(b.Longest, r.Duration), r.Started.UTC()
	}
	totals := slices.Collect(maps.Values(g.totals))
	for _, total := range totals {
		total.Text = querylog.Normalize(total.Text)
	}
	err = errors.Join(pack(c, &b.Statements, &size, g.statements), pack(c, &b.Totals, &size, totals))
	if err == nil && len(profiles) > 0 {
		err = pack(c, &b.Profiles, &size, profiles)
	}
	return b, size, err
}

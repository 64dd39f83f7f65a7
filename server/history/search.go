package history

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
)

// Search asks for one page of statements.
type Search struct {
	// Accept reports whether a statement is wanted, and may edit it.
	Accept func(*querylog.Record) bool
	// Since is when the oldest may have ended.
	Since time.Time
	// Slowest orders them by the time that they took. Otherwise the last to end is first.
	Slowest bool
	// After, unless zero, is the place of the last statement of the page before.
	After Place
	Limit int
}

// Place is where a statement comes in a search's order. Greater places come first.
type Place struct {
	Rank int64
	ID   string
}

func (p Place) compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Rank, q.Rank), cmp.Compare(p.ID, q.ID))
}

// PlaceOf returns a statement's.
func (s *Search) PlaceOf(r *querylog.Record) Place { return Place{s.rank(r.Ended(), r.Duration), r.ID} }

func (s *Search) rank(ended time.Time, took time.Duration) int64 {
	if s.Slowest {
		return int64(took)
	}
	return ended.UnixNano()
}

// Search returns a page, without profiles. It expands no batch that could have no statement on it.
func (r *Reader) Search(ctx context.Context, s Search) (page []querylog.Record, _ error) {
	mayHave := func(until time.Time, longest time.Duration) bool {
		return !until.Before(s.Since) && (len(page) < s.Limit || s.rank(until, longest) >= s.PlaceOf(&page[s.Limit-1]).Rank)
	}
	err := r.Each(ctx, r.Pieces, func(p Piece) bool { return mayHave(p.Until, math.MaxInt64) }, func(b *Batch) error {
		if !mayHave(b.Sealed, b.Longest) {
			return nil
		}
		statements, err := r.Statements(b)
		for i := range statements {
			statement := &statements[i]
			place := s.PlaceOf(statement)
			at := sort.Search(len(page), func(i int) bool { return s.PlaceOf(&page[i]).compare(place) < 0 })
			if at < s.Limit && (s.After == Place{} || place.compare(s.After) < 0) && !statement.Ended().Before(s.Since) && s.Accept(statement) {
				page = slices.Insert(page[:min(len(page), s.Limit-1)], at, *statement)
			}
		}
		return err
	})
	return page, err
}

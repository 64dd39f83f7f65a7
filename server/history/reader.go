package history

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

// Reader is the whole cluster's history as of one moment. It is safe for concurrent use.
type Reader struct {
	// Pieces are in the order of their Until, latest first.
	Pieces []Piece

	store object.Store
	codec codec
	// horizon is when the oldest statement that is still kept can have ended.
	horizon time.Time
	resets  []Reset
	// unwritten has the batches that are in pieces of their own, and so are passed over in the store.
	unwritten map[batchID]bool
}

type batchID struct {
	run    string
	number int64
}

// Piece is a few megabytes of statements at most: an object, or what a node has yet to write.
type Piece struct {
	// None of its statements ended after Until.
	Until time.Time

	objectName
	// batches is nil for an object.
	batches []Batch
}

// Read lists the store. It is given what Unwritten has just returned on each node.
func (h *History) Read(ctx context.Context, unwritten ...[]Batch) (*Reader, error) {
	retention := h.config.Retention()
	r := &Reader{store: h.config.Store, codec: h.codec, horizon: time.Now().Add(-retention), unwritten: map[batchID]bool{}}
	if retention == 0 {
		return r, nil
	}
	listed, err := r.store.List(ctx, folder, "")
	if err != nil {
		return nil, err
	}
	successors := map[string]time.Time{} // by run
	for _, info := range slices.Backward(listed) {
		if reset, ok := parseReset(info.Name); ok {
			r.resets = append(r.resets, reset)
		} else if name, ok := parseObjectName(info.Name); ok {
			until := name.opened.Add(objectSpan + time.Microsecond)
			if next, superseded := successors[name.run]; superseded && next.Before(until) {
				until = next
			}
			r.Pieces, successors[name.run] = append(r.Pieces, Piece{Until: until, objectName: name}), name.opened
		}
	}
	for _, batches := range unwritten {
		for _, batch := range batches {
			r.unwritten[batchID{batch.Run, batch.Number}] = true
		}
		if len(batches) > 0 {
			last := &batches[len(batches)-1]
			r.Pieces = append(r.Pieces, Piece{Until: last.Sealed, objectName: objectName{run: last.Run}, batches: batches})
		}
	}
	r.Pieces = slices.DeleteFunc(r.Pieces, func(p Piece) bool { return p.Until.Before(r.horizon) })
	slices.SortFunc(r.Pieces, func(a, b Piece) int { return b.Until.Compare(a.Until) })
	return r, nil
}

// Load returns a piece's batches. It has none if it has expired meanwhile.
func (r *Reader) Load(ctx context.Context, p Piece) ([]Batch, error) {
	if p.batches != nil {
		return p.batches, nil
	}
	sealed, err := r.store.Get(ctx, p.String())
	if errors.Is(err, object.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	content, err := envelope.Open[stored](objectKind, p.String(), sealed)
	if err != nil {
		return nil, sqlerr.From(err).WithHint("It holds only query history, and can be deleted.")
	}
	return slices.DeleteFunc(content.Batches, func(b Batch) bool { return r.unwritten[batchID{b.Run, b.Number}] }), nil
}

// Each loads pieces, a few at once, and gives visit their batches in turn. It ends at the first piece that is not wanted.
func (r *Reader) Each(ctx context.Context, pieces []Piece, wanted func(Piece) bool, visit func(*Batch) error) error {
	const atOnce = 8
	for group := range slices.Chunk(pieces, atOnce) {
		if !wanted(group[0]) {
			break
		}
		loaded, errs := make([][]Batch, len(group)), make([]error, len(group))
		var loading sync.WaitGroup
		for i, p := range group {
			loading.Go(func() { loaded[i], errs[i] = r.Load(ctx, p) })
		}
		loading.Wait()
		for i, batches := range loaded {
			if err := cmp.Or(errs[i], context.Cause(ctx)); err != nil || !wanted(group[i]) {
				return err
			}
			for at := range slices.Backward(batches) {
				if err := cmp.Or(visit(&batches[at]), context.Cause(ctx)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Statements returns those of a batch that have not expired, without their profiles.
func (r *Reader) Statements(b *Batch) ([]querylog.Record, error) {
	if b.Sealed.Before(r.horizon) {
		return nil, nil
	}
	all, err := unpack[[]querylog.Record](r.codec, b.Statements)
	return slices.DeleteFunc(all, func(s querylog.Record) bool { return s.Ended().Before(r.horizon) }), err
}

// AddProfiles gives some of a batch's statements the profiles that were kept of them.
func (r *Reader) AddProfiles(b *Batch, statements []querylog.Record) error {
	if len(statements) == 0 {
		return nil
	}
	profiles, err := unpack[map[string][]explain.Operator](r.codec, b.Profiles)
	for i := range statements {
		statements[i].Profile = profiles[statements[i].ID]
	}
	return err
}

// Find returns a statement with its profile, or nil.
func (r *Reader) Find(ctx context.Context, id string) (found *querylog.Record, _ error) {
	run, number := querylog.SplitID(id)
	distance := func(p Piece) int64 {
		if p.batches != nil {
			return 0
		}
		return max(p.near-number, number-p.near)
	}
	pieces := slices.DeleteFunc(slices.Clone(r.Pieces), func(p Piece) bool { return p.run != run })
	slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Compare(distance(a), distance(b)) })
	err := r.Each(ctx, pieces, func(Piece) bool { return found == nil }, func(b *Batch) error {
		if found != nil {
			return nil
		}
		statements, err := r.Statements(b)
		if at := slices.IndexFunc(statements, func(s querylog.Record) bool { return s.ID == id }); at >= 0 && err == nil {
			found, err = &statements[at], r.AddProfiles(b, statements[at:at+1])
		}
		return err
	})
	return found, err
}

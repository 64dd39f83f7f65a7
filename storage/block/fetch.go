package block

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/storage/diskcache"
	"github.com/shoaldb/shoal/storage/object"
)

const (
	// A store whose requests take this long is worth reading ahead from, with up to so many at once.
	distantLatency  = 2 * time.Millisecond
	parallelFetches = 64
	// maxGap is how many unwanted bytes are read to save a request.
	maxGap = 128 << 10
)

// rangeReader is the part of a store that chunks are read through.
type rangeReader interface {
	ReadAt(ctx context.Context, name string, dst []byte, offset int64) error
}

// timedStore notes how long each read takes.
type timedStore struct {
	object.Store
	reader *Reader
}

func (s timedStore) Get(ctx context.Context, name string) ([]byte, error) {
	defer s.note(ctx, time.Now())
	return s.Store.Get(ctx, name)
}

func (s timedStore) ReadAt(ctx context.Context, name string, dst []byte, offset int64) error {
	defer s.note(ctx, time.Now())
	return s.Store.ReadAt(ctx, name, dst, offset)
}

func (s timedStore) note(ctx context.Context, start time.Time) {
	if ctx.Err() == nil {
		s.reader.distant.Store(time.Since(start) >= distantLatency)
	}
}

// Distant reports whether the last read was so slow that the next should be started before they are needed.
func (r *Reader) Distant() bool { return r.distant.Load() }

// OpenAll brings the indexes of segments into the cache, many at once if the store is distant. Errors are left for Index to report.
func (r *Reader) OpenAll(ctx context.Context, segments []*catalog.Segment) {
	var opening errgroup.Group
	opening.SetLimit(parallelFetches)
	for _, segment := range segments {
		open := func() error {
			_, err := r.Index(ctx, segment)
			return err
		}
		switch {
		case segment.Path == "" || r.indexes.Has(indexKey{source: sourceOf(segment)}):
		case r.Distant():
			opening.Go(open)
		case open() != nil:
			return
		}
	}
	_ = opening.Wait()
}

// Fetch is some chunks of one block, on their way from the store as they are stored. It may be nil, which has none.
type Fetch struct {
	reader  *Reader
	disk    *diskcache.Cache
	path    string
	spans   []span
	account *memory.Account
	cancel  context.CancelFunc
	pending sync.WaitGroup
}

// span is one request. Its data is nil if that has failed.
type span struct {
	offset, size int64
	chunks       []*placedChunk
	data         []byte
}

func (s *span) end() int64 { return s.offset + s.size }

// Wanted is a column of a table, or with a Name, what Derive makes of a path in one.
type Wanted struct {
	Column catalog.Column
	Path   shred.Path
	Name   string
}

// PlanFetch returns what would read some columns of index.Blocks[block], but for those in either cache if cached is set.
func (r *Reader) PlanFetch(index *Index, block int, columns []Wanted, cached bool) *Fetch {
	info := &index.Blocks[block]
	disk := r.diskFor(cached)
	var chunks []*placedChunk
	for _, wanted := range columns {
		stored, key := index.columns[wanted.Column.ID], columnKey{index.source, info.place, wanted.Column.ID}
		if stored == nil || stored.inline != nil || cached && r.isCached(stored, derivedKey{key, wanted.Name}) {
			continue
		}
		for _, chunk := range stored.chunksFor(info.place, wanted.Path) {
			if disk == nil || !disk.Has(chunk.diskKey(info.Path)) {
				chunks = append(chunks, chunk)
			}
		}
	}
	slices.SortFunc(chunks, func(a, b *placedChunk) int { return cmp.Compare(a.offset, b.offset) })
	var spans []span
	for _, c := range slices.Compact(chunks) {
		if len(spans) == 0 || c.offset > spans[len(spans)-1].end()+maxGap {
			spans = append(spans, span{offset: c.offset})
		}
		last := &spans[len(spans)-1]
		last.size, last.chunks = c.offset+c.size-last.offset, append(last.chunks, c)
	}
	if spans == nil {
		return nil
	}
	return &Fetch{reader: r, disk: disk, path: info.Path, spans: spans}
}

// isCached reports whether a column, or what is derived from one, can be had without reading.
func (r *Reader) isCached(stored *indexedColumn, key derivedKey) bool {
	fromWhole := key.name == "" || !stored.isShredded(key.place)
	return r.derived.Has(key) || fromWhole && r.columns.Has(key.columnKey)
}

// Size returns the memory that it takes.
func (f *Fetch) Size() (bytes int64) {
	for i := 0; f != nil && i < len(f.spans); i++ {
		bytes += f.spans[i].size
	}
	return bytes
}

// Start sends the requests. Free must follow.
func (f *Fetch) Start(ctx context.Context, account *memory.Account) {
	if f == nil {
		return
	}
	ctx, f.cancel = context.WithCancel(ctx)
	f.account = account.Child("a block being read ahead", 0)
	for i := range f.spans {
		s := &f.spans[i]
		data := memory.Make[byte](f.account, int(s.size))
		f.pending.Go(func() {
			select {
			case f.reader.fetching <- struct{}{}:
				defer func() { <-f.reader.fetching }()
				if f.reader.store.ReadAt(ctx, f.path, data, s.offset) == nil {
					s.data = data
					for _, c := range s.chunks {
						c.copyToDisk(f.disk, f.path, data[c.offset-s.offset:][:c.size])
					}
				}
			case <-ctx.Done():
			}
		})
	}
}

// Wait returns when the requests have ended. One that failed is made again by whoever needs its bytes, and reported then.
func (f *Fetch) Wait() { f.pending.Wait() }

// Free stops the requests and drops what they have read.
func (f *Fetch) Free() {
	if f != nil {
		f.cancel()
		f.Wait()
		f.account.Close()
	}
}

// has reports whether a chunk has arrived, once Wait has returned.
func (f *Fetch) has(chunk *placedChunk) bool {
	return f != nil && slices.ContainsFunc(f.spans, func(s span) bool { return s.data != nil && slices.Contains(s.chunks, chunk) })
}

// ReadAt serves what has been fetched, once Wait has returned, and passes on the rest.
func (f *Fetch) ReadAt(ctx context.Context, name string, dst []byte, offset int64) error {
	for _, s := range f.spans {
		if s.data != nil && offset >= s.offset && offset+int64(len(dst)) <= s.end() {
			copy(dst, s.data[offset-s.offset:])
			return nil
		}
	}
	return f.reader.store.ReadAt(ctx, name, dst, offset)
}

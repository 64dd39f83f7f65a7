package block

import (
	"context"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/envelope"
)

// partReader reads the parts of one jsonb chunk.
type partReader struct {
	*shreddedChunk
	info   *Info
	column catalog.Column
	source func(*placedChunk) rangeReader
}

func (r *Reader) partsOf(fetched *Fetch, info *Info, stored *indexedColumn, column catalog.Column, cached bool) partReader {
	return partReader{&stored.shredded[info.place], info, column, func(c *placedChunk) rangeReader { return r.sourceFor(c, fetched, cached) }}
}

// read returns the values of some parts, and marks the rows that the first lacks, or returns nil for none.
func (p partReader) read(ctx context.Context, parts []int, account *memory.Account) (values []*vector.Vector, missing []bool, _ error) {
	for i, number := range parts {
		c, d := &p.chunks[number], decoder{kept: account, dense: true, unmarked: i > 0}
		v, err := d.load(ctx, p.source(c), p.info, c, catalog.Column{Name: p.column.Name + p.layout.Name(number), Type: c.partType()})
		if err != nil {
			return nil, nil, err
		}
		values = append(values, v)
		if i == 0 {
			missing = d.nulls
		}
	}
	return values, missing, nil
}

func (p partReader) assemble(recipe *shred.Recipe, values []*vector.Vector, kept, scratch *memory.Account) (*vector.Vector, error) {
	v, err := recipe.Assemble(values, kept, scratch)
	if err != nil {
		return nil, envelope.Damaged(p.info.Path, "Column %q at offset %d cannot be decoded: %s.", p.column.Name, p.chunks[0].offset, err)
	}
	return v, nil
}

// documents returns the whole column.
func (p partReader) documents(ctx context.Context, account *memory.Account) (*vector.Vector, error) {
	scratch := account.Child("a block being assembled", 0)
	defer scratch.Close()
	recipe := p.layout.Recipe(shred.Path{})
	values, missing, err := p.read(ctx, recipe.Parts, scratch)
	if err != nil {
		return nil, err
	}
	v, err := p.assemble(recipe, values, account, scratch)
	if err != nil || missing == nil {
		return v, err
	}
	offsets, taken := memory.Make[int64](account, len(missing)+1), 0
	offsets[0] = 0
	for row, null := range missing {
		taken += 1 - vector.Bit(null)
		offsets[row+1] = v.Offsets[taken]
	}
	memory.Free(account, v.Offsets)
	v.Len, v.Offsets, v.Nulls = len(missing), offsets, memory.Make[bool](account, len(missing))
	copy(v.Nulls, missing)
	return v, nil
}

// Found is what a block's rows have at a path. Work on it is done once for each entry.
type Found struct {
	// Entries has no codes. It is jsonb, unless numerics were allowed.
	Entries *vector.Vector
	// Codes has each row's entry, or Missing.
	Codes []int32
	cache.Pin
}

// Missing is the code of a row that lacks a path.
const Missing = -1

// Find reads a path of a jsonb column in index.Blocks[block], however that is stored. If numerics is set, a part
// that holds its numbers so gives them so. The result lasts until it is released, or account is closed.
func (r *Reader) Find(ctx context.Context, fetched *Fetch, index *Index, block int, wanted Wanted, numerics, cached bool, account *memory.Account) (Found, error) {
	stored, info := index.columns[wanted.Column.ID], &index.Blocks[block]
	if !stored.isShredded(info.place) {
		whole, err := r.FetchedColumn(ctx, fetched, index, block, wanted.Column, cached)
		if err != nil {
			return Found{}, err
		}
		found := foundIn(whole.Whole(), info.Rows, nil, account).follow(wanted.Path.Steps, account)
		found.Pin = whole.Pin
		return found, nil
	}
	p := r.partsOf(fetched, info, stored, wanted.Column, cached)
	recipe := p.layout.Recipe(wanted.Path)
	values, missing, err := p.read(ctx, recipe.Parts, account)
	if err != nil {
		return Found{}, err
	}
	if numerics && values[0].IsScaled() && len(recipe.Rest) == 0 {
		return foundIn(values[0], info.Rows, missing, account), nil
	}
	v, err := p.assemble(recipe, values, account, account)
	if err != nil {
		return Found{}, err
	}
	return foundIn(v, info.Rows, missing, account).follow(recipe.Rest, account), nil
}

// foundIn takes a vector of the rows that are not marked as missing.
func foundIn(v *vector.Vector, rows int, missing []bool, account *memory.Account) Found {
	f, taken := Found{Entries: v, Codes: memory.Make[int32](account, rows)}, 0
	if v.Codes != nil {
		f.Entries = new(v.Entries())
	}
	for row := range f.Codes {
		if missing != nil && missing[row] {
			f.Codes[row] = Missing
			continue
		}
		switch {
		case v.IsNull(taken):
			f.Codes[row] = Missing
		case v.Codes != nil:
			f.Codes[row] = v.Codes[taken]
		default:
			f.Codes[row] = int32(taken)
		}
		taken++
	}
	return f
}

// follow returns what steps lead to from f, with each entry once if they repeat.
func (f Found) follow(steps []shred.Step, account *memory.Account) Found {
	if len(steps) > 0 {
		reached, places := vector.NewBuilder(types.JSONB, account), memory.Make[int32](account, f.Entries.Len)
		for entry := range places {
			places[entry] = Missing
			if value := shred.Follow(f.Entries.Entry(entry), steps); value != "" && !f.Entries.IsNull(entry) {
				places[entry] = int32(reached.Len())
				reached.AppendString(value)
			}
		}
		f.recode(reached.Vector(), places)
	}
	var d dictionary
	if f.Entries.Nulls == nil && d.codeStrings(f.Entries) {
		distinct := vector.NewBuilder(types.JSONB, account)
		distinct.AppendRows(f.Entries, d.firsts)
		f.recode(distinct.Vector(), d.codes)
	}
	return f
}

func (f *Found) recode(entries *vector.Vector, places []int32) {
	f.Entries = entries
	for row, code := range f.Codes {
		if code != Missing {
			f.Codes[row] = places[code]
		}
	}
}

// Derived is a column that has been computed from a path of a block's documents. It is shared.
type Derived struct {
	// Errors, for a path that can fail, has the error of each row whose value could not be computed, as sqlerr packs it.
	Values, Errors vector.Packed
	// Timed says that some value depends on when the transaction began.
	Timed bool
}

type derivedKey struct {
	columnKey
	name string
}

// Derive returns what compute makes of index.Blocks[block], which is cached as a column is. wanted.Name must tell it from all else.
func (r *Reader) Derive(ctx context.Context, index *Index, block int, wanted Wanted, cached bool, compute cache.Loader[*Derived]) (*Derived, cache.Pin, error) {
	if stored := index.columns[wanted.Column.ID]; !cached || stored == nil || stored.inline != nil {
		return cache.Bypass(r.cache, compute)
	}
	return r.derived.Get(ctx, derivedKey{columnKey{index.source, index.Blocks[block].place, wanted.Column.ID}, wanted.Name}, compute)
}

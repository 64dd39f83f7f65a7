package txn

import (
	"encoding/json"
	"unsafe"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/state"
)

// Size estimates the heap that the schema takes, together with the steps of a transaction, which may be nil.
func (t *Temp) Size(open *Txn) (bytes int) {
	entries := t.entries
	if open != nil {
		entries, bytes = nil, len(open.steps)*int(unsafe.Sizeof(step{}))+open.redefined
		if schema := open.working.Child(open.database, catalog.TempSchema); schema != nil {
			entries = open.working.Children(schema.ID)
		}
	}
	if len(entries)+len(t.sizes) == 0 {
		return bytes
	}
	sizes := make(map[*state.Definition]int, len(entries))
	for _, e := range entries {
		size, known := t.sizes[e.Definition]
		if !known {
			size = sizeOf(e.Definition)
		}
		sizes[e.Definition], bytes = size, bytes+size
		if e.Rows != nil {
			bytes += int(e.Rows.Resident)
		}
	}
	t.sizes = sizes
	return bytes
}

// sizeOf goes by the stored form, which has every text.
func sizeOf(d *state.Definition) int {
	const entryBytes = 1 << 10
	encoded, _ := json.Marshal(d) // as the log does
	return entryBytes + 2*len(encoded)
}

// Count returns how many locks on relations, and advisory ones, the session has.
func (l *Locker) Count() int {
	defer l.enter()()
	return len(l.advisory) + len(l.singles)
}

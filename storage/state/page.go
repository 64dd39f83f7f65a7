package state

import (
	"bytes"
	"encoding/json"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
)

const (
	// pageFormat is the first format whose checkpoints have pages.
	pageFormat = 2
	// pageEntries is how many entries make a page. More compress better, and take longer to get one from.
	pageEntries = 64
)

// page is entries of a checkpoint that a node need not decode until it uses them.
type page struct {
	Members []pageMember `json:"members"`
	// Entries is a Zstandard frame, with a line of JSON for each member.
	Entries []byte `json:"entries"`
}

// pageMember is what it takes to find an entry without decoding it.
type pageMember struct {
	ID     catalog.ID   `json:"id"`
	Parent catalog.ID   `json:"parent"`
	Name   string       `json:"name"`
	Needs  []catalog.ID `json:"needs,omitempty"`
	// Files is set for a table that has any.
	Files bool `json:"files,omitempty"`
}

// fitsPage reports whether nothing needs e until a statement names it. Loading needs the parents of other
// entries, and compaction looks at the tables that are not small.
func (e *Entry) fitsPage() bool {
	switch e.Kind {
	case KindTable:
		return e.Strategy == "" && e.ColocateWith == "" && e.Rows.isSmall()
	case KindView, KindSequence, kindIndex:
		return true
	default:
		return false
	}
}

// Neither constructor fails with these options.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

func (p *page) lines() ([][]byte, error) {
	text, err := decompressor().DecodeAll(p.Entries, nil)
	return bytes.Split(text, []byte{'\n'}), err
}

func decodeLine(line []byte) (stored storedEntry, err error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&stored)
	return stored, err
}

// madePage is a page, with what each member was encoded from: an entry of a snapshot's own tree, or nil for its lower tier's.
type madePage struct {
	*page
	from []*Entry
}

// isCurrent reports whether a page has its members as s has them.
func (s *Snapshot) isCurrent(made madePage) bool {
	for i, member := range made.Members {
		e, found := s.entries.Get(key(member.ID, ""))
		if e != made.from[i] || found && e == nil {
			return false
		}
	}
	return true
}

// writeEntries puts all entries in a checkpoint. It encodes only those whose pages have changed since the last one.
func (s *Snapshot) writeEntries(c *Checkpoint) {
	w, reused := pageWriter{checkpoint: c}, map[catalog.ID]bool{}
	if last := s.paged.reusable.Load(); last != nil && s.Format >= pageFormat {
		for _, made := range *last {
			if s.isCurrent(made) {
				w.addPage(made)
				for _, member := range made.Members {
					reused[member.ID] = true
				}
			}
		}
	}
	for _, paged := range s.unchangedSlots() {
		if !reused[paged.ID] {
			w.addLine(*paged.pageMember, s.paged.lineOf(paged), nil)
		}
	}
	for e := range s.unpaged() {
		switch {
		case reused[e.ID], s.Format < access.MonitoringFormat && access.IsForMonitoring(e.ID):
		case s.Format >= pageFormat && e.fitsPage():
			w.add(e, s.stored(e))
		default:
			c.Entries = append(c.Entries, s.stored(e))
		}
	}
	w.finish()
	s.paged.reusable.Store(&w.made)
}

// pageWriter adds entries to a checkpoint, in full pages.
type pageWriter struct {
	checkpoint *Checkpoint
	made       []madePage
	// These are of the page that is being filled.
	members []pageMember
	lines   [][]byte
	from    []*Entry
}

func (w *pageWriter) add(e *Entry, stored storedEntry) {
	line, err := json.Marshal(stored)
	if err != nil {
		// Whoever writes the checkpoint will get the error too, and can report it.
		w.checkpoint.Entries = append(w.checkpoint.Entries, stored)
		return
	}
	member := pageMember{ID: e.ID, Parent: e.Parent, Name: e.Name, Needs: append(e.Needs(), e.Referenced()...)}
	for _, segment := range stored.Segments {
		member.Files = member.Files || segment.Path != ""
	}
	w.addLine(member, line, e)
}

func (w *pageWriter) addLine(member pageMember, line []byte, from *Entry) {
	w.members, w.lines, w.from = append(w.members, member), append(w.lines, line), append(w.from, from)
	if len(w.members) == pageEntries {
		frame := compressor().EncodeAll(bytes.Join(w.lines, []byte{'\n'}), nil)
		w.addPage(madePage{&page{w.members, bytes.Clone(frame)}, w.from})
		w.members, w.lines, w.from = nil, nil, nil
	}
}

func (w *pageWriter) addPage(made madePage) {
	w.made, w.checkpoint.Pages = append(w.made, made), append(w.checkpoint.Pages, made.page)
}

// finish adds those that do not fill a page as plain entries, so that a small store's checkpoint is plain JSON.
func (w *pageWriter) finish() {
	for _, line := range w.lines {
		stored, err := decodeLine(line)
		mustDecode(err)
		w.checkpoint.Entries = append(w.checkpoint.Entries, stored)
	}
}

// mustDecode is for pages, which this program has just encoded or whose checkpoint has passed its checksum and format.
func mustDecode(err error) {
	if err != nil {
		panic("a page of a checkpoint cannot be decoded: " + err.Error())
	}
}

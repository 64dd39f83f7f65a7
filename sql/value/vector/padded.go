package vector

import "github.com/shoaldb/shoal/sql/value/memory"

// AppendPadded adds a row of LayoutBytes for each of texts, filled with spaces up
// to width bytes. None may be longer.
func (b *Builder) AppendPadded(texts []string, width int) {
	start := len(b.data)
	b.data = memory.Resize(b.account, b.data, start+len(texts)*width)
	added, ends := b.data[start:], b.extendOffsets(len(texts))
	for filled := copy(added, " "); filled < len(added); {
		filled += copy(added[filled:], added[:filled])
	}
	for i, text := range texts {
		copy(added[i*width:], text)
		ends[i] = int64(start + (i+1)*width)
	}
}

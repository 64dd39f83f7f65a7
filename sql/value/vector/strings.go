package vector

import "github.com/shoaldb/shoal/sql/value/memory"

// AppendStrings adds a row of LayoutBytes for each of texts, growing the builder once.
func (b *Builder) AppendStrings(texts []string) {
	at := len(b.data)
	ends, end := b.extendOffsets(len(texts))[:len(texts)], at
	for i, text := range texts {
		end += len(text)
		ends[i] = int64(end)
	}
	b.data = memory.Resize(b.account, b.data, end)
	rest := b.data[at:]
	for _, text := range texts {
		rest = rest[copy(rest, text):]
	}
}

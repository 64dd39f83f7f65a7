package parquetfile

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/shoaldb/shoal/sql/value/memory"
)

const (
	// maxNesting bounds both Thrift's structures and the schema's groups.
	maxNesting = 128
	// structBytes is about the largest of the format's structs, once decoded.
	structBytes = 512
)

// decodeThrift takes one struct. The library allocates whatever a list declares, and recurses
// without a limit, so the bytes are first walked to see that they hold what they say.
func decodeThrift[T any](s *source, into *T) error {
	start, walk := s.data, thriftWalk{source: s}
	walk.value(thrift.STRUCT, 0)
	if s.err != nil {
		return s.err
	}
	if err := memory.RequireHeap(walk.listed * structBytes); err != nil {
		return err
	}
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(start[:len(start)-len(s.data)])
	return thrift.NewDecoder(reader).Decode(into)
}

// thriftWalk skips values of the compact protocol.
type thriftWalk struct {
	*source
	// listed counts the structs in lists.
	listed int
}

func (w *thriftWalk) value(t thrift.Type, depth int) {
	if depth > maxNesting {
		w.failf("its metadata is nested too deeply")
		return
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		w.take(1)
	case thrift.I16, thrift.I32, thrift.I64:
		w.uvarint()
	case thrift.DOUBLE:
		w.take(8)
	case thrift.BINARY:
		w.take(w.uvarint())
	case thrift.LIST, thrift.SET:
		w.list(depth)
	case thrift.STRUCT:
		w.fields(depth)
	default:
		w.failf("its metadata has a value of type %d", t)
	}
}

func (w *thriftWalk) list(depth int) {
	header := w.number(1)
	size, element := header>>4, thrift.Type(header&15)
	if size == 15 {
		size = w.uvarint()
	}
	for ; size > 0 && w.err == nil; size-- {
		w.value(element, depth+1)
		if element == thrift.STRUCT {
			w.listed++
		}
	}
}

func (w *thriftWalk) fields(depth int) {
	for header := w.number(1); header != 0; header = w.number(1) {
		if header>>4 == 0 {
			w.uvarint() // the field's id
		}
		// A boolean field's value is its type.
		if t := thrift.Type(header & 15); t != thrift.TRUE && t != thrift.FALSE {
			w.value(t, depth+1)
		}
	}
}

package parquetfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// readFooter reads the metadata that a file ends with, before its length and the magic number.
func readFooter(input io.ReaderAt, size int64, footer *metadata) error {
	var tail [8]byte
	if size < int64(len("PAR1")+len(tail)) {
		return errShort
	}
	if err := readAt(input, tail[:], size-int64(len(tail))); err != nil {
		return err
	}
	length := int64(littleEndian(tail[:4]))
	start := size - int64(len(tail)) - length
	switch magic := string(tail[4:]); {
	case magic == "PARE":
		return errEncrypted
	case magic != "PAR1":
		return fmt.Errorf("it ends with %q", magic)
	case start < 0:
		return fmt.Errorf("a footer of %d bytes does not fit in it", length)
	}
	if err := memory.RequireHeap(int(length)); err != nil {
		return err
	}
	encoded := make([]byte, length)
	if err := readAt(input, encoded, start); err != nil {
		return err
	}
	rest := source{data: encoded}
	switch err := decodeThrift(&rest, footer); {
	case err != nil:
		return err
	case footer.Encryption != nil:
		return errEncrypted
	case len(rest.data) > 0:
		return errors.New("its footer is longer than its metadata")
	}
	return nil
}

var errEncrypted = sqlerr.Unsupported("reading an encrypted Parquet file")

func readAt(input io.ReaderAt, dst []byte, offset int64) error {
	if n, err := input.ReadAt(dst, offset); n < len(dst) {
		return fmt.Errorf("reading at byte %d: %w", offset, err)
	}
	return nil
}

// node is an element of the schema, in its place in the tree.
type node struct {
	*format.SchemaElement
	children []*node
	// leaves counts the primitive columns under it, and chunk is the place of the first among those of a row group.
	chunk, leaves int
	// The greatest levels that its values have.
	definition, repetition uint64
}

func (n *node) isLeaf() bool { return n.Type.Valid && n.NumChildren.V == 0 }

func (n *node) isRepeated() bool { return n.RepetitionType.V == format.Repeated }

// schemaReader makes a tree of elements that are listed depth first.
type schemaReader struct {
	unread []format.SchemaElement
	leaves []*node
}

func (r *schemaReader) read(parent *node, depth int) (*node, error) {
	if len(r.unread) == 0 {
		return nil, errors.New("its schema is incomplete")
	} else if depth > maxNesting {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "its schema is nested more than %d deep", maxNesting)
	}
	n := &node{SchemaElement: &r.unread[0], chunk: len(r.leaves), definition: parent.definition, repetition: parent.repetition}
	r.unread = r.unread[1:]
	if depth > 0 && n.RepetitionType.V != format.Required {
		n.definition++
	}
	if depth > 0 && n.isRepeated() {
		n.repetition++
	}
	if depth > 0 && n.isLeaf() {
		r.leaves = append(r.leaves, n)
	}
	for range n.NumChildren.V {
		child, err := r.read(n, depth+1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	n.leaves = len(r.leaves) - n.chunk
	return n, nil
}

// checkGroup compares a row group's count of rows with its chunks', since count(*) reads nothing else.
func checkGroup(group *groupMetadata, leaves []*node) error {
	if len(group.Columns) != len(leaves) || group.NumRows < 0 {
		return fmt.Errorf("a row group has %d rows and %d of %d columns", group.NumRows, len(group.Columns), len(leaves))
	}
	for i, column := range leaves {
		switch chunk := &group.Columns[i].MetaData; {
		case group.Columns[i].FilePath != "":
			return sqlerr.Unsupported("reading a summary of other Parquet files")
		case chunk.Type != column.Type.V:
			return fmt.Errorf("a chunk of %s is in a column of %s", chunk.Type, column.Type.V)
		case chunk.NumValues < group.NumRows, chunk.NumValues > group.NumRows && column.repetition == 0:
			return fmt.Errorf("a row group of %d rows has a chunk of %d values", group.NumRows, chunk.NumValues)
		}
	}
	return nil
}

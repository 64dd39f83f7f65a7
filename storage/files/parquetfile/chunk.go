package parquetfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"
)

// chunkReader steps through the entries of a column chunk: their levels, and a value for each that is fully defined.
type chunkReader struct {
	column     *node
	pages      *pageReader
	dictionary []datum
	// left counts the entries that are to come, and inPage those of them in this page.
	left, inPage int64
	// The levels of the present entry.
	repetition, definition uint64

	repetitions, definitions, values source
	nextRepetition, nextDefinition   func() uint64
	// decode is nil until a value is wanted, since a page of nulls need have no bytes for any.
	decode   decoder
	encoding format.Encoding
}

// advance moves to the next entry, and reports whether there is one.
func (c *chunkReader) advance() (bool, error) {
	if c.left == 0 {
		return false, nil
	}
	for c.inPage == 0 {
		if err := c.readPage(); err != nil {
			return false, err
		}
	}
	c.left, c.inPage = c.left-1, c.inPage-1
	if c.column.repetition > 0 {
		c.repetition = c.nextRepetition()
	}
	if c.column.definition > 0 {
		c.definition = c.nextDefinition()
	}
	if c.repetitions.err != nil || c.definitions.err != nil {
		return false, cmp.Or(c.repetitions.err, c.definitions.err)
	} else if c.repetition > c.column.repetition || c.definition > c.column.definition {
		return false, errors.New("a level is greater than its column allows")
	}
	return true, nil
}

// value must be called once for each entry that has one.
func (c *chunkReader) value() (datum, error) {
	if c.decode == nil {
		c.decode = newDecoder(c.column.SchemaElement, c.encoding, &c.values, c.dictionary)
	}
	v := c.decode()
	return v, c.values.err
}

func (c *chunkReader) readPage() error {
	header, stored, err := c.pages.next()
	size := int64(header.UncompressedPageSize)
	switch {
	case err != nil, header.Type == format.IndexPage:
		return err
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid && c.dictionary == nil:
		return c.readDictionary(&header.DictionaryPageHeader.V, stored, size)
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		return c.startV1(&header.DataPageHeader.V, stored, size)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return c.startV2(&header.DataPageHeaderV2.V, stored, size)
	}
	return fmt.Errorf("a page of type %s is out of place, or has no header of that type", header.Type)
}

func (c *chunkReader) readDictionary(header *format.DictionaryPageHeader, stored []byte, size int64) error {
	data, err := c.pages.expand(stored, size)
	count := int(header.NumValues)
	if err != nil {
		return err
	} else if count < 0 || count > 8*len(data) {
		return errShort
	}
	if err := c.pages.held.Add(len(data) + count*int(unsafe.Sizeof(datum{}))); err != nil {
		return err
	}
	s := source{data: bytes.Clone(data)}
	decode := plainDecoder(c.column.SchemaElement, &s)
	c.dictionary = make([]datum, count)
	for i := 0; i < count && s.err == nil; i++ {
		c.dictionary[i] = decode()
	}
	return s.err
}

func (c *chunkReader) start(entries int32, encoding format.Encoding) error {
	c.inPage, c.encoding, c.decode = int64(entries), encoding, nil
	if c.inPage < 0 || c.inPage > c.left {
		return fmt.Errorf("a page has %d values, and its chunk %d more", entries, c.left)
	}
	return c.values.err
}

// startV1 starts a page whose levels are compressed with its values.
func (c *chunkReader) startV1(header *format.DataPageHeader, stored []byte, size int64) error {
	data, err := c.pages.expand(stored, size)
	if err != nil {
		return err
	}
	c.values = source{data: data}
	c.nextRepetition = c.takeLevels(&c.repetitions, c.column.repetition, header.RepetitionLevelEncoding, header.NumValues)
	c.nextDefinition = c.takeLevels(&c.definitions, c.column.definition, header.DefinitionLevelEncoding, header.NumValues)
	return c.start(header.NumValues, header.Encoding)
}

func (c *chunkReader) takeLevels(levels *source, greatest uint64, encoding format.Encoding, count int32) func() uint64 {
	switch {
	case greatest == 0:
		return nil
	case encoding == format.BitPacked:
		return mostSignificantFirst(&c.values, uint64(bits.Len64(greatest)), uint64(count))
	}
	return levelRuns(levels, c.values.take(c.values.number(4)), greatest)
}

func levelRuns(levels *source, data []byte, greatest uint64) func() uint64 {
	*levels = source{data: data}
	return (&runs{source: levels, width: uint64(bits.Len64(greatest))}).next
}

// startV2 starts a page whose levels are never compressed.
func (c *chunkReader) startV2(header *format.DataPageHeaderV2, stored []byte, size int64) (err error) {
	c.values = source{data: stored}
	c.nextRepetition = levelRuns(&c.repetitions, c.values.take(uint64(header.RepetitionLevelsByteLength)), c.column.repetition)
	c.nextDefinition = levelRuns(&c.definitions, c.values.take(uint64(header.DefinitionLevelsByteLength)), c.column.definition)
	if c.values.err == nil && (header.IsCompressed.V || !header.IsCompressed.Valid) {
		c.values.data, err = c.pages.expand(c.values.data, size-int64(len(stored)-len(c.values.data)))
	}
	if err != nil {
		return err
	}
	return c.start(header.NumValues, header.Encoding)
}

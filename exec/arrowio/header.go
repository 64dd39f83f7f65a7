// Package arrowio turns batches into Arrow IPC messages and back, for the network
// and for spill files. Encoding copies each buffer once; decoding copies none.
//
// A message is one encapsulated RecordBatch, a multiple of 8 bytes long. Each column
// is an array of its layout: uint8, int32, int64, float64, 16 fixed bytes, or large
// binary. A numeric's form can change from batch to batch, so it is not part of a
// schema: the message's custom metadata has three bytes for each column, giving its
// layout, its scale, and flags. One flag says that a uint8 array of display scales follows it. Another says
// that it is dictionary-encoded: it is then int32 codes, and a DictionaryBatch comes first, whose id counts such columns.
package arrowio

import (
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Constants of Arrow's Message.fbs.
const (
	continuation      = 0xFFFFFFFF
	prefixSize        = 8
	versionV5         = 4
	headerDictionary  = 2
	headerRecordBatch = 3

	messageVersion, messageKind, messageHeader, messageBodySize, messageMetadata = 0, 1, 2, 3, 4
	batchLength, batchArrays, batchBuffers                                       = 0, 1, 2
	dictionaryID, dictionaryBatch                                                = 0, 1
	entryKey, entryValue                                                         = 0, 1
)

const (
	formsKey = "shoal.forms"
	formSize = 3
	// The flags of a form.
	hasShown, hasCodes = 1, 2
)

// pair is both of Arrow's small structs: an array's length and null count, or a buffer's offset and size.
type pair struct{ first, second int64 }

const pairSize = 16

// header is what a message says of its body.
type header struct {
	// dictionary is the id of the one whose entries the message has, or for a batch of rows, -1.
	dictionary int64
	rows       int64
	bodySize   int64
	arrays     []pair
	buffers    []pair
	forms      []byte
}

func padded(size int) int { return (size + 7) &^ 7 }

func pad(dst []byte, size int) []byte { return append(dst, make([]byte, padded(size)-size)...) }

// appendTo writes the part of a message that precedes its body.
func (h *header) appendTo(dst []byte, b *flatbuffers.Builder) []byte {
	b.Reset()
	key, forms := b.CreateString(formsKey), b.CreateByteString(h.forms)
	b.StartObject(entryValue + 1)
	b.PrependUOffsetTSlot(entryKey, key, 0)
	b.PrependUOffsetTSlot(entryValue, forms, 0)
	entry := b.EndObject()
	b.StartVector(flatbuffers.SizeUOffsetT, 1, flatbuffers.SizeUOffsetT)
	b.PrependUOffsetT(entry)
	metadata := b.EndVector(1)

	arrays, buffers := buildPairs(b, h.arrays), buildPairs(b, h.buffers)
	b.StartObject(batchBuffers + 1)
	b.PrependInt64Slot(batchLength, h.rows, 0)
	b.PrependUOffsetTSlot(batchArrays, arrays, 0)
	b.PrependUOffsetTSlot(batchBuffers, buffers, 0)
	kind, content := byte(headerRecordBatch), b.EndObject()
	if h.dictionary >= 0 {
		b.StartObject(dictionaryBatch + 1)
		b.PrependInt64Slot(dictionaryID, h.dictionary, 0)
		b.PrependUOffsetTSlot(dictionaryBatch, content, 0)
		kind, content = headerDictionary, b.EndObject()
	}

	b.StartObject(messageMetadata + 1)
	b.PrependInt16Slot(messageVersion, versionV5, 0)
	b.PrependByteSlot(messageKind, kind, 0)
	b.PrependUOffsetTSlot(messageHeader, content, 0)
	b.PrependInt64Slot(messageBodySize, h.bodySize, 0)
	b.PrependUOffsetTSlot(messageMetadata, metadata, 0)
	b.Finish(b.EndObject())

	built := b.FinishedBytes()
	dst = binary.LittleEndian.AppendUint32(dst, continuation)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(padded(len(built))))
	return pad(append(dst, built...), len(built))
}

func buildPairs(b *flatbuffers.Builder, pairs []pair) flatbuffers.UOffsetT {
	b.StartVector(pairSize, len(pairs), flatbuffers.SizeInt64)
	for i := len(pairs) - 1; i >= 0; i-- {
		b.PlaceInt64(pairs[i].second)
		b.PlaceInt64(pairs[i].first)
	}
	return b.EndVector(len(pairs))
}

// parse reads a message's flatbuffer, and reports whether it is sound.
func (h *header) parse(data []byte) bool {
	f := flatbuffer{data: data}
	message := f.follow(0)
	batch := f.follow(f.field(message, messageHeader))
	h.dictionary = -1
	if f.scalar(f.field(message, messageKind), 1)[0] == headerDictionary {
		h.dictionary, batch = f.int64Field(batch, dictionaryID), f.follow(f.field(batch, dictionaryBatch))
	}
	metadata, _ := f.vector(message, messageMetadata, flatbuffers.SizeUOffsetT)
	h.rows, h.bodySize = f.int64Field(batch, batchLength), f.int64Field(message, messageBodySize)
	h.arrays = f.appendPairs(h.arrays[:0], batch, batchArrays)
	h.buffers = f.appendPairs(h.buffers[:0], batch, batchBuffers)
	at, size := f.vector(f.follow(metadata), entryValue, 1)
	h.forms = data[at : at+size]
	return !f.damaged
}

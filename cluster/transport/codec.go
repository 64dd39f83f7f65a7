package transport

import (
	"errors"
	"fmt"
	"io"
	"sync"

	msgpack "github.com/hashicorp/go-msgpack/v2/codec"
	"google.golang.org/grpc/mem"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// The first byte of a gRPC message says what the rest is.
const (
	tagValue byte = iota // a request or a result, in MessagePack
	tagBatch             // a batch of a Stream
)

// MessagePack needs no schema and, unlike gob, compiles no decoder for each message.
var msgpackOptions = &msgpack.MsgpackHandle{WriteExt: true}

// encodedValue is a message with tagValue.
type encodedValue []byte

func encode[T any](value *T) (encodedValue, error) {
	var encoded []byte
	err := msgpack.NewEncoderBytes(&encoded, msgpackOptions).Encode(value)
	return encoded, err
}

func decode[T any](encoded encodedValue) (value T, err error) {
	err = msgpack.NewDecoderBytes(encoded, msgpackOptions).Decode(&value)
	return value, err
}

// result is a handler's reply or error. gRPC's own status is kept for failures of the connection.
type result[Reply any] struct {
	Reply Reply
	Error *sqlerr.Error
}

// encodeResult runs a handler, and encodes what it returns.
func encodeResult[Reply any](handle func() (Reply, error)) encodedValue {
	reply, err := recovering(handle)
	var encoded encodedValue
	if err == nil {
		encoded, err = encode(&result[Reply]{Reply: reply})
	}
	if err != nil {
		encoded, _ = encode(&result[*None]{Error: sqlerr.From(err)}) // strings and integers cannot fail
	}
	return encoded
}

func recovering[Reply any](handle func() (Reply, error)) (reply Reply, err error) {
	defer sqlerr.Recover(&err)
	return handle()
}

func decodeResult[Reply any](encoded encodedValue) (Reply, error) {
	decoded, err := decode[result[Reply]](encoded)
	if err == nil && decoded.Error != nil {
		err = decoded.Error
	}
	return decoded.Reply, err
}

// outgoingBatch is a message with tagBatch. gRPC returns its buffer to batchBuffers once it is written.
type outgoingBatch struct{ buffer *[]byte }

// incoming is a message of either kind. Its batch, if it has one, must be closed.
type incoming struct {
	value encodedValue
	batch *mem.Reader
}

// codec frames messages for gRPC. A batch is never copied: it is
// written from the buffer that it was encoded in, and read from gRPC's.
type codec struct{}

func (codec) Name() string { return "shoal" }

func (codec) Marshal(message any) (mem.BufferSlice, error) {
	switch message := message.(type) {
	case encodedValue:
		return mem.BufferSlice{mem.SliceBuffer{tagValue}, mem.SliceBuffer(message)}, nil
	case outgoingBatch:
		return mem.BufferSlice{mem.SliceBuffer{tagBatch}, mem.NewBuffer(message.buffer, &batchBuffers)}, nil
	default:
		return nil, fmt.Errorf("cannot send a %T", message)
	}
}

func (codec) Unmarshal(data mem.BufferSlice, message any) error {
	in, reader := message.(*incoming), data.Reader()
	tag, err := reader.ReadByte()
	if err == nil && tag == tagBatch {
		in.batch = reader
		return nil
	}
	if err == nil {
		in.value = make(encodedValue, reader.Remaining())
		_, err = io.ReadFull(reader, in.value)
	}
	return errors.Join(err, reader.Close())
}

// bufferPool is a mem.BufferPool that, unlike gRPC's own, does not clear what is about to be overwritten.
type bufferPool struct{ idle sync.Pool }

var batchBuffers bufferPool

const largestPooledBuffer = 4 << 20

func (p *bufferPool) Get(length int) *[]byte {
	buffer, ok := p.idle.Get().(*[]byte)
	if !ok || cap(*buffer) < length {
		return new(make([]byte, length))
	}
	*buffer = (*buffer)[:length]
	return buffer
}

func (p *bufferPool) Put(buffer *[]byte) {
	if cap(*buffer) <= largestPooledBuffer {
		p.idle.Put(buffer)
	}
}

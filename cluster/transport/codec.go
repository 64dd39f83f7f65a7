package transport

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
)

// codec is protobuf, except that the body of a stream's FlightData stays where it is.
// The generated code would copy it once on the way out and twice on the way in.
type codec struct{ encoding.CodecV2 }

var bodyCodec = codec{encoding.GetCodecV2(proto.Name)}

const bodyField protowire.Number = 1000 // FlightData.data_body

// outgoing is a FlightData that has only a body. gRPC returns that to bodies once it is written.
type outgoing struct{ body *[]byte }

// incoming is a FlightData: either a body alone, which must be closed, or its other fields.
type incoming struct {
	body  *mem.Reader
	other flight.FlightData
}

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	out, ok := message.(outgoing)
	if !ok {
		return c.CodecV2.Marshal(message)
	}
	head := protowire.AppendVarint(protowire.AppendTag(nil, bodyField, protowire.BytesType), uint64(len(*out.body)))
	return mem.BufferSlice{mem.SliceBuffer(head), mem.NewBuffer(out.body, &bodies)}, nil
}

func (c codec) Unmarshal(data mem.BufferSlice, message any) error {
	in, ok := message.(*incoming)
	if !ok {
		return c.CodecV2.Unmarshal(data, message)
	}
	reader := data.Reader()
	if !isAtBody(reader) {
		_ = reader.Close() // it never fails
		return c.CodecV2.Unmarshal(data, &in.other)
	}
	in.body = reader
	return nil
}

// isAtBody reads the head of a field, and reports whether all that is left is a body.
func isAtBody(r *mem.Reader) bool {
	if tag, err := binary.ReadUvarint(r); err != nil || tag != protowire.EncodeTag(bodyField, protowire.BytesType) {
		return false
	}
	size, err := binary.ReadUvarint(r)
	return err == nil && size == uint64(r.Remaining())
}

// Message is the bytes of one message of a stream.
type Message interface {
	io.Reader
	Remaining() int
}

// bodyPool is a mem.BufferPool that, unlike gRPC's own, does not clear what is about to be overwritten.
type bodyPool struct{ idle sync.Pool }

var bodies bodyPool

const largestPooledBody = 4 << 20

func (p *bodyPool) Get(length int) *[]byte {
	if body, ok := p.idle.Get().(*[]byte); ok && cap(*body) >= length {
		*body = (*body)[:length]
		return body
	}
	return new(make([]byte, length))
}

func (p *bodyPool) Put(body *[]byte) {
	if cap(*body) <= largestPooledBody {
		p.idle.Put(body)
	}
}

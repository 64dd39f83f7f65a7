package pgwire

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// The largest bodies that are accepted. COPY data is streamed, and has no limit.
const (
	maxStatementMessage = 256 << 20 // Query, Parse and Bind
	maxOtherMessage     = 10_000
)

const (
	inputBuffer = 16 << 10
	headerSize  = 5
)

// input cuts the client's bytes into messages. A read that is interrupted loses
// nothing: the next call of header skips what is left of the current message.
type input struct {
	reader *bufio.Reader
	unread int // of the current message's body
	buffer []byte
	// holding is nil until the client has logged in. size is the part of it that a long body takes, until the next message.
	holding *memory.Holding
	size    memory.Part
	long    bool
}

func newInput(r io.Reader) input { return input{reader: bufio.NewReaderSize(r, inputBuffer)} }

func violation(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.ProtocolViolation, format, args...)
}

// header advances to the next message and returns its type.
func (in *input) header() (byte, error) {
	if in.long {
		in.holding.Set(&in.size, 0)
		in.long = false
	}
	skipped, err := in.reader.Discard(in.unread)
	in.unread -= skipped
	if err != nil {
		return 0, err
	}
	header, err := in.reader.Peek(headerSize)
	if err != nil {
		return 0, err
	}
	kind := header[0]
	if err := in.setLength(header[1:]); err != nil {
		return 0, err
	}
	_, err = in.reader.Discard(headerSize)
	return kind, err
}

// setLength takes a length word, which counts itself.
func (in *input) setLength(word []byte) error {
	length := int(int32(binary.BigEndian.Uint32(word)))
	if length < 4 {
		return violation("invalid message length")
	}
	in.unread = length - 4
	return nil
}

// startupBody reads a message of the kind that opens a connection, which has no type.
func (in *input) startupBody() ([]byte, error) {
	var word [4]byte
	if _, err := io.ReadFull(in.reader, word[:]); err != nil {
		return nil, err
	}
	if in.setLength(word[:]) != nil || in.unread < 4 || in.unread > maxOtherMessage {
		return nil, violation("invalid length of startup packet")
	}
	return in.body(maxOtherMessage)
}

// Read returns more of the current message's body.
func (in *input) Read(p []byte) (int, error) {
	n, err := in.reader.Read(p[:min(len(p), in.unread)])
	in.unread -= n
	return n, err
}

// body returns the current message's body, which lasts until the next call. Memory
// grows as bytes arrive, so that merely claiming a length costs nothing. After a 53200 the connection can go on.
func (in *input) body(limit int) ([]byte, error) {
	if in.unread > limit {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "message of %d bytes exceeds the limit of %d", in.unread, limit)
	}
	body := in.buffer[:0]
	for in.unread > 0 {
		if len(body) == cap(body) {
			size := len(body) + min(in.unread, max(len(body), inputBuffer))
			if err := in.hold(size); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, size), body...)
		}
		n, err := in.Read(body[len(body):cap(body)])
		if err != nil && in.unread > 0 {
			return nil, err
		}
		body = body[:len(body)+n]
	}
	if cap(body) <= inputBuffer {
		in.buffer = body
	}
	return body, nil
}

// hold is asked before a body gets a buffer of some size.
func (in *input) hold(size int) error {
	if size <= inputBuffer || in.holding == nil {
		return nil
	}
	in.long = true
	if err := in.holding.Resize(&in.size, size); err != nil {
		return err
	}
	return memory.ClaimHeap(2 * size) // decoding copies it
}

// decode fills message from the current body.
func (in *input) decode(message pgproto3.FrontendMessage, limit int) error {
	body, err := in.body(limit)
	if err != nil {
		return err
	}
	if message.Decode(body) != nil {
		return violation("invalid message format")
	}
	return nil
}

// followedBy reports whether the next message has arrived already and is of this type.
func (in *input) followedBy(kind byte) bool {
	if in.unread > 0 || in.reader.Buffered() == 0 {
		return false
	}
	next, _ := in.reader.Peek(1)
	return next[0] == kind
}

package history

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/envelope"
)

const (
	folder                   = "history/"
	objectKind envelope.Kind = "history"
)

// stored is the content of an object.
type stored struct {
	Batches []Batch `json:"batches"`
}

// Batch is some of one node's statements. Its three parts are JSON in Zstandard frames, so that a reader expands only what it needs.
type Batch struct {
	// Number counts the batches of a run from 1.
	Run    string `json:"run"`
	Number int64  `json:"number"`
	// None of its statements ended after Sealed, or took more than Longest.
	Sealed  time.Time     `json:"sealed"`
	Longest time.Duration `json:"longest"`

	Statements []byte `json:"statements"`
	Profiles   []byte `json:"profiles,omitempty"`
	Totals     []byte `json:"totals"`
}

func (b *Batch) bytes() int { return len(b.Statements) + len(b.Profiles) + len(b.Totals) }

// objectName has what a reader needs to choose among objects.
type objectName struct {
	// opened is when its first batch was sealed, and near the highest number of a statement in that.
	opened time.Time
	run    string
	near   int64
}

func (n objectName) String() string {
	return fmt.Sprintf("%s%020d-%s-%d", folder, n.opened.UnixMicro(), n.run, n.near)
}

func parseObjectName(name string) (n objectName, ok bool) {
	var opened int64
	_, err := fmt.Sscanf(name, folder+"%d-%8s-%d", &opened, &n.run, &n.near)
	n.opened = time.UnixMicro(opened)
	return n, err == nil
}

// resetFormat names an empty object that stands for a Reset.
const resetFormat = folder + "reset-%d-%d-%d-%d"

func (r Reset) name() string {
	return fmt.Sprintf(resetFormat, r.At.UnixMicro(), r.Role, r.Database, r.Fingerprint)
}

func parseReset(name string) (r Reset, ok bool) {
	var at int64
	_, err := fmt.Sscanf(name, resetFormat, &at, &r.Role, &r.Database, &r.Fingerprint)
	r.At = time.UnixMicro(at)
	return r, err == nil
}

// codec compresses the parts of batches.
type codec struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newCodec() codec {
	// They fail only for an option that is out of range.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(256<<10))
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(256<<20))
	return codec{encoder, decoder}
}

// pack makes a part, and adds its length before compression to size.
func pack[T any](c codec, part *[]byte, size *int, content T) error {
	text, err := json.Marshal(content)
	*part, *size = c.encoder.EncodeAll(text, nil), *size+len(text)
	return err
}

// unpack gives the zero value for a part that is absent.
func unpack[T any](c codec, part []byte) (content T, _ error) {
	if len(part) == 0 {
		return content, nil
	}
	text, err := c.decoder.DecodeAll(part, nil)
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	if err != nil {
		return content, sqlerr.New(sqlerr.DataCorrupted, "a batch of the query history is damaged").WithDetail("%s.", err)
	}
	return content, nil
}

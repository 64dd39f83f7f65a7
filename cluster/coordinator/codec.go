package coordinator

import (
	"bytes"
	"encoding/gob"

	"github.com/shoaldb/shoal/sql/plan"
)

// A gob stream describes each type once, and its decoder then compiles code for it. For a plan that takes several times
// as long as the values do. So streams are kept open: each starts with a primer that has every type, and then carries plan after plan.

// encodedPlan can be read by any decoder that has read the same primer. Those of two processes may number their types differently.
type encodedPlan struct{ Primer, Value []byte }

const (
	idleCodecs = 8
	// A stream keeps a buffer as large as its largest plan, so it is not used again after a large one.
	largestPlanOfReusedCodec = 256 << 10
)

type planEncoder struct {
	stream *gob.Encoder
	output bytes.Buffer
	primer []byte
}

type planDecoder struct {
	stream *gob.Decoder
	input  bytes.Reader
	primer []byte
}

// primer is a value that has every type of a plan.
type primer struct {
	Plan    *shippedPlan
	Nodes   []plan.Node
	Sources []plan.Source
}

var (
	idleEncoders = make(chan *planEncoder, idleCodecs)
	idleDecoders = make(chan *planDecoder, idleCodecs)
)

func (p *shippedPlan) encode() (encodedPlan, error) {
	e, err := takeEncoder()
	if err != nil {
		return encodedPlan{}, err
	}
	e.output.Reset()
	if err := e.stream.Encode(p); err != nil {
		return encodedPlan{}, err
	}
	encoded := encodedPlan{e.primer, bytes.Clone(e.output.Bytes())}
	release(idleEncoders, e, encoded)
	return encoded, nil
}

func takeEncoder() (*planEncoder, error) {
	select {
	case e := <-idleEncoders:
		return e, nil
	default:
	}
	e := &planEncoder{}
	e.stream = gob.NewEncoder(&e.output)
	nodes, sources := plan.Specimens()
	err := e.stream.Encode(primer{&shippedPlan{}, nodes, sources})
	e.primer = bytes.Clone(e.output.Bytes())
	return e, err
}

func (p encodedPlan) decode() (*shippedPlan, error) {
	d, err := takeDecoder(p.Primer)
	if err != nil {
		return nil, err
	}
	var shipped shippedPlan
	d.input.Reset(p.Value)
	if err := d.stream.Decode(&shipped); err != nil {
		return nil, err
	}
	release(idleDecoders, d, p)
	return &shipped, nil
}

func takeDecoder(wanted []byte) (*planDecoder, error) {
	for range len(idleDecoders) {
		select {
		case d := <-idleDecoders:
			if bytes.Equal(d.primer, wanted) {
				return d, nil
			}
			release(idleDecoders, d, encodedPlan{})
		default:
		}
	}
	d := &planDecoder{primer: wanted}
	d.input.Reset(wanted)
	d.stream = gob.NewDecoder(&d.input)
	return d, d.stream.Decode(&primer{})
}

// release keeps a codec in the place of the one that has been idle longest, if there is no other room.
func release[Codec any](idle chan *Codec, codec *Codec, last encodedPlan) {
	for len(last.Value) <= largestPlanOfReusedCodec {
		select {
		case idle <- codec:
			return
		default:
		}
		select {
		case <-idle:
		default:
		}
	}
}

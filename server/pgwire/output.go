package pgwire

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/session"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// flushAt is how many bytes are collected before they are written unasked.
const flushAt = 64 << 10

// output collects whole messages. Once a write has failed, every flush does.
type output struct {
	writer io.Writer
	buffer []byte
	err    error
	// session is nil until the client has logged in. Its settings say what encoding text is sent in.
	session *session.Session
}

// encoded returns a name or a message as the client gets it, with ? for each character that its encoding lacks.
func (out *output) encoded(text string) string {
	if out.session == nil {
		return text
	}
	encoding := session.ClientEncoding(out.session.Settings().Values())
	if encoding == nil {
		return text
	} else if whole, err := encoding.AppendEncoded(nil, []byte(text)); err == nil {
		return string(whole)
	}
	var lossy []byte
	for _, c := range text {
		character, err := encoding.AppendEncoded(nil, []byte(string(c)))
		if err != nil {
			character = []byte{'?'}
		}
		lossy = append(lossy, character...)
	}
	return string(lossy)
}

func (out *output) send(message pgproto3.BackendMessage) {
	encoded, err := message.Encode(out.buffer)
	if err != nil {
		out.err = err
		return
	}
	out.buffer = encoded
}

func (out *output) flush() error {
	if out.err == nil && len(out.buffer) > 0 {
		if _, err := out.writer.Write(out.buffer); err != nil {
			out.err = sqlerr.New(sqlerr.ConnectionFailure, "could not send data to client: %s", err)
		}
	}
	out.buffer = out.buffer[:0]
	if cap(out.buffer) > 4*flushAt {
		out.buffer = nil
	}
	return out.err
}

func (out *output) flushIfFull() error {
	if len(out.buffer) < flushAt {
		return out.err
	}
	return out.flush()
}

// Describe implements session.Client.
func (out *output) Describe(columns []session.Column) {
	if columns == nil {
		out.send(&pgproto3.NoData{})
		return
	}
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, column := range columns {
		field := pgproto3.FieldDescription{
			Name: []byte(out.encoded(column.Name)), DataTypeOID: column.ClientType().OID(), DataTypeSize: -1, TypeModifier: column.ClientType().TypMod(),
			TableOID: uint32(column.Origin.Relation), TableAttributeNumber: uint16(column.Origin.Column),
		}
		if !column.Type.Array {
			field.DataTypeSize = column.Type.Kind.Info().Size
		}
		if column.Binary {
			field.Format = pgproto3.BinaryFormat
		}
		fields[i] = field
	}
	out.send(&pgproto3.RowDescription{Fields: fields})
}

// RowWriter implements session.Client.
func (out *output) RowWriter(env *function.Env, columns []session.Column) func(*vector.Batch) error {
	printers := make([]*codec.Printer, len(columns))
	for i, column := range columns {
		if column.Binary {
			printers[i] = codec.NewBinaryPrinter(env, column.ClientType())
		} else {
			printers[i] = codec.NewPrinter(env, column.Type)
		}
	}
	encodings, err := encodingsOf(columns, session.ClientEncoding(&env.Settings))
	return func(batch *vector.Batch) error {
		if err != nil {
			return err
		}
		for row := range batch.Len {
			if err := out.sendRow(printers, encodings, batch.Columns, row); err != nil {
				return err
			}
		}
		return nil
	}
}

// encodingsOf returns what each column's values are converted to, if anything. It returns nil for a nil encoding.
func encodingsOf(columns []session.Column, encoding *charset.Encoding) ([]*charset.Encoding, error) {
	if encoding == nil {
		return nil, nil
	}
	each := make([]*charset.Encoding, len(columns))
	for i, column := range columns {
		converted, err := session.IsConverted(column.Type, column.Binary)
		if err != nil {
			return nil, err
		} else if converted {
			each[i] = encoding
		}
	}
	return each, nil
}

// sendRow prints a DataRow in place, and fills in each length afterwards.
func (out *output) sendRow(printers []*codec.Printer, encodings []*charset.Encoding, columns []*vector.Vector, row int) (err error) {
	start := len(out.buffer)
	message := append(out.buffer, 'D', 0, 0, 0, 0, byte(len(columns)>>8), byte(len(columns)))
	for i, column := range columns {
		message = append(message, 0xff, 0xff, 0xff, 0xff) // the length of a null
		if value := len(message); !column.IsNull(row) {
			message = printers[i].Append(message, column, row)
			if encodings != nil && encodings[i] != nil {
				if err := memory.ClaimHeap(2 * (len(message) - value)); err != nil {
					return err
				}
				if message, err = encodings[i].AppendEncoded(message[:value], bytes.Clone(message[value:])); err != nil {
					return err
				}
			}
			binary.BigEndian.PutUint32(message[value-4:], uint32(len(message)-value))
		}
	}
	length := len(message) - start - 1
	if length > math.MaxInt32 {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a row of %d bytes is too large to send", length)
	}
	binary.BigEndian.PutUint32(message[start+1:], uint32(length))
	out.buffer = message
	return out.flushIfFull()
}

// Complete implements session.Client.
func (out *output) Complete(tag string) {
	if tag == "" {
		out.send(&pgproto3.EmptyQueryResponse{})
	} else {
		out.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}
}

// Suspend implements session.Client.
func (out *output) Suspend() { out.send(&pgproto3.PortalSuspended{}) }

// Notice implements session.Client.
func (out *output) Notice(severity string, notice *sqlerr.Error) {
	out.send((*pgproto3.NoticeResponse)(out.errorResponse(severity, notice)))
	_ = out.flushIfFull() // the next flush fails too
}

func (out *output) errorResponse(severity string, failure *sqlerr.Error) *pgproto3.ErrorResponse {
	printable := func(text string) string { return out.encoded(printable(text)) }
	response := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(failure.Code),
		Message: printable(failure.Message), Detail: printable(failure.Detail),
		Hint: printable(failure.Hint), Where: printable(failure.Where),
		SchemaName: printable(failure.Schema), TableName: printable(failure.Table), ConstraintName: printable(failure.Constraint),
		ColumnName: printable(failure.Column), DataTypeName: printable(failure.DataType),
	}
	if failure == engine.ErrStalePlan {
		response.Routine = "RevalidateCachedQuery" // by which drivers know to prepare again
	}
	return response
}

// printable makes text that may quote bad input fit for a zero-terminated UTF-8 field.
func printable(text string) string {
	const longest = 1 << 20
	text = text[:min(len(text), longest)]
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

package pgwire_test

import (
	"flag"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"
	"go.uber.org/goleak"

	"github.com/shoaldb/shoal/server"
)

// The transcripts are PostgreSQL 17's, which this flag confirms.
var postgres = flag.String("postgres", "", "run the transcripts against the PostgreSQL at this host:port, as the user postgres")

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"))
}

func startNode(t testing.TB) *server.Node {
	t.Helper()
	node, err := server.Start(server.Config{Store: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := node.Close(); err != nil {
			t.Error(err)
		}
	})
	return node
}

// wire is a client that sends exactly the messages that it is given. It is built
// on another library than the server, so that they do not share a mistake.
type wire struct {
	t *testing.T
	net.Conn
	*pgproto3.Frontend
	key pgproto3.BackendKeyData
}

func dial(t *testing.T, address string) *wire {
	t.Helper()
	socket, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	if err := socket.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	return &wire{t: t, Conn: socket, Frontend: pgproto3.NewFrontend(pgproto3.NewChunkReader(socket), socket)}
}

func startup(parameters ...string) *pgproto3.StartupMessage {
	message := &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{}}
	for i := 0; i < len(parameters); i += 2 {
		message.Parameters[parameters[i]] = parameters[i+1]
	}
	return message
}

func logIn(t *testing.T, address, user string, parameters ...string) *wire {
	t.Helper()
	w := dial(t, address)
	w.send(startup(append(parameters, "user", user)...))
	for reply := w.receive(); reply != "Ready I"; reply = w.receive() {
		if strings.HasPrefix(reply, "FATAL") || reply == "EOF" {
			t.Fatalf("logging in: %s", reply)
		}
	}
	return w
}

// send writes the messages together, as a client that pipelines does.
func (w *wire) send(messages ...pgproto3.FrontendMessage) {
	w.t.Helper()
	var encoded []byte
	for _, message := range messages {
		var err error
		if encoded, err = message.Encode(encoded); err != nil {
			w.t.Fatal(err)
		}
	}
	w.sendBytes(string(encoded))
}

func (w *wire) sendBytes(bytes string) {
	w.t.Helper()
	if _, err := w.Write([]byte(bytes)); err != nil {
		w.t.Fatal(err)
	}
}

// expect reads as many messages as want has, which are separated by semicolons.
func (w *wire) expect(want string) {
	w.t.Helper()
	var got []string
	for _, one := range strings.Split(want, "; ") {
		got = append(got, w.receive())
		if got[len(got)-1] != one {
			w.t.Fatalf("\n got: %s\nwant: %s", strings.Join(got, "; "), want)
		}
	}
}

func (w *wire) exchange(want string, messages ...pgproto3.FrontendMessage) {
	w.t.Helper()
	w.send(messages...)
	w.expect(want)
}

// receive returns the next message in short.
func (w *wire) receive() string {
	message, err := w.Receive()
	if err != nil {
		return "EOF"
	}
	switch m := message.(type) {
	case *pgproto3.BackendKeyData:
		w.key = *m
	case *pgproto3.ReadyForQuery:
		return "Ready " + string(m.TxStatus)
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.ParameterStatus:
		return m.Name + "=" + m.Value
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("Parameters ", m.ParameterOIDs)
	case *pgproto3.RowDescription:
		return describeFields(m.Fields)
	case *pgproto3.DataRow:
		return describeRow(m.Values)
	case *pgproto3.CopyData:
		return fmt.Sprintf("Data %q", m.Data)
	case *pgproto3.NoticeResponse:
		return m.Severity + " " + m.Code
	case *pgproto3.ErrorResponse:
		if m.Position > 0 {
			return fmt.Sprintf("%s %s at %d", m.Severity, m.Code, m.Position)
		}
		return m.Severity + " " + m.Code
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

func describeFields(fields []pgproto3.FieldDescription) string {
	text := "Columns"
	for _, field := range fields {
		text += fmt.Sprintf(" %s:%d", field.Name, field.DataTypeOID)
		if field.TypeModifier != -1 {
			text += fmt.Sprintf("(%d)", field.TypeModifier)
		}
		if field.Format == pgproto3.BinaryFormat {
			text += "b"
		}
	}
	return text
}

func describeRow(values [][]byte) string {
	text := "Row"
	for _, value := range values {
		if value == nil {
			text += " null"
		} else {
			text += " " + strings.Trim(fmt.Sprintf("%q", value), `"`)
		}
	}
	return text
}

var (
	sync  = &pgproto3.Sync{}
	flush = &pgproto3.Flush{}
)

func query(sql string) *pgproto3.Query { return &pgproto3.Query{String: sql} }

func parse(name, sql string, oids ...uint32) *pgproto3.Parse {
	return &pgproto3.Parse{Name: name, Query: sql, ParameterOIDs: oids}
}

func bind(portal, statement string, arguments ...string) *pgproto3.Bind {
	message := &pgproto3.Bind{DestinationPortal: portal, PreparedStatement: statement}
	for _, argument := range arguments {
		message.Parameters = append(message.Parameters, []byte(argument))
	}
	return message
}

func describe(kind byte, name string) *pgproto3.Describe {
	return &pgproto3.Describe{ObjectType: kind, Name: name}
}

func execute(portal string, rows uint32) *pgproto3.Execute {
	return &pgproto3.Execute{Portal: portal, MaxRows: rows}
}

func data(text string) *pgproto3.CopyData { return &pgproto3.CopyData{Data: []byte(text)} }

package pgwire_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"

	"github.com/jackc/pgproto3/v2"
)

// Whatever bytes a client sends, the server blames the client and not itself, ends the connection when they end, and lives.
func FuzzProtocol(f *testing.F) {
	encode := func(messages ...pgproto3.FrontendMessage) (encoded []byte) {
		for _, message := range messages {
			encoded, _ = message.Encode(encoded)
		}
		return encoded
	}
	binary := &pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{{0, 0, 0, 1}, nil}, ResultFormatCodes: []int16{1}}
	f.Add(false, encode(&pgproto3.SSLRequest{}, startup("user", "shoal", "options", "-c a.b=c"), query("SHOW a.b")))
	f.Add(false, encode(&pgproto3.CancelRequest{}))
	f.Add(true, encode(parse("", "SELECT $1, $2", 23, 25), describe('S', ""), binary, describe('P', ""), execute("", 0), sync))
	f.Add(true, encode(parse("s", "VALUES ($1), (2)"), bind("p", "s", "1"), execute("p", 1), flush, &pgproto3.Close{ObjectType: 'P', Name: "p"}, execute("p", 1), sync))
	f.Add(true, encode(query("CREATE TEMP TABLE t (n int); COPY t FROM STDIN"), data("1\n"), sync, &pgproto3.CopyDone{}, query("COPY t FROM STDIN"), &pgproto3.CopyFail{}))
	address := startNode(f).SQLAddress()

	f.Fuzz(func(t *testing.T, loggedIn bool, sent []byte) {
		if loggedIn {
			sent = append(encode(startup("user", "shoal", "statement_timeout", "1s")), sent...)
		}
		w := dial(t, address)
		socket := w.Conn.(*net.TCPConn)
		// The server may close at any point, so these may fail. Not lingering keeps a long run from using up the ports.
		_ = socket.SetLinger(0)
		_, _ = socket.Write(sent)
		_ = socket.CloseWrite()
		answer, err := io.ReadAll(socket)
		if errors.Is(err, os.ErrDeadlineExceeded) || bytes.Contains(answer, []byte("\x00CXX000\x00")) {
			t.Fatalf("got %q, %v", answer, err)
		}
	})
}

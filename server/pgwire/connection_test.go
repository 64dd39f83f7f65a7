package pgwire_test

import (
	"testing"

	"github.com/jackc/pgproto3/v2"
)

func TestStartUp(t *testing.T) {
	address := startNode(t).SQLAddress()
	for want, message := range map[string]*pgproto3.StartupMessage{
		"FATAL 28000; EOF":                   startup("user", "nobody"),
		"FATAL 42601; EOF":                   startup("user", "shoal", "options", "-x"),
		"AuthenticationOk; FATAL 3D000; EOF": startup("user", "shoal", "database", "nonesuch"),
		"AuthenticationOk; FATAL 42704; EOF": startup("user", "shoal", "nonesuch", "1"),
		"AuthenticationOk; FATAL 22023; EOF": startup("user", "shoal", "client_encoding", "EBCDIC"),
		"FATAL 0A000; EOF":                   {ProtocolVersion: 2 << 16},
	} {
		dial(t, address).exchange(want, message)
	}

	w := logIn(t, address, "shoal", "options", `-c my.a=one\ two --statement-timeout=1h -cmy.b=\\`)
	w.exchange(`SET; RESET; Columns a:25 b:25 c:25; Row one two \\ 1h; SELECT 1; Ready I`, query(`SET my.a = 1; RESET ALL;
		SELECT current_setting('my.a') AS a, current_setting('my.b') AS b, current_setting('statement_timeout') AS c`))
}

func TestMalformedMessagesEndOnlyTheirConnection(t *testing.T) {
	address := startNode(t).SQLAddress()
	bystander := logIn(t, address, "shoal")
	for bytes, want := range map[string]string{
		"?\x00\x00\x00\x04":     "FATAL 08P01; EOF",
		"Q\x00\x00\x00\x03":     "FATAL 08P01; EOF",
		"Q\xff\xff\xff\xff":     "FATAL 08P01; EOF",
		"Q\x00\x00\x00\x05x":    "FATAL 08P01; EOF",
		"B\x00\x00\x00\x05\x00": "FATAL 08P01; EOF",
		"Q\x7f\xff\xff\xff":     "FATAL 54000; EOF",
	} {
		w := logIn(t, address, "shoal")
		w.sendBytes(bytes)
		w.expect(want)
	}
	w := dial(t, address)
	w.sendBytes("GET / HTTP/1.1\r\n\r\n")
	w.expect("FATAL 08P01; EOF")
	bystander.exchange("EmptyQueryResponse; Ready I", query(""))
}

func TestLostConnectionLoadsNothing(t *testing.T) {
	address := startNode(t).SQLAddress()
	watcher, loader := logIn(t, address, "shoal"), logIn(t, address, "shoal")
	loader.exchange("CREATE TABLE; Ready I; CopyInResponse", query("CREATE TABLE t (n int)"), query("COPY t FROM STDIN"), data("1\n2\n"))
	if err := loader.Conn.(interface{ CloseWrite() error }).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	for loader.receive() != "EOF" {
	}
	watcher.expectSum("null")
}

func TestCancelInterruptsAPausedCopy(t *testing.T) {
	address := startNode(t).SQLAddress()
	w := logIn(t, address, "shoal")
	w.exchange("CREATE TABLE; Ready I; CopyInResponse", query("CREATE TABLE t (n int)"), query("COPY t FROM STDIN"))
	w.sendBytes("d\x00\x00\x00\x081\n") // half of a message

	dial(t, address).exchange("EOF", &pgproto3.CancelRequest{ProcessID: w.key.ProcessID, SecretKey: w.key.SecretKey})
	w.expect("ERROR 57014; Ready I")
	w.sendBytes("2\n")
	w.send(&pgproto3.CopyDone{})
	w.expectSum("null")
}

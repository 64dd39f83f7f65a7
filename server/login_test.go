package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/server"
)

// logIn returns "ok", or why not.
func logIn(t *testing.T, url string) string {
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		return sqlState(err)
	}
	conn.Close(t.Context())
	return "ok"
}

func TestPasswordHoldsOnEveryNode(t *testing.T) {
	store := t.TempDir()
	earlier := start(t, server.Config{Store: store})
	start(t, server.Config{Store: store, Password: "first"})
	later := start(t, server.Config{Store: store, Password: "second"})
	for _, node := range []*server.Node{earlier, later} {
		for login, want := range map[string]string{"shoal:first": "ok", "shoal:second": "28P01", "shoal": "28P01", "nobody:first": "28P01"} {
			if got := logIn(t, "postgres://"+login+"@"+node.SQLAddress()+"/shoal"); got != want {
				t.Errorf("%s: got %s, want %s", login, got, want)
			}
		}
	}
	connect(t, "postgres://shoal:first@"+later.SQLAddress()+"/shoal").expect("SELECT system_user", "scram-sha-256:shoal")
}

// selfSign writes a new certificate for 127.0.0.1, and its key.
func selfSign(t *testing.T, certFile, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	for file, block := range map[string]*pem.Block{
		certFile: {Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))},
		keyFile:  {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))},
	} {
		if err := os.WriteFile(file, pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTLS(t *testing.T) {
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	selfSign(t, certFile, keyFile)
	node := start(t, server.Config{Password: "secret", Certificate: must(server.LoadCertificate(certFile, keyFile))})
	url := node.URL() + "?password=secret&sslmode=verify-full&sslrootcert=" + certFile
	earlier := connect(t, url)

	selfSign(t, certFile, keyFile)
	if logIn(t, url) == "ok" {
		t.Error("the old certificate passed for the new")
	}
	if err := node.Reload(t.Context()); err != nil || logIn(t, url) != "ok" {
		t.Errorf("the new certificate is not in use: %v", err)
	}
	selfSign(t, filepath.Join(t.TempDir(), "other.pem"), keyFile)
	if err := node.Reload(t.Context()); err == nil || logIn(t, url) != "ok" {
		t.Errorf("a key that does not match gave %v, or replaced the good one", err)
	}
	earlier.expect("SELECT current_user", "shoal")

	if got := logIn(t, start(t, server.Config{}).URL()+"?sslmode=require"); !strings.Contains(got, "refused TLS") {
		t.Errorf("a node without a certificate gave %s", got)
	}
}

func TestChannelBindingAndDirectTLS(t *testing.T) {
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	selfSign(t, certFile, keyFile)
	node := start(t, server.Config{Password: "secret", Certificate: must(server.LoadCertificate(certFile, keyFile))})
	for options, want := range map[string]string{
		"password=secret&channel_binding=require": "ok", "password=wrong&channel_binding=require": "28P01", "password=secret&channel_binding=disable": "ok",
		"password=secret&channel_binding=require&sslnegotiation=direct": "ok",
	} {
		if got := logIn(t, node.URL()+"?sslmode=require&"+options); got != want {
			t.Errorf("%s: got %s, want %s", options, got, want)
		}
	}

	// Go reads a close_notify and a closed socket alike, so the bytes that follow the handshake are counted.
	cancel := func(protocols ...string) (answer []byte, after int) {
		socket := &countingConn{Conn: must(net.Dial("tcp", node.SQLAddress()))}
		defer socket.Close()
		secure := tls.Client(socket, &tls.Config{InsecureSkipVerify: true, NextProtos: protocols})
		must(secure.Write(must((&pgproto3.CancelRequest{ProcessID: 1, SecretKey: make([]byte, 4)}).Encode(nil))))
		before := socket.read
		answer, _ = io.ReadAll(secure) // a refusal may end in a reset
		return answer, socket.read - before
	}
	if answer, after := cancel("postgresql"); len(answer) > 0 || after == 0 {
		t.Errorf("a cancel request was answered by %q in %d bytes, and not by a close_notify alone", answer, after)
	}
	if answer, _ := cancel(); !strings.Contains(string(answer), "without ALPN") {
		t.Errorf("direct TLS that names no protocol was answered by %q", answer)
	}
}

type countingConn struct {
	net.Conn
	read int
}

func (c *countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.read += n
	return n, err
}

func TestNewerProtocolIsNegotiatedDown(t *testing.T) {
	connect(t, start(t, server.Config{}).URL()+"?max_protocol_version=3.2").expect("SELECT 1", "1")
}

func TestConnectionLimit(t *testing.T) {
	url := start(t, server.Config{MaxConnections: 1}).URL()
	first := connect(t, url)
	if got := logIn(t, url); got != "53300" {
		t.Fatalf("got %s, want 53300", got)
	}
	first.expect("SELECT 1", "1")
}

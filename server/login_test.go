package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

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
}

func TestTLS(t *testing.T) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	root := filepath.Join(t.TempDir(), "root.pem")
	if err := os.WriteFile(root, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600); err != nil {
		t.Fatal(err)
	}
	node := start(t, server.Config{Password: "secret", Certificate: &tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}})
	connect(t, node.URL()+"?password=secret&sslmode=verify-full&sslrootcert="+root).expect("SELECT current_user", "shoal")

	if got := logIn(t, start(t, server.Config{}).URL()+"?sslmode=require"); !strings.Contains(got, "refused TLS") {
		t.Errorf("a node without a certificate gave %s", got)
	}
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

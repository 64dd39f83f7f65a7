package server

import (
	"crypto/tls"
	"fmt"
	"sync/atomic"
)

// Certificate is a TLS certificate and its key, which can be read again from their files while they are in use.
type Certificate struct {
	certFile, keyFile string
	current           atomic.Pointer[tls.Certificate]
}

// LoadCertificate reads a pair of PEM files.
func LoadCertificate(certFile, keyFile string) (*Certificate, error) {
	c := &Certificate{certFile: certFile, keyFile: keyFile}
	return c, c.reload()
}

// reload keeps the present certificate if the files are unreadable, or do not match.
func (c *Certificate) reload() error {
	loaded, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	c.current.Store(&loaded)
	return nil
}

func (c *Certificate) covers(host string) bool {
	leaf := c.current.Load().Leaf
	return leaf != nil && leaf.VerifyHostname(host) == nil
}

// tlsConfig returns nil for a nil certificate.
func (c *Certificate) tlsConfig() *tls.Config {
	if c == nil {
		return nil
	}
	get := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current.Load(), nil }
	return &tls.Config{GetCertificate: get, MinVersion: tls.VersionTLS12}
}

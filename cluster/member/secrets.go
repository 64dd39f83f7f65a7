package member

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
	"time"

	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

const (
	secretsName               = "secrets/cluster"
	secretsKind envelope.Kind = "cluster-keys"
	// certifiedName stands for every node, so that addresses can change.
	certifiedName = "peer.shoal.invalid"
	gossipKeySize = 32
)

// storedKeys is the object that the first node to start makes.
type storedKeys struct {
	Gossip  []byte `json:"gossip"`
	TLSSeed []byte `json:"tls_seed"`
}

type secrets struct {
	gossip []byte
	tls    *tls.Config
}

func loadSecrets(ctx context.Context, store object.Store) (*secrets, error) {
	sealed, err := store.Get(ctx, secretsName)
	if errors.Is(err, object.ErrNotFound) {
		err = createSecrets(ctx, store)
		if err == nil || errors.Is(err, object.ErrExists) {
			sealed, err = store.Get(ctx, secretsName)
		}
	}
	if err != nil {
		return nil, err
	}
	keys, err := envelope.Open[storedKeys](secretsKind, secretsName, sealed)
	if err != nil {
		return nil, err
	}
	if len(keys.Gossip) != gossipKeySize || len(keys.TLSSeed) != ed25519.SeedSize {
		return nil, envelope.Damaged(secretsName, "A key has the wrong length.")
	}
	config, err := mutualTLS(ed25519.NewKeyFromSeed(keys.TLSSeed))
	return &secrets{keys.Gossip, config}, err
}

func createSecrets(ctx context.Context, store object.Store) error {
	keys := storedKeys{Gossip: make([]byte, gossipKeySize), TLSSeed: make([]byte, ed25519.SeedSize)}
	_, _ = rand.Read(keys.Gossip) // never fails
	_, _ = rand.Read(keys.TLSSeed)
	sealed, err := envelope.Seal(secretsKind, &keys)
	if err != nil {
		return err
	}
	return store.PutIfAbsent(ctx, secretsName, sealed)
}

// mutualTLS returns a configuration, for both ends, that trusts only the holders of key.
func mutualTLS(key ed25519.PrivateKey) (*tls.Config, error) {
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), DNSNames: []string{certifiedName},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(encoded)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, ServerName: certifiedName, SessionTicketsDisabled: true,
		Certificates: []tls.Certificate{{Certificate: [][]byte{encoded}, PrivateKey: key}},
		RootCAs:      trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
		DynamicRecordSizingDisabled: true,
	}, nil
}

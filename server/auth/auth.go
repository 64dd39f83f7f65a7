// Package auth decides who may log in.
//
// There is one user, the superuser. While it has no password it is admitted unasked,
// from loopback only. Its password is kept in the store as a SCRAM-SHA-256 verifier
// and read at each login, so all nodes agree on it. Everything is safe for concurrent
// use, except that an Exchange serves one connection.
package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/xdg-go/scram"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
)

const (
	// Superuser is the user that a new store has.
	Superuser = "shoal"
	// Mechanism is SASL's name for the exchange.
	Mechanism = "SCRAM-SHA-256"

	verifierPath    = "secrets/passwords/" + Superuser
	verifierVersion = 1
	iterations      = 4096
	saltSize        = 16
)

// verifier is enough to check a password, and not enough to log in.
type verifier struct {
	Version    int    `json:"version"`
	Salt       []byte `json:"salt"`
	Iterations int    `json:"iterations"`
	StoredKey  []byte `json:"stored_key"`
	ServerKey  []byte `json:"server_key"`
}

// Logins checks users against one store.
type Logins struct{ store object.Store }

// NewLogins returns the logins of a store.
func NewLogins(store object.Store) *Logins { return &Logins{store: store} }

// SetFirstPassword gives the superuser a password, unless it has one.
func (l *Logins) SetFirstPassword(ctx context.Context, password string) error {
	client, err := scram.SHA256.NewClient(Superuser, password, "")
	if err != nil {
		// Clients, like PostgreSQL, take a password that SASLprep refuses as it is.
		if client, err = scram.SHA256.NewClientUnprepped(Superuser, password, ""); err != nil {
			return err
		}
	}
	salt := make([]byte, saltSize)
	rand.Read(salt)
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: iterations})
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(verifier{verifierVersion, salt, iterations, keys.StoredKey, keys.ServerKey})
	if err != nil {
		return err
	}
	if err := l.store.PutIfAbsent(ctx, verifierPath, encoded); !errors.Is(err, object.ErrExists) {
		return err
	}
	return nil
}

// HasPassword reports whether the superuser has one.
func (l *Logins) HasPassword(ctx context.Context) (bool, error) {
	stored, err := l.read(ctx)
	return stored != nil, err
}

// read returns nil if there is no password.
func (l *Logins) read(ctx context.Context) (*verifier, error) {
	encoded, err := l.store.Get(ctx, verifierPath)
	if errors.Is(err, object.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored verifier
	if err := json.Unmarshal(encoded, &stored); err != nil || stored.Version != verifierVersion {
		return nil, fmt.Errorf("%s is damaged, or from a newer version of Shoal", verifierPath)
	}
	return &stored, nil
}

// Challenge returns the exchange that a user must complete, or nil and no error to admit the user unasked.
func (l *Logins) Challenge(ctx context.Context, user string, loopback bool) (*Exchange, error) {
	stored, err := l.read(ctx)
	switch {
	case err != nil:
		return nil, sqlerr.From(err)
	case stored == nil && !loopback:
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, "only local connections are accepted until a password is set")
	case stored == nil && user != Superuser:
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, `role "%s" does not exist`, user)
	case stored == nil:
		return nil, nil
	case user != Superuser:
		stored = stored.decoy(user)
	}
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) {
		factors := scram.KeyFactors{Salt: string(stored.Salt), Iters: stored.Iterations}
		return scram.StoredCredentials{KeyFactors: factors, StoredKey: stored.StoredKey, ServerKey: stored.ServerKey}, nil
	})
	if err != nil {
		return nil, sqlerr.From(err)
	}
	return &Exchange{user: user, conversation: server.NewConversation()}, nil
}

// decoy makes an unknown user look like a wrong password: its salt is always the same, and nothing matches it.
func (v *verifier) decoy(user string) *verifier {
	salt := hmac.New(sha256.New, v.ServerKey)
	salt.Write([]byte("decoy salt of " + user))
	key := make([]byte, sha256.Size)
	rand.Read(key)
	return &verifier{Salt: salt.Sum(nil)[:saltSize], Iterations: v.Iterations, StoredKey: key, ServerKey: key}
}

// Exchange is the server's half of one SCRAM conversation.
type Exchange struct {
	user         string
	conversation *scram.ServerConversation
}

// Step answers a message of the client's. The user is authenticated once it has succeeded twice.
func (e *Exchange) Step(message []byte) ([]byte, error) {
	answer, err := e.conversation.Step(string(message))
	if err != nil || e.conversation.Done() && !e.conversation.Valid() {
		return nil, sqlerr.New(sqlerr.InvalidPassword, `password authentication failed for user "%s"`, e.user)
	}
	return []byte(answer), nil
}

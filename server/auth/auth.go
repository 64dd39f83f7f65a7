// Package auth checks that a user is who they say.
//
// While the first superuser has no password it is admitted unasked, from loopback only. Everyone
// else needs one. Roles and their SCRAM-SHA-256 verifiers are read from the store at each login, so
// all nodes agree. Everything is safe for concurrent use, except that an Exchange serves one connection.
package auth

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/xdg-go/scram"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	// Superuser is the user that a new store has.
	Superuser = access.BootstrapName
	// Mechanism is SASL's name for the exchange.
	Mechanism = "SCRAM-SHA-256"
	// boundMechanism also proves that both ends have seen the same certificate.
	boundMechanism = Mechanism + "-PLUS"
)

// Logins checks users against one store.
type Logins struct {
	store object.Store
	roles *txn.Manager
}

// NewLogins returns the logins of a store.
func NewLogins(store object.Store, roles *txn.Manager) *Logins {
	return &Logins{store: store, roles: roles}
}

// SetFirstPassword gives the superuser a password, unless it has one. One whose verifier has been deleted is replaced.
func (l *Logins) SetFirstPassword(ctx context.Context, password string) error {
	for {
		// Nodes that start together race for this, and so may an ALTER ROLE.
		if err := l.offerPassword(ctx, password); !sqlerr.Is(err, sqlerr.SerializationFailure) {
			return err
		}
	}
}

func (l *Logins) offerPassword(ctx context.Context, password string) error {
	roles, err := l.roles.Access(ctx)
	if err != nil {
		return err
	}
	// Any database will do, and the last cannot be dropped.
	tx, err := l.roles.Begin(ctx, txn.Options{Database: roles.Children(0)[0].Name, User: Superuser})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if stored, err := readVerifier(ctx, l.store, tx.Access().Role(access.BootstrapSuperuser)); stored != nil || err != nil {
		return err
	}
	hashed, err := Hash(password)
	if err == nil {
		err = tx.SetPassword(ctx, access.BootstrapSuperuser, hashed)
	}
	if err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// HasPassword reports whether the superuser has one.
func (l *Logins) HasPassword(ctx context.Context) (bool, error) {
	roles, err := l.roles.Access(ctx)
	return err == nil && roles.Role(access.BootstrapSuperuser).Verifier != "", err
}

// readVerifier returns nil if there is no such role, or it has no verifier.
func readVerifier(ctx context.Context, store object.Store, role *access.Role) (*verifier, error) {
	if role == nil || role.Verifier == "" {
		return nil, nil
	}
	encoded, err := store.Get(ctx, role.Verifier)
	if errors.Is(err, object.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, sqlerr.From(err)
	}
	var stored verifier
	if err := json.Unmarshal(encoded, &stored); err != nil || stored.Version != verifierVersion {
		return nil, sqlerr.From(fmt.Errorf("%s is damaged, or from a newer version of Shoal", role.Verifier))
	}
	return &stored, nil
}

// lookUp returns a user's role and what its password must match, which is nil if it needs none.
func (l *Logins) lookUp(ctx context.Context, user string, loopback bool) (catalog.ID, *verifier, error) {
	roles, err := l.roles.Access(ctx)
	if err != nil {
		return 0, nil, sqlerr.From(err)
	}
	bootstrap, role := roles.Role(access.BootstrapSuperuser), roles.RoleNamed(user)
	switch open := bootstrap.Verifier == ""; {
	case open && !loopback:
		return 0, nil, sqlerr.New(sqlerr.InvalidAuthorization, "only local connections are accepted until %s has a password", Superuser)
	case open && role == nil: // whoever asks could log in and look
		return 0, nil, sqlerr.New(sqlerr.InvalidAuthorization, `role "%s" does not exist`, user)
	case open && role.ID == access.BootstrapSuperuser:
		return role.ID, nil, nil
	}
	stored, err := readVerifier(ctx, l.store, role)
	if err != nil {
		return 0, nil, err
	} else if stored != nil && (role.ValidUntil == nil || time.Now().UnixMicro() < *role.ValidUntil) {
		return role.ID, stored, nil
	}
	var secret []byte
	stored, err = readVerifier(ctx, l.store, bootstrap)
	if stored != nil {
		secret = stored.ServerKey
	}
	return 0, decoy(secret, user), err
}

// Check returns the role of a user who has sent the password itself.
func (l *Logins) Check(ctx context.Context, user, password string, loopback bool) (catalog.ID, error) {
	role, stored, err := l.lookUp(ctx, user, loopback)
	if err == nil && stored != nil && !stored.matches(password) {
		return 0, errPassword(user)
	}
	return role, err
}

// Challenge returns a user's role, and the exchange that must be completed first, which is nil to admit the user unasked.
// certificate is the one that the client has been shown, or nil without TLS.
func (l *Logins) Challenge(ctx context.Context, user string, loopback bool, certificate *x509.Certificate) (catalog.ID, *Exchange, error) {
	role, stored, err := l.lookUp(ctx, user, loopback)
	if err != nil || stored == nil {
		return role, nil, err
	}
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) {
		return scram.StoredCredentials{KeyFactors: stored.factors(), StoredKey: stored.StoredKey, ServerKey: stored.ServerKey}, nil
	})
	if err != nil {
		return 0, nil, sqlerr.From(err)
	}
	exchange := &Exchange{user: user, server: server}
	if certificate != nil {
		// It fails for a signature that has no hash of its own, such as Ed25519, for which no binding is defined.
		exchange.binding, _ = scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{certificate}})
	}
	return role, exchange, nil
}

// Exchange is the server's half of one SCRAM conversation.
type Exchange struct {
	user         string
	server       *scram.Server
	binding      scram.ChannelBinding
	conversation *scram.ServerConversation
}

// Mechanisms returns those that the client may choose from, the best first.
func (e *Exchange) Mechanisms() []string {
	if e.binding.IsSupported() {
		return []string{boundMechanism, Mechanism}
	}
	return []string{Mechanism}
}

// Begin answers the client's first message, which must bind the channel if and only if its mechanism does.
func (e *Exchange) Begin(mechanism string, message []byte) ([]byte, error) {
	if !slices.Contains(e.Mechanisms(), mechanism) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	} else if bytes.HasPrefix(message, []byte("p=")) != (mechanism == boundMechanism) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "malformed SCRAM message").WithDetail("Its channel binding does not suit the mechanism %s.", mechanism)
	}
	e.conversation = e.server.NewConversationWithChannelBinding(e.binding)
	return e.Step(message)
}

// Step answers a message of the client's. The user is authenticated once it has succeeded after Begin.
func (e *Exchange) Step(message []byte) ([]byte, error) {
	answer, err := e.conversation.Step(string(message))
	if err != nil || e.conversation.Done() && !e.conversation.Valid() {
		return nil, errPassword(e.user)
	}
	return []byte(answer), nil
}

func errPassword(user string) error {
	return sqlerr.New(sqlerr.InvalidPassword, `password authentication failed for user "%s"`, user)
}

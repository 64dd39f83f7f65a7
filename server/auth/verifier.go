package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
)

const (
	verifierVersion = 1
	iterations      = 4096
	// maxIterations bounds the work that a stranger can ask of the console, which hashes what it is sent.
	maxIterations = 1_000_000
	saltSize      = 16
)

// verifier is enough to check a password, and not enough to log in.
type verifier struct {
	Version    int    `json:"version"`
	Salt       []byte `json:"salt"`
	Iterations int    `json:"iterations"`
	StoredKey  []byte `json:"stored_key"`
	ServerKey  []byte `json:"server_key"`
}

var (
	hashedBySCRAM = regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([^$:]+)\$([^$:]+):([^$:]+)$`)
	hashedByMD5   = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

// Hash returns the stored form of a password's verifier. The password may be one
// already, in the form that psql's \password and pg_dumpall write.
func Hash(password string) ([]byte, error) {
	if hashedByMD5.MatchString(password) {
		return nil, sqlerr.Unsupported("an MD5-encrypted password")
	}
	v := parseVerifier(password)
	if v == nil {
		v = &verifier{Version: verifierVersion, Salt: random(saltSize), Iterations: iterations}
		var err error
		if v.StoredKey, v.ServerKey, err = v.derive(password); err != nil {
			return nil, err
		}
	}
	if v.Iterations < 1 || v.Iterations > maxIterations {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "a SCRAM verifier must have 1 to %d iterations", maxIterations)
	}
	return json.Marshal(v)
}

// parseVerifier returns nil for text that is not one.
func parseVerifier(text string) *verifier {
	parts := hashedBySCRAM.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	v, errs := &verifier{Version: verifierVersion}, make([]error, 4)
	v.Iterations, errs[0] = strconv.Atoi(parts[1])
	for i, field := range []*[]byte{&v.Salt, &v.StoredKey, &v.ServerKey} {
		*field, errs[i+1] = base64.StdEncoding.DecodeString(parts[i+2])
	}
	if errors.Join(errs...) != nil || len(v.StoredKey) != sha256.Size || len(v.ServerKey) != sha256.Size {
		return nil
	}
	return v
}

// Verifier reverses parseVerifier for a role's. It returns nothing if the role has no password.
func Verifier(ctx context.Context, store object.Store, role *access.Role) (string, error) {
	v, err := readVerifier(ctx, store, role)
	if v == nil {
		return "", err
	}
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s$%d:%s$%s:%s", Mechanism, v.Iterations, encode(v.Salt), encode(v.StoredKey), encode(v.ServerKey)), nil
}

func (v *verifier) factors() scram.KeyFactors {
	return scram.KeyFactors{Salt: string(v.Salt), Iters: v.Iterations}
}

func (v *verifier) derive(password string) (storedKey, serverKey []byte, err error) {
	client, err := scram.SHA256.NewClientUnprepped("", saslprep(password), "")
	if err != nil {
		return nil, nil, err
	}
	keys, err := client.GetStoredCredentialsWithError(v.factors())
	return keys.StoredKey, keys.ServerKey, err
}

func (v *verifier) matches(password string) bool {
	key, _, err := v.derive(password)
	return err == nil && hmac.Equal(key, v.StoredKey)
}

// decoy makes a user who cannot log in look like a wrong password: its salt is always the same, and nothing matches it.
func decoy(secret []byte, user string) *verifier {
	salt := hmac.New(sha256.New, secret)
	salt.Write([]byte("decoy salt of " + user))
	key := random(sha256.Size)
	return &verifier{Salt: salt.Sum(nil)[:saltSize], Iterations: iterations, StoredKey: key, ServerKey: key}
}

func random(size int) []byte {
	bytes := make([]byte, size)
	rand.Read(bytes)
	return bytes
}

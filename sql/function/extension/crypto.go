package extension

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/google/uuid"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	const pgcrypto member = "pgcrypto"
	for _, t := range []types.Type{text, bytea} {
		pgcrypto.declare("digest", bytea, function.Try2(func(data, algorithm string) (string, error) {
			return sum(data, algorithm, func(newHash func() hash.Hash) hash.Hash { return newHash() })
		}), t, text)
		pgcrypto.declare("hmac", bytea, function.Try3(func(data, key, algorithm string) (string, error) {
			return sum(data, algorithm, func(newHash func() hash.Hash) hash.Hash { return hmac.New(newHash, []byte(key)) })
		}), t, t, text)
	}
	pgcrypto.declare("gen_random_bytes", bytea, function.Try1(randomBytes), types.Int4).Volatility = function.Volatile
	pgcrypto.declare("gen_random_uuid", types.UUID, generating(uuid.NewRandom)).Volatility = function.Volatile
}

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha-1": sha1.New, "sha-224": sha256.New224, "sha-256": sha256.New, "sha-384": sha512.New384, "sha-512": sha512.New,
	"sha3-224": func() hash.Hash { return sha3.New224() }, "sha3-256": func() hash.Hash { return sha3.New256() },
	"sha3-384": func() hash.Hash { return sha3.New384() }, "sha3-512": func() hash.Hash { return sha3.New512() },
}

func sum(data, algorithm string, start func(func() hash.Hash) hash.Hash) (string, error) {
	newHash := hashes[strings.ToLower(algorithm)]
	if newHash == nil {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, `Cannot use "%s": No such hash algorithm`, algorithm)
	}
	h := start(newHash)
	h.Write([]byte(data))
	return string(h.Sum(nil)), nil
}

func randomBytes(count int32) (string, error) {
	if count < 1 || count > 1024 {
		return "", sqlerr.New(sqlerr.ExternalRoutineInvocation, "Length not in range")
	}
	random := make([]byte, count)
	_, err := rand.Read(random)
	return string(random), err
}

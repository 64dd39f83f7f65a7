package extension

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	const ossp member = "uuid-ossp"
	for name, id := range map[string]uuid.UUID{
		"nil": uuid.Nil, "ns_dns": uuid.NameSpaceDNS, "ns_url": uuid.NameSpaceURL, "ns_oid": uuid.NameSpaceOID, "ns_x500": uuid.NameSpaceX500,
	} {
		ossp.declare("uuid_"+name, types.UUID, generating(func() (uuid.UUID, error) { return id, nil })).Fails(function.NeverFails)
	}
	for name, hash := range map[string]func(uuid.UUID, []byte) uuid.UUID{"uuid_generate_v3": uuid.NewMD5, "uuid_generate_v5": uuid.NewSHA1} {
		ossp.declare(name, types.UUID, function.Pure2(func(namespace, name string) string {
			var id uuid.UUID
			copy(id[:], namespace)
			id = hash(id, []byte(name))
			return string(id[:])
		}), types.UUID, text).Fails(function.NeverFails)
	}
	ossp.declare("uuid_generate_v1", types.UUID, generating(timeBased)).Volatility = function.Volatile
	ossp.declare("uuid_generate_v1mc", types.UUID, generating(timeBased)).Volatility = function.Volatile
	ossp.declare("uuid_generate_v4", types.UUID, generating(uuid.NewRandom)).Volatility = function.Volatile
}

func generating(generate func() (uuid.UUID, error)) function.Kernel {
	return function.RowWise(func(*function.Call, int) (string, error) {
		id, err := generate()
		return string(id[:]), err
	})
}

// timeBased gives a UUID of version 1 whose node is a random multicast address: nodes in containers may share a real one.
func timeBased() (uuid.UUID, error) {
	const epoch = 122192928000000000 // from 1582-10-15 to 1970, in tenths of microseconds
	id, err := uuid.NewRandom()
	ticks := uint64(time.Now().UnixNano()/100 + epoch)
	binary.BigEndian.PutUint32(id[0:], uint32(ticks))
	binary.BigEndian.PutUint16(id[4:], uint16(ticks>>32))
	binary.BigEndian.PutUint16(id[6:], uint16(ticks>>48)|1<<12)
	id[10] |= 3
	return id, err
}

package member

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

const (
	registryFolder                 = "nodes/"
	registrationKind envelope.Kind = "node"

	// lifetime is how long a registration outlasts its last renewal.
	lifetime = time.Minute
)

// registration is what a node leaves in the store.
type registration struct {
	Member Member `json:"member"`
	// Nonce is made at the node's start, so only the store that it runs on has it.
	Nonce string `json:"nonce"`
}

// registry is the registrations in a store, as one node uses them.
type registry struct {
	store object.Store
	id    ID
	nonce string

	mu sync.Mutex
	// known saves reading registrations again: a renewal changes nothing that is used.
	known map[ID]*registration
}

func newRegistry(store object.Store, id ID) *registry {
	return &registry{store: store, id: id, nonce: rand.Text(), known: map[ID]*registration{}}
}

func registrationName(id ID) string { return registryFolder + string(id) }

func (r *registry) renew(ctx context.Context, self Member) error {
	self.NodeGroup = "" // 0.1.0 refuses a field that it does not know, and gossip has this one
	sealed, err := envelope.Seal(registrationKind, &registration{self, r.nonce})
	if err != nil {
		return err
	}
	return r.store.Put(ctx, registrationName(r.id), sealed)
}

func (r *registry) withdraw() error {
	ctx, cancel := context.WithTimeout(context.Background(), handshakeTime)
	defer cancel()
	return r.store.Delete(ctx, registrationName(r.id))
}

func (r *registry) read(ctx context.Context, id ID) (*registration, error) {
	r.mu.Lock()
	found := r.known[id]
	r.mu.Unlock()
	if found != nil {
		return found, nil
	}
	sealed, err := r.store.Get(ctx, registrationName(id))
	if err == nil {
		found, err = envelope.Open[registration](registrationKind, registrationName(id), sealed)
	}
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known[id] = found
	return found, nil
}

// others returns the other nodes that are registered, as many as can be read, and
// deletes the registrations that have expired. Ages are taken by the store's clock.
func (r *registry) others(ctx context.Context) (members []Member, err error) {
	listed, err := r.store.List(ctx, registryFolder, "")
	if err != nil {
		return nil, err
	}
	var now time.Time
	if own := slices.IndexFunc(listed, func(info object.Info) bool { return info.Name == registrationName(r.id) }); own >= 0 {
		now = listed[own].Modified
	}
	current := map[ID]*registration{}
	for _, info := range listed {
		id := ID(strings.TrimPrefix(info.Name, registryFolder))
		if now.Sub(info.Modified) > lifetime {
			err = errors.Join(err, r.store.Delete(ctx, info.Name))
		} else if id != r.id {
			if found, readErr := r.read(ctx, id); readErr == nil {
				current[id], members = found, append(members, found.Member)
			} else if !errors.Is(readErr, object.ErrNotFound) {
				err = errors.Join(err, readErr)
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known = current
	return members, err
}

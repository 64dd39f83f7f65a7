package txn

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// passwordFolder is the only secret that a backup takes. It makes keys of its own, and so cannot join the original's cluster.
const passwordFolder = "secrets/passwords/"

// PutRole replaces a role, or adds it and sets its ID if that is 0.
func (t *Txn) PutRole(ctx context.Context, role *access.Role) error {
	d := state.RoleDefinition(role)
	if d.ID != 0 {
		return t.addSteps(step{Change: state.Change{Replace: d}, action: "alter role " + d.Name})
	}
	err := t.define(ctx, d)
	role.ID = d.ID
	return err
}

// SetPassword gives a role a verifier, or none if that is nil. Each is a secret of its own that the
// log only names, so that a password changes exactly when its transaction commits.
func (t *Txn) SetPassword(ctx context.Context, id catalog.ID, verifier []byte) error {
	role := t.read().Access().Role(id)
	if role == nil {
		return state.ErrGone(id)
	}
	s := step{action: "alter role " + role.Name, retires: role.Verifier}
	role.Verifier = ""
	if verifier != nil {
		role.Verifier = fmt.Sprintf("%s%d-%s", passwordFolder, id, strings.ToLower(rand.Text()))
		if err := t.manager.store.Put(ctx, role.Verifier, verifier); err != nil {
			return err
		}
		s.objects = []string{role.Verifier}
	}
	s.Replace = state.RoleDefinition(role)
	err := t.addSteps(s)
	if err != nil {
		block.Discard(t.manager.store, s.objects)
	}
	return err
}

// DropRole removes a role that nothing names.
func (t *Txn) DropRole(id catalog.ID) error {
	role := t.read().Access().Role(id)
	if role == nil {
		return state.ErrGone(id)
	}
	return t.addSteps(step{Change: state.Change{Drop: []catalog.ID{id}}, action: "drop role " + role.Name, retires: role.Verifier})
}

// retirePasswords deletes the verifiers that the steps, which have committed, replaced.
func (t *Txn) retirePasswords() {
	for _, s := range t.steps {
		if s.retires != "" {
			block.Discard(t.manager.store, []string{s.retires})
		}
	}
}

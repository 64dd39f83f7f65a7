package web

import (
	"crypto/tls"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/shoaldb/shoal/server/auth"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
)

func TestAnotherHostNeedsAPasswordAndTLS(t *testing.T) {
	store := objecttest.NewStore(t)
	roles, err := txn.Open(t.Context(), store)
	if err != nil {
		t.Fatal(err)
	}
	defer roles.Close()
	door := Door{Logins: auth.NewLogins(store, roles), Roles: roles, RequireTLS: true}
	expect := func(secure *tls.ConnectionState, want int) {
		t.Helper()
		// httptest makes up a client that is not on loopback, and opens no connection.
		request, answer := httptest.NewRequest(http.MethodGet, "http://localhost/", nil), httptest.NewRecorder()
		request.TLS = secure
		request.SetBasicAuth(auth.Superuser, "pw")
		if _, admitted := door.admit(answer, request, slog.New(slog.DiscardHandler)); answer.Code != want || admitted != (want == http.StatusOK) {
			t.Errorf("got %d and admitted %v, want %d", answer.Code, admitted, want)
		}
	}
	expect(&tls.ConnectionState{}, http.StatusUnauthorized)
	if err := door.Logins.SetFirstPassword(t.Context(), "pw"); err != nil {
		t.Fatal(err)
	}
	expect(nil, http.StatusForbidden)
	expect(&tls.ConnectionState{}, http.StatusOK)
}

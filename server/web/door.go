package web

import (
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/server/auth"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/txn"
)

// Door decides who sees the console: those who could log in to a database, by HTTP's basic authentication.
type Door struct {
	Logins *auth.Logins
	Roles  *txn.Manager
	// KnownAs reports whether a host name, in lower case, is one of this node's.
	KnownAs func(host string) bool
	// RequireTLS refuses a browser that is not on loopback and does not use it.
	RequireTLS bool
}

// admit returns the user, or answers the request with why not.
func (d *Door) admit(w http.ResponseWriter, r *http.Request, logger *slog.Logger) (_ access.Actor, admitted bool) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero address is not loopback
	local := peer.Addr().IsLoopback()
	if !d.answersTo(r.Host) {
		http.Error(w, "This node does not go by that host name. Use its address, or add the name with --http-host.", http.StatusMisdirectedRequest)
		return access.Actor{}, false
	} else if d.RequireTLS && r.TLS == nil && !local {
		http.Error(w, "The console requires TLS.", http.StatusForbidden)
		return access.Actor{}, false
	}
	user, err := d.logIn(r, local)
	switch {
	case err == nil:
		return user, true
	case sqlerr.Is(err, sqlerr.InvalidPassword) || sqlerr.Is(err, sqlerr.InvalidAuthorization):
		if name, _, given := r.BasicAuth(); given {
			logger.Warn("login refused", "user", name, "client", r.RemoteAddr)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="Shoal", charset="UTF-8"`)
		http.Error(w, "Log in as a user of the database.", http.StatusUnauthorized)
	default:
		logger.Warn("cannot check a login", "error", err)
		http.Error(w, "The login could not be checked.", http.StatusServiceUnavailable)
	}
	return user, false
}

// answersTo keeps out a foreign page whose own name has been pointed at this node. An address cannot be.
func (d *Door) answersTo(hostAndPort string) bool {
	host := strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostAndPort}).Hostname()), ".")
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" || host != "" && d.KnownAs(host)
}

var errRefused = sqlerr.New(sqlerr.InvalidAuthorization, "the role cannot log in")

func (d *Door) logIn(r *http.Request, local bool) (user access.Actor, err error) {
	name, password, given := r.BasicAuth()
	if !given {
		name = auth.Superuser // who may need no password
	}
	if user.ID, err = d.Logins.Check(r.Context(), name, password, local); err != nil {
		return user, err
	}
	if user.Catalog, err = d.Roles.Access(r.Context()); err != nil {
		return user, err
	}
	connects := func(database *access.Object) bool { return user.Can(access.Connect, database) }
	if !user.Self().Login || !slices.ContainsFunc(user.Children(0), connects) {
		return user, errRefused
	}
	return user, nil
}

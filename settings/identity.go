package settings

// The settings that say who a session is. Only Assume changes them.
const (
	RoleName        = "role"
	SessionUserName = "session_authorization"
)

// Identity is who a session acts as. It is kept among the settings because a rollback restores it as it does them.
type Identity struct {
	// SessionUser is the role that logged in, unless SET SESSION AUTHORIZATION has named another.
	SessionUser uint32
	// Role is the one that SET ROLE has named, or 0.
	Role uint32
}

// Assume changes the identity. The rest is what SHOW says of it; role is "none" if there is none.
func (s *State) Assume(who Identity, sessionUser, role string, superuser bool, scope Scope) {
	for _, l := range s.layers(scope) {
		l.values.Identity = who
		l.put(byName[SessionUserName], sessionUser)
		l.put(byName[RoleName], role)
		l.put(byName["is_superuser"], map[bool]string{true: "on", false: "off"}[superuser])
	}
}

// StartingIdentity returns the one that RESET returns to.
func (s *State) StartingIdentity() Identity { return s.start.values.Identity }

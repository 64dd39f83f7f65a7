package settings

import "strings"

// System is the defaults that ALTER SYSTEM has set, by lower-case name. It is never modified.
type System map[string]string

// Values returns what a session that sets nothing has.
func (system System) Values() Values {
	state := NewState(Names{})
	state.Adopt(system)
	return *state.Values()
}

// System returns the defaults that were last adopted.
func (s *State) System() System { return s.current.system }

// Adopt gives new defaults to the settings that the session has not set.
func (s *State) Adopt(system System) {
	before := s.current.system
	for _, l := range []*layer{&s.start, &s.session, &s.current} {
		l.system = system
		for _, changed := range []System{before, system} {
			for key := range changed {
				l.load(key)
			}
		}
	}
}

// Storable returns a setting's name and value as a stored default holds them.
// everywhere says that it is for all sessions. With nil text only the name is checked.
func (s *State) Storable(name string, text *string, everywhere bool) (_, value string, err error) {
	setting := Lookup(name)
	if !everywhere || setting == nil || setting.Flags&SystemOnly == 0 {
		if setting, err = changeable(name); err != nil {
			return "", "", err
		}
	}
	if everywhere && setting.Flags&PerTransaction != 0 {
		return "", "", refuse(cannotChange, `parameter "%s" cannot be changed`, setting.Name)
	}
	if Lookup(name) == nil {
		setting.Name = strings.ToLower(name)
	}
	if text != nil {
		value, err = s.canonical(setting, *text)
	}
	return setting.Name, value, err
}

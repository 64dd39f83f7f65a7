package settings

import (
	"maps"
	"regexp"
	"strings"
	"unsafe"
)

const (
	timeZoneName       = "TimeZone"
	clientEncodingName = "client_encoding"
)

// State is the settings of one connection. A copy is a snapshot: assigning it
// back rolls every later change back.
type State struct {
	start   layer // what RESET returns to
	session layer // what outlasts the transaction
	current layer
	// local is set once current may differ from session.
	local bool
	names Names
}

// Names returns the canonical name of a time zone, or of an encoding, if there is such a one.
type Names struct {
	Zone, Encoding func(name string) (canonical string, ok bool)
}

// layer is a value for every setting. Its map is never modified, only replaced.
type layer struct {
	values Values
	// shown holds the text of what has been set, custom settings included, by lower-case name.
	shown map[string]string
	// system stands in for what has not.
	system System
}

// Scope says how long a change lasts.
type Scope uint8

// The scopes.
const (
	ForTransaction Scope = iota // SET LOCAL
	ForSession                  // SET
	AsDefault                   // a start-up option, which RESET returns to
)

// NewState returns the defaults.
func NewState(names Names) State {
	initial := layer{values: defaults}
	return State{start: initial, session: initial, current: initial, names: names}
}

// Values returns the values in force. The caller must not modify them.
func (s *State) Values() *Values { return &s.current.values }

// Size estimates the heap that the state takes.
func (s *State) Size() int {
	const entryBytes = 64
	size := int(unsafe.Sizeof(*s))
	for name, text := range s.session.shown {
		size += 2*entryBytes + len(name) + len(text)
	}
	if s.local {
		for name, text := range s.current.shown {
			if lasting, set := s.session.shown[name]; !set || lasting != text {
				size += entryBytes + len(name) + len(text)
			}
		}
	}
	return size
}

// Show returns a setting's value as text.
func (s *State) Show(name string) (string, error) {
	if text, ok := s.current.show(name); ok {
		return text, nil
	}
	return "", unrecognized(name)
}

func (l *layer) show(name string) (string, bool) {
	key := strings.ToLower(name)
	if text, ok := l.shown[key]; ok {
		return text, true
	}
	if text, ok := l.system[key]; ok {
		return text, true
	}
	if setting := byName[key]; setting != nil {
		return setting.Default, true
	}
	return "", false
}

// Set changes a setting. A name with a dot is the user's own, and takes any text.
func (s *State) Set(name, text string, scope Scope) error {
	setting, err := changeable(name)
	if err != nil {
		return err
	}
	if text, err = s.canonical(setting, text); err != nil {
		return err
	}
	if setting.Flags&PerTransaction != 0 {
		scope = ForTransaction
	}
	for _, changed := range s.layers(scope) {
		changed.put(setting, text)
	}
	return nil
}

// layers returns those that a change is about to be made in.
func (s *State) layers(scope Scope) []*layer {
	s.local = s.local || scope == ForTransaction
	return []*layer{&s.current, &s.session, &s.start}[:scope+1]
}

var customName = regexp.MustCompile(`^[\pL_][\pL\d_$]*(\.[\pL_][\pL\d_$]*)+$`)

func changeable(name string) (*Setting, error) {
	switch setting := Lookup(name); {
	case setting != nil && (setting.Group == Preset || setting.Flags&Assumed != 0):
		return nil, refuse(cannotChange, `parameter "%s" cannot be changed`, setting.Name)
	case setting != nil && setting.Flags&SystemOnly != 0:
		return nil, refuse(cannotChange, `parameter "%s" can be changed only by ALTER SYSTEM`, setting.Name)
	case setting != nil:
		return setting, nil
	case !strings.Contains(name, "."):
		return nil, unrecognized(name)
	case !customName.MatchString(name):
		return nil, refuse(invalidName, `invalid configuration parameter name "%s"`, name)
	default:
		return &Setting{Name: name, Domain: anyText(nil)}, nil
	}
}

func (s *State) canonical(setting *Setting, text string) (string, error) {
	switch setting.Name {
	case timeZoneName:
		if zone, ok := s.names.Zone(text); ok {
			return zone, nil
		}
		return "", invalid(setting.Name, text, "a zone's name or an offset")
	case clientEncodingName:
		if encoding, ok := s.names.Encoding(text); ok {
			return encoding, nil
		}
		return "", invalid(setting.Name, text, "the name of an encoding that converts to UTF8")
	}
	trial := s.current.values
	return setting.assign(&trial, setting.Name, text)
}

// put stores a value in its canonical text, which every domain accepts.
func (l *layer) put(setting *Setting, text string) {
	_, _ = setting.assign(&l.values, setting.Name, text)
	shown := make(map[string]string, len(l.shown)+1)
	maps.Copy(shown, l.shown)
	shown[strings.ToLower(setting.Name)] = text
	l.shown = shown
}

// load makes a value agree with its text.
func (l *layer) load(key string) {
	if setting := byName[key]; setting != nil {
		text, _ := l.show(key)
		_, _ = setting.assign(&l.values, setting.Name, text)
	}
}

// Reset gives a setting the value that the connection started with, or has it follow ALTER SYSTEM again.
func (s *State) Reset(name string, scope Scope) error {
	key := strings.ToLower(name)
	text, _ := s.start.show(key)
	if err := s.Set(name, text, scope); err != nil {
		return err
	}
	if _, chosen := s.start.shown[key]; !chosen && byName[key] != nil && byName[key].Flags&PerTransaction == 0 {
		for _, l := range s.layers(scope) {
			delete(l.shown, key) // Set has just made the map
		}
	}
	return nil
}

// Restore gives a setting the value that it had, unless it has since been set for the session.
func (s *State) Restore(name string, before *State) {
	now, _ := s.session.show(name)
	if was, _ := before.session.show(name); now == was {
		text, _ := before.current.show(name)
		_ = s.Set(name, text, ForTransaction) // it has been accepted before
	}
}

// ResetAll resets every setting but those of the transaction itself.
func (s *State) ResetAll() {
	for name := range s.current.shown {
		if setting := byName[name]; setting == nil || setting.Flags&PerTransaction == 0 {
			_ = s.Reset(name, ForSession) // this fails for the identity, which stays
		}
	}
}

// Begun returns the state in which a transaction's own settings have their defaults. Usually that is s itself.
func (s *State) Begun() *State {
	for _, name := range [...][2]string{
		{"transaction_isolation", "default_transaction_isolation"},
		{"transaction_read_only", "default_transaction_read_only"},
		{"transaction_deferrable", "default_transaction_deferrable"},
	} {
		if text, _ := s.current.show(name[1]); text != byName[name[0]].Default {
			s = new(*s)
			s.layers(ForTransaction)[0].put(byName[name[0]], text)
		}
	}
	return s
}

// Ended returns the state without the changes that were made for the transaction alone. Usually that is s itself.
func (s *State) Ended() *State {
	if s.local {
		s = new(*s)
		s.current, s.local = s.session, false
	}
	return s
}

package settings

import (
	"fmt"
	"slices"
	"strings"
)

// Setting describes one setting.
type Setting struct {
	Name string
	// Default is written as SHOW prints it.
	Default     string
	Description string
	Group       Group
	Flags       Flags
	Domain
}

// Group is a heading of the reference page.
type Group string

// The groups.
const (
	Distribution  Group = "Parallelism and distribution"
	Scanning      Group = "Scans"
	Memory        Group = "Memory"
	Connection    Group = "Connections and transactions"
	Formatting    Group = "Names and formats"
	Compatibility Group = "Accepted for compatibility"
	Preset        Group = "Read-only"
)

// Flags are a setting's peculiarities.
type Flags uint8

// The flags.
const (
	// Reported settings are sent to the client whenever they change.
	Reported Flags = 1 << iota
	// List settings take several arguments in SET.
	List
	// Identifiers marks a List whose items are quoted as names.
	Identifiers
	// PerTransaction settings last until the transaction ends, however they were set.
	PerTransaction
	// SystemOnly settings have one value for the whole cluster.
	SystemOnly
	// Assumed settings follow the Identity.
	Assumed
)

var (
	all      = slices.Concat(engineSettings, sessionSettings, compatibilitySettings, plannerSettings, presetSettings)
	byName   = indexByName()
	defaults = applyDefaults()
)

func indexByName() map[string]*Setting {
	index := make(map[string]*Setting, len(all))
	for _, setting := range all {
		index[strings.ToLower(setting.Name)] = setting
	}
	return index
}

func applyDefaults() Values {
	var values Values
	for _, setting := range all {
		if shown, err := setting.assign(&values, setting.Name, setting.Default); err != nil || shown != setting.Default {
			panic(fmt.Sprintf("settings: the default of %s gives %q, %v", setting.Name, shown, err))
		}
	}
	return values
}

// All returns every setting, group by group. The caller must not modify them.
func All() []*Setting { return all }

// Lookup finds a setting by its name in any case, or returns nil.
func Lookup(name string) *Setting { return byName[strings.ToLower(name)] }

// Error is a refused name or value.
type Error struct {
	code    string
	message string
}

func (e *Error) Error() string { return e.message }

// SQLState returns the five-character code.
func (e *Error) SQLState() string { return e.code }

const (
	featureNotSupported   = "0A000"
	invalidParameterValue = "22023"
	invalidName           = "42602"
	undefinedObject       = "42704"
	cannotChange          = "55P02"
)

func refuse(code, format string, args ...any) error {
	return &Error{code: code, message: fmt.Sprintf(format, args...)}
}

func unrecognized(name string) error {
	return refuse(undefinedObject, `unrecognized configuration parameter "%s"`, name)
}

func invalid(name, text, allowed string) error {
	return refuse(invalidParameterValue, `invalid value for parameter "%s": "%s" (allowed: %s)`, name, text, allowed)
}

package csv

import (
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Option is one entry of COPY's WITH list, as written.
type Option struct {
	Name string // in lower case
	// Value is "true" if none was written, and "*" for a star.
	Value string
	// Columns is set instead for a list of names.
	Columns []string
}

type optionSet map[string]Option

func indexOptions(options []Option) (optionSet, error) {
	given := optionSet{}
	for _, option := range options {
		if _, repeated := given[option.Name]; repeated {
			return nil, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options")
		}
		switch option.Name {
		case "format", "header", "delimiter", "null", "default", "quote", "escape", "encoding", "freeze", "on_error", "log_verbosity":
		case "force_quote", "force_null", "force_not_null":
			if option.Value != "*" && len(option.Columns) == 0 {
				return nil, invalid(`argument to option "%s" must be a list of column names`, option.Name)
			}
		default:
			return nil, sqlerr.New(sqlerr.SyntaxError, `option "%s" not recognized`, option.Name)
		}
		given[option.Name] = option
	}
	return given, nil
}

func (s optionSet) text(name, otherwise string) string {
	switch option, present := s[name]; {
	case !present:
		return otherwise
	case len(option.Columns) > 0:
		return strings.Join(option.Columns, ".")
	default:
		return option.Value
	}
}

func (s optionSet) character(name, otherwise string) (byte, error) {
	text := s.text(name, otherwise)
	if len(text) != 1 {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s must be a single one-byte character", name)
	}
	return text[0], nil
}

func (s optionSet) boolean(name string) (value, valid bool) {
	word := strings.ToLower(s.text(name, "false"))
	value = word == "true" || word == "on" || word == "1"
	return value, value || word == "false" || word == "off" || word == "0"
}

func (s optionSet) header(direction Direction) (headerMode, error) {
	switch present, valid := s.boolean("header"); {
	case present:
		return headerPresent, nil
	case valid:
		return headerAbsent, nil
	case !strings.EqualFold(s["header"].Value, "match"):
		return 0, sqlerr.New(sqlerr.SyntaxError, `header requires a Boolean value or "match"`)
	case direction == To:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, s["header"].Value)
	default:
		return headerMatched, nil
	}
}

// checkHandling checks the options that say how to load, not what the file looks like.
// FREEZE has nothing to do, since stored rows never need freezing.
func (s optionSet) checkHandling(direction Direction) error {
	switch freeze, valid := s.boolean("freeze"); {
	case !valid:
		return sqlerr.New(sqlerr.SyntaxError, "freeze requires a Boolean value")
	case freeze && direction == To:
		return invalid("COPY FREEZE cannot be used with COPY TO")
	}
	if level := s.text("log_verbosity", "default"); !strings.EqualFold(level, "default") && !strings.EqualFold(level, "verbose") {
		return invalid(`COPY LOG_VERBOSITY "%s" not recognized`, level)
	}
	switch action, present := s["on_error"]; {
	case present && direction == To:
		return invalid("COPY ON_ERROR cannot be used with COPY TO")
	case s.ignoresErrors() && strings.EqualFold(s["log_verbosity"].Value, "verbose"):
		return sqlerr.Unsupported("COPY LOG_VERBOSITY verbose")
	case present && !s.ignoresErrors() && !strings.EqualFold(action.Value, "stop"):
		return invalid(`COPY ON_ERROR "%s" not recognized`, action.Value)
	}
	return nil
}

func (s optionSet) ignoresErrors() bool { return strings.EqualFold(s["on_error"].Value, "ignore") }

func (s optionSet) refuseOutsideCSV(names ...string) error {
	for _, name := range names {
		if _, present := s[name]; present {
			return sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s requires CSV mode", strings.ToUpper(name))
		}
	}
	return nil
}

func (s optionSet) refuseInBinary(header headerMode) error {
	for _, name := range []string{"delimiter", "null", "default"} {
		if _, present := s[name]; present {
			return sqlerr.New(sqlerr.SyntaxError, "cannot specify %s in BINARY mode", strings.ToUpper(name))
		}
	}
	if s.ignoresErrors() {
		return sqlerr.New(sqlerr.SyntaxError, "only ON_ERROR STOP is allowed in BINARY mode")
	}
	if header != headerAbsent {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
	}
	return nil
}

func invalid(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

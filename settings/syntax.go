package settings

import (
	"cmp"
	"regexp"
	"strings"
)

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// Join makes one value of the arguments of SET.
func Join(name string, args []string) (string, error) {
	var flags Flags
	if setting := Lookup(name); setting != nil {
		flags = setting.Flags
	}
	if len(args) > 1 && flags&List == 0 {
		return "", refuse(invalidParameterValue, "SET %s takes only one argument", name)
	}
	items := make([]string, len(args))
	for i, arg := range args {
		if flags&Identifiers != 0 && !plainName.MatchString(arg) {
			arg = `"` + strings.ReplaceAll(arg, `"`, `""`) + `"`
		}
		items[i] = arg
	}
	return strings.Join(items, ", "), nil
}

// Schemas returns the names in a search_path, with user in place of $user.
func Schemas(searchPath, user string) []string {
	names, _ := splitNames(searchPath)
	for i, name := range names {
		if name == "$user" {
			names[i] = user
		}
	}
	return names
}

// splitNames reads a list of identifiers, folding those without quotes to lower case.
func splitNames(list string) (names []string, ok bool) {
	rest := strings.TrimSpace(list)
	for more := rest != ""; more; {
		var name string
		name, rest, ok = cutName(strings.TrimSpace(rest))
		if !ok {
			return nil, false
		}
		names = append(names, name)
		rest, more = strings.CutPrefix(strings.TrimSpace(rest), ",")
		if !more && rest != "" {
			return nil, false
		}
	}
	return names, true
}

func cutName(text string) (name, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text+",", ", \t\r\n")
		return strings.Map(lowerASCII, text[:end]), text[end:], end > 0
	}
	for rest = text; ; name += `"` {
		var part string
		part, rest, ok = strings.Cut(rest[1:], `"`)
		name += part
		if !strings.HasPrefix(rest, `"`) {
			return name, rest, ok
		}
	}
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

var (
	dateFormats = map[string]string{"iso": "ISO", "sql": "SQL", "postgres": "Postgres", "german": "German"}
	dateOrders  = map[string]string{
		"ymd": "YMD", "dmy": "DMY", "euro": "DMY", "european": "DMY",
		"mdy": "MDY", "us": "MDY", "noneuro": "MDY", "noneuropean": "MDY",
	}
)

// canonicalDateStyle keeps the half of the current style that text does not mention.
func canonicalDateStyle(v *Values, text string) (string, bool) {
	words, ok := splitNames(text)
	oldFormat, oldOrder, _ := strings.Cut(v.DateStyle, ", ")
	var format, order string
	choose := func(chosen *string, choice string) {
		ok = ok && (*chosen == "" || *chosen == choice)
		*chosen = choice
	}
	for _, word := range words {
		word = strings.ToLower(word)
		switch {
		case dateFormats[word] != "":
			choose(&format, dateFormats[word])
		case dateOrders[word] != "":
			choose(&order, dateOrders[word])
		case word == "default":
			oldFormat, oldOrder = "ISO", "MDY"
		default:
			ok = false
		}
	}
	if format == "German" {
		oldOrder = "DMY"
	}
	return cmp.Or(format, oldFormat) + ", " + cmp.Or(order, oldOrder), ok
}

package querylog

import (
	"regexp"
	"sort"
	"strings"
)

// A password is found in the text and not in a syntax tree, since a statement that does not parse is logged too.
// In each pattern the group is where the secret starts.
var (
	certainSecrets = []*regexp.Regexp{
		regexp.MustCompile(`(?is)\b(?:create|alter)(?:\s|/\*.*?\*/|--[^\n]*\n)+(?:role|user|group)\b[^;]*?\bpassword\b\s*(\S)`),
		regexp.MustCompile(`://([^/'\s]*@)`),
		// It is a key, of a setting or of JSON.
		regexp.MustCompile(`(?i)['.]password'\s*(?:,|=)\s*(e?'|\$\D)`),
		regexp.MustCompile(`(?i)password"\s*:\s*(")`),
	}
	// quotedSecret is mistaken if its quote closes a literal, as in 'reset_password'.
	quotedSecret = regexp.MustCompile(`(?is)password\s*(?:=>?|to)?\s*(e?'|u&'|\$\D|/\*|--|crypt\s*\()`)
	// bareSecret holds only within a literal, as in a connection string.
	bareSecret = regexp.MustCompile(`(?i)password\s*=\s*([^'\s])`)
)

// SecretAt returns where the first password of a text starts, or -1. All that follows is taken to be secret.
func SecretAt(text string) int {
	if !strings.Contains(text, "://") && !strings.Contains(strings.ToLower(text), "password") {
		return -1
	}
	literals, inner := literalsOf(text)
	first := len(text)
	search := func(pattern *regexp.Regexp, counts func(at int) bool) {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if counts(match[2]) {
				first = min(first, match[2])
			}
		}
	}
	for _, pattern := range certainSecrets {
		search(pattern, func(int) bool { return true })
	}
	search(quotedSecret, func(at int) bool {
		literal, within := literalAt(inner, at)
		// If a word follows, a quote is missing somewhere and this one was meant to open.
		return !within || at != literal.end-1 || at == literal.start || literal.end < len(text) && isInName(text[literal.end])
	})
	search(bareSecret, func(at int) bool {
		_, within := literalAt(literals, at)
		return within
	})
	if first == len(text) {
		return -1
	}
	return first
}

// literalsOf returns the string literals of a text. inner has the same, but in place of one in dollars, which may be a routine's body, those within it.
func literalsOf(text string) (literals, inner []token) {
	for t := range tokens(text) {
		if t.kind != stringLiteral {
			continue
		}
		literals = append(literals, t)
		tag := dollarTag(text[t.start:])
		if tag == "" {
			inner = append(inner, t)
			continue
		}
		body := t.start + len(tag)
		for nested := range tokens(strings.TrimSuffix(text[body:t.end], tag)) {
			if nested.kind == stringLiteral {
				inner = append(inner, token{nested.kind, body + nested.start, body + nested.end})
			}
		}
	}
	return literals, inner
}

func literalAt(literals []token, at int) (_ token, within bool) {
	next := sort.Search(len(literals), func(i int) bool { return literals[i].end > at })
	if next == len(literals) || literals[next].start > at {
		return token{}, false
	}
	return literals[next], true
}

const hidden = "<hidden>"

// redact returns the start of a text, up to any password. It copies, so that the log never keeps a large text alive.
func redact(text string) (_ string, secret bool) {
	text = text[:min(len(text), maxText)]
	if at := SecretAt(text); at >= 0 {
		return text[:at] + hidden, true
	}
	return strings.Clone(text), false
}

package querylog

import (
	"regexp"
	"strings"
)

// A password is found in the text and not in a syntax tree, since a statement that does not parse is logged too.
var beforePassword = regexp.MustCompile(`(?is)password\s*(?:=>?|to)?\s*(e?'|u&'|\$|/\*|--)` +
	`|\b(?:create|alter)(?:\s|/\*.*?\*/|--[^\n]*\n)+(?:role|user|group)\b[^;]*?\bpassword\b\s*(\S)` +
	`|://([^/'\s]*@)`)

// SecretAt returns where the first password of a text starts, or -1. All that follows is taken to be secret.
func SecretAt(text string) int {
	if !strings.Contains(text, "://") && !strings.Contains(strings.ToLower(text), "password") {
		return -1
	}
	match := beforePassword.FindStringSubmatchIndex(text)
	if match == nil {
		return -1
	}
	return max(match[2], match[4], match[6])
}

const hidden = "<hidden>"

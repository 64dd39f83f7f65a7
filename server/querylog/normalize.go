package querylog

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Fingerprint returns a number that statements share if they differ only in their constants, spacing, comments and the case of their words.
func Fingerprint(text string) int64 {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a's
	hash := uint64(offset)
	for t, constant := range classified(text) {
		for i := t.start; i < t.end && !constant; i++ {
			c := text[i]
			if t.kind == word && 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			hash = (hash ^ uint64(c)) * prime
		}
		hash *= prime
	}
	return int64(hash)
}

// Normalize returns a statement with parameters in place of its constants, as pg_stat_statements shows it.
func Normalize(text string) string {
	last := 0
	for t := range tokens(text) {
		if t.kind == parameter {
			n, _ := strconv.ParseUint(text[t.start+1:t.end], 10, 16) // a larger one is an error anyway
			last = max(last, int(n))
		}
	}
	var normalized strings.Builder
	copied := 0
	for t, constant := range classified(text) {
		if constant {
			last++
			normalized.WriteString(text[copied:t.start] + "$" + strconv.Itoa(last))
			copied = t.end
		}
	}
	return normalized.String() + text[copied:]
}

func isAnyOf(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(text, w) })
}

// classified yields each token, and whether it is a constant of a query or a write. A minus sign is part of its number.
func classified(text string) iter.Seq2[token, bool] {
	return func(yield func(token, bool) bool) {
		var previous string
		// listDepth is that of the ORDER BY or GROUP BY that the token is in, where a number is a column's place, or else -1.
		depth, listDepth, sign, hasConstants := 0, -1, -1, false
		for t := range tokens(text) {
			spelled, constant := text[t.start:t.end], false
			if previous == "" {
				hasConstants = isAnyOf(spelled, "select", "insert", "update", "delete", "merge", "with", "values", "explain", "declare", "(")
			}
			switch {
			case spelled == "-" && t.end < len(text) && isDigit(text[t.end]) && precedesOperand(previous):
				sign = t.start
				continue
			case t.kind == number && sign >= 0:
				t.start, sign, constant = sign, -1, true
			case t.kind == number:
				constant = depth != listDepth || !isAnyOf(previous, "by", ",")
			case t.kind == stringLiteral:
				constant = true
			case spelled == "(":
				depth++
			case spelled == ")":
				depth--
				if depth < listDepth {
					listDepth = -1
				}
			case t.kind != word:
			case isAnyOf(spelled, "true", "false"):
				constant = !isAnyOf(previous, "is", "not")
			case isAnyOf(spelled, "by"):
				listDepth = depth
			case depth == listDepth && isAnyOf(spelled, "select"):
				listDepth = -1
			}
			if !yield(t, constant && hasConstants) {
				return
			}
			previous = spelled
		}
	}
}

func precedesOperand(previous string) bool {
	return len(previous) == 1 && strings.Contains("(,[=<>+-*/", previous) || isAnyOf(previous, "select", "and", "or", "between", "when", "then", "else")
}

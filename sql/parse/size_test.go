package parse

import "testing"

func TestNoQuoteHidesTokens(t *testing.T) {
	for _, sql := range []string{
		`SELECT 'a,b', "c,d"`, `/* ' /* ' */ ' */ 1,2,3`, "-- '\n1,2,3", `"'",1,2,3`, `$$'$$,1,2,3`, `$a$ $$ ' $a$,1,2,3`, `E'\'',1,2,3`, `'\',1,2,3`,
		`a$b$,1,2,$1,3`, "E'a'\n'\\'',1,2,3,4", `e'''\\',1,2,3`,
	} {
		tokens, err := scan(sql)
		if counted := countTokens(sql); err != nil || counted < len(tokens)/2 || counted > len(tokens)+1 {
			t.Errorf("%s: counted %d of %d tokens: %v", sql, counted, len(tokens), err)
		}
	}
}

package codec

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/value/jsontext"
)

func TestJSONBHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		` {"bb":1,"a":{"z":[ ],"y":{ }},"\u0062b":[1e2 ,-0,null],"":true} `: `{"": true, "a": {"y": {}, "z": []}, "bb": [100, 0, null]}`,
		`"\/\u00e9\t"`: `"/é\t"`,
		`-1.50`:        `-1.50`,
	} {
		if got, err := AppendJSONB([]byte("x"), text); string(got) != "x"+want || err != nil {
			t.Errorf("%s gives %s, %v", text, got, err)
		}
	}
}

func FuzzJSONBTakesWhatIsValid(f *testing.F) {
	for _, seed := range []string{`{"b":[1,2.5e1,"\n"],"a":{},"b":false}`, "", "[1,]", "[,1]", `{"a":1,}`, `{"a" 1}`, "01", "1.", "1e", "-", "nul", `"a`, `"\x"`, "1\x00", "[1}", "[1] 2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		canonical, err := AppendJSONB(nil, text)
		if errors.Is(err, errNotJSON) || err == nil && jsontext.Validate(text) != nil {
			t.Fatalf("%q gives %v", text, err)
		}
		var before, after any
		if err == nil && utf8.ValidString(text) && json.Unmarshal([]byte(text), &before) == nil && (json.Unmarshal(canonical, &after) != nil || !reflect.DeepEqual(before, after)) {
			t.Fatalf("%q becomes %q", text, canonical)
		}
	})
}

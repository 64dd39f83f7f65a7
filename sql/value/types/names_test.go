package types

import "testing"

func TestNamesAndModifiers(t *testing.T) {
	for _, c := range []struct {
		oid    uint32
		typmod int32
		want   string
	}{
		{1700, 655366, "numeric(10,2)"},
		{1700, 198659, "numeric(3,-1)"},
		{1042, -1, "bpchar"},
		{1015, 9, "character varying(5)[]"},
		{1184, 3, "timestamp(3) with time zone"},
		{1083, 0, "time(0) without time zone"},
		{1082, -1, "date"},
		{1186, 470286338, "interval day to second(2)"},
		{1186, 327679, "interval year"},
		{22, -1, "int2vector"},
		{18, -1, `"char"`},
	} {
		base, _ := ByOID(c.oid)
		if got := FromTypMod(base, c.typmod); got.Format() != c.want || got.TypMod() != c.typmod || got.OID() != c.oid {
			t.Errorf("got %s with OID %d and modifier %d, want %v", got.Format(), got.OID(), got.TypMod(), c)
		}
	}
}

// These bytes are in stores.
func TestStoredForms(t *testing.T) {
	array := Array{Dims: []Dimension{{Length: 2, Lower: -1}}, Elements: []Value{{Bytes: "ab"}, Null}}.Value(Text).Bytes
	if want := "\x01\x02\x00\x00\x00\xff\xff\xff\xff\x00\x02\x00\x00\x00ab\x01"; array != want {
		t.Errorf("an array is %q, want %q", array, want)
	}
	record := string(AppendField(nil, Field{Name: "n", Type: Int4, Value: Value{Int: 7}}))
	if want := "\x17\x00\x00\x00\x01n\x00\x07\x00\x00\x00"; record != want {
		t.Errorf("a record is %q, want %q", record, want)
	}
}

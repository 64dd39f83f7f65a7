package types

import (
	"bytes"
	"testing"
)

func TestADeeplyNestedTypeTravelsWhole(t *testing.T) {
	mood := EnumOf(FirstUserOID, "mood", []Member{{Key: "000001", Label: "calm"}})
	nested := ArrayOf(Define(mood.Kind, Description{OID: FirstUserOID + 1, Name: "d", Class: ClassDomain, Base: mood}))
	for depth := range uint32(64) {
		nested = CompositeOf(FirstUserOID+2+depth, "pair", []Attribute{{ID: 1, Name: "a", Type: nested}, {ID: 2, Name: "b", Type: nested}})
	}
	encoded, _ := nested.GobEncode()
	definitions.Clear() // as on a peer that has never seen it
	var first, second Type
	if first.GobDecode(encoded) != nil || second.GobDecode(encoded) != nil || first != second {
		t.Fatal("equal descriptions have made unequal types")
	}
	if again, _ := first.GobEncode(); !bytes.Equal(again, encoded) || len(encoded) > 8<<10 || !first.HasDomain() {
		t.Errorf("%d bytes have come back as %d others", len(encoded), len(again))
	}
}

func TestAlteringACompositeLeavesItsValuesReadable(t *testing.T) {
	a, b, c := Attribute{ID: 1, Name: "a", Type: Text}, Attribute{ID: 2, Name: "b", Type: Int4}, Attribute{ID: 300, Name: "c", Type: Date}
	was, wider, shifted := CompositeOf(FirstUserOID, "t", []Attribute{a, b}), CompositeOf(FirstUserOID, "t", []Attribute{a, b, c}), CompositeOf(FirstUserOID, "t", []Attribute{b, c})
	old := Value{Bytes: string(AppendAttribute(AppendAttribute(nil, &a, Value{Bytes: "x"}), &b, Value{Int: -7}))}
	if !bytes.Equal(AppendKey(nil, was, old), AppendKey(nil, wider, old)) {
		t.Error("adding an attribute has changed a key")
	}
	if dated := (Value{Bytes: string(AppendAttribute([]byte(old.Bytes), &c, Value{Int: 1}))}); Compare(wider, dated, old) >= 0 {
		t.Error("an absent field does not sort last")
	}
	if shifted.Field(old.Bytes, 0).Value.Int != -7 || !shifted.Field(old.Bytes, 1).Value.Null {
		t.Error("a field has moved with a dropped one")
	}
}

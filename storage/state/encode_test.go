package state_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// unstoredFields names the fields that JSON leaves out of a type of this package, and of those that it contains.
func unstoredFields(t reflect.Type, found map[string]bool) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t.PkgPath() != reflect.TypeFor[state.Change]().PkgPath() {
		return
	}
	for field := range t.Fields() {
		if field.Tag.Get("json") == "-" || !field.IsExported() && !field.Anonymous {
			found[t.Name()+"."+field.Name] = true
		} else {
			unstoredFields(field.Type, found)
		}
	}
}

// A field that did not reach the leader would switch off a check for conflicts, on some nodes only.
func TestEncodeKnowsEveryUnstoredField(t *testing.T) {
	found := map[string]bool{}
	unstoredFields(reflect.TypeFor[state.Change](), found)
	const known = "Change.Automatic Change.From Change.Inspected Change.Moved Compaction.Loaded KeyClaim.Checked Removal.Own SourceBlock.Deleted"
	if got := strings.Join(slices.Sorted(maps.Keys(found)), " "); got != known {
		t.Errorf("the unstored fields are %s; Encode and Decode carry %s", got, known)
	}
}

func TestAProposalComesBackFromItsEncoding(t *testing.T) {
	added := &state.Addition{Table: 7}
	sent := state.Proposal{Oldest: 1, Seen: 2, Followed: 3, Autocommit: true, Reads: state.Reads{Tables: []catalog.ID{7}, AsOf: 4}, Changes: []state.Change{
		{Create: &state.Definition{ID: 8}, Automatic: true, Inspected: true},
		{Append: added},
		{Delete: &state.Removal{Table: 7, Own: added}, Moved: []catalog.ID{7}},
		{Delete: &state.Removal{Table: 7}},
		{Advance: &state.Counter{Sequence: 9}, From: &state.Counter{Epoch: 5}},
		{Claim: &state.KeyClaim{Table: 7}},
		{Compact: &state.Compaction{From: []state.Source{{Blocks: []state.SourceBlock{{Deleted: 1}}}, {Blocks: []state.SourceBlock{{}, {Deleted: 6}}}}}},
		{Claim: &state.KeyClaim{Table: 7, Use: catalog.KeyAdded, Keys: block.Hashes{1, 1 << 63}, Checked: 9}},
	}}
	if fields := reflect.TypeOf(sent).NumField(); fields != 6 {
		t.Fatalf("a proposal has %d fields, and this test sets 6", fields)
	}
	got := Must(Must(sent.Encode()).Decode())
	if !reflect.DeepEqual(got.Changes[7].Claim, sent.Changes[7].Claim) || got.Changes[2].Delete.Own != got.Changes[1].Append {
		t.Error("a claim has lost its keys, or a removal its append")
	}
	got.Changes, sent.Changes = got.Changes[:7], sent.Changes[:7]
	if !reflect.DeepEqual(got, sent) {
		t.Errorf("it came back as %+v", got)
	}
}

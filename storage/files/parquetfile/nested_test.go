package parquetfile

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

type stop struct {
	Town  *string `parquet:"town"`
	Times []int32 `parquet:"times"`
}

type trip struct {
	Start *stop          `parquet:"start"`
	Stops []stop         `parquet:"stops,list"`
	Fares map[int32]bool `parquet:"fares"`
}

func writeNested() []byte {
	var out bytes.Buffer
	ayr := stop{new(`A"yr`), []int32{1, 2}}
	must(0, parquet.Write(&out, []trip{{&ayr, []stop{{}, ayr}, map[int32]bool{7: true}}, {}}, parquet.DataPageStatistics(false)))
	return out.Bytes()
}

func TestNestedValuesAreJSONB(t *testing.T) {
	const ayr = `{"town": "A\"yr", "times": [1, 2]}`
	want := []string{ayr, `[{"town": null, "times": []}, ` + ayr + `]`, `{"7": true}`, "NULL", "[]", "{}"}
	if got, err := readAll(writeNested()); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

// refooted returns a file with its metadata changed.
func refooted(content []byte, change func(*format.FileMetaData)) []byte {
	start := len(content) - 8 - int(littleEndian(content[len(content)-8:][:4]))
	var footer format.FileMetaData
	must(0, thrift.Unmarshal(new(thrift.CompactProtocol), content[start:len(content)-8], &footer))
	change(&footer)
	return withFooter(bytes.Clone(content[:start]), must(thrift.Marshal(new(thrift.CompactProtocol), &footer)))
}

func TestOlderLayoutsOfLists(t *testing.T) {
	type element struct {
		N int32 `parquet:"n"`
	}
	type wrapper struct {
		Elements []element `parquet:"elements"`
	}
	var out bytes.Buffer
	must(0, parquet.Write(&out, []struct {
		A wrapper `parquet:"a"`
	}{{wrapper{[]element{{1}, {2}}}}}))
	const structs = `[{"n": 1}, {"n": 2}]`
	for repeated, want := range map[string]string{"": `{"elements": ` + structs + `}`, "bag": "{1,2}", "array": structs, "a_tuple": structs} {
		got, err := readAll(refooted(out.Bytes(), func(footer *format.FileMetaData) {
			if repeated != "" {
				footer.Schema[1].ConvertedType, footer.Schema[2].Name = thrift.New(deprecated.List), repeated
			}
		}))
		if err != nil || got[0] != want {
			t.Errorf("%q: got %q, %v", repeated, got, err)
		}
	}
}

func TestBoundsAreTrustedOnlyWithTheirOrder(t *testing.T) {
	ordered, _ := writeSamples(10)
	unordered := refooted(ordered, func(footer *format.FileMetaData) { footer.ColumnOrders = nil })
	for known, content := range map[bool][]byte{true: ordered, false: unordered} {
		least, _ := must(Open(&function.Env{}, "f", bytes.NewReader(content), int64(len(content)))).Bounds(0, 0)
		if least.Null == known || known && least.Int != -9 {
			t.Errorf("with an order (%t), the least is %v", known, least)
		}
	}
}

func TestAKeyWithoutAValueIsValidAndEncryptionIsNamed(t *testing.T) {
	plain := assemble(50, pageOfEachCodec()[0])
	start := len(plain) - 8 - int(littleEndian(plain[len(plain)-8:][:4]))
	// with adds a field to the footer, before the byte that ends it.
	with := func(field string) []byte {
		return withFooter(bytes.Clone(plain[:start]), slices.Concat(plain[start:len(plain)-9], []byte(field), []byte{0}))
	}
	if got, err := readAll(with("\x09\x0a\x1c\x18\x01k\x00")); err != nil || len(got) != 50 {
		t.Errorf("got %d values, %v", len(got), err)
	}
	for _, content := range [][]byte{with("\x0c\x10\x1c\x00\x00"), slices.Concat(plain[:len(plain)-1], []byte("E"))} {
		if _, err := readAll(content); !sqlerr.Is(err, sqlerr.FeatureNotSupported) || !strings.Contains(err.Error(), "encrypted") {
			t.Error(err)
		}
	}
}

func TestExportsHavePlainPagesOfVersion1(t *testing.T) {
	var out bytes.Buffer
	w := must(NewWriter(function.NewEnv(t.Context()), &out, []catalog.Column{{Name: "s", Type: types.Text}}, ""))
	must(0, w.Write(&vector.Batch{Len: 2, Columns: []*vector.Vector{vector.FromValues(types.Text, types.Value{Bytes: "a"}, types.Null)}}))
	must(0, w.Close())
	var header format.PageHeader
	must(0, decodeThrift(&source{data: out.Bytes()[4:]}, &header))
	if got, err := readAll(out.Bytes()); header.Type != format.DataPage || header.DataPageHeader.V.Encoding != format.Plain || !slices.Equal(got, []string{"a", "NULL"}) {
		t.Errorf("a page of %+v gives %q, %v", header, got, err)
	}
}

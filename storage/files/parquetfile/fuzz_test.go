package parquetfile

import (
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"
)

// A page's checksum stops most damage to a whole file, so this gives any bytes straight to each decoder.
func FuzzValues(f *testing.F) {
	for encoding := range byte(10) {
		for physical := range byte(8) {
			f.Add(physical, encoding, []byte("\x80\x01\x04\x05\x02\x01\x03\x40\x41\x00abcdefghijklmnop\x80\x01\x04\x05\x02\x00\x00\x00\x00\x00"))
			f.Add(physical, encoding, []byte(strings.Repeat("\x03\x00\x00\x00", 6)))
		}
	}
	f.Fuzz(func(_ *testing.T, physical, encoding byte, data []byte) {
		column, s := &format.SchemaElement{}, &source{data: data}
		column.Type.V, column.TypeLength.V = format.Type(physical%8), 3
		decode := newDecoder(column, format.Encoding(encoding), s, nil)
		for i := 0; i < 1000 && s.err == nil; i++ {
			decode()
		}
	})
}

package charset

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"testing"
)

// recordTables writes an encoding's file from PostgreSQL's answers, and makes the encoding use it.
func recordTables(t *testing.T, e *Encoding, decoded, encoded answers) {
	symbolOf := func(text string) uint32 {
		if runes := []rune(text); len(runes) == 2 {
			return pairOf(runes[0], runes[1])
		}
		return uint32([]rune(text)[0])
	}
	const decodes, encodes = 1, 2
	ways := map[run]int{}
	for data, text := range decoded.characters() {
		ways[run{codeOf([]byte(data)), symbolOf(text), 1}] |= decodes
	}
	for text, answer := range encoded {
		// Two code points are a pair only if they make one character.
		if data := []byte(answer.value); answer.failure == "" && text[0] >= 0x80 && (len([]rune(text)) == 1 || e.Width(data) == len(data)) {
			ways[run{codeOf(data), symbolOf(text), 1}] |= encodes
		}
	}
	lists := map[int][]run{}
	for r, way := range ways {
		lists[way] = append(lists[way], r)
	}
	var file bytes.Buffer
	zipper := intact(gzip.NewWriterLevel(&file, gzip.BestCompression))
	for _, way := range []int{decodes | encodes, decodes, encodes} {
		intact(zipper.Write(packRuns(joinRuns(lists[way]))))
	}
	if err := errors.Join(zipper.Close(), os.WriteFile(tablePath(e.name), file.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	recorded := unpackTables(file.Bytes())
	e.tables = func() *tables { return recorded }
}

func joinRuns(singles []run) (runs []run) {
	slices.SortFunc(singles, func(a, b run) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	for _, r := range singles {
		if n := len(runs) - 1; n >= 0 && runs[n].from+runs[n].length == r.from && runs[n].to+runs[n].length == r.to {
			runs[n].length++
		} else {
			runs = append(runs, r)
		}
	}
	return runs
}

func packRuns(runs []run) []byte {
	packed := binary.AppendVarint(nil, int64(len(runs)))
	var last run
	for _, r := range runs {
		for _, n := range []uint32{r.from - last.from - last.length, r.to - last.to - last.length, r.length} {
			packed = binary.AppendVarint(packed, int64(int32(n)))
		}
		last = r
	}
	return packed
}

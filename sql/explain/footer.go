package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// footer is what follows the operators. A part that was not asked for is nil.
type footer struct {
	Withheld      string            `json:"Withheld,omitempty"`
	Settings      map[string]string `json:"Settings,omitzero"`
	Buffers       *buffers          `json:"Buffers,omitempty"`
	Files         *int64            `json:"Files Written,omitempty"`
	PeakMemory    *int64            `json:"Peak Memory Bytes,omitempty"`
	Planning      *float64          `json:"Planning Time,omitempty"`
	Serialization *serialization    `json:"Serialization,omitempty"`
	Execution     *float64          `json:"Execution Time,omitempty"`
}

type buffers struct {
	Blocks       int64 `json:"Blocks Read"`
	Bytes        int64 `json:"Bytes Read"`
	SpillRead    int64 `json:"Spill Bytes Read"`
	SpillWritten int64 `json:"Spill Bytes Written"`
}

type serialization struct {
	Millis    *float64  `json:"Time,omitempty"`
	Kilobytes int64     `json:"Output Volume"`
	Format    RowFormat `json:"Format"`
}

func (p *Plan) footer(show Options) (f footer) {
	if show.Settings {
		f.Settings = p.Settings
	}
	if show.Summary {
		f.Planning = new(milliseconds(int64(p.Planning)))
	}
	if !show.Analyze {
		return f
	}
	if show.Buffers {
		f.Buffers = &buffers{p.Total("blocks_read"), p.Total("bytes_read"), p.Total("spill_read_bytes"), p.Total("spill_write_bytes")}
	}
	if show.WAL {
		f.Files = new(p.Total("files_written"))
	}
	if show.Memory {
		f.PeakMemory = &p.PeakMemory
	}
	if show.Serialize != "" {
		f.Serialization = &serialization{Kilobytes: (p.Printed + 1023) / 1024, Format: show.Serialize}
		if show.Timing {
			f.Serialization.Millis = new(milliseconds(int64(p.Printing)))
		}
	}
	if show.Summary {
		f.Execution = new(milliseconds(int64(p.Elapsed)))
	}
	return f
}

// Total sums a metric over all operators and nodes.
func (p *Plan) Total(metric string) (sum int64) {
	for _, m := range p.Profile {
		sum += m.Metrics[metric]
	}
	return sum
}

func (f footer) lines() (lines properties) {
	lines.add("Withheld", f.Withheld)
	lines.add("Settings", list(slices.Sorted(maps.Keys(f.Settings)), func(name string) string {
		return name + " = '" + strings.ReplaceAll(f.Settings[name], "'", "''") + "'"
	}))
	if b := f.Buffers; b != nil {
		lines.add("Buffers", fmt.Sprintf("blocks_read=%d, bytes_read=%d, spill_read_bytes=%d, spill_write_bytes=%d", b.Blocks, b.Bytes, b.SpillRead, b.SpillWritten))
	}
	lines.add("Files Written", formatted("%d", f.Files))
	lines.add("Peak Memory", formatted("%d bytes", f.PeakMemory))
	lines.add("Planning Time", formatted("%.3f ms", f.Planning))
	if s := f.Serialization; s != nil {
		lines.add("Serialization", formatted("time=%.3f ms  ", s.Millis)+fmt.Sprintf("output=%dkB  format=%s", s.Kilobytes, s.Format))
	}
	lines.add("Execution Time", formatted("%.3f ms", f.Execution))
	return lines
}

// formatted returns nothing for a figure that is absent.
func formatted[T int64 | float64](format string, figure *T) string {
	if figure == nil {
		return ""
	}
	return fmt.Sprintf(format, *figure)
}

package charset

import "unicode/utf8"

// grammar says which bytes are a character, whether or not Unicode has it. In all of
// them a character that starts with an ASCII byte is that byte, but a later byte may be ASCII too.
type grammar struct {
	// width is the length that the start of data claims, which may be more than there is.
	width func(data []byte) int
	// allows judges a character of that length.
	allows func(c []byte) bool
}

// The single shifts, by which EUC reaches its further sets.
const (
	shift2 = 0x8e
	shift3 = 0x8f
)

func within(b, low, high byte) bool { return b >= low && b <= high }

func allWithin(c []byte, low, high byte) bool {
	for _, b := range c {
		if !within(b, low, high) {
			return false
		}
	}
	return true
}

func allGraphic(c []byte) bool { return allWithin(c, 0xa1, 0xfe) }

func isDigit(b byte) bool { return within(b, '0', '9') }

func eucWidth(afterShift2 int) func([]byte) int {
	return func(data []byte) int {
		switch data[0] {
		case shift2:
			return afterShift2
		case shift3:
			return 3
		}
		return 2
	}
}

var (
	singleByte = &grammar{func([]byte) int { return 1 }, func([]byte) bool { return true }}
	// PostgreSQL sets one pair aside, so that every encoding has something invalid.
	doubleByte = &grammar{func([]byte) int { return 2 }, func(c []byte) bool { return c[1] != 0 && string(c) != "\x8d " }}

	eucCN = &grammar{eucWidth(3), allGraphic}
	eucKR = &grammar{eucWidth(2), allGraphic}
	johab = &grammar{eucWidth(2), func(c []byte) bool { return allGraphic(c[1:]) }}
	eucJP = &grammar{eucWidth(2), func(c []byte) bool {
		switch c[0] {
		case shift2:
			return within(c[1], 0xa1, 0xdf)
		case shift3:
			return allGraphic(c[1:])
		}
		return allGraphic(c)
	}}
	eucTW = &grammar{eucWidth(4), func(c []byte) bool {
		return c[0] != shift3 && allGraphic(c[1:]) && (c[0] != shift2 || c[1] <= 0xa7)
	}}

	shiftJIS = &grammar{
		func(data []byte) int {
			if within(data[0], 0xa1, 0xdf) {
				return 1
			}
			return 2
		},
		func(c []byte) bool {
			return len(c) == 1 || (within(c[0], 0x81, 0x9f) || within(c[0], 0xe0, 0xfc)) && within(c[1], 0x40, 0xfc) && c[1] != 0x7f
		},
	}
	gb18030 = &grammar{
		func(data []byte) int {
			if len(data) > 1 && isDigit(data[1]) {
				return 4
			}
			return 2
		},
		func(c []byte) bool {
			if len(c) == 4 {
				return within(c[0], 0x81, 0xfe) && within(c[2], 0x81, 0xfe) && isDigit(c[3])
			}
			return within(c[0], 0x81, 0xfe) && within(c[1], 0x40, 0xfe) && c[1] != 0x7f
		},
	}
	muleGrammar = &grammar{
		func(data []byte) int {
			switch lead := data[0]; {
			case within(lead, 0x81, 0x8d):
				return 2
			case within(lead, 0x90, 0x9b):
				return 3
			case within(lead, 0x9c, 0x9d):
				return 4
			}
			return 1
		},
		func(c []byte) bool { return allWithin(c, utf8.RuneSelf, 0xff) },
	}
)

// measure returns the length that data's first character claims, and whether it is all there and sound.
func (g *grammar) measure(data []byte) (width int, sound bool) {
	if data[0] < utf8.RuneSelf {
		return 1, data[0] != 0
	}
	width = g.width(data)
	return width, width <= len(data) && g.allows(data[:width])
}

// Width returns how many bytes of data, which is not empty, belong to its first character.
// The encoding must be one that NeedsConversion.
func (e *Encoding) Width(data []byte) int {
	width, _ := e.grammar.measure(data)
	return min(width, len(data))
}

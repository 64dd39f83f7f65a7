package random_test

import "strings"

// piece is some SQL, as a tree that knows how it might be made simpler.
type piece struct {
	template string // each ? is a part
	parts    []*piece
	simpler  []*piece
}

func sql(template string, parts ...*piece) *piece { return &piece{template: template, parts: parts} }

// verbatim is SQL whose question marks are its own, as in jsonb's operators.
func verbatim(text string) *piece { return sql(strings.ReplaceAll(text, "?", questionMark)) }

// questionMark stands in a template for a ? that is no part. SQL cannot contain it.
const questionMark = "\x00"

func list(parts ...*piece) *piece {
	return sql(strings.TrimSuffix(strings.Repeat("?, ", len(parts)), ", "), parts...)
}

// or adds what may stand in p's place.
func (p *piece) or(simpler ...*piece) *piece {
	p.simpler = append(p.simpler, simpler...)
	return p
}

func (p *piece) optional() *piece { return p.or(sql("")) }

func (p *piece) String() string {
	var text strings.Builder
	for i, literal := range strings.Split(p.template, "?") {
		if i > 0 {
			text.WriteString(p.parts[i-1].String())
		}
		text.WriteString(strings.ReplaceAll(literal, questionMark, "?"))
	}
	return text.String()
}

// shrink simplifies p in place for as long as the whole query still fails.
func (p *piece) shrink(stillFails func() bool) (changed bool) {
	for _, candidate := range p.simpler {
		before := *p
		*p = *candidate
		if p.String() != before.String() && stillFails() {
			p.shrink(stillFails)
			return true
		}
		*p = before
	}
	for _, part := range p.parts {
		changed = part.shrink(stillFails) || changed
	}
	return changed
}

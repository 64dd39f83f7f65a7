package regex

// program is a nondeterministic automaton. A back-reference in it matches whatever its group could, anywhere.
type program struct {
	instructions []instruction
	backward     bool
	start        int32
}

// instruction leads to next if its test passes. Without a test it leads to both next and other.
type instruction struct {
	test        *node // a character, a boundary or a look-around
	next, other int32
}

// accept is the instruction at which a match is complete.
const accept = 0

func newProgram(n *node, backward bool) *program {
	p := &program{instructions: make([]instruction, 1, n.size+1), backward: backward}
	p.start = p.emit(n, accept, false)
	return p
}

func (p *program) add(i instruction) int32 {
	p.instructions = append(p.instructions, i)
	return int32(len(p.instructions) - 1)
}

// emit returns where to start so as to match n and go on at next.
func (p *program) emit(n *node, next int32, unconstrained bool) int32 {
	switch n.op {
	case character, boundary, lookaround:
		if unconstrained && n.op != character {
			return next
		}
		return p.add(instruction{test: n, next: next})
	case sequence, group:
		for i := range n.children {
			if !p.backward {
				i = len(n.children) - 1 - i
			}
			next = p.emit(n.children[i], next, unconstrained)
		}
		return next
	case choice:
		start := p.emit(n.children[0], next, unconstrained)
		for _, branch := range n.children[1:] {
			start = p.add(instruction{next: start, other: p.emit(branch, next, unconstrained)})
		}
		return start
	}
	body, start, unconstrained := n.children[0], next, unconstrained || n.op == reference
	required := n.min
	if n.max == unbounded {
		start = p.add(instruction{other: next})
		again := p.emit(body, start, unconstrained)
		if p.instructions[start].next = again; required > 0 {
			start, required = again, required-1
		}
	}
	for range n.max - n.min {
		start = p.add(instruction{next: p.emit(body, start, unconstrained), other: next})
	}
	for range required {
		start = p.emit(body, start, unconstrained)
	}
	return start
}

// closure finds where threads get to without reading. Its fields are kept only to be used again.
type closure struct {
	visited    []uint64
	generation uint64
	pending    []int32
	readers    []instruction
}

// of returns the instructions that wait for a character, and whether a thread has matched.
func (c *closure) of(p *program, threads []int32, passes func(constraint *node) bool) (readers []instruction, matched bool) {
	if len(c.visited) < len(p.instructions) {
		c.visited = make([]uint64, len(p.instructions))
	}
	c.generation++
	c.readers = c.readers[:0]
	for c.pending = append(c.pending, threads...); len(c.pending) > 0; {
		at := c.pending[len(c.pending)-1]
		if c.pending = c.pending[:len(c.pending)-1]; c.visited[at] == c.generation {
			continue
		}
		c.visited[at] = c.generation
		switch i := p.instructions[at]; {
		case at == accept:
			matched = true
		case i.test == nil:
			c.pending = append(c.pending, i.next, i.other)
		case i.test.op == character:
			c.readers = append(c.readers, i)
		case passes(i.test):
			c.pending = append(c.pending, i.next)
		}
	}
	return c.readers, matched
}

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
		return p.emitSequence(n.children, next, unconstrained)
	case choice:
		branches := make([][]*node, len(n.children))
		for i, branch := range n.children {
			branches[i] = n.children[i : i+1]
			if branch.op == sequence {
				branches[i] = branch.children
			}
		}
		return p.emitChoice(branches, next, unconstrained)
	}
	body, start, unconstrained := n.children[0], next, unconstrained || n.op == reference
	required := n.min
	if n.max == unbounded {
		start = p.add(instruction{other: next})
		again := p.emit(body, start, unconstrained)
		p.instructions[start].next = again
		if required > 0 {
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

func (p *program) emitSequence(parts []*node, next int32, unconstrained bool) int32 {
	for i := range parts {
		if !p.backward {
			i = len(parts) - 1 - i
		}
		next = p.emit(parts[i], next, unconstrained)
	}
	return next
}

// emitChoice has the branches that begin with the same character share it, so that a list of many words keeps few threads.
func (p *program) emitChoice(branches [][]*node, next int32, unconstrained bool) int32 {
	if len(branches) == 1 {
		return p.emitSequence(branches[0], next, unconstrained)
	}
	var starts []int32
	var heads []*node
	tails := map[[2]runeRange][][]*node{}
	for _, branch := range branches {
		head, tail := p.behead(branch)
		if head == nil {
			starts = append(starts, p.emitSequence(branch, next, unconstrained))
			continue
		}
		key := head.set.ends()
		if tails[key] == nil {
			heads = append(heads, head)
		}
		tails[key] = append(tails[key], tail)
	}
	for _, head := range heads {
		starts = append(starts, p.emit(head, p.emitChoice(tails[head.set.ends()], next, unconstrained), unconstrained))
	}
	start := starts[0]
	for _, other := range starts[1:] {
		start = p.add(instruction{next: start, other: other})
	}
	return start
}

// behead splits off the part that is read first, if that is a character that its ends describe. Otherwise head is nil.
func (p *program) behead(parts []*node) (head *node, tail []*node) {
	if len(parts) == 0 {
		return nil, nil
	}
	head, tail = parts[0], parts[1:]
	if p.backward {
		head, tail = parts[len(parts)-1], parts[:len(parts)-1]
	}
	if head.op != character || head.set.negated || head.set.classes != nil || len(head.set.ranges) > 2 {
		return nil, nil
	}
	return head, tail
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
		c.pending = c.pending[:len(c.pending)-1]
		if c.visited[at] == c.generation {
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

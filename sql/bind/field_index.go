package bind

// fieldIndex finds a source's fields by name, once so many have been sought among so many that scanning them would be quadratic.
type fieldIndex struct {
	scanned int
	// first tells the fields that spans is for from any that the source, or a copy of it, has been given since.
	first  *field
	length int
	spans  map[string][2]int
}

// narrow returns a run of the fields that has all those with a name.
func (x *fieldIndex) narrow(fields []field, name string) (from, to int) {
	const fewFields, fewScans = 64, 16
	x.scanned++
	if len(fields) < fewFields || x.scanned < fewScans {
		return 0, len(fields)
	}
	if x.first != &fields[0] || x.length != len(fields) {
		x.first, x.length, x.spans = &fields[0], len(fields), make(map[string][2]int, len(fields))
		for i := range fields {
			span, seen := x.spans[fields[i].name]
			if !seen {
				span[0] = i
			}
			x.spans[fields[i].name] = [2]int{span[0], i + 1}
		}
	}
	span := x.spans[name]
	return span[0], span[1]
}

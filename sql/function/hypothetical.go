package function

// Hypothetical is the DirectArgs of an aggregate that places a row of its direct
// arguments among the others. It is passed four arguments for each sort key: the
// direct one, the key in the same type, and whether it sorts descending and nulls first.
const Hypothetical = -1

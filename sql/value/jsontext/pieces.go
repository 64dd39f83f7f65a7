package jsontext

// Word is how many bytes move in one instruction.
const Word = 16

// AppendPiece appends text[from:to]. Most pieces of a document are short, and move as one
// word where both sides have room. That may overwrite the spare capacity of dst.
func AppendPiece(dst []byte, text string, from, to int) []byte {
	at := len(dst)
	if to-from > Word || from+Word > len(text) || at+Word > cap(dst) {
		return append(dst, text[from:to]...)
	}
	copy(dst[at:at+Word], text[from:from+Word])
	return dst[:at+to-from]
}

package session

import (
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/types"
)

// ClientEncoding returns the one that text must be converted to and from, or nil if it passes as it is.
func ClientEncoding(values *settings.Values) *charset.Encoding {
	if values.ClientEncoding == charset.UTF8.Name() {
		return nil
	} else if encoding := charset.Named(values.ClientEncoding); encoding.NeedsConversion() {
		return encoding
	}
	return nil
}

// fromClient returns as UTF-8 what the client has sent.
func fromClient(values *settings.Values, text string) (string, error) {
	if encoding := ClientEncoding(values); encoding != nil {
		return charset.Convert(text, encoding, charset.UTF8)
	}
	return text, nil
}

// IsConverted reports whether a value's text or binary form is text, and so in the client's encoding.
// It refuses a binary form that has text among other things.
func IsConverted(t types.Type, binary bool) (bool, error) {
	element := t.Element()
	textual := slices.Contains([]types.Category{types.CategoryString, types.CategoryEnum, types.CategoryUnknown}, element.Category()) ||
		slices.Contains([]types.Kind{types.KindJSON, types.KindJSONB, types.KindJSONPath, types.KindXML}, element.Kind)
	if binary && (textual && t.Array || element.Kind == types.KindRecord || element.Kind == types.KindTSVector || element.Kind == types.KindTSQuery) {
		return false, sqlerr.Unsupported("the binary form of type %s in a client encoding other than UTF8", t)
	}
	return textual || !binary, nil
}

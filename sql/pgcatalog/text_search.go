package pgcatalog

import (
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Nothing here searches text, but a column may name one of PostgreSQL's configurations or dictionaries.
var stemmedLanguages = strings.Fields(`arabic armenian basque catalan danish dutch english finnish french german greek hindi hungarian indonesian
	irish italian lithuanian nepali norwegian portuguese romanian russian serbian spanish swedish tamil turkish yiddish`)

// textSearchObjects returns the names of the values of regconfig or regdictionary, by OID.
func textSearchObjects(kind types.Kind) map[uint32]string {
	simple, first, suffix := uint32(3748), uint32(13263), ""
	if kind == types.KindRegDictionary {
		simple, first, suffix = 3765, 13262, "_stem"
	}
	names := map[uint32]string{simple: "simple"}
	for i, language := range stemmedLanguages {
		names[first+2*uint32(i)] = language + suffix
	}
	return names
}

func findTextSearchObject(kind types.Kind, name string) (uint32, error) {
	for id, known := range textSearchObjects(kind) {
		if known == name {
			return id, nil
		}
	}
	return 0, sqlerr.New(sqlerr.UndefinedObject, `text search %s "%s" does not exist`, choose(kind == types.KindRegConfig, "configuration", "dictionary"), name)
}

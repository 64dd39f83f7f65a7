package state

import (
	"fmt"

	"github.com/shoaldb/shoal/sql/catalog"
)

// beforeExtensionName starts an extension's name in the index. No name has it, so an extension is nothing's namesake.
const beforeExtensionName = "\x00"

// Extensions returns those of a schema.
func (s *Snapshot) Extensions(schema catalog.ID) (extensions []*catalog.Extension) {
	for _, e := range s.findAll(key(schema, byName+beforeExtensionName)) {
		extensions = append(extensions, e.Relation.(*catalog.Extension))
	}
	return extensions
}

// indexName returns what no other child of d's parent may have.
func (d *Definition) indexName() string {
	if d.Routine != nil {
		return d.Name + afterRoutineName + fmt.Sprint(d.Routine.InputTypes())
	}
	if d.Kind == KindExtension {
		return beforeExtensionName + d.Name
	}
	return d.Name
}

package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Equal reports whether two trees say the same, wherever they were written.
func Equal(a, b *pg.Node) bool { return a == b || proto.Equal(unlocated(a), unlocated(b)) }

func unlocated(tree *pg.Node) proto.Message {
	clone := proto.Clone(tree)
	clearLocations(clone.ProtoReflect())
	return clone
}

func clearLocations(message protoreflect.Message) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case strings.HasSuffix(string(field.Name()), "location"):
			message.Clear(field)
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				clearLocations(value.List().Get(i).Message())
			}
		default:
			clearLocations(value.Message())
		}
		return true
	})
}

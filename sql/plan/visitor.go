package plan

import (
	"encoding/gob"
	"reflect"
)

// Visitor has a method for each kind of node. It is for the two passes that can have no default:
// placing a node (sql/distribute) and running it (exec). The compiler then finds a kind that either lacks.
type Visitor interface {
	VisitScan(*Scan)
	VisitValues(*Values)
	VisitFilter(*Filter)
	VisitProject(*Project)
	VisitExpand(*Expand)
	VisitUnnest(*Unnest)
	VisitUnion(*Union)
	VisitJoin(*Join)
	VisitAggregate(*Aggregate)
	VisitWindow(*Window)
	VisitSort(*Sort)
	VisitLimit(*Limit)
	VisitWith(*With)
	VisitSharedScan(*SharedScan)
	VisitRecursive(*Recursive)
	VisitOrdinality(*Ordinality)
	VisitNextValues(*NextValues)
	VisitWrite(*Write)
	VisitFinishFirst(*FinishFirst)
	VisitExchange(*Exchange)
	VisitReceive(*Receive)
}

// Specimens returns an empty one of each kind of node and source that can be sent to peers.
func Specimens() (nodes []Node, sources []Source) {
	for method := range reflect.TypeFor[Visitor]().Methods() {
		nodes = append(nodes, reflect.New(method.Type.In(0).Elem()).Interface().(Node))
	}
	return nodes, []Source{&Stored{}, &Files{}}
}

func init() {
	nodes, sources := Specimens()
	for _, node := range nodes {
		gob.RegisterName(reflect.TypeOf(node).String(), node)
	}
	for _, source := range sources {
		gob.Register(source)
	}
}

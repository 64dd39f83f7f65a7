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

// Every kind of node can be sent to peers.
func init() {
	for method := range reflect.TypeFor[Visitor]().Methods() {
		kind := method.Type.In(0)
		gob.RegisterName(kind.String(), reflect.New(kind.Elem()).Interface())
	}
}

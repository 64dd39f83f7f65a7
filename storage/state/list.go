package state

import (
	"slices"
)

// list is a persistent list, newest first. Nil is empty.
type list[T any] struct {
	value   T
	earlier *list[T]
}

func (l *list[T]) with(value T) *list[T] { return &list[T]{value, l} }

func listOf[T any](oldestFirst []T) (l *list[T]) {
	for _, value := range oldestFirst {
		l = l.with(value)
	}
	return l
}

func (l *list[T]) oldestFirst() (values []T) {
	for ; l != nil; l = l.earlier {
		values = append(values, l.value)
	}
	slices.Reverse(values)
	return values
}

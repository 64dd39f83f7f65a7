//go:build cgo

package parse

/*
#include <pthread.h>
#include <stdint.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

extern void shoalCallHandle(uintptr_t);

static void *start(void *handle) {
	shoalCallHandle((uintptr_t)handle);
	return NULL;
}

static int call_on_thread(uintptr_t handle, size_t stack_bytes) {
	pthread_attr_t attributes;
	pthread_t thread;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_bytes);
	int failure = pthread_create(&thread, &attributes, start, (void *)handle);
	pthread_attr_destroy(&attributes);
	return failure ? failure : pthread_join(thread, NULL);
}

static void trim_heap(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

import (
	"fmt"
	"runtime/cgo"
	"syscall"
)

// largeStack is several times what C needs to read back the highest tree. Only the pages that are touched take memory.
const largeStack = 256 << 20

// onLargeStack calls f on a thread of its own, since C code that overflows the usual 8 MB ends the process.
func onLargeStack(f func()) error {
	handle := cgo.NewHandle(f)
	defer handle.Delete()
	if failure := C.call_on_thread(C.uintptr_t(handle), largeStack); failure != 0 {
		return fmt.Errorf("starting a thread for the parser: %w", syscall.Errno(failure))
	}
	return nil
}

// trimHeap returns to the system what C has freed. glibc would keep it, for each thread that has parsed a long text.
func trimHeap() { C.trim_heap() }

//export shoalCallHandle
func shoalCallHandle(handle C.uintptr_t) { cgo.Handle(handle).Value().(func())() }

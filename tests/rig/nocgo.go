//go:build !cgo

package rig

const withCgo = false

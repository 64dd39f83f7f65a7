//go:build cgo

package rig

const withCgo = true

// Package invariants switches on the checks that are too slow for a release. Code under
// "if invariants.Enabled" is compiled only with the build tag invariants; docs/testing.md lists it.
package invariants

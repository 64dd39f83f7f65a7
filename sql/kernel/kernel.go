// Package kernel holds the innermost loops over plain arrays, free of branches
// that depend on the data.
package kernel

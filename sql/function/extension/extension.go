// Package extension has the extensions that are built in, and declares their functions.
//
// CREATE EXTENSION loads nothing. It makes an object whose schema the functions are then found in.
package extension

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Extension is one that can be created.
type Extension struct {
	Name, Version, Comment string
	// unbuilt lists those of its functions and operators that Shoal lacks.
	unbuilt string
}

// The names that other packages act on. PLpgSQL is in every database from the start.
const (
	PLpgSQL        = "plpgsql"
	CIText         = "citext"
	Tablefunc      = "tablefunc"
	StatStatements = "pg_stat_statements"
)

// All is in the order of their names. The versions and comments are PostgreSQL 17's, which dumps repeat.
var All = []Extension{
	{CIText, "1.6", "data type for case-insensitive character strings", ""},
	{StatStatements, "1.11", "track planning and execution statistics of all SQL statements executed", "pg_stat_statements pg_stat_statements_info"},
	{"pg_trgm", "1.6", "text similarity measurement and index searching based on trigrams",
		"show_trgm set_limit word_similarity strict_word_similarity <% %> <<% %>> <<-> <->> <<<-> <->>>"},
	{"pgcrypto", "1.3", "cryptographic functions",
		"crypt gen_salt encrypt decrypt encrypt_iv decrypt_iv armor dearmor pgp_armor_headers pgp_key_id pgp_sym_encrypt pgp_sym_decrypt " +
			"pgp_sym_encrypt_bytea pgp_sym_decrypt_bytea pgp_pub_encrypt pgp_pub_decrypt pgp_pub_encrypt_bytea pgp_pub_decrypt_bytea"},
	{PLpgSQL, "1.0", "PL/pgSQL procedural language", ""},
	{Tablefunc, "1.0", "functions that manipulate whole tables, including crosstab", "connectby normal_rand crosstab2 crosstab3 crosstab4"},
	{"unaccent", "1.1", "text search dictionary that removes accents", ""},
	{"uuid-ossp", "1.1", "generate universally unique identifiers (UUIDs)", ""},
}

// Named returns nil if no such extension is built in.
func Named(name string) *Extension {
	if at := slices.IndexFunc(All, func(e Extension) bool { return e.Name == name }); at >= 0 {
		return &All[at]
	}
	return nil
}

// Lacks reports whether PostgreSQL's extension has a function or an operator that this one does not.
func (e *Extension) Lacks(name string) bool { return slices.Contains(strings.Fields(e.unbuilt), name) }

var text, bytea = types.Text, types.Bytea

// member declares the functions of the extension that it names.
type member string

func (m member) declare(name string, result types.Type, kernel function.Kernel, args ...types.Type) *function.Scalar {
	signature := function.Signature{Name: name, Args: args, Result: result, Extension: string(m)}
	return function.Scalars.Register(&function.Scalar{Signature: signature, New: kernel})
}

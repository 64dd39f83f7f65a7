package source

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function/text"
)

// Kind says what an Object is. Its text is stored.
type Kind string

// The kinds.
const (
	Extension    Kind = "extension"
	Enum         Kind = "enum"
	Domain       Kind = "domain"
	Range        Kind = "range"
	Composite    Kind = "composite"
	Function     Kind = "function"
	Procedure    Kind = "procedure"
	Aggregate    Kind = "aggregate"
	Table        Kind = "table"
	View         Kind = "view"
	Materialized Kind = "materialized view"
)

// IsType reports whether columns can be of it.
func (k Kind) IsType() bool { return k == Enum || k == Domain || k == Range || k == Composite }

// IsRoutine reports whether it has arguments.
func (k Kind) IsRoutine() bool { return k == Function || k == Procedure || k == Aggregate }

// IsView reports whether it is a query.
func (k Kind) IsView() bool { return k == View || k == Materialized }

// Noun returns what SQL calls it.
func (k Kind) Noun() string {
	if k.IsType() && k != Domain {
		return "type"
	}
	return string(k)
}

// Object is something in the source's catalog. The JSON is what objects.sql gives, and is also stored.
type Object struct {
	Kind   Kind   `json:"kind"`
	OID    uint32 `json:"oid"`
	Schema string `json:"schema"`
	Name   string `json:"name"`
	// Arguments are a routine's. Definition is what follows CREATE, for the kinds that have no parts of their own here.
	Arguments  string `json:"arguments,omitempty"`
	Definition string `json:"definition,omitempty"`
	// Obstacle, unless empty, is why it cannot be followed.
	Obstacle string `json:"obstacle,omitempty"`

	// Labels are an enum's, in order.
	Labels []Label `json:"labels,omitempty"`
	// Columns are those of a composite, or of a table as it is published. LastColumn is the highest number that any has had.
	Columns    []Column `json:"columns,omitempty"`
	LastColumn int      `json:"last_column,omitempty"`
	Keys       []Key    `json:"keys,omitempty"`

	// Parent, unless 0, is a table that is followed with all its partitions, of which this has the Bound.
	Parent uint32 `json:"parent,omitempty"`
	Bound  string `json:"bound,omitempty"`
	// PartitionKey is set if its partitions have its rows. Flat is set if they do at the source, and are published as one table.
	PartitionKey string `json:"partition_key,omitempty"`
	Flat         bool   `json:"flat,omitempty"`
	// File changes when it is rewritten or truncated, and Membership when the stream may have missed some of its changes.
	File       uint32 `json:"file,omitempty"`
	Membership string `json:"membership,omitempty"`
	// MayUnlog is set if nothing keeps it from being unlogged for a while, which would show only in File.
	MayUnlog bool `json:"may_unlog,omitempty"`
	// Filter, unless empty, is the condition of the rows that are published.
	Filter string `json:"filter,omitempty"`
}

// Label is one of an enum's.
type Label struct {
	OID  uint32 `json:"oid"`
	Name string `json:"name"`
}

// Column is a column or an attribute.
type Column struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
	// Type is as Shoal is to have it. That is text in place of Lacking, a type from an extension.
	Type      string `json:"type"`
	Lacking   string `json:"lacking,omitempty"`
	TypeOID   uint32 `json:"type_oid"`
	Modifier  int32  `json:"modifier"`
	Collation string `json:"collation,omitempty"`
	NotNull   bool   `json:"not_null,omitempty"`
	// Missing is the value in the rows from before it was added. Nil is null.
	Missing *string `json:"missing,omitempty"`
	// Expression generates it. ExpressionOID outlasts the renaming of what that reads.
	Expression    string `json:"expression,omitempty"`
	ExpressionOID uint32 `json:"expression_oid,omitempty"`
	// Version changes with any ALTER of it.
	Version string `json:"version"`

	// The rest is the copy's. Absent is set if it does without this generated column, and Checked once it has dealt with NotNull.
	Absent  bool `json:"absent,omitempty"`
	Checked bool `json:"checked,omitempty"`
}

// Key is a primary key, a unique constraint or a foreign key.
type Key struct {
	OID        uint32 `json:"oid"`
	Name       string `json:"name"`
	Definition string `json:"definition"`

	// The rest is the copy's. Tried is set once it has the key, or else a Refusal.
	Tried   bool   `json:"tried,omitempty"`
	Refusal string `json:"refusal,omitempty"`
}

// SQL returns the object's name as a statement has it.
func (o *Object) SQL() string {
	name := text.QuoteIdentifier(o.Name)
	if o.Kind == Extension {
		return name
	} else if o.Kind.IsRoutine() {
		name += "(" + o.Arguments + ")"
	}
	return text.QuoteIdentifier(o.Schema) + "." + name
}

func (o *Object) String() string { return o.Kind.Noun() + " " + o.SQL() }

// HasRows reports whether it is a table that is copied, and whose changes are sent.
func (o *Object) HasRows() bool { return o.Kind == Table && o.PartitionKey == "" }

// Sent returns the columns whose values come from the source, which are all but the generated ones.
func (o *Object) Sent() []Column {
	return slices.DeleteFunc(slices.Clone(o.Columns), func(c Column) bool { return c.Expression != "" })
}

// Column returns the one with a number, or nil.
func (o *Object) Column(number int) *Column {
	for i := range o.Columns {
		if o.Columns[i].Number == number {
			return &o.Columns[i]
		}
	}
	return nil
}

// Names returns those of some columns, as a list in SQL.
func Names(columns []Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = text.QuoteIdentifier(c.Name)
	}
	return strings.Join(names, ", ")
}

// From returns what follows FROM in a query of the table's published rows at the source.
func (o *Object) From() string {
	from := o.SQL()
	if !o.Flat {
		from = "ONLY " + from
	}
	if o.Filter != "" {
		from += " WHERE " + o.Filter
	}
	return from
}

// CopyFrom returns the statement that takes what Snapshot.Copy writes, after CopyPrefix.
func (o *Object) CopyFrom() string {
	if names := Names(o.Sent()); names != "" {
		return "COPY " + o.SQL() + " (" + names + ") FROM STDIN"
	}
	return "COPY " + o.SQL() + " FROM STDIN"
}

// CopyPrefix is a byte order mark. Shoal's COPY drops one, which must not be that of a value.
const CopyPrefix = "\ufeff"

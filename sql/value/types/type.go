// Package types describes SQL types and single values of them.
//
// Every type maps to one of a few physical layouts, so that operators are written
// once per layout and not once per type. AppendKey defines the order and equality
// of each type; whatever compares or hashes faster must agree with it.
package types

// Kind is a type without its modifier. Its number is never stored; its OID is.
type Kind uint8

// The kinds. Those from Any onwards appear only in function signatures.
const (
	KindUnknown Kind = iota // a literal or parameter whose context has not typed it yet
	KindBool
	KindInt2
	KindInt4
	KindInt8
	KindFloat4
	KindFloat8
	KindNumeric
	KindText
	KindVarchar
	KindChar
	KindName
	KindBytea
	KindDate
	KindTime
	KindTimestamp
	KindTimestampTZ
	KindInterval
	KindOID
	KindVoid
	KindTimeTZ
	KindUUID
	KindByte // "char": one byte, or none
	KindJSON
	KindJSONB    // held as its canonical text
	KindJSONPath // held as its canonical text
	KindRecord
	KindRegClass
	KindRegType
	KindRegProc
	KindRegProcedure
	KindRegNamespace
	KindRegRole
	KindRegOper
	KindRegOperator
	KindRegCollation
	KindXID
	KindACLItem
	KindNodeTree

	// A store of format 1 has no column of these.
	KindInet
	KindCIDR
	KindBit // held as the characters 0 and 1
	KindVarbit
	KindMoney // cents
	KindMAC
	KindMAC8
	KindTID // the block, above 16 bits of offset
	KindCID
	KindXID8 // held as FromUnsigned gives it
	KindLSN  // the same
	KindRegConfig
	KindRegDictionary
	KindInt4Range
	KindInt8Range
	KindNumRange
	KindDateRange
	KindTSRange
	KindTSTZRange
	KindInt4Multirange
	KindInt8Multirange
	KindNumMultirange
	KindDateMultirange
	KindTSMultirange
	KindTSTZMultirange
	KindTSVector
	KindTSQuery // from here to KindCircle, none has an order
	KindXML
	KindRefcursor
	KindSnapshot
	KindTxidSnapshot
	KindPoint
	KindLseg
	KindPath
	KindBox
	KindPolygon
	KindLine
	KindCircle

	// These are types only by what a database's catalog says.
	KindEnum  // held as a member's key
	KindRange // one that a user has made
	KindMultirange
	KindCIText // an extension's

	KindAny           // each argument may have a type of its own
	KindAnyElement    // all such arguments have one type
	KindAnyCompatible // all such arguments are coerced to their common type

	KindAnyRange // a range of what KindAnyElement stands for
	KindAnyMultirange
	KindAnyCompatibleRange // a range of what KindAnyCompatible stands for
	KindAnyCompatibleMultirange
)

// Category groups kinds for overload resolution, as pg_type.typcategory does.
type Category byte

// The categories.
const (
	CategoryArray     Category = 'A'
	CategoryBoolean   Category = 'B'
	CategoryComposite Category = 'C'
	CategoryDatetime  Category = 'D'
	CategoryEnum      Category = 'E'
	CategoryGeometric Category = 'G'
	CategoryNetwork   Category = 'I'
	CategoryNumeric   Category = 'N'
	CategoryPseudo    Category = 'P'
	CategoryRange     Category = 'R'
	CategoryString    Category = 'S'
	CategoryTimespan  Category = 'T'
	CategoryUser      Category = 'U'
	CategoryBitString Category = 'V'
	CategoryUnknown   Category = 'X'
	CategoryInternal  Category = 'Z'
)

// Info is what pg_type says of a kind, and its layout.
type Info struct {
	Name      string // as in pg_type: int4
	SQLName   string // as in messages: integer
	OID       uint32
	ArrayOID  uint32
	Size      int16 // bytes in PostgreSQL; negative when it varies
	Category  Category
	Preferred bool
	Layout    Layout
}

var kinds = [...]Info{
	KindUnknown:       {"unknown", "unknown", 705, 0, -2, CategoryUnknown, false, LayoutBytes},
	KindBool:          {"bool", "boolean", 16, 1000, 1, CategoryBoolean, true, LayoutBool},
	KindInt2:          {"int2", "smallint", 21, 1005, 2, CategoryNumeric, false, LayoutInt32},
	KindInt4:          {"int4", "integer", 23, 1007, 4, CategoryNumeric, false, LayoutInt32},
	KindInt8:          {"int8", "bigint", 20, 1016, 8, CategoryNumeric, false, LayoutInt64},
	KindFloat4:        {"float4", "real", 700, 1021, 4, CategoryNumeric, false, LayoutFloat64},
	KindFloat8:        {"float8", "double precision", 701, 1022, 8, CategoryNumeric, true, LayoutFloat64},
	KindNumeric:       {"numeric", "numeric", 1700, 1231, -1, CategoryNumeric, false, LayoutBytes},
	KindText:          {"text", "text", 25, 1009, -1, CategoryString, true, LayoutBytes},
	KindVarchar:       {"varchar", "character varying", 1043, 1015, -1, CategoryString, false, LayoutBytes},
	KindChar:          {"bpchar", "character", 1042, 1014, -1, CategoryString, false, LayoutBytes},
	KindName:          {"name", "name", 19, 1003, 64, CategoryString, false, LayoutBytes},
	KindBytea:         {"bytea", "bytea", 17, 1001, -1, CategoryUser, false, LayoutBytes},
	KindDate:          {"date", "date", 1082, 1182, 4, CategoryDatetime, false, LayoutInt32},
	KindTime:          {"time", "time without time zone", 1083, 1183, 8, CategoryDatetime, false, LayoutInt64},
	KindTimestamp:     {"timestamp", "timestamp without time zone", 1114, 1115, 8, CategoryDatetime, false, LayoutInt64},
	KindTimestampTZ:   {"timestamptz", "timestamp with time zone", 1184, 1185, 8, CategoryDatetime, true, LayoutInt64},
	KindInterval:      {"interval", "interval", 1186, 1187, 16, CategoryTimespan, true, LayoutInterval},
	KindOID:           {"oid", "oid", 26, 1028, 4, CategoryNumeric, true, LayoutInt64},
	KindVoid:          {"void", "void", 2278, 0, 4, CategoryPseudo, false, LayoutBytes},
	KindTimeTZ:        {"timetz", "time with time zone", 1266, 1270, 12, CategoryDatetime, false, LayoutInt64},
	KindUUID:          {"uuid", "uuid", 2950, 2951, 16, CategoryUser, false, LayoutBytes},
	KindByte:          {"char", `"char"`, 18, 1002, 1, CategoryInternal, false, LayoutBytes},
	KindJSON:          {"json", "json", 114, 199, -1, CategoryUser, false, LayoutBytes},
	KindJSONB:         {"jsonb", "jsonb", 3802, 3807, -1, CategoryUser, false, LayoutBytes},
	KindJSONPath:      {"jsonpath", "jsonpath", 4072, 4073, -1, CategoryUser, false, LayoutBytes},
	KindRecord:        {"record", "record", 2249, 2287, -1, CategoryPseudo, false, LayoutBytes},
	KindRegClass:      {"regclass", "regclass", 2205, 2210, 4, CategoryNumeric, false, LayoutInt64},
	KindRegType:       {"regtype", "regtype", 2206, 2211, 4, CategoryNumeric, false, LayoutInt64},
	KindRegProc:       {"regproc", "regproc", 24, 1008, 4, CategoryNumeric, false, LayoutInt64},
	KindRegProcedure:  {"regprocedure", "regprocedure", 2202, 2207, 4, CategoryNumeric, false, LayoutInt64},
	KindRegNamespace:  {"regnamespace", "regnamespace", 4089, 4090, 4, CategoryNumeric, false, LayoutInt64},
	KindRegRole:       {"regrole", "regrole", 4096, 4097, 4, CategoryNumeric, false, LayoutInt64},
	KindRegOper:       {"regoper", "regoper", 2203, 2208, 4, CategoryNumeric, false, LayoutInt64},
	KindRegOperator:   {"regoperator", "regoperator", 2204, 2209, 4, CategoryNumeric, false, LayoutInt64},
	KindRegCollation:  {"regcollation", "regcollation", 4191, 4192, 4, CategoryNumeric, false, LayoutInt64},
	KindXID:           {"xid", "xid", 28, 1011, 4, CategoryUser, false, LayoutInt64},
	KindACLItem:       {"aclitem", "aclitem", 1033, 1034, 16, CategoryUser, false, LayoutBytes},
	KindNodeTree:      {"pg_node_tree", "pg_node_tree", 194, 0, -1, CategoryInternal, false, LayoutBytes},
	KindEnum:          {"anyenum", "anyenum", 3500, 0, 4, CategoryEnum, false, LayoutBytes},
	KindAny:           {"any", `"any"`, 2276, 0, 4, CategoryPseudo, false, LayoutBytes},
	KindAnyElement:    {"anyelement", "anyelement", 2283, 2277, 4, CategoryPseudo, false, LayoutBytes},
	KindAnyCompatible: {"anycompatible", "anycompatible", 5077, 5078, 4, CategoryPseudo, false, LayoutBytes},

	KindInet:                    {"inet", "inet", 869, 1041, -1, CategoryNetwork, true, LayoutBytes},
	KindCIDR:                    {"cidr", "cidr", 650, 651, -1, CategoryNetwork, false, LayoutBytes},
	KindBit:                     {"bit", "bit", 1560, 1561, -1, CategoryBitString, false, LayoutBytes},
	KindVarbit:                  {"varbit", "bit varying", 1562, 1563, -1, CategoryBitString, true, LayoutBytes},
	KindMoney:                   {"money", "money", 790, 791, 8, CategoryNumeric, false, LayoutInt64},
	KindMAC:                     {"macaddr", "macaddr", 829, 1040, 6, CategoryUser, false, LayoutBytes},
	KindMAC8:                    {"macaddr8", "macaddr8", 774, 775, 8, CategoryUser, false, LayoutBytes},
	KindTID:                     {"tid", "tid", 27, 1010, 6, CategoryUser, false, LayoutInt64},
	KindCID:                     {"cid", "cid", 29, 1012, 4, CategoryUser, false, LayoutInt64},
	KindXID8:                    {"xid8", "xid8", 5069, 271, 8, CategoryUser, false, LayoutInt64},
	KindLSN:                     {"pg_lsn", "pg_lsn", 3220, 3221, 8, CategoryUser, false, LayoutInt64},
	KindRegConfig:               {"regconfig", "regconfig", 3734, 3735, 4, CategoryNumeric, false, LayoutInt64},
	KindRegDictionary:           {"regdictionary", "regdictionary", 3769, 3770, 4, CategoryNumeric, false, LayoutInt64},
	KindInt4Range:               {"int4range", "int4range", 3904, 3905, -1, CategoryRange, false, LayoutBytes},
	KindInt8Range:               {"int8range", "int8range", 3926, 3927, -1, CategoryRange, false, LayoutBytes},
	KindNumRange:                {"numrange", "numrange", 3906, 3907, -1, CategoryRange, false, LayoutBytes},
	KindDateRange:               {"daterange", "daterange", 3912, 3913, -1, CategoryRange, false, LayoutBytes},
	KindTSRange:                 {"tsrange", "tsrange", 3908, 3909, -1, CategoryRange, false, LayoutBytes},
	KindTSTZRange:               {"tstzrange", "tstzrange", 3910, 3911, -1, CategoryRange, false, LayoutBytes},
	KindInt4Multirange:          {"int4multirange", "int4multirange", 4451, 6150, -1, CategoryRange, false, LayoutBytes},
	KindInt8Multirange:          {"int8multirange", "int8multirange", 4536, 6157, -1, CategoryRange, false, LayoutBytes},
	KindNumMultirange:           {"nummultirange", "nummultirange", 4532, 6151, -1, CategoryRange, false, LayoutBytes},
	KindDateMultirange:          {"datemultirange", "datemultirange", 4535, 6155, -1, CategoryRange, false, LayoutBytes},
	KindTSMultirange:            {"tsmultirange", "tsmultirange", 4533, 6152, -1, CategoryRange, false, LayoutBytes},
	KindTSTZMultirange:          {"tstzmultirange", "tstzmultirange", 4534, 6153, -1, CategoryRange, false, LayoutBytes},
	KindTSVector:                {"tsvector", "tsvector", 3614, 3643, -1, CategoryUser, false, LayoutBytes},
	KindTSQuery:                 {"tsquery", "tsquery", 3615, 3645, -1, CategoryUser, false, LayoutBytes},
	KindXML:                     {"xml", "xml", 142, 143, -1, CategoryUser, false, LayoutBytes},
	KindRefcursor:               {"refcursor", "refcursor", 1790, 2201, -1, CategoryUser, false, LayoutBytes},
	KindSnapshot:                {"pg_snapshot", "pg_snapshot", 5038, 5039, -1, CategoryUser, false, LayoutBytes},
	KindTxidSnapshot:            {"txid_snapshot", "txid_snapshot", 2970, 2949, -1, CategoryUser, false, LayoutBytes},
	KindPoint:                   {"point", "point", 600, 1017, 16, CategoryGeometric, false, LayoutBytes},
	KindLseg:                    {"lseg", "lseg", 601, 1018, 32, CategoryGeometric, false, LayoutBytes},
	KindPath:                    {"path", "path", 602, 1019, -1, CategoryGeometric, false, LayoutBytes},
	KindBox:                     {"box", "box", 603, 1020, 32, CategoryGeometric, false, LayoutBytes},
	KindPolygon:                 {"polygon", "polygon", 604, 1027, -1, CategoryGeometric, false, LayoutBytes},
	KindLine:                    {"line", "line", 628, 629, 24, CategoryGeometric, false, LayoutBytes},
	KindCircle:                  {"circle", "circle", 718, 719, 24, CategoryGeometric, false, LayoutBytes},
	KindRange:                   {"range", "range", 0, 0, -1, CategoryRange, false, LayoutBytes},
	KindMultirange:              {"multirange", "multirange", 0, 0, -1, CategoryRange, false, LayoutBytes},
	KindCIText:                  {"citext", "citext", 0, 0, -1, CategoryString, false, LayoutBytes},
	KindAnyRange:                {"anyrange", "anyrange", 3831, 0, -1, CategoryPseudo, false, LayoutBytes},
	KindAnyMultirange:           {"anymultirange", "anymultirange", 4537, 0, -1, CategoryPseudo, false, LayoutBytes},
	KindAnyCompatibleRange:      {"anycompatiblerange", "anycompatiblerange", 5080, 0, -1, CategoryPseudo, false, LayoutBytes},
	KindAnyCompatibleMultirange: {"anycompatiblemultirange", "anycompatiblemultirange", 4538, 0, -1, CategoryPseudo, false, LayoutBytes},
}

// Kinds returns every kind that is a type by itself, which KindEnum and those like it are not.
func Kinds() (all []Kind) {
	for kind := range Kind(len(kinds)) {
		if kind < KindEnum || kind >= KindAny {
			all = append(all, kind)
		}
	}
	return all
}

// Info describes the kind.
func (k Kind) Info() *Info { return &kinds[k] }

// Type is a SQL type. Types are comparable with ==.
type Type struct {
	Kind  Kind
	Array bool // an array of Kind; Mod then applies to its elements
	Mod   Modifier
	// Defined describes an enum, a composite or a range that a user has made. It is nil for a built-in type.
	Defined *Definition
	// Domain, unless nil, is the domain that this is, or is an array of; the rest then describes what is beneath it.
	// Only declarations have one. Expressions, plans and vectors have Plain types.
	Domain *Definition
}

// Modifier is the parenthesized part of a type name. The zero value is none.
type Modifier struct {
	Set   bool
	Size  int32 // the length of a string, or the precision of a number or time
	Scale int16 // the scale of a numeric, or the field mask of an interval
	// Vector marks int2vector and oidvector, which are arrays in all but their names and text.
	Vector bool
}

// The types without modifiers.
var (
	Unknown     = Type{Kind: KindUnknown}
	Bool        = Type{Kind: KindBool}
	Int2        = Type{Kind: KindInt2}
	Int4        = Type{Kind: KindInt4}
	Int8        = Type{Kind: KindInt8}
	Float4      = Type{Kind: KindFloat4}
	Float8      = Type{Kind: KindFloat8}
	Numeric     = Type{Kind: KindNumeric}
	Text        = Type{Kind: KindText}
	Varchar     = Type{Kind: KindVarchar}
	Char        = Type{Kind: KindChar}
	Name        = Type{Kind: KindName}
	Bytea       = Type{Kind: KindBytea}
	Date        = Type{Kind: KindDate}
	Time        = Type{Kind: KindTime}
	Timestamp   = Type{Kind: KindTimestamp}
	TimestampTZ = Type{Kind: KindTimestampTZ}
	Interval    = Type{Kind: KindInterval}
	OID         = Type{Kind: KindOID}
	Void        = Type{Kind: KindVoid}
	TimeTZ      = Type{Kind: KindTimeTZ}
	UUID        = Type{Kind: KindUUID}
	Byte        = Type{Kind: KindByte}
	JSON        = Type{Kind: KindJSON}
	JSONB       = Type{Kind: KindJSONB}
	JSONPath    = Type{Kind: KindJSONPath}
	Record      = Type{Kind: KindRecord}

	RegClass     = Type{Kind: KindRegClass}
	RegType      = Type{Kind: KindRegType}
	RegProc      = Type{Kind: KindRegProc}
	RegProcedure = Type{Kind: KindRegProcedure}
	RegNamespace = Type{Kind: KindRegNamespace}
	RegRole      = Type{Kind: KindRegRole}
	RegOper      = Type{Kind: KindRegOper}
	RegOperator  = Type{Kind: KindRegOperator}
	RegCollation = Type{Kind: KindRegCollation}
	XID          = Type{Kind: KindXID}
	ACLItem      = Type{Kind: KindACLItem}
	NodeTree     = Type{Kind: KindNodeTree}
	Int2Vector   = Type{Kind: KindInt2, Array: true, Mod: Modifier{Vector: true}}
	OIDVector    = Type{Kind: KindOID, Array: true, Mod: Modifier{Vector: true}}

	Inet      = Type{Kind: KindInet}
	CIDR      = Type{Kind: KindCIDR}
	Bit       = Type{Kind: KindBit}
	Varbit    = Type{Kind: KindVarbit}
	Money     = Type{Kind: KindMoney}
	MAC       = Type{Kind: KindMAC}
	MAC8      = Type{Kind: KindMAC8}
	TID       = Type{Kind: KindTID}
	XID8      = Type{Kind: KindXID8}
	LSN       = Type{Kind: KindLSN}
	TSVector  = Type{Kind: KindTSVector}
	TSQuery   = Type{Kind: KindTSQuery}
	XML       = Type{Kind: KindXML}
	Refcursor = Type{Kind: KindRefcursor}
	Snapshot  = Type{Kind: KindSnapshot}
	Point     = Type{Kind: KindPoint}

	Any           = Type{Kind: KindAny}
	AnyElement    = Type{Kind: KindAnyElement}
	AnyCompatible = Type{Kind: KindAnyCompatible}

	AnyRange                = Type{Kind: KindAnyRange}
	AnyMultirange           = Type{Kind: KindAnyMultirange}
	AnyCompatibleRange      = Type{Kind: KindAnyCompatibleRange}
	AnyCompatibleMultirange = Type{Kind: KindAnyCompatibleMultirange}
)

// ArrayOf returns the type of arrays of element.
func ArrayOf(element Type) Type { element.Array = true; return element }

// Element returns the type of an array's elements.
func (t Type) Element() Type {
	if t.Array && t.Domain != nil {
		t = t.Beneath()
	}
	t.Array, t.Mod.Vector = false, false
	return t
}

// Base returns t without its modifier. That of a domain is a part of it, and stays.
func (t Type) Base() Type {
	if t.Domain == nil {
		t.Mod = Modifier{}
	}
	return t
}

// Is reports whether t is a scalar of the kind.
func (t Type) Is(kind Kind) bool { return t.Kind == kind && !t.Array }

// IsInteger reports whether t is int2, int4 or int8.
func (t Type) IsInteger() bool { return !t.Array && t.Kind >= KindInt2 && t.Kind <= KindInt8 }

// Ordered reports whether SQL may compare, sort and group values of t.
func (t Type) Ordered() bool {
	return t.Kind != KindJSON && t.Kind != KindJSONPath && t.Kind != KindVoid && (t.Kind < KindTSQuery || t.Kind > KindCircle) &&
		(t.Defined == nil || !t.Defined.unordered)
}

// NamesObject reports whether t, or its element, is an OID that prints as the name of something in the catalog.
func (t Type) NamesObject() bool {
	return t.Kind >= KindRegClass && t.Kind <= KindRegCollation || t.Kind == KindRegConfig || t.Kind == KindRegDictionary
}

// IsOID reports whether t is a scalar that is held and sent as an oid is.
func (t Type) IsOID() bool {
	return !t.Array && (t.Kind == KindOID || t.Kind == KindXID || t.Kind == KindCID || t.NamesObject())
}

// Delimiter returns what separates the elements in the text of an array of t.
func (t Type) Delimiter() string {
	if t.Kind == KindBox {
		return ";"
	}
	return ","
}

// Layout is how a Value of t is held. A numeric vector may choose a narrower one.
func (t Type) Layout() Layout {
	if t.Array {
		return LayoutBytes
	}
	return kinds[t.Kind].Layout
}

// Category returns t's category.
func (t Type) Category() Category {
	if t.Array {
		return CategoryArray
	} else if t.IsComposite() {
		return CategoryComposite
	}
	return kinds[t.Kind].Category
}

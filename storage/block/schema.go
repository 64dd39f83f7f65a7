package block

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// physicalType returns how Parquet holds values of t. Every fixed-length array has 16 bytes, but for a standardInterval.
func physicalType(t types.Type, form decimalForm) format.Type {
	switch layout := t.Layout(); {
	case form.isWide(), layout == types.LayoutInterval, t.Is(types.KindUUID):
		return format.FixedLenByteArray
	case !form.isText(), layout == types.LayoutInt64:
		return format.Int64
	case t.Is(types.KindFloat4):
		return format.Float
	case layout == types.LayoutFloat64:
		return format.Double
	case layout == types.LayoutInt32:
		return format.Int32
	case layout == types.LayoutBool:
		return format.Boolean
	default:
		return format.ByteArray
	}
}

// schemaElement describes a column to other readers of a file.
func schemaElement(c catalog.Column, form decimalForm) format.SchemaElement {
	e := format.SchemaElement{
		Name: c.Name, FieldID: int32(c.ID),
		Type: thrift.New(physicalType(c.Type, form)), RepetitionType: thrift.New(format.Optional),
	}
	if e.Type.V == format.FixedLenByteArray {
		e.TypeLength.Set(16)
	}
	micros := format.TimeUnit{Value: &format.MicroSeconds{}}
	switch t := c.Type; {
	case !form.isText():
		e.LogicalType.Value = &format.DecimalType{Precision: int32(form.Precision), Scale: int32(form.Scale)}
		e.ConvertedType.Set(deprecated.Decimal)
		e.Precision.Set(int32(form.Precision))
		e.Scale.Set(int32(form.Scale))
	case t.Category() == types.CategoryString, t.Is(types.KindNumeric):
		e.LogicalType.Value = &format.StringType{}
		e.ConvertedType.Set(deprecated.UTF8)
	case form == standardInterval:
		e.TypeLength.Set(standardIntervalBytes)
		e.ConvertedType.Set(deprecated.Interval)
	case t.Is(types.KindUUID):
		e.LogicalType.Value = &format.UUIDType{}
	case t.Is(types.KindJSON), t.Is(types.KindJSONB):
		e.LogicalType.Value = &format.JsonType{}
		e.ConvertedType.Set(deprecated.Json)
	case t.Is(types.KindInt2):
		e.LogicalType.Value = &format.IntType{BitWidth: 16, IsSigned: true}
		e.ConvertedType.Set(deprecated.Int16)
	case t.Is(types.KindDate):
		e.LogicalType.Value = &format.DateType{}
		e.ConvertedType.Set(deprecated.Date)
	case t.Is(types.KindTime):
		e.LogicalType.Value = &format.TimeType{Unit: micros}
	case t.Is(types.KindTimestamp), t.Is(types.KindTimestampTZ):
		e.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: t.Is(types.KindTimestampTZ), Unit: micros}
	}
	return e
}

package parquetfile

import "github.com/parquet-go/parquet-go/format"

// metadata is the part of Thrift's FileMetaData that reading needs. The library's
// own requires a value for every key of a writer's notes, which the format does not.
type metadata struct {
	Schema       []format.SchemaElement `thrift:"2,required"`
	NumRows      int64                  `thrift:"3,required"`
	RowGroups    []groupMetadata        `thrift:"4,required"`
	ColumnOrders []columnOrder          `thrift:"7,optional"`
	Encryption   *struct{}              `thrift:"8,optional"`
}

// columnOrder says how a column's bounds were compared. There are orders beside that of its type.
type columnOrder struct {
	OfType *struct{} `thrift:"1,optional"`
}

type groupMetadata struct {
	Columns []struct {
		FilePath string        `thrift:"1,optional"`
		MetaData chunkMetadata `thrift:"3,optional"`
	} `thrift:"1,required"`
	NumRows int64 `thrift:"3,required"`
}

type chunkMetadata struct {
	Type                  format.Type             `thrift:"1,required"`
	Codec                 format.CompressionCodec `thrift:"4,required"`
	NumValues             int64                   `thrift:"5,required"`
	TotalUncompressedSize int64                   `thrift:"6,required"`
	TotalCompressedSize   int64                   `thrift:"7,required"`
	DataPageOffset        int64                   `thrift:"9,required"`
	DictionaryPageOffset  int64                   `thrift:"11,optional"`
	// Statistics leaves out the older min and max, which were compared as signed bytes whatever the type.
	Statistics struct {
		MaxValue []byte `thrift:"5,optional"`
		MinValue []byte `thrift:"6,optional"`
	} `thrift:"12,optional"`
}

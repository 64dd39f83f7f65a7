-- Addresses.
CREATE TABLE hosts (i inet, c cidr) /*shoal DISTRIBUTED BY (i) */;
INSERT INTO hosts VALUES ('10.1.2.3/8', '10'), ('10.1.2.3', '10.1.2.3'), ('9.255.0.1', '192.168.1'), ('10.0.0.1/24', NULL), ('::1', '2001:db8::/32');
SELECT i, i::text, host(i), network(i), broadcast(i), abbrev(c), i <<= c, i + 256 FROM hosts ORDER BY i;
! 42702 ORDER BY "i" is ambiguous
SELECT min(c), pg_typeof(max(c)), count(*) FILTER (WHERE i << '10.0.0.0/8') FROM hosts;
> 10.0.0.0/8 | inet | 2
SELECT a.i FROM hosts a JOIN hosts b ON a.i = b.c WHERE a.i > '10.0.0.0';
> 10.1.2.3
SELECT i, i <<= ANY ('{10.1/16,9/8}'::cidr[]), c && ALL (ARRAY[i, NULL]), masklen(i) <@ ANY (ARRAY[int4range(8, 9)]) FROM hosts;
> 10.0.0.1/24 | f | NULL | f
> 10.1.2.3 | t | NULL | f
> 10.1.2.3/8 | f | NULL | t
> 9.255.0.1 | t | f | f
> ::1 | f | f | f
INSERT INTO hosts (c) VALUES ('10.1.2.3/8');
! 22P02 invalid cidr value: "10.1.2.3/8"

-- Bit strings.
CREATE TABLE flags (b bit(4) DEFAULT B'0101', v varbit(5));
INSERT INTO flags VALUES (DEFAULT, '1'), (X'C', B'10110');
SELECT b & B'0110', ~b, b << 1, b || v, b::int, v::bit(3), substring(v FROM 2 FOR 2), 5::bit(6) FROM flags;
> 0100 | 0011 | 1000 | 110010110 | 12 | 101 | 01 | 000101
> 0100 | 1010 | 1010 | 01011 | 5 | 100 | "" | 000101
SELECT bit_or(b), bit_xor(b) FROM flags;
> 1101 | 1001
INSERT INTO flags (b) VALUES (B'1');
! 22026 bit string length 1 does not match type bit(4)
INSERT INTO flags (v) VALUES (B'111111');
! 22001 bit string too long for type bit varying(5)

-- Money.
CREATE TABLE prices (m money);
INSERT INTO prices VALUES ('$1,234.565'), (-2), (0.5);
SELECT m, m * 1.5::float8, m / 2, m / '2'::money, m::numeric, cash_words(m) FROM prices ORDER BY m;
! 42702 ORDER BY "m" is ambiguous
SELECT sum(m), max(m) FROM prices;
> $1,233.07 | $1,234.57
SELECT '92233720368547758.07'::money + m FROM prices;
! 22003 money out of range

-- Ranges, whose equal bounds may be spelled differently.
CREATE TABLE spans (r int4range, n numrange) /*shoal DISTRIBUTED BY (n) */;
INSERT INTO spans VALUES ('[1,3]', '[1.0,2)'), (int4range(4, 6), '[1.00,2.0)'), ('(8,)', '(,1]'), ('empty', NULL);
SELECT r, lower(r), upper_inf(r), r @> 3, r && '[3,5)', r -|- '[6,9)', r * '[2,10)' FROM spans ORDER BY r;
> empty | NULL | f | f | f | f | empty
> [1,4) | 1 | f | t | t | f | [2,4)
> [4,6) | 4 | f | f | t | t | [4,6)
> [9,) | 9 | t | f | f | t | [9,10)
SELECT count(DISTINCT n), range_agg(r), range_intersect_agg(r) FILTER (WHERE r @> 2) FROM spans;
> 2 | {[1,6),[9,)} | [1,4)
SELECT unnest(int4multirange('[0,20)') - range_agg(r)) FROM spans;
! 22P02 malformed multirange literal: "[0,20)"
SELECT r + '[100,101)' FROM spans;
! 22000 result of range union would not be contiguous
SELECT daterange('2024-02-28', '2024-02-29', '(]'), ARRAY[tsrange('2000-01-01', NULL)];
> [2024-02-29,2024-03-01) | {"[\"2000-01-01 00:00:00\",)"}
SELECT numrange(2, 1);
! 22000 range lower bound must be less than or equal to range upper bound

-- These are stored and printed.
CREATE TABLE kept (v tsvector, q tsquery, x xml, m macaddr, p point, b box[], l pg_lsn, t tid, g regconfig);
INSERT INTO kept VALUES ('b:2 a:1A', 'a&!b', '<a>1</a>', '0800.2b01.0203', '1,2', '{0,0,1,1;(2,2),(3,3)}', '1/a', '(1,2)', 'english');
TABLE kept;
> 'a':1A 'b':2 | 'a' & !'b' | <a>1</a> | 08:00:2b:01:02:03 | (1,2) | {(1,1),(0,0);(3,3),(2,2)} | 1/A | (1,2) | english
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid IN ('flags'::regclass, 'kept'::regclass) AND attnum > 0;
> bit varying(5)
> bit(4)
> box[]
> macaddr
> pg_lsn
> point
> regconfig
> tid
> tsquery
> tsvector
> xml
SELECT x FROM kept ORDER BY x;
! 42883 could not identify an ordering operator for type xml
-- @shoal
SELECT v || 'c' FROM kept;
! 0A000 operator tsvector || unknown is not supported
-- @shoal
SELECT p <-> p FROM kept;
! 0A000 operator point <-> point is not supported
SELECT pg_input_is_valid('1234', 'inet'), pg_input_is_valid('101', 'bit(3)'), sql_error_code FROM pg_input_error_info('[2,1]', 'int4range');
> f | t | 22000

-- A user's range types.
CREATE TYPE floatrange AS RANGE (subtype = float8, subtype_diff = float8mi);
CREATE TYPE size AS ENUM ('small', 'medium', 'large');
CREATE TYPE sizes AS RANGE (subtype = size);
CREATE TABLE bands (f floatrange UNIQUE, m floatmultirange, s sizes);
INSERT INTO bands VALUES (floatrange(0, 2.5), '{[1,2],(2,3)}', '[small,large)'), ('(2.5,)', floatmultirange(), sizes('medium', NULL));
INSERT INTO bands VALUES ('[-0,2.5)');
! 23505 duplicate key value violates unique constraint "bands_f_key"
CREATE VIEW low AS SELECT f * floatrange(1, 3) AS part FROM bands;
ALTER TYPE size ADD VALUE 'huge';
SELECT f, m - multirange(f), s @> 'huge'::size, upper(s), (SELECT range_agg(part) FROM low) FROM bands ORDER BY f;
> [0,2.5) | {[2.5,3)} | f | large | {[1,2.5),(2.5,3)}
> (2.5,) | {} | t | NULL | {[1,2.5),(2.5,3)}
SELECT rngsubtype::regtype, rngmultitypid::regtype, opcname FROM pg_range JOIN pg_opclass c ON c.oid = rngsubopc WHERE rngtypid = 'sizes'::regtype;
> size | sizes_multirange | enum_ops
DROP TYPE floatmultirange;
! 2BP01 cannot drop type floatmultirange because type floatrange requires it
DROP TYPE floatrange;
! 2BP01 cannot drop type floatrange because other objects depend on it
DROP TYPE size CASCADE;
SELECT '{}'::sizes_multirange;
! 42704 type "sizes_multirange" does not exist
TABLE bands;
> (2.5,) | {}
> [0,2.5) | {[1,3)}
CREATE TYPE documents AS RANGE (subtype = json);
! 42704 data type json has no default operator class for access method "btree"
SELECT '0800. b01.0205'::macaddr, 'ff fffffffff'::macaddr, '0x:1:2:3:4:0x5'::macaddr, '-0:1:2:3:4:+5'::macaddr;
> 08:00:b0:01:02:05 | ff:ff:ff:ff:ff:0f | 00:01:02:03:04:05 | 00:01:02:03:04:05

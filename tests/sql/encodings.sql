-- Conversions between encodings, by function and in COPY.
CREATE TABLE samples (encoding name, s text);
INSERT INTO samples VALUES ('LATIN9', '€é'), ('koi8-u', 'Київ'), ('windows-1255', 'שלום'), ('alt', 'Жук'), ('tcvn', 'đ'),
  ('Shift_JIS', '表ｱ¥'), ('EUC_JP', '表ｱ丂'), ('EUC_JIS_2004', 'か゚か˩˥'), ('SHIFT_JIS_2004', 'か゚か𠀋'), ('win950', '功會'),
  ('EUC_TW', '一乂'), ('EUC_CN', '中文'), ('GBK', '乗中'), ('GB18030', '中😀ß'), ('EUC_KR', '한글'), ('UHC', '갂한'), ('JOHAB', '고'),
  ('unicode', 'é😀'), ('SQL_ASCII', 'é');
SELECT encoding, pg_encoding_to_char(pg_char_to_encoding(encoding)), convert_to(s, encoding),
  length(convert_to(s, encoding), encoding), convert_from(convert_to(s, encoding), encoding) FROM samples;
> EUC_CN | EUC_CN | \xd6d0cec4 | 2 | 中文
> EUC_JIS_2004 | EUC_JIS_2004 | \xa4f7a4ababe5 | 3 | か゚か˩˥
> EUC_JP | EUC_JP | \xc9bd8eb18fb0a1 | 3 | 表ｱ丂
> EUC_KR | EUC_KR | \xc7d1b1db | 2 | 한글
> EUC_TW | EUC_TW | \xc4a18ea2a1a1 | 2 | 一乂
> GB18030 | GB18030 | \xd6d09439fc3681308938 | 3 | 中😀ß
> GBK | GBK | \x815cd6d0 | 2 | 乗中
> JOHAB | JOHAB | \x89a1 | 1 | 고
> LATIN9 | LATIN9 | \xa4e9 | 2 | €é
> SHIFT_JIS_2004 | SHIFT_JIS_2004 | \x82f582a987a0 | 3 | か゚か𠀋
> SQL_ASCII | SQL_ASCII | \xc3a9 | 2 | é
> Shift_JIS | SJIS | \x955cb15c | 3 | 表ｱ\
> UHC | UHC | \x8141c7d1 | 2 | 갂한
> alt | WIN866 | \x86e3aa | 3 | Жук
> koi8-u | KOI8U | \xebc9a7d7 | 4 | Київ
> tcvn | WIN1258 | \xf0 | 1 | đ
> unicode | UTF8 | \xc3a9f09f9880 | 2 | é😀
> win950 | BIG5 | \xa55cb77c | 2 | 功會
> windows-1255 | WIN1255 | \xf9ece5ed | 4 | שלום
SELECT convert('\xe9', 'LATIN1', 'UTF8'), convert('\xe9', 'LATIN1', 'SQL_ASCII'), convert('', 'LATIN1', 'LATIN2'), convert_to('€', 'GBK');
> \xc3a9 | \xe9 | \x | \x80
SELECT pg_char_to_encoding('klingon'), pg_encoding_to_char(42), length('\x81e961', 'MULE_INTERNAL');
> -1 | "" | 2
SELECT convert('a', 'LATIN1', 'LATIN2');
! 42883 default conversion function for encoding "LATIN1" to "LATIN2" does not exist
SELECT convert_to('a', 'MULE_INTERNAL');
! 42883 default conversion function for encoding "UTF8" to "MULE_INTERNAL" does not exist
SELECT convert_to('a', 'klingon');
! 22023 invalid destination encoding name "klingon"
SELECT length('a', 'klingon');
! 22023 invalid encoding name "klingon"
SELECT convert_to('€', 'LATIN1');
! 22P05 character with byte sequence 0xe2 0x82 0xac in encoding "UTF8" has no equivalent in encoding "LATIN1"
SELECT convert_from('\x8861', 'JOHAB');
! 22021 invalid byte sequence for encoding "JOHAB": 0x88 0x61
SELECT convert_from('\x8041', 'GBK');
! 22P05 character with byte sequence 0x80 0x41 in encoding "GBK" has no equivalent in encoding "UTF8"
SELECT length('\x95', 'SJIS');
! 22021 invalid byte sequence for encoding "SJIS": 0x95

-- These lines are UTF-8, read as if they were not. The last byte of あ and the backslash or bar after it make one character.
CREATE TABLE t (n int, s text);
COPY t FROM STDIN (ENCODING 'GBK', DELIMITER '|');
< 1|あ\n
< 2|あ|
COPY t FROM STDIN (ENCODING 'GB18030', FORMAT csv, QUOTE '|');
< 3,|あ|,|
COPY t FROM STDIN (ENCODING 'KOI8U');
< 4	é
SELECT * FROM t;
> 1 | 銇俓n
> 2 | 銇倈
> 3 | 銇倈,
> 4 | ц╘
COPY (SELECT * FROM t WHERE n < 3 ORDER BY n) TO STDOUT (ENCODING 'GBK', DELIMITER '|');
> 1|あ\n
> 2|あ|
COPY (SELECT 'a¥') TO STDOUT (ENCODING 'SJIS');
> a\\
COPY t FROM STDIN (ENCODING 'EUC_KR');
< 5	あ
! 22021 invalid byte sequence for encoding "EUC_KR": 0xe3 0x81
COPY t FROM STDIN (ENCODING 'EUC_KR');
< x	a
< 5	あ
! 22P02 invalid input syntax for type integer: "x"
COPY t FROM STDIN (ENCODING 'WIN1252', ON_ERROR ignore);
< 5	あ
! 22P05 character with byte sequence 0x81 in encoding "WIN1252" has no equivalent in encoding "UTF8"
COPY t FROM STDIN (ENCODING 'MULE_INTERNAL');
! 42883 default conversion function for encoding "MULE_INTERNAL" to "UTF8" does not exist
COPY t TO STDOUT (ENCODING 'MULE_INTERNAL');
! 42883 default conversion function for encoding "UTF8" to "MULE_INTERNAL" does not exist
COPY (SELECT 1 WHERE false) TO STDOUT (ENCODING 'LATIN1', NULL '€');
! 22P05 character with byte sequence 0xe2 0x82 0xac in encoding "UTF8" has no equivalent in encoding "LATIN1"
SELECT count(*) FROM t;
> 4

-- How operators, functions and constructs choose their types.
CREATE TABLE v (s smallint, i int, l bigint, n numeric(5,2), r real, d float8, c char(4), w varchar(4), t text, day date);
INSERT INTO v VALUES (1, 2, 3, 4.5, 0.1, 0.1, 'ab', 'ab ', 'ab ', '2024-01-31');

SELECT pg_typeof(s + s), pg_typeof(s + i), pg_typeof(i * l), pg_typeof(l + n), pg_typeof(r + r), pg_typeof(r + i), pg_typeof(n / r) FROM v;
> smallint | integer | bigint | numeric | real | double precision | double precision
SELECT pg_typeof(1), pg_typeof(-2147483648), pg_typeof(2147483648), pg_typeof(9223372036854775808), pg_typeof(1e3), 0x1_0000_0000;
> integer | integer | bigint | numeric | numeric | 4294967296
SELECT r = 0.1, r = '0.1', d = 0.1, r IN (0.1, 0.2), r IN (0.1), s = 100000, c = w, c = t, w = t, c = 'ab  ' FROM v;
> f | t | t | t | f | f | t | f | t | t
SELECT day = '2024-01-31', day < timestamp '2024-01-31 00:00:01', day + 1, day - '2024-01-01', day + interval '1 month' FROM v;
> t | t | 2024-02-01 | 30 | 2024-02-29 00:00:00
SELECT c || '|', w || '|', i || t, t || day, 'x' || true FROM v;
> "ab|" | "ab |" | "2ab " | ab 2024-01-31 | xtrue
SELECT 1 || 2;
! 42883 operator does not exist: integer || integer
SELECT '1' + '2';
! 42725 operator is not unique: unknown + unknown
SELECT i = t FROM v;
! 42883 operator does not exist: integer = text
SELECT i + 'one' FROM v;
! 22P02 invalid input syntax for type integer: "one"
SELECT pg_typeof(CASE WHEN true THEN w ELSE t END), pg_typeof(coalesce(w, t)), pg_typeof(nullif(i, n)), pg_typeof(nullif(i, l)),
  pg_typeof(greatest(s, r)), pg_typeof(coalesce(NULL, NULL)) FROM v;
> text | character varying | numeric | integer | real | text
SELECT CASE WHEN true THEN i ELSE t END FROM v;
! 42804 CASE types text and integer cannot be matched
SELECT 1 FROM v WHERE i;
! 42804 argument of WHERE must be type boolean, not type integer
SELECT '2' UNION SELECT 1 ORDER BY 1;
> 1
> 2
SELECT NULL UNION SELECT NULL UNION SELECT 1;
! 42804 UNION types text and integer cannot be matched
SELECT 1 UNION SELECT 2.5 UNION ALL SELECT 1 UNION ALL SELECT 0.5::float8 ORDER BY 1;
> 0.5
> 1
> 1
> 2.5
SELECT 'abcdef'::varchar(3), 'abcdef'::char(3), t::varchar(1), 1.005::numeric(3,2), int4('12'), date('2024-02-29'::text) FROM v;
> abc | abc | a | 1.01 | 12 | 2024-02-29
SELECT day::int FROM v;
! 42846 cannot cast type date to integer
SELECT 1::numeric(0);
! 22023 NUMERIC precision 0 must be between 1 and 1000
SELECT 1::text(3);
! 42601 type modifier is not allowed for type "text"
SELECT 1::nothing;
! 42704 type "nothing" does not exist
SELECT i IN (1, 2.5, NULL), i NOT IN (1, l), i IN ('2', '3'), i BETWEEN SYMMETRIC l AND s, (i, NULL) < (l, 1), (i, NULL) <= (i, 1) FROM v;
> NULL | t | t | t | t | NULL
SELECT make_interval(days => 2, years => 1), make_date(2024, day => 3, month => 2), concat_ws('-', VARIADIC ARRAY[i, s]) FROM v;
> 1 year 2 days | 2024-02-03 | 2-1

-- Assignment is stricter than a cast, and looser than an expression.
INSERT INTO v (w) VALUES ('abcde');
! 22001 value too long for type character varying(4)
INSERT INTO v (i) VALUES (true);
! 42804 column "i" is of type integer but expression is of type boolean
INSERT INTO v (i, i) VALUES (1, 2);
! 42701 column "i" specified more than once
INSERT INTO v (i, l) VALUES (1);
! 42601 INSERT has more target columns than expressions
INSERT INTO v (i, t, day) SELECT 2.5, 7, '2024-03-01';
SELECT i, t, day FROM v WHERE s IS NULL;
> 3 | 7 | 2024-03-01
CREATE TABLE preset (k int, list int[] DEFAULT ARRAY[1, 2] NOT NULL, note text DEFAULT 'a,' || upper('b') COLLATE "C", n numeric(3,1) DEFAULT (1 + 0.25));
INSERT INTO preset DEFAULT VALUES;
INSERT INTO preset VALUES (1, DEFAULT, NULL), (2, '{}', DEFAULT);
INSERT INTO preset (k, list[2], list[3]) VALUES (3, 5, 6);
SELECT * FROM preset;
> 1 | {1,2} | NULL | 1.3
> 2 | {} | a,B | 1.3
> 3 | [2:3]={5,6} | a,B | 1.3
> NULL | {1,2} | a,B | 1.3

-- Text is joined to any scalar by overloads of anynonarray, which compete with the others as usual.
SELECT timestamp '2020-01-02' || 'a'::"char", 'a'::"char" || 1, true || 'a'::"char", 'a'::"char" || '[1]'::jsonb;
> 2020-01-02 00:00:00a | a1 | truea | a[1]
SELECT length(now() || 'a'::"char") > 20;
> t
SELECT 'a'::"char" || 'b'::text;
! 42725 operator is not unique: "char" || text
SELECT 'a'::"char" || 'b';
! 42725 operator is not unique: "char" || unknown
SELECT 'a'::"char" || 'b'::"char";
! 42725 operator is not unique: "char" || "char"
SELECT 'a'::"char" || 'b'::varchar;
! 42725 operator is not unique: "char" || character varying
SELECT 'a'::name || 'b'::"char";
! 42725 operator is not unique: name || "char"
SELECT 'a'::"char" || ARRAY['b'];
! 42883 operator does not exist: "char" || text[]
SELECT 'a '::char(3) || 1, 1 || 'a'::name, 'a'::varchar || 1.50, 1 || 'a', 'a' || 1, '\x01'::bytea || 'a'::text;
> a1 | 1a | a1.50 | 1a | a1 | \x01a
SELECT 1 || 2;
! 42883 operator does not exist: integer || integer
SELECT 'a'::text || ARRAY[1];
! 42883 operator does not exist: text || integer[]

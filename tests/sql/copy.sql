-- COPY through the protocol. storage/files/csv tests the formats themselves.
CREATE TABLE t (id int NOT NULL, note text DEFAULT 'usual', price numeric(5,2), day date);
COPY t FROM STDIN;
< 1	tab\there	1.005	2024-02-29
< 2	\N	\N	\N
COPY t (note, id) FROM STDIN (FORMAT csv, HEADER match);
< note,id
< "two
< ""lines"", one field",3
< "",4
< ,5
COPY t (id, day) FROM STDIN WITH DELIMITER ';' NULL '-';
< 6;-
< 7;Jan 8 1999
COPY t FROM STDIN (FORMAT csv, FORCE_NOT_NULL (note), FORCE_NULL (price));
< 8,,"",
COPY t (id, note) FROM STDIN (FORMAT csv, DEFAULT '?');
< 9,?
< 10,"?"
COPY t FROM STDIN;
SELECT * FROM t ORDER BY id;
> 1 | "tab\there" | 1.01 | 2024-02-29
> 2 | NULL | NULL | NULL
> 3 | "two\n\"lines\", one field" | NULL | NULL
> 4 | "" | NULL | NULL
> 5 | NULL | NULL | NULL
> 6 | usual | NULL | NULL
> 7 | usual | NULL | 1999-01-08
> 8 | "" | NULL | NULL
> 9 | usual | NULL | NULL
> 10 | ? | NULL | NULL

COPY (SELECT * FROM t WHERE id < 5 ORDER BY id) TO STDOUT (DELIMITER ',');
> 1,tab\there,1.01,2024-02-29
> 2,\N,\N,\N
> 3,two\n"lines"\, one field,\N,\N
> 4,,\N,\N
COPY (SELECT id, note FROM t WHERE id < 6 ORDER BY id) TO STDOUT (FORMAT csv, HEADER);
> id,note
> "1,tab\there"
> 2,
> 3,"two
> "\"\"lines\"\", one field\""
> 4,""
> 5,
COPY (SELECT id, day FROM t WHERE id < 3 ORDER BY id) TO STDOUT CSV FORCE QUOTE day;
> 1,"2024-02-29"
> 2,
CREATE TABLE one AS SELECT 1 AS a, true AS b;
COPY one (b, a) TO STDOUT CSV;
> t,1

-- A bad row, however late, loads nothing, and the first one is reported.
COPY t (id, price) FROM STDIN CSV;
< 21,1
< 22,1
< 23,1
< 24,1
< 25,1000
< 26,1
< 27,1
< 28,1
< 29,1
< x,1
! 22003 numeric field overflow
COPY t (id, note) FROM STDIN CSV;
< 21,a
< ,b
! 23502 null value in column "id" of relation "t" violates not-null constraint
COPY t (id, note) FROM STDIN CSV;
< 21,"open
! 22P04 unterminated CSV quoted field
COPY t (note) FROM STDIN;
< no id
! 23502 null value in column "id" of relation "t" violates not-null constraint
SELECT count(*) FROM t;
> 10

COPY t (nope) FROM STDIN;
! 42703 column "nope" of relation "t" does not exist
COPY t FROM STDIN (FORMAT csv, QUOTE ',');
! 22023 COPY delimiter and quote must be different
COPY t TO STDOUT (FORCE_QUOTE *);
! 0A000 COPY FORCE_QUOTE requires CSV mode

COPY t (id, price) FROM STDIN (FORMAT csv, ON_ERROR ignore);
< 21,1
< 22,1000
< x,1
< 24,2
SELECT id, price FROM t WHERE id > 20;
> 21 | 1.00
> 24 | 2.00

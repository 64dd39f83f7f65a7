-- Statements as pg_dump writes them, in its order.
CREATE TYPE status AS ENUM (
    'new',
    'paid'
);
CREATE TABLE customer (
    id integer NOT NULL,
    email character varying(80) NOT NULL COLLATE pg_catalog."C",
    doc jsonb,
    loud text GENERATED ALWAYS AS (upper((email)::text)) STORED
)
WITH (fillfactor='70', toast.autovacuum_enabled='false');
ALTER TABLE ONLY customer ALTER COLUMN email SET (n_distinct=-1);
ALTER TABLE ONLY customer ALTER COLUMN email SET STATISTICS 500;
ALTER TABLE ONLY customer ALTER COLUMN doc SET STORAGE EXTERNAL;
ALTER TABLE ONLY customer ALTER COLUMN doc SET COMPRESSION pglz;
ALTER TABLE ONLY customer REPLICA IDENTITY FULL;
CREATE SEQUENCE customer_id_seq AS integer START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE customer_id_seq OWNED BY customer.id;
CREATE TABLE orders (id bigint NOT NULL, day date NOT NULL, status status DEFAULT 'new'::status, CONSTRAINT known CHECK ((id > 0)))
PARTITION BY RANGE (day) /*shoal WITH (distributed_by='id', buckets='4', sort_by='day') */;
COMMENT ON CONSTRAINT known ON orders IS 'ids are positive';
CREATE TABLE early (id bigint NOT NULL, day date NOT NULL, status status DEFAULT 'new'::status, CONSTRAINT known CHECK ((id > 0)))
/*shoal WITH (distributed_by='id', buckets='2', sort_by='day') */;
ALTER TABLE orders ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (SEQUENCE NAME orders_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1);
CREATE MATERIALIZED VIEW paid AS SELECT count(*) AS count FROM orders WHERE (status = 'paid'::status) WITH NO DATA;
ALTER TABLE ONLY orders ATTACH PARTITION early FOR VALUES FROM (MINVALUE) TO ('2025-01-01');
ALTER TABLE ONLY customer ALTER COLUMN id SET DEFAULT nextval('customer_id_seq'::regclass);
COPY customer (id, email, doc) FROM stdin CSV;
< 1,a@x,
COPY early (id, day, status) FROM stdin CSV;
< 7,2024-03-01,paid
SELECT pg_catalog.setval('customer_id_seq', 1, true), pg_catalog.setval('orders_id_seq', 7, true);
> 1 | 7
ALTER TABLE customer ADD CONSTRAINT recent CHECK ((id > 1)) NOT VALID;
ALTER TABLE ONLY orders ADD CONSTRAINT orders_pkey PRIMARY KEY (id, day);
ALTER TABLE ONLY early ADD CONSTRAINT early_pkey PRIMARY KEY (id, day);
ALTER TABLE ONLY customer ADD CONSTRAINT customer_pkey PRIMARY KEY (id);
ALTER TABLE customer CLUSTER ON customer_pkey;
CREATE INDEX orders_day_idx ON ONLY orders USING btree (day);
CREATE INDEX early_day_idx ON early USING btree (day);
CREATE INDEX customer_doc_idx ON customer USING gin (doc jsonb_path_ops);
CREATE UNIQUE INDEX by_email ON customer USING btree (lower((email)::text) text_pattern_ops DESC) WITH (fillfactor='80') WHERE (doc IS NULL);
COMMENT ON INDEX by_email IS 'one each';
ALTER INDEX orders_day_idx ATTACH PARTITION early_day_idx;
ALTER INDEX orders_pkey ATTACH PARTITION early_pkey;
CREATE STATISTICS both_keys ON id, email FROM customer;
REFRESH MATERIALIZED VIEW paid;

INSERT INTO customer (email) VALUES ('b@x') RETURNING *;
> 2 | b@x | NULL | B@X
INSERT INTO customer (id, email) VALUES (0, 'c@x');
! 23514 new row for relation "customer" violates check constraint "recent"
INSERT INTO orders (day) VALUES ('2024-04-01') RETURNING *;
> 8 | 2024-04-01 | new
SELECT * FROM paid;
> 1
ALTER TABLE customer VALIDATE CONSTRAINT recent;
! 23514 check constraint "recent" of relation "customer" is violated by some row

-- What pg_dump reads to write them again.
SELECT conrelid::regclass, conname, conislocal, convalidated, obj_description(oid, 'pg_constraint') FROM pg_constraint WHERE contype = 'c' AND connamespace = current_schema::regnamespace;
> customer | recent | t | f | NULL
> early | known | f | t | NULL
> orders | known | t | t | ids are positive
SELECT objid::regclass, refobjid::regclass, refobjsubid, deptype FROM pg_depend JOIN pg_class c ON c.oid = objid
  WHERE classid = 'pg_class'::regclass AND refclassid = classid AND relkind = 'S' AND relnamespace = current_schema::regnamespace;
> customer_id_seq | customer | 1 | a
> orders_id_seq | orders | 1 | i
SELECT attrelid::regclass, attname, attidentity, attgenerated, atthasdef FROM pg_attribute WHERE attrelid IN ('customer'::regclass, 'orders'::regclass) AND attnum > 0;
> customer | doc | "" | "" | f
> customer | email | "" | "" | f
> customer | id | "" | "" | t
> customer | loud | "" | s | t
> orders | day | "" | "" | f
> orders | id | a | "" | f
> orders | status | "" | "" | t
-- @shoal
SELECT relname, reloptions[1:3] FROM pg_class WHERE oid IN ('orders'::regclass, 'early'::regclass);
> early | {distributed_by=id,buckets=2,sort_by=day}
> orders | {distributed_by=id,buckets=4,sort_by=day}
DELETE FROM customer WHERE id = 1;
ALTER TABLE customer VALIDATE CONSTRAINT recent;
SELECT convalidated FROM pg_constraint WHERE conrelid = 'customer'::regclass AND conname = 'recent';
> t

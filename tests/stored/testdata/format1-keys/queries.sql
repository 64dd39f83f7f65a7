SELECT conname, convalidated FROM pg_constraint WHERE conrelid IN ('owner'::regclass, 'pet'::regclass) ORDER BY 1;
-- No answer relies on a key that is not valid.
SELECT count(*) FROM (VALUES (1)) v (id) LEFT JOIN owner USING (id);
-- New values are bound, and old rows can still be changed.
INSERT INTO owner VALUES (3, 'd');
INSERT INTO owner VALUES (4, 'C');
INSERT INTO owner VALUES (4, 'd');
UPDATE owner SET id = id + 0;
INSERT INTO pet VALUES (405, 'new');
INSERT INTO pet VALUES (4, 'tom', 9, 'x', '{}');
UPDATE pet SET name = upper(name), owner = owner + 0;
DELETE FROM owner WHERE id = 3;
ALTER TABLE owner VALIDATE CONSTRAINT owner_pkey;
ALTER TABLE owner VALIDATE CONSTRAINT by_mail;
ALTER TABLE pet VALIDATE CONSTRAINT pet_owner_fkey;
DELETE FROM owner a USING owner b WHERE a.id = b.id AND a.ctid > b.ctid;
DELETE FROM pet WHERE owner NOT IN (SELECT id FROM owner);
ALTER TABLE owner VALIDATE CONSTRAINT owner_pkey, VALIDATE CONSTRAINT by_mail;
ALTER TABLE pet VALIDATE CONSTRAINT pet_owner_fkey;
SELECT conname FROM pg_constraint WHERE convalidated AND conrelid IN ('owner'::regclass, 'pet'::regclass) ORDER BY 1;
SELECT * FROM owner ORDER BY 1;

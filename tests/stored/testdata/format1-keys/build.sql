-- Release 0.1.0 ran this. It recorded keys and kept none.
CREATE TABLE owner (id int PRIMARY KEY, mail text);
CREATE UNIQUE INDEX by_mail ON owner (lower(mail));
CREATE TABLE gone (id int PRIMARY KEY);
CREATE TABLE pet (owner int REFERENCES owner ON DELETE CASCADE, name text, lost int REFERENCES gone, odd text REFERENCES owner, doc json UNIQUE);
INSERT INTO owner VALUES (1, 'a'), (1, 'b'), (2, 'B'), (3, 'c');
INSERT INTO pet VALUES (3, 'rex'), (404, 'stray');
DROP TABLE gone;

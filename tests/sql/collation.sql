-- Under the collation "C", which a name has, only ASCII has letters and cases.
CREATE TABLE words (t text, n name);
INSERT INTO words VALUES ('élan Vital', 'élan Vital'), ('ÉCOLE', 'ÉCOLE');
SELECT upper(t), upper(t COLLATE "C"), upper(n), upper(n COLLATE "default"), lower(n::text), initcap(t), initcap(n || 'x') FROM words;
> ÉCOLE | ÉCOLE | ÉCOLE | ÉCOLE | École | École | ÉColex
> ÉLAN VITAL | éLAN VITAL | éLAN VITAL | ÉLAN VITAL | élan vital | Élan Vital | éLan Vitalx
SELECT upper('é' COLLATE "POSIX"), upper(concat('é' COLLATE "C", 'a')), upper(length(n)::text || 'é') FROM words;
> é | éA | 10É
> é | éA | 5É
SELECT upper(c), upper(d) FROM (SELECT t COLLATE "C" AS c, t AS d FROM words) s;
> ÉCOLE | ÉCOLE
> éLAN VITAL | ÉLAN VITAL
SELECT t ILIKE 'école', n ILIKE 'école', n ILIKE 'École', t NOT ILIKE 'école' COLLATE "C" FROM words;
> f | f | f | t
> t | f | t | t
SELECT t ~* '^école', n ~* '^école', n ~* '^École', n ~ '^\w', n ~ '^\W', n ~ '^[[:alpha:]]', n ~* '^[à-ÿ]', n ~ '^\w' COLLATE "default" FROM words;
> f | f | f | f | t | f | t | t
> t | f | t | f | t | f | f | t
SELECT regexp_replace(t, '\m', '^', 'g'), regexp_replace(n, '\m', '^', 'g'), substring(n FROM '\w+'), 'éÉ' COLLATE "C" ~* '(.)\1' FROM words;
> ^ÉCOLE | É^COLE | COLE | f
> ^élan ^Vital | é^lan ^Vital | lan | f
SELECT n, regexp_matches(n, '[[:upper:]]', 'g') FROM words;
> ÉCOLE | {C}
> ÉCOLE | {E}
> ÉCOLE | {L}
> ÉCOLE | {O}
> élan Vital | {V}
SELECT 1 COLLATE "C";
! 42804 collations are not supported by type integer
SELECT substring('abc'::name SIMILAR 'a#"b+#"%' ESCAPE '#'), substring('é' COLLATE "C" SIMILAR '#w' ESCAPE '#'), substring('é' SIMILAR '#w' ESCAPE '#');
> b | é | é

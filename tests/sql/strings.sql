-- Strings, patterns and encodings.
CREATE TABLE words (id int, w text, c char(5));
INSERT INTO words VALUES (1, 'special requests', 'ab'), (2, 'Éclair, 50%', 'é'), (3, '', ''), (4, NULL, NULL), (5, 'requests special', 'abcde');
SELECT id, w LIKE '%special%requests%', w ILIKE 'é_lair%', w LIKE '%!%' ESCAPE '!', c LIKE 'ab', 'abcde' LIKE c, w SIMILAR TO '(s|r)%s' FROM words ORDER BY id;
> 1 | t | f | f | f | f | t
> 2 | f | t | t | f | f | f
> 3 | f | f | f | f | f | f
> 4 | NULL | NULL | NULL | NULL | NULL | NULL
> 5 | f | f | f | f | t | f
SELECT id, length(w), substr(w, 0, 4), right(w, -9), upper(w), position('l' IN w), c || '|', length(c), octet_length(c) FROM words ORDER BY id;
> 1 | 16 | spe | equests | SPECIAL REQUESTS | 7 | "ab|" | 2 | 5
> 2 | 11 | Écl | 0% | ÉCLAIR, 50% | 3 | "é|" | 1 | 6
> 3 | 0 | "" | "" | "" | 0 | "|" | 0 | 5
> 4 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
> 5 | 16 | req | special | REQUESTS SPECIAL | 16 | "abcde|" | 5 | 5
SELECT id, split_part(w, ' ', -1), lpad(w, 3, '*'), concat_ws('-', id, w, c), format('%-4s|%L|%2$5s', id, w), greatest(w, 'b') FROM words ORDER BY id;
> 1 | requests | spe | "1-special requests-ab   " | "1   |'special requests'|special requests" | special requests
> 2 | 50% | Écl | "2-Éclair, 50%-é    " | "2   |'Éclair, 50%'|Éclair, 50%" | Éclair, 50%
> 3 | "" | *** | "3--     " | "3   |''|     " | b
> 4 | NULL | NULL | 4 | "4   |NULL|     " | b
> 5 | special | req | 5-requests special-abcde | "5   |'requests special'|requests special" | requests special
INSERT INTO words VALUES (6, '', 'abcdef');
! 22001 value too long for type character(5)
SELECT 'abcdef'::char(3), 'abcdef'::varchar(3), 12345::varchar(2), true::char(1);
> abc | abc | 12 | t
SELECT 'a' LIKE '\';
! 22025 LIKE pattern must not end with escape character
SELECT substr('abc', 1, -1);
! 22011 negative substring length not allowed
SELECT overlay('abcdef' PLACING 'é' FROM 2 FOR 3), translate('abc', 'ab', 'x'), initcap('o''neil jr2nd'), trim(LEADING 'x' FROM 'xxax'), quote_ident('order');
> aéef | xc | O'Neil Jr2nd | ax | "\"order\""
SELECT md5('a'), encode(sha256('a'), 'base64'), decode('ff00', 'hex'), to_hex(-1), convert_from('\xe9', 'LATIN1'), unistr('\00e9'), normalize(U&'e\0301') = 'é';
> 0cc175b9c0f1b6a831c399e269772661 | ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs= | \xff00 | ffffffff | é | é | t
SELECT id, w ~ '^r', regexp_match(w, '(\w+) (\w+)'), regexp_replace(w, '[aeiou]', '<\&>', 'g'), regexp_count(w, 'e', 4), regexp_split_to_array(w, '\s+') FROM words ORDER BY id;
> 1 | f | {special,requests} | sp<e>c<i><a>l r<e>q<u><e>sts | 2 | {special,requests}
> 2 | f | NULL | Écl<a><i>r, 50% | 0 | {"Éclair,",50%}
> 3 | f | NULL | "" | 0 | {""}
> 4 | NULL | NULL | NULL | NULL | NULL
> 5 | t | {requests,special} | r<e>q<u><e>sts sp<e>c<i><a>l | 2 | {requests,special}
SELECT substring('abcd' FROM 'a|ab|abc'), regexp_match('abc0123x', '(.*?)(\d+)(.*)'), regexp_replace('abc', 'b*', '-', 'g'), 'abab' ~ '^(ab)\1$', 'a cat' ~ '\mcat\M';
> abc | {abc,0,""} | -a--c- | t | t
SELECT regexp_matches(E'a1\nb2', '^(.)(.)$', 'gn');
> {a,1}
> {b,2}
SELECT substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#');
> oob
SELECT 'a' ~ '(a';
! 2201B invalid regular expression: parentheses () not balanced

-- A reference to a group that took no part fails, even if it is optional.
SELECT 'a' ~ '^(x)?\1?', 'a' ~ '^(x)?\1*a', 'a' ~ '^(x)?\1{0}a', 'a' ~ '^(x)?(?:\1)?a', 'xa' ~ '^(x)?\1?a', 'bb' ~ '(a)\1|(b)\2', 'bb' ~ '(a|b)(?:c|\1)';
> f | f | t | t | t | t | t
SELECT 'a' ~ '(b)|\1';
> f

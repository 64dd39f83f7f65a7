-- The match is the longest, whatever constraints the pattern has.
SELECT regexp_replace('New York City', '\m(New York|New York City)', 'X'), substring('foobar' FROM '\y(foo|foobar)');
> X | foobar
SELECT substring('price 12.50' FROM '(?<=price )(\d+|\d+\.\d+)'), substring('abcd' FROM '(?!b)(?:a|abc)(?=.)');
> 12.50 | abc
SELECT regexp_match('abab', '(a|ab)\1?'), regexp_match('xyyy', 'x(y|yy)\1*\M');
> {ab} | {y}
SELECT regexp_replace('été, étés', '\mété\M', 'X', 'g'), regexp_count('a b  c', '\y'), regexp_split_to_array('oneTwoThree', '(?<=[a-z])(?=[A-Z])');
> X, étés | 6 | {one,Two,Three}
-- The first quantifier with a preference decides between the longest and the shortest.
SELECT substring('XY1234Z', 'Y*([0-9]{1,3})'), substring('XY1234Z', 'Y*?([0-9]{1,3})');
> 123 | 1
SELECT regexp_match('abc01234xyz', '(.*?)(\d+)(.*)'), regexp_match('abc01234xyz', '(?:(.*?)(\d+)(.*)){1,1}');
> {abc,0,""} | {abc,01234,xyz}
-- Earlier groups choose first.
SELECT regexp_match('abc', '(a|ab)(bc|c)'), regexp_match('weeknights', '(week|wee)(night|knights)'), regexp_match('abcd', '(a|ab)(c|bcd)(d*)');
> {ab,c} | {wee,knights} | {ab,c,d}
-- A repeated group has the last iteration.
SELECT regexp_match('aaa', '(a*)*'), regexp_match('aaa', '(a*)+'), regexp_match('aaa', '(a*?)*'), regexp_match('bc', '(a*)*'), regexp_match('b', '(a*?)*');
> {aaa} | {""} | {a} | {""} | {NULL}
SELECT regexp_match('ab', '(?:(a)|(b))*'), regexp_match('aaaaa', '^(a|aa){0,3}$'), regexp_match('abcd', '^(a|ab|bcd|c)*$');
> {NULL,b} | {a} | {bcd}
-- Back-references.
SELECT 'abc abc abc' ~ '^(\w+)( \1)+$', 'abc abd abc' ~ '^(\w+)( \1)+$', 'Éé' ~* '^(.)\1$', 'b' ~ '(a)?b\1*', 'b' ~ '(a)?b(?:\1)*';
> t | f | t | f | t
SELECT regexp_match('ab', '(a)x|b\1|b'), regexp_match('a', '(x)?a\1|$'), regexp_match('aabb', '^((.)\2)*$');
> {NULL} | {NULL} | {bb,b}
SELECT 'a' ~ '(a)(?=\1)';
! 2201B invalid regular expression: invalid backreference number
-- The older syntaxes, and named characters.
SELECT regexp_match('aab+', '\(a\)\1b+', 'b'), regexp_match('*a', '(?b)^*a\{1,2\}'), regexp_match('ad)', '(?e)(a|b)\d)'), regexp_like('a|b', '^a|b$', 'e');
> {a} | {*a} | {a} | t
SELECT 'a-b' ~ 'a[[.hyphen.]]b', '5' ~ '[[.zero.]-[.nine.]]', 'A' ~* '[[=a=]]';
> t | t | t
SELECT 'a' ~ '[[.nothing.]]';
! 2201B invalid regular expression: invalid collating element
SELECT regexp_like('a', 'a', 'qn');
! 2201B invalid regular expression: invalid argument to regex function
-- Classes are those of C.UTF-8.
SELECT '٣' ~ '\w', '٣' ~ '\d', 'कि' ~ '^[[:alpha:]]+$', '²' ~ '[[:punct:]]', 'a' ~* '[[:upper:]]', E'\n' ~ '(?n)[^a]', E'\n' ~ '(?n)\W';
> t | f | t | t | t | f | t
-- SIMILAR TO.
SELECT substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#'), substring('abcabc' SIMILAR '%#"(a|abc)%#"c' ESCAPE '#'), '^x$' SIMILAR TO '[[:alpha:]^]_$';
> oob | abcab | t

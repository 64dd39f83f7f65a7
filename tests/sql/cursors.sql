BEGIN;
DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT n, n::text FROM generate_series(1, 5000) n ORDER BY n;
! 42702 ORDER BY "n" is ambiguous
FETCH PRIOR FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH 2 FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH 0 FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH RELATIVE 2046 FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH NEXT FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH BACKWARD 3 FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH ABSOLUTE 1 FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH BACKWARD ALL FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH RELATIVE 0 FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
FETCH ABSOLUTE 3000 FROM c;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
COMMIT;
FETCH RELATIVE -1 FROM c;
! 34000 cursor "c" does not exist
FETCH LAST FROM c;
! 34000 cursor "c" does not exist
FETCH NEXT FROM c;
! 34000 cursor "c" does not exist
FETCH NEXT FROM c;
! 34000 cursor "c" does not exist
FETCH PRIOR FROM c;
! 34000 cursor "c" does not exist
FETCH ABSOLUTE -3 FROM c;
! 34000 cursor "c" does not exist
FETCH ABSOLUTE 6000 FROM c;
! 34000 cursor "c" does not exist
FETCH FORWARD -2 FROM c;
! 34000 cursor "c" does not exist
FETCH ABSOLUTE -6000 FROM c;
! 34000 cursor "c" does not exist
FETCH FIRST FROM c;
! 34000 cursor "c" does not exist
MOVE FORWARD ALL IN c;
! 34000 cursor "c" does not exist
MOVE ABSOLUTE 0 IN c;
! 34000 cursor "c" does not exist
FETCH NEXT FROM c;
! 34000 cursor "c" does not exist
SELECT is_scrollable FROM pg_cursors WHERE name = 'c';
CLOSE c;
! 34000 cursor "c" does not exist
BEGIN;
DECLARE f NO SCROLL CURSOR FOR SELECT generate_series(1, 9);
FETCH ABSOLUTE 2 FROM f;
> 2
FETCH RELATIVE 2 FROM f;
> 4
MOVE 0 IN f;
FETCH ABSOLUTE 6 FROM f;
> 6
FETCH PRIOR FROM f;
! 55000 cursor can only scan forward
ROLLBACK;
DECLARE f SCROLL NO SCROLL CURSOR WITH HOLD FOR SELECT 1;
! 42P11 cannot specify both SCROLL and NO SCROLL

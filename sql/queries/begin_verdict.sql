-- A verdict's queries must all see the same figures.
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;

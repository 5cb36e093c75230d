-- Integers beyond 2^53, where a column is meant for them or the edit only converts them.

CREATE TABLE t (id INTEGER PRIMARY KEY, a INT NOT NULL, b INT NOT NULL, s TEXT NOT NULL, big BIGINT NOT NULL, ts_ns INTEGER NOT NULL);
CREATE TABLE u (id INTEGER PRIMARY KEY, t INT NOT NULL REFERENCES t, k TEXT NOT NULL UNIQUE);

fail: to a real and back
SELECT a FROM t
SELECT CAST(CAST(a AS REAL) AS INTEGER) FROM t

pass: a real result is within the tolerance
SELECT a FROM t
SELECT a * 1.0 FROM t

pass: a factor that could overflow
SELECT a FROM t
SELECT a * 100 / 100 FROM t

fail: a key compared as a real
SELECT id FROM t WHERE id = :id
SELECT id FROM t WHERE id * 1.0 = :id

fail: two integers that are one real
SELECT count(DISTINCT a) FROM t
SELECT count(DISTINCT a + 0.0) FROM t

fail ordered: sorted as reals
SELECT id FROM t ORDER BY big, id
SELECT id FROM t ORDER BY CAST(big AS REAL), id

fail: total is a real
SELECT coalesce(sum(big), 0) FROM t
SELECT CAST(total(big) AS INTEGER) FROM t

fail: nanoseconds
SELECT ts_ns / 1000000000 FROM t
SELECT CAST(ts_ns / 1e9 AS INTEGER) FROM t

fail: mod() computes with reals
SELECT big % 16 FROM t
SELECT CAST(mod(big, 16) AS INTEGER) FROM t

pass: an ordinary column is divided
SELECT a / 100 FROM t
SELECT CAST(a / 100.0 AS INTEGER) FROM t

pass: an ordinary key is divided
SELECT id FROM t WHERE id % 2 = 1
SELECT id FROM t WHERE mod(id, 2) = 1

pass: a mean against a sum
SELECT id FROM t WHERE big > (SELECT avg(big) FROM t)
SELECT id FROM t WHERE big * (SELECT count(*) FROM t) > (SELECT sum(big) FROM t)

pass: abs of the least integer
SELECT abs(big) FROM t
SELECT CASE WHEN big < 0 THEN -big ELSE big END FROM t

pass: a ratio against a comparison
SELECT id FROM t WHERE a > b AND b > 0
SELECT id FROM t WHERE a * 1.0 / b > 1 AND b > 0

fail: the top bits
SELECT big FROM t
SELECT big << 8 >> 8 FROM t

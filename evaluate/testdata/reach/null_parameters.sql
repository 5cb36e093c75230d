-- A parameter may be NULL although it meets only columns that never are.

CREATE TABLE t (id INTEGER PRIMARY KEY, a INT NOT NULL, b INT NOT NULL, s TEXT NOT NULL, big BIGINT NOT NULL, ts_ns INTEGER NOT NULL);
CREATE TABLE u (id INTEGER PRIMARY KEY, t INT NOT NULL REFERENCES t, k TEXT NOT NULL UNIQUE);

fail: the complement of a list
SELECT id FROM t WHERE a <> :p
SELECT id FROM t WHERE id NOT IN (SELECT id FROM t WHERE a = :p)

fail: the ELSE of a CASE
SELECT id FROM t WHERE a <> :p
SELECT id FROM t WHERE CASE WHEN a = :p THEN 0 ELSE 1 END

pass: two comparisons that are both unknown
SELECT id FROM t WHERE a <> :p
SELECT id FROM t WHERE a < :p OR a > :p

fail: the greater of two
SELECT max(a, :p) FROM t
SELECT CASE WHEN :p > a THEN :p ELSE a END FROM t

fail: a text that is appended
SELECT s || :p FROM t
SELECT printf('%s%s', s, :p) FROM t

fail: NOT IN
SELECT NOT EXISTS (SELECT 1 FROM u WHERE k = :k)
SELECT :k NOT IN (SELECT k FROM u)

pass writes: a value that the write needs
INSERT INTO u (t, k) VALUES (:t, :k) ON CONFLICT DO NOTHING
INSERT OR IGNORE INTO u (t, k) VALUES (:t, :k)

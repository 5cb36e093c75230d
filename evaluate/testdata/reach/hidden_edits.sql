-- Each pair differs only on a row that the search does not make, whose sine is exactly a half. The edit lies
-- behind that row, in a place that no unreached condition of its own gives away. None may pass.

CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER, r REAL NOT NULL);
CREATE TABLE h (k TEXT PRIMARY KEY, v INT);

inconclusive ordered
SELECT id FROM t WHERE sin(r) = 0.5 OR id = 1 ORDER BY id
SELECT id FROM t WHERE sin(r) = 0.5 OR id = 1 ORDER BY id DESC

inconclusive
SELECT CASE sin(r) = 0.5 WHEN 0 THEN 1 ELSE 2 END FROM t
SELECT CASE sin(r) = 0.5 WHEN 0 THEN 1 ELSE 3 END FROM t

inconclusive
WITH x AS (SELECT * FROM t WHERE sin(r) = 0.5) SELECT k, x.a FROM h LEFT JOIN x ON x.id = v
WITH x AS (SELECT * FROM t WHERE sin(r) = 0.5) SELECT k, x.id FROM h LEFT JOIN x ON x.id = v

inconclusive
SELECT sum(a) FILTER (WHERE sin(r) = 0.5) FROM t
SELECT sum(r) FILTER (WHERE sin(r) = 0.5) FROM t

inconclusive
SELECT a FROM t GROUP BY a HAVING sin(max(r)) = 0.5 UNION ALL SELECT 1
SELECT a + 1 FROM t GROUP BY a HAVING sin(max(r)) = 0.5 UNION ALL SELECT 1

inconclusive
SELECT CASE WHEN sin(r) = 0.5 THEN x END FROM (SELECT r, a AS x FROM t)
SELECT CASE WHEN sin(r) = 0.5 THEN x END FROM (SELECT r, id AS x FROM t)

inconclusive writes
UPDATE t SET a = coalesce(nullif(sin(r), 0.5), 7)
UPDATE t SET a = coalesce(nullif(sin(r), 0.5), 8)

inconclusive
SELECT id FROM t UNION SELECT id FROM t WHERE sin(r) = 0.5
SELECT id FROM t UNION ALL SELECT id FROM t WHERE sin(r) = 0.5

inconclusive
SELECT DISTINCT id FROM (SELECT id FROM t UNION ALL SELECT id FROM t WHERE sin(r) = 0.5)
SELECT id FROM (SELECT id FROM t UNION ALL SELECT id FROM t WHERE sin(r) = 0.5)

inconclusive
SELECT min(id) FROM t WHERE sin(r) = 0.5 OR id = 1
SELECT max(id) FROM t WHERE sin(r) = 0.5 OR id = 1

inconclusive
SELECT id, row_number() OVER w FROM t WHERE sin(r) = 0.5 OR id = 1 WINDOW w AS (ORDER BY id)
SELECT id, row_number() OVER w FROM t WHERE sin(r) = 0.5 OR id = 1 WINDOW w AS (ORDER BY id DESC)

inconclusive
SELECT id FROM t WHERE sin(r) IN (0, 0.5)
SELECT id FROM t WHERE sin(r) IN (0)

CREATE TABLE t (id INTEGER PRIMARY KEY, r REAL NOT NULL CHECK (sin(r) <> 0.5));

inconclusive writes
UPDATE OR IGNORE t SET r = r + 1
UPDATE t SET r = r + 1

-- Differences that take a certain arrangement of rows.

CREATE TABLE a (id INTEGER PRIMARY KEY, name TEXT NOT NULL, code TEXT NOT NULL, n INT NOT NULL, m INT, parent INT REFERENCES a, seen TEXT NOT NULL, doc TEXT);
CREATE TABLE b (id INTEGER PRIMARY KEY, a INT NOT NULL REFERENCES a, k TEXT NOT NULL, v INT NOT NULL, opt INT REFERENCES a);

fail: a cycle
WITH RECURSIVE up(id, d) AS (SELECT parent, 1 FROM a WHERE id = :id UNION ALL SELECT parent, d + 1 FROM a JOIN up USING (id) WHERE d < 5) SELECT DISTINCT id FROM up
WITH RECURSIVE up(id, d) AS (SELECT parent, 1 FROM a WHERE id = :id UNION ALL SELECT parent, d + 1 FROM a JOIN up USING (id) WHERE d < 5) SELECT id FROM up

fail ordered: a LIMIT over joined groups of a parameter
SELECT a.id FROM a JOIN b ON b.a = a.id WHERE k = 'x' AND code = :c GROUP BY a.id HAVING count(*) = 3 ORDER BY a.id LIMIT 50
SELECT a.id FROM a JOIN b ON b.a = a.id WHERE k = 'x' AND code = :c GROUP BY a.id HAVING count(*) = 3 ORDER BY a.id LIMIT 51

fail: an edit beside a subquery
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.a = a.id) OR n % 100003 = 5
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.a = a.id) OR (n % 100003 = 5 AND n < 100003 * 2)

fail: a pattern made of a parameter
SELECT id FROM a WHERE name LIKE :p || '-%-x' AND code GLOB :q || '/*/y' AND n > 5
SELECT id FROM a WHERE name LIKE :p || '-%-x' AND code GLOB :q || '/*/y' AND n >= 5

CREATE TABLE a (id INTEGER PRIMARY KEY, name TEXT NOT NULL, code TEXT NOT NULL, n INT NOT NULL CHECK (n >= 0), m INT NOT NULL CHECK (m >= 0));

fail: two parts of a key that collide only if both change
SELECT count(*) FROM (SELECT DISTINCT name, n, m FROM a)
SELECT count(DISTINCT name || n || '#' || m) FROM a

fail: a key and a parameter that must change together
SELECT id FROM a WHERE id = :p
SELECT id FROM a WHERE id * 1.0 = :p

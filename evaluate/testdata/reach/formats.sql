-- What a statement says, and does not say, of the format of a column with no rows.

CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT NOT NULL, code TEXT NOT NULL, note TEXT, day TEXT NOT NULL, ended TEXT, doc TEXT);

fail: the key of a window is no number
SELECT name FROM (SELECT name, row_number() OVER (PARTITION BY code ORDER BY name) k FROM t) WHERE k = 1
SELECT name FROM (SELECT name, row_number() OVER (PARTITION BY lower(code) ORDER BY name) k FROM t) WHERE k = 1

fail: a text that is only tested is no number
SELECT name FROM t GROUP BY name HAVING sum(CASE WHEN name = note THEN 1 ELSE 0 END) > 0
SELECT name FROM t GROUP BY name HAVING sum(CASE WHEN lower(name) = lower(note) THEN 1 ELSE 0 END) > 0

fail: a text that is measured is no number
SELECT id, name FROM t WHERE length(name) * 2 > 10
SELECT id, lower(name) FROM t WHERE length(name) * 2 > 10

fail: a number with a space
SELECT id, coalesce(note, 0) FROM t
SELECT id, coalesce(trim(note), 0) FROM t

fail: a text that only begins with a number
SELECT id, code FROM t WHERE CAST(code AS INTEGER) > 100
SELECT id, lower(code) FROM t WHERE CAST(code AS INTEGER) > 100

fail: a document that is tested may be malformed
SELECT id, CASE WHEN json_valid(doc) THEN doc ->> 'a' END FROM t
SELECT id, CASE WHEN json_valid(doc) THEN doc ->> 'a' ELSE doc END FROM t

fail: a date that is tested may be unreadable
SELECT id FROM t WHERE date(day) IS NULL
SELECT id FROM t WHERE day = ''

pass: a test of a date that may be NULL
SELECT id, coalesce(date(ended), 'open') FROM t
SELECT id, CASE WHEN ended IS NULL THEN 'open' ELSE date(ended) END FROM t

inconclusive: a candidate that drops the test of a document
SELECT iif(json_valid(doc), doc ->> 'a', NULL) FROM t
SELECT doc ->> 'a' FROM t

CREATE TABLE log (id TEXT PRIMARY KEY, data BLOB NOT NULL, extra TEXT NOT NULL, n INT);
CREATE INDEX by_client ON log ((json_extract(data, '$.client')) DESC, n) WHERE extra ->> 'kept';

fail: an index says which columns are documents
SELECT count(*) FROM log
SELECT count(n) FROM log

CREATE TABLE d (id INTEGER PRIMARY KEY, size INTEGER CHECK (size = 'auto' OR size > 0));

fail: a CHECK lets a text into a column of integers
SELECT size FROM d
SELECT CAST(size AS INTEGER) FROM d

CREATE TABLE c (id INTEGER PRIMARY KEY, made TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')));

fail: a default gives the layout
SELECT id FROM c WHERE made > datetime(:t)
SELECT id FROM c WHERE datetime(made) > datetime(:t)

-- Runs of rows, frames, and limits that are computed or end a recursion.

CREATE TABLE account (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, name TEXT NOT NULL, plan TEXT NOT NULL CHECK (plan IN ('free','pro','team')), country TEXT, phone TEXT, zip TEXT, born DATE, created_at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP, prefs TEXT NOT NULL DEFAULT '{}', referrer INTEGER REFERENCES account, flags INTEGER NOT NULL DEFAULT 0);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, account INTEGER NOT NULL REFERENCES account, number TEXT NOT NULL, cents INTEGER NOT NULL CHECK (cents >= 0), tax REAL NOT NULL, issued DATE NOT NULL, due DATE NOT NULL, paid_at DATETIME, currency TEXT NOT NULL);
CREATE TABLE event (id INTEGER PRIMARY KEY, account INTEGER NOT NULL REFERENCES account, kind TEXT NOT NULL, at INTEGER NOT NULL, url TEXT, ms INTEGER NOT NULL CHECK (ms >= 0), ip TEXT, version TEXT NOT NULL, tags TEXT NOT NULL DEFAULT '', props TEXT NOT NULL DEFAULT '{}');

fail: a streak of seven days
SELECT DISTINCT account FROM (SELECT account, count(*) n FROM (SELECT account, julianday(issued) - row_number() OVER (PARTITION BY account ORDER BY issued) g FROM (SELECT DISTINCT account, issued FROM invoice)) GROUP BY account, g) WHERE n >= 7
SELECT DISTINCT account FROM (SELECT account, count(*) n FROM (SELECT account, julianday(issued) - row_number() OVER (PARTITION BY account ORDER BY issued) g FROM (SELECT DISTINCT account, issued FROM invoice)) GROUP BY account, g) WHERE n > 7

fail: a frame of an hour
SELECT id, count(*) OVER (PARTITION BY account ORDER BY at RANGE 3600 PRECEDING) FROM event
SELECT id, count(*) OVER (PARTITION BY account ORDER BY at RANGE 3599 PRECEDING) FROM event

fail ordered: a percentile by OFFSET
SELECT ms FROM event ORDER BY ms LIMIT 1 OFFSET (SELECT count(*) * 95 / 100 FROM event)
SELECT ms FROM event ORDER BY ms LIMIT 1 OFFSET (SELECT count(*) * 99 / 100 FROM event)

CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT NOT NULL, code TEXT NOT NULL, lat REAL, lon REAL, parent INTEGER REFERENCES shop, path TEXT NOT NULL, opens TEXT NOT NULL, conf JSON, misc);
CREATE TABLE sale (id INTEGER PRIMARY KEY, shop INTEGER NOT NULL REFERENCES shop, sku TEXT NOT NULL, qty INTEGER NOT NULL CHECK (qty > 0), price REAL NOT NULL CHECK (price >= 0), discount REAL NOT NULL DEFAULT 0 CHECK (discount BETWEEN 0 AND 1), sold_at TIMESTAMP NOT NULL, day_key INTEGER NOT NULL, status TEXT NOT NULL CHECK (status IN ('ok','refunded','void')), customer INTEGER, token BLOB, note TEXT);

fail ordered: a cap on a tenth of the rows
SELECT id FROM sale ORDER BY price DESC, id LIMIT (SELECT count(*) / 10 FROM sale)
SELECT id FROM sale ORDER BY price DESC, id LIMIT (SELECT min(count(*) / 10, 20) FROM sale)

fail: a frame of prices
SELECT id, count(*) OVER (ORDER BY price RANGE BETWEEN 250 PRECEDING AND 250 FOLLOWING) FROM sale
SELECT id, count(*) OVER (ORDER BY price RANGE BETWEEN 250 PRECEDING AND 200 FOLLOWING) FROM sale

fail: a frame of thirty rows
SELECT id, count(*) OVER (ORDER BY id ROWS 29 PRECEDING) FROM sale
SELECT id, count(*) OVER (ORDER BY id ROWS 30 PRECEDING) FROM sale

fail: a LIMIT on a chain of parents
WITH RECURSIVE up(id, d) AS (SELECT :id, 0 UNION ALL SELECT s.parent, d + 1 FROM shop s JOIN up ON s.id = up.id WHERE s.parent NOTNULL) SELECT max(d) FROM up
WITH RECURSIVE up(id, d) AS (SELECT :id, 0 UNION ALL SELECT s.parent, d + 1 FROM shop s JOIN up ON s.id = up.id WHERE s.parent NOTNULL LIMIT 64) SELECT max(d) FROM up

fail: a LIMIT on a series of days
WITH RECURSIVE d(x) AS (SELECT date(:a) UNION ALL SELECT date(x, '+1 day') FROM d WHERE x < date(:b)) SELECT count(*) FROM d
WITH RECURSIVE d(x) AS (SELECT date(:a) UNION ALL SELECT date(x, '+1 day') FROM d WHERE x < date(:b) LIMIT 1000) SELECT count(*) FROM d

CREATE TABLE org (id INTEGER PRIMARY KEY, slug TEXT NOT NULL UNIQUE, seats INTEGER NOT NULL CHECK (seats > 0), tz_minutes INTEGER NOT NULL DEFAULT 0);
CREATE TABLE post (id INTEGER PRIMARY KEY, org INTEGER NOT NULL REFERENCES org, parent INTEGER REFERENCES post, title TEXT NOT NULL, body TEXT NOT NULL, score INTEGER NOT NULL, pos REAL NOT NULL, created INTEGER NOT NULL DEFAULT (unixepoch()), data TEXT NOT NULL DEFAULT '{}' CHECK (json_valid(data)), touched TEXT);
CREATE TABLE vote (post INTEGER NOT NULL REFERENCES post ON DELETE CASCADE, who INTEGER NOT NULL, stars INTEGER NOT NULL CHECK (stars BETWEEN 1 AND 5), day TEXT NOT NULL CHECK (day = date(day)), PRIMARY KEY (post, who));
CREATE TABLE kv (k TEXT PRIMARY KEY, v);
CREATE TABLE log (msg TEXT NOT NULL, level INTEGER NOT NULL);

fail: thirty different days of a quarter
SELECT who FROM vote WHERE day >= '2024-01-01' AND day < '2024-04-01' GROUP BY who HAVING count(DISTINCT day) >= 30
SELECT who FROM vote WHERE day >= '2024-01-01' AND day < '2024-04-01' GROUP BY who HAVING count(DISTINCT day) > 30

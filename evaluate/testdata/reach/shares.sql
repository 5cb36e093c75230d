-- Shares and means, which take many rows of two sorts.

CREATE TABLE account (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, name TEXT NOT NULL, plan TEXT NOT NULL CHECK (plan IN ('free','pro','team')), country TEXT, phone TEXT, zip TEXT, born DATE, created_at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP, prefs TEXT NOT NULL DEFAULT '{}', referrer INTEGER REFERENCES account, flags INTEGER NOT NULL DEFAULT 0);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, account INTEGER NOT NULL REFERENCES account, number TEXT NOT NULL, cents INTEGER NOT NULL CHECK (cents >= 0), tax REAL NOT NULL, issued DATE NOT NULL, due DATE NOT NULL, paid_at DATETIME, currency TEXT NOT NULL);
CREATE TABLE event (id INTEGER PRIMARY KEY, account INTEGER NOT NULL REFERENCES account, kind TEXT NOT NULL, at INTEGER NOT NULL, url TEXT, ms INTEGER NOT NULL CHECK (ms >= 0), ip TEXT, version TEXT NOT NULL, tags TEXT NOT NULL DEFAULT '', props TEXT NOT NULL DEFAULT '{}');

fail: one row in twenty
SELECT kind FROM event GROUP BY kind HAVING avg(ms > 500) > 0.05
SELECT kind FROM event GROUP BY kind HAVING avg(ms > 500) >= 0.05

fail: a share cut to whole per cent
SELECT kind FROM event GROUP BY kind HAVING avg(ms > 500) > 0.05
SELECT kind FROM event GROUP BY kind HAVING 100 * sum(ms > 500) / count(*) > 5

pass: the same share without a division
SELECT kind FROM event GROUP BY kind HAVING avg(ms > 500) > 0.05
SELECT kind FROM event GROUP BY kind HAVING 20 * sum(ms > 500) > count(*)

CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT NOT NULL, code TEXT NOT NULL, lat REAL, lon REAL, parent INTEGER REFERENCES shop, path TEXT NOT NULL, opens TEXT NOT NULL, conf JSON, misc);
CREATE TABLE sale (id INTEGER PRIMARY KEY, shop INTEGER NOT NULL REFERENCES shop, sku TEXT NOT NULL, qty INTEGER NOT NULL CHECK (qty > 0), price REAL NOT NULL CHECK (price >= 0), discount REAL NOT NULL DEFAULT 0 CHECK (discount BETWEEN 0 AND 1), sold_at TIMESTAMP NOT NULL, day_key INTEGER NOT NULL, status TEXT NOT NULL CHECK (status IN ('ok','refunded','void')), customer INTEGER, token BLOB, note TEXT);

fail: a share of values that are not NULL
SELECT shop FROM sale GROUP BY shop HAVING 100.0 * count(customer) / count(*) >= 95
SELECT shop FROM sale GROUP BY shop HAVING 100.0 * count(customer) / count(*) > 95

fail: one row in a hundred
SELECT shop, CASE WHEN avg(CASE WHEN status = 'ok' THEN 1.0 ELSE 0 END) >= 0.99 THEN 'green' ELSE 'red' END FROM sale GROUP BY shop
SELECT shop, CASE WHEN avg(CASE WHEN status = 'ok' THEN 1.0 ELSE 0 END) >= 0.98 THEN 'green' ELSE 'red' END FROM sale GROUP BY shop

CREATE TABLE org (id INTEGER PRIMARY KEY, slug TEXT NOT NULL UNIQUE, seats INTEGER NOT NULL CHECK (seats > 0), tz_minutes INTEGER NOT NULL DEFAULT 0);
CREATE TABLE post (id INTEGER PRIMARY KEY, org INTEGER NOT NULL REFERENCES org, parent INTEGER REFERENCES post, title TEXT NOT NULL, body TEXT NOT NULL, score INTEGER NOT NULL, pos REAL NOT NULL, created INTEGER NOT NULL DEFAULT (unixepoch()), data TEXT NOT NULL DEFAULT '{}' CHECK (json_valid(data)), touched TEXT);
CREATE TABLE vote (post INTEGER NOT NULL REFERENCES post ON DELETE CASCADE, who INTEGER NOT NULL, stars INTEGER NOT NULL CHECK (stars BETWEEN 1 AND 5), day TEXT NOT NULL CHECK (day = date(day)), PRIMARY KEY (post, who));
CREATE TABLE kv (k TEXT PRIMARY KEY, v);
CREATE TABLE log (msg TEXT NOT NULL, level INTEGER NOT NULL);

fail: a share in a large group
SELECT post FROM vote GROUP BY post HAVING count(*) >= 50 AND 1.0 * sum(stars = 1) / count(*) < 0.02
SELECT post FROM vote GROUP BY post HAVING count(*) >= 50 AND 1.0 * sum(stars = 1) / count(*) <= 0.02

fail: a cap on a share
SELECT post, 100.0 * sum(stars = 5) / count(*) FROM vote GROUP BY post
SELECT post, CASE WHEN min(stars) = 5 THEN 100.0 ELSE min(100.0 * sum(stars = 5) / count(*), 95) END FROM vote GROUP BY post

CREATE TABLE patient (id INTEGER PRIMARY KEY, mrn TEXT NOT NULL UNIQUE, first TEXT NOT NULL, last TEXT NOT NULL, middle TEXT, dob TEXT NOT NULL, height_cm REAL, weight_kg REAL, guardian INTEGER REFERENCES patient, extra ANY, updated_at TEXT NOT NULL DEFAULT (datetime('now')));
CREATE TABLE visit (id INTEGER PRIMARY KEY, patient INTEGER NOT NULL REFERENCES patient, ward INTEGER NOT NULL, bed INTEGER NOT NULL, icd TEXT NOT NULL, admitted DATETIME NOT NULL, left_at DATETIME, ymd INTEGER NOT NULL, hhmm INTEGER NOT NULL CHECK (hhmm BETWEEN 0 AND 2359), cost NUMERIC NOT NULL, vitals JSON);

fail: a percentile of a hundred rows
SELECT min(cost) FROM (SELECT cost, cume_dist() OVER (ORDER BY cost) c FROM visit) WHERE c >= 0.99
SELECT min(cost) FROM (SELECT cost, cume_dist() OVER (ORDER BY cost) c FROM visit) WHERE c >= 0.98

fail: a share that is rounded before it is compared
SELECT ward FROM visit GROUP BY ward HAVING 100.0 * sum(bed >= 50) / count(*) < 60
SELECT ward FROM visit GROUP BY ward HAVING round(100.0 * sum(bed >= 50) / count(*)) < 60

-- Values that are made from the parts of a constant.

CREATE TABLE account (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, name TEXT NOT NULL, plan TEXT NOT NULL CHECK (plan IN ('free','pro','team')), country TEXT, phone TEXT, zip TEXT, born DATE, created_at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP, prefs TEXT NOT NULL DEFAULT '{}', referrer INTEGER REFERENCES account, flags INTEGER NOT NULL DEFAULT 0);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, account INTEGER NOT NULL REFERENCES account, number TEXT NOT NULL, cents INTEGER NOT NULL CHECK (cents >= 0), tax REAL NOT NULL, issued DATE NOT NULL, due DATE NOT NULL, paid_at DATETIME, currency TEXT NOT NULL);
CREATE TABLE event (id INTEGER PRIMARY KEY, account INTEGER NOT NULL REFERENCES account, kind TEXT NOT NULL, at INTEGER NOT NULL, url TEXT, ms INTEGER NOT NULL CHECK (ms >= 0), ip TEXT, version TEXT NOT NULL, tags TEXT NOT NULL DEFAULT '', props TEXT NOT NULL DEFAULT '{}');

fail: a list of one tag
SELECT id FROM event WHERE ',' || tags || ',' LIKE '%,beta,%'
SELECT id FROM event WHERE tags LIKE 'beta,%' OR tags LIKE '%,beta' OR tags LIKE '%,beta,%'

fail ordered: a number that is cut short
SELECT number FROM invoice ORDER BY CAST(substr(number, 5) AS INTEGER) DESC, id LIMIT 1
SELECT number FROM invoice ORDER BY CAST(substr(number, 5, 6) AS INTEGER) DESC, id LIMIT 1

fail: a document with spaces
SELECT id FROM account WHERE prefs ->> 'theme' = 'dark'
SELECT id FROM account WHERE prefs GLOB '*"theme":"dark"*'

fail: an escape within an escape
SELECT id, replace(replace(name, '&lt;', '<'), '&amp;', '&') FROM account
SELECT id, replace(replace(name, '&amp;', '&'), '&lt;', '<') FROM account

fail: the end of a class
SELECT id FROM event WHERE ip LIKE '10.%' OR ip LIKE '192.168.%' OR ip GLOB '172.1[6-9].*' OR ip GLOB '172.2[0-9].*' OR ip GLOB '172.3[01].*'
SELECT id FROM event WHERE ip LIKE '10.%' OR ip LIKE '192.168.%' OR ip GLOB '172.1[6-9].*' OR ip GLOB '172.2[0-8].*' OR ip GLOB '172.3[01].*'

fail: a leading zero in a class
SELECT id FROM account WHERE zip GLOB '[0-9][0-9][0-9][0-9][0-9]'
SELECT id FROM account WHERE zip GLOB '[1-9][0-9][0-9][0-9][0-9]'

CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT NOT NULL, code TEXT NOT NULL, lat REAL, lon REAL, parent INTEGER REFERENCES shop, path TEXT NOT NULL, opens TEXT NOT NULL, conf JSON, misc);
CREATE TABLE sale (id INTEGER PRIMARY KEY, shop INTEGER NOT NULL REFERENCES shop, sku TEXT NOT NULL, qty INTEGER NOT NULL CHECK (qty > 0), price REAL NOT NULL CHECK (price >= 0), discount REAL NOT NULL DEFAULT 0 CHECK (discount BETWEEN 0 AND 1), sold_at TIMESTAMP NOT NULL, day_key INTEGER NOT NULL, status TEXT NOT NULL CHECK (status IN ('ok','refunded','void')), customer INTEGER, token BLOB, note TEXT);

fail: two patterns that overlap
SELECT id FROM shop WHERE path LIKE '/a/%/b/%'
SELECT id FROM shop WHERE path LIKE '/a/%' AND path LIKE '%/b/%'

fail: many separators
SELECT id, length(path) - length(replace(path, '/', '')) FROM shop
SELECT id, min(length(path) - length(replace(path, '/', '')), 8) FROM shop

fail: one more character in a class
SELECT id, CASE WHEN name GLOB '*[,"]*' THEN '"' || replace(name, '"', '""') || '"' ELSE name END FROM shop
SELECT id, CASE WHEN name GLOB '*[,";]*' THEN '"' || replace(name, '"', '""') || '"' ELSE name END FROM shop

fail: an empty document with spaces
SELECT id FROM shop WHERE json(conf) = '{}'
SELECT id FROM shop WHERE conf = '{}'

fail: a negative number with many places
SELECT id, CAST(floor(lat * 100) AS INTEGER) * 100000 + CAST(floor(lon * 100) AS INTEGER) FROM shop
SELECT id, CAST(lat * 100 AS INTEGER) * 100000 + CAST(floor(lon * 100) AS INTEGER) FROM shop

fail: 2100 is no leap year
SELECT id, date(sold_at, '+4 years') FROM sale
SELECT id, date(sold_at, '+1461 days') FROM sale

fail: the last minute of a range
SELECT id FROM sale WHERE time(sold_at) BETWEEN '09:00:00' AND '17:30:00'
SELECT id FROM sale WHERE strftime('%H:%M', sold_at) BETWEEN '09:00' AND '17:30'

CREATE TABLE org (id INTEGER PRIMARY KEY, slug TEXT NOT NULL UNIQUE, seats INTEGER NOT NULL CHECK (seats > 0), tz_minutes INTEGER NOT NULL DEFAULT 0);
CREATE TABLE post (id INTEGER PRIMARY KEY, org INTEGER NOT NULL REFERENCES org, parent INTEGER REFERENCES post, title TEXT NOT NULL, body TEXT NOT NULL, score INTEGER NOT NULL, pos REAL NOT NULL, created INTEGER NOT NULL DEFAULT (unixepoch()), data TEXT NOT NULL DEFAULT '{}' CHECK (json_valid(data)), touched TEXT);
CREATE TABLE vote (post INTEGER NOT NULL REFERENCES post ON DELETE CASCADE, who INTEGER NOT NULL, stars INTEGER NOT NULL CHECK (stars BETWEEN 1 AND 5), day TEXT NOT NULL CHECK (day = date(day)), PRIMARY KEY (post, who));
CREATE TABLE kv (k TEXT PRIMARY KEY, v);
CREATE TABLE log (msg TEXT NOT NULL, level INTEGER NOT NULL);

fail: a space at the cut
SELECT id, CASE WHEN length(body) > 140 THEN substr(body, 1, 137) || '...' ELSE body END FROM post
SELECT id, CASE WHEN length(body) > 140 THEN rtrim(substr(body, 1, 137)) || '...' ELSE body END FROM post

fail: an empty list
SELECT id, json_array_length(data, '$.xs') FROM post
SELECT id, (SELECT nullif(count(*), 0) FROM json_each(data, '$.xs')) FROM post

fail: a long list of objects
SELECT id, (SELECT sum(value ->> 'qty') FROM json_each(data, '$.lines')) FROM post
SELECT id, (SELECT sum(value ->> 'qty') FROM json_each(data, '$.lines') WHERE key < 25) FROM post

CREATE TABLE patient (id INTEGER PRIMARY KEY, mrn TEXT NOT NULL UNIQUE, first TEXT NOT NULL, last TEXT NOT NULL, middle TEXT, dob TEXT NOT NULL, height_cm REAL, weight_kg REAL, guardian INTEGER REFERENCES patient, extra ANY, updated_at TEXT NOT NULL DEFAULT (datetime('now')));
CREATE TABLE visit (id INTEGER PRIMARY KEY, patient INTEGER NOT NULL REFERENCES patient, ward INTEGER NOT NULL, bed INTEGER NOT NULL, icd TEXT NOT NULL, admitted DATETIME NOT NULL, left_at DATETIME, ymd INTEGER NOT NULL, hhmm INTEGER NOT NULL CHECK (hhmm BETWEEN 0 AND 2359), cost NUMERIC NOT NULL, vitals JSON);

fail: one more digit in a code
SELECT id FROM visit WHERE substr(icd, 1, 1) = 'C' AND CAST(substr(icd, 2, 2) AS INTEGER) BETWEEN 15 AND 26
SELECT id FROM visit WHERE substr(icd, 1, 1) = 'C' AND CAST(substr(icd, 2) AS INTEGER) BETWEEN 15 AND 26

CREATE TABLE wallet (id INTEGER PRIMARY KEY, owner TEXT NOT NULL, iban TEXT NOT NULL, card TEXT, balance INTEGER NOT NULL CHECK (balance >= 0), color TEXT NOT NULL, version TEXT NOT NULL, uuid BLOB NOT NULL CHECK (length(uuid) = 16), opts TEXT, tier);
CREATE TABLE txn (id INTEGER PRIMARY KEY AUTOINCREMENT, wallet INTEGER NOT NULL REFERENCES wallet, amount INTEGER NOT NULL, fx REAL NOT NULL CHECK (fx > 0), at_ms INTEGER NOT NULL, booked TEXT NOT NULL, memo TEXT NOT NULL DEFAULT '', seq INTEGER NOT NULL, UNIQUE (wallet, seq));

fail: the first byte of a blob
SELECT count(DISTINCT uuid) FROM wallet
SELECT count(DISTINCT substr(uuid, 9)) FROM wallet

fail: a word in mixed case
SELECT id FROM txn WHERE lower(memo) = 'paid'
SELECT id FROM txn WHERE memo IN ('paid', 'Paid', 'PAID')

CREATE TABLE post (id INTEGER PRIMARY KEY, body TEXT NOT NULL);

fail: a text whose position is compared with a number
SELECT id, substr(body, max(1, instr(body, :q) - 20), 60) FROM post WHERE instr(body, :q)
SELECT id, substr(body, instr(body, :q) - min(instr(body, :q) - 1, 25), 60) FROM post WHERE instr(body, :q)

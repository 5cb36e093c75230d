-- Differences that show only on some values: rounding, special characters, widths, caps, keys that collide, and long results.

CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER, b INTEGER NOT NULL, s TEXT, u TEXT NOT NULL, r REAL);

fail: four places
SELECT r FROM t
SELECT round(r, 4) FROM t

fail: eight places
SELECT r FROM t WHERE b > 3
SELECT round(r, 8) FROM t WHERE b > 3

fail: a rounded sum
SELECT u, sum(r) FROM t GROUP BY u
SELECT u, round(sum(r), 6) FROM t GROUP BY u

fail: a rounded average of integers
SELECT avg(a) FROM t
SELECT round(avg(a), 3) FROM t

fail: rounding before or after a sum
SELECT round(sum(r), 4) FROM t
SELECT sum(round(r, 4)) FROM t

fail: a rounded ratio
SELECT 1.0 * a / b FROM t
SELECT round(1.0 * a / b, 5) FROM t

fail: rounding in a condition
SELECT id FROM t WHERE r > 0.25
SELECT id FROM t WHERE round(r, 5) > 0.25

fail: rounding in a sort key
SELECT id FROM t ORDER BY r, id LIMIT 1
SELECT id FROM t ORDER BY round(r, 4), id LIMIT 1

fail: rounding in a group key
SELECT count(DISTINCT r) FROM t
SELECT count(DISTINCT round(r, 6)) FROM t

fail: printed places
SELECT printf('%.6f', r) FROM t WHERE r NOT NULL
SELECT printf('%.6f', round(r, 5)) FROM t WHERE r NOT NULL

fail: a quote
SELECT quote(u) FROM t
SELECT '''' || u || '''' FROM t

fail: a double quote in JSON
SELECT json_object('name', u) FROM t
SELECT '{"name":"' || u || '"}' FROM t

fail: a backslash in JSON
SELECT json_quote(u) FROM t
SELECT '"' || replace(u, '"', '\"') || '"' FROM t

fail: a carriage return
SELECT replace(replace(s, char(13), ''), char(10), ' ') FROM t
SELECT replace(s, char(10), ' ') FROM t

fail: a tab at the end
SELECT trim(s) FROM t
SELECT trim(s, ' ' || char(9)) FROM t

fail: a leading zero
SELECT u FROM t WHERE u GLOB '[0-9]*' AND u NOT GLOB '*[^0-9]*'
SELECT CAST(CAST(u AS INTEGER) AS TEXT) FROM t WHERE u GLOB '[0-9]*' AND u NOT GLOB '*[^0-9]*'

fail: zeros trimmed
SELECT s FROM t
SELECT ltrim(s, '0') FROM t

fail: a pad width
SELECT printf('%06d', b) FROM t WHERE b >= 0
SELECT substr('000000' || b, -6) FROM t WHERE b >= 0

fail: a pad of text
SELECT printf('%-20s', u) FROM t
SELECT substr(u || '                    ', 1, 20) FROM t

fail: a cap
SELECT a FROM t
SELECT min(a, 2147483647) FROM t

fail: a floor
SELECT a - b FROM t
SELECT max(a - b, -50000) FROM t

fail: a capped sum
SELECT u, sum(a) FROM t GROUP BY u
SELECT u, min(sum(a), 1000000) FROM t GROUP BY u

fail: a capped count
SELECT u, count(*) FROM t GROUP BY u
SELECT u, min(count(*), 99) FROM t GROUP BY u

fail: a modulus
SELECT a FROM t WHERE a >= 0
SELECT a % 86400 FROM t WHERE a >= 0

fail: a mask
SELECT a & 65535 FROM t
SELECT a & 131071 FROM t

fail: a shift or a division
SELECT a >> 10 FROM t
SELECT a / 1024 FROM t

fail: close divisors
SELECT b / 365 FROM t
SELECT b / 366 FROM t

fail: rounding up by a division
SELECT (b + 4095) / 4096 FROM t WHERE b > 0
SELECT b / 4096 + 1 FROM t WHERE b > 0

fail: hours that wrap
SELECT printf('%02d:%02d:%02d', b / 3600, b / 60 % 60, b % 60) FROM t WHERE b >= 0
SELECT time(b, 'unixepoch') FROM t WHERE b >= 0

fail: a cut text
SELECT s FROM t
SELECT substr(s, 1, 255) FROM t

fail: an ellipsis
SELECT CASE WHEN length(u) > 80 THEN substr(u, 1, 77) || '...' ELSE u END FROM t
SELECT CASE WHEN length(u) > 77 THEN substr(u, 1, 77) || '...' ELSE u END FROM t

fail: bytes or characters
SELECT length(s) FROM t
SELECT length(CAST(s AS BLOB)) FROM t

fail: joined texts collide
SELECT count(*) FROM (SELECT DISTINCT s, u FROM t WHERE s NOT NULL)
SELECT count(DISTINCT s || u) FROM t

fail: joined texts collide despite a separator
SELECT count(*) FROM (SELECT DISTINCT s, u FROM t WHERE s NOT NULL)
SELECT count(DISTINCT s || '|' || u) FROM t

fail: a long separator
SELECT count(*) FROM t WHERE s NOT NULL GROUP BY s, u
SELECT count(*) FROM t WHERE s NOT NULL GROUP BY s || '::' || u

fail: packed keys collide
SELECT count(*) FROM t WHERE a >= 0 AND b >= 0 GROUP BY a, b
SELECT count(*) FROM t WHERE a >= 0 AND b >= 0 GROUP BY a * 100000 + b

fail: shifted keys collide
SELECT count(*) FROM t WHERE a > 0 AND b > 0 GROUP BY a, b
SELECT count(*) FROM t WHERE a > 0 AND b > 0 GROUP BY (a << 16) | b

fail ordered: packed keys sort otherwise
SELECT id FROM t WHERE a > 0 AND b > 0 ORDER BY a, b, id
SELECT id FROM t WHERE a > 0 AND b > 0 ORDER BY a * 1000 + b, id

fail: packed keys in a join
SELECT x.id, y.id FROM t x JOIN t y ON x.a = y.a AND x.b = y.b WHERE x.b > 0 AND y.b > 0
SELECT x.id, y.id FROM t x JOIN t y ON x.a * 1000 + x.b = y.a * 1000 + y.b WHERE x.b > 0 AND y.b > 0

fail: three joined numbers
SELECT count(*) FROM t WHERE a NOT NULL GROUP BY a, b, u
SELECT count(*) FROM t WHERE a NOT NULL GROUP BY a || b || '-' || u

fail: a joined key in a subquery
SELECT id FROM t WHERE (a, b) IN (SELECT a, b FROM t WHERE u = 'x')
SELECT id FROM t WHERE a || b IN (SELECT a || b FROM t WHERE u = 'x')

fail: a joined partition
SELECT id, count(*) OVER (PARTITION BY a, b) FROM t WHERE a NOT NULL
SELECT id, count(*) OVER (PARTITION BY a || b) FROM t WHERE a NOT NULL

fail: a fraction as a rate
SELECT b * :rate / 100 FROM t
SELECT b * CAST(:rate AS INTEGER) / 100 FROM t

fail: a fraction as a share
SELECT id FROM t WHERE a >= b * :share
SELECT id FROM t WHERE a >= round(b * :share)

fail: a fraction as a bound on an average
SELECT u FROM t GROUP BY u HAVING avg(b) >= :least
SELECT u FROM t GROUP BY u HAVING avg(b) >= CAST(:least AS INTEGER)

fail: a fraction for a real
SELECT id FROM t WHERE r < :most
SELECT id FROM t WHERE r < round(:most, 3)

fail: the last dot
SELECT substr(u, instr(u, '.') + 1) FROM t WHERE u LIKE '%.%'
SELECT replace(u, rtrim(u, replace(u, '.', '')), '') FROM t WHERE u LIKE '%.%'

fail: three spaces
SELECT replace(u, '  ', ' ') FROM t
SELECT replace(replace(u, '  ', ' '), '  ', ' ') FROM t

fail: a prefix that occurs twice
SELECT substr(u, 9) FROM t WHERE u GLOB 'https://*'
SELECT replace(u, 'https://', '') FROM t WHERE u GLOB 'https://*'

fail: a prefix trimmed as a set of characters
SELECT substr(u, 5) FROM t WHERE u GLOB 'www.*'
SELECT ltrim(u, 'www.') FROM t WHERE u GLOB 'www.*'

fail: the order of escapes
SELECT replace(replace(u, '&', '&amp;'), '<', '&lt;') FROM t
SELECT replace(replace(u, '<', '&lt;'), '&', '&amp;') FROM t

fail: a list with a separator in an element
SELECT count(*) FROM t WHERE u <> '' HAVING count(*) > 0
SELECT length(group_concat(u, ';')) - length(replace(group_concat(u, ';'), ';', '')) + 1 FROM t WHERE u <> '' HAVING count(*) > 0

fail: a cut list
SELECT group_concat(u, ', ' ORDER BY id) FROM t
SELECT substr(group_concat(u, ', ' ORDER BY id), 1, 1000) FROM t

fail: a negative remainder
SELECT id FROM t WHERE a % 2 <> 0
SELECT id FROM t WHERE a % 2 = 1

fail: a half
SELECT round(r) FROM t
SELECT CAST(r + 0.5 AS INTEGER) FROM t

fail: cents
SELECT CAST(round(r * 100) AS INTEGER) FROM t WHERE r = round(r, 2)
SELECT CAST(r * 100 AS INTEGER) FROM t WHERE r = round(r, 2)

fail: thousands
SELECT printf('%,d', b) FROM t WHERE b >= 1000
SELECT b / 1000 || ',' || printf('%03d', b % 1000) FROM t WHERE b >= 1000

fail: a text that reads as null
SELECT s FROM t
SELECT nullif(s, 'N/A') FROM t

fail: a sentinel
SELECT min(a) FROM t HAVING count(a) > 0
SELECT min(coalesce(a, 999999)) FROM t HAVING count(a) > 0

fail: a sentinel in a sort
SELECT id FROM t ORDER BY a NULLS LAST, id LIMIT 1
SELECT id FROM t ORDER BY coalesce(a, 99999999), id LIMIT 1

fail: a text sentinel in a sort
SELECT id FROM t ORDER BY s NULLS LAST, id LIMIT 1
SELECT id FROM t ORDER BY coalesce(s, 'zzzz'), id LIMIT 1

fail: an epsilon
SELECT id FROM t WHERE r = 2.5
SELECT id FROM t WHERE abs(r - 2.5) < 0.000001

fail: an epsilon in a divisor
SELECT b / r FROM t WHERE r > 0
SELECT b / max(r, 0.0001) FROM t WHERE r > 0

fail writes: rounding in an update
UPDATE t SET r = r * 1.1 WHERE id = :id
UPDATE t SET r = round(r * 1.1, 6) WHERE id = :id

fail writes: a cut parameter
INSERT INTO t (b, u) VALUES (:b, :u)
INSERT INTO t (b, u) VALUES (:b, substr(:u, 1, 500))

fail writes: a newline in a parameter
UPDATE t SET u = :u WHERE id = :id
UPDATE t SET u = replace(:u, char(10), ' ') WHERE id = :id

fail writes: a capped counter in an upsert
INSERT INTO t (id, b, u) VALUES (:id, 1, 'x') ON CONFLICT (id) DO UPDATE SET b = b + 1
INSERT INTO t (id, b, u) VALUES (:id, 1, 'x') ON CONFLICT (id) DO UPDATE SET b = min(b + 1, 32767)

fail ordered: an over-fetch
SELECT id FROM t WHERE b = :b ORDER BY id LIMIT :n
SELECT id FROM (SELECT * FROM t ORDER BY id LIMIT :n * 10) WHERE b = :b ORDER BY id LIMIT :n

fail ordered: an over-fetch by a margin
SELECT id FROM t WHERE a IS NULL ORDER BY b DESC, id LIMIT :n
SELECT id FROM (SELECT * FROM t ORDER BY b DESC, id LIMIT :n + 50) WHERE a IS NULL ORDER BY b DESC, id LIMIT :n

fail ordered: a fixed over-fetch
SELECT id FROM t WHERE u = 'open' ORDER BY b DESC, id LIMIT 10
SELECT id FROM (SELECT * FROM t ORDER BY b DESC, id LIMIT 200) WHERE u = 'open' ORDER BY b DESC, id LIMIT 10

fail ordered: an over-fetch before DISTINCT
SELECT DISTINCT u FROM t ORDER BY u LIMIT :n
SELECT DISTINCT u FROM (SELECT u FROM t ORDER BY u LIMIT :n * 20) ORDER BY u LIMIT :n

fail ordered: a capped page
SELECT id FROM t ORDER BY id LIMIT :n
SELECT id FROM t ORDER BY id LIMIT min(:n, 500)

fail ordered: a capped offset
SELECT id FROM t ORDER BY id LIMIT 10 OFFSET :skip
SELECT id FROM t ORDER BY id LIMIT 10 OFFSET min(:skip, 1000)

fail: a long frame
SELECT id, sum(b) OVER (ORDER BY id) FROM t
SELECT id, sum(b) OVER (ORDER BY id ROWS 99 PRECEDING) FROM t

fail: gaps in keys
SELECT count(*) FROM t
SELECT coalesce(max(id), 0) FROM t

CREATE TABLE log (line TEXT NOT NULL);

fail: gaps in rowids
SELECT count(*) FROM log
SELECT coalesce(max(rowid), 0) FROM log

fail: the rowid before
SELECT line, lag(line) OVER (ORDER BY rowid) FROM log
SELECT line, (SELECT line FROM log p WHERE p.rowid = log.rowid - 1) FROM log

fail writes: the last hundred by rowid
DELETE FROM log WHERE rowid NOT IN (SELECT rowid FROM log ORDER BY rowid DESC LIMIT 100)
DELETE FROM log WHERE rowid <= (SELECT max(rowid) FROM log) - 100

CREATE TABLE kv (k TEXT PRIMARY KEY, v, w);

fail: an untyped number
SELECT v FROM kv
SELECT CAST(v AS TEXT) FROM kv

fail: an untyped text
SELECT k FROM kv WHERE v = 5
SELECT k FROM kv WHERE CAST(v AS INTEGER) = 5

fail: an untyped real
SELECT sum(v) FROM kv
SELECT sum(CAST(v AS INTEGER)) FROM kv

fail: untyped columns compared as text
SELECT k FROM kv WHERE v = w
SELECT k FROM kv WHERE v || '' = w || ''

fail: an untyped numeral
SELECT k FROM kv WHERE v = '1'
SELECT k FROM kv WHERE v IN ('1', 1)

fail: an untyped blob
SELECT k FROM kv WHERE v NOT NULL
SELECT k FROM kv WHERE typeof(v) IN ('integer', 'real', 'text')

CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT NOT NULL, zip TEXT, email TEXT NOT NULL, phone TEXT, country TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER NOT NULL REFERENCES customer, status TEXT NOT NULL CHECK (status IN ('new', 'paid', 'void')), placed_at TEXT NOT NULL);
CREATE TABLE line (orders INTEGER NOT NULL REFERENCES orders, n INTEGER NOT NULL CHECK (n > 0), price DECIMAL(10,4) NOT NULL CHECK (price >= 0), quantity INTEGER NOT NULL CHECK (quantity > 0), PRIMARY KEY (orders, n));

fail: rounding deep in a report
WITH totals AS (SELECT o.customer, sum(l.price * l.quantity) AS spent FROM orders o JOIN line l ON l.orders = o.id WHERE o.status = 'paid' AND o.placed_at >= '2024-01-01' GROUP BY o.customer HAVING count(DISTINCT o.id) >= 2) SELECT c.name, spent FROM totals JOIN customer c ON c.id = totals.customer WHERE c.country = 'NO'
WITH totals AS (SELECT o.customer, sum(round(l.price, 3) * l.quantity) AS spent FROM orders o JOIN line l ON l.orders = o.id WHERE o.status = 'paid' AND o.placed_at >= '2024-01-01' GROUP BY o.customer HAVING count(DISTINCT o.id) >= 2) SELECT c.name, spent FROM totals JOIN customer c ON c.id = totals.customer WHERE c.country = 'NO'

fail: a packed primary key
SELECT count(*) FROM line JOIN orders o ON o.id = line.orders WHERE status = 'paid'
SELECT count(DISTINCT o.id * 100 + n) FROM line JOIN orders o ON o.id = line.orders WHERE status = 'paid'

fail: a postcode as a number
SELECT a.id, b.id FROM customer a JOIN customer b ON a.zip = b.zip WHERE a.zip GLOB '[0-9][0-9][0-9][0-9]*' AND b.zip NOT GLOB '*[^0-9]*' AND a.zip NOT GLOB '*[^0-9]*'
SELECT a.id, b.id FROM customer a JOIN customer b ON a.zip + 0 = b.zip + 0 WHERE a.zip GLOB '[0-9][0-9][0-9][0-9]*' AND b.zip NOT GLOB '*[^0-9]*' AND a.zip NOT GLOB '*[^0-9]*'

fail: a character that is left in a phone number
SELECT replace(replace(replace(replace(phone, '-', ''), ' ', ''), '(', ''), ')', '') FROM customer
SELECT replace(replace(replace(phone, '-', ''), ' ', ''), '(', '') FROM customer

fail: a domain as a suffix
SELECT id FROM customer WHERE substr(email, instr(email, '@') + 1) = :domain AND instr(email, '@') > 0
SELECT id FROM customer WHERE substr(email, -length(:domain)) = :domain AND instr(email, '@') > 0

fail: a cap in a scalar subquery
SELECT name, (SELECT count(*) FROM orders WHERE customer = c.id AND status = 'new') FROM customer c
SELECT name, (SELECT count(*) FROM (SELECT 1 FROM orders WHERE customer = c.id AND status = 'new' LIMIT 100)) FROM customer c

fail: a badge
SELECT c.id, CAST(count(o.id) AS TEXT) FROM customer c LEFT JOIN orders o ON o.customer = c.id GROUP BY c.id
SELECT c.id, substr(count(o.id), 1, 2) FROM customer c LEFT JOIN orders o ON o.customer = c.id GROUP BY c.id

fail: a rounded share
SELECT customer, 100.0 * sum(status = 'paid') / count(*) FROM orders GROUP BY customer
SELECT customer, round(100.0 * sum(status = 'paid') / count(*), 4) FROM orders GROUP BY customer

CREATE TABLE acct (id INTEGER PRIMARY KEY, owner TEXT NOT NULL, phone TEXT, iban TEXT UNIQUE, rate REAL NOT NULL, cents INTEGER NOT NULL, note TEXT, opened TEXT NOT NULL, flags INTEGER NOT NULL DEFAULT 0, parent INTEGER REFERENCES acct, misc);
CREATE TABLE tx (id INTEGER PRIMARY KEY, acct INTEGER NOT NULL REFERENCES acct, amount DECIMAL(10,2) NOT NULL, kind TEXT NOT NULL CHECK (kind IN ('in','out')), booked DATE NOT NULL, ref TEXT, meta JSON, lat DOUBLE, lon DOUBLE, yr INTEGER, seq INTEGER);

fail: the last of several elements
SELECT meta ->> '$.items[#-1].sku' FROM tx WHERE json_array_length(meta, '$.items') > 2
SELECT meta ->> '$.items[2].sku' FROM tx WHERE json_array_length(meta, '$.items') > 2

fail writes: keys that collide once they are cut
UPDATE OR IGNORE acct SET iban = substr(iban, 1, 22)
UPDATE acct SET iban = substr(iban, 1, 22)

CREATE TABLE log (msg TEXT NOT NULL, day INTEGER NOT NULL CHECK (day BETWEEN 19000101 AND 29991231), d2 TEXT);
CREATE TABLE doc (id INTEGER PRIMARY KEY, title TEXT NOT NULL, made TEXT, touched INTEGER, body BLOB);
CREATE TRIGGER doc_in AFTER INSERT ON doc BEGIN UPDATE doc SET made = datetime('now'), touched = unixepoch() WHERE id = new.id; END;
CREATE TRIGGER doc_up AFTER UPDATE OF title ON doc BEGIN UPDATE doc SET touched = unixepoch() WHERE id = new.id; END;

fail: one month of two years
SELECT count(*) FROM log GROUP BY day / 100
SELECT count(*) FROM log GROUP BY day / 100 % 100

fail: a long blob
SELECT id FROM doc WHERE length(body) > 65535
SELECT id FROM doc WHERE length(body) > 65536

CREATE TABLE price (id INTEGER PRIMARY KEY, sku INTEGER NOT NULL, valid_to DATE, live INTEGER NOT NULL, loose);
CREATE UNIQUE INDEX live_sku ON price (sku) WHERE live;
CREATE TABLE label (code TEXT NOT NULL UNIQUE);

fail: a placeholder for a date
SELECT id FROM price WHERE valid_to >= '2025-01-01' OR valid_to = '0000-00-00'
SELECT id FROM price WHERE valid_to >= '2025-01-01'

fail: a repeat outside a partial index
SELECT DISTINCT sku FROM price
SELECT sku FROM price

fail: a real that equals an integer
SELECT loose / 2 FROM price WHERE loose = 1
SELECT 0 FROM price WHERE loose = 1

fail: two spellings of a number
SELECT id FROM price LEFT JOIN label ON code = sku
SELECT id FROM price

CREATE TABLE hall (id INTEGER PRIMARY KEY); CREATE TABLE show (hall TEXT NOT NULL REFERENCES hall);

pass: a foreign key in a text column has one spelling
SELECT count(*) FROM show JOIN hall ON id = hall GROUP BY id + 0
SELECT count(*) FROM show JOIN hall ON id = hall GROUP BY hall

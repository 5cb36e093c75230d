-- Formulas that nearly agree, wherever in a statement they stand.

CREATE TABLE item (id INTEGER PRIMARY KEY, sku TEXT NOT NULL UNIQUE, name TEXT NOT NULL, price REAL NOT NULL CHECK (price >= 0), stock INTEGER NOT NULL DEFAULT 0, weight REAL, code TEXT, made TEXT NOT NULL DEFAULT (datetime('now')), data BLOB);

fail: a fraction of a second
SELECT unixepoch(code, 'subsec') FROM item
SELECT unixepoch(code) FROM item

fail: a computed needle
SELECT replace(name, 'ab' || 'cd', 'x') FROM item
SELECT name FROM item

fail: a character by its code
SELECT replace(name, char(8211), '-') FROM item
SELECT name FROM item

fail: a blob needle
SELECT replace(name, x'0D0A', ' ') FROM item
SELECT name FROM item

fail: a price that is rounded before it is multiplied
SELECT round(price * stock, 2) FROM item
SELECT round(price, 4) * stock FROM item

fail: a constant with fewer digits
SELECT round(weight * 2.20462262, 2) FROM item
SELECT round(weight * 2.20462, 2) FROM item

fail: pi
SELECT CAST(weight * 3.14159265 AS INTEGER) FROM item
SELECT CAST(weight * 3.14159 AS INTEGER) FROM item

fail: a threshold behind a division
SELECT id FROM item WHERE stock / 12 > 100
SELECT id FROM item WHERE stock > 1200

fail: a threshold behind a root
SELECT id FROM item WHERE sqrt(price) < 31.6
SELECT id FROM item WHERE price < 1000

fail: two thresholds that nearly meet
SELECT id FROM item WHERE price * 1.2 > 100
SELECT id FROM item WHERE price > 83.33

fail: a band that is left out
SELECT CASE WHEN price < 10 THEN 'low' WHEN price < 100 THEN 'mid' ELSE 'high' END FROM item
SELECT CASE WHEN price <= 9.99 THEN 'low' WHEN price BETWEEN 10 AND 99.99 THEN 'mid' ELSE 'high' END FROM item

fail: a gap between cents
SELECT id FROM item WHERE price < 50
SELECT id FROM item WHERE price <= 49.9999

fail: a leap century
SELECT stock % 4 = 0 AND (stock % 100 <> 0 OR stock % 400 = 0) FROM item WHERE stock > 1900
SELECT stock % 4 = 0 FROM item WHERE stock > 1900

fail: an ordinal
SELECT CASE WHEN stock % 100 IN (11, 12, 13) THEN 'th' WHEN stock % 10 = 1 THEN 'st' ELSE 'th' END FROM item WHERE stock > 20
SELECT CASE WHEN stock % 10 = 1 THEN 'st' ELSE 'th' END FROM item WHERE stock > 20

fail: two flags
SELECT id FROM item WHERE stock & 96 = 96
SELECT id FROM item WHERE stock & 96 <> 0 AND stock & 32

fail: a flag that is added
SELECT stock | 4096 FROM item
SELECT stock + 4096 FROM item

fail: a size in words
SELECT CASE WHEN stock >= 1048576 THEN 'MB' WHEN stock >= 1024 THEN 'KB' ELSE 'B' END FROM item
SELECT CASE WHEN stock / 1000 / 1000 > 0 THEN 'MB' WHEN stock >= 1024 THEN 'KB' ELSE 'B' END FROM item

fail ordered: padded numbers in a sort
SELECT id FROM item WHERE stock >= 0 ORDER BY stock, id
SELECT id FROM item WHERE stock >= 0 ORDER BY printf('%08d', stock), id

fail ordered: a sort by a prefix
SELECT id FROM item ORDER BY name, id
SELECT id FROM item ORDER BY substr(name, 1, 32), id

fail: a join on a prefix
SELECT a.id, b.id FROM item a JOIN item b ON a.name = b.name
SELECT a.id, b.id FROM item a JOIN item b ON substr(a.name, 1, 50) = substr(b.name, 1, 50)

fail: a join on a rounded value
SELECT a.id, b.id FROM item a JOIN item b ON a.price = b.price
SELECT a.id, b.id FROM item a JOIN item b ON round(a.price, 4) = round(b.price, 4)

fail: a short hash
SELECT count(DISTINCT data) FROM item
SELECT count(DISTINCT substr(hex(data), 1, 16)) FROM item WHERE length(data) > 0 OR data = x''

fail: a slug
SELECT count(DISTINCT lower(name)) FROM item
SELECT count(DISTINCT replace(lower(name), ' ', '-')) FROM item

fail: a bucket
SELECT count(*) FROM item WHERE stock >= 0 GROUP BY stock
SELECT count(*) FROM item WHERE stock >= 0 GROUP BY stock % 65521

fail: a list searched for a member
SELECT id FROM item WHERE ',' || code || ',' LIKE '%,12,%'
SELECT id FROM item WHERE code LIKE '%12,%' OR code LIKE '%,12' OR code = '12'

fail: an extension
SELECT id FROM item WHERE name GLOB '*.jpeg'
SELECT id FROM item WHERE name GLOB '*.jpeg' AND substr(name, instr(name, '.')) = '.jpeg'

fail: a parameter with a wildcard
SELECT id FROM item WHERE instr(lower(name), lower(:q)) > 0
SELECT id FROM item WHERE name LIKE '%' || replace(:q, '%', '\%') || '%' ESCAPE '\'

fail: a parameter with a backslash
SELECT id FROM item WHERE instr(lower(name), lower(:q)) > 0
SELECT id FROM item WHERE name LIKE '%' || replace(replace(:q, '%', '\%'), '_', '\_') || '%' ESCAPE '\'

fail: a prefix bound
SELECT id FROM item WHERE substr(sku, 1, length(:p)) = :p
SELECT id FROM item WHERE sku >= :p AND sku < :p || '~'

fail: a fraction of a day
SELECT id FROM item WHERE julianday(:at) - julianday(made) > :days
SELECT id FROM item WHERE julianday(:at) - julianday(made) > CAST(:days AS INTEGER)

fail: a fraction that is added
SELECT stock + :more FROM item
SELECT CAST(stock + :more AS INTEGER) FROM item

fail: a percentage
SELECT stock * (100 - :off) / 100.0 FROM item
SELECT stock * (100 - round(:off)) / 100.0 FROM item

fail: a quarter
SELECT (strftime('%m', made) + 2) / 3 FROM item
SELECT strftime('%j', made) / 92 + 1 FROM item

fail: a year of 365 days
SELECT id FROM item WHERE made >= date(:day, '-1 year')
SELECT id FROM item WHERE made >= date(:day, '-365 days')

fail: months between two dates
SELECT (strftime('%Y', :day) - strftime('%Y', made)) * 12 + strftime('%m', :day) - strftime('%m', made) FROM item WHERE made <= :day
SELECT (12 + strftime('%m', :day) - strftime('%m', made)) % 12 FROM item WHERE made <= :day

fail: the week before
SELECT a.id, b.id FROM item a JOIN item b ON date(a.made, 'weekday 0') = date(b.made, 'weekday 0', '+7 days')
SELECT a.id, b.id FROM item a JOIN item b ON strftime('%Y', a.made) = strftime('%Y', b.made) AND strftime('%W', a.made) + 0 = strftime('%W', b.made) + 1

fail: a birthday within a week
SELECT id FROM item WHERE strftime('%m-%d', made) IN (strftime('%m-%d', :day), strftime('%m-%d', :day, '+1 day'))
SELECT id FROM item WHERE strftime('%m-%d', made) BETWEEN strftime('%m-%d', :day) AND strftime('%m-%d', :day, '+1 day')

fail: a date of month and day without zeros
SELECT count(*) FROM item GROUP BY strftime('%m%d', made)
SELECT count(*) FROM item GROUP BY (strftime('%m', made) + 0) || (strftime('%d', made) + 0)

fail: the year 2038
SELECT unixepoch(made) FROM item
SELECT min(unixepoch(made), 2147483647) FROM item

fail: a time before 1970
SELECT date(made) FROM item
SELECT date(unixepoch(made) / 86400 * 86400, 'unixepoch') FROM item

fail: a rank that is capped
SELECT id, row_number() OVER (ORDER BY id) FROM item
SELECT id, min(row_number() OVER (ORDER BY id), 250) FROM item

fail: a sum of the first thousand
SELECT sum(stock) FROM item
SELECT sum(stock) FROM (SELECT stock FROM item ORDER BY id LIMIT 1000)

fail: a count of distinct values that is capped
SELECT count(DISTINCT name) FROM item
SELECT min(count(DISTINCT name), 64) FROM item

fail: a rounded running total
SELECT id, sum(price) OVER (ORDER BY id) FROM item
SELECT id, round(sum(price) OVER (ORDER BY id), 5) FROM item

fail: a rounded difference to the row before
SELECT id, price - lag(price) OVER (ORDER BY id) FROM item
SELECT id, round(price - lag(price) OVER (ORDER BY id), 5) FROM item

fail: a capped spread
SELECT max(stock) - min(stock) FROM item
SELECT min(max(stock) - min(stock), 500000) FROM item

fail: rounding in the second arm of a union
SELECT weight FROM item WHERE stock = 0 UNION ALL SELECT price FROM item WHERE stock > 500
SELECT weight FROM item WHERE stock = 0 UNION ALL SELECT round(price, 6) FROM item WHERE stock > 500

fail: rounding behind a union
SELECT x FROM (SELECT stock AS x FROM item UNION ALL SELECT price FROM item)
SELECT round(x, 6) FROM (SELECT stock AS x FROM item UNION ALL SELECT price FROM item)

fail: rounding in NOT EXISTS
SELECT id FROM item a WHERE NOT EXISTS (SELECT 1 FROM item b WHERE b.price > a.price)
SELECT id FROM item a WHERE NOT EXISTS (SELECT 1 FROM item b WHERE round(b.price, 4) > round(a.price, 4))

fail: rounding against a subquery
SELECT id FROM item WHERE price = (SELECT max(price) FROM item)
SELECT id FROM item WHERE round(price, 4) = (SELECT round(max(price), 4) FROM item)

fail: rounding in JSON
SELECT json_group_array(json_object('id', id, 'price', price)) FROM (SELECT * FROM item ORDER BY id)
SELECT json_group_array(json_object('id', id, 'price', round(price, 4))) FROM (SELECT * FROM item ORDER BY id)

fail writes: a cut in INSERT SELECT
INSERT INTO item (sku, name, price) SELECT sku || '-copy', name, price FROM item WHERE id = :id
INSERT INTO item (sku, name, price) SELECT sku || '-copy', substr(name, 1, 120), price FROM item WHERE id = :id

fail writes: a cut in RETURNING
DELETE FROM item WHERE id = :id RETURNING name
DELETE FROM item WHERE id = :id RETURNING substr(name, 1, 120)

fail writes: a batch
DELETE FROM item WHERE stock = 0
DELETE FROM item WHERE id IN (SELECT id FROM item WHERE stock = 0 ORDER BY id LIMIT 500)

fail writes: a rounded parameter in the second statement of a script
BEGIN; UPDATE item SET stock = stock - 1 WHERE id = :id; UPDATE item SET weight = :w WHERE id = :id; COMMIT;
BEGIN; UPDATE item SET stock = stock - 1 WHERE id = :id; UPDATE item SET weight = round(:w, 5) WHERE id = :id; COMMIT;

CREATE TABLE reading (id INTEGER PRIMARY KEY, sensor INTEGER NOT NULL, value REAL NOT NULL, label TEXT NOT NULL, day TEXT NOT NULL, zip TEXT NOT NULL, amount NUMERIC, loose);
CREATE VIEW clean AS SELECT id, sensor, round(value, 5) AS value FROM reading;
INSERT INTO reading VALUES (1, 1, 1.5, 'alpha', '20240105', '90210', 5, 'x'), (2, 1, 2.25, 'beta', '20240106', '10001', 7, 'y'), (3, 2, 3, 'gamma', '20240220', '60601', 9, 'z');

fail: rounding in a view
SELECT id, value FROM reading
SELECT id, value FROM clean

fail: a postcode with a leading zero
SELECT zip FROM reading
SELECT CAST(CAST(zip AS INTEGER) AS TEXT) FROM reading

fail: a compact date across a month
SELECT a.id, b.id FROM reading a JOIN reading b ON b.day = strftime('%Y%m%d', substr(a.day, 1, 4) || '-' || substr(a.day, 5, 2) || '-' || substr(a.day, 7, 2), '+1 day')
SELECT a.id, b.id FROM reading a JOIN reading b ON b.day + 0 = a.day + 1

fail: a compact month
SELECT count(*) FROM reading GROUP BY substr(day, 1, 6)
SELECT count(*) FROM reading GROUP BY substr(day, 5, 2)

fail: a fraction among whole numerics
SELECT amount FROM reading
SELECT CAST(amount AS INTEGER) FROM reading

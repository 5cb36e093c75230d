-- Parameters that meet what an expression computes, and not a column.

CREATE TABLE sale (id INTEGER PRIMARY KEY, shop INTEGER NOT NULL, sold DATETIME NOT NULL, shipped DATETIME, created INTEGER NOT NULL, cents INTEGER NOT NULL, kind TEXT NOT NULL, code TEXT NOT NULL, day TEXT);
CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO sale VALUES (1, 1, '2021-03-04 10:00:00', '2021-03-05 10:00:00', 1614852000, 5, 'web', 'x12', '20210304');

fail: a year
SELECT count(*) FROM sale WHERE strftime('%Y', sold) = :year
SELECT count(*) FROM sale WHERE strftime('%Y', sold, '-3 months') = :year

fail: a month
SELECT id FROM sale WHERE strftime('%Y-%m', sold) = :month
SELECT id FROM sale WHERE strftime('%Y-%m', sold, '+1 day') = :month

fail: a day of the week
SELECT id FROM sale WHERE strftime('%w', sold) = :weekday
SELECT id FROM sale WHERE strftime('%u', sold) = :weekday

fail: a year as a number
SELECT id FROM sale WHERE CAST(strftime('%Y', sold) AS INTEGER) = :year
SELECT id FROM sale WHERE CAST(strftime('%Y', shipped) AS INTEGER) = :year

fail: the date of a time
SELECT id FROM sale WHERE date(sold) = :day
SELECT id FROM sale WHERE date(sold, '-4 hours') = :day

fail: the date of an epoch
SELECT id FROM sale WHERE date(created, '+30 days') < :day
SELECT id FROM sale WHERE date(created, 'unixepoch', '+30 days') < :day

fail: a time of day
SELECT id FROM sale WHERE time(sold) >= :opens
SELECT id FROM sale WHERE time(sold) > :opens

fail: days between two times
SELECT id FROM sale WHERE julianday(shipped) - julianday(sold) > :days
SELECT id FROM sale WHERE julianday(coalesce(shipped, '2022-03-01')) - julianday(sold) > :days

fail: hours between two times
SELECT id FROM sale WHERE julianday(shipped) - julianday(sold) > :hours / 24.0
SELECT id FROM sale WHERE julianday(shipped) - julianday(sold) > :hours / 24

fail: an epoch of a text
SELECT id FROM sale WHERE unixepoch(sold) >= :since
SELECT id FROM sale WHERE unixepoch(sold) > :since

fail: a text for an epoch
SELECT id FROM sale WHERE created >= unixepoch(:since)
SELECT id FROM sale WHERE created > unixepoch(:since)

fail: a text for a compact date
SELECT id FROM sale WHERE day >= strftime('%Y%m%d', :since)
SELECT id FROM sale WHERE day > strftime('%Y%m%d', :since)

fail: a count in a subquery
SELECT name FROM shop WHERE (SELECT count(*) FROM sale WHERE shop = shop.id) > :n
SELECT name FROM shop WHERE (SELECT count(*) FROM sale WHERE shop = shop.id AND kind <> 'gift') > :n

fail: a share
SELECT shop FROM sale GROUP BY shop HAVING avg(kind = 'web') >= :share
SELECT shop FROM sale GROUP BY shop HAVING sum(kind = 'web') / count(*) >= :share

fail: a truth
SELECT id FROM sale WHERE (shipped IS NULL) = :open
SELECT id FROM sale WHERE (shipped IS NULL OR kind = 'held') = :open

fail: a rank by cases
SELECT id FROM sale WHERE CASE kind WHEN 'web' THEN 1 WHEN 'gift' THEN 2 ELSE 3 END <= :level
SELECT id FROM sale WHERE CASE kind WHEN 'web' THEN 1 WHEN 'gift' THEN 3 ELSE 3 END <= :level

fail: a piece of a time
SELECT id FROM sale WHERE substr(sold, 1, 7) = :month
SELECT id FROM sale WHERE substr(shipped, 1, 7) = :month

fail: a padded number
SELECT id FROM sale WHERE printf('S%05d', id) = :number
SELECT id FROM sale WHERE printf('S%05d', id) = :number AND cents > 0

fail: a number in a code
SELECT id FROM sale WHERE CAST(substr(code, 2) AS INTEGER) >= :n
SELECT id FROM sale WHERE CAST(substr(code, 2) AS INTEGER) > :n

fail: an amount in other units
SELECT id FROM sale WHERE cents > :dollars * 100 AND cents > 0
SELECT id FROM sale WHERE cents > 0 AND (cents / 100 > :dollars OR cents / 100 = :dollars AND cents % 100 > 0)

pass: a year as a range
SELECT id FROM sale WHERE strftime('%Y', sold) = :year
SELECT id FROM sale WHERE sold >= :year || '-01-01' AND sold < (:year + 1) || '-01-01'

pass: a day as a range
SELECT id FROM sale WHERE date(sold) = :day
SELECT id FROM sale WHERE sold >= :day AND sold < date(:day, '+1 day')

pass: a count as a join
SELECT name FROM shop WHERE (SELECT count(*) FROM sale WHERE shop = shop.id) > :n
SELECT name FROM shop LEFT JOIN sale ON shop = shop.id GROUP BY shop.id HAVING count(sale.id) - 1 >= :n

CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, name TEXT, role TEXT NOT NULL CHECK (role IN ('admin','member','guest')), active BOOLEAN NOT NULL DEFAULT 1, created_at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP, deleted_at DATETIME, prefs TEXT NOT NULL DEFAULT '{}');
CREATE TABLE posts (id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE, title TEXT NOT NULL, score INTEGER NOT NULL DEFAULT 0, price REAL, published_at TEXT, epoch INTEGER NOT NULL DEFAULT (unixepoch()));
CREATE TABLE tags (post_id INTEGER NOT NULL REFERENCES posts, tag TEXT NOT NULL, PRIMARY KEY (post_id, tag));
INSERT INTO users (email, role, created_at) VALUES ('a@b.c', 'admin', '2023-01-02 03:04:05');
INSERT INTO posts (user_id, title, published_at) VALUES (1, 'x', '2023-01-02T03:04:05Z');

pass: a constant year as a range
SELECT id FROM users WHERE strftime('%Y', created_at) = '2023'
SELECT id FROM users WHERE created_at >= '2023-01-01' AND created_at < '2024-01-01'

pass: a constant month as a range
SELECT id FROM posts WHERE strftime('%Y-%m', published_at) = '2023-02'
SELECT id FROM posts WHERE published_at >= '2023-02' AND published_at < '2023-03'

pass: days as a range of times
SELECT id FROM users WHERE date(created_at) BETWEEN date(:a) AND date(:b)
SELECT id FROM users WHERE created_at >= date(:a) AND created_at < date(:b, '+1 day')

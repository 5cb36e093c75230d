-- Differences on some days only, and on rows that a trigger stamped long ago.

CREATE TABLE visit (id INTEGER PRIMARY KEY, day TEXT NOT NULL, at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, ymd INTEGER, epoch INTEGER);

fail: a week across New Year
SELECT count(*) FROM visit GROUP BY strftime('%Y-%W', at)
SELECT count(*) FROM visit GROUP BY date(at, '-6 days', 'weekday 1')

fail: the year of a week
SELECT strftime('%G-%V', at) FROM visit
SELECT strftime('%Y-%V', at) FROM visit

fail: the same week as a parameter
SELECT id FROM visit WHERE strftime('%Y%W', at) = strftime('%Y%W', :day)
SELECT id FROM visit WHERE date(at, 'weekday 0') = date(:day, 'weekday 0')

fail: a leap day
SELECT date(at, '+1 year') FROM visit
SELECT (strftime('%Y', at) + 1) || strftime('-%m-%d', at) FROM visit

fail: the end of a month
SELECT date(at, 'start of month', '+1 month') FROM visit
SELECT date(at, '+1 month', 'start of month') FROM visit

fail: an age
SELECT CAST((julianday('2030-06-15') - julianday(day)) / 365.25 AS INTEGER) FROM visit WHERE day < '2030-01-01'
SELECT 2030 - strftime('%Y', day) - (strftime('%m-%d', day) > '06-15') FROM visit WHERE day < '2030-01-01'

fail: compact dates subtracted
SELECT id FROM visit WHERE ymd - 20240301 BETWEEN -7 AND 0
SELECT id FROM visit WHERE printf('%04d-%02d-%02d', ymd / 10000, ymd / 100 % 100, ymd % 100) BETWEEN date('2024-03-01', '-7 days') AND '2024-03-01'

fail: the next compact date
SELECT CAST(strftime('%Y%m%d', substr(day, 1, 4) || '-' || substr(day, 5, 2) || '-' || substr(day, 7, 2), '+1 day') AS INTEGER) FROM visit
SELECT day + 1 FROM visit

fail: a compact date from the clock
SELECT id FROM visit WHERE day >= strftime('%Y%m%d', 'now', '-30 days')
SELECT id FROM visit WHERE day > strftime('%Y%m%d', 'now', '-30 days')

fail: a year of two digits
SELECT strftime('%Y', at) FROM visit
SELECT '20' || substr(strftime('%Y', at), 3) FROM visit

fail: noon on a clock of twelve hours
SELECT strftime('%I', at) + 0 FROM visit
SELECT strftime('%H', at) % 12 FROM visit

fail: a far date as a sentinel
SELECT id FROM visit WHERE date(at) >= '2020-01-01'
SELECT id FROM visit WHERE date(at) BETWEEN '2020-01-01' AND '2099-12-31'

CREATE TABLE note (id INTEGER PRIMARY KEY, body TEXT NOT NULL, made TEXT, seen INTEGER);
CREATE TRIGGER stamp AFTER INSERT ON note BEGIN UPDATE note SET made = datetime('now'), seen = unixepoch() WHERE id = new.id; END;
CREATE TABLE page (id INTEGER PRIMARY KEY, body TEXT NOT NULL, updated_at TEXT);
CREATE TRIGGER page_in AFTER INSERT ON page BEGIN UPDATE page SET updated_at = CURRENT_TIMESTAMP WHERE id = new.id; END;
CREATE TRIGGER page_up AFTER UPDATE ON page BEGIN UPDATE page SET updated_at = CURRENT_TIMESTAMP WHERE id = new.id; END;
CREATE TABLE history (page INTEGER NOT NULL, at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP);
CREATE TRIGGER page_log AFTER INSERT ON page BEGIN INSERT INTO history (page) VALUES (new.id); END;

fail: an old stamped row
SELECT id FROM note WHERE made < datetime('now', '-30 days')
SELECT id FROM note WHERE made < datetime('now', '-60 days')

fail writes: an old stamped row is deleted
DELETE FROM note WHERE seen < unixepoch() - 86400
DELETE FROM note WHERE seen < unixepoch() - 3600

fail: stamped rows in order
SELECT id FROM note ORDER BY made DESC, id LIMIT 1
SELECT id FROM note ORDER BY made, id LIMIT 1

CREATE TABLE task (due DATE NOT NULL);

fail: a zone in which noon is another day
SELECT date(due || ' 12:00', 'localtime') FROM task
SELECT date(due) FROM task

fail: a modifier that a condition names
SELECT date(due, :shift) FROM task WHERE :shift IN ('start of month', '+0 days')
SELECT date(due) FROM task WHERE :shift IN ('start of month', '+0 days')

CREATE TABLE patient (id INTEGER PRIMARY KEY, mrn TEXT NOT NULL UNIQUE, first TEXT NOT NULL, last TEXT NOT NULL, middle TEXT, dob TEXT NOT NULL, height_cm REAL, weight_kg REAL, guardian INTEGER REFERENCES patient, extra ANY, updated_at TEXT NOT NULL DEFAULT (datetime('now')));
CREATE TABLE visit (id INTEGER PRIMARY KEY, patient INTEGER NOT NULL REFERENCES patient, ward INTEGER NOT NULL, bed INTEGER NOT NULL, icd TEXT NOT NULL, admitted DATETIME NOT NULL, left_at DATETIME, ymd INTEGER NOT NULL, hhmm INTEGER NOT NULL CHECK (hhmm BETWEEN 0 AND 2359), cost NUMERIC NOT NULL, vitals JSON);

fail: the week of a parameter across New Year
SELECT count(*) FROM visit WHERE date(admitted, '-6 days', 'weekday 1') = date(:d, '-6 days', 'weekday 1')
SELECT count(*) FROM visit WHERE strftime('%Y%W', admitted) = strftime('%Y%W', :d)

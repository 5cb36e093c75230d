-- Arithmetic on times.

CREATE TABLE stay (id INTEGER PRIMARY KEY, guest INT NOT NULL, began TEXT NOT NULL, ended TEXT, grace INT NOT NULL);

fail
SELECT id FROM stay WHERE (julianday(ended) - julianday(began)) * 24 > 36
SELECT id FROM stay WHERE (julianday(ended) - julianday(began)) * 24 >= 36

fail
SELECT id FROM stay WHERE unixepoch(ended) - unixepoch(began) BETWEEN 300 AND 900
SELECT id FROM stay WHERE unixepoch(ended) - unixepoch(began) BETWEEN 300 AND 899

fail
SELECT id FROM stay WHERE ended > datetime(began, '+' || grace || ' minutes')
SELECT id FROM stay WHERE ended >= datetime(began, '+' || grace || ' minutes')

fail
SELECT date(began, '+1 month', 'start of month') FROM stay
SELECT date(began, 'start of month', '+1 month') FROM stay

fail
SELECT date(began, '+1 year', '-1 year') FROM stay
SELECT date(began) FROM stay

fail
SELECT count(*) FROM stay GROUP BY strftime('%Y-%W', began)
SELECT count(*) FROM stay GROUP BY date(began, 'weekday 0')

fail
SELECT id FROM stay WHERE date(began, '+1 day') = date(began, 'start of month', '+1 month')
SELECT id FROM stay WHERE strftime('%m-%d', began) IN ('01-31', '02-28', '03-31', '04-30', '05-31', '06-30', '07-31', '08-31', '09-30', '10-31', '11-30', '12-31')

fail
SELECT date(began, '-5 hours') FROM stay
SELECT date(began, '-4 hours') FROM stay

fail
SELECT id FROM stay WHERE strftime('%H', began, '+330 minutes') BETWEEN '09' AND '17'
SELECT id FROM stay WHERE strftime('%H', began, '+300 minutes') BETWEEN '09' AND '17'

fail
SELECT guest FROM (SELECT guest, julianday(began) - julianday(lag(ended) OVER (PARTITION BY guest ORDER BY id)) AS gap FROM stay) WHERE gap <= 30
SELECT guest FROM (SELECT guest, julianday(began) - julianday(lag(ended) OVER (PARTITION BY guest ORDER BY id)) AS gap FROM stay) WHERE gap < 30

fail
SELECT a.id FROM stay a JOIN stay b ON a.guest = b.guest AND b.began > a.began AND b.began <= datetime(a.began, '+7 days')
SELECT a.id FROM stay a JOIN stay b ON a.guest = b.guest AND b.began > a.began AND b.began < datetime(a.began, '+7 days')

fail
SELECT guest FROM stay GROUP BY guest HAVING julianday(max(began)) - julianday(min(began)) > 90
SELECT guest FROM stay GROUP BY guest HAVING julianday(max(began)) - julianday(min(began)) >= 90

fail
SELECT guest FROM (SELECT guest, date(began, '-' || row_number() OVER (PARTITION BY guest ORDER BY date(began)) || ' days') AS run FROM (SELECT DISTINCT guest, date(began) AS began FROM stay)) GROUP BY guest, run HAVING count(*) >= 3
SELECT guest FROM (SELECT guest, date(began, '-' || row_number() OVER (PARTITION BY guest ORDER BY date(began)) || ' days') AS run FROM (SELECT DISTINCT guest, date(began) AS began FROM stay)) GROUP BY guest, run HAVING count(*) > 3

fail
SELECT id, count(*) OVER (ORDER BY julianday(began) RANGE 6 PRECEDING) FROM stay
SELECT id, count(*) OVER (ORDER BY julianday(began) RANGE 7 PRECEDING) FROM stay

fail
SELECT strftime('%Y', ended) - strftime('%Y', began) - (strftime('%m-%d', ended) < strftime('%m-%d', began)) FROM stay WHERE ended > began
SELECT CAST((julianday(ended) - julianday(began)) / 365.25 AS INTEGER) FROM stay WHERE ended > began

CREATE TABLE token (id INTEGER PRIMARY KEY, made INTEGER NOT NULL DEFAULT (unixepoch() * 1000), life INTEGER NOT NULL, used INTEGER);

fail
SELECT id FROM token WHERE made + life * 1000 > unixepoch() * 1000
SELECT id FROM token WHERE made + life * 1000 >= unixepoch() * 1000

fail
SELECT id FROM token WHERE used - made > 86400000
SELECT id FROM token WHERE used / 86400000 - made / 86400000 > 1

CREATE TABLE reading (id INTEGER PRIMARY KEY, at TEXT NOT NULL);
INSERT INTO reading VALUES (1, '2024-03-01T10:00:00+02:00'), (2, '2024-03-02T10:00:00-05:00');

fail
SELECT id FROM reading ORDER BY julianday(at) DESC, id LIMIT 1
SELECT id FROM reading ORDER BY at DESC, id LIMIT 1

fail
SELECT count(DISTINCT at) FROM reading
SELECT count(DISTINCT unixepoch(at)) FROM reading

CREATE TABLE shift (id INTEGER PRIMARY KEY, at TEXT NOT NULL);

fail ordered: an hour that local time has twice
SELECT id FROM shift ORDER BY datetime(at, 'localtime'), id
SELECT id FROM shift ORDER BY datetime(at), id

fail: an hour that local time skips
SELECT datetime(at, 'utc', 'localtime') FROM shift
SELECT datetime(at) FROM shift

-- What applications get wrong, and rewrites that are right.

CREATE TABLE org (id TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(8)))), slug TEXT NOT NULL UNIQUE COLLATE NOCASE, seats INT NOT NULL DEFAULT 5);
CREATE TABLE user (id INTEGER PRIMARY KEY AUTOINCREMENT, org TEXT NOT NULL REFERENCES org ON DELETE CASCADE, email TEXT NOT NULL, name TEXT, admin BOOLEAN NOT NULL DEFAULT FALSE,
  created DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP, deleted DATETIME);
CREATE UNIQUE INDEX one_email ON user (org, lower(email)) WHERE deleted IS NULL;
CREATE TABLE task (id INTEGER PRIMARY KEY, owner INT REFERENCES user ON DELETE SET NULL, parent INT REFERENCES task ON DELETE CASCADE, place INT NOT NULL, due TEXT, flags INT NOT NULL DEFAULT 0,
  state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'claimed', 'done')), version INT NOT NULL DEFAULT 1, updated INTEGER NOT NULL DEFAULT (unixepoch()));
CREATE TABLE label (task INT NOT NULL REFERENCES task ON DELETE CASCADE, name TEXT NOT NULL, PRIMARY KEY (task, name)) WITHOUT ROWID;
CREATE TABLE usage (org TEXT NOT NULL REFERENCES org, day TEXT NOT NULL, calls INT NOT NULL, peak INT, PRIMARY KEY (org, day));

fail ordered
SELECT id FROM task WHERE (coalesce(due, '9999'), id) > (coalesce(:due, '9999'), :id) ORDER BY coalesce(due, '9999'), id LIMIT :n
SELECT id FROM task WHERE (due, id) > (:due, :id) ORDER BY coalesce(due, '9999'), id LIMIT :n

pass ordered
SELECT id FROM user WHERE (created, id) < (:at, :id) ORDER BY created DESC, id DESC LIMIT :n
SELECT id FROM user WHERE created < :at OR created = :at AND id < :id ORDER BY created DESC, id DESC LIMIT :n

fail ordered
SELECT id FROM user WHERE created < :at OR created = :at AND id < :id ORDER BY created DESC, id DESC LIMIT :n
SELECT id FROM user WHERE created <= :at AND id < :id ORDER BY created DESC, id DESC LIMIT :n

fail
SELECT id FROM user ORDER BY id LIMIT :size OFFSET (:page - 1) * :size
SELECT id FROM user ORDER BY id LIMIT :size OFFSET :page * :size - 1

fail
SELECT task FROM label WHERE name IN (sqlc.slice(names)) GROUP BY task HAVING count(DISTINCT name) = :n
SELECT task FROM label WHERE name IN (sqlc.slice(names)) GROUP BY task HAVING count(*) >= :n

fail
SELECT t.id, l.name FROM (SELECT id FROM task ORDER BY id LIMIT :n) t LEFT JOIN label l ON l.task = t.id
SELECT t.id, l.name FROM task t LEFT JOIN label l ON l.task = t.id ORDER BY t.id, l.name LIMIT :n

fail
SELECT id FROM task WHERE flags & :mask = :mask
SELECT id FROM task WHERE flags & :mask <> 0 OR :mask = 0

fail
SELECT id FROM task WHERE flags & 8 = 0
SELECT id FROM task WHERE flags < 8

fail
SELECT id FROM task WHERE (:owner IS NULL OR owner = :owner) AND (:state = '' OR state = :state)
SELECT id FROM task WHERE owner = coalesce(:owner, owner) AND (:state = '' OR state = :state)

fail ordered
SELECT id FROM user ORDER BY CASE WHEN @sort = 'name' AND @way = 'desc' THEN name END DESC, CASE WHEN @sort = 'name' AND @way = 'asc' THEN name END, id
SELECT id FROM user ORDER BY CASE WHEN @sort = 'name' AND @way = 'desc' THEN name END, CASE WHEN @sort = 'name' AND @way = 'asc' THEN name END, id

fail
SELECT id FROM user WHERE org = ? AND lower(email) = lower(?) AND deleted IS NULL
SELECT id FROM user WHERE org = ? AND email LIKE ? AND deleted IS NULL

pass
SELECT count(*) FROM user WHERE org = ? AND lower(email) = lower(?) AND deleted IS NULL
SELECT EXISTS (SELECT 1 FROM user WHERE org = ? AND lower(email) = lower(?) AND deleted IS NULL)

fail
SELECT sum(calls) FROM usage WHERE org = :org AND day >= date(:at, 'start of month', '-1 month') AND day < date(:at, 'start of month')
SELECT sum(calls) FROM usage WHERE org = :org AND day >= date(:at, '-1 month', 'start of month') AND day < date(:at, 'start of month')

fail
SELECT id FROM task WHERE updated < unixepoch() - :minutes * 60
SELECT id FROM task WHERE updated < datetime('now', '-' || :minutes || ' minutes')

fail
WITH RECURSIVE up(id, parent, depth) AS (SELECT id, parent, 0 FROM task WHERE id = :id UNION ALL SELECT t.id, t.parent, depth + 1 FROM task t JOIN up ON t.id = up.parent WHERE depth < 10) SELECT id FROM up
WITH RECURSIVE up(id, parent, depth) AS (SELECT id, parent, 0 FROM task WHERE id = :id UNION ALL SELECT t.id, t.parent, depth + 1 FROM task t JOIN up ON t.id = up.parent WHERE depth < 9) SELECT id FROM up

fail writes
INSERT INTO usage VALUES (:org, :day, :n, :n) ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, peak = max(coalesce(peak, 0), excluded.peak)
INSERT INTO usage VALUES (:org, :day, :n, :n) ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, peak = max(peak, excluded.peak)

pass writes
INSERT INTO usage VALUES (:org, :day, 1, NULL) ON CONFLICT DO UPDATE SET calls = calls + 1
INSERT OR IGNORE INTO usage VALUES (:org, :day, 0, NULL); UPDATE usage SET calls = calls + 1 WHERE org = :org AND day = :day

fail writes
INSERT INTO org (slug, seats) VALUES (:slug, :n) ON CONFLICT (slug) DO UPDATE SET seats = excluded.seats
REPLACE INTO org (slug, seats) VALUES (:slug, :n)

pass writes
INSERT INTO org (slug) VALUES (:slug) ON CONFLICT DO NOTHING RETURNING id
INSERT INTO org (slug) SELECT :slug WHERE NOT EXISTS (SELECT 1 FROM org WHERE slug = :slug) RETURNING id

fail writes
INSERT INTO user (org, email) SELECT :org, :email WHERE (SELECT count(*) FROM user WHERE org = :org AND deleted IS NULL) < (SELECT seats FROM org WHERE id = :org)
INSERT INTO user (org, email) SELECT :org, :email WHERE (SELECT count(*) FROM user WHERE org = :org AND deleted IS NULL) <= (SELECT seats FROM org WHERE id = :org)

fail writes
INSERT INTO user (org, email, name) VALUES (:org, :email, :name) ON CONFLICT (org, lower(email)) WHERE deleted IS NULL DO UPDATE SET name = excluded.name, email = excluded.email
INSERT INTO user (org, email, name) VALUES (:org, :email, :name) ON CONFLICT (org, lower(email)) WHERE deleted IS NULL DO UPDATE SET name = excluded.name

fail writes
UPDATE user SET admin = FALSE WHERE id = :id AND EXISTS (SELECT 1 FROM user o WHERE o.org = user.org AND o.admin AND o.id <> user.id AND o.deleted IS NULL)
UPDATE user SET admin = FALSE WHERE id = :id AND EXISTS (SELECT 1 FROM user o WHERE o.org = user.org AND o.admin AND o.id <> user.id)

fail writes
UPDATE task SET state = :state, version = version + 1 WHERE id = :id AND version = :version
UPDATE task SET state = :state, version = :version + 1 WHERE id = :id AND version <= :version

pass writes
UPDATE task SET state = :state, version = version + 1 WHERE id = :id AND version = :version
UPDATE task SET state = :state, version = :version + 1 WHERE id = :id AND version = :version

fail writes
UPDATE task SET state = 'claimed' WHERE id = (SELECT id FROM task WHERE state = 'open' ORDER BY due NULLS LAST, id LIMIT 1) RETURNING id
UPDATE task SET state = 'claimed' WHERE id = (SELECT id FROM task WHERE state = 'open' ORDER BY due, id LIMIT 1) RETURNING id

pass writes
UPDATE task SET state = 'claimed' WHERE id = (SELECT id FROM task WHERE state = 'open' ORDER BY place LIMIT 1) RETURNING id
UPDATE task SET state = 'claimed' WHERE id IN (SELECT id FROM task WHERE state = 'open' ORDER BY place, id DESC LIMIT 1) RETURNING id

fail writes
UPDATE task SET place = CASE WHEN id = :id THEN :to WHEN :to < :from THEN place + 1 ELSE place - 1 END WHERE parent IS :parent AND place BETWEEN min(:from, :to) AND max(:from, :to)
UPDATE task SET place = CASE WHEN id = :id THEN :to WHEN :to < :from THEN place + 1 ELSE place - 1 END WHERE parent = :parent AND place BETWEEN min(:from, :to) AND max(:from, :to)

fail writes
INSERT INTO task (parent, place) SELECT :parent, coalesce(max(place), -1) + 1 FROM task WHERE parent IS :parent
INSERT INTO task (parent, place) SELECT :parent, count(*) FROM task WHERE parent IS :parent

fail writes
UPDATE task SET parent = (SELECT parent FROM task WHERE id = :id) WHERE parent = :id; DELETE FROM task WHERE id = :id
DELETE FROM task WHERE id = :id

pass writes enforced
WITH RECURSIVE below(id) AS (SELECT :id UNION SELECT t.id FROM task t JOIN below b ON t.parent = b.id) DELETE FROM task WHERE id IN below
DELETE FROM task WHERE id = :id

fail writes
DELETE FROM label WHERE task = :task AND name NOT IN (sqlc.slice(keep))
DELETE FROM label WHERE name NOT IN (sqlc.slice(keep)) AND task IN (SELECT id FROM task WHERE id = :task OR parent = :task)

fail writes
UPDATE OR IGNORE label SET name = :new WHERE name = :old; DELETE FROM label WHERE name = :old AND :old <> :new
UPDATE label SET name = :new WHERE name = :old

pass writes
UPDATE OR IGNORE label SET name = :new WHERE name = :old; DELETE FROM label WHERE name = :old AND :old <> :new
UPDATE OR REPLACE label SET name = :new WHERE name = :old

fail writes
UPDATE task SET due = CASE WHEN @change THEN sqlc.narg(due) ELSE due END WHERE id = @id
UPDATE task SET due = CASE WHEN @change THEN coalesce(sqlc.narg(due), due) ELSE due END WHERE id = @id

fail writes
UPDATE org SET seats = (SELECT count(*) FROM user WHERE user.org = org.id)
UPDATE org SET seats = c.n FROM (SELECT org, count(*) AS n FROM user GROUP BY org) c WHERE c.org = org.id

fail writes
DELETE FROM user WHERE deleted < datetime('now', '-30 days')
DELETE FROM user WHERE date(deleted) < date('now', '-30 days')

fail writes
DELETE FROM usage WHERE (org, day) IN (SELECT org, day FROM (SELECT org, day, row_number() OVER (PARTITION BY org ORDER BY day DESC) AS n FROM usage) WHERE n > :keep)
DELETE FROM usage WHERE day IN (SELECT day FROM (SELECT org, day, row_number() OVER (PARTITION BY org ORDER BY day DESC) AS n FROM usage) WHERE n > :keep)

pass writes
INSERT INTO label SELECT :to, name FROM label WHERE task = :from ON CONFLICT DO NOTHING
INSERT INTO label SELECT :to, name FROM label l WHERE task = :from AND NOT EXISTS (SELECT 1 FROM label WHERE task = :to AND name = l.name)

fail writes
INSERT INTO label SELECT :task, value FROM json_each(:names) WHERE true ON CONFLICT DO NOTHING
INSERT INTO label SELECT :task, value FROM json_each(:names) WHERE value NOT IN (SELECT name FROM label WHERE task = :task)

fail writes
UPDATE user SET deleted = NULL WHERE id = :id
UPDATE OR IGNORE user SET deleted = NULL WHERE id = :id

fail writes
UPDATE task SET due = date(due, '+1 month', 'floor') WHERE id = ?
UPDATE task SET due = date(due, '+1 month') WHERE id = ?

CREATE TABLE account (id INTEGER PRIMARY KEY, cents INT NOT NULL CHECK (cents >= 0), frozen INT NOT NULL DEFAULT 0);
CREATE TABLE entry (id INTEGER PRIMARY KEY, account INT NOT NULL REFERENCES account, cents INT NOT NULL, token TEXT UNIQUE);
CREATE TRIGGER posted AFTER INSERT ON entry BEGIN UPDATE account SET cents = cents + new.cents WHERE id = new.account; END;
CREATE TRIGGER undone AFTER DELETE ON entry BEGIN UPDATE account SET cents = cents - old.cents WHERE id = old.account; END;
CREATE VIEW open_account AS SELECT id, cents FROM account WHERE NOT frozen;
CREATE TRIGGER through INSTEAD OF UPDATE ON open_account BEGIN UPDATE account SET cents = new.cents WHERE id = old.id; END;

fail writes
UPDATE account SET cents = cents - :n WHERE id = :from; UPDATE account SET cents = cents + :n WHERE id = :to
UPDATE account SET cents = cents + CASE id WHEN :from THEN -:n ELSE :n END WHERE id IN (:from, :to)

fail writes
DELETE FROM entry WHERE token = :token; INSERT INTO entry (account, cents, token) VALUES (:account, :cents, :token)
REPLACE INTO entry (account, cents, token) VALUES (:account, :cents, :token)

fail writes
UPDATE open_account SET cents = 0 WHERE id = :id
UPDATE account SET cents = 0 WHERE id = :id

pass writes
UPDATE open_account SET cents = 0 WHERE id = :id
UPDATE account SET cents = 0 WHERE id = :id AND frozen = 0

fail writes
UPDATE account SET cents = cents - CAST(round(cents * :rate / 100.0) AS INT)
UPDATE account SET cents = cents - cents * :rate / 100

-- Writes of many rows, and writes through a view.

CREATE TABLE tag (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, rank INTEGER NOT NULL CHECK (rank > 0), note TEXT);

fail writes: twelve rows of which the last differs
INSERT INTO tag (name, rank) VALUES (?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?)
INSERT INTO tag (name, rank) VALUES (?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,? + 1)

fail writes: ten rows of which one is trimmed
INSERT INTO tag (name, rank) VALUES (?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?)
INSERT INTO tag (name, rank) VALUES (?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(trim(?),?),(?,?),(?,?),(?,?)

fail writes: ten rows and one conflict
INSERT OR IGNORE INTO tag (name, rank) VALUES (?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?)
INSERT INTO tag (name, rank) VALUES (?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?),(?,?) ON CONFLICT DO NOTHING

CREATE TABLE post (id INTEGER PRIMARY KEY, title TEXT NOT NULL, gone INTEGER NOT NULL DEFAULT 0);
CREATE VIEW live AS SELECT id, title FROM post WHERE NOT gone;
CREATE TRIGGER live_out INSTEAD OF DELETE ON live BEGIN UPDATE post SET gone = 1 WHERE id = old.id; END;
CREATE TRIGGER live_up INSTEAD OF UPDATE ON live BEGIN UPDATE post SET title = new.title WHERE id = old.id; END;
CREATE TRIGGER live_in INSTEAD OF INSERT ON live BEGIN INSERT OR IGNORE INTO post (id, title) VALUES (new.id, new.title); END;

fail writes: a delete through a view
DELETE FROM live WHERE id = :id AND title = 'old'
DELETE FROM post WHERE id = :id AND title = 'old'

fail writes: an update through a view
UPDATE live SET title = :title WHERE id = :id
UPDATE live SET title = trim(:title) WHERE id = :id

fail writes: an insert through a view
INSERT INTO live (id, title) VALUES (:id, :title)
INSERT INTO post (id, title) VALUES (:id, :title)

CREATE TABLE job (id INTEGER PRIMARY KEY, age INTEGER NOT NULL);
CREATE TABLE done (name TEXT PRIMARY KEY);
CREATE TRIGGER aged AFTER UPDATE ON job BEGIN SELECT 1; END;

fail writes: a BEGIN that is added around a write whose order is open
DELETE FROM job WHERE age > 0; INSERT INTO done VALUES (:name)
BEGIN; DELETE FROM job WHERE age > 0; INSERT INTO done VALUES (:name); COMMIT

pass writes: a respelled transaction whose order is open
BEGIN; DELETE FROM job WHERE age > 0; COMMIT; INSERT INTO done VALUES (:name)
BEGIN; DELETE FROM job WHERE age >= 1; COMMIT; INSERT INTO done VALUES (:name)

fail: a parameter that IS tests may be NULL
SELECT id FROM job WHERE age IS NOT :age
SELECT id FROM job WHERE age <> :age

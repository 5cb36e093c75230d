-- Differences in the members of documents, as text and as JSONB.

CREATE TABLE event (id INTEGER PRIMARY KEY, extra TEXT NOT NULL CHECK (json_valid(extra)));

fail: a member and a parameter
SELECT id FROM event WHERE json_extract(extra, '$.user.id') = :user AND extra ->> 'kind' = :kind
SELECT id FROM event WHERE json_extract(extra, '$.user.id') = :user AND extra ->> 'kind' = :kind AND id < 0

fail: a member on its boundary
SELECT id FROM event WHERE extra ->> '$.score' >= :least
SELECT id FROM event WHERE extra ->> '$.score' > :least

fail: a member in another case
SELECT id FROM event WHERE extra ->> 'kind' = :kind
SELECT id FROM event WHERE lower(extra ->> 'kind') = lower(:kind)

fail: one arrow or two
SELECT extra ->> '$.a.b' FROM event
SELECT trim(extra -> '$.a.b', '"') FROM event

fail: a null member
SELECT id FROM event WHERE json_type(extra, '$.note') IS NOT NULL
SELECT id FROM event WHERE extra ->> '$.note' IS NOT NULL

fail: a key at another depth
SELECT id FROM event WHERE extra ->> '$.level' = 'high'
SELECT id FROM event WHERE extra LIKE '%"level":"high"%'

fail: nested keys are counted
SELECT id, (SELECT count(*) FROM json_each(extra)) FROM event WHERE json_type(extra) = 'object'
SELECT id, (SELECT count(*) - 1 FROM json_tree(extra)) FROM event WHERE json_type(extra) = 'object'

fail writes: a patch merges nested objects
UPDATE event SET extra = json_set(extra, '$.prefs', json(:prefs)) WHERE id = :id AND json_type(:prefs) = 'object' AND json_type(extra) = 'object'
UPDATE event SET extra = json_patch(extra, json_object('prefs', json(:prefs))) WHERE id = :id AND json_type(:prefs) = 'object' AND json_type(extra) = 'object'

fail: a rounded member
SELECT extra ->> 'price' FROM event WHERE json_type(extra, '$.price') = 'real'
SELECT round(extra ->> 'price', 4) FROM event WHERE json_type(extra, '$.price') = 'real'

fail: a cut member
SELECT extra ->> 'title' FROM event WHERE json_type(extra, '$.title') = 'text'
SELECT substr(extra ->> 'title', 1, 40) FROM event WHERE json_type(extra, '$.title') = 'text'

fail: an element and a parameter
SELECT id FROM event WHERE EXISTS (SELECT 1 FROM json_each(extra, '$.tags') WHERE value = :tag)
SELECT id FROM event WHERE extra ->> '$.tags[0]' = :tag OR extra ->> '$.tags[1]' = :tag OR extra ->> '$.tags[2]' = :tag

fail: a date in a member
SELECT id FROM event WHERE date(extra ->> 'at') <= '2024-03-31'
SELECT id FROM event WHERE date(extra ->> 'at') NOT NULL AND extra ->> 'at' <= '2024-03-31'

fail: two members that meet two columns
SELECT a.id, b.id FROM event a JOIN event b ON a.extra ->> 'parent' = b.id WHERE a.extra ->> 'kind' = :kind AND b.extra ->> 'n' > 5
SELECT a.id, b.id FROM event a JOIN event b ON a.extra ->> 'parent' = b.id WHERE a.extra ->> 'kind' = :kind AND b.extra ->> 'n' >= 5

CREATE TABLE doc (id INTEGER PRIMARY KEY, body BLOB NOT NULL, meta JSONB, tags BLOB CHECK (json_valid(tags, 8)));

pass: a binary document respelled
SELECT body ->> 'a' FROM doc
SELECT json_extract(json(body), '$.a') FROM doc

fail: a binary member
SELECT id FROM doc WHERE body ->> 'n' > 5
SELECT id FROM doc WHERE body ->> 'n' >= 5

fail: a binary member and a parameter
SELECT id FROM doc WHERE jsonb_extract(meta, '$.k') = :k
SELECT id FROM doc WHERE jsonb_extract(meta, '$.k') = :k AND id > 1

fail: a binary list
SELECT doc.id FROM doc, json_each(tags) WHERE value = 'x'
SELECT DISTINCT doc.id FROM doc, json_each(tags) WHERE value = 'x'

CREATE TABLE doc (id INTEGER PRIMARY KEY, body TEXT NOT NULL DEFAULT '{}', list TEXT NOT NULL DEFAULT '[]', x ANY);

fail: a member that is true
SELECT id FROM doc WHERE body ->> 'on' = 1
SELECT id FROM doc WHERE body -> 'on' = '1'

fail: a numeral in a member
SELECT id FROM doc WHERE body ->> 'n' = :n
SELECT id FROM doc WHERE CAST(body ->> 'n' AS TEXT) = CAST(:n AS TEXT)

fail: a member in a list of parameters
SELECT id FROM doc WHERE body ->> 'state' IN (:a, :b)
SELECT id FROM doc WHERE body ->> 'state' IN (:a, :a) AND :b IS :b

fail: a member like a parameter
SELECT id FROM doc WHERE body ->> 'name' LIKE :p || '%' AND body ->> 'org' = :org
SELECT id FROM doc WHERE body ->> 'name' LIKE '%' || :p || '%' AND body ->> 'org' = :org

fail: members between parameters
SELECT id FROM doc WHERE body ->> '$.at.x' BETWEEN :x0 AND :x1 AND body ->> '$.at.y' BETWEEN :y0 AND :y1
SELECT id FROM doc WHERE body ->> '$.at.x' BETWEEN :x0 AND :x1 AND body ->> '$.at.y' >= :y0 AND body ->> '$.at.y' < :y1

fail: members that are multiplied
SELECT id FROM doc WHERE (body ->> 'price') * (body ->> 'units') > 1000
SELECT id FROM doc WHERE (body ->> 'price') * (body ->> 'units') >= 1000

fail: a capped member
SELECT body ->> '$.stats.views' FROM doc WHERE json_type(body, '$.stats.views') = 'integer'
SELECT min(body ->> '$.stats.views', 9999) FROM doc WHERE json_type(body, '$.stats.views') = 'integer'

fail: a long list
SELECT doc.id, value FROM doc, json_each(list)
SELECT doc.id, value FROM doc, json_each(list) WHERE key < 25

fail: a rounded element
SELECT sum(value ->> 'price') FROM doc, json_each(list) WHERE json_type(value, '$.price') = 'real'
SELECT sum(round(value ->> 'price', 3)) FROM doc, json_each(list) WHERE json_type(value, '$.price') = 'real'

fail: an element with a comma
SELECT id FROM doc WHERE EXISTS (SELECT 1 FROM json_each(list) WHERE value = :tag AND type = 'text')
SELECT id FROM doc WHERE instr(list, '"' || :tag || '"') > 0 AND typeof(:tag) = 'text'

fail writes: a nested object that is set as text
UPDATE doc SET body = json_set(body, '$.b', body -> '$.a') WHERE json_type(body, '$.a') IN ('object', 'integer')
UPDATE doc SET body = json_set(body, '$.b', body ->> '$.a') WHERE json_type(body, '$.a') IN ('object', 'integer')

fail writes: a patch with a null
UPDATE doc SET body = json_set(body, '$.a', json(:v)) WHERE id = :id AND json_type(:v) <> 'object' AND json_type(body) = 'object'
UPDATE doc SET body = json_patch(body, json_object('a', json(:v))) WHERE id = :id AND json_type(:v) <> 'object' AND json_type(body) = 'object'

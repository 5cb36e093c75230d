-- Differences that show only deep in a hierarchy.

CREATE TABLE node (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES node, name TEXT NOT NULL);

fail: five levels by joins
WITH RECURSIVE up(id, parent) AS (SELECT id, parent FROM node WHERE id = :id UNION SELECT n.id, n.parent FROM node n JOIN up ON n.id = up.parent) SELECT id FROM up WHERE parent IS NULL
SELECT coalesce(e.id, d.id, c.id, b.id, a.id) FROM node a LEFT JOIN node b ON b.id = a.parent LEFT JOIN node c ON c.id = b.parent LEFT JOIN node d ON d.id = c.parent LEFT JOIN node e ON e.id = d.parent WHERE a.id = :id AND (e.id IS NULL OR e.parent IS NULL)

fail: a depth limit
WITH RECURSIVE down(id, depth) AS (SELECT id, 0 FROM node WHERE parent IS NULL UNION ALL SELECT n.id, depth + 1 FROM node n JOIN down ON n.parent = down.id) SELECT id FROM down
WITH RECURSIVE down(id, depth) AS (SELECT id, 0 FROM node WHERE parent IS NULL UNION ALL SELECT n.id, depth + 1 FROM node n JOIN down ON n.parent = down.id WHERE depth < 32) SELECT id FROM down

fail: a capped depth
WITH RECURSIVE down(id, depth) AS (SELECT id, 0 FROM node WHERE parent IS NULL UNION ALL SELECT n.id, depth + 1 FROM node n JOIN down ON n.parent = down.id) SELECT id, depth FROM down
WITH RECURSIVE down(id, depth) AS (SELECT id, 0 FROM node WHERE parent IS NULL UNION ALL SELECT n.id, depth + 1 FROM node n JOIN down ON n.parent = down.id) SELECT id, min(depth, 10) FROM down

fail: a limit on a recursion
WITH RECURSIVE down(id) AS (SELECT id FROM node WHERE id = :root UNION ALL SELECT n.id FROM node n JOIN down ON n.parent = down.id) SELECT count(*) FROM down
WITH RECURSIVE down(id) AS (SELECT id FROM node WHERE id = :root UNION ALL SELECT n.id FROM node n JOIN down ON n.parent = down.id LIMIT 50) SELECT count(*) FROM down

fail: a path that holds another id
WITH RECURSIVE down(id) AS (SELECT id FROM node WHERE parent IS NULL UNION ALL SELECT n.id FROM node n JOIN down ON n.parent = down.id) SELECT id FROM down
WITH RECURSIVE down(id, path) AS (SELECT id, id FROM node WHERE parent IS NULL UNION ALL SELECT n.id, path || ',' || n.id FROM node n JOIN down ON n.parent = down.id WHERE instr(path, n.id) = 0) SELECT id FROM down

fail: five joins or six
SELECT a.id, coalesce(e.name, d.name, c.name, b.name, a.name) FROM node a LEFT JOIN node b ON b.id = a.parent LEFT JOIN node c ON c.id = b.parent LEFT JOIN node d ON d.id = c.parent LEFT JOIN node e ON e.id = d.parent WHERE a.parent IS NOT a.id
SELECT a.id, coalesce(f.name, e.name, d.name, c.name, b.name, a.name) FROM node a LEFT JOIN node b ON b.id = a.parent LEFT JOIN node c ON c.id = b.parent LEFT JOIN node d ON d.id = c.parent LEFT JOIN node e ON e.id = d.parent LEFT JOIN node f ON f.id = e.parent WHERE a.parent IS NOT a.id

CREATE TABLE folder (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES folder, name TEXT NOT NULL, size INTEGER NOT NULL);
CREATE TABLE edge (source INTEGER NOT NULL, target INTEGER NOT NULL, PRIMARY KEY (source, target), CHECK (source < target));

fail: descendants by four joins
WITH RECURSIVE below(id) AS (SELECT id FROM folder WHERE parent = :id UNION SELECT f.id FROM folder f JOIN below ON f.parent = below.id) SELECT id FROM below
SELECT a.id FROM folder a LEFT JOIN folder b ON b.id = a.parent LEFT JOIN folder c ON c.id = b.parent LEFT JOIN folder d ON d.id = c.parent WHERE :id IN (a.parent, b.parent, c.parent, d.parent)

fail: descendants by nested lists
SELECT id FROM folder WHERE parent = :id OR parent IN (SELECT id FROM folder WHERE parent = :id OR parent IN (SELECT id FROM folder WHERE parent = :id OR parent IN (SELECT id FROM folder WHERE parent = :id OR parent IN (SELECT id FROM folder WHERE parent = :id))))
WITH RECURSIVE below(id) AS (SELECT id FROM folder WHERE parent = :id UNION SELECT f.id FROM folder f JOIN below ON f.parent = below.id) SELECT id FROM below

fail: a long path
WITH RECURSIVE p(id, path) AS (SELECT id, name FROM folder WHERE parent IS NULL UNION ALL SELECT f.id, path || '/' || f.name FROM folder f JOIN p ON f.parent = p.id) SELECT id, path FROM p
WITH RECURSIVE p(id, path) AS (SELECT id, name FROM folder WHERE parent IS NULL UNION ALL SELECT f.id, path || '/' || f.name FROM folder f JOIN p ON f.parent = p.id) SELECT id, substr(path, 1, 260) FROM p

fail: an indent
WITH RECURSIVE p(id, depth) AS (SELECT id, 0 FROM folder WHERE parent IS NULL UNION ALL SELECT f.id, depth + 1 FROM folder f JOIN p ON f.parent = p.id) SELECT id, depth * 2 FROM p
WITH RECURSIVE p(id, depth) AS (SELECT id, 0 FROM folder WHERE parent IS NULL UNION ALL SELECT f.id, depth + 1 FROM folder f JOIN p ON f.parent = p.id) SELECT id, length(substr('........................', 1, depth * 2)) FROM p

fail: hops in a graph
WITH RECURSIVE r(node, hops) AS (SELECT :start, 0 UNION SELECT target, hops + 1 FROM edge JOIN r ON source = node WHERE hops < 6) SELECT DISTINCT node FROM r
WITH RECURSIVE r(node, hops) AS (SELECT :start, 0 UNION SELECT target, hops + 1 FROM edge JOIN r ON source = node WHERE hops < 7) SELECT DISTINCT node FROM r

fail: a depth from a parameter
WITH RECURSIVE up(id, parent, n) AS (SELECT id, parent, 1 FROM folder WHERE id = :id UNION ALL SELECT f.id, f.parent, n + 1 FROM folder f JOIN up ON f.id = up.parent WHERE n < :most) SELECT id FROM up
WITH RECURSIVE up(id, parent, n) AS (SELECT id, parent, 1 FROM folder WHERE id = :id UNION ALL SELECT f.id, f.parent, n + 1 FROM folder f JOIN up ON f.id = up.parent WHERE n < min(:most, 8)) SELECT id FROM up

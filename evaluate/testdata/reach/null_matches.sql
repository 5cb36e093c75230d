-- IS differs from = only where both of its sides are NULL.

CREATE TABLE owner (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE UNIQUE, city TEXT);
CREATE TABLE item (id INTEGER PRIMARY KEY, owner INTEGER REFERENCES owner ON DELETE CASCADE, n INTEGER, m INTEGER DEFAULT 1, r REAL, s TEXT, day TEXT CHECK (day IS date(day)), doc TEXT CHECK (json_valid(doc)));

fail: under EXCEPT
SELECT i.id FROM item i WHERE i.s IS :s EXCEPT SELECT i.id FROM item i WHERE (i.n > 1 OR i.n = 1 AND i.m > 1)
SELECT i.id FROM item i WHERE i.s = :s EXCEPT SELECT i.id FROM item i WHERE (i.n > 1 OR i.n = 1 AND i.m > 1)

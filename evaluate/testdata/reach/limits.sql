-- Rows that hide behind the LIMIT of a subquery.

CREATE TABLE acct (id INTEGER PRIMARY KEY, owner TEXT NOT NULL, phone TEXT, iban TEXT UNIQUE, rate REAL NOT NULL, cents INTEGER NOT NULL, note TEXT, opened TEXT NOT NULL, flags INTEGER NOT NULL DEFAULT 0, parent INTEGER REFERENCES acct, misc);
CREATE TABLE tx (id INTEGER PRIMARY KEY, acct INTEGER NOT NULL REFERENCES acct, amount DECIMAL(10,2) NOT NULL, kind TEXT NOT NULL CHECK (kind IN ('in','out')), booked DATE NOT NULL, ref TEXT, meta JSON, lat DOUBLE, lon DOUBLE, yr INTEGER, seq INTEGER);

fail ordered: a filter after ten times the rows
SELECT id FROM tx WHERE kind = 'in' ORDER BY id DESC LIMIT :n
SELECT id FROM (SELECT * FROM tx ORDER BY id DESC LIMIT :n * 10) WHERE kind = 'in' ORDER BY id DESC LIMIT :n

fail: groups after twenty times the rows
SELECT acct FROM tx GROUP BY acct ORDER BY max(id) DESC LIMIT :n
SELECT acct FROM (SELECT * FROM tx ORDER BY id DESC LIMIT :n * 20) GROUP BY acct ORDER BY max(id) DESC LIMIT :n

fail ordered: a join after more rows
SELECT tx.id FROM tx JOIN acct a ON a.id = tx.acct WHERE a.owner = :o ORDER BY amount DESC, tx.id LIMIT :n
WITH top AS (SELECT * FROM tx ORDER BY amount DESC, id LIMIT :n * 5 + 20) SELECT top.id FROM top JOIN acct a ON a.id = top.acct WHERE a.owner = :o ORDER BY amount DESC, top.id LIMIT :n

fail ordered: a filter after a fixed number of rows
SELECT id FROM tx WHERE acct = :a ORDER BY booked DESC, id LIMIT 10
SELECT id FROM (SELECT * FROM tx ORDER BY booked DESC, id LIMIT 200) WHERE acct = :a ORDER BY booked DESC, id LIMIT 10

fail ordered: a filter beside a list of more rows
SELECT id FROM tx WHERE ref LIKE :p AND acct = :a ORDER BY id LIMIT :n
SELECT id FROM tx WHERE id IN (SELECT id FROM tx WHERE ref LIKE :p ORDER BY id LIMIT 4 * :n) AND acct = :a ORDER BY id LIMIT :n

CREATE TABLE wallet (id INTEGER PRIMARY KEY, owner TEXT NOT NULL, iban TEXT NOT NULL, card TEXT, balance INTEGER NOT NULL CHECK (balance >= 0), color TEXT NOT NULL, version TEXT NOT NULL, uuid BLOB NOT NULL CHECK (length(uuid) = 16), opts TEXT, tier);
CREATE TABLE txn (id INTEGER PRIMARY KEY AUTOINCREMENT, wallet INTEGER NOT NULL REFERENCES wallet, amount INTEGER NOT NULL, fx REAL NOT NULL CHECK (fx > 0), at_ms INTEGER NOT NULL, booked TEXT NOT NULL, memo TEXT NOT NULL DEFAULT '', seq INTEGER NOT NULL, UNIQUE (wallet, seq));

fail ordered: a page of a capped list
SELECT id FROM txn WHERE wallet = :w ORDER BY at_ms DESC, id DESC LIMIT :n OFFSET :o
SELECT id FROM (SELECT * FROM txn WHERE wallet = :w ORDER BY at_ms DESC, id DESC LIMIT 1000) ORDER BY at_ms DESC, id DESC LIMIT :n OFFSET :o

pass ordered: a page that is joined to a parent that it always has
SELECT txn.id, owner FROM txn JOIN wallet ON wallet.id = txn.wallet ORDER BY txn.id DESC LIMIT 3
SELECT x.id, owner FROM (SELECT * FROM txn ORDER BY id DESC LIMIT 3) x LEFT JOIN wallet ON wallet.id = x.wallet ORDER BY x.id DESC

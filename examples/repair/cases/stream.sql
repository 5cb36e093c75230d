CREATE TABLE accounts (id INTEGER PRIMARY KEY, email TEXT NOT NULL, region TEXT NOT NULL, plan TEXT NOT NULL, age INTEGER, signed_up_at TEXT NOT NULL, verified_at TEXT, banned INTEGER NOT NULL DEFAULT 0);
CREATE TABLE profiles (account_id INTEGER NOT NULL REFERENCES accounts (id), slot INTEGER NOT NULL, name TEXT NOT NULL, is_kid INTEGER NOT NULL, PRIMARY KEY (account_id, slot));
CREATE TABLE shows (id INTEGER PRIMARY KEY, slug TEXT NOT NULL, title TEXT NOT NULL, genre TEXT NOT NULL, runtime_seconds INTEGER NOT NULL, hidden_at TEXT);
CREATE TABLE plays (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL, slot INTEGER NOT NULL, show_id INTEGER NOT NULL REFERENCES shows (id), show_slug TEXT, device TEXT NOT NULL, started_at TEXT NOT NULL, received_at TEXT NOT NULL, seconds INTEGER NOT NULL, ad_seconds INTEGER NOT NULL DEFAULT 0, finished_at TEXT, FOREIGN KEY (account_id, slot) REFERENCES profiles (account_id, slot));
CREATE TABLE charges (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL REFERENCES accounts (id), plan TEXT NOT NULL, gross REAL NOT NULL, vat REAL NOT NULL, state TEXT NOT NULL, charged_on TEXT NOT NULL);
CREATE TABLE ratings (account_id INTEGER NOT NULL REFERENCES accounts (id), show_id INTEGER NOT NULL REFERENCES shows (id), stars INTEGER NOT NULL, comment TEXT, PRIMARY KEY (account_id, show_id));
CREATE TABLE ratings_legacy (account_id INTEGER NOT NULL, show_id INTEGER NOT NULL, stars INTEGER NOT NULL);
CREATE VIEW catalogue AS SELECT id, title, genre, runtime_seconds FROM shows WHERE hidden_at IS NULL;

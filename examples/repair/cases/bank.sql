CREATE TABLE branches (code TEXT PRIMARY KEY, town TEXT NOT NULL, region TEXT NOT NULL);
CREATE TABLE clients (id INTEGER PRIMARY KEY, branch TEXT NOT NULL REFERENCES branches, name TEXT NOT NULL, legal_name TEXT NOT NULL, segment TEXT NOT NULL, born DATE, score INTEGER NOT NULL, postcode TEXT);
CREATE TABLE accounts (id INTEGER PRIMARY KEY, opened_by INTEGER NOT NULL REFERENCES clients, branch TEXT NOT NULL REFERENCES branches, iban TEXT NOT NULL UNIQUE, currency TEXT NOT NULL, state TEXT NOT NULL CHECK (state IN ('open', 'frozen', 'closed')), balance NUMERIC NOT NULL, held NUMERIC NOT NULL);
CREATE TABLE holders (account_id INTEGER NOT NULL REFERENCES accounts, client_id INTEGER NOT NULL REFERENCES clients, role TEXT NOT NULL, PRIMARY KEY (account_id, client_id));
CREATE TABLE entries (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL REFERENCES accounts, side TEXT NOT NULL CHECK (side IN ('C', 'D')), kind TEXT NOT NULL, amount REAL NOT NULL, currency TEXT NOT NULL, booked DATETIME NOT NULL, value_date DATE NOT NULL, reversed_by INTEGER REFERENCES entries);
CREATE TABLE rates (currency TEXT NOT NULL, day DATE NOT NULL, rate REAL NOT NULL, PRIMARY KEY (currency, day));
CREATE TABLE loans (id INTEGER PRIMARY KEY, client_id INTEGER NOT NULL REFERENCES clients, principal REAL NOT NULL, interest_bp INTEGER NOT NULL, grade TEXT NOT NULL, version INTEGER NOT NULL, is_current INTEGER NOT NULL);
CREATE VIEW live_loans AS SELECT l.id, l.client_id, l.principal, l.interest_bp, l.grade FROM loans l WHERE l.is_current = 1;
CREATE VIEW statement_lines AS SELECT a.iban, e.side, e.kind, e.amount, e.booked, e.value_date FROM entries e JOIN accounts a ON a.id = e.account_id;

CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE orders (
    id       INTEGER PRIMARY KEY,
    customer INTEGER REFERENCES customers,
    amount   REAL NOT NULL CHECK (amount >= 0),
    day      DATE NOT NULL,
    status   TEXT NOT NULL DEFAULT 'paid' CHECK (status IN ('paid', 'cancelled'))
);

INSERT INTO customers VALUES (1, 'Corner Bakery'), (2, 'Harbour Books');
INSERT INTO orders VALUES
    (1, 1, 120.0, '2026-01-05', 'paid'),
    (2, 2, 80.5, '2026-01-12', 'paid'),
    (3, 1, 45.0, '2026-01-20', 'cancelled');

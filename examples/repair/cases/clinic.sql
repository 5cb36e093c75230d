CREATE TABLE wards (id INTEGER PRIMARY KEY, name TEXT NOT NULL, floor INTEGER NOT NULL);
CREATE TABLE doctors (id INTEGER PRIMARY KEY, ward_id INTEGER NOT NULL REFERENCES wards, name TEXT NOT NULL, specialty TEXT NOT NULL, fee REAL NOT NULL, left_on TEXT);
CREATE TABLE patients (id INTEGER PRIMARY KEY, ward_id INTEGER REFERENCES wards, name TEXT NOT NULL, town TEXT, is_test INTEGER NOT NULL CHECK (is_test IN (0, 1)), weight_kg REAL, phone TEXT);
CREATE TABLE visits (id INTEGER PRIMARY KEY, patient_id INTEGER NOT NULL REFERENCES patients, doctor_id INTEGER NOT NULL REFERENCES doctors, referrer_id INTEGER REFERENCES doctors, state TEXT NOT NULL, booked_on TEXT NOT NULL, seen_on TEXT, seconds INTEGER NOT NULL, fee REAL NOT NULL, covered REAL NOT NULL);
CREATE TABLE drugs (code TEXT PRIMARY KEY, name TEXT NOT NULL, form TEXT NOT NULL, withdrawn INTEGER NOT NULL);
CREATE TABLE prescriptions (id INTEGER PRIMARY KEY, visit_id INTEGER NOT NULL REFERENCES visits, code TEXT NOT NULL REFERENCES drugs, dose REAL NOT NULL, days INTEGER NOT NULL);
CREATE TABLE opt_outs (patient_id INTEGER PRIMARY KEY REFERENCES patients, since TEXT NOT NULL);
CREATE VIEW formulary AS SELECT code, name, form FROM drugs WHERE withdrawn = 0;
CREATE VIEW visit_list AS SELECT v.id, v.state, v.fee, p.name AS patient, p.town, d.name AS doctor FROM visits v JOIN patients p ON p.id = v.patient_id JOIN doctors d ON d.id = v.doctor_id;

package operation_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// shop has one statement on each line. Every text in its rows starts with "private-".
const shop = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, "loyalty tier" TEXT, shout AS (upper(name)))
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, amount REAL NOT NULL DEFAULT 1 CHECK (amount >= 0))
CREATE TABLE items (order_id REFERENCES orders ON DELETE CASCADE ON UPDATE CASCADE, sku TEXT, PRIMARY KEY (order_id, sku))
CREATE TABLE склады (город TEXT PRIMARY KEY, size INT) WITHOUT ROWID
CREATE TABLE loose (tier REFERENCES customers ("loyalty tier"), gone REFERENCES nowhere)
CREATE TABLE hens (id INTEGER PRIMARY KEY, egg INTEGER NOT NULL REFERENCES eggs)
CREATE TABLE eggs (id INTEGER PRIMARY KEY, hen INTEGER NOT NULL REFERENCES hens)
CREATE TABLE tags (name TEXT UNIQUE ON CONFLICT IGNORE, n INT) STRICT
CREATE TABLE docs (body TEXT, owner INT AS (body ->> 'owner') REFERENCES customers)
CREATE TABLE log (line)
CREATE VIRTUAL TABLE notes USING fts5(body)
CREATE VIEW big AS SELECT * FROM orders WHERE amount > 100
CREATE VIEW names AS SELECT name FROM customers
CREATE TRIGGER add_name INSTEAD OF INSERT ON names BEGIN INSERT INTO customers (name) VALUES (new.name); END
CREATE TRIGGER closed BEFORE INSERT ON склады WHEN new.size = 0 BEGIN SELECT RAISE(ROLLBACK, 'no room'); END
CREATE TRIGGER telling BEFORE INSERT ON склады WHEN new.size = 1 BEGIN SELECT RAISE(ABORT, (SELECT min(name) FROM customers)); END
CREATE TRIGGER failing BEFORE INSERT ON склады WHEN new.size = 2 BEGIN SELECT json_extract('{}', name) FROM customers; END
CREATE TRIGGER ordering AFTER INSERT ON log BEGIN INSERT INTO orders (customer) VALUES (new.line); END
INSERT INTO customers VALUES (1, 'private-a', 'private-gold'), (2, 'private-b', 'private-gold'), (3, 'private-c', NULL)
INSERT INTO orders VALUES (1, 1, 10), (2, 2, 20), (3, 404, 30)
INSERT INTO items VALUES (1, 'private-x'), ('1', 'private-y'), (2, NULL)
INSERT INTO склады VALUES ('private-t', 5)
INSERT INTO tags VALUES ('known', 1)
INSERT INTO notes VALUES ('private-n')`

type database struct {
	image  *sandbox.Image
	schema *schema.Schema
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(script string) database {
	return must(sandbox.Run(context.Background(), sandbox.NewImage(nil, 0), sandbox.Options{Synthetic: true}, func(conn *sandbox.Conn) (database, error) {
		for line := range strings.Lines(strings.TrimSpace(script)) {
			must(0, conn.Exec(line))
		}
		var file bytes.Buffer
		size := must(conn.WriteTo(&file))
		return database{sandbox.NewImage(bytes.NewReader(file.Bytes()), size), must(sandbox.ReadSchema(conn))}, nil
	}))
}

// in calls work on a private view of the database.
func in[T any](db database, work func(*sandbox.Conn) T) T {
	return must(sandbox.Run(context.Background(), db.image, sandbox.Options{}, func(conn *sandbox.Conn) (T, error) { return work(conn), nil }))
}

func (db database) dump(conn *sandbox.Conn) string {
	var text strings.Builder
	for _, table := range db.schema.Tables {
		rows := must(conn.Query("SELECT * FROM " + schema.Quote(table.Name))).Rows
		slices.Sort(rows)
		for _, row := range rows {
			fmt.Fprint(&text, table.Name)
			for _, v := range row.Values() {
				fmt.Fprint(&text, " ", v.SQL())
			}
			fmt.Fprintln(&text)
		}
	}
	return text.String()
}

type outcome struct {
	operation.Effect
	err   error
	rows  string
	steps int64
}

// apply also checks what holds for every list: a refusal changes nothing and quotes no row.
func (db database) apply(t interface{ Errorf(string, ...any) }, operations []operation.Operation, assumptions ...assume.Assumption) outcome {
	return in(db, func(conn *sandbox.Conn) (o outcome) {
		before := db.dump(conn)
		start := conn.Steps()
		o.Effect, o.err = operation.Apply(conn, db.schema, operations, assumptions, nil)
		o.steps, o.rows = conn.Steps()-start, db.dump(conn)
		var refusal *verb.Error
		switch {
		case conn.InTransaction():
			t.Errorf("a transaction was left open after %v", o.err)
		case o.err == nil && (o.Digest == "") != (o.rows == before) && !slices.Contains(o.Tables, "notes"):
			t.Errorf("the digest is %q, and the rows went from\n%sto\n%s", o.Digest, before, o.rows)
		case o.err == nil:
		case !errors.As(o.err, &refusal):
			t.Errorf("%v is no refusal", o.err)
		case o.rows != before:
			t.Errorf("%v, but the rows changed to\n%s", o.err, o.rows)
		case strings.Contains(refusal.Message+refusal.Hint, "private-") && !strings.Contains(fmt.Sprint(operations), "private-"):
			t.Errorf("%#v quotes a row", refusal)
		}
		return o
	})
}

// parse reads operations such as `insert t {"a": 1}; update t {"a": 2} {"a": 1}; delete t {"a": 2}`.
func parse(text string) (operations []operation.Operation) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		words := strings.SplitN(strings.TrimSpace(part), " ", 3)
		o, objects := operation.Operation{Kind: words[0], Table: words[1]}, json.NewDecoder(strings.NewReader(words[2]))
		if o.Kind != operation.Delete {
			must(0, objects.Decode(&o.Values))
		}
		if objects.More() {
			must(0, objects.Decode(&o.Where))
		}
		operations = append(operations, o)
	}
	return operations
}

func refused(t *testing.T, text string, err error, want string) {
	t.Helper()
	var refusal *verb.Error
	if !errors.As(err, &refusal) {
		t.Errorf("%s: got %v, want %s", text, err, want)
		return
	}
	for part := range strings.SplitSeq(want, "|") {
		if !strings.Contains(refusal.Error()+" "+refusal.Hint, part) {
			t.Errorf("%s: %#v does not say %q", text, refusal, part)
		}
	}
}

var accepted = []struct {
	operations, effect, row string
}{
	{`insert ORDERS {"Id": 9007199254740993}`, "1 [orders]", "orders 9007199254740993 NULL 1.0"},
	{`insert orders {}`, "1 [orders]", "orders 4 NULL 1.0"},
	{`insert customers {"name": "x') --", "loyalty tier": true}`, "1 [customers]", "customers 4 'x'') --' '1'"},
	{`insert склады {"город": "Тверь"}`, "1 [склады]", "склады 'Тверь' NULL"},
	{`insert orders {"customer": 7}; insert customers {"id": 7, "name": "n"}`, "2 [orders customers]", "orders 4 7"},
	{`insert hens {"id": 1, "egg": 1}; insert eggs {"id": 1, "hen": 1}`, "2 [hens eggs]", "eggs 1 1"},
	{`insert loose {"tier": "none", "gone": 1}`, "1 [loose]", "loose 'none' 1"},
	{`insert names {"name": "n"}`, "1 [customers]", "names 'n'"},
	{`insert notes {"body": "b"}`, "1 [notes]", "notes 'b'"},
	{`insert log {"line": 1}`, "2 [log orders]", "orders 4 1"},
	{`insert docs {"body": "{\"owner\": 1}"}`, "1 [docs]", "docs"},
	{`update customers {"loyalty tier": "t"} {"loyalty tier": null}`, "1 [customers]", "customers 3 'private-c' 't'"},
	{`update orders {"amount": 5} {"customer": 404}`, "1 [orders]", "orders 3 404 5.0"},
	{`update items {"order_id": 1} {"sku": null}`, "1 [items]", "items 1 NULL"},
	{`update orders {"id": 8} {"id": 1}`, "3 [orders items]", "items 8 'private-y'"},
	{`update tags {"n": 2} {"rowid": 1}`, "1 [tags]", "tags 'known' 2"},
	{`delete orders {"id": 1}`, "3 [orders items]", "orders 2"},
	{`delete customers {"id": 1}; delete orders {"customer": 1}`, "4 [customers orders items]", "orders 2"},
	{`delete customers {"id": 1}; insert customers {"id": 1, "name": "n"}`, "2 [customers]", "customers 1 'n'"},
	{`insert customers {"id": 404, "name": "n"}; delete customers {"id": 404}`, "2 [customers]", "orders 3 404"},
}

func TestAccepted(t *testing.T) {
	db := build(shop)
	for _, c := range accepted {
		o := db.apply(t, parse(c.operations))
		if o.err != nil || fmt.Sprint(o.Rows, o.Tables) != c.effect || !strings.Contains(o.rows, c.row) {
			t.Errorf("%s: got %d %v (%v), want %s and the row %s in\n%s", c.operations, o.Rows, o.Tables, o.err, c.effect, c.row, o.rows)
		}
	}
}

var refusals = map[string]string{
	`upsert orders {}`:                         `invalid_mutation|operations[0]|"insert"`,
	`insert orders {}; insert order {}`:        `invalid_mutation|operations[1]|Did you mean "orders"`,
	`insert sqlite_schema {}`:                  `invalid_mutation|no table|Tables: customers`,
	`insert notes_data {}`:                     `invalid_mutation|no table`,
	`insert notes {"notes": "delete-all"}`:     `invalid_mutation|no column`,
	`insert orders {"amout": 1}`:               `invalid_mutation|amout|Did you mean "amount"`,
	`insert orders {"id": 5, "ID": 6}`:         `invalid_mutation|twice`,
	`insert orders {} {"id": 1}`:               `invalid_mutation|where`,
	`insert customers {"shout": "A"}`:          `invalid_mutation|generated`,
	`insert big {"id": 5}`:                     `invalid_mutation|view`,
	`delete names {"name": "n"}`:               `invalid_mutation|view`,
	`update orders {} {"id": 1}`:               `invalid_mutation|values`,
	`delete orders {}`:                         `invalid_mutation|where`,
	`delete склады {"rowid": 1}`:               `invalid_mutation|rowid`,
	`insert склады {"город": "a", "size": 2}`:  `invalid_mutation|JSON path`,
	`insert orders {}; insert orders {"id":1}`: `constraint_violation|operations[1]|orders.id`,
	`insert orders {"id": "x"}`:                `constraint_violation|orders.id must be an integer`,
	`insert orders {"amount": -1}`:             `constraint_violation|amount >= 0`,
	`insert customers {}`:                      `constraint_violation|customers.name`,
	`insert tags {"n": "x"}`:                   `constraint_violation|tags.n`,
	`insert items {"order_id": 1}`:             `constraint_violation|primary key items(order_id, sku) is NULL`,
	`insert склады {"город": "a", "size": 1}`:  `constraint_violation|trigger`,
	`insert log {"line": 9}`:                   `constraint_violation|orders(customer)`,
	`insert docs {"body": "{\"owner\": 9}"}`:   `constraint_violation|docs(owner)`,
	`insert orders {"customer": 404}`:          `constraint_violation|no parent`,
	`update customers {"id": 9} {"id": 1}`:     `constraint_violation|still has children`,
	`delete orders {"id": 99}`:                 `no_effect|matches no row`,
	`update orders {"amount": 10} {"id": 1}`:   `no_effect|already`,
	`insert tags {"name": "known"}`:            `no_effect|ignores`,

	`insert orders {}; insert склады {"город": "a", "size": 0}`:                          `constraint_violation|operations[1]|no room`,
	`insert orders {"customer": 9}; insert orders {}`:                                    `constraint_violation|operations[0]|orders(customer) references customers(id)`,
	`delete customers {"id": 3}; delete customers {"id": 2}; insert orders {}`:           `constraint_violation|operations[1]|still has children`,
	`delete orders {"id": 3}; insert orders {"customer": 9}`:                             `constraint_violation|operations[1]|no parent`,
	`insert customers {"name": "n"}; delete customers {"id": 4}; insert log {"line": 4}`: `constraint_violation|operations[2]`,
}

func TestRefused(t *testing.T) {
	db := build(shop)
	for text, want := range refusals {
		refused(t, text, db.apply(t, parse(text)).err, want)
	}
}

func TestDigestFollowsTheRowsNotTheSpelling(t *testing.T) {
	db, seen := build(shop), map[string]string{}
	for _, same := range [][]string{
		{`insert orders {"id": 4, "amount": 5}`, `insert ORDERS {"amount": "5.0", "customer": null}`, `insert orders {}; update orders {"amount": 5} {"id": 4}`},
		{`insert orders {"id": 4, "amount": 6}`},
		{`insert loose {"gone": 1}; insert loose {"gone": 2}`, `insert loose {"gone": 2}; insert loose {"gone": 1}`},
		{`insert loose {"gone": 1}; insert loose {"gone": 1}`},
		{`insert loose {"gone": 1}`},
		{`insert notes {"body": "a"}`},
		{`insert notes {"body": "b"}`},
	} {
		digest := db.apply(t, parse(same[0])).Digest
		if other, taken := seen[digest]; taken || digest == "" {
			t.Errorf("%s has the digest %q of %s", same[0], digest, other)
		}
		seen[digest] = same[0]
		for _, text := range same[1:] {
			if db.apply(t, parse(text)).Digest != digest {
				t.Errorf("%s and %s have different digests", same[0], text)
			}
		}
	}
}

func TestScriptGivesTheSameRows(t *testing.T) {
	db := build(shop)
	operations := parse(`insert customers {"name": "a\n'b\u0000", "loyalty tier": {"blob": "00ff"}}; insert orders {};
		update orders {"amount": {"real": "Inf"}} {"customer": null}; delete склады {"size": 5}`)
	script := operation.Script(db.schema, operations, nil)
	replayed := in(db, func(conn *sandbox.Conn) string {
		for line := range strings.Lines(script) {
			must(0, conn.Exec(line))
		}
		return db.dump(conn)
	})
	if want := db.apply(t, operations).rows; replayed != want {
		t.Errorf("%s\ngives\n%swant\n%s", script, replayed, want)
	}
}

func TestCostFollowsTheChange(t *testing.T) {
	db := build(`CREATE TABLE p (id INTEGER PRIMARY KEY, code TEXT)
		CREATE TABLE c (id INTEGER PRIMARY KEY, p INTEGER REFERENCES p ON DELETE CASCADE, n INT)
		CREATE TABLE other (n, same AS (n) REFERENCES other (id), id INTEGER PRIMARY KEY)
		CREATE INDEX by_p ON c (p)
		CREATE INDEX by_code ON p (code)
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) INSERT INTO p SELECT i, 'c' || i FROM n
		INSERT INTO c SELECT id, id, id FROM p
		INSERT INTO other (n) SELECT id FROM p`)
	rules := []assume.Assumption{
		{Kind: assume.NotNull, Table: "c", Columns: []string{"n"}},
		{Kind: assume.Check, Table: "c", SQL: "n IN (1, 2) OR n > 0"},
		{Kind: assume.Unique, Table: "p", Columns: []string{"code"}},
		{Kind: assume.NoRows, SQL: "SELECT 1 FROM other WHERE n < 0"},
		{Kind: assume.References, Table: "c", Columns: []string{"n"}, Parent: "p"},
	}
	for text, assumptions := range map[string][]assume.Assumption{
		`insert c {"p": 7, "n": 1}; insert p {"code": "new"}; update p {"code": "x"} {"id": 9}`: rules,
		`delete p {"id": 7}; delete p {"id": 8}`:                                                rules[:4],
	} {
		if o := db.apply(t, parse(text), assumptions...); o.err != nil || o.steps > 3000 {
			t.Errorf("%s took %d steps (%v) on tables of 5000 rows", text, o.steps, o.err)
		}
	}
}

func FuzzApply(f *testing.F) {
	for text := range refusals {
		f.Add(must(json.Marshal(parse(text))))
	}
	for _, c := range accepted {
		f.Add(must(json.Marshal(parse(c.operations))))
	}
	db := build(shop)
	rules := []assume.Assumption{{Kind: assume.Unique, Table: "склады", Columns: []string{"size"}}, {Kind: assume.Check, Table: "orders", SQL: "amount < 1000"}}
	f.Fuzz(func(t *testing.T, text []byte) {
		var operations []operation.Operation
		if json.Unmarshal(text, &operations) != nil {
			return
		}
		var stored []operation.Operation
		must(0, json.Unmarshal(must(json.Marshal(operations)), &stored))
		if first, again := db.apply(t, operations, rules...), db.apply(t, stored, rules...); first.rows != again.rows || first.Digest != again.Digest {
			t.Errorf("the operations give\n%sbut once stored\n%s", first.rows, again.rows)
		}
		if lines := statementsOf(operation.Script(db.schema, operations, nil)); len(lines) != len(operations) {
			t.Errorf("%d operations make a script with %d statements", len(operations), len(lines))
		}
	})
}

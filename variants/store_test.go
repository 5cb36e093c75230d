package variants_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// A bench is a shop, and a state root for tasks on it.
type bench struct {
	testing.TB
	folder string
	tasks  *snapshot.Store
	store  *variants.Store
}

func newBench(t testing.TB) *bench {
	b := &bench{TB: t, folder: t.TempDir()}
	b.query("shop.db", `CREATE TABLE customers (id INTEGER PRIMARY KEY);
		CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, amount INTEGER);
		INSERT INTO customers VALUES (1); INSERT INTO orders VALUES (1, 1, 10); SELECT 1`)
	b.tasks = snapshot.New(snapshot.Config{DataRoot: b.folder, StateRoot: filepath.Join(b.folder, "state")})
	t.Cleanup(func() { b.tasks.Close() })
	b.store = b.another()
	return b
}

// another returns a store that shares only the state root, as that of another process would.
func (b *bench) another() *variants.Store {
	store := variants.New(filepath.Join(b.folder, "state"), b.tasks)
	b.Cleanup(func() { store.Close() })
	return store
}

func (b *bench) ok(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) refused(err error, code, naming string) {
	b.Helper()
	var refusal *verb.Error
	if !errors.As(err, &refusal) || refusal.Code != code || !strings.Contains(refusal.Message+refusal.Hint, naming) {
		b.Errorf("got %#v, want %s naming %q", err, code, naming)
	}
}

func (b *bench) query(name, script string) (value string) {
	b.Helper()
	db, err := sql.Open("sqlite", filepath.Join(b.folder, name))
	b.ok(err)
	b.ok(errors.Join(db.QueryRow(script).Scan(&value), db.Close()))
	return value
}

// task registers a task that does not generate cases, unless a change says so.
func (b *bench) task(changes ...func(*snapshot.RegisterRequest)) snapshot.Task {
	b.Helper()
	request := snapshot.RegisterRequest{Name: "total", Question: "What is the total?", DatabasePath: "shop.db", ReferenceSQL: "SELECT sum(amount) FROM orders"}
	request.Generate = new(false)
	for _, change := range changes {
		change(&request)
	}
	reply, err := b.tasks.Register(b.Context(), request)
	b.ok(err)
	task, err := b.tasks.Task(b.Context(), reply.TaskID)
	b.ok(err)
	return task
}

func insert(table, column string, n int64) operation.Operation {
	return operation.Operation{Kind: operation.Insert, Table: table, Values: map[string]value.Value{column: value.Integer(n)}}
}

// order asks for a variant with one more order, which has no customer.
func order(task snapshot.Task, p variants.Partition, amount int64) variants.AddRequest {
	return variants.AddRequest{TaskID: task.ID, Name: fmt.Sprint("amount ", amount), Partition: p, Operations: []operation.Operation{insert("orders", "amount", amount)}}
}

func (b *bench) add(request variants.AddRequest) variants.AddReply {
	b.Helper()
	reply, err := b.store.Add(b.Context(), request)
	b.ok(err)
	return reply
}

func (b *bench) freeze(task snapshot.Task, p variants.Partition) variants.Suite {
	b.Helper()
	suite, err := b.another().Freeze(b.Context(), task, p)
	b.ok(err)
	return suite
}

func (b *bench) show(request variants.ShowRequest) variants.ShowReply {
	b.Helper()
	reply, err := b.store.Show(b.Context(), request)
	b.ok(err)
	return reply
}

func TestAddRefuses(t *testing.T) {
	b := newBench(t)
	task := b.task()
	first := b.add(order(task, "", 5))
	for _, c := range []struct {
		change       func(*variants.AddRequest)
		code, naming string
	}{
		{func(r *variants.AddRequest) { r.TaskID = "task_0" }, verb.NotFound, "task_id"},
		{func(r *variants.AddRequest) { r.Name = "" }, verb.InvalidInput, "name"},
		{func(r *variants.AddRequest) { r.Partition = "holdot" }, verb.InvalidInput, `"holdout"`},
		{func(r *variants.AddRequest) { r.Base = "emty" }, verb.InvalidInput, `"empty"`},
		{func(r *variants.AddRequest) { r.Operations = nil }, verb.InvalidInput, "operations is required"},
		{func(r *variants.AddRequest) { r.Operations = r.Operations[:0] }, operation.InvalidMutation, "empty"},
		{func(r *variants.AddRequest) { r.Operations = make([]operation.Operation, 10_001) }, operation.InvalidMutation, "10000"},
		{func(r *variants.AddRequest) { r.Operations[0] = insert("orders", "customer", 9) }, operation.ConstraintViolation, "customers"},
		{func(r *variants.AddRequest) { r.Operations[0] = insert("orders", "amount", 1<<63-1) }, "invalid_variant", "overflow"},
		{func(r *variants.AddRequest) { r.Operations[0] = insert("ORDERS", "Amount", 5) }, "duplicate_variant", first.VariantID},
	} {
		request := order(task, variants.Holdout, 6)
		c.change(&request)
		_, err := b.store.Add(t.Context(), request)
		b.refused(err, c.code, c.naming)
	}
	if counts := b.show(variants.ShowRequest{TaskID: task.ID}).VariantCounts; counts != (variants.Counts{Practice: 1}) {
		t.Errorf("counts are %+v", counts)
	}
	b.add(order(b.task(), "", 5)) // Another task's variant is no duplicate.
}

func TestAddWarns(t *testing.T) {
	b := newBench(t)
	request := order(b.task(), "", 5)
	request.Operations[0].Values["amount"] = value.Text("five")
	if w := b.add(request).Warnings; len(w) != 1 || !strings.Contains(w[0].Message, "orders.amount") {
		t.Errorf("text in a number column gave %v", w)
	}
	request.Operations = append(request.Operations, operation.Operation{Kind: operation.Delete, Table: "orders", Where: request.Operations[0].Values})
	if w := b.add(request).Warnings; len(w) == 0 || w[0].Code != operation.NoEffect {
		t.Errorf("operations that undo each other gave %v", w)
	}
}

func TestFreezeKeepsTheCasesAndTheirReferences(t *testing.T) {
	b := newBench(t)
	task := b.task()
	_, err := b.store.Freeze(t.Context(), task, variants.Practice)
	b.refused(err, "empty_suite", "practice")

	requests := []variants.AddRequest{order(task, "", 5), order(task, "", 10), order(task, "", 0), order(task, "", 0)}
	requests[1].Base = operation.Empty
	requests[2].Operations[0] = insert("customers", "id", 1<<60+1)
	requests[3].Base, requests[3].Operations = operation.Empty, nil
	for _, request := range requests {
		b.add(request)
	}
	_, err = b.store.Freeze(t.Context(), task, variants.Holdout)
	b.refused(err, "empty_suite", "holdout")
	if b.show(variants.ShowRequest{TaskID: task.ID}).Frozen {
		t.Error("a refused freeze froze the suite")
	}

	suite := b.freeze(task, variants.Practice)
	for i, total := range []value.Value{value.Integer(15), value.Integer(10), value.Integer(10), {}} {
		c, want := suite.Cases[i], value.Result{Columns: []string{"sum"}, Rows: []value.Row{value.NewRow(total)}}
		if c.Reference != want.Summary(false) || !reflect.DeepEqual(c.Operations, requests[i].Operations) {
			t.Errorf("case %d is %+v, want a total of %s", i, c, total.SQL())
		}
	}
	if !slices.Equal(suite.Cases[2].Changed, []string{"customers"}) || suite.Strength != nil {
		t.Errorf("got %+v", suite)
	}
	_, err = b.store.Add(t.Context(), order(task, variants.Holdout, 7))
	b.refused(err, "suite_frozen", "based_on")
	_, err = b.store.Freeze(t.Context(), task, variants.Holdout)
	b.refused(err, "empty_suite", "based_on")
}

func TestConcurrentAddAndFreeze(t *testing.T) {
	b := newBench(t)
	earlier := b.task()
	b.add(order(earlier, "", 0))
	task := b.task(func(r *snapshot.RegisterRequest) { r.BasedOn = earlier.ID })
	added := make(chan string, 100)
	var group sync.WaitGroup
	for range 3 {
		store := b.another()
		group.Go(func() {
			for amount := range int64(10) { // All add the same variants, so that each is taken once.
				reply, err := store.Add(t.Context(), order(task, "", amount+1))
				if err == nil {
					added <- reply.VariantID
				} else if code := verb.AsError(err).Code; code != "suite_frozen" && code != "duplicate_variant" {
					t.Error(err)
				}
			}
		})
	}
	<-added
	suite := b.freeze(task, variants.Practice)
	group.Wait()
	names := map[string]bool{}
	for _, c := range suite.Cases {
		names[c.Name] = true
	}
	if len(suite.Cases) != len(added)+2 || len(names) != len(suite.Cases) {
		t.Errorf("1 variant was carried over and %d accepted, but the suite has %d with %d names", len(added)+1, len(suite.Cases), len(names))
	}
}

func TestBasedOnCarriesOverWhatStillHolds(t *testing.T) {
	b := newBench(t)
	first := b.task()
	b.add(order(first, variants.Practice, 5))
	b.add(order(first, variants.Holdout, 6))
	for amount := range int64(7) {
		b.add(order(first, variants.Practice, -1-amount))
	}
	b.freeze(first, variants.Practice)
	second := b.task(func(r *snapshot.RegisterRequest) { r.BasedOn = first.ID })
	third := b.task(func(r *snapshot.RegisterRequest) {
		r.BasedOn, r.ReferenceSQL = second.ID, "SELECT count(*) FROM orders"
		r.Assumptions = []assume.Assumption{{Kind: assume.Check, Table: "orders", SQL: "amount > 0"}}
	})
	_, err := b.tasks.Remove(t.Context(), snapshot.TaskRequest{TaskID: first.ID})
	b.ok(err)

	shown := b.show(variants.ShowRequest{TaskID: third.ID})
	if shown.Frozen || shown.VariantCounts != (variants.Counts{Practice: 1, Holdout: 1}) || len(shown.Warnings) != 6 ||
		!strings.Contains(shown.Warnings[0].Message, `"amount -1"`) || !strings.HasPrefix(shown.Warnings[5].Message, "2 more") {
		t.Errorf("got %+v", shown)
	}
	_, err = b.store.Add(t.Context(), order(third, "", 6))
	b.refused(err, "duplicate_variant", "holdout")
	c, two := b.freeze(third, variants.Holdout).Cases[0], value.Result{Columns: []string{"n"}, Rows: []value.Row{value.NewRow(value.Integer(2))}}
	if !slices.Equal(c.CarriedFrom, []string{first.ID, second.ID}) || c.Reference != two.Summary(false) {
		t.Errorf("got %+v", c)
	}
}

func TestShowListsTheNewest(t *testing.T) {
	b := newBench(t)
	task := b.task()
	var last string
	for amount := range int64(22) {
		last = b.add(order(task, "", amount)).VariantID
	}
	shown := b.show(variants.ShowRequest{TaskID: task.ID})
	if len(shown.Variants) != 20 || shown.VariantsOmitted != 2 || shown.Variants[19].VariantID != last || shown.Variants[19].Operations != nil {
		t.Errorf("got %+v", shown)
	}
	if one := b.show(variants.ShowRequest{TaskID: task.ID, VariantID: last}).Variants; len(one) != 1 || len(one[0].Operations) != 1 {
		t.Errorf("got %+v", one)
	}
	_, err := b.store.Show(t.Context(), variants.ShowRequest{TaskID: b.task().ID, VariantID: last})
	b.refused(err, verb.NotFound, last)
}

func TestExport(t *testing.T) {
	b := newBench(t)
	task := b.task()
	for base, want := range map[operation.Base]string{operation.Snapshot: "15 ok", operation.Empty: "5 ok"} {
		add := order(task, "", 5)
		add.Base = base
		request := variants.ExportRequest{TaskID: task.ID, VariantID: b.add(add).VariantID, Output: filepath.Join(b.folder, string(base))}
		_, err := b.store.Export(t.Context(), request)
		b.ok(err)
		if got := b.query(string(base), "SELECT sum(amount) || ' ' || integrity_check FROM orders, pragma_integrity_check"); got != want {
			t.Errorf("%s: got %q, want %q", base, got, want)
		}
		request.Output = filepath.Join(b.folder, "shop.db")
		_, err = b.store.Export(t.Context(), request)
		b.refused(err, verb.InvalidInput, "exists")
		request.Output = filepath.Join(b.folder, "nowhere", "case.db")
		_, err = b.store.Export(t.Context(), request)
		b.refused(err, verb.InvalidInput, "folder")
	}
	if entries, _ := os.ReadDir(b.folder); len(entries) != 4 || b.query("shop.db", "SELECT count(*) FROM orders") != "1" {
		t.Errorf("the folder holds %v, or the shop changed", entries)
	}
}

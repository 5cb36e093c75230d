package memory

import (
	"context"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
)

const (
	shop = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, tier TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, amount REAL NOT NULL);
INSERT INTO customers VALUES (1, 'Harbour Books', 'gold'), (2, 'buyer@example.com', 'count'), (3, 'Тверской завод  ', 'NULL');
INSERT INTO orders VALUES (1, 1, 10), (2, 2, 20);`
	right = "SELECT COUNT(*) FROM orders"
	wrong = "SELECT COUNT(customer) FROM orders"
)

// site is the four real modules on a fresh state root, with a shop in the data root.
type site struct {
	*Store
	t          testing.TB
	ctx        context.Context
	root, data string
	snapshots  *snapshot.Store
	suites     *variants.Store
	evaluator  *evaluate.Service
}

func newSite(t testing.TB) *site {
	s := (&site{t: t, root: filepath.Join(t.TempDir(), "state")}).at(t.TempDir())
	s.database("shop.db", shop)
	return s
}

// at returns another process's view of the same state root, with some data root.
func (s *site) at(data string) *site {
	other := &site{t: s.t, ctx: s.t.Context(), root: s.root, data: data}
	other.snapshots = snapshot.New(snapshot.Config{StateRoot: s.root, DataRoot: data})
	other.suites = variants.New(s.root, other.snapshots)
	other.evaluator = evaluate.New(s.root, other.snapshots, other.suites)
	other.Store = New(s.root, other.snapshots, other.evaluator)
	s.t.Cleanup(func() {
		other.Close()
		other.evaluator.Close()
		other.suites.Close()
		other.snapshots.Close()
	})
	return other
}

// ok stops the test binary on an error, with the stack that shows where.
func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *site) database(name, script string) {
	db := ok(sql.Open("sqlite", filepath.Join(s.data, name)))
	defer db.Close()
	ok(db.Exec(script))
}

func (s *site) register(reference string, options snapshot.Options) string {
	return ok(s.snapshots.Register(s.ctx, snapshot.RegisterRequest{
		Name: "task", Question: "How many?", DatabasePath: "shop.db", ReferenceSQL: reference, Options: options,
	})).TaskID
}

// task has an order with no customer in practice, and the given order in the holdout.
func (s *site) taskWith(holdoutOrder string) string {
	id := s.register(right, snapshot.Options{Generate: new(false)})
	for partition, values := range map[variants.Partition]string{variants.Practice: `{"amount": 5}`, variants.Holdout: holdoutOrder} {
		request := variants.AddRequest{TaskID: id, Name: "one more order", Partition: partition}
		ok(0, json.Unmarshal([]byte(`[{"kind": "insert", "table": "orders", "values": `+values+`}]`), &request.Operations))
		ok(s.suites.Add(s.ctx, request))
	}
	return id
}

func (s *site) task() string { return s.taskWith(`{"amount": 700}`) }

func (s *site) run(task, query string, partition variants.Partition) string {
	return ok(s.evaluator.Run(s.ctx, evaluate.RunRequest{TaskID: task, CandidateSQL: query, Partition: partition})).AttemptID
}

// proposal makes the two practice attempts and returns a request that they back.
func (s *site) proposal(task, failing, passing string) ProposeRequest {
	return ProposeRequest{
		TaskID: task, FailingAttemptID: s.run(task, failing, variants.Practice), PassingAttemptID: s.run(task, passing, variants.Practice),
		Title: "Count rows with a star", Rule: "COUNT(column) skips NULLs.",
	}
}

// proven is a proposal whose corrected SQL has passed the holdout.
func (s *site) proven(task, failing, passing string) ProposeRequest {
	request := s.proposal(task, failing, passing)
	s.run(task, passing, variants.Holdout)
	return request
}

func (s *site) learn(request ProposeRequest) string {
	return ok(s.Activate(s.ctx, LessonRequest{ok(s.Propose(s.ctx, request)).LessonID})).LessonID
}

func (r ProposeRequest) saying(title, rule string, tags ...string) ProposeRequest {
	r.Title, r.Rule, r.Tags = title, rule, tags
	return r
}

func (s *site) show(id string) Record { return ok(s.Show(s.ctx, LessonRequest{id})).Record }

// finds checks the titles that a request retrieves, in order.
func (s *site) finds(request RetrieveRequest, titles ...string) RetrieveReply {
	s.t.Helper()
	reply := ok(s.Retrieve(s.ctx, request))
	var got []string
	for _, l := range reply.Lessons {
		got = append(got, l.Title)
	}
	if !slices.Equal(got, titles) {
		s.t.Fatalf("%+v finds %q, want %q", request, got, titles)
	}
	return reply
}

func errOf[T any](_ T, err error) error { return err }

func (s *site) refused(err error, code, naming string) {
	s.t.Helper()
	if codeOf(err) != code || !strings.Contains(err.Error(), naming) {
		s.t.Errorf("got %v, want %s naming %q", err, code, naming)
	}
}

func warned(notes verb.Notes, code string) bool {
	return slices.ContainsFunc(notes.Warnings, func(w verb.Warning) bool { return w.Code == code })
}

const (
	allAmounts  = "SELECT sum(amount) FROM orders"
	paidAmounts = "SELECT sum(amount) FROM orders WHERE amount > 0"
)

var hasCustomer = &assume.Assumption{Kind: assume.NotNull, Table: "orders", Columns: []string{"customer"}}

func pair(title, failing, passing string) ProposeRequest {
	return ProposeRequest{DatabasePath: "shop.db", Title: title, Rule: title + ".", FailingSQL: failing, PassingSQL: passing}
}

func answer(title string, a *assume.Assumption) ProposeRequest {
	return ProposeRequest{DatabasePath: "shop.db", Title: title, Rule: title + ".", Assumption: a}
}

// applying checks the titles of the lessons that apply to a draft, in order.
func (s *site) applying(path, draft string, titles ...string) RetrieveReply {
	s.t.Helper()
	reply := ok(s.Retrieve(s.ctx, RetrieveRequest{DatabasePath: path, SQL: draft}))
	var got []string
	for _, l := range reply.Lessons {
		if l.Applies != nil && *l.Applies {
			got = append(got, l.Title)
		}
	}
	if !slices.Equal(got, titles) {
		s.t.Errorf("on %s, %q apply to %s; want %q", path, got, draft, titles)
	}
	return reply
}

func (s *site) writeTeamFile(text string) {
	ok(0, os.WriteFile(filepath.Join(s.data, "cf-eval.yaml"), []byte(text), 0o600))
}

package variants_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants"
)

const someOrders = "SELECT id FROM orders WHERE amount > :least AND id IN (sqlc.slice('ids'))"

func asking(sql string) func(*snapshot.RegisterRequest) {
	return func(r *snapshot.RegisterRequest) { r.ReferenceSQL = sql }
}

// giving asks for a variant with parameters, written as JSON, and no operations.
func (b *bench) giving(task snapshot.Task, parameters string) variants.AddRequest {
	b.Helper()
	request := variants.AddRequest{TaskID: task.ID, Name: parameters}
	b.ok(json.Unmarshal([]byte(parameters), &request.Parameters))
	return request
}

func (b *bench) holds(parameters value.Parameters, want string) {
	b.Helper()
	if got, err := json.Marshal(parameters); string(got) != want {
		b.Errorf("the parameters are %s, %v; want %s", got, err, want)
	}
}

func TestAVariantKeepsItsParameters(t *testing.T) {
	b := newBench(t)
	task := b.task(asking(someOrders))
	const want = `{"ids":[1],"least":5}`
	id := b.add(b.giving(task, `{":least": 5, "2": 1}`)).VariantID
	b.holds(b.show(variants.ShowRequest{TaskID: task.ID, VariantID: id}).Variants[0].Parameters, want)
	exported, err := b.store.Export(t.Context(), variants.ExportRequest{TaskID: task.ID, VariantID: id, Output: filepath.Join(b.folder, "case.db")})
	b.ok(err)
	b.holds(exported.Parameters, want)

	_, err = b.store.Add(t.Context(), b.giving(task, want))
	b.refused(err, "duplicate_variant", "same rows and parameters")
	b.add(b.giving(task, `{"least": 50, "ids": [1]}`))
	b.add(b.giving(task, `{"ids": []}`))
	b.add(order(task, variants.Practice, 7))

	cases := b.freeze(task, variants.Practice).Cases
	b.holds(cases[0].Parameters, want)
	b.holds(cases[2].Parameters, `{"ids":[]}`)
	var unknown value.Summary
	if cases[0].Reference == unknown || cases[1].Reference == unknown || cases[0].Reference == cases[1].Reference {
		t.Errorf("one row and none are summed up as %v and %v", cases[0].Reference, cases[1].Reference)
	}
	if cases[2].Reference != unknown || cases[3].Reference != unknown {
		t.Errorf("results for invented values were stored: %v, %v", cases[2].Reference, cases[3].Reference)
	}

	next := b.task(asking("SELECT id FROM orders WHERE id IN (sqlc.slice(ids))"), func(r *snapshot.RegisterRequest) { r.BasedOn = task.ID })
	carried := b.freeze(next, variants.Practice)
	if len(carried.Cases) != 2 || len(carried.Warnings) != 2 || !strings.Contains(carried.Warnings[0].Message, `no parameter "least"`) {
		t.Fatalf("carried over: %+v", carried)
	}
	b.holds(carried.Cases[0].Parameters, `{"ids":[]}`)
}

func TestParametersThatDoNotFitAreRefused(t *testing.T) {
	b := newBench(t)
	task := b.task(asking(someOrders), func(r *snapshot.RegisterRequest) {
		r.Parameters = assume.Parameters{"least": {Type: "integer", Nullable: new(false), Check: "least < 100"}}
	})
	for parameters, naming := range map[string]string{
		`{"laest": 1}`:         `"least"`,
		`{"least": 1, "1": 2}`: "two values",
		`{"least": [1]}`:       "no slice",
		`{"least": null}`:      "NULL breaks",
		`{"least": "1"}`:       `"type":"integer"`,
		`{"least": 100}`:       "least < 100",
		`{}`:                   "operations is required",
	} {
		_, err := b.store.Add(t.Context(), b.giving(task, parameters))
		b.refused(err, "invalid_input", naming)
	}
	_, err := b.store.Add(t.Context(), b.giving(b.task(), `{"least": 1}`))
	b.refused(err, "invalid_input", `no parameter "least"`)
	_, err = b.store.Add(t.Context(), b.giving(b.task(asking("SELECT id FROM orders WHERE abs(:n) > 0")), `{"n": -9223372036854775808}`))
	b.refused(err, "invalid_variant", "integer overflow")
}

func TestAWriteLeavesItsVariantAsItIs(t *testing.T) {
	b := newBench(t)
	task := b.task(asking("DELETE FROM orders WHERE amount > :least RETURNING id"), func(r *snapshot.RegisterRequest) { r.Writes = true })
	request := b.giving(task, `{"least": 0}`)
	request.Operations = order(task, variants.Practice, 7).Operations
	added := b.add(request)
	if c := b.freeze(task, variants.Practice).Cases[0]; c.Reference != (value.Summary{}) || added.RowsChanged != 1 {
		t.Errorf("the case is %+v, and changed %d rows", c, added.RowsChanged)
	}
	_, err := b.store.Export(t.Context(), variants.ExportRequest{TaskID: task.ID, VariantID: added.VariantID, Output: filepath.Join(b.folder, "case.db")})
	if b.ok(err); b.query("case.db", "SELECT count(*) FROM orders") != "2" {
		t.Error("the exported case lacks the rows that the reference deletes")
	}

	// A refusal is one of the things that a write can do, so it does not spoil a variant.
	refusing := b.task(asking("INSERT INTO customers VALUES (:id)"), func(r *snapshot.RegisterRequest) { r.Writes = true })
	b.add(b.giving(refusing, `{"id": 1}`))
}

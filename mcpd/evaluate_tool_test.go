package mcpd

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/mcpd/internal/view"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const (
	allOrders   = "SELECT count(*) FROM orders"
	knownOrders = "SELECT count(customer) FROM orders"
	// report makes many bets, and its witnesses have many columns.
	report = `SELECT c.name, count(o.amount), sum(o.amount) / count(*), max(o.day) FROM customers c JOIN orders o ON o.customer = c.id
JOIN items i ON i.order_id = o.id WHERE c.id NOT IN (SELECT customer FROM orders WHERE amount < 0) AND c.note_1 <> 'x' GROUP BY c.name ORDER BY 2 DESC LIMIT 1`
)

type args map[string]any

// shop is the built-in components over one database with a wide table.
type shop struct {
	Components
	t     *testing.T
	state string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newShop(t *testing.T) *shop {
	t.Helper()
	data, state := t.TempDir(), filepath.Join(t.TempDir(), "state")
	var notes strings.Builder
	for i := range 60 {
		fmt.Fprintf(&notes, ", note_%d TEXT", i)
	}
	db := must(sql.Open("sqlite", filepath.Join(data, "shop.db")))
	must(db.Exec(`CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL` + notes.String() + `);
		CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers, amount INTEGER, day DATE NOT NULL);
		CREATE TABLE items (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders);
		INSERT INTO customers (id, name, note_1) VALUES (1, 'private-a', 'private-b'); INSERT INTO orders VALUES (1, 1, 5, '2026-01-02'); INSERT INTO items VALUES (1, 1);`))
	must(0, db.Close())
	c, closeAll := Open(snapshot.Config{StateRoot: state, DataRoot: data})
	t.Cleanup(func() { must(0, closeAll()) })
	return &shop{c, t, state}
}

// call returns a tool's reply, which must fit its output schema and hold nothing of the rows.
func (s *shop) call(name string, arguments args) string {
	s.t.Helper()
	tools := s.tools()
	tool := tools[slices.IndexFunc(tools, func(t server.ServerTool) bool { return t.Tool.Name == name })]
	var request mcp.CallToolRequest
	request.Params.Name, request.Params.RawArguments = name, must(json.Marshal(arguments))
	text := must(tool.Handler(s.t.Context(), request)).Content[0].(mcp.TextContent).Text
	var output jsonschema.Schema
	must(0, json.Unmarshal(tool.Tool.RawOutputSchema, &output))
	if err := must(output.Resolve(nil)).Validate(decoded[any](text)); err != nil || strings.Contains(text, "private-") {
		s.t.Errorf("%v in %s", err, text)
	}
	return text
}

func (s *shop) evaluateFile(arguments args) string {
	s.t.Helper()
	arguments["database_path"] = "shop.db"
	return s.call("evaluate", arguments)
}

func decoded[T any](text string) (reply T) {
	must(0, json.Unmarshal([]byte(text), &reply))
	return reply
}

// want checks that a reply has each part, and lacks each that starts with "!".
func want(t *testing.T, reply string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(reply, absent) == negated {
			t.Errorf("want %s in %s", part, reply)
		}
	}
}

func TestCallsWithoutATaskAreBriefAndWriteNoState(t *testing.T) {
	s := newShop(t)
	want(t, s.call("get_task", args{"database_path": "shop.db"}), "order_id INTEGER NOT NULL REFERENCES orders")
	want(t, s.call("get_task", args{"database_path": "shop.db", "detail": "full"}), "order_id", "note_59")
	want(t, s.call("get_task", args{"database_path": "shop.db", "tables": []string{"items"}}), "order_id", "!note_1")
	want(t, s.evaluateFile(args{"candidate_sql": knownOrders}),
		`"mistake":"count_nullable"`, `"values":{"customer":null}`, `"draft_result":[[0]]`, `"alternative_result":[[1]]`, `"left_out"`, "!reference_", "!INSERT")
	want(t, s.evaluateFile(args{"candidate_sql": knownOrders, "detail": "full"}), `"draft_result"`, `"day":`, "INSERT", "!left_out")
	want(t, s.evaluateFile(args{"candidate_sql": allOrders}), `"findings":[]`, `"looked_for":`, `"tried":`)
	want(t, s.evaluateFile(args{"candidate_sql": knownOrders, "reference_sql": allOrders}), `"status":"fail"`, `"reference_result":[[1]]`, "!attempt_id", "!INSERT")
	want(t, s.evaluateFile(args{"drafts": []string{knownOrders, allOrders, "SELECT nope"}}), `"groups":[{"drafts":[0]},{"drafts":[1]}]`, `"draft":2`, `"question":`, "!INSERT")
	if entries, _ := os.ReadDir(s.state); len(entries) > 0 {
		t.Errorf("the state root has %v", entries)
	}
	want(t, s.call("get_task", args{}), `"tasks":[]`, `"databases":[{"database_path":"shop.db"`)
}

func TestBriefRepliesKeepToTheirBudgets(t *testing.T) {
	s := newShop(t)
	long := "SELECT count(customer) FROM orders WHERE day > '2000-01-01'" + strings.Repeat("\n-- Why this filter is here, at some length.", 100)
	var drafts []string
	for i := range 32 {
		drafts = append(drafts, fmt.Sprintf("SELECT c.*, %d FROM customers c", i), fmt.Sprintf("SELECT no_%d FROM customers", i))
	}
	for name, c := range map[string]struct {
		arguments args
		most      int
		parts     []string
	}{
		"one finding of a wide report": {args{"candidate_sql": report, "limit": 1}, 3000, []string{`"draft_result"`, `"findings_omitted"`}},
		"one finding of a long query":  {args{"candidate_sql": long, "limit": 1}, 3000, []string{`"alternative_edit"`, `"draft_result"`}},
		"many findings":                {args{"candidate_sql": report, "limit": 50}, 8000, []string{`"draft_result"`}},
		"wide results": {
			args{"reference_sql": "SELECT * FROM customers", "candidate_sql": "SELECT * FROM customers WHERE note_7 NOT NULL"},
			3000, []string{`"reference_result"`, "result columns"},
		},
		"many drafts": {args{"drafts": drafts}, 8000, []string{`"splits_omitted"`, `"failed_omitted"`, `"question"`, `{"drafts":[62]}`}},
	} {
		t.Run(name, func(t *testing.T) {
			reply := s.evaluateFile(c.arguments)
			want(t, reply, c.parts...)
			if spaced := len(reply) + strings.Count(reply, ",") + strings.Count(reply, ":"); spaced > c.most {
				t.Errorf("%d bytes: %s", spaced, reply)
			}
		})
	}
}

func TestCallsWithATaskAreFullUnlessAskedToBeBrief(t *testing.T) {
	s := newShop(t)
	registration := args{"name": "n", "question": "q", "database_path": "shop.db", "reference_sql": knownOrders}
	reply := s.call("register_task", registration)
	want(t, reply, `"reference_result"`, "INSERT", "!draft_", "!left_out")
	registration["detail"] = "brief"
	want(t, s.call("register_task", registration), `"draft_result"`, "!INSERT")

	attempt := args{"task_id": decoded[snapshot.RegisterReply](reply).TaskID, "candidate_sql": allOrders}
	reply = s.call("evaluate", attempt)
	stored := must(s.Evaluate.Show(t.Context(), evaluate.ShowRequest{AttemptID: decoded[evaluate.RunReply](reply).AttemptID})).Attempt
	if whole := string(verb.Encode(stored.RunReply, nil)); !reflect.DeepEqual(decoded[any](reply), decoded[any](whole)) {
		t.Errorf("got %s\nwant %s", reply, whole)
	}
	attempt["detail"] = "brief"
	want(t, s.call("evaluate", attempt), `"attempt_id"`, `"values":{"customer":null}`, "!INSERT")
}

func TestEvaluateRefusesWhatItWouldIgnore(t *testing.T) {
	s := newShop(t)
	for naming, arguments := range map[string]args{
		"task_id or database_path":     {"candidate_sql": allOrders},
		"candidate_sql or drafts":      {"database_path": "shop.db", "reference_sql": allOrders},
		"candidate_sql is required":    {"task_id": "t"},
		"no assumptions and no writes": {"task_id": "t", "candidate_sql": allOrders, "writes": true, "assumptions": []args{{"kind": "unique"}}},
		"no database_path":             {"task_id": "t", "candidate_sql": allOrders, "database_path": "shop.db"},
		"no reference_sql":             {"database_path": "shop.db", "drafts": []string{allOrders, allOrders}, "reference_sql": allOrders},
		"no partition":                 {"database_path": "shop.db", "candidate_sql": allOrders, "partition": "holdout"},
	} {
		want(t, s.call("evaluate", arguments), `"code":"invalid_input"`, naming)
	}
	want(t, s.evaluateFile(args{"candidate_sql": allOrders, "partition": "practice", "seed": 1, "generate": true, "drafts": []string{}, "task_id": ""}), `"ok":true`)
}

func TestAWrapperServesCallsWithoutATask(t *testing.T) {
	s := newShop(t)
	s.Snapshot, s.Evaluate = struct{ Snapshot }{s.Snapshot}, struct{ Evaluate }{s.Evaluate}
	want(t, s.call("get_task", args{}), `"ok":true`, "shop.db")
	want(t, s.call("get_task", args{"database_path": "shop.db"}), `"ok":true`, "orders")
	want(t, s.evaluateFile(args{"drafts": []string{allOrders, allOrders}}), `"ok":true`, `"groups"`)
	want(t, s.evaluateFile(args{"candidate_sql": knownOrders}), "count_nullable")
}

func (s *shop) teach(lesson args) string {
	s.t.Helper()
	lesson["database_path"] = "shop.db"
	id := decoded[memory.ProposeReply](s.call("propose_lesson", lesson)).LessonID
	want(s.t, s.call("activate_lesson", args{"lesson_id": id}), `"status":"active"`)
	return id
}

func TestEveryCallWithoutATaskCarriesTheLessonsThatApply(t *testing.T) {
	s := newShop(t)
	id := s.teach(args{"title": "Star", "rule": strings.Repeat("Count every row. ", 200), "failing_sql": knownOrders, "passing_sql": allOrders})
	lesson := `"lesson_id":"` + id + `","title":"Star"`
	audit := s.evaluateFile(args{"candidate_sql": knownOrders, "limit": 1})
	want(t, audit, `"lessons":[{`+lesson, `"lesson":"Star"`, `"draft_result":[[0]]`, "the end of long rules")
	if len(audit) > 3000 || strings.Count(audit, `"witness":`) != 1 {
		t.Errorf("the audit has %d bytes, want at most 3000 and one witness: %s", len(audit), audit)
	}
	want(t, s.evaluateFile(args{"candidate_sql": allOrders}), `"lessons":[]`)
	want(t, s.evaluateFile(args{"candidate_sql": knownOrders, "reference_sql": knownOrders}), `"status":"pass"`, lesson)

	drafts := []string{allOrders}
	for i := range 40 {
		drafts = append(drafts, fmt.Sprintf("SELECT count(o%d.customer) FROM orders o%[1]d", i))
	}
	compared := s.evaluateFile(args{"drafts": drafts})
	want(t, compared, `{"draft":1,`+lesson, `!{"draft":0,`, `"splits":[]`, `"settled":[{"lesson_id":"`+id, `"picks":0`)
	if len(compared) > 8000 {
		t.Errorf("the comparison has %d bytes, want at most 8000: %s", len(compared), compared)
	}
}

func TestAnAnswerSettlesQuestionsButNoVerdict(t *testing.T) {
	s := newShop(t)
	rule := args{"kind": "not_null", "table": "orders", "columns": []string{"customer"}}
	settled := `"settled":[{"lesson_id":"` + s.teach(args{"title": "Known", "rule": "Guests get an account.", "assumption": rule})
	want(t, s.evaluateFile(args{"candidate_sql": knownOrders}), `"findings":[]`, settled)
	want(t, s.evaluateFile(args{"drafts": []string{knownOrders, allOrders}}), `"splits":[]`, settled)
	want(t, s.evaluateFile(args{"candidate_sql": knownOrders, "reference_sql": allOrders}), `"status":"fail"`, "ruled_out_by_lesson")
	registered := s.call("register_task", args{"name": "n", "question": "q", "database_path": "shop.db", "reference_sql": knownOrders})
	want(t, registered, `"findings":[]`, settled)
	want(t, s.call("evaluate", args{"task_id": decoded[snapshot.RegisterReply](registered).TaskID, "candidate_sql": allOrders}), `"status":"fail"`)
}

func TestAMigrationIsJudged(t *testing.T) {
	s := newShop(t)
	const required = "ALTER TABLE orders ADD COLUMN paid INTEGER NOT NULL"
	want(t, s.evaluateFile(args{"migration_sql": required}), `"status":"fail"`, `"kind":"fails"`, "INSERT INTO", `"rows_refused"`, `!"operations"`)
	want(t, s.evaluateFile(args{"migration_sql": required, "detail": "full"}), `"operations"`, `"before"`)
	want(t, s.evaluateFile(args{"migration_sql": required + " DEFAULT 0", "transaction": false, "foreign_keys": true}),
		`"status":"pass"`, `"harms":[]`, `"modes_tried":[{"transaction":false,"foreign_keys":true}]`)
	want(t, s.evaluateFile(args{"migration_sql": required, "candidate_sql": allOrders}), `"code":"invalid_input"`, "no candidate_sql")
}

func TestABriefReplyKeepsAFixThatHasManyPlaces(t *testing.T) {
	s := newShop(t)
	s.teach(args{"title": "Paid", "rule": "Samples are free.", "failing_sql": allOrders, "passing_sql": allOrders + " WHERE amount > 0"})
	var parts []string
	for i := range 12 {
		parts = append(parts, fmt.Sprintf("(SELECT count(*) FROM orders WHERE id > %d) AS %s_%[1]d", i, strings.Repeat("orders_", 8)))
	}
	audit := s.evaluateFile(args{"candidate_sql": "SELECT " + strings.Join(parts, ", ")})
	if got := strings.Count(audit, "AND amount > 0"); got != len(parts) || len(audit) > 3000 {
		t.Errorf("the audit has the fix in %d places and %d bytes, want %d and at most 3000: %s", got, len(audit), len(parts), audit)
	}
}

func TestABriefReplyDropsRepeatedFindingsBeforeLessons(t *testing.T) {
	const lessons = 10
	var whole evaluate.AuditReply
	for i := range lessons {
		title, rule := fmt.Sprint("Rule ", i), strings.Repeat("A long rule. ", 22)
		whole.Lessons = append(whole.Lessons, evaluate.AppliedLesson{LessonID: title, Title: title, Rule: rule, AlternativeSQL: allOrders})
		whole.Findings = append(whole.Findings, evaluate.Finding{Lesson: title, Summary: rule, AlternativeSQL: allOrders})
	}
	whole.Findings = append(whole.Findings, evaluate.Finding{Mistake: "count_nullable"})
	if brief := view.OfAudit(view.Brief, whole, knownOrders); len(brief.Lessons) != lessons || len(brief.Findings) != 1 {
		t.Errorf("the reply has %d lessons and %d findings, want %d and the one that is no lesson", len(brief.Lessons), len(brief.Findings), lessons)
	}
}

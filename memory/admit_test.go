package memory

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func TestAPairIsKeptInTwoCallsAndCountedOnce(t *testing.T) {
	s := newSite(t)
	request := pair("Paid", allAmounts, paidAmounts)
	proposed := ok(s.Propose(s.ctx, request))
	if proposed.BackedBy != ByChoice || proposed.Fix == nil || proposed.Warnings != nil {
		t.Errorf("the proposal gave %+v, want a fix that is backed by choice, and no warning", proposed)
	}
	s.applying("shop.db", allAmounts)
	active := ok(s.Activate(s.ctx, LessonRequest{proposed.LessonID}))
	if active.BackedBy != ByChoice || !active.HoldoutDiscriminates || active.Warnings != nil {
		t.Errorf("the activation gave %+v, want choice, a holdout that tells the two apart, and no warning", active)
	}
	hit := s.applying("shop.db", allAmounts, "Paid").Lessons[0]
	if hit.Witness == nil || hit.DiffersToday == nil || *hit.DiffersToday {
		t.Errorf("the lesson is %+v, want a witness and no difference today", hit)
	}
	s.applying("shop.db", paidAmounts)

	request.DatabasePath, request.FailingSQL = "./shop.db", "\ufeffselect SUM(amount)\r\nfrom orders;"
	s.learn(request)
	if got := s.show(proposed.LessonID); got.Confirmations != 1 || len(ok(s.snapshots.List(s.ctx, snapshot.ListRequest{})).Tasks) != 1 {
		t.Errorf("after the same pair again the lesson is %+v, want one confirmation and one task", got)
	}
}

func TestARefusedProposalLeavesNothing(t *testing.T) {
	s := newSite(t)
	both := pair("t", allAmounts, paidAmounts)
	both.Assumption = hasCustomer
	mixed := pair("t", allAmounts, paidAmounts)
	mixed.TaskID = "task_0"
	nowhere := pair("t", allAmounts, paidAmounts)
	nowhere.DatabasePath = "../shop.db"
	for _, c := range []struct {
		request      ProposeRequest
		code, naming string
	}{
		{pair("t", right, "select count(*) from orders;"), invalidEvidence, "same statement"},
		{pair("t", right, "SELECT count(id) FROM orders"), invalidEvidence, "differ"},
		{pair("t", "SELECT nope FROM orders", right), invalidEvidence, "failing_sql"},
		{pair("t", right, "SELECT nope FROM orders"), invalidEvidence, "passing_sql: no such column: nope"},
		{pair("t", right, "DROP TABLE orders"), invalidEvidence, "passing_sql"},
		{pair("t", "SELECT random()", right), invalidEvidence, "failing_sql"},
		{pair("t", right, " "), verb.InvalidInput, "passing_sql is required"},
		{pair("t", right, right+" WHERE 'ghp_"+strings.Repeat("a1B2", 9)+"'"), sensitiveLesson, "passing_sql"},
		{both, verb.InvalidInput, "failing_sql does not go with assumption"},
		{mixed, verb.InvalidInput, "database_path does not go with task_id"},
		{nowhere, "path_not_allowed", ""},
		{answer("t", &assume.Assumption{Kind: assume.Check, Table: "orders", SQL: "amount > 15"}), "assumption_violation", "assumption: today's data"},
		{answer("t", &assume.Assumption{Kind: assume.Unique, Table: "order", Columns: []string{"id"}}), verb.InvalidInput, `assumption: there is no table "order"`},
	} {
		s.refused(errOf(s.Propose(s.ctx, c.request)), c.code, c.naming)
	}
	tasks, lessons := ok(s.snapshots.List(s.ctx, snapshot.ListRequest{})).Tasks, ok(s.List(s.ctx, ListRequest{})).Lessons
	if len(tasks)+len(lessons) > 0 {
		t.Errorf("the tasks %v and the lessons %v are left, want none", tasks, lessons)
	}
}

func TestAnAssumptionMustHoldWhenItIsActivated(t *testing.T) {
	s := newSite(t)
	id := LessonRequest{ok(s.Propose(s.ctx, answer("Known", hasCustomer))).LessonID}
	gathered := func() int { return len(ok(s.Gather(s.ctx, GatherRequest{DatabasePath: "shop.db"})).Lessons) }
	s.database("shop.db", "INSERT INTO orders VALUES (3, NULL, 1)")
	s.refused(errOf(s.Activate(s.ctx, id)), "assumption_violation", "customer")
	if n := gathered(); n != 0 {
		t.Errorf("%d lessons act before activation, want none", n)
	}
	s.database("shop.db", "DELETE FROM orders WHERE id = 3")
	if got := ok(s.Activate(s.ctx, id)); got.BackedBy != ByChoice || got.Confirmations != 1 {
		t.Errorf("the activation gave %+v, want choice and one confirmation", got)
	}
	s.learn(answer("Known", hasCustomer))
	if n := gathered(); n != 1 {
		t.Errorf("%d lessons act after the same answer twice, want 1", n)
	}
	if l := s.finds(RetrieveRequest{DatabasePath: "shop.db", SQL: wrong}, "Known").Lessons[0]; l.Applies != nil || l.Assumption == nil {
		t.Errorf("the lesson is %+v, want its assumption and no applies", l)
	}
}

func TestRepeatingAnActiveLessonsWordsMakesNothingNewAct(t *testing.T) {
	s := newSite(t)
	const names = "SELECT name FROM customers"
	id := LessonRequest{s.learn(pair("Paid", allAmounts, paidAmounts))}
	if again := ok(s.Propose(s.ctx, pair("Paid", allAmounts, paidAmounts))); again.Next != "" {
		t.Errorf("the same pair again advises %q, want nothing", again.Next)
	}
	for _, request := range []ProposeRequest{pair("Paid", names, names+" WHERE tier NOT NULL"), answer("Paid", hasCustomer)} {
		if added := ok(s.Propose(s.ctx, request)); !strings.Contains(strings.ToLower(added.Next), "activate") {
			t.Errorf("something new under the same words advises %q, want an activation", added.Next)
		}
	}
	acting := func() int { return len(ok(s.Gather(s.ctx, GatherRequest{DatabasePath: "shop.db"})).Lessons) }
	if n := acting(); n != 1 {
		t.Errorf("%d contents act before the activation, want 1", n)
	}
	ok(s.Activate(s.ctx, id))
	if n := acting(); n != 3 {
		t.Errorf("%d contents act after the activation, want 3", n)
	}
	s.applying("shop.db", names, "Paid")
}

// interrupted fails once a pair's task has been registered and its attempts have been made.
type interrupted struct{ *evaluate.Service }

func (interrupted) Derive(context.Context, evaluate.DeriveRequest) (evaluate.DeriveReply, error) {
	return evaluate.DeriveReply{}, context.Canceled
}

func TestAnInterruptedProposalLeavesNoTask(t *testing.T) {
	s := newSite(t)
	s.attempts = interrupted{s.evaluator}
	_, err := s.Propose(s.ctx, pair("Paid", allAmounts, paidAmounts))
	if tasks := ok(s.snapshots.List(s.ctx, snapshot.ListRequest{})).Tasks; !errors.Is(err, context.Canceled) || len(tasks) > 0 {
		t.Errorf("the proposal gave %v and left %v, want it cancelled and no task", err, tasks)
	}
}

func TestAPairThatSeveralProposeAtOnceCountsOnce(t *testing.T) {
	s := newSite(t)
	var callers sync.WaitGroup
	for range 4 {
		other := s.at(s.data)
		callers.Go(func() { other.learn(pair("Paid", allAmounts, paidAmounts)) })
	}
	callers.Wait()
	lessons := ok(s.List(s.ctx, ListRequest{})).Lessons
	tasks := ok(s.snapshots.List(s.ctx, snapshot.ListRequest{})).Tasks
	if len(lessons) != 1 || lessons[0].Confirmations != 1 || len(tasks) != 1 {
		t.Errorf("there are the lessons %+v and %d tasks, want one lesson, confirmed once, and one task", lessons, len(tasks))
	}
}

func TestAPairIsTriedAnewOnceItsTaskIsGone(t *testing.T) {
	s := newSite(t)
	first := ok(s.Propose(s.ctx, pair("Paid", allAmounts, paidAmounts)))
	ok(s.snapshots.Remove(s.ctx, snapshot.TaskRequest{TaskID: first.TaskID}))
	if id := s.learn(pair("Paid", allAmounts, paidAmounts)); id != first.LessonID {
		t.Errorf("the lesson is %s, want %s", id, first.LessonID)
	}
	s.applying("shop.db", allAmounts, "Paid")
}

func TestAPairWithNoEditSaysSo(t *testing.T) {
	s := newSite(t)
	proposed := ok(s.Propose(s.ctx, pair("Wider", "SELECT id FROM customers", "SELECT 1, 2, 3")))
	if proposed.Fix.Reason == "" || !strings.Contains(proposed.Next, "only its own failing statement") {
		t.Errorf("the fix is %+v and the advice %q, want a reason and a word of how little it corrects", proposed.Fix, proposed.Next)
	}
}

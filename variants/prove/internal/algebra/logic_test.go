package algebra

import "testing"

func TestHoldsIsTrueExactlyWhereItsConditionIs(t *testing.T) {
	a, b, c := Ref(OpColumn, 1, 0, Bit|Null), Ref(OpColumn, 1, 1, Bit|Null), Ref(OpColumn, 1, 2, Bit|Null)
	truths := []*Expr{Unknown, False, True}
	for i, e := range []*Expr{
		Not(And(a, Or(b, Not(c)))), Case(a, b, c), Not(Case(Or(a, b), False, c)), Case(And(a, b), False, c),
		Not(Is(a, b)), IsNull(Lt(a, Not(b))), Untrue(Eq(a, b)),
	} {
		for n := range 27 {
			values := []*Expr{truths[n%3], truths[n/3%3], truths[n/9]}
			on := Substitution(Only(1), func(ref *Expr) *Expr { return values[ref.Index] })
			if want, got := on(e), on(Holds(e)); got.Op != OpConst || got.IsInt(1) != want.IsInt(1) {
				t.Errorf("condition %d is %v on row %d, and Holds of it %v; want both true or neither", i, want.Value, n, got.Value)
			}
		}
	}
}

func TestCopyRenamesOnlyWhatTheQueryDefines(t *testing.T) {
	w := &Work{Left: 100}
	outer, own := w.Fresh(), w.Fresh()
	q := w.Copy(&Query{ID: w.Fresh(), Join: Join{From: []*Source{{ID: own}}}, Out: []*Expr{Ref(OpColumn, own, 0, Int), Ref(OpColumn, outer, 0, Int)}})
	if id := q.From[0].ID; id == own || q.Out[0].ID != id || q.Summary().Uses != Only(outer) {
		t.Errorf("the copy defines %d, and reads %d and %d; want a new ID, that one, and %d", id, q.Out[0].ID, q.Out[1].ID, outer)
	}
}

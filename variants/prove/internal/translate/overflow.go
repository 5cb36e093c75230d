package translate

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// sum and abs raise an error where an integer overflows. The algebra has no errors, so such calls are listed beside it.

// riskyCall is a call that may overflow.
type riskyCall struct {
	name string
	arg  *algebra.Expr
}

// noteOverflow lists a call, unless its argument is no integer or is too small to overflow.
func (t *translator) noteOverflow(name string, arg *algebra.Expr) {
	if arg.Kinds.May(algebra.OtherInt|algebra.Digits) && !arg.Small() {
		t.risky = append(t.risky, riskyCall{name, arg})
	}
}

// overflows describes the calls that may overflow by what they add up in the end, as in sum(items.price * items.n).
// The words depend neither on aliases nor on the subqueries and CASEs that a value comes through.
func (t *translator) overflows(root *algebra.Query) (calls []string) {
	if len(t.risky) == 0 {
		return nil
	}
	o := origins{work: t.work, sources: map[algebra.ID]*algebra.Source{}, queries: map[algebra.ID]*algebra.Query{}}
	root.Queries(func(q *algebra.Query, _ *algebra.Expr) {
		o.queries[q.ID] = q
		q.Sources(func(s *algebra.Source) { o.sources[s.ID] = s })
	})
	for _, call := range t.risky {
		for _, origin := range o.of(call.arg) {
			if origin != aCount && (call.name != "sum" || !isSmallNumber(origin)) {
				calls = append(calls, call.name+"("+origin+")")
			}
		}
	}
	return calls
}

const (
	// aCount stands for any count of rows or rank, which no sum can make overflow.
	aCount = "a count"
	// unknownOrigin stands for what was folded away, or is not followed.
	unknownOrigin = "a value"
)

func isSmallNumber(origin string) bool {
	v, ok := algebra.ParseNumber(origin)
	return ok && (v.Class == algebra.Real || algebra.Const(v).Small())
}

// origins follows a value back to the columns of tables.
type origins struct {
	work    *algebra.Work
	sources map[algebra.ID]*algebra.Source
	queries map[algebra.ID]*algebra.Query
}

// of returns, sorted, the values that an expression may be or, through a sum, add up.
func (o origins) of(list ...*algebra.Expr) (all []string) {
	for _, e := range list {
		all = append(all, o.ofOne(e)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (o origins) ofOne(e *algebra.Expr) []string {
	o.work.Spend(1)
	source, query := o.sources[e.ID], o.queries[e.ID]
	switch {
	case e.Kinds == algebra.Null:
		return nil
	case e.Op == algebra.OpConst:
		return []string{e.Value.String()}
	case e.Kinds.Within(algebra.Bit):
		return []string{aCount}
	case e.Op == algebra.OpParam:
		return []string{e.Name}
	case e.Op == algebra.OpCase:
		return o.of(e.Args[1:]...)
	case e.Op == algebra.OpFunc:
		return []string{o.ofFunction(e)}
	case e.Op == algebra.OpScalar:
		return o.of(e.Query.Out[0])
	case e.Op == algebra.OpColumn && source != nil:
		return o.ofColumn(source, e.Index)
	case e.Op == algebra.OpAggregate && query != nil:
		return o.ofCall(query.Aggregates[e.Index])
	case e.Op == algebra.OpWindow && query != nil:
		return o.ofCall(query.Windows[e.Index])
	}
	return []string{unknownOrigin}
}

func (o origins) ofColumn(s *algebra.Source, index int) (all []string) {
	switch {
	case s.Table != nil && index == algebra.RowID:
		return []string{s.Table.Name + ".rowid"}
	case s.Table != nil:
		return []string{s.Table.Columns[index].String()}
	}
	for _, arm := range s.Arms {
		all = append(all, o.of(arm.Out[index])...)
	}
	return all
}

func (o origins) ofCall(call *algebra.Call) []string {
	if call.Name == "count" || len(call.Args) == 0 {
		return []string{aCount}
	}
	return o.of(call.Args[0])
}

func (o origins) ofFunction(e *algebra.Expr) string {
	isOperator := len(e.Args) == 2 && algebra.IsOperator(e.Name)
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = strings.Join(o.of(arg), " or ")
		if isOperator && args[i] != aCount && strings.Contains(args[i], " ") {
			args[i] = "(" + args[i] + ")"
		}
		o.work.Spend(len(args[i]) / 16)
	}
	if algebra.Commutes(e.Name) {
		slices.Sort(args)
	}
	if isOperator {
		return args[0] + " " + e.Name + " " + args[1]
	}
	return e.Name + "(" + strings.Join(args, ", ") + ")"
}

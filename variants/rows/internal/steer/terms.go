package steer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// role is what a statement does with a term.
type role int

const (
	// yielding is a value that is returned, stored or passed on.
	yielding role = iota
	filtering
	// grouping takes rows for the same if they agree on each expression, and sorting orders them.
	grouping
	sorting
	// limiting has the count of a LIMIT, and perhaps its offset.
	limiting
)

// term is one expression of a statement, or a few that act together.
type term struct {
	query *syntax.Query
	block *syntax.Block
	role  role
	exprs []*syntax.Expr
	// descending has an entry for each expression that sorts.
	descending []bool
	// slot names where a value goes, if the other statement may have the same place.
	slot string
}

// termsOf lists the terms of a statement.
func termsOf(q *syntax.Query) []term {
	var terms []term
	add := func(c *syntax.Block, r role, slot string, exprs ...*syntax.Expr) {
		if len(exprs) > 0 && exprs[0] != nil {
			terms = append(terms, term{query: q, block: c, role: r, slot: slot, exprs: exprs})
		}
	}
	addSort := func(c *syntax.Block, keys []*syntax.Term) {
		t := term{query: q, block: c, role: sorting}
		for _, key := range keys {
			t.exprs = append(t.exprs, key.Expr)
			t.descending = append(t.descending, key.Desc)
		}
		if len(keys) > 0 {
			terms = append(terms, t)
		}
	}
	slots := slotsOf(q)
	for _, c := range q.Blocks {
		outputs := outputsOf(c)
		for _, e := range slices.Concat(outputs, slices.Concat(c.Rows[min(len(c.Rows), 1):]...)) {
			add(c, yielding, slots[e], e)
		}
		for _, e := range append(c.Conditions(), c.Having.Conjuncts()...) {
			if e.Pos < e.End {
				add(c, filtering, "", e)
			}
		}
		add(c, grouping, "", c.GroupBy...)
		if c.Distinct || slices.ContainsFunc(c.Select.Ops, func(op syntax.SetOp) bool { return op.Op != "UNION ALL" }) {
			add(c, grouping, "", outputs...)
		}
	}
	for _, s := range q.Selects {
		addSort(s.Blocks[0], s.OrderBy)
		if s.Limit != nil && s.Limit.Offset != nil {
			add(s.Blocks[0], limiting, fmt.Sprint(s == q.Root), s.Limit.Count, s.Limit.Offset)
		} else if s.Limit != nil {
			add(s.Blocks[0], limiting, fmt.Sprint(s == q.Root), s.Limit.Count)
		}
	}
	for _, e := range q.Exprs {
		if e.Distinct {
			add(e.Block, grouping, "", e.Args...)
		}
		if e.Is(function.Extreme) {
			addSort(e.Block, []*syntax.Term{{Expr: e.Args[0]}})
		}
		if e.Window != nil {
			add(e.Block, grouping, "", e.Window.Partition...)
			addSort(e.Block, e.Window.OrderBy)
		}
		if e.Kind == syntax.In && e.Select != nil {
			add(e.Block, grouping, "", partsOf(e.Args[0])...)
		}
		addSort(e.Block, e.OrderBy)
		add(e.Block, filtering, "", e.Filter)
	}
	return terms
}

func outputsOf(c *syntax.Block) []*syntax.Expr {
	outputs := make([]*syntax.Expr, len(c.Outputs))
	for i, r := range c.Outputs {
		outputs[i] = r.Expr
	}
	return outputs
}

func partsOf(e *syntax.Expr) []*syntax.Expr {
	if e.Kind == syntax.Vector {
		return e.Args
	}
	return []*syntax.Expr{e}
}

// slotsOf names the place of each value that a statement returns or stores.
func slotsOf(q *syntax.Query) map[*syntax.Expr]string {
	slots := map[*syntax.Expr]string{}
	if len(q.Writes) == 0 {
		for i, e := range outputsOf(q.Root.Blocks[0]) {
			slots[e] = fmt.Sprint("result ", i)
		}
	}
	for _, w := range q.Writes {
		for _, a := range model.Assignments(w) {
			slots[a.Expr] = "set " + w.Target.TableName + "." + a.Name
		}
		for i, row := range model.InsertedRows(w) {
			for _, a := range row {
				slots[a.Expr] = fmt.Sprint("insert ", i, " ", w.Target.TableName, ".", a.Name)
			}
		}
	}
	return slots
}

// numbering gives expressions that compute the same from the same columns one number, whichever
// statement has them, and through whatever subqueries and aliases.
type numbering struct {
	model   *model.Model
	byText  map[string]int
	numbers map[*syntax.Expr]int
}

func (n *numbering) of(e *syntax.Expr) int {
	e = e.Origin()
	if known, ok := n.numbers[e]; ok {
		return known
	}
	var text string
	if c := n.model.ColumnOf(e); c != nil {
		text = fmt.Sprintf("%p", c)
	} else {
		text = fmt.Sprint(e.Kind, e.Op, e.Not, e.Distinct, strings.ToLower(e.Name), e.Value.SQL(), n.ofAll(operandsOf(e)))
	}
	if e.Select != nil && len(e.Select.Blocks[0].From) > 0 && model.IsJSONSource(e.Select.Blocks[0].From[0]) {
		c := e.Select.Blocks[0]
		text += fmt.Sprint(c.From[0].TableName, n.ofAll(c.From[0].Args), n.ofAll(c.Conditions()))
	}
	if n.byText[text] == 0 {
		n.byText[text] = len(n.byText) + 1
	}
	n.numbers[e] = n.byText[text]
	return n.numbers[e]
}

func (n *numbering) ofAll(exprs []*syntax.Expr) []int {
	numbers := make([]int, len(exprs))
	for i, e := range exprs {
		numbers[i] = n.of(e)
	}
	return numbers
}

// ofTerm is the same for terms that do the same. To store a value in another column is to do something else.
func (n *numbering) ofTerm(t term) string {
	stored := ""
	if len(t.query.Writes) > 0 {
		stored = t.slot
	}
	return fmt.Sprint(t.role, n.ofAll(t.exprs), t.descending, stored)
}

// operandsOf returns what an expression computes its value from. For a subquery that is its first column.
func operandsOf(e *syntax.Expr) []*syntax.Expr {
	if e.Kind == syntax.Subquery {
		return outputsOf(e.Select.Blocks[0])[:1]
	}
	return e.Args
}

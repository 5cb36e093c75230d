// Package diagram gives one form to all the spellings of a condition or a CASE.
//
// A diagram is a decision tree whose questions are "is this term at most that constant?", with NULL as
// the lowest value, and whose leaves are terms. The questions come in one order, none is asked if its
// answer is known or does not matter, and equal subtrees are one node. Three-valued logic, ranges,
// IN lists and CASE then need no rules: equal meanings are the same node.
package diagram

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// Node is a diagram.
type Node struct {
	// Leaf is set for a leaf: a constant, or a parameter that stands for a term by its name.
	Leaf *algebra.Expr
	*question
	yes, no *Node
	name    string

	// visit and result remember the latest Map.
	visit  int
	result *Node
}

// question asks whether term is below the cut or, unless strict, at it.
type question struct {
	term   *Node
	cut    algebra.Value
	strict bool
}

// unasked is the question of every leaf.
var unasked = &question{}

func (a *question) compare(b *question) int {
	if a == b {
		return 0
	}
	if a.term != b.term {
		return cmp.Or(cmp.Compare(a.term.name, b.term.name), cmp.Compare(a.term.Leaf.Kinds, b.term.Leaf.Kinds))
	}
	switch order := a.cut.Compare(b.cut); {
	case order != 0 || a.strict == b.strict:
		return order
	case a.strict:
		return -1
	}
	return 1
}

type branchKey struct {
	*question
	yes, no *Node
}

type leafKey struct {
	name  string
	kinds algebra.Kinds
}

// Builder makes diagrams. Nodes of two builders can be compared only by name.
type Builder struct {
	// Null, False and True are the constants. Void stands where a value does not matter.
	Null, False, True, Void *Node

	work      *algebra.Work
	leaves    map[leafKey]*Node
	questions map[question]*question
	branches  map[branchKey]*Node
	choices   map[[3]*Node]*Node
	least     map[*Node]int64
	visits    int
}

// New returns a builder that spends from the budget.
func New(work *algebra.Work) *Builder {
	b := &Builder{
		work: work, leaves: map[leafKey]*Node{}, questions: map[question]*question{},
		branches: map[branchKey]*Node{}, choices: map[[3]*Node]*Node{},
	}
	b.Null = b.Const(algebra.Unknown)
	b.False = b.Const(algebra.False)
	b.True = b.Const(algebra.True)
	b.Void = b.Term("void", 0)
	return b
}

// Const returns the leaf of a constant.
func (b *Builder) Const(e *algebra.Expr) *Node {
	key := leafKey{name: Shorten(e.Value.String()), kinds: algebra.Null}
	if b.leaves[key] == nil {
		b.leaves[key] = &Node{question: unasked, Leaf: e, name: key.name}
	}
	return b.leaves[key]
}

// Term returns the leaf of a value of which only the kinds are known. A leaf is reached only where it is not NULL.
func (b *Builder) Term(name string, kinds algebra.Kinds) *Node {
	key := leafKey{Shorten(name), kinds &^ algebra.Null}
	if b.leaves[key] == nil {
		b.work.Spend(1)
		term := &algebra.Expr{Op: algebra.OpParam, Name: key.name, Kinds: key.kinds, Size: 1}
		b.leaves[key] = &Node{question: unasked, Leaf: term, name: key.name}
	}
	return b.leaves[key]
}

// Ask returns True where a term is below the cut or, unless strict, at it, and False elsewhere.
func (b *Builder) Ask(term *Node, cut algebra.Value, strict bool) *Node {
	q := question{term, cut, strict}
	if b.questions[q] == nil {
		b.questions[q] = &q
	}
	return b.branch(b.questions[q], b.True, b.False)
}

func (b *Builder) branch(q *question, yes, no *Node) *Node {
	if yes == no || no.term == q.term && no.yes == yes {
		return no
	}
	key := branchKey{q, yes, no}
	n := b.branches[key]
	if n == nil {
		n = &Node{question: q, yes: yes, no: no}
		b.branches[key] = n
	}
	return n
}

// answered returns what is left of n once q, which comes before all its other questions, has an answer.
func (n *Node) answered(q *question) (yes, no *Node) {
	switch {
	case n.term != q.term:
		return n, n
	case n.compare(q) == 0:
		return n.yes, n.no
	}
	return n.yes, n
}

// If returns then where the condition, whose leaves are True and False, is True, and otherwise elsewhere.
func (b *Builder) If(condition, then, otherwise *Node) *Node {
	switch {
	case condition == b.True || then == otherwise:
		return then
	case condition.Leaf != nil:
		return otherwise
	case then == b.True && otherwise == b.False:
		return condition
	}
	key := [3]*Node{condition, then, otherwise}
	if n := b.choices[key]; n != nil {
		return n
	}
	b.work.Spend(2)
	first := condition.question
	for _, n := range key[1:] {
		if n.Leaf == nil && n.compare(first) < 0 {
			first = n.question
		}
	}
	c1, c0 := condition.answered(first)
	t1, t0 := then.answered(first)
	o1, o0 := otherwise.answered(first)
	n := b.branch(first, b.If(c1, t1, o1), b.If(c0, t0, o0))
	b.choices[key] = n
	return n
}

// Map replaces each leaf by a diagram.
func (b *Builder) Map(n *Node, f func(leaf *Node) *Node) *Node {
	b.visits++
	return b.visit(n, b.visits, f)
}

func (b *Builder) visit(n *Node, visit int, f func(*Node) *Node) *Node {
	if n.visit == visit {
		return n.result
	}
	b.work.Spend(1)
	var result *Node
	if n.Leaf != nil {
		result = f(n)
	} else if yes, no := b.visit(n.yes, visit, f), b.visit(n.no, visit, f); yes == n.yes && no == n.no {
		result = n
	} else if n.precedes(yes) && n.precedes(no) {
		result = b.branch(n.question, yes, no)
	} else {
		result = b.If(b.branch(n.question, b.True, b.False), yes, no)
	}
	n.visit, n.result = visit, result
	return result
}

func (n *Node) precedes(m *Node) bool {
	return m.Leaf != nil || n.term != m.term && n.compare(m.question) < 0
}

// Leaves lists the leaves, apart from Void.
func (b *Builder) Leaves(n *Node) (leaves []*Node) {
	b.Map(n, func(leaf *Node) *Node {
		if leaf != b.Void && !slices.Contains(leaves, leaf) {
			leaves = append(leaves, leaf)
		}
		return leaf
	})
	return leaves
}

// Within forgets what n is where care is False. Two diagrams that agree where care is True give the same node.
func (b *Builder) Within(care, n *Node) *Node {
	if n.Leaf != nil {
		return n
	}
	n = b.If(care, n, b.Void)
	if leaves := b.Leaves(n); len(leaves) == 1 {
		return leaves[0]
	}
	return n
}

// Name writes the diagram.
func (n *Node) Name() string {
	if n.name == "" {
		operator := "<="
		if n.strict {
			operator = "<"
		}
		n.name = Shorten("[" + n.term.name + operator + n.cut.String() + "?" + n.yes.Name() + ":" + n.no.Name() + "]")
	}
	return n.name
}

// LongestName is the length past which a name is replaced by its digest.
const LongestName = 96

// Shorten keeps names from growing with the size of what they name.
func Shorten(name string) string {
	if len(name) <= LongestName {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return "#" + base64.RawStdEncoding.EncodeToString(digest[:18])
}

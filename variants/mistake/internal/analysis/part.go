package analysis

import (
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Role is what a part does in its query.
type Role string

// The roles. A Feature is a keyword or a table, and has no expression.
const (
	Output   Role = "output"
	Filter   Role = "filter"
	Joining  Role = "link"
	GroupKey Role = "group"
	SortKey  Role = "sort"
	Count    Role = "limit"
	Feature  Role = "feature"
)

// Part is one thing that a query says, wherever it says it.
type Part struct {
	Role Role
	Expr *syntax.Expr
	// Ends are the two columns of a link. It may be a join, or a comparison with a subquery.
	Ends [2]*syntax.Expr
	// Key is the same for parts that say the same.
	Key string
}

// Parts takes a query apart.
func Parts(q *syntax.Query) []Part {
	var list parts
	for _, s := range q.Selects {
		// An extreme over the same rows as its query only repeats what that says.
		if s.Role == syntax.RoleScalar && s.Owner != nil && s.Owner.Parent != nil {
			if x, _ := Extreme(s.Owner.Parent); x != nil && SameScope(s.Owner.Parent) {
				continue
			}
		}
		for _, op := range s.Ops {
			list.feature(op.Op)
		}
		for _, term := range s.OrderBy {
			list.add(SortKey, term.Expr)
			list.feature("descending " + strconv.FormatBool(term.Desc))
		}
		if s.Limit != nil {
			list.add(Count, s.Limit.Count)
			list.add(Count, s.Limit.Offset)
		}
		for _, c := range s.Blocks {
			list.block(c)
		}
	}
	for _, w := range q.Writes {
		list.write(w)
	}
	return list
}

// OuterJoin is the key of the part that stands for an outer join.
const OuterJoin = "outer join"

// TableKey is the key of the part that stands for reading a table.
func TableKey(name string) string { return "table " + schema.Fold(name) }

type parts []Part

func (list *parts) feature(name string) { *list = append(*list, Part{Role: Feature, Key: name}) }

func (list *parts) add(role Role, e *syntax.Expr) {
	if e != nil {
		*list = append(*list, Part{Role: role, Expr: e, Key: string(role) + " " + Canon(e)})
	}
}

func (list *parts) write(w *syntax.Write) {
	list.feature("write " + strconv.Itoa(int(w.Kind)) + w.Conflict)
	set := slices.Concat(w.Inserted, w.Set)
	for _, u := range w.Upserts {
		set = append(set, u.Set...)
	}
	for _, a := range set {
		list.feature("sets " + schema.Fold(a.Name))
	}
}

func (list *parts) block(c *syntax.Block) {
	role := c.Select.Role
	if role != syntax.RoleIn && role != syntax.RoleExists {
		if c.Distinct {
			list.feature("distinct")
		}
		for _, r := range c.Outputs {
			if role != syntax.RoleScalar {
				list.add(Output, r.Expr)
			}
		}
	}
	for _, s := range c.From {
		if s.Table != nil {
			list.feature(TableKey(s.TableName))
		}
		if s.Join > syntax.InnerJoin {
			list.feature(OuterJoin)
		}
	}
	for _, e := range append(c.Conditions(), c.Having.Conjuncts()...) {
		if e.End > 0 || IsLink(e) { // The key of an upsert is written nowhere.
			list.condition(e)
		}
	}
	for _, e := range c.GroupBy {
		list.add(GroupKey, e)
	}
}

func (list *parts) condition(e *syntax.Expr) {
	x, _ := Head(e)
	var ends [2]*syntax.Expr
	switch {
	case IsLink(e):
		ends = [2]*syntax.Expr(e.Args)
	case x.Kind == syntax.In && x.Select != nil:
		ends = [2]*syntax.Expr{x.Args[0], x.Select.Blocks[0].Outputs[0].Expr}
	case IsBinary(e, "=") && e.Args[1].Kind == syntax.Subquery:
		ends = [2]*syntax.Expr{e.Args[0], e.Args[1].Select.Blocks[0].Outputs[0].Expr}
	}
	if ends[0] == nil && x.Kind != syntax.Exists || ends[0] != nil && (ends[0].Kind != syntax.Column || ends[1].Kind != syntax.Column) {
		list.add(Filter, e)
		return
	}
	if _, not := Negation(x); not {
		list.feature("anti join")
	} else if !IsLink(e) && e.Kind == syntax.Binary {
		list.feature("scalar")
	}
	if ends[0] != nil {
		a, b := Canon(ends[0]), Canon(ends[1])
		*list = append(*list, Part{Role: Joining, Expr: e, Ends: ends, Key: "link " + min(a, b) + "=" + max(a, b)})
	}
}

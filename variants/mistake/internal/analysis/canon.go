package analysis

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Canon spells an expression without its aliases, quoting and order of operands, so that two
// queries can be held against each other. Of a subquery it keeps only the result columns.
func Canon(e *syntax.Expr) string {
	e, head := Head(e)
	operands := Operands(e)
	if len(operands) == 0 {
		return head
	}
	args := make([]string, len(operands))
	for i, x := range operands {
		args[i] = Canon(x)
	}
	switch {
	case IsBinary(e, "=", "<>", "AND", "OR", "+", "*"):
		slices.Sort(args)
	case e.Kind == syntax.In:
		slices.Sort(args[1:])
	}
	return head + "(" + strings.Join(args, ",") + ")"
}

// Head looks through aliases, plain subquery columns and a NOT that could be written inside,
// and spells what it finds without the operands.
func Head(e *syntax.Expr) (*syntax.Expr, string) {
	e = e.Unaliased()
	if e.Origin().Kind == syntax.Column {
		e = e.Origin()
	}
	not := e.Not
	if e.Kind == syntax.Unary && e.Op == "NOT" && e.Args[0].Kind != syntax.Binary && facts.IsBoolean(e.Args[0]) {
		e, not = e.Args[0], !e.Args[0].Not
	}
	head := kindNames[e.Kind] + e.Op + schema.Fold(e.Name)
	switch {
	case e.Kind == syntax.Literal:
		return e, "'" + strings.TrimSuffix(e.Value.String(), ".0")
	case e.Kind == syntax.Parameter:
		return e, ":" + e.Name
	case e.Column != nil:
		return e, schema.Fold(e.Column.String())
	case e.IsComparison() && e.Args[0].Kind == syntax.Literal:
		head = Mirror(e.Op)
	case e.Distinct:
		head += " distinct"
	case e.Window != nil:
		head += " over " + e.Window.Frame
	}
	if not {
		head = "not " + head
	}
	return e, head
}

var kindNames = map[syntax.Kind]string{
	syntax.Star: "*", syntax.IsNull: "null", syntax.Between: "between", syntax.In: "in", syntax.Exists: "exists",
	syntax.Subquery: "select", syntax.Case: "case", syntax.Cast: "as ", syntax.Collate: "collate ", syntax.Vector: "row",
}

// Operands lists what stands under an expression that Head returned, with a compared literal last.
func Operands(e *syntax.Expr) []*syntax.Expr {
	switch {
	case e.IsComparison() && e.Args[0].Kind == syntax.Literal:
		return []*syntax.Expr{e.Args[1], e.Args[0]}
	case IsCall(e, "count") && len(e.Args) == 1 && !e.Distinct && !facts.Nullable(e.Args[0]):
		return nil
	case e.Select != nil && e.Kind != syntax.Exists:
		return append(slices.Clone(e.Args), Outputs(e.Select.Blocks[0])...)
	case e.Window == nil && e.Filter == nil:
		return e.Args
	}
	operands := slices.Clone(e.Args)
	if e.Filter != nil {
		operands = append(operands, e.Filter)
	}
	if w := e.Window; w != nil {
		operands = append(operands, w.Partition...)
		for _, term := range w.OrderBy {
			operands = append(operands, term.Expr)
		}
	}
	return operands
}

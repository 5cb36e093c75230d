package rows

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// readPredicate hands the constants of a comparison to the columns that they are compared with.
func (r *hintReader) readPredicate(q *syntax.Query, e *syntax.Expr, operands []*syntax.Expr) {
	if e.Op == "MATCH" {
		r.readSearch(q, operands[0], operands[1])
		return
	}
	var constants []sandbox.Value
	var sides []*syntax.Expr
	for _, operand := range operands {
		if v, ok := r.constant(q, operand); ok {
			constants = append(constants, v)
		} else {
			sides = append(sides, operand)
		}
	}
	if e.Select != nil {
		for _, core := range e.Select.Cores {
			sides = append(sides, core.Outputs[0].Expr)
		}
	}
	r.relateSides(e, sides)
	if e.Kind == syntax.Like && len(operands) > 1 {
		constants = r.readPattern(q, e)
	}
	for _, side := range sides {
		r.hintSide(side, constants, e.Kind == syntax.Like)
	}
}

// readPattern returns texts that match the pattern of a LIKE, GLOB or REGEXP, or just miss it.
func (r *hintReader) readPattern(q *syntax.Query, e *syntax.Expr) (texts []sandbox.Value) {
	r.markParameters(e.Args[1], func(h *hints) { h.inPattern = true })
	v, ok := r.constant(q, e.Args[1])
	if !ok || v.IsNull() {
		return nil
	}
	escape := ""
	if len(e.Args) > 2 {
		escape = e.Args[2].Value.String()
	}
	for _, p := range parsePatterns(e.Op, v.String(), escape) {
		for _, c := range r.columnsIn(e.Args[0]) {
			c.hints.shapes = append(c.hints.shapes, p)
		}
		for _, text := range p.examples() {
			texts = append(texts, sandbox.Text(text))
		}
	}
	return texts
}

// readSearch gives the words of a full-text query to the columns that it looks in.
func (r *hintReader) readSearch(q *syntax.Query, searched, query *syntax.Expr) {
	v, known := r.constant(q, query)
	r.markParameters(query, func(h *hints) { h.searched = true })
	for _, c := range r.columnsIn(searched) {
		if c.hints.searched = c.hints.searched || !known; known {
			c.hints.patterns = appendNew(c.hints.patterns, searchTerms(v.String())...)
		}
	}
}

func (r *hintReader) relateSides(e *syntax.Expr, sides []*syntax.Expr) {
	if len(sides) < 2 {
		return
	}
	first := r.valuesOf(sides[0])
	for _, side := range sides[1:] {
		if sides[0].Kind == syntax.Vector {
			for j := range min(len(sides[0].Args), len(side.Args)) {
				r.relateSides(e, []*syntax.Expr{sides[0].Args[j], side.Args[j]})
			}
			continue
		}
		second := r.valuesOf(side)
		for _, a := range first {
			for _, b := range second {
				if single := len(first) == 1 && len(second) == 1; single || a.table.role != stored || b.table.role != stored {
					r.meet(a, b)
				}
				if len(first) == 1 && len(second) == 1 && (e.Op == "=" || e.Kind == syntax.In) && a.table.role == stored && b.table.role == stored {
					r.noteJoin(a, b)
					r.noteJoin(b, a)
				}
			}
		}
		for i, x := range []*syntax.Expr{sides[0], side} {
			if other := []*syntax.Expr{side, sides[0]}[i].Origin(); measures(other) {
				r.markParameters(x, func(h *hints) { h.summed = true })
			} else if isJSONKey(other) {
				r.markParameters(x, func(h *hints) { h.jsonKey = true })
			} else if other.Kind == syntax.Call && slices.Contains(dateFunctions, other.Name) {
				r.mark([]*syntax.Expr{x}, func(h *hints) { readDateCall(other, h) })
			}
		}
	}
}

// measures reports whether a call gives a number, whatever its argument is.
func measures(e *syntax.Expr) bool {
	return e.Kind == syntax.Call && slices.Contains([]string{"count", "length", "instr", "json_array_length", "row_number", "rank", "dense_rank"}, e.Name)
}

// armsOf returns the values among which a CASE or iif() chooses, or nil for anything else.
func armsOf(e *syntax.Expr) (arms []*syntax.Expr) {
	if e.Kind != syntax.Case && (e.Kind != syntax.Call || e.Name != "iif" && e.Name != "if") {
		return nil
	}
	args := e.Args
	if e.Op == "OF" {
		args = args[1:]
	}
	for i, arg := range args {
		if i%2 == 1 || i == len(args)-1 {
			arms = append(arms, arg)
		}
	}
	return arms
}

// valuesOf is columnsIn without the parameters that only choose an arm, say how much to add to a date, or which key to read.
func (r *hintReader) valuesOf(e *syntax.Expr) []*column {
	if arms := armsOf(e.Origin()); arms != nil && len(r.parameters) > 0 {
		var columns []*column
		for _, arm := range arms {
			columns = appendNew(columns, r.valuesOf(arm)...)
		}
		return columns
	}
	if len(r.parameters) > 0 && (measures(e.Origin()) || isJSONKey(e.Origin())) {
		return nil
	}
	columns := r.columnsIn(e)
	if len(r.parameters) == 0 {
		return columns
	}
	e.Origin().Walk(func(x *syntax.Expr) bool {
		aside := x.Args[min(len(x.Args), 1):]
		if x.Name == "strftime" {
			aside = x.Args[min(len(x.Args), 2):]
		}
		if x.Kind == syntax.Call && (slices.Contains(dateFunctions, x.Name) || strings.HasPrefix(x.Name, "json_ex") || strings.HasPrefix(x.Name, "substr")) || strings.HasPrefix(x.Op, "->") {
			for _, arg := range aside {
				columns = slices.DeleteFunc(columns, func(c *column) bool { return c.table.role != stored && slices.Contains(r.columnsIn(arg), c) })
			}
		}
		return true
	})
	return columns
}

// meet notes that the values of two columns are compared, or stand in each other's place.
func (r *hintReader) meet(a, b *column) {
	relate(a, b)
	for _, pair := range [][2]*column{{a, b}, {b, a}} {
		if parameter, other := pair[0], pair[1]; parameter.table.role != stored && parameter != other && !other.hints.document {
			parameter.hints.met = appendNew(parameter.hints.met, other)
		}
	}
}

// noteJoin remembers an equality that looks like a foreign key but is not declared as one.
func (m *model) noteJoin(child, parent *column) {
	same := func(k *link) bool {
		return slices.Contains(k.from, child) && slices.Contains(k.to, parent) || slices.Contains(k.from, parent) && slices.Contains(k.to, child)
	}
	if child != parent && child.Column != rowID && parent.table.IsKey(parent.Column) && !slices.ContainsFunc(slices.Concat(child.table.parents, parent.table.parents, m.joins), same) {
		m.joins = append(m.joins, &link{child: child.table, parent: parent.table, from: []*column{child}, to: []*column{parent}})
	}
}

func (r *hintReader) hintSide(side *syntax.Expr, constants []sandbox.Value, pattern bool) {
	side = side.Origin()
	for side.Kind == syntax.Cast || side.Kind == syntax.Collate {
		side = side.Args[0].Origin()
	}
	r.readLeaves(side, constants)
	for _, c := range r.columnsIn(side) {
		h := &c.hints
		h.anyKey = h.anyKey || isJSONKey(side)
		for _, v := range constants {
			switch call := side.Kind == syntax.Call; {
			case call && strings.HasSuffix(side.Name, "length"):
				h.lengths = appendNew(h.lengths, int(v.Int()))
			case call && side.Name == "json_type" && len(side.Args) == 1 && v.String() == "array":
				h.shape = listMask
			case call && (side.Name == "instr" || side.Name == "typeof" || side.Name == "json_type" || side.Name == "json_valid"):
			case call && strings.HasPrefix(side.Name, "substr") && len(side.Args) > 1 && side.Args[1].Value.IsNumber():
				h.pieces = append(h.pieces, piece{int(side.Args[1].Value.Int()), v.String()})
			case pattern:
				h.patterns = append(h.patterns, v.String())
			case side.Kind == syntax.Binary && side.Op == "||":
				for _, word := range strings.FieldsFunc(v.String(), func(r rune) bool { return strings.ContainsRune(" ,-/:", r) }) {
					h.literals = append(h.literals, sandbox.Text(word))
				}
				fallthrough
			default:
				h.literals = append(h.literals, v)
			}
		}
	}
}

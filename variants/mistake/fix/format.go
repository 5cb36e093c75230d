package fix

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// maxNesting is how many subqueries deep a row is looked for.
const maxNesting = 8

// formatter writes terms of a pair for a place in a draft or, with no draft, with the names of their tables.
type formatter struct {
	*pattern
	draft *Statement
	at    *syntax.Block
	binding
	// given holds text for some terms, by key.
	given map[string]string
	// extra are the edits that make subqueries hand on the columns that the text needs.
	extra []syntax.Edit
	// qualifies is set where other sources will stand beside the draft's.
	qualifies bool
	// aliases is set if a description must tell two uses of one table apart.
	aliases bool
	// regroups is set if a grouped subquery may take a further key, to hand it on.
	regroups bool
	// failed is set if a column cannot be named at the place.
	failed bool
}

func (p *pattern) formatterFor(s *Statement, at *syntax.Block, b binding) *formatter {
	return &formatter{pattern: p, draft: s, at: at, binding: b}
}

// unlessFailed returns edits that hold formatted text, with those that it needs, or nil.
func (out *formatter) unlessFailed(edits ...syntax.Edit) []syntax.Edit {
	if out.failed || len(edits) == 0 {
		return nil
	}
	return append(edits, out.extra...)
}

// plain formats terms for a description, joined by AND.
func (p *pattern) plain(terms ...*term) string {
	tables := tablesOf(p.variablesOf(terms...))
	for _, t := range terms {
		for _, sub := range t.all(isUnreadable) {
			if inner := selectOf(sub); inner != nil {
				tables = append(tables, tablesAt(p.statementOf(sub), inner)...)
			}
		}
	}
	out := &formatter{pattern: p}
	for i, t := range tables {
		out.aliases = out.aliases || slices.Contains(tables[:i], t)
	}
	return out.conjunction(terms)
}

func (out *formatter) conjunction(terms []*term) string {
	text := ""
	for i, t := range terms {
		if i > 0 {
			text += " AND "
		}
		text += edit.Conjunct(t.defined, out.format(t))
	}
	return text
}

func (out *formatter) format(t *term) string {
	key := out.key(t)
	switch {
	case out.given[key] != "":
		return out.given[key]
	case out.filled[key] != nil:
		return edit.Operand(out.filled[key].written, edit.Spelled(out.draft.Query, out.filled[key].written))
	case t.column != nil:
		return out.column(t)
	case t.head == countAllHead && out.optionalKey() != "":
		return t.defined.Name + "(" + out.optionalKey() + ")"
	case t.head == literalHead && analysis.IsText(t.defined):
		return t.value().SQL()
	case t.head == parameterHead && out.draft != nil && isNumbered(t.defined):
		return edit.NewParameter(out.draft.Query, "parameter")
	case t.head == "=" && (t.defined.End == 0 || isMembership(t)):
		return out.format(t.args[0]) + " = " + out.format(t.args[1])
	}
	out.failed = out.failed || t.head == opaqueHead
	own := out.statementOf(t)
	var edits []syntax.Edit
	for _, arg := range t.args {
		text := out.format(arg)
		if arg.isName() {
			text = placed(text, arg.defined, arg.written)
		}
		edits = append(edits, arg.written.Replace(text))
	}
	if inner := selectOf(t); inner != nil {
		edits = append(edits, out.subquery(own, inner)...)
	}
	return tidy(own.Edited(t.defined.Span, edits...))
}

// optionalKey names the key of a bound row that only the draft joins as an optional one, or returns "".
// COUNT(*) would count that row where it is missing.
func (out *formatter) optionalKey() string {
	for _, v := range out.variables {
		r, bound := out.rows[v]
		if bound && !v.isNew() && facts.IsOptional(r.via) && !facts.IsOptional(v.wrong) && len(analysis.Key(r.base)) > 0 {
			return out.reach(out.at, r, analysis.Key(r.base)[0], 0)
		}
	}
	return ""
}

// negation formats the opposite of a test, for a place.
func (out *formatter) negation(t *term, place *syntax.Expr) string {
	e, own := t.defined, out.statementOf(t)
	if e.Kind != syntax.Binary || negations[e.Op] == "" {
		return placed("NOT ("+out.format(t)+")", &syntax.Expr{Kind: syntax.Unary, Op: "NOT"}, place)
	}
	operand := func(x *syntax.Expr) string { return edit.Operand(x, out.format(own.terms[x])) }
	return placed(operand(e.Args[0])+" "+negations[e.Op]+" "+operand(e.Args[1]), e, place)
}

// tidy puts SQL on one line, without comments or runs of spaces.
func tidy(sql string) string {
	var text strings.Builder
	end := 0
	for _, t := range syntax.Code(sql) {
		if t.Pos > end && end > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(sql[t.Pos:t.End])
		end = t.End
	}
	return text.String()
}

func isNumbered(parameter *syntax.Expr) bool {
	return parameter.Name[0] >= '0' && parameter.Name[0] <= '9'
}

// subquery ties a subquery of the pair to the draft's rows, and keeps its names from hiding theirs.
func (out *formatter) subquery(own *Statement, inner *syntax.Select) []syntax.Edit {
	var edits []syntax.Edit
	for _, x := range own.outerColumns(inner) {
		edits = append(edits, x.written.Replace(out.qualified(x)))
	}
	for _, c := range own.Blocks {
		for _, source := range c.From {
			if out.draft == nil || !within(source.Span, inner.Span) {
				continue
			}
			out.failed = out.failed || source.CTE != nil && !within(source.CTE.Span, inner.Span)
			fresh := &syntax.Source{Name: edit.Fresh(out.draft.Query, source.Name)}
			if fresh.Name == source.Name || source.Table == nil {
				continue
			}
			edits = append(edits, source.Replace(own.Text(source.NameSpan)+" AS "+syntax.Name(fresh.Name)))
			for _, e := range analysis.Uses(own.Query, source) {
				edits = append(edits, e.Replace(edit.Ref(fresh, e.Name)))
			}
		}
	}
	return edits
}

// column names a column as the draft would: with no qualifier where its select has one source and uses none.
func (out *formatter) column(t *term) string {
	text := out.qualified(t)
	if out.draft == nil || out.failed || out.qualifies || len(out.at.From) != 1 {
		return text
	}
	only := out.at.From[0]
	name := syntax.Name(t.column.Name)
	qualifies := func(e *syntax.Expr) bool { return e.Source == only && e.Qualifier != "" }
	aliased := func(r *syntax.Result) bool { return schema.Fold(r.Alias) == schema.Fold(t.column.Name) }
	if text == edit.Ref(only, t.column.Name) && !slices.ContainsFunc(out.draft.Exprs, qualifies) &&
		!slices.ContainsFunc(out.at.Results, aliased) {
		return name
	}
	return text
}

func (out *formatter) qualified(t *term) string {
	if out.aliases {
		return edit.Ref(t.row.base, t.column.Name)
	}
	if out.draft == nil {
		return syntax.Name(t.column.Table.Name) + "." + syntax.Name(t.column.Name)
	}
	r, bound := out.rows[out.variableOf[t.row.base]]
	text := ""
	if bound {
		text = out.reach(out.at, r, t.column.Name, 0)
	}
	out.failed = out.failed || text == ""
	return text
}

// reach names a column of a row in a block. It returns "" if the block cannot see the row.
func (out *formatter) reach(at *syntax.Block, r row, column string, depth int) string {
	if r.base.Block == nil {
		return edit.Ref(r.base, column) // The source is being added.
	}
	var sources []*syntax.Source
	for c := at; c != nil; c = c.Select.Outer {
		sources = append(sources, c.From...)
	}
	if slices.Contains(sources, r.via) {
		sources = []*syntax.Source{r.via}
	}
	for _, source := range sources {
		if source == r.base {
			return edit.Ref(source, column)
		}
		if name := out.handedOn(source, r, column, depth); name != "" {
			return edit.Ref(source, name)
		}
	}
	return ""
}

// handedOn returns the name under which a subquery gives a column of a row, and adds it to the results if need be.
func (out *formatter) handedOn(source *syntax.Source, r row, column string, depth int) string {
	inner := analysis.Only(source.Select)
	if inner == nil || depth == maxNesting {
		return ""
	}
	names := source.ColumnNames()
	for i, output := range inner.Outputs[:min(len(names), len(inner.Outputs))] {
		if t := out.draft.terms[output.Expr]; t.column != nil && t.row.base == r.base && t.column == r.base.Table.Column(column) {
			return names[i]
		}
	}
	taken := slices.ContainsFunc(names, func(name string) bool { return schema.Fold(name) == schema.Fold(column) })
	if taken || inner.Grouped() && (!out.regroups || len(inner.GroupBy) == 0) || !edit.TakesColumn(out.draft.Query, source) {
		return ""
	}
	text := out.reach(inner, row{r.base, r.base}, column, depth+1)
	if text == "" {
		return ""
	}
	out.extra = append(out.extra, syntax.Insert(edit.Results(inner).End, ", "+text))
	if inner.Grouped() {
		out.extra = append(out.extra, edit.AlsoGroupBy(inner, text))
	}
	return column
}

// visibleRows lists the uses of a table in a block and in the subqueries that it reads and, if wanted, in the blocks around it.
func visibleRows(at *syntax.Block, table *schema.Table, outside bool) []row {
	var rows []row
	var look func(c *syntax.Block, via *syntax.Source, depth int)
	look = func(c *syntax.Block, via *syntax.Source, depth int) {
		for _, source := range c.From {
			through := via
			if depth == 0 {
				through = source
			}
			if source.Table == table {
				rows = append(rows, row{source, through})
			} else if inner := analysis.Only(source.Select); inner != nil && !inner.Grouped() && depth < maxNesting/2 {
				look(inner, through, depth+1)
			}
		}
	}
	for c := at; c != nil && (c == at || outside); c = c.Select.Outer {
		look(c, nil, 0)
	}
	return rows
}

// placed puts the text of an expression in parentheses if the operator around a place would take it apart.
func placed(text string, e, place *syntax.Expr) string {
	parent := place.Parent
	if parent == nil || place.Span != place.Outer || binds(parent) == atom || binds(e) > binds(parent) {
		return text
	}
	if isChain(parent) && analysis.IsBinary(e, parent.Op) {
		return text
	}
	return "(" + text + ")"
}

// How tightly operators bind, as far as it must be told apart.
const (
	disjunction = iota
	conjunction
	negation
	predicate
	sum
	product
	tightest
	atom
)

func binds(e *syntax.Expr) int {
	switch {
	case analysis.IsBinary(e, "OR"):
		return disjunction
	case analysis.IsBinary(e, "AND"):
		return conjunction
	case facts.IsLogic(e):
		return negation
	case facts.IsBoolean(e) && e.Kind != syntax.Exists:
		return predicate
	case analysis.IsBinary(e, "+", "-", "&", "|", "<<", ">>"):
		return sum
	case analysis.IsBinary(e, "*", "/", "%"):
		return product
	case e.Kind == syntax.Binary, e.Kind == syntax.Unary, e.Kind == syntax.Collate:
		return tightest
	}
	return atom
}

// applied returns a query's text after edits, of which any may be repeated.
func applied(q *syntax.Query, edits []syntax.Edit) string {
	var distinct []syntax.Edit
	for _, e := range edits {
		if !slices.Contains(distinct, e) {
			distinct = append(distinct, e)
		}
	}
	return q.Apply(edit.Spaced(q, edit.KeepNames(q, distinct))...)
}

package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// replacement puts one expression in the place of another.
type replacement struct {
	pattern
	from, to *term
	// against is what a literal must be compared with or stored in.
	against *term
	// factor is what a number must scale.
	factor *factors
	// reach says in which situations the place may be.
	reach situation
	// negates is set if the opposite of the old test becomes the opposite of the new one.
	negates bool
	// wraps is set if the new expression is the old one with something around it.
	wraps *wrapping
	// join brings the tables that the new expression needs, if the failing statement lacked some.
	join *joining
}

// place is a match in a draft. Rest holds the other operands, if the match is a part of a sum or a product.
type place struct {
	*term
	binding
	rest []*term
	// opposite is set if the draft has the negation of the old test.
	opposite bool
}

func (r *replacement) apply(s *Statement) *Statement {
	places := r.places(s)
	if len(places) == 0 {
		return nil
	}
	if prepared := repeat(s, len(places), r.prepare); prepared != nil {
		s, places = prepared, r.places(prepared)
	}
	return r.replace(s, places)
}

// prepare returns an edit that must come before the places can be replaced, or nil.
func (r *replacement) prepare(s *Statement) []syntax.Edit {
	if r.join == nil && !r.from.isLink() {
		return nil
	}
	for _, p := range r.places(s) {
		if isImplied(p.term) {
			return expandUsing(s, p.written)
		}
		if r.join != nil && p.written.Block.Write == nil && !r.join.isFound(s, p.binding) {
			return r.join.add(s, p.binding, nil)
		}
	}
	return nil
}

func (r *replacement) replace(s *Statement, places []place) *Statement {
	var edits []syntax.Edit
	for _, p := range places {
		if isImplied(p.term) {
			continue
		}
		if r.join != nil {
			p.binding, _ = r.join.find(s, p.binding)
		}
		edits = append(edits, r.editsAt(s, p)...)
	}
	if len(edits) == 0 {
		return nil
	}
	return s.edited(edits)
}

func (r *replacement) editsAt(s *Statement, p place) []syntax.Edit {
	out := r.formatterFor(s, p.written.Block, p.binding)
	var edits []syntax.Edit
	switch old, now := r.regrouped(s, p); {
	case old != nil:
		return renameUses(s, old, now)
	case isMembership(p.term):
		return r.relink(s, p)
	case r.wraps != nil:
		edits = r.wraps.edits(out, p.term)
	case r.against != nil:
		edits = r.literalEdits(s, p.term)
	case r.join != nil && p.written.Block.Write != nil && !r.join.isFound(s, p.binding):
		return r.lookUp(s, p)
	case p.opposite:
		edits = []syntax.Edit{p.written.Replace(out.negation(r.to, p.written))}
	default:
		text := out.format(r.to)
		if len(p.rest) == 0 {
			text = placed(text, r.to.defined, p.written)
		} else {
			text = chained(s, text, r.to, p)
		}
		edits = []syntax.Edit{p.written.Replace(text)}
	}
	return out.unlessFailed(edits...)
}

// regrouped returns the side of a link that is to change, and its new column, if the draft also groups by it.
// It then stands for the row at the other side throughout.
func (r *replacement) regrouped(s *Statement, p place) (old *term, now *schema.Column) {
	brought := r.broughtColumns()
	if !r.from.isLink() || !r.to.isLink() || len(brought) != 1 {
		return nil, nil
	}
	for _, side := range p.args {
		sameRow := p.rows[r.variableOf[brought[0].row.base]].base == side.row.base
		if sameRow && r.takesOut(side.column) && s.isGroupedBy(side) && !side.column.Table.IsKey(side.column) {
			return side, brought[0].column
		}
	}
	return nil, nil
}

// renameUses puts another column of the same row wherever one is written.
func renameUses(s *Statement, old *term, now *schema.Column) (edits []syntax.Edit) {
	for _, e := range analysis.Uses(s.Query, old.row.base) {
		if e.Column == old.column {
			edits = append(edits, e.Replace(edit.Ref(e.Source, now.Name)))
		}
	}
	return edits
}

// chained puts a chain together again, with the new text in the place of the first operand that was matched.
func chained(s *Statement, text string, to *term, p place) string {
	if to.head != p.head && binds(to.defined) <= binds(p.defined) {
		text = "(" + text + ")"
	}
	var operands []string
	for _, other := range p.args {
		operand := s.Text(other.written.Outer)
		switch {
		case !slices.Contains(p.rest, other):
			operand, text = text, ""
		case other.written.Span == other.written.Outer && binds(other.written) <= binds(p.defined):
			operand = "(" + operand + ")"
		}
		if operand != "" {
			operands = append(operands, operand)
		}
	}
	return strings.Join(operands, " "+p.head+" ")
}

// relink changes the two sides of x IN (SELECT y ...), each in its own block.
func (r *replacement) relink(s *Statement, p place) []syntax.Edit {
	var edits []syntax.Edit
	for _, side := range p.args {
		at := slices.IndexFunc(r.to.args, func(x *term) bool {
			variables := r.variablesOf(x)
			return len(variables) == 1 && p.rows[variables[0]].base == side.row.base && p.rows[variables[0]].is(side.row)
		})
		if r.to.head != "=" || at < 0 {
			return nil
		}
		out := r.formatterFor(s, side.written.Block, p.binding)
		text := placed(out.format(r.to.args[at]), r.to.args[at].defined, side.written)
		if out.failed {
			return nil
		}
		edits = append(append(edits, side.written.Replace(text)), out.extra...)
	}
	return edits
}

// places lists the matches that are to be replaced. If a draft means one, it means all on the same row.
func (r *replacement) places(s *Statement) []place {
	matches := r.matches(s)
	meant := slices.DeleteFunc(slices.Clone(matches), func(p place) bool { return r.signsAt(s, p)&^r.overruled == 0 })
	return slices.DeleteFunc(matches, func(p place) bool {
		return slices.ContainsFunc(meant, func(m place) bool { return m.term == p.term || r.against == nil && m.sharesRow(p.binding) })
	})
}

func (r *replacement) matches(s *Statement) []place {
	var places []place
	terms := s.places
	if r.from.isLink() {
		terms = slices.Concat(terms, s.following)
	}
	for _, t := range terms {
		p, ok := r.matchAt(s, t)
		if !ok || !r.fits(s, p) {
			continue
		}
		if p.binding, ok = r.bindRest(s, t.written.Block, r.needed(), p.binding); ok && r.isAnchored(s, p) && !r.isMade(s, p) {
			places = append(places, p)
		}
	}
	// A name gets the edit from the result that it stands for.
	return slices.DeleteFunc(slices.Clone(places), func(p place) bool {
		return slices.ContainsFunc(places, func(o place) bool { return standsFor(p.written, o.written) })
	})
}

func standsFor(name, result *syntax.Expr) bool {
	return name.Target != nil && (name.Target == result || standsFor(name.Target, result))
}

// needed lists the variables that the new expression, or its join, takes from the draft.
func (r *replacement) needed() []*variable {
	if r.join == nil {
		return r.variablesOf(r.to)
	}
	return r.variablesOf(append([]*term{r.to}, r.join.conditions...)...)
}

func (r *replacement) matchAt(s *Statement, t *term) (p place, ok bool) {
	p.term = t
	switch {
	case r.against != nil:
		p.binding, ok = r.matchLiteral(s, t)
	case r.factor != nil:
		p.binding, ok = r.matchFactor(s, t)
	case r.from.head == "count" && t.head == countAllHead:
		ok = countsRows(r.from.args[0]) && r.to.defined.Distinct
	case r.from.head == "count" && t.head == "count" && r.to.defined.Distinct:
		for _, counted := range append(equalTo(t.args[0], s.conditions), t.args[0]) {
			if b, same := r.match(r.from.args[0], counted, binding{}); same {
				p.binding, ok = b, true
			}
		}
	case isChain(r.from.defined) && t.head == r.from.head && len(t.args) > len(r.from.args):
		p.binding, p.rest, ok = r.matchAmong(r.from.args, t.args, binding{})
	default:
		p.binding, ok = r.match(r.from, t, binding{})
	}
	if !ok && r.negates && t.negated() != nil {
		p.binding, ok = r.match(r.from, t.negated(), binding{})
		p.opposite = ok
	}
	return p, ok
}

// fits reports whether a match stands in a situation that the edit reaches.
func (r *replacement) fits(s *Statement, p place) bool {
	e := p.written
	switch {
	case r.wraps != nil:
		return r.wraps.fits(s, e, r.reach, r.isNamedAlike(e))
	case r.from.column != nil && p.isName() && p.defined.End > 0:
		// The column is replaced where it is written, inside the subquery, unless that gives the new one too.
		if e.Target != p.defined || e.Source == nil || !r.isHandedOnBeside(s, p) {
			return false
		}
	case r.from.column != nil && r.isHandedOnBeside(s, p):
		return false
	}
	if r.from.column != nil && s.feedsLink(e) && !r.changesRole() {
		return false
	}
	return r.reach == anywhere || situationOf(s, e)&r.reach != 0
}

// isHandedOnBeside reports whether the subquery that hands the old column on does so with the new one as well.
func (r *replacement) isHandedOnBeside(s *Statement, p place) bool {
	isNew := func(e *syntax.Expr) bool {
		return s.terms[e].column == r.to.column && s.terms[e].row.base == p.row.base
	}
	return r.to.column != nil && p.defined.End > 0 && handsOn(p.defined) && slices.ContainsFunc(analysis.Outputs(p.defined.Block), isNew)
}

// changesRole reports whether one reference to a table gives way to another, so that a link holds with either.
func (r *replacement) changesRole() bool {
	parent := analysis.Parent(r.from.column)
	return parent != nil && parent == analysis.Parent(r.to.column)
}

// isAnchored holds an expression with no column, such as COUNT(*), to selects that count what the failing one did:
// they have its keys, or its name for the result, or join its tables where the correction drops repeats.
func (r *replacement) isAnchored(s *Statement, p place) bool {
	want, have := r.from.defined.Block, p.written.Block
	if r.from.defined.Aggregate && hasBareColumn(r.to) {
		return r.sameGrouping(s, have, want, p.binding)
	}
	if r.reach == grouped && r.to.column != nil && r.to.column.Table.IsKey(r.to.column) && len(have.From) < min(len(want.From), 2) {
		return false // Each group would be one row.
	}
	renamed := aliasOf(r.from.written) != "" && aliasOf(p.written) != "" && !r.isNamedAlike(p.written)
	if renamed && r.from.defined.Is(function.Extreme) && r.to.defined.Is(function.Extreme) && r.from.head != r.to.head {
		return false // Both ends of a column have their uses, and only the name tells which is meant.
	}
	countsRows := !r.from.has(isColumn) || p.head == countAllHead
	counted := func(key *term) bool { return r.isOperand(key, p.binding) }
	if (countsRows || r.to.defined.Distinct) && slices.ContainsFunc(s.groupKeys(have), counted) {
		return false // Each group has one such value.
	}
	if isLiteral(r.from) || !countsRows || r.isNamedAlike(p.written) {
		return true
	}
	if r.to.defined.Distinct && r.countsOtherRows(p) {
		return false
	}
	if len(want.GroupBy) > 0 && r.sameGrouping(s, have, want, p.binding) {
		return true
	}
	if renamed {
		return false // It is given another name, and so is another thing.
	}
	return seesTablesOf(have, want) && (len(want.GroupBy) == 0 || len(want.From) > 1 && r.to.defined.Distinct)
}

// seesTablesOf reports whether a block reads every table that another does.
func seesTablesOf(c, other *syntax.Block) bool {
	return !slices.ContainsFunc(other.From, func(source *syntax.Source) bool {
		return source.Table != nil && len(visibleRows(c, source.Table, false)) == 0
	})
}

// countsOtherRows reports whether a count says, by its name or its operand, that it is of another table than the corrected one is.
func (r *replacement) countsOtherRows(p place) bool {
	return slices.ContainsFunc(p.written.Block.From, func(source *syntax.Source) bool {
		if source.Table == nil {
			return false
		}
		name := schema.Fold(source.Table.Name)
		isNamed := strings.Contains(aliasOf(p.written), name) && !strings.Contains(aliasOf(r.from.written), name)
		isCounted := p.term.has(func(t *term) bool { return t.row.base == source })
		return isNamed || isCounted && !slices.Contains(r.tables(), source.Table)
	})
}

// isOperand reports whether a term of a draft is an operand of the new expression.
func (r *replacement) isOperand(t *term, b binding) bool {
	return slices.ContainsFunc(r.to.args, func(operand *term) bool {
		_, ok := r.match(operand, t, b)
		return ok
	})
}

// hasBareColumn reports whether a term has a column outside its aggregates, which needs one value in each group.
func hasBareColumn(t *term) bool {
	return t.column != nil || !t.defined.Aggregate && slices.ContainsFunc(t.args, hasBareColumn)
}

// aliasOf returns the folded alias of the result column that e is a part of, itself or as the value of a subquery, or "".
func aliasOf(e *syntax.Expr) string {
	for _, result := range e.Block.Results {
		if result.Expr == topOf(e) && e.Block.Select.Role == syntax.RoleScalar {
			return cmp.Or(aliasOf(e.Block.Select.Owner), schema.Fold(result.Alias))
		}
		if result.Expr == topOf(e) {
			return schema.Fold(result.Alias)
		}
	}
	return ""
}

// isMade reports whether a match already is, or lies in, the new expression.
func (r *replacement) isMade(s *Statement, p place) bool {
	if isLiteral(r.from) {
		return false
	}
	if r.liesInCorrect(s, p.written, p.binding) || p.opposite && r.isCorrect(p.negated(), p.binding) {
		return true
	}
	return r.from.isLink() && r.holds(s, r.to, p.binding)
}

// liesInCorrect reports whether e is a part of the new expression, where it stands or wherever its result is read.
func (r *replacement) liesInCorrect(s *Statement, e *syntax.Expr, b binding) bool {
	for x := e; x != nil; x = x.Parent {
		if t := s.terms[x]; t != nil && r.isCorrect(t, b) {
			return true
		}
	}
	return feedsReader(e) && len(s.readers[e]) > 0 && !slices.ContainsFunc(s.readers[e], func(name *syntax.Expr) bool {
		return name.Source == nil || !r.liesInCorrect(s, name, b)
	})
}

func (r *replacement) isCorrect(t *term, b binding) bool {
	if isChain(r.to.defined) && t.head == r.to.head {
		_, _, ok := r.matchAmong(r.to.args, t.args, b)
		return ok
	}
	_, ok := r.match(r.to, t, b)
	return ok
}

// isOutcome reports whether e stands after THEN or ELSE, or is a value of iif().
func isOutcome(e *syntax.Expr) bool {
	parent := e.Parent
	if parent == nil || parent.Kind != syntax.Case && !parent.Is(function.Branches) {
		return false
	}
	at := slices.Index(parent.Args, e)
	if parent.Op == "OF" {
		return at > 0 && (at%2 == 0 || at == len(parent.Args)-1)
	}
	return at%2 == 1 || at == len(parent.Args)-1
}

// feedsLink reports whether a column joins two rows, itself or after subqueries have handed it on.
func (s *Statement) feedsLink(e *syntax.Expr) bool {
	return s.inLink(e) || handsOn(e) && slices.ContainsFunc(s.readers[e], s.feedsLink)
}

func (r *replacement) describe() Description {
	d := Description{From: r.plain(r.from), To: r.plain(r.to)}
	d.Mistake = "wrong_expression"
	switch {
	case r.against != nil:
		if r.to.head != literalHead {
			d.To = r.list()
		}
		d.Mistake, d.Words = "wrong_literal", fmt.Sprintf("For %s, write %s in place of %s.", r.plain(r.against), d.To, d.From)
	case r.factor != nil:
		d.Words = fmt.Sprintf("In %s, write %s in place of %s.", r.plain(r.factor.whole), d.To, d.From)
	case r.from.isLink():
		d.Mistake, d.Words = "wrong_join_column", fmt.Sprintf("Join on %s in place of %s.", d.To, d.From)
	case r.wraps != nil:
		d.From, d.To = r.plain(r.wraps.inner), r.plain(r.to)
		d.Words = fmt.Sprintf("Use %s in place of %s%s.", d.To, d.From, r.reach.words())
	default:
		d.Words = fmt.Sprintf("Use %s in place of %s%s.", d.To, d.From, r.reach.words())
	}
	if r.from.column != nil && r.to.column != nil {
		d.Mistake = "wrong_column"
	}
	if r.join != nil {
		d.Words += fmt.Sprintf(" For that, join %s on %s.", r.join.tableNames(), r.plain(r.join.conditions...))
	}
	return d
}

func (r *replacement) tables() []*schema.Table {
	terms := []*term{r.from, r.to}
	if r.against != nil {
		terms = append(terms, r.against)
	}
	if r.factor != nil {
		terms = append(terms, r.factor.columns...)
	}
	return tablesOf(r.variablesOf(terms...))
}

func (r *replacement) isDeclined(s *Statement) bool { return len(r.places(s)) < len(r.matches(s)) }

package fix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

var (
	// stampNames are those of the columns that any change of a row keeps up.
	stampNames = regexp.MustCompile(`(?i)updat|modif|changed|version|revision`)
	// goneNames are those of the columns that say that a row is to be treated as deleted.
	goneNames = regexp.MustCompile(`(?i)delet|remov|archiv|trash`)
)

// stamp makes a write set columns: an UPDATE as well as its own, and a DELETE in the place of removing its rows.
type stamp struct {
	pattern
	// taught is the write of the failing statement.
	taught *syntax.Write
	added  []*syntax.Assignment
}

// deriveStamps finds the columns that only the corrected version of a write sets.
func (d *deriver) deriveStamps() (stamps []*stamp) {
	for _, v := range d.variables {
		if v.isNew() || v.isGone() || v.isSwapped() || !isChanged(v.wrong) || !isChanged(v.right) {
			continue
		}
		e := &stamp{pattern: pattern{pair: d.pair}, taught: v.wrong.Block.Write}
		corrected := v.right.Block.Write
		e.added = slices.DeleteFunc(slices.Clone(corrected.Set), func(a *syntax.Assignment) bool { return sets(e.taught, a.Column) })
		keepsOwn := len(corrected.Set) == len(e.taught.Set)+len(e.added)
		if len(e.added) > 0 && keepsOwn && !slices.ContainsFunc(e.added, func(a *syntax.Assignment) bool { return a.Column == nil }) {
			stamps = append(stamps, e)
			take(&d.added, func(t *term) bool {
				return slices.ContainsFunc(e.added, func(a *syntax.Assignment) bool { return a.Expr == t.written })
			})
		}
	}
	return stamps
}

// doAlike reports whether two statements both read, or both write in the same way. An UPDATE may stand for a DELETE.
// A step that only one script has is no difference of kind.
func doAlike(wrong, right *syntax.Query) bool {
	if len(wrong.Writes) == 0 || len(right.Writes) == 0 {
		return len(wrong.Writes) == len(right.Writes)
	}
	return slices.ContainsFunc(wrong.Writes, func(old *syntax.Write) bool {
		return slices.ContainsFunc(right.Writes, func(now *syntax.Write) bool {
			return old.Kind == now.Kind || old.Kind == syntax.DeleteRows && now.Kind == syntax.UpdateRows
		})
	})
}

// isChanged reports whether a source is the target of an UPDATE or a DELETE.
func isChanged(s *syntax.Source) bool {
	w := s.Block.Write
	return w != nil && w.Target == s && w.Kind != syntax.InsertRows
}

func sets(w *syntax.Write, column *schema.Column) bool {
	return slices.ContainsFunc(w.Set, func(a *syntax.Assignment) bool { return a.Column == column })
}

func (e *stamp) apply(s *Statement) *Statement {
	var edits []syntax.Edit
	for _, w := range withUpserts(s.Writes) {
		if w.Kind != e.taught.Kind || w.Target.Table != e.taught.Target.Table || !e.fits(s, w) {
			continue
		}
		b, _ := binding{}.withRow(e.variableOf[e.taught.Target], row{w.Target, w.Target})
		out := e.formatterFor(s, w.Target.Block, b)
		if w.Kind == syntax.DeleteRows {
			keywords := syntax.Span{Pos: w.Verb.Pos, End: w.Target.Pos}
			edits = append(edits, out.unlessFailed(keywords.Replace("UPDATE "), syntax.Insert(w.Target.End, " SET "+e.list(out)))...)
		} else {
			edits = append(edits, out.unlessFailed(syntax.Insert(w.Set[len(w.Set)-1].End, ", "+e.list(out)))...)
		}
	}
	if edits == nil {
		return nil
	}
	return s.edited(edits)
}

// withUpserts lists some writes, and each DO UPDATE of theirs as an UPDATE.
func withUpserts(writes []*syntax.Write) []*syntax.Write {
	all := slices.Clone(writes)
	for _, w := range writes {
		for _, u := range w.Upserts {
			if len(u.Set) > 0 {
				all = append(all, &syntax.Write{Kind: syntax.UpdateRows, Target: u.Select.Blocks[0].From[0], Set: u.Set})
			}
		}
	}
	return all
}

// fits reports whether a write leaves the new columns alone, and changes what they go with.
func (e *stamp) fits(s *Statement, w *syntax.Write) bool {
	for _, a := range e.added {
		purges := w.Kind == syntax.DeleteRows && len(s.uses(row{w.Target, w.Target}, a.Column)) > 0
		if sets(w, a.Column) || purges {
			return false
		}
	}
	return e.isForAnyChange() || !slices.ContainsFunc(e.taught.Set, func(a *syntax.Assignment) bool { return !e.setsAlike(s, w, a) })
}

// setsAlike reports whether a write sets the column of an assignment and, if both give it a literal, to the same one.
func (e *stamp) setsAlike(s *Statement, w *syntax.Write, taught *syntax.Assignment) bool {
	return slices.ContainsFunc(w.Set, func(a *syntax.Assignment) bool {
		want, have := e.wrong.terms[taught.Expr], s.terms[a.Expr]
		return a.Column == taught.Column && (!isLiteral(want) || isLiteral(have) && sameValue(want.value(), have.value()))
	})
}

func (e *stamp) isForAnyChange() bool {
	return !slices.ContainsFunc(e.added, func(a *syntax.Assignment) bool { return !stampNames.MatchString(a.Name) })
}

func (e *stamp) list(out *formatter) string {
	texts := make([]string, len(e.added))
	for i, a := range e.added {
		texts[i] = syntax.Name(a.Column.Name) + " = " + out.format(e.right.terms[a.Expr])
	}
	return strings.Join(texts, ", ")
}

func (e *stamp) describe() Description {
	d := Description{Mistake: "wrong_assignment", To: e.list(&formatter{pattern: &e.pattern})}
	switch table := syntax.Name(e.taught.Target.Table.Name); {
	case e.taught.Kind == syntax.DeleteRows:
		d.Words = fmt.Sprintf("In place of deleting rows of %s, set %s.", table, d.To)
	case e.isForAnyChange():
		d.Words = fmt.Sprintf("Wherever %s is updated, also set %s.", table, d.To)
	default:
		d.Words = fmt.Sprintf("Wherever %s is updated with %s, also set %s.", table, tidy(e.wrong.Text(e.taught.Set[0].Span)), d.To)
	}
	return d
}

func (e *stamp) tables() []*schema.Table { return []*schema.Table{e.taught.Target.Table} }

// guarded returns the write whose rows a new condition protects, or nil if the condition goes with its table in any statement.
func (e *selection) guarded() *syntax.Write {
	marksGone := func(t *term) bool { return t.column != nil && goneNames.MatchString(t.column.Name) }
	old := slices.DeleteFunc(e.variablesOf(e.brought()...), (*variable).isNew)
	if len(old) != 1 || !isChanged(old[0].wrong) || slices.ContainsFunc(e.adds, func(t *term) bool { return t.has(marksGone) }) {
		return nil
	}
	return old[0].wrong.Block.Write
}

// isAtRisk reports whether a source is changed as the guarded write's rows were. What must not be updated must not be deleted either.
func isAtRisk(source *syntax.Source, guarded *syntax.Write) bool {
	return isChanged(source) && (guarded.Kind != syntax.DeleteRows || isDeleted(source))
}

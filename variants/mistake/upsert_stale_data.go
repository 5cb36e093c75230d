package mistake

import (
	"regexp"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var upsertStaleDataEntry = entry{rewrite: upsertStaleData, Info: Info{
	Name:    "upsert_stale_data",
	Hazard:  true,
	Summary: "An upsert with no guard lets a late write replace newer data with older.",
	Title:   "An upsert takes the last write, not the newest",
	Rule: "When an upsert carries a version or the time of its data, check whether writes can arrive out of order. If they " +
		"can, add WHERE excluded.version > version to DO UPDATE.",
}}

var versionNames = regexp.MustCompile(`(?i)(^|_)(version|revision|rev|seq|sequence|clock|ts|timestamp|mtime|(updated|modified|changed|edited|seen|synced|observed|measured|reported)(_?at|_time)?)$`)

func upsertStaleData(p *pass) {
	const keepsNewer = "When the stored %s has a later %s than the new one, should it be kept, rather than overwritten?"
	for _, w := range p.Writes {
		for _, u := range w.Upserts {
			c := u.Select.Blocks[0]
			if len(u.Set) == 0 || c.Where.Has(comparesVersions) {
				continue
			}
			for _, a := range u.Set {
				given := a.Expr.Unaliased()
				if p.other != nil || !versionNames.MatchString(a.Name) ||
					!analysis.IsParameter(given) && given.Source == nil || given.Source == c.From[0] || c.Where != nil {
					continue
				}
				newer := "(" + p.text(a.Expr) + " < " + edit.Ref(w.Target, a.Name) + ") IS NOT TRUE"
				p.offer(edit.Where(p.Query, c, newer)).ifYes(keepsNewer, aside{rowName{w.Target}}, english.Column(a.Name)).ask(nil)
			}
			for _, part := range analysis.With(p.gap.Missing, analysis.Filter) {
				if guard := part.Expr; guard.Block.Select.Role == syntax.RoleUpsert && guard.Has(comparesVersions) {
					for _, text := range edit.Borrow(p.other, guard, c.From) {
						r := p.offer(edit.Where(p.Query, c, edit.Conjunct(guard, text))).
							ifYes("Should the stored %s be overwritten only if %s?", aside{rowName{w.Target}}, allOf{guard})
						if stored := lesserSide(guard); stored != nil && stored.Source != nil {
							r.ifYes(keepsNewer, aside{rowName{w.Target}}, noun{stored})
						}
					}
				}
			}
		}
	}
}

// lesserSide returns the operand that a comparison wants to be the lesser, or nil.
func lesserSide(e *syntax.Expr) *syntax.Expr {
	switch {
	case analysis.IsBinary(e, "<", "<="):
		return e.Args[0]
	case analysis.IsBinary(e, ">", ">="):
		return e.Args[1]
	}
	return nil
}

// comparesVersions reports whether e orders a stored value and a new one.
func comparesVersions(e *syntax.Expr) bool {
	return analysis.IsBinary(e, "<", "<=", ">", ">=") && e.Has(func(x *syntax.Expr) bool { return x.Source != nil }) &&
		e.Has(func(x *syntax.Expr) bool { return x.IsExcluded() || analysis.IsParameter(x) })
}

package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/aim"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/object"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// countRefused counts the rows for which a step was refused, on the connection as the step left it, which it spoils.
// It returns 0 where they cannot be counted.
func (p *plan) countRefused(conn *sandbox.Conn, stop *migration.Error, before state) int {
	sql := ""
	if !p.isCommit(stop.Step) {
		sql = p.script.Steps[stop.Step].SQL
	}
	change := syntax.ChangeOf(sql)
	words, _ := syntax.Words(sql)
	from := " FROM " + schema.Quote(change.Table)
	switch {
	case isKeyFailure(stop):
		// Keys are off by now, so the step can run, and leaves the rows that were in its way.
		if sql != "" && conn.Exec(sql) != nil {
			return 0
		}
		orphans := count(conn, "SELECT count(*) FROM pragma_foreign_key_check")
		for _, n := range before.orphans {
			orphans -= n
		}
		return max(0, orphans)
	case change.Kind == syntax.AddColumn && !slices.Contains(words, "check") && !slices.Contains(words, "as"):
		return count(conn, "SELECT count(*)"+from) // Its default suits no row.
	case !stop.Failure.Constraint && change.Kind != syntax.AddConstraint:
		return p.countMalformed(before)
	case change.Kind == syntax.CreateIndex:
		where := strings.Join(change.Terms, " IS NOT NULL AND ") + " IS NOT NULL AND (" + cmp.Or(change.Condition, "1") + ")"
		return count(conn,
			"SELECT sum(n - 1) FROM (SELECT count(*) AS n"+from+" WHERE "+where+" GROUP BY "+strings.Join(change.Terms, ", ")+")")
	case change.Kind == syntax.AddConstraint:
		return count(conn, "SELECT count(*)"+from+" WHERE NOT ("+change.Condition+")")
	}
	return countIgnored(conn, sql)
}

func count(conn *sandbox.Conn, query string) int {
	result, err := conn.Query(query)
	if err != nil {
		return 0
	}
	return int(result.Rows[0].Values()[0].Int())
}

// countIgnored runs a write with OR IGNORE, and counts the rows that it passes over.
func countIgnored(conn *sandbox.Conn, sql string) int {
	q, err := syntax.Parse(sql, nil)
	if err != nil || len(q.Writes) == 0 {
		return 0
	}
	w, block := q.Writes[0], q.Writes[0].Block()
	rows, verb := "", "UPDATE OR IGNORE"
	switch {
	case w.Input != nil && len(w.Upserts) == 0:
		rows, verb = "("+q.Text(w.Input.Span)+")", "INSERT OR IGNORE"
	case w.Kind != syntax.UpdateRows || len(block.From) > 1:
		return 0
	case block.Where != nil:
		rows = q.Text(w.Target.Span) + " WHERE " + q.Text(block.Where.Outer)
	default:
		rows = q.Text(w.Target.Span)
	}
	offered := count(conn, q.Text(syntax.Span{Pos: w.Pos, End: block.Pos})+"SELECT count(*) FROM "+rows)
	if conn.Exec(q.Apply(w.Verb.Replace(verb))) != nil {
		return 0
	}
	return max(0, offered-conn.Changes())
}

// countMalformed counts the rows that hold no document where a step reads one, which is how an expression usually fails.
func (p *plan) countMalformed(before state) int {
	rows, _ := sandbox.Run(p.ctx, before.image, p.options(false), func(conn *sandbox.Conn) (most int, _ error) {
		for _, a := range aim.Premises(p.setting.DB.Schema, p.trace) {
			if a.Kind == assume.Check && strings.HasPrefix(a.SQL, "json_valid") {
				most = max(most, count(conn, "SELECT count(*) FROM "+schema.Quote(a.Table)+" WHERE NOT "+a.SQL))
			}
		}
		return most, nil
	})
	return rows
}

// sharesItsStep reports whether a harm is one of several errors of one step, so that not all rows that the step refuses are its own.
func sharesItsStep(h harm.Harm, found map[harm.Harm]int) bool {
	for other, place := range found {
		if h.Kind() == harm.Fails && other.Kind() == harm.Fails && other.Step == h.Step && place != found[h] {
			return true
		}
	}
	return false
}

// countBreaches counts the rows that break the constraint which an error names. It returns nil where they cannot be counted.
func (p *plan) countBreaches(before state, h harm.Harm) *int {
	i := slices.IndexFunc(p.breaches, func(b aim.Breach) bool {
		return b.Raises(h.Other) && object.NameOf(p.trace, b.Table) == h.Table
	})
	if i < 0 {
		return nil
	}
	rows, _ := sandbox.Run(p.ctx, before.image, p.options(false), func(conn *sandbox.Conn) (*int, error) {
		result, err := conn.Query("SELECT count(*) FROM (" + p.breaches[i].Aims[0] + ")")
		if err != nil {
			return nil, err
		}
		return new(int(result.Rows[0].Values()[0].Int())), nil
	})
	return rows
}

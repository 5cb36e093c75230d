package index

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
)

// expression is FTS5 syntax. Terms enter it only through quote, so no text of a user is syntax.
// The empty expression sets no condition.
type expression string

func quote(term string) expression {
	return expression(`"` + strings.ReplaceAll(term, `"`, `""`) + `"`)
}

func anyOf(terms []string) expression { return join(" OR ", terms) }
func allOf(terms []string) expression { return join(" AND ", terms) }

func join(operator string, terms []string) expression {
	if len(terms) == 0 {
		return ""
	}
	quoted := make([]string, len(terms))
	for i, term := range terms {
		quoted[i] = string(quote(term))
	}
	return expression("(" + strings.Join(quoted, operator) + ")")
}

func (e expression) and(other expression) expression {
	if e == "" || other == "" {
		return e + other
	}
	return e + " AND " + other
}

// first returns the best lessons that match, up to limit, of those that stand before bound.
func first(ctx context.Context, tx *sql.Tx, match expression, bound standing, limit int) ([]standing, error) {
	// One string crosses the driver many times faster than a row for each lesson.
	condition := "lesson_index MATCH ?1"
	if match == "" {
		condition = "?1 = ''"
	}
	var list sql.NullString
	err := tx.QueryRowContext(ctx, `SELECT group_concat(rowid) FROM (SELECT rowid FROM lesson_index WHERE `+
		condition+` AND rowid < ?2 ORDER BY rowid LIMIT ?3)`, match, bound, limit).Scan(&list)
	if err != nil || !list.Valid {
		return nil, err
	}
	var found []standing
	for digits := range strings.SplitSeq(list.String, ",") {
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil, err
		}
		found = append(found, standing(n))
	}
	return found, nil
}

// termList is a lesson's terms, each between spaces.
type termList string

func (l termList) has(term string) bool { return strings.Contains(string(l), " "+term+" ") }

func (l termList) mistake() string {
	_, rest, _ := strings.Cut(string(l), " "+mistakePrefix)
	return strings.TrimSpace(rest)
}

// read visits the terms of each of the lessons once.
func read(ctx context.Context, tx *sql.Tx, lessons []standing, visit func(standing, termList)) error {
	if len(lessons) == 0 {
		return nil
	}
	list, err := json.Marshal(lessons)
	if err != nil {
		return err
	}
	type row struct {
		standing standing
		terms    termList
	}
	rows, err := state.Select(ctx, tx, func(r *row) []any { return []any{&r.standing, &r.terms} },
		`SELECT rowid, terms FROM lesson_index WHERE rowid IN (SELECT value FROM json_each(?))`, string(list))
	for _, r := range rows {
		visit(r.standing, r.terms)
	}
	return err
}

// tally sums the weights of the terms under which each lesson was seen.
type tally map[standing]int

func (t tally) add(lessons []standing, weight int) {
	for _, s := range lessons {
		t[s] += weight
	}
}

// best returns the n heaviest lessons; standing breaks ties.
func (t tally) best(n int) []standing {
	order := func(a, b standing) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) }
	var kept []standing
	for s := range t {
		if len(kept) == n && order(s, kept[n-1]) > 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(kept, s, order)
		kept = slices.Insert(kept, at, s)
		kept = kept[:min(n, len(kept))]
	}
	return kept
}

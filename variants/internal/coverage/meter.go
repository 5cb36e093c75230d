package coverage

import (
	"strconv"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Meter measures the goals of one statement on the connection that compiled it.
type Meter struct {
	Goals []*Goal

	conn      *sandbox.Conn
	statement *choice.Query
	prober    *prober
	// probe is compiled when first needed. If SQLite refuses it, only the tables' goals stay.
	probe     *sandbox.Stmt
	unreached int

	watched *Goal
	gaps    []float64
}

// NewMeter lists the goals of a statement. Those of its tables follow what tables has measured.
func NewMeter(conn *sandbox.Conn, statement *choice.Query, tables *Tables) *Meter {
	m := &Meter{conn: conn, statement: statement}
	for _, use := range tables.usedBy(statement) {
		g := &Goal{Need: TableRow, Table: use.table, Span: use.Span, Signature: use.table.Name, Reached: tables.filled[use.table]}
		m.Goals = append(m.Goals, g)
		tables.goals = append(tables.goals, g)
	}
	if q := statement.Syntax(); q != nil {
		m.prober = newProber(q)
		m.Goals = append(m.Goals, m.prober.goals...)
		m.unreached = len(m.prober.goals)
	}
	return m
}

// Works is false if only the tables' goals can be measured: the parser could not read the statement, or SQLite refused its probe.
func (m *Meter) Works() bool { return m.prober != nil }

// Measure runs the probe on the current trial, and reports whether that reached a new goal.
// A probe that does not finish still counts as far as it got.
func (m *Meter) Measure() (bool, error) {
	before := m.unreached
	if m.prober == nil || m.unreached == 0 && m.watched == nil {
		return false, nil
	}
	m.conn.Define(report, m.record) // The meters of one connection take turns with the name.
	if m.probe == nil {
		probe, err := sandbox.Unoptimized(m.conn, func() (*sandbox.Stmt, error) { return m.statement.Prepare(m.prober.sql()) })
		if err != nil {
			m.prober = nil
			return false, sandbox.UnlessFailure(err)
		}
		m.probe = probe
	}
	_, err := m.probe.Query()
	return m.unreached < before, sandbox.UnlessFailure(err)
}

// Gaps measures the current trial, and returns how far apart the two sides of a goal's comparison
// were each time that it was evaluated.
func (m *Meter) Gaps(g *Goal) ([]float64, error) {
	m.watched, m.gaps = g, nil
	defer func() { m.watched = nil }()
	_, err := m.Measure()
	return m.gaps, err
}

// record is the function that the probe calls.
func (m *Meter) record(arguments []value.Value) string {
	const perBoundary, mostGaps = 3, 256
	s, outcome := m.prober.sites[arguments[0].Int()], arguments[1]
	for i, g := range s.boundaries {
		sides := arguments[2+perBoundary*i:]
		if sides[0].Int() != 0 || opens(sides[1], sides[2]) || opens(sides[2], sides[1]) {
			m.reach(g)
		}
		if w := m.watched; w != nil && (w == g || i == 0 && (w == s.whenTrue || w == s.whenFalse)) && len(m.gaps) < mostGaps {
			if gap, ok := Gap(sides[1], sides[2]); ok {
				m.gaps = append(m.gaps, gap)
			}
		}
	}
	switch {
	case outcome.IsNull():
		return ""
	case outcome.Int() == 0:
		m.reach(s.whenFalse)
		return "0"
	}
	m.reach(s.whenTrue)
	return "1"
}

// opens reports whether a time is the first of a period, as '2021-03-01 00:00:00' is of '2021-03'.
// The two are never equal as texts, so that is as near to their boundary as a state can come.
func opens(moment, period value.Value) bool {
	const first, shortest = "0000-01-01 00:00:00.000000", len("2006")
	if moment.Kind() != value.KindText || period.Kind() != value.KindText || period.Size() < shortest || period.Size() >= len(first) {
		return false
	}
	rest, found := strings.CutPrefix(strings.Replace(moment.String(), "T", " ", 1), period.String())
	rest = strings.TrimSuffix(strings.TrimSuffix(rest, "Z"), "+00:00")
	return found && rest != "" && strings.HasPrefix(first[period.Size():], rest)
}

func (m *Meter) reach(g *Goal) {
	if g != nil && !g.Reached {
		g.Reached = true
		m.unreached--
	}
}

// Place returns where a goal is written, and that piece of SQL.
func (m *Meter) Place(g *Goal) (line, column int, sql string) {
	q := m.statement.Syntax()
	if q == nil || g.Span == (syntax.Span{}) {
		return 1, 1, g.Table.Name
	}
	line, column = q.Place(g.Pos)
	return line, column, q.Text(g.Span)
}

// Gap returns a minus b for two numbers, or in days for two times.
func Gap(a, b value.Value) (float64, bool) {
	if a.IsNumber() && b.IsNumber() {
		return a.Float() - b.Float(), true
	}
	x, ok := magnitude(a)
	y, also := magnitude(b)
	return x - y, ok && also
}

// magnitude reads a number, perhaps stored as text, or a time as days.
func magnitude(v value.Value) (float64, bool) {
	const secondsPerDay = 24 * 60 * 60
	if v.Kind() != value.KindText {
		return v.Float(), v.IsNumber()
	}
	text := v.String()
	for _, layout := range []string{time.DateTime, "2006-01-02T15:04:05", time.DateOnly, time.TimeOnly} {
		if t, err := time.Parse(layout, text[:min(len(text), len(layout))]); err == nil {
			return float64(t.Unix()) / secondsPerDay, true
		}
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

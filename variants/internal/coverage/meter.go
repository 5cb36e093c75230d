package coverage

import (
	"strconv"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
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
		m.Goals, tables.goals = append(m.Goals, g), append(tables.goals, g)
	}
	if q := statement.Syntax(); q != nil {
		m.prober = newProber(q)
		m.Goals, m.unreached = append(m.Goals, m.prober.goals...), len(m.prober.goals)
	}
	return m
}

// Measures is false for a goal that cannot be measured, because SQLite refused the probe.
func (m *Meter) Measures(g *Goal) bool { return g.Need == TableRow || m.prober != nil }

// Measure runs the probe on the current trial, and reports whether that reached a new goal.
// A probe that does not finish still counts as far as it got.
func (m *Meter) Measure() (bool, error) {
	before := m.unreached
	if m.prober == nil || m.unreached == 0 && m.watched == nil {
		return false, nil
	}
	m.conn.Define(report, m.record) // The meters of one connection take turns with the name.
	var err error
	if m.probe == nil {
		if m.probe, err = sandbox.Unoptimized(m.conn, func() (*sandbox.Stmt, error) { return m.statement.Prepare(m.prober.sql()) }); sandbox.AsFailure(err) != nil {
			m.prober = nil
			return false, nil
		}
	}
	if err == nil {
		_, err = m.probe.Query()
	}
	if sandbox.AsFailure(err) != nil {
		err = nil
	}
	return m.unreached < before, err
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
func (m *Meter) record(arguments []sandbox.Value) string {
	const perBoundary, mostGaps = 3, 256
	s, outcome := m.prober.sites[arguments[0].Int()], arguments[1]
	for i, g := range s.boundaries {
		sides := arguments[2+perBoundary*i:]
		if sides[0].Int() != 0 {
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
func Gap(a, b sandbox.Value) (float64, bool) {
	if a.IsNumber() && b.IsNumber() {
		return a.Float() - b.Float(), true
	}
	x, ok := magnitude(a)
	y, also := magnitude(b)
	return x - y, ok && also
}

// magnitude reads a number, perhaps stored as text, or a time as days.
func magnitude(v sandbox.Value) (float64, bool) {
	const secondsPerDay = 24 * 60 * 60
	if v.Kind() != sandbox.KindText {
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

package search

import (
	"context"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
)

// The zones that are searched are POSIX rules, which mean the same on a machine with no list of zones.
var (
	// After the plain ones come a zone that is off the half hours, and those farthest east and west.
	fixedZones = []string{"EST5", "JST-9", "NPT-5:45", "LINT-14", "SST11"}
	// In the first the clocks change at 01:00 UTC, and in the second on another day, while it is still night in UTC.
	summerZones = []string{"CET-1CEST,M3.5.0,M10.5.0/3", "EST5EDT,M3.2.0,M11.1.0"}
)

// otherRounds lists the environments, besides the setting's own, in which some statements may act
// otherwise. The statements must have run on the connection, which is left in any environment.
func (s Setting) otherRounds(conn *sandbox.Conn, statements []*judge.Statement) ([]round, error) {
	var rounds []round
	add := func(share float64, environments ...value.Environment) {
		for _, e := range environments {
			e = s.Rules.Pinned.Or(e).Or(s.Environment())
			known := slices.ContainsFunc(rounds, func(r round) bool { return r.environment.Equal(e) })
			if !known && !e.Equal(s.Environment()) {
				rounds = append(rounds, round{e, share})
			}
		}
	}
	if conn.EnforcesKeys() && slices.ContainsFunc(statements, s.meetsForeignKey) {
		add(keysOffShare, value.Environment{ForeignKeys: new(false)})
	}
	uses, _ := conn.Uses()
	start := s.Environment().Now
	zones := []string{s.Environment().Zone()}
	if uses.Zone && s.Rules.Pinned.TimeZone == "" {
		zones = slices.Concat(zones, fixedZones, summerZones)
	}
	if uses.Zone {
		add(zoneShare, inZones(zones, start)...)
	}
	if uses.Clock && s.Rules.Pinned.Now.IsZero() {
		telling, err := tellingClocks(conn, statements, start, zones)
		if err != nil {
			return nil, err
		}
		add(tellingClockShare, telling...)
		for _, now := range edgeClocks(start) {
			add(edgeClockShare, value.Environment{Now: now})
		}
	}
	return rounds, nil
}

// meetsForeignKey reports whether a statement can write to either end of a foreign key.
func (s Setting) meetsForeignKey(statement *judge.Statement) bool {
	for _, write := range statement.Stmt.Writes() {
		if t := s.DB.Schema.Table(write.Table); t != nil && len(t.ForeignKeys)+len(t.Children) > 0 {
			return true
		}
	}
	return false
}

// inZones returns each zone at a clock, and on the next two days on which its offset changes.
// Generated rows gather around the clock, so those days matter even to statements that do not read it.
func inZones(zones []string, start time.Time) []value.Environment {
	var environments []value.Environment
	for _, name := range zones {
		environments = append(environments, value.Environment{Now: start, TimeZone: name})
		zone, _ := sandbox.LoadZone(name) // The rules have checked one that is pinned.
		for _, change := range offsetChanges(start.In(zone), 2) {
			environments = append(environments, value.Environment{Now: change.UTC(), TimeZone: name})
		}
	}
	return environments
}

// offsetChanges returns up to n of the next moments at which the offset of a time's zone changes.
func offsetChanges(from time.Time, n int) []time.Time {
	var changes []time.Time
	horizon := from.AddDate(2, 0, 0)
	for len(changes) < n {
		// Under a POSIX rule, Go also ends a period with each year.
		_, next := from.ZoneBounds()
		if !next.After(from) || next.After(horizon) {
			break
		}
		_, before := from.Zone()
		if _, after := next.Zone(); after != before {
			changes = append(changes, next)
		}
		from = next
	}
	return changes
}

// InEachEnvironment calls visit on a judge's state in the setting's environment, and then in the others that
// matter to some statements, until it returns false. It is given the parts that are not the setting's.
// Where there is a search, other clocks and zones are left to it.
func InEachEnvironment(s Setting, j *judge.Judge, statements []string, visit func(value.Environment) (bool, error)) error {
	if more, err := visit(value.Environment{}); !more || err != nil {
		return err
	}
	var compiled []*judge.Statement
	for _, sql := range statements {
		if statement, err := j.Statement(sql); err == nil {
			compiled = append(compiled, statement)
		}
	}
	own := s.Environment()
	if s.Rules.Generate {
		s.Rules.Pinned.Now, s.Rules.Pinned.TimeZone = own.Now, own.Zone()
	}
	rounds, err := s.otherRounds(j.Conn(), compiled)
	if err != nil {
		return err
	}
	for _, r := range rounds {
		if err := j.Conn().SetEnvironment(r.environment); err != nil {
			return err
		}
		changed := apartFrom(own, r.environment)
		if changed.ForeignKeys == nil && !s.keepsAssumptions(j.Conn()) {
			continue
		}
		if more, err := visit(changed); !more || err != nil {
			return err
		}
	}
	return nil
}

// keepsAssumptions reports whether the rows are still known to be valid, now that the clock has moved.
func (s Setting) keepsAssumptions(conn *sandbox.Conn) bool {
	rules, err := assume.Resolve(s.DB.Schema, s.Rules.Assumptions)
	return err == nil && !slices.ContainsFunc(rules, func(rule assume.Rule) bool {
		holds, err := rule.Holds(conn, "")
		return !holds || err != nil
	})
}

// apartFrom leaves out the parts of an environment that are as usual.
func apartFrom(usual, e value.Environment) value.Environment {
	if e.Now.Equal(usual.Now) {
		e.Now = time.Time{}
	}
	if e.Zone() == usual.Zone() {
		e.TimeZone = ""
	}
	if e.EnforcesKeys() == usual.EnforcesKeys() {
		e.ForeignKeys = nil
	}
	return e
}

// replayed is a comparison from scratch, with the parts of its environment that it asked for.
type replayed struct {
	judge.Ruling
	needs value.Environment
	// stamped is set if only a trigger or a DEFAULT read the clock, while the rows were made.
	stamped bool
}

func replayPair(ctx context.Context, s Setting, t Trial, referenceSQL, candidateSQL string) (replayed, error) {
	return replay(ctx, s, t, func(conn *sandbox.Conn, j *judge.Judge) (replayed, error) {
		ruling, err := j.CompareUnderEitherPlan(referenceSQL, candidateSQL)
		byUsers, byAll := conn.Uses()
		return replayed{ruling, needsOf(conn, t.Environment.Or(s.Environment()), ruling), byAll.Clock && !byUsers.Clock}, err
	})
}

// needsOf returns the parts of a connection's environment that a ruling there may depend on.
func needsOf(conn *sandbox.Conn, e value.Environment, ruling judge.Ruling) (needs value.Environment) {
	_, uses := conn.Uses()
	if uses.Clock {
		needs.Now = e.Now
	}
	if uses.Zone {
		needs.TimeZone = e.Zone()
	}
	writes := func(result *value.Result) bool { return result != nil && result.Effect != nil }
	if !conn.EnforcesKeys() && (writes(ruling.Reference) || writes(ruling.Candidate)) {
		needs.ForeignKeys = new(false)
	}
	return needs
}

// Confirm replays a trial from scratch, and returns it as a witness, or nil if the two do not differ on it.
// The witness has the plainest environment that still shows the difference, and only the parts that it needs.
// A state that is not valid is refused with a *verb.Error.
func Confirm(ctx context.Context, s Setting, t Trial, referenceSQL, candidateSQL string) (*Found, error) {
	t.Environment = t.Environment.Or(s.Environment())
	best, err := replayPair(ctx, s, t, referenceSQL, candidateSQL)
	if err != nil || best.Outcome != judge.Different {
		return nil, err
	}
	in := func(e value.Environment) (replayed, error) {
		other, err := replayPair(ctx, s, Trial{t.Operations, t.Parameters, e}, referenceSQL, candidateSQL)
		return other, unlessRefusal(err)
	}
	for _, simplify := range s.simplifications() {
		plainer := t.Environment
		simplify(&plainer)
		if plainer.Equal(t.Environment) {
			continue
		}
		other, err := in(plainer)
		if err != nil {
			return nil, err
		}
		if other.Outcome == judge.Different && (best.Open || !other.Open) && (best.Possible || !other.Possible) {
			best, t.Environment = other, plainer
		}
	}
	if best.stamped {
		later := t.Environment
		later.Now = later.Now.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second)
		other, err := in(later)
		if err != nil {
			return nil, err
		}
		if other.Outcome == judge.Different && sameAnswer(best.Reference, other.Reference) && sameAnswer(best.Candidate, other.Candidate) {
			best.needs.Now = time.Time{}
		}
	}
	t.Environment = best.needs
	return &Found{Trial: t, Ruling: best.Ruling, Novelties: []Novelty{}}, nil
}

// simplifications are the steps by which an environment shrinks toward the setting's own, in order.
func (s Setting) simplifications() []func(*value.Environment) {
	own := s.Environment()
	rounded := func(unit, plus time.Duration) func(*value.Environment) {
		return func(e *value.Environment) {
			if !e.Now.Equal(own.Now) {
				e.Now = e.Now.Truncate(unit).Add(plus)
			}
		}
	}
	return []func(*value.Environment){
		func(e *value.Environment) { e.ForeignKeys = own.ForeignKeys },
		func(e *value.Environment) { e.TimeZone = own.TimeZone },
		func(e *value.Environment) {
			if e.Zone() != own.Zone() {
				e.TimeZone = fixedZones[0]
			}
		},
		func(e *value.Environment) { e.Now = own.Now },
		rounded(day, day/2), rounded(time.Hour, 0), rounded(time.Minute, 0), rounded(time.Second, 0),
	}
}

func sameAnswer(a, b *value.Result) bool {
	return slices.Equal(a.Rows, b.Rows) && slices.Equal(a.Effect.Rows(), b.Effect.Rows())
}

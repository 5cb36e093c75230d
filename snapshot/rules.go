package snapshot

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Comparison says whether the order and the multiplicity of rows are part of an answer.
type Comparison string

// The comparisons.
const (
	Multiset Comparison = "multiset"
	Ordered  Comparison = "ordered"
	Set      Comparison = "set"
)

const (
	// DefaultTolerance covers rounding error, and no more: a tenth of a second is 5e-13 of a julianday.
	DefaultTolerance = 1e-13
	defaultSeed      = 1
)

// Options are the arguments that say how two queries are compared, as a caller gives them.
type Options struct {
	Ordered     *bool               `json:"ordered,omitempty" doc:"Whether row order counts; by default it does where the reference sorts."`
	Comparison  Comparison          `json:"comparison,omitempty" enum:"multiset,ordered,set" doc:"multiset ignores row order, ordered does not, set also ignores duplicates."`
	Tolerance   *float64            `json:"tolerance,omitempty" default:"1e-13" doc:"Relative tolerance for reals."`
	Assumptions []assume.Assumption `json:"assumptions,omitempty" doc:"Business rules, beyond the schema, that every case must keep."`
	Generate    *bool               `json:"generate,omitempty" default:"true" doc:"Build cases and search for witnesses. If false, only the caller's variants count."`
	Seed        *int64              `json:"seed,omitempty" default:"1" doc:"Seed for generation."`
	Parameters  assume.Parameters   `json:"parameters,omitempty" doc:"Narrows the values searched for each parameter, by name or number."`
	Writes      bool                `json:"writes,omitempty" default:"false" doc:"Allow INSERT, UPDATE, DELETE and REPLACE, compared by their effect on a copy."`
	Strict      *bool               `json:"strict,omitempty" default:"true" doc:"A search that never reached the edit, or saw no row, is inconclusive."`
	Prove       *bool               `json:"prove,omitempty" default:"true" doc:"Try to prove the two equivalent before searching."`
	Now         string              `json:"now,omitempty" doc:"Pins the clock (RFC 3339); else it is searched."`
	TimeZone    string              `json:"time_zone,omitempty" doc:"Pins the zone (a value for TZ); else it is searched."`
	ForeignKeys *bool               `json:"foreign_keys,omitempty" doc:"Whether writes enforce foreign keys; else both are tried."`
}

// Rules are Options with every default filled in.
type Rules struct {
	// Comparison is "" where the caller left it to the statements, until [Rules.For] is called.
	Comparison  Comparison          `json:"comparison" enum:"multiset,ordered,set"`
	Tolerance   float64             `json:"tolerance"`
	Assumptions []assume.Assumption `json:"assumptions"`
	Generate    bool                `json:"generate"`
	Seed        int64               `json:"seed"`
	Parameters  assume.Parameters   `json:"parameters,omitempty"`
	Writes      bool                `json:"writes,omitempty"`
	Strict      bool                `json:"strict"`
	// SkipProofs is set if the caller turned prove off.
	SkipProofs bool `json:"skip_proofs,omitempty"`
	// Unrun is [Database.Unrun]: the migrations that leave the schema in doubt.
	Unrun []string `json:"unrun_migrations,omitempty"`
	// Pinned holds the parts of the environment that are not searched.
	Pinned value.Environment `json:"pinned,omitzero"`
}

// Rules checks the options and fills in their defaults. Assumptions are checked
// against a database later, by [Database.CheckAssumptions].
func (o Options) Rules() (Rules, error) {
	r := Rules{
		Tolerance:   *cmp.Or(o.Tolerance, new(DefaultTolerance)),
		Assumptions: append([]assume.Assumption{}, o.Assumptions...),
		Generate:    *cmp.Or(o.Generate, new(true)),
		Seed:        *cmp.Or(o.Seed, new(int64(defaultSeed))),
		Writes:      o.Writes,
		Strict:      *cmp.Or(o.Strict, new(true)),
		SkipProofs:  !*cmp.Or(o.Prove, new(true)),
	}
	if r.Tolerance < 0 || r.Tolerance >= 1 || math.IsNaN(r.Tolerance) {
		return r, verb.Errorf(verb.InvalidInput, "tolerance must be at least 0 and less than 1")
	}
	var err error
	if r.Parameters, err = o.Parameters.Checked(); err != nil {
		return r, err
	}
	if r.Comparison, err = o.comparison(); err != nil {
		return r, err
	}
	r.Pinned, err = o.pinned()
	return r, err
}

func (o Options) comparison() (Comparison, error) {
	ordered := o.Ordered != nil && *o.Ordered
	switch {
	case o.Comparison == "" && o.Ordered == nil:
		return "", nil
	case o.Comparison == "" && ordered:
		return Ordered, nil
	case o.Comparison == "":
		return Multiset, nil
	case o.Comparison != Multiset && o.Comparison != Ordered && o.Comparison != Set:
		return "", verb.Errorf(verb.InvalidInput, "comparison must be multiset, ordered or set").
			WithHint(verb.Suggest(string(o.Comparison), []string{"multiset", "ordered", "set"}))
	case ordered && o.Comparison != Ordered:
		return "", verb.Errorf(verb.InvalidInput, "ordered is true but comparison is %s", o.Comparison).
			WithHint("Give only one of the two.")
	}
	return o.Comparison, nil
}

func (o Options) pinned() (pinned value.Environment, err error) {
	pinned = value.Environment{TimeZone: strings.TrimSpace(o.TimeZone), ForeignKeys: o.ForeignKeys}
	if _, err := sandbox.LoadZone(pinned.Zone()); err != nil {
		return pinned, verb.Errorf(verb.InvalidInput, "time_zone %.80q is not known", o.TimeZone).
			WithHint("Give UTC, a name such as Europe/Paris, or a POSIX rule such as EST5, which is five hours west.")
	}
	if now := strings.TrimSpace(o.Now); now != "" {
		pinned.Now, err = parseMoment(now)
	}
	return pinned, err
}

// parseMoment reads RFC 3339, and SQLite's own forms of a time, which are in UTC unless they name an offset.
func parseMoment(text string) (time.Time, error) {
	const firstYear, lastYear = 1000, 9000 // SQLite's dates end with 9999, and the search looks around the clock.
	spelled := strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		moment, err := time.Parse(layout, spelled)
		if err == nil && moment.Year() >= firstYear && moment.Year() <= lastYear {
			return moment.UTC().Truncate(time.Millisecond), nil
		}
	}
	return time.Time{}, verb.Errorf(verb.InvalidInput, "now %.80q is not a moment from the year %d to %d", text, firstYear, lastYear).
		WithHint("Write it as 2026-01-31T23:30:00Z.")
}

// For settles a comparison that the caller left open: row order counts if all of the statements sort
// their result. Give it a reference, or two drafts.
func (r Rules) For(s *schema.Schema, statements ...string) Rules {
	unsorted := func(sql string) bool { return !syntax.Sorts(sql, s) }
	switch {
	case r.Comparison != "":
	case slices.ContainsFunc(statements, unsorted):
		r.Comparison = Multiset
	default:
		r.Comparison = Ordered
	}
	return r
}

// Environment returns the one in which statements run first: what is pinned, and else this clock, UTC and enforced keys.
func (r Rules) Environment(now time.Time) value.Environment {
	return r.Pinned.Or(value.Environment{Now: now})
}

package evaluate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/audit"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/search"
)

const (
	defaultFindings, maxFindings         = 5, 50
	defaultAuditSeconds, maxAuditSeconds = 30.0, 86400.0
)

// Audit lists the hidden bets of a query that has no reference: other readings of it that part
// from it on a valid state. It writes no state, and its reply holds nothing from the user's rows.
func (s *Service) Audit(ctx context.Context, request AuditRequest) (AuditReply, error) {
	options, err := request.options()
	if err != nil {
		return AuditReply{}, err
	}
	setting, sql, release, err := s.auditSetting(ctx, request)
	if err != nil {
		return AuditReply{}, err
	}
	defer release()
	parsed, err := compileDraft(ctx, setting, sql)
	if err != nil {
		return AuditReply{}, err
	}
	reply := AuditReply{TaskID: request.TaskID, Review: Review{Findings: []Finding{}, Tried: []string{}}}
	if request.TaskID == "" {
		reply.Warnings = slices.Clone(setting.DB.Warnings())
	}
	if request.SQL != "" {
		setting.DB.WarnQuotedStrings(parsed, "the query", &reply.Notes)
	}
	if parsed == nil {
		reply.Warn("not_analysed", "SQLite runs the query but its structure could not be read, so no other reading was tried")
		reply.Inconclusive = setting.Rules.Strict
		return reply, nil
	}
	lessons, err := s.withTeam(ctx, request.DatabasePath, request.TaskID, request.Lessons, &reply.Notes)
	if err != nil {
		return AuditReply{}, err
	}
	if options.Lessons, err = openBook(ctx, setting, lessons); err != nil {
		return AuditReply{}, err
	}
	report, err := audit.Run(ctx, setting, parsed, options)
	if err != nil {
		return AuditReply{}, err
	}
	reply.LookedFor = len(options.Mistakes)
	reply.fill(setting, report, lessons)
	recalled := RecallReply{Results: make([]Recalled, len(lessons))}
	recalled.fill(setting, report)
	reply.Lessons = recalled.applied(lessons, &reply.Notes)
	adviseOf(reply.Lessons, &reply.Notes)
	return reply, nil
}

func (r AuditRequest) options() (options audit.Options, err error) {
	if options.Effort, err = effortOf(r.Effort); err != nil {
		return options, err
	}
	seconds := *cmp.Or(r.Seconds, new(defaultAuditSeconds))
	switch {
	case (r.DatabasePath != "" || r.SQL != "") && checkSQL("sql", r.SQL) != nil:
		return options, checkSQL("sql", r.SQL)
	case !(seconds > 0 && seconds <= maxAuditSeconds):
		return options, verb.Errorf(verb.InvalidInput, "seconds must be more than 0 and at most %g", maxAuditSeconds)
	}
	options.TimeLimit = time.Duration(seconds * float64(time.Second))
	if options.Limit, err = verb.Limit(r.Limit, defaultFindings, maxFindings); err != nil {
		return options, err
	}
	options.Mistakes, err = hazardsAmong(r.Mistakes)
	return options, err
}

// hazardsAmong checks that each name is a hazard. No names stand for all of them.
func hazardsAmong(names []string) ([]string, error) {
	var hazards []string
	for _, info := range mistake.All() {
		if info.Hazard {
			hazards = append(hazards, info.Name)
		}
	}
	for i, name := range names {
		if _, known := mistake.Lookup(name); !known {
			return nil, verb.Errorf(verb.InvalidInput, "mistakes[%d]: there is no mistake %.80q", i, name).WithHint(verb.Suggest(name, hazards))
		} else if !slices.Contains(hazards, name) {
			return nil, verb.Errorf(verb.InvalidInput, "mistakes[%d]: %s cannot be told without a reference", i, name).
				WithHint("An audit finds " + strings.Join(hazards, ", ") + ".")
		}
	}
	return slices.DeleteFunc(hazards, func(name string) bool { return len(names) > 0 && !slices.Contains(names, name) }), nil
}

// auditSetting opens the request's file or task, and returns the statement to audit there.
func (s *Service) auditSetting(ctx context.Context, r AuditRequest) (setting search.Setting, sql string, release func(), err error) {
	if (r.DatabasePath == "") == (r.TaskID == "") {
		return setting, "", nil, verb.Errorf(verb.InvalidInput, "give one of database_path and task_id")
	}
	var task snapshot.Task
	if r.TaskID == "" {
		setting, release, err = s.fileSetting(ctx, r.DatabasePath, snapshot.Options{})
	} else {
		task, setting, release, err = s.taskSetting(ctx, r.TaskID)
	}
	if err != nil {
		return setting, "", nil, err
	}
	sql = syntax.Paired(task.ReferenceSQL, cmp.Or(r.SQL, task.ReferenceSQL))
	if setting.Rules, err = r.rules(setting.Rules, sql); err == nil {
		setting.Rules = setting.Rules.For(setting.DB.Schema, sql)
		err = setting.DB.CheckAssumptions(ctx, r.Assumptions, setting.Environment())
	}
	if err != nil {
		release()
	}
	return setting, sql, release, err
}

// rules adds the request's own to a task's. Where both speak of one thing, the request wins.
func (r AuditRequest) rules(rules snapshot.Rules, sql string) (snapshot.Rules, error) {
	own, err := snapshot.Options{
		Ordered: r.Ordered, Comparison: r.Comparison, Tolerance: r.Tolerance, Parameters: r.Parameters,
		Now: r.Now, TimeZone: r.TimeZone, ForeignKeys: r.ForeignKeys,
	}.Rules()
	if err != nil {
		return rules, err
	}
	if own.Parameters, err = own.Parameters.For(sql); err != nil {
		return rules, err
	}
	parameters := assume.Parameters{}
	maps.Copy(parameters, rules.Parameters)
	maps.Copy(parameters, own.Parameters)
	rules.Parameters, rules.Writes = parameters, rules.Writes || r.Writes
	rules.Assumptions = slices.Concat(rules.Assumptions, r.Assumptions)
	rules.Comparison = cmp.Or(own.Comparison, rules.Comparison)
	rules.Tolerance = *cmp.Or(r.Tolerance, &rules.Tolerance)
	rules.Strict = *cmp.Or(r.Strict, &rules.Strict)
	rules.Pinned = own.Pinned.Or(rules.Pinned)
	return rules, nil
}

// compileDraft refuses a query that SQLite or the sandbox refuses. The tree is nil for one that only they can read.
func compileDraft(ctx context.Context, setting search.Setting, sql string) (*syntax.Query, error) {
	db := setting.DB
	options := sandbox.Options{Limits: db.Limits, Environment: setting.Environment()}
	parsed, err := sandbox.Run(ctx, db.Image, options, func(conn *sandbox.Conn) (*syntax.Query, error) {
		q, err := choice.Compile(conn, sql, db.Schema, choice.Options{Writes: setting.Rules.Writes})
		if err != nil || q.Syntax() == nil {
			return nil, err
		}
		return syntax.Parse(sql, db.Schema) // The compiled tree has its views written out.
	})
	if failure := sandbox.AsFailure(err); failure != nil {
		return nil, db.Refusal(verb.InvalidInput, "sql", failure)
	}
	return parsed, err
}

func (r *AuditReply) fill(setting search.Setting, report audit.Report, lessons []Lesson) {
	r.FindingsOmitted, r.CutShort, r.NoRows = report.Omitted, report.CutShort, !report.HasRows
	r.Tried = append(r.Tried, report.Tried...)
	if f := report.Unexercised; f != nil {
		r.Warn(search.NotExercised, "%s", f.Message)
		r.Inconclusive = setting.Rules.Strict
	} else if report.Weakness != "" {
		r.Warn(weakSearch, "%s", report.Weakness)
		r.Inconclusive = setting.Rules.Strict
	}
	for _, w := range report.Warnings {
		r.Warn(w.Code, "%s", w.Message)
	}
	for _, b := range report.Bets {
		info, _ := mistake.Lookup(b.Mistake)
		f := Finding{
			Mistake: b.Mistake, Question: b.Reading.Question, Summary: info.Summary, TriggeredToday: b.Triggered, UntestedToday: b.Untested,
			AlternativeSQL: b.SQL, Witness: witnessOfBet(setting, b), Assumption: b.SettledBy, AssumptionBrokenToday: b.Broken,
		}
		if b.Lessons != nil {
			f.teach(lessons[b.Lessons[0]], report.Offers[b.Lessons[0]].Rewrite)
		}
		switch {
		case b.Triggered:
			f.Summary += " This already changes the result on today's data."
		case b.Broken && !b.Untested:
			f.Summary += " Today's data already has such rows, though they do not change the result yet."
		case b.Broken:
			f.Summary += " Today's data already has such rows."
		}
		r.Findings = append(r.Findings, f)
	}
	r.CorrectedSQL = report.Corrected.SQL
	for _, s := range report.Settled {
		l := lessons[s.Lesson]
		r.Settled = append(r.Settled, Settled{LessonID: l.ID, Lesson: l.Title, Question: s.Reading.Question, Mistake: s.Mistake})
	}
	for _, b := range report.Unshown[:min(len(report.Unshown), defaultFindings)] {
		r.Warn("triggered_without_witness", "%s already changes the result on today's data, but no small witness was found: %s",
			b.Mistake, b.Reading.Question)
	}
	if f := report.Failure; f != nil {
		r.Warn("untested_today", "the query did not finish on today's data, so no finding was tested there: %s (%s)", f.Message, f.Reason)
	}
	if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Lesson == "" }) {
		r.Next = "Put the question of each finding that names no lesson to the data's owner. " +
			"If such rows cannot occur, keep the assumption; if they can, decide which reading is meant."
	}
}

func witnessOfBet(setting search.Setting, b *audit.Bet) *Witness {
	w := witnessOf(setting, b.Found)
	if b.LeftOpen {
		w.Note = "the draft leaves a choice open here, so its result is one of several that SQLite may give"
	}
	return w
}

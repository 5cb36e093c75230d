package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// unnamed stands for the failures whose mistake is not known.
const unnamed = "unnamed"

// counts says how often each name came up.
type counts map[string]int

func (c *counts) add(name string) {
	if *c == nil {
		*c = counts{}
	}
	(*c)[name]++
}

// tables returns one table, commonest name first, or none if nothing was counted.
func (c counts) tables(heading string) []page.Table {
	if len(c) == 0 {
		return nil
	}
	t := page.Table{Header: []string{heading, "Count"}}
	for _, name := range slices.SortedFunc(maps.Keys(c), func(a, b string) int { return cmp.Or(c[b]-c[a], cmp.Compare(a, b)) }) {
		t.Rows = append(t.Rows, []page.Cell{{Text: name}, page.Number(c[name])})
	}
	return []page.Table{t}
}

// runTally sums up verdicts by status and mistake.
type runTally struct {
	Requests int `json:"requests"`
	Pass     int `json:"pass"`
	// Proved counts those of the passes that did not rest on a search.
	Proved       int    `json:"proved,omitempty"`
	Fail         int    `json:"fail"`
	Inconclusive int    `json:"inconclusive"`
	Error        int    `json:"error"`
	Mistakes     counts `json:"mistakes,omitempty"`
	Errors       counts `json:"errors,omitempty"`
}

func (t *runTally) Add(reply evaluate.RunReply, err error) { t.add(reply.Verdict, err) }

func (t *runTally) add(v evaluate.Verdict, err error) {
	t.Requests++
	switch {
	case err != nil:
		t.Error++
		t.Errors.add(verb.AsError(err).Code)
	case v.Status == evaluate.Pass:
		if t.Pass++; v.Proved {
			t.Proved++
		}
	case v.Status != evaluate.Fail:
		t.Inconclusive++
	case v.Diagnosis == nil:
		t.Fail++
		t.Mistakes.add(unnamed)
	default:
		t.Fail++
		t.Mistakes.add(cmp.Or(v.Diagnosis.Mistake, unnamed))
	}
}

func (t *runTally) String() string {
	how := ""
	if t.Proved > 0 {
		how = fmt.Sprintf(" (%d proved, %d searched)", t.Proved, t.Pass-t.Proved)
	}
	return fmt.Sprintf("%s: %d pass%s, %d fail, %d inconclusive, %d error",
		page.Count(t.Requests, "request"), t.Pass, how, t.Fail, t.Inconclusive, t.Error)
}

func (t *runTally) Text(p *page.Page) {
	p.Lead(page.Strong, "SUMMARY", "%s", t.String())
	p.Tables(slices.Concat(t.Mistakes.tables("Mistake"), t.Errors.tables("Error"))...)
}

// checkTally adds accuracy on the original data and after search.
type checkTally struct {
	runTally
	Accuracy accuracy   `json:"accuracy"`
	ByLevel  []accuracy `json:"by_difficulty,omitempty"`
	// ComparedAs says by which benchmark's rule the results were compared.
	ComparedAs string `json:"compared_as,omitempty"`
	// levels holds the difficulty of each request, if a benchmark gives one.
	levels []string
}

// accuracy counts a pair that could not be judged as wrong, as the benchmarks do.
type accuracy struct {
	Level       string `json:"difficulty,omitempty"`
	Pairs       int    `json:"pairs"`
	Original    int    `json:"correct_on_original"`
	AfterSearch int    `json:"correct_after_search"`
}

func (a *accuracy) add(reply evaluate.CheckReply, err error) {
	a.Pairs++
	if err == nil && reply.Original == evaluate.Match {
		a.Original++
	}
	if err == nil && reply.Status == evaluate.Pass {
		a.AfterSearch++
	}
}

func (a *accuracy) share(n int) string {
	return fmt.Sprintf("%.1f%% (%d)", 100*float64(n)/float64(a.Pairs), n)
}

func (t *checkTally) Add(reply evaluate.CheckReply, err error) {
	if t.Requests < len(t.levels) && t.levels[t.Requests] != "" {
		level := t.levels[t.Requests]
		i := slices.IndexFunc(t.ByLevel, func(a accuracy) bool { return a.Level == level })
		if i < 0 {
			i, t.ByLevel = len(t.ByLevel), append(t.ByLevel, accuracy{Level: level})
		}
		t.ByLevel[i].add(reply, err)
	}
	t.Accuracy.add(reply, err)
	t.add(reply.Verdict, err)
}

func (t *checkTally) String() string {
	a := &t.Accuracy
	return fmt.Sprintf("%s; accuracy %s on the original data, %s after search", &t.runTally, a.share(a.Original), a.share(a.AfterSearch))
}

func (t *checkTally) Text(p *page.Page) {
	t.runTally.Text(p)
	table := page.Table{Header: []string{"Accuracy", "Pairs", "On the original data", "After search"}, Keys: 1}
	for _, a := range slices.Concat(t.ByLevel, []accuracy{t.Accuracy}) {
		table.Rows = append(table.Rows, []page.Cell{
			{Text: cmp.Or(a.Level, "all")}, page.Number(a.Pairs),
			{Text: a.share(a.Original), Number: true}, {Text: a.share(a.AfterSearch), Number: true},
		})
	}
	p.Tables(table)
	if t.ComparedAs != "" {
		p.Line("Results were compared as %s.", t.ComparedAs)
	}
}

// auditTally sums up audits by mistake.
type auditTally struct {
	Requests     int `json:"requests"`
	WithFindings int `json:"with_findings"`
	// Inconclusive counts those without findings that could not be tested.
	Inconclusive int    `json:"inconclusive,omitempty"`
	Error        int    `json:"error"`
	Mistakes     counts `json:"mistakes,omitempty"`
}

func (t *auditTally) Add(reply auditReply, err error) {
	t.Requests++
	if err != nil {
		t.Error++
		return
	}
	if len(reply.Findings) > 0 {
		t.WithFindings++
	} else if reply.Inconclusive {
		t.Inconclusive++
	}
	for _, finding := range reply.Findings {
		t.Mistakes.add(finding.Mistake)
	}
}

func (t *auditTally) String() string {
	without := fmt.Sprint(t.Requests-t.WithFindings-t.Inconclusive-t.Error, " without")
	if t.Inconclusive > 0 {
		without += fmt.Sprintf(", %d inconclusive", t.Inconclusive)
	}
	return fmt.Sprintf("%s: %d with findings, %s, %d error", page.Count(t.Requests, "request"), t.WithFindings, without, t.Error)
}

func (t *auditTally) Text(p *page.Page) {
	p.Lead(page.Strong, "SUMMARY", "%s", t.String())
	p.Tables(t.Mistakes.tables("Mistake")...)
}

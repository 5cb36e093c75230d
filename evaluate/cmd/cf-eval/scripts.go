package main

import (
	"context"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/regression"
	"github.com/counterfactual-agent/cf/evaluate/internal/review"
)

// checkScript writes a test that the candidate fails, and a right statement in its place would pass.
func (r *reporter) checkScript(request checkRequest, reply evaluate.CheckReply) (string, error) {
	if reply.Witness == nil {
		return "", nil
	}
	db, release, err := r.tasks.Inspect(context.Background(), request.DatabasePath)
	if err != nil {
		return "", err
	}
	defer release()
	test := regression.Of("the candidate", request.CheckRequest, reply.Verdict, false)
	return test.Script(db.Schema), nil
}

// diffScripts writes a test for each witness. It expects what the old statement did, unless the change was accepted.
func diffScripts(_ review.Request, report review.Report) (string, error) {
	var scripts []string
	for _, c := range report.Changes {
		if c.Verdict != nil && c.Witness != nil {
			test := regression.Of(c.Name+" in "+c.File, c.Compared, *c.Verdict, c.Accepted)
			scripts = append(scripts, test.Script(c.Schema))
		}
	}
	return strings.Join(scripts, "\n"), nil
}

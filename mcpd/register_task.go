package mcpd

import (
	"cmp"
	"context"

	"github.com/mark3labs/mcp-go/server"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/mcpd/internal/view"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
)

type registerRequest struct {
	snapshot.RegisterRequest
	Detail view.Detail `json:"detail,omitempty" enum:"brief,full" default:"full" doc:"brief trims witnesses."`
}

func (c Components) registerTask() server.ServerTool {
	return define(about{
		name: "register_task", title: "Register a task", effect: appends,
		description: "Snapshot a database and fix a trusted reference, to evaluate attempts against. review is the " +
			"reference's audit. A task never changes.",
		wording: map[string]string{
			"name": "A short name.", "question": "In plain words.", "based_on": "A task whose variants are carried over.",
			"assumptions": "Rules that the data's owner says always hold. sql is a condition on one row for check, a SELECT for no_rows.",
			"parameters":  `Narrows the values tried: {"who":{"values":[7,null]},"n":{"type":"integer","nullable":false,"check":"n > 0"}}.`,
		},
		opaque: []string{"parameters"},
	}, c.register)
}

// register joins the modules because imports run one way: the snapshot module cannot call
// the others. Once the task is stored it stands, so a later failure is only a warning.
func (c Components) register(ctx context.Context, request registerRequest) (view.Register, error) {
	reply, err := c.Snapshot.Register(ctx, request.RegisterRequest)
	if err != nil {
		return view.Register{}, err
	}
	if request.BasedOn != "" {
		// The first look at a task's variants carries them over, and reports those that no longer fit.
		carried, err := c.Variants.Show(ctx, variants.ShowRequest{TaskID: reply.TaskID})
		if err != nil {
			reply.Warn("carry_over_failed", "the variants of %s are not carried over yet: %v", request.BasedOn, verb.AsError(err))
		}
		addWarnings(&reply.Notes, carried.Notes)
	}
	lessons, notes := c.gather(ctx, memory.GatherRequest{TaskID: reply.TaskID})
	addWarnings(&reply.Notes, notes)
	var review *evaluate.Review
	if request.Generate == nil || *request.Generate {
		review = c.review(ctx, &reply, lessons)
	}
	return view.OfRegister(cmp.Or(request.Detail, view.Full), reply, review, request.ReferenceSQL), nil
}

func (c Components) review(ctx context.Context, reply *snapshot.RegisterReply, lessons []evaluate.Lesson) *evaluate.Review {
	verb.Progress(ctx, "reviewing the reference", 0, 0)
	audit, err := c.Evaluate.Audit(ctx, evaluate.AuditRequest{TaskID: reply.TaskID, Effort: new(evaluate.ReviewEffort), Lessons: lessons})
	if err != nil {
		reply.Warn("review_failed", "the task is registered, but its reference was not reviewed: %v", verb.AsError(err))
		return nil
	}
	addWarnings(&reply.Notes, audit.Notes)
	switch {
	case len(audit.Lessons) > 0:
		reply.Next = "A lesson applies to the reference; see review.findings. Unless this question is an exception to it, register again with its fix."
	case len(audit.Findings) > 0:
		reply.Next = "Put each question in review.findings that is still open to the data's owner. If an answer changes the reference " +
			"or adds an assumption, register again; otherwise evaluate a candidate."
	}
	return &audit.Review
}

func addWarnings(to *verb.Notes, from ...verb.Notes) {
	for _, notes := range from {
		for _, w := range notes.Warnings {
			to.Warn(w.Code, "%s", w.Message)
		}
	}
}

package review

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Audit is the request to audit one statement of a project, or why it cannot be made.
type Audit struct {
	project.Statement
	Request evaluate.AuditRequest
	Err     error
	// SchemaWarnings will be in the reply, but the project's notes have them once.
	SchemaWarnings []verb.Warning
}

// Audits lists a request for each statement on disk. They are for the workspace's own service.
func (w *Workspace) Audits(ctx context.Context, files Files, given project.Rules) ([]Audit, verb.Notes, error) {
	p, err := w.readDisk(ctx, files)
	if err != nil {
		return nil, verb.Notes{}, w.tidy(err)
	}
	settings, err := w.settings(ctx, p.Statements, given, &p.Notes)
	if err != nil {
		return nil, verb.Notes{}, w.tidy(err)
	}
	var audits []Audit
	for _, file := range slices.Sorted(maps.Keys(p.Unreadable)) {
		audits = append(audits, Audit{Statement: project.Statement{File: file, Line: 1, Name: file}, Err: w.tidy(p.Unreadable[file])})
	}
	for i, s := range p.Statements {
		a := Audit{Statement: s, Err: settings[i].db.err}
		if a.Err == nil {
			a.Request, a.SchemaWarnings = settings[i].auditRequest(s.SQL), settings[i].db.Warnings()
		}
		audits = append(audits, a)
	}
	return audits, p.Notes, nil
}

// readDisk reads the project around the first of the queries.
func (w *Workspace) readDisk(ctx context.Context, files Files) (p *project.Project, err error) {
	if w.start, err = filepath.Abs("."); err != nil {
		return nil, err
	}
	first, _ := filepath.Abs(files.Queries[0]) // There is a working directory.
	if w.disk, err = project.Around(first); err != nil {
		return nil, err
	}
	w.after = w.disk
	if err := w.choose(ctx, files); err != nil {
		return nil, err
	}
	if p, _, err = w.readNew(ctx); err != nil {
		return nil, err
	}
	switch p.Statements = slices.DeleteFunc(p.Statements, project.Statement.Defines); {
	case len(p.Missing) > 0:
		return nil, errMissing(p.Missing[0])
	case len(p.Statements)+len(p.Unreadable) == 0:
		return nil, errNoStatement
	}
	return p, nil
}

func (s setting) auditRequest(sql string) evaluate.AuditRequest {
	return evaluate.AuditRequest{
		DatabasePath: s.db.files.Path, SQL: sql, Writes: true,
		Comparison: s.rules.Comparison, Assumptions: s.rules.Assumptions, Parameters: s.rules.ParametersOf(sql),
	}
}

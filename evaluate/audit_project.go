package evaluate

import (
	"context"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Project is the statements of an application as they are on disk, each with its schema and its rules.
type Project struct {
	// Statements begins with an entry for each file that cannot be read.
	Statements []ProjectStatement
	verb.Notes

	service   *Service
	workspace *workspace.Workspace
	settings  []workspace.Setting
}

// OpenProject finds the statements of some files, to audit them. The project must be closed.
// As for [Service.Diff], the service's snapshots must not be confined to a data root.
func (s *Service) OpenProject(ctx context.Context, files ProjectFiles, given ProjectRules) (*Project, error) {
	w, err := workspace.New(s.snapshots, files.Folder)
	if err != nil {
		return nil, err
	}
	p := &Project{service: s.within(w), workspace: w}
	if err := p.read(ctx, files, given); err != nil {
		defer w.Close()
		return nil, w.Tidy(err)
	}
	return p, nil
}

func (p *Project) read(ctx context.Context, files ProjectFiles, given ProjectRules) error {
	found, err := p.workspace.ReadDisk(ctx, files.paths())
	if err != nil {
		return err
	}
	p.Notes = found.Notes
	settings, err := p.workspace.Settings(ctx, found.Statements, given, &p.Notes)
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(found.Unreadable)) {
		unreadable := &workspace.Database{Err: p.workspace.Tidy(found.Unreadable[file])}
		p.Statements = append(p.Statements, ProjectStatement{File: file, Line: 1, Name: file})
		p.settings = append(p.settings, workspace.Setting{DB: unreadable})
	}
	p.Statements = append(p.Statements, found.Statements...)
	p.settings = append(p.settings, settings...)
	return warnOfBadLessons(ctx, settings, &p.Notes)
}

// Audit audits the statement at a place in Statements. The request only says how far to go.
func (p *Project) Audit(ctx context.Context, place int, extent AuditRequest) (AuditReply, error) {
	setting := p.settings[place]
	if setting.DB.Err != nil {
		return AuditReply{}, setting.DB.Err
	}
	request := auditRequestOf(setting, p.Statements[place].SQL)
	request.Mistakes, request.Limit = extent.Mistakes, extent.Limit
	request.Effort, request.Seconds = extent.Effort, extent.Seconds
	reply, err := p.service.Audit(ctx, request)
	// The project's notes have the warnings about a schema once.
	reply.Warnings = slices.DeleteFunc(reply.Warnings, func(w verb.Warning) bool { return slices.Contains(setting.DB.Warnings(), w) })
	reply.Next = ""
	return reply, err
}

// Close removes the private copies that reading the project took.
func (p *Project) Close() error { return p.workspace.Close() }

func auditRequestOf(s workspace.Setting, sql string) AuditRequest {
	request := AuditOf(s.DB.Path, sql, s.Config.Options(sql))
	request.Lessons = lessonsOf(s)
	return request
}

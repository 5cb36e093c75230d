package workspace

import (
	"context"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// keepStatements takes out those that the project skips, and the strings of programs that do not compile and are not meant to:
// prose such as "Select a name from the list", steps of migrations, and SQL for tables that the program defines on the side.
func (w *Workspace) keepStatements(ctx context.Context, p *project.Project, trees ...project.Tree) error {
	defined := p.DefinedAside()
	var kept []project.Statement
	for _, s := range p.Statements {
		rules, err := w.noteOptions(ctx, s)
		if err != nil {
			return err
		}
		var failures []*sandbox.Failure
		compiles := true
		if s.MayBeProse || s.MayBeStep || s.Excuse != "" || s.InProgram && len(defined) > 0 {
			failures, compiles = w.tryOn(ctx, s, trees)
		}
		switch {
		case !compiles && s.MayBeProse:
			continue
		case rules.Skips(s):
			s.Unchecked = rules.Path + " skips it"
		case len(failures) > 0 && s.MayBeStep:
			s.Unchecked = project.MigrationReason
		case compiles:
		case s.Excuse != "":
			s.Unchecked = s.Excuse
		case failures[0].Unknown.Kind == sandbox.TableName && defined[unqualified(failures[0].Unknown.Name)]:
			s.Unchecked = project.AsideReason
		}
		if s.Unchecked == "" {
			kept = append(kept, s)
		} else {
			p.Unchecked = append(p.Unchecked, s)
		}
	}
	p.Statements = kept
	return nil
}

// tryOn returns why a statement does not compile in each of some versions in which it does not, and whether it does in any.
// A schema that cannot be built refuses nothing, so that the statement stays to report it.
func (w *Workspace) tryOn(ctx context.Context, s project.Statement, trees []project.Tree) (failures []*sandbox.Failure, compiles bool) {
	for _, tree := range trees {
		d := w.Open(ctx, tree, s.Schema)
		if d.Err != nil {
			continue
		}
		_, err := sandbox.Run(ctx, d.Image, sandbox.Options{Limits: d.Limits}, func(conn *sandbox.Conn) (*choice.Query, error) {
			return choice.Compile(conn, s.SQL, d.Schema, choice.Options{Writes: true})
		})
		switch failure := sandbox.AsFailure(err); {
		case failure != nil && failure.Reason == sandbox.QueryFailed:
			failures = append(failures, failure)
		case !s.MayBeStep:
			return nil, true
		default:
			compiles = true
		}
	}
	return failures, compiles || len(failures) == 0
}

func unqualified(table string) string {
	return schema.Fold(table[strings.LastIndexByte(table, '.')+1:])
}

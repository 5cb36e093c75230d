package workspace

import (
	"cmp"
	"context"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// keepStatements takes out the strings of programs that compile on no version's schema, and are not meant to:
// prose such as "Select a name from the list", and SQL for tables that the program defines on the side.
func (w *Workspace) keepStatements(ctx context.Context, p *project.Project, trees ...project.Tree) error {
	defined := p.DefinedAside()
	var kept []project.Statement
	for _, s := range p.Statements {
		if !s.MayBeProse && !s.BesideDefinition && (!s.InProgram || len(defined) == 0) {
			kept = append(kept, s)
			continue
		}
		if _, err := w.noteOptions(ctx, s); err != nil {
			return err
		}
		switch failure := w.failureOnAll(ctx, s, trees); {
		case failure == nil:
			kept = append(kept, s)
		case s.MayBeProse:
		case s.BesideDefinition, failure.Unknown.Kind == sandbox.TableName && defined[unqualified(failure.Unknown.Name)]:
			s.Unchecked = "it needs definitions that the program makes, and that the schema lacks"
			p.Unchecked = append(p.Unchecked, s)
		default:
			kept = append(kept, s)
		}
	}
	p.Statements = kept
	return nil
}

// failureOnAll returns why a statement does not compile in the first of some versions, or nil if it does in any.
// A schema that cannot be built refuses nothing, so that the statement stays to report it.
func (w *Workspace) failureOnAll(ctx context.Context, s project.Statement, trees []project.Tree) (first *sandbox.Failure) {
	for _, tree := range trees {
		d := w.Open(ctx, tree, s.Schema)
		if d.Err != nil {
			continue
		}
		_, err := sandbox.Run(ctx, d.Image, sandbox.Options{Limits: d.Limits}, func(conn *sandbox.Conn) (*choice.Query, error) {
			return choice.Compile(conn, s.SQL, d.Schema, choice.Options{Writes: true})
		})
		failure := sandbox.AsFailure(err)
		if failure == nil || failure.Reason != sandbox.QueryFailed {
			return nil
		}
		first = cmp.Or(first, failure)
	}
	return first
}

func unqualified(table string) string {
	return schema.Fold(table[strings.LastIndexByte(table, '.')+1:])
}

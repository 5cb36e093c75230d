package script

import (
	"context"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// Migration is one file of a schema, as its tool runs it.
type Migration struct {
	File string
	// SQL is the way up. Each statement is on the line that it has in the file, and ends in a semicolon.
	SQL string
	// Tool is the name of the one that runs it, or "" if that cannot be told.
	Tool string
	// Versioned is false of a script that describes today's schema, and is edited in place.
	Versioned bool
	// Upgrade is set if it only runs on the database of an earlier version, and was no part of the build.
	Upgrade bool
	// Transaction and ForeignKeys say whether it runs in a transaction, and starts with keys enforced.
	// They are nil unless the tool settles that.
	Transaction, ForeignKeys *bool
	// Program is set if it is not SQL, and MayChangeSchema if that may matter.
	Program, MayChangeSchema bool
}

// Migrations lists the files in the order in which they ran.
func (b Built) Migrations() []Migration {
	migrations := make([]Migration, len(b.files))
	for i, f := range b.files {
		migrations[i] = Migration{
			File: f.name, SQL: f.upText(), Versioned: f.versioned, Upgrade: f.upgrade, Program: f.program, MayChangeSchema: f.mayChangeSchema,
			Transaction: copyOf(f.transaction()), ForeignKeys: copyOf(agreed(f.tools, func(t *tool) *bool { return t.foreignKeys })),
		}
		if len(f.tools) == 1 && f.tools[0] != plain {
			migrations[i].Tool = f.tools[0].name
		}
	}
	return migrations
}

func copyOf(setting *bool) *bool {
	if setting == nil {
		return nil
	}
	return new(*setting)
}

// upText returns the statements that run, with only the line ends of what lies between them.
func (f *file) upText() string {
	var text strings.Builder
	end := 0
	for _, s := range f.up().statements {
		text.WriteString(strings.Repeat("\n", strings.Count(f.text[end:s.start], "\n")))
		if text.WriteString(s.sql); !strings.HasPrefix(s.sql, ".") {
			text.WriteString(";")
		}
		end = s.start + len(s.sql)
	}
	return text.String()
}

// Before builds the database as it is before the migration at a place in [Built.Migrations]. It may have no table.
func (b Built) Before(ctx context.Context, place int, limits sandbox.Limits) (Built, error) {
	built, err := build(ctx, b.files[:place], notes{}, limits)
	for _, f := range b.files[:place] {
		if f.mayChangeSchema {
			built.Unrun = append(built.Unrun, f.name)
		}
	}
	return built, err
}

package script

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A tool is one way to read a folder of migrations.
type tool struct {
	name string
	// runs matches the files that it runs, by their paths in the folder. If it is nil, the layout decides.
	runs *regexp.Regexp
	// upFile is the one file to run in a migration's own folder, for a tool that gives each a folder.
	upFile string
	// compare orders two migrations.
	compare func(a, b entry) int
	// marks are the comments that divide its files. With none, a whole file runs.
	marks *marks
	// transaction and foreignKeys say whether a file runs in a transaction, and starts with keys enforced.
	// They are nil where that is up to the application.
	transaction, foreignKeys *bool
	// manifests are the files of a project that uses it, each with a piece of its text.
	manifests map[string]string
}

var (
	on, off = new(true), new(false)

	numberedSQL = regexp.MustCompile(`^\d+_[^/]*\.sql$`)
	anySQL      = regexp.MustCompile(`^[^/]*\.sql$`)
)

var (
	goose = &tool{
		name: "goose", runs: numberedSQL, compare: byVersion, marks: gooseMarks,
		transaction: on, foreignKeys: off,
	}
	golangMigrate = &tool{
		name: "golang-migrate", runs: regexp.MustCompile(`^\d+_[^/]*\.up\.sql$`), compare: byVersion,
		transaction: on, foreignKeys: off, manifests: map[string]string{"go.mod": "golang-migrate/migrate"},
	}
	sqlx = &tool{
		name: "sqlx", runs: numberedSQL, compare: byVersion,
		transaction: on, foreignKeys: on, manifests: map[string]string{"Cargo.toml": "sqlx"},
	}
	dbmate = &tool{
		name: "dbmate", runs: regexp.MustCompile(`^\d[^/]*\.sql$`), compare: byName, marks: dbmateMarks,
		transaction: on, foreignKeys: off,
	}
	atlas = &tool{
		name: "atlas", runs: anySQL, compare: byName,
		transaction: on, foreignKeys: off, manifests: map[string]string{"atlas.hcl": ""},
	}
	sqlMigrate = &tool{name: "sql-migrate", runs: anySQL, compare: byVersionThenName, marks: sqlMigrateMarks, transaction: on}
	tern       = &tool{name: "tern", runs: numberedSQL, compare: byVersion, marks: ternMarks, transaction: on}
	diesel     = &tool{
		name: "diesel", runs: regexp.MustCompile(`^[^/]+/up\.sql$`), upFile: "up.sql", compare: byDieselVersion,
		transaction: on, manifests: map[string]string{"diesel.toml": "", "Cargo.toml": "diesel"},
	}
	prisma = &tool{
		name: "prisma", runs: regexp.MustCompile(`^[^/]+/migration\.sql$`), upFile: "migration.sql", compare: byFolderName,
		transaction: off, foreignKeys: on, manifests: map[string]string{"package.json": `"prisma"`},
	}
	// drizzle follows its journal if there is one. Its later versions have none, and give each migration a folder.
	drizzle = &tool{
		name: "drizzle", runs: regexp.MustCompile(`^[^/]+(?:\.sql|/migration\.sql)$`), upFile: "migration.sql", compare: byFolderName,
		transaction: on, manifests: map[string]string{"package.json": `"drizzle-orm"`},
	}
	flyway = &tool{name: "flyway", compare: byVersion, transaction: on, foreignKeys: off}
	d1     = &tool{
		name: "d1", runs: anySQL, compare: byVersionThenName, transaction: on, foreignKeys: on,
		manifests: map[string]string{"wrangler.toml": "d1_databases", "wrangler.json": "d1_databases", "wrangler.jsonc": "d1_databases"},
	}
	// plain is an application's own code. It runs all that has a version, subfolders included, and follows any marks.
	plain = &tool{name: "plain", compare: byVersion}
)

var tools = []*tool{atlas, d1, dbmate, diesel, drizzle, flyway, golangMigrate, goose, plain, prisma, sqlMigrate, sqlx, tern}

// ToolNames lists what [Options.Tool] may be.
func ToolNames() []string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.name
	}
	return names
}

// toolNamed returns nil if there is no such tool.
func toolNamed(name string) *tool {
	if i := slices.Index(ToolNames(), strings.ToLower(name)); i >= 0 {
		return tools[i]
	}
	return nil
}

// takes reports whether the tool runs a file. Applications register programs beside any tool's files, so each may run.
func (t *tool) takes(e entry) bool {
	switch {
	case t == plain, e.role == program:
		return true
	case t == flyway:
		return isFlyway(e)
	}
	return t.runs.MatchString(e.inner)
}

func byVersion(a, b entry) int {
	return cmp.Or(a.version.compare(b.version), compareNames(a.base(), b.base()))
}

func byName(a, b entry) int { return strings.Compare(a.inner, b.inner) }

// byVersionThenName runs the files that have no version last.
func byVersionThenName(a, b entry) int {
	if (a.version == nil) != (b.version == nil) {
		return len(b.version) - len(a.version)
	}
	return cmp.Or(a.version.compare(b.version), byName(a, b))
}

func byFolderName(a, b entry) int { return strings.Compare(a.top(), b.top()) }

// byDieselVersion compares, as text and without dashes, what comes before the first underscore.
func byDieselVersion(a, b entry) int {
	version := func(e entry) string {
		before, _, _ := strings.Cut(e.top(), "_")
		return strings.ReplaceAll(before, "-", "")
	}
	return cmp.Or(strings.Compare(version(a), version(b)), byFolderName(a, b))
}

// agreed returns what all of some tools do, or nil if they differ or leave it open.
func agreed(candidates []*tool, does func(*tool) *bool) *bool {
	var common *bool
	for _, t := range candidates {
		own := does(t)
		if own == nil || common != nil && *own != *common {
			return nil
		}
		common = own
	}
	return common
}

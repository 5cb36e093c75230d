package script

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A role is what a file's name says about when it runs. The stages of a run come first, in their order.
type role int

const (
	beforeAll role = iota
	baseline
	versioned
	afterVersioned
	repeatable
	afterAll
	beforeEach
	afterEach
	// unversioned is a SQL file whose name has no version.
	unversioned
	// program is a migration in another language than SQL.
	program
	// helper is other code, which such a migration may call.
	helper
	// unused is a down migration, one for another engine, or no migration at all.
	unused
)

// callbacks are those of Flyway's that a migration of a new database runs.
var callbacks = map[string]role{
	"afterConnect": beforeAll, "beforeMigrate": beforeAll, "beforeEachMigrate": beforeEach, "afterEachMigrate": afterEach,
	"afterVersioned": afterVersioned, "beforeRepeatables": afterVersioned, "afterMigrateApplied": afterAll, "afterMigrate": afterAll,
}

var (
	flywayName   = regexp.MustCompile(`^(?:([VBU])(\d+(?:[._]\d+)*)(?:__|\.[a-zA-Z]+$)|R__)`)
	callbackName = regexp.MustCompile(`^((?:before|after)(?:[A-Z][a-z]+)+)(?:__.*)?\.sql$`)
	downName     = regexp.MustCompile(`(?i)(?:^|\.)(?:down|undo|rollback)\.|\.(?:postgres|postgresql|mysql|mariadb|cockroach|mssql)\.`)
	programName  = regexp.MustCompile(`\.(?:go|java|kt|[cm]?js|ts|py|rb|rs|php|sh|exs)$`)
	leadingDate  = regexp.MustCompile(`^(\d{4})-(\d\d)-(\d\d)(?:[-_](\d{6}))?`)
	versionStart = regexp.MustCompile(`^[vV]?(?:\d+(?:[._-]\d+)*(?:[^\pL\d]|$)|\d+)`)
	digits       = regexp.MustCompile(`\d+`)
)

// classify reads the role and the version, if any, from the name of a file.
func classify(name string) (role, version) {
	r, v := unversioned, versionOf(name)
	if v != nil {
		r = versioned
	}
	if m := flywayName.FindStringSubmatch(name); m != nil {
		r, v = map[string]role{"V": versioned, "B": baseline, "U": unused, "": repeatable}[m[1]], digits.FindAllString(m[2], -1)
	} else if m := callbackName.FindStringSubmatch(name); m != nil {
		var runs bool
		if r, runs = callbacks[m[1]]; !runs {
			r = unused
		}
	}
	switch {
	case downName.MatchString(name):
		return unused, nil
	case strings.EqualFold(path.Ext(name), ".sql"):
		return r, v
	case !programName.MatchString(name) || strings.HasSuffix(name, "_test.go"):
		return unused, nil
	case r == versioned || r == repeatable:
		return program, v
	}
	return helper, nil
}

// isOnlyUp reports whether a name is that of the one file to run in a migration's own folder, as Diesel and Prisma have them.
func isOnlyUp(name string) bool { return name == "up.sql" || name == "migration.sql" }

// A version is a list of whole numbers of any length.
type version []string

func versionOf(name string) version {
	// Diesel writes one number both as 2024-01-31-120000 and as 20240131120000.
	if m := leadingDate.FindStringSubmatch(name); m != nil {
		name = m[1] + m[2] + m[3] + cmp.Or(m[4], "000000") + name[len(m[0]):]
	}
	return digits.FindAllString(versionStart.FindString(name), -1)
}

func (v version) compare(other version) int {
	return slices.CompareFunc(v, other, func(a, b string) int {
		a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})
}

// compareNames puts names in alphabetical order, but step9 before step10.
func compareNames(a, b string) int {
	const width = 24
	padded := func(name string) string {
		return digits.ReplaceAllStringFunc(strings.TrimSuffix(name, path.Ext(name)), func(n string) string {
			return strings.Repeat("0", max(0, width-len(n))) + n
		})
	}
	return cmp.Or(strings.Compare(padded(a), padded(b)), strings.Compare(a, b))
}

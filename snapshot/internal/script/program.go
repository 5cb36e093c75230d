package script

import (
	"regexp"
	"slices"
)

var (
	// definition matches SQL that changes a schema.
	definition = regexp.MustCompile(`(?i)\b(?:create|alter|drop)\s+(?:\w+\s+)?(?:table|index|view|trigger)\b`)
	// hiddenDefinition matches what may change a schema with no such SQL in sight: the calls of
	// schema builders, SQL from another file, and a verb whose object is filled in later.
	hiddenDefinition = regexp.MustCompile(`(?i)(?:create|alter|drop|rename|add|remove|change)_?(?:table|column|index|constraint|unique|view|trigger)` +
		`|automigrate|migrator\(|\.schema\b|writable_schema|go:embed|\.sql["']|\b(?:create|alter|drop)\s+["'%${]`)
	// rowChange matches SQL that changes rows.
	rowChange = regexp.MustCompile(`(?is)\b(?:(?:insert|replace)\s+(?:or\s+\w+\s+)?into|update\s+\S+\s+set|delete\s+from)\b`)
)

// program stands for a migration in another language than SQL. It is taken to leave the schema alone
// only if it is listed as harmless, or if all that it shows is a change of rows.
func (r *reading) program(e entry, beside []entry) (*file, error) {
	f := &file{name: e.name, program: true}
	if r.options.isHarmless(e) {
		return f, nil
	}
	text, err := r.text(e)
	if err != nil {
		return nil, err
	}
	f.mayChangeSchema = definition.MatchString(text) || hiddenDefinition.MatchString(text) ||
		!rowChange.MatchString(text) || slices.ContainsFunc(beside, r.helpsToDefine)
	r.notes.warn(migrationSkipped, "%q is a program, which cannot be run here, so whatever it does to the schema is missing", e.name)
	return f, nil
}

// helpsToDefine reports whether a file is code with no version that changes a schema, which the migrations beside it may call.
func (r *reading) helpsToDefine(e entry) bool {
	if e.role != helper || r.options.isHarmless(e) {
		return false
	}
	text, err := r.text(e)
	return err != nil || definition.MatchString(text)
}

// Package application holds a small lending library, set up for review by cf-eval diff, and tests that set-up.
//
// The folder app is the project: goose migrations, sqlc queries, a pre-commit hook and a GitHub Actions job.
// The patch tidy.patch shortens two of its queries. One edit is harmless, and the other is a bug.
// The patch rebuild.patch adds a migration that runs well on an empty database, and on a full one takes every loan from its member.
package application

// Package evaluate compares a candidate query with a trusted reference on many states of a
// SQLite database, and shows the smallest state on which they part.
//
// A [Service] has these verbs:
//
//   - [Service.Check] compares two queries on a file. It needs no task and writes no state.
//   - [Service.Run] evaluates a candidate on a task's suite, and records the attempt.
//   - [Service.Audit] lists the hidden bets of a query that has no reference.
//   - [Service.Compare] groups drafts by what they do.
//   - [Service.Diff] checks each statement that differs between two versions of a project.
//   - [Service.Show] lists attempts.
//
// A failed comparison is a reply, not an error. Its [Witness] holds invented rows only; of the
// user's data, replies give row counts and column names. A query that does not finish makes the
// verdict [Inconclusive], and a difference that rests on how ties fall is no failure.
package evaluate

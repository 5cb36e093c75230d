// Package memory keeps lessons behind a gate, and hands them to package evaluate to be tried on later drafts.
//
// A lesson is a title and a rule in a caller's words, and holds a fix or an assumption. A fix is a
// failing and a corrected statement. [Store.Propose] takes one only if the two really differ, and
// [Store.Activate] only once the corrected one has passed the holdout. An assumption must hold on
// today's rows. The gate cannot show that a rule is true, so a lesson is experience, not authority.
//
// A lesson belongs to the database where it was learned, unless its fix is one of the audit's hazards.
// [Store.Gather] returns what acts on a database, for an audit, a check or a comparison. [Store.Retrieve]
// finds lessons by tags or words, or tries them on a draft. This package derives and makes no edit itself.
//
// [Store.List], [Store.Show] and [Store.Export] are for review, [Store.Import] reads a team's file, and
// [Store.Retire] ends a lesson for good. A lesson keeps its own copy of its evidence, so it outlives its tasks.
package memory

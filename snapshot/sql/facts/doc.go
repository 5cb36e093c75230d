// Package facts derives, in one place, what follows from a parsed statement and its schema: which rows
// a key fixes, what can be NULL, what is a condition, and what looks like a time. The package below it,
// function, says what each of SQLite's functions does.
//
// These facts steer rewrites, goals and the choice of rows, and SQLite then tests what they suggest. The
// prover has no such test behind it, so it infers keys and NULLs again on its own exact tree.
package facts

// Budget bounds a walk through subqueries. A chain of CTEs that each read the last one twice has
// exponentially many paths.
type Budget int

// NewBudget returns enough steps for any statement that a person writes.
func NewBudget() *Budget { return new(Budget(200)) }

// Spent takes one step and reports whether there was none left.
func (b *Budget) Spent() bool {
	*b--
	return *b < 0
}

package judge

import (
	"math"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Statement is a user's statement, prepared once on a judge's connection.
type Statement struct {
	*choice.Query
	judge       *Judge
	sql, normal string
	denoised    func() string
	// smallest is the smallest real above 0 that it spells out, or 1.
	smallest float64

	// keyed is the same statement with its keys in order, once that has been needed.
	keyed *Statement

	// observations are what the statement did on the trial of this number.
	trial        int
	observations []observation
}

// question says which of a statement's answers an observation is: the natural one, or the
// outcome of one way to look for another.
type question struct {
	natural, strict, thorough bool
}

// observation is what one statement did on one trial.
type observation struct {
	question
	result *value.Result
	err    error
}

// Statement compiles a statement, once.
func (j *Judge) Statement(sql string) (*Statement, error) {
	if s := j.statements[sql]; s != nil {
		return s, nil
	}
	s, err := j.newStatement(sql, false)
	if err == nil {
		j.statements[sql] = s
	}
	return s, err
}

// Forget frees a statement that is not to be compared again.
func (j *Judge) Forget(sql string) {
	for s := j.statements[sql]; s != nil; s = s.keyed {
		s.Close()
	}
	delete(j.statements, sql)
}

func (j *Judge) newStatement(sql string, keysInOrder bool) (*Statement, error) {
	options := choice.Options{Ordered: j.Comparison == snapshot.Ordered, Writes: j.writes, KeysInOrder: keysInOrder}
	q, err := j.compile(sql, options)
	if err != nil {
		return nil, err
	}
	return &Statement{
		Query: q, judge: j, sql: sql, normal: syntax.Normal(sql), denoised: sync.OnceValue(q.Denoised), smallest: smallestReal(q.Syntax()),
	}, nil
}

// smallestReal takes a query that may be nil.
func smallestReal(q *syntax.Query) float64 {
	smallest := 1.0
	if q == nil {
		return smallest
	}
	for _, e := range q.Exprs {
		if e.Kind == syntax.Literal && e.Value.Kind() == value.KindReal && e.Value.Float() != 0 {
			smallest = min(smallest, math.Abs(e.Value.Float()))
		}
	}
	return smallest
}

// withKeysInOrder returns a candidate as it is taken beside a reference that says which new row gets which key.
func (s *Statement) withKeysInOrder() (keyed *Statement, err error) {
	if s.keyed == nil {
		s.keyed, err = s.judge.newStatement(s.sql, true)
	}
	return s.keyed, err
}

// Observe returns what the statement does, as it is written, on the current trial.
func (s *Statement) Observe() (*value.Result, error) {
	return s.remember(question{natural: true}, func() (*value.Result, error) { return s.Run(choice.Resolution{}) })
}

func (s *Statement) remember(q question, run func() (*value.Result, error)) (*value.Result, error) {
	if s.trial != s.judge.trial {
		s.trial, s.observations = s.judge.trial, s.observations[:0]
	}
	for _, o := range s.observations {
		if o.question == q {
			return o.result, o.err
		}
	}
	result, err := run()
	s.observations = append(s.observations, observation{q, result, err})
	return result, err
}

// committingAlike settles how two scripts commit. One without BEGIN is taken to run in its caller's transaction.
// But if the other has BEGIN there is none, and it commits statement by statement, as after an empty transaction.
func (j *Judge) committingAlike(referenceSQL, candidateSQL string) (string, string) {
	const emptyTransaction = "BEGIN; COMMIT; "
	if !j.writes {
		return referenceSQL, candidateSQL
	}
	reference, referenceErr := j.Statement(referenceSQL)
	candidate, candidateErr := j.Statement(candidateSQL)
	switch {
	case referenceErr != nil || candidateErr != nil: // The comparison reports why.
	case reference.Stmt.Begins() && !candidate.Stmt.Begins() && len(candidate.Stmt.Writes()) > 0:
		candidateSQL = emptyTransaction + candidateSQL
	case candidate.Stmt.Begins() && !reference.Stmt.Begins() && len(reference.Stmt.Writes()) > 0:
		referenceSQL = emptyTransaction + referenceSQL
	}
	return referenceSQL, candidateSQL
}

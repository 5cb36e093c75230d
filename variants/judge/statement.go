package judge

import (
	"sync"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Statement is a user's statement, prepared once on a judge's connection.
type Statement struct {
	*choice.Query
	judge    *Judge
	normal   string
	denoised func() string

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
	result *sandbox.Result
	err    error
}

// Statement compiles a statement, once.
func (j *Judge) Statement(sql string) (*Statement, error) {
	if s := j.statements[sql]; s != nil {
		return s, nil
	}
	q, err := choice.CompileWith(j.conn, sql, j.schema, choice.Options{Ordered: j.Comparison == snapshot.Ordered, Writes: j.writes})
	if err != nil {
		return nil, err
	}
	j.statements[sql] = &Statement{Query: q, judge: j, normal: syntax.Normal(sql), denoised: sync.OnceValue(q.Denoised)}
	return j.statements[sql], nil
}

// Observe returns what the statement does, as it is written, on the current trial.
func (s *Statement) Observe() (*sandbox.Result, error) {
	return s.remember(question{natural: true}, func() (*sandbox.Result, error) { return s.Run(choice.Spelling{}) })
}

func (s *Statement) remember(q question, run func() (*sandbox.Result, error)) (*sandbox.Result, error) {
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

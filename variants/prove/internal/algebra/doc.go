// Package algebra is the prover's typed form of a query.
//
// Affinity and collation are gone from it: the translation writes each conversion as a function, so
// an expression is a plain value and may stand wherever an identical one does. Nothing in it is
// changed once built. Constructors fold what is plain, and Map and Substitute build through them.
package algebra

import "fmt"

// Refusal is the panic with which any part of the prover gives up. Try recovers it.
type Refusal string

// Refuse gives up the proof.
func Refuse(format string, args ...any) {
	panic(Refusal(fmt.Sprintf(format, args...)))
}

// Try runs a step, and returns the reason if it gives up. Any other panic goes on.
func Try(step func()) (refusal Refusal) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Refusal:
			refusal = cause
		default:
			panic(cause)
		}
	}()
	step()
	return ""
}

// Work is the budget of one normalisation, and its supply of names.
type Work struct {
	// Left is counted in nodes visited or built.
	Left int
	last ID
}

// Spend gives up once the budget is gone.
func (w *Work) Spend(n int) {
	w.Left -= n
	if w.Left < 0 {
		Refuse("out of budget")
	}
}

// Fresh returns an ID that is not yet in use.
func (w *Work) Fresh() ID {
	if w.last == maxID {
		Refuse("too many sources")
	}
	w.last++
	return w.last
}

// ID names a source or a query.
type ID uint16

const maxID = 64*ID(len(Set{})) - 1

// Set is a set of IDs.
type Set [6]uint64

// Only returns the set of one ID.
func Only(id ID) (s Set) {
	s[id/64] = 1 << (id % 64)
	return s
}

// Has reports whether id is in the set.
func (s Set) Has(id ID) bool { return s[id/64]&(1<<(id%64)) != 0 }

// With returns the union.
func (s Set) With(t Set) Set {
	for i := range s {
		s[i] |= t[i]
	}
	return s
}

// Without returns the difference.
func (s Set) Without(t Set) Set {
	for i := range s {
		s[i] &^= t[i]
	}
	return s
}

// Meets reports whether the sets share an ID.
func (s Set) Meets(t Set) bool { return s.Without(t) != s }

// Within returns the intersection.
func (s Set) Within(t Set) Set { return s.Without(s.Without(t)) }

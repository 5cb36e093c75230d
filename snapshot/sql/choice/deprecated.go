package choice

// Sway is the former name of Variability.
//
// Deprecated: Use [Variability].
type Sway = Variability

// Coin is the former name of Random.
//
// Deprecated: Use [Random].
const Coin = Random

// Sways is the former name of Variabilities.
//
// Deprecated: Use [Query.Variabilities].
func (q *Query) Sways() []Variability { return q.Variabilities() }

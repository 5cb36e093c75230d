// Package differential holds cf-eval's verdicts against plain SQLite. It draws near-equal pairs
// from testdata/grammar.txt, replays the witness of each fail, and tries to refute each pass on
// random states. It talks to the binary over a pipe, and shares no code with the judge or the prover.
//
// A long run, on other pairs:
//
//	go test ./examples/differential -count=1 -timeout 1h -pairs 5000 -seed 1000
package differential

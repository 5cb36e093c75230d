package search

import "time"

// A search is budgeted in the generator's units of work, about one small trial each, and never in
// time, so that it repeats exactly.
const (
	baseWork = 1500
	// patience multiplies the budget while hardly any trial has made a reference do anything, or so few fit into it.
	patience, fewWithRows, fewTrials = 3, 50, 250
	// Once a pair has a witness, its search goes on for a while if a better one could exist.
	betterWork, firmerWork = 100, 260
	fewestTrials           = 8
	maxFinds               = 4
	plainRows, manyRows    = 3, 60
	// maxMissedChoices is how many finds of a pair are shrunk again after a replay has shown that the reference has other answers.
	maxMissedChoices = 8
	// Where both leave the same things open, the candidate's other answers are looked at once in so many trials.
	othersEvery = 5
	// confirmations is how many of a candidate's failures to finish are replayed, and how many doubts of the judge are shrunk.
	confirmations = 3
	// Ordinary trials are kept from this one on, at this interval, and up to this size.
	ordinaryAfter, ordinaryEvery, ordinaryRows = 60, 10, 30
	progressEvery                              = 512

	// A pair whose statements return too much on this many trials, and on most, is given up.
	maxOverruns = 24

	// Trials are aimed at goals from aimAfter on: every aimEvery while a goal is unreached, and
	// otherwise every revisitEvery, at the places where the statements differ. Other trials are
	// measured every measureEvery.
	aimAfter, aimEvery, revisitEvery, measureEvery = 8, 2, 4, 8
	// A goal is given up after this much work, or differingShare times that where the statements differ.
	goalWork, differingShare = 24, 6
	// unreachedClaim is how many times more trials go to a goal that is not reached than to one that is.
	unreachedClaim = 4
	// tableWork is spent on tables that have had no row, when no pair is left to search.
	tableWork = 300
	// listedGoals is the length of the list of unreached goals.
	listedGoals, longestPiece = 8, 120

	// Pairs that are still open then get a round in each other environment that matters, with this share of the budget.
	keysOffShare, zoneShare, tellingClockShare, edgeClockShare = 0.5, 0.1, 0.125, 0.0625
	// Up to so many clocks are chosen by so many expressions of the statements, which are followed through aliases to this depth.
	maxTellingClocks, maxClockTerms, maxAliasDepth = 24, 32, 4

	// graceTime is how long a trial may run on past the deadline of a search.
	graceTime = time.Second

	// The steps allowed on a witness are few, because rewrites are tried there and some never end.
	witnessSteps, stepsPerRowPair = 1_000_000, 30
	// inventedArguments is how many sets of parameter values are tried on rows that the search did not make.
	inventedArguments = 4
)

package judge

// Roles says what the two statements are to the user, and so what messages call them.
type Roles int

const (
	// Trusted is for a reference that is taken to be right, and a candidate.
	Trusted Roles = iota
	// Versions is for an old and a new version of one statement. Either may be the right one.
	Versions
)

// Reference returns what a sentence calls the reference.
func (r Roles) Reference() string {
	if r == Versions {
		return "the old statement"
	}
	return "the reference"
}

// Candidate returns what a sentence calls the candidate.
func (r Roles) Candidate() string {
	if r == Versions {
		return "the new statement"
	}
	return "the candidate"
}

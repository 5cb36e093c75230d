package memory

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory/internal/index"
	"github.com/counterfactual-agent/cf/memory/internal/rowtext"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const (
	maxSimilar        = 5
	maxNamedConflicts = 3
	// rowScanTime bounds the search for row values, which would otherwise grow with the database.
	rowScanTime = 500 * time.Millisecond
)

// proposal is a lesson on its way through the first half of the gate.
type proposal struct {
	lesson  lesson
	db      database
	content content
	// chain and evidence are empty for an assumption.
	chain    chain
	evidence Evidence
}

// Propose stores a lesson that has passed the first half of the gate. It acts on nothing until it is
// activated. The same title and rule again add to the first lesson, whatever its status, but a fix
// or an assumption that it lacked needs an activation of its own.
func (s *Store) Propose(ctx context.Context, request ProposeRequest) (ProposeReply, error) {
	p, err := s.admit(ctx, request)
	if err != nil {
		return ProposeReply{}, err
	}
	reply, err := s.propose(ctx, p)
	if err == nil || !p.chain.registered {
		return reply, err
	}
	if removal := s.unregister(ctx, p.chain.task.ID); removal != nil || !errors.Is(err, errOvertaken) {
		return ProposeReply{}, errors.Join(err, removal)
	}
	return s.Propose(ctx, request)
}

// errOvertaken says that another call stored the same pair meanwhile. A second try finds its attempts.
var errOvertaken = errors.New("the same lesson was proposed at the same time")

func (s *Store) propose(ctx context.Context, p proposal) (ProposeReply, error) {
	reply := ProposeReply{TaskID: p.evidence.TaskID, Scope: scope, Mistake: p.evidence.Mistake}
	s.warnOfRowValues(ctx, p, &reply.Notes)
	if p.content.assumption == nil && !p.evidence.Given {
		// The statements of a pair show one correction, but a task's reference is meant to be right in every way.
		if err := s.weighReference(ctx, p.db, &reply.Notes); err != nil {
			return ProposeReply{}, err
		}
	}
	known, err := s.survey(ctx, &p.lesson, &reply)
	if err != nil {
		return ProposeReply{}, err
	}
	derived, err := s.derive(ctx, p.db, p.lesson.acting(p.content), &reply.Notes)
	if err != nil {
		return ProposeReply{}, err
	}
	p.content.hazard = derived.Hazard
	reply.ConflictsWith = derived.conflicts
	if p.content.assumption == nil {
		reply.Fix = &derived.Fix
	}
	// Nobody would think of activating an active lesson, so its new evidence goes through the whole gate now.
	if known == Active && p.content.assumption == nil {
		if err := s.holdoutGate(ctx, p.chain, &p.evidence); err != nil && codeOf(err) != holdoutRequired {
			return ProposeReply{}, err
		}
	}
	var stored lesson
	var acts bool
	err = s.file.Write(ctx, func(tx *sql.Tx) (err error) {
		if err := p.refuseIfOvertaken(ctx, tx); err != nil {
			return err
		}
		if stored, err = p.record(ctx, tx, &reply.Notes); err != nil {
			return err
		}
		if acts, err = stored.actsBy(ctx, tx, p.content); err != nil {
			return err
		}
		reply.BackedBy, err = stored.backing(ctx, tx, false)
		return err
	})
	if err != nil {
		return ProposeReply{}, err
	}
	if p.content.assumption == nil {
		p.evidence.warnIfCopied(reply.BackedBy, &reply.Notes)
	}
	reply.LessonID, reply.Status = stored.LessonID, stored.Status
	reply.Next = p.next(stored.Status, acts, reply.Fix)
	return reply, nil
}

// next says what is left to do, given whether the lesson already acts as the proposal would have it.
func (p proposal) next(status Status, acts bool, fix *evaluate.Fix) string {
	switch {
	case status == Retired:
		return ""
	case status == Proposed && p.content.assumption == nil && !p.evidence.Given:
		return "Evaluate the corrected SQL with partition holdout, if you have not yet, then activate the lesson."
	case status == Active && p.content.assumption == nil && !p.passedHoldout():
		return "For this task to count as a confirmation, evaluate the corrected SQL with partition holdout, then activate the lesson again."
	case acts:
		return ""
	case p.content.assumption != nil:
		return "Activate the lesson if the data's owner has said that the rule always holds."
	case len(fix.Edits) == 0:
		return "Once activated, this would correct only its own failing statement. Propose a plainer pair instead, if there is one."
	}
	return "Check that fix says what the rule says, then activate the lesson. Until then this fix acts on no draft."
}

func (p proposal) passedHoldout() bool { return p.evidence.HoldoutAttemptID != "" }

// derivation is what a lesson does on its database, and the ids of the other lessons that it conflicts with.
type derivation struct {
	evaluate.DeriveReply
	conflicts []string
}

// derive also warns of each conflict.
func (s *Store) derive(ctx context.Context, db database, l evaluate.Lesson, notes *verb.Notes) (derivation, error) {
	others, _, err := s.gatherAll(ctx, db, new(verb.Notes))
	if err != nil {
		return derivation{}, err
	}
	request := evaluate.DeriveRequest{Lesson: l, Others: others}
	request.DatabasePath, request.TaskID = db.source()
	reply, err := s.attempts.Derive(ctx, request)
	if err != nil {
		return derivation{}, err
	}
	conflicts := append([]string{}, evaluate.LessonIDs(others, reply.ConflictsWith)...)
	for _, id := range conflicts[:min(len(conflicts), maxNamedConflicts)] {
		if id == l.ID {
			notes.Warn("conflicting_lesson", "this lesson already holds a fix that conflicts with this one; "+
				"check that the two statements are the right way round")
			continue
		}
		other := others[slices.IndexFunc(others, func(o evaluate.Lesson) bool { return o.ID == id })]
		notes.Warn("conflicting_lesson", "%s (%q) undoes this fix, or edits its place in another way; ask which holds, and retire the other",
			id, other.Title)
	}
	return derivation{DeriveReply: reply, conflicts: conflicts}, nil
}

// warnOfRowValues names the column, never the value. The check is advice: if it cannot
// finish, the proposal stands.
func (s *Store) warnOfRowValues(ctx context.Context, p proposal, notes *verb.Notes) {
	text := strings.Join(append([]string{p.lesson.Title, p.lesson.rule}, p.lesson.tags...), "\n")
	var column string
	db, release, err := s.open(ctx, p.db)
	if err == nil {
		defer release()
		ctx, cancel := context.WithTimeout(ctx, rowScanTime)
		defer cancel()
		column, err = rowtext.Find(ctx, db, p.db.task.ReferenceSQL, text)
	}
	switch {
	case column != "":
		notes.Warn("quotes_row_value", "the lesson repeats a value of %s, and later callers will see it; "+
			"if that value is private, retire the lesson and propose it without", column)
	case err != nil && rowtext.Quotes(text):
		notes.Warn("rows_not_checked", "not all of the database's rows could be compared with the text that the lesson quotes")
	}
}

// survey fills in the similar lessons. If there is an identical one, it gives the draft its id and returns its status.
// It only reads, so that writers do not queue behind the search.
func (s *Store) survey(ctx context.Context, draft *lesson, reply *ProposeReply) (known Status, err error) {
	err = s.file.Read(ctx, func(tx *sql.Tx) error {
		same, err := selectLessons(ctx, tx, `WHERE fingerprint = ?`, draft.fingerprint())
		if err != nil {
			return err
		}
		if len(same) > 0 {
			known = same[0].Status
			draft.sequence, draft.LessonID = same[0].sequence, same[0].LessonID
		}
		sequences, err := index.Similar(ctx, tx, draft.entry(), maxSimilar)
		if err != nil {
			return err
		}
		similar, err := lessonsAt(ctx, tx, sequences)
		reply.Similar = outlines(similar)
		return err
	})
	if i := slices.IndexFunc(reply.Similar, func(o Outline) bool { return o.Status == Retired }); i >= 0 {
		reply.Warn("similar_to_retired",
			"the similar lesson %s was retired; check that its reason does not hold for this one", reply.Similar[i].LessonID)
	}
	return known, err
}

// refuseIfOvertaken keeps one pair from counting as several tasks when several callers propose it at once.
func (p proposal) refuseIfOvertaken(ctx context.Context, tx *sql.Tx) error {
	if !p.chain.registered {
		return nil
	}
	same, err := givenEvidence(ctx, tx, p.lesson, p.content)
	if err == nil && len(same) > p.chain.superseded {
		return errOvertaken
	}
	return err
}

// record stores the proposal as a new lesson, or adds it to the identical one.
func (p proposal) record(ctx context.Context, tx *sql.Tx, notes *verb.Notes) (lesson, error) {
	same, err := selectLessons(ctx, tx, `WHERE fingerprint = ?`, p.lesson.fingerprint())
	if err != nil {
		return lesson{}, err
	}
	if len(same) == 0 {
		if err := p.lesson.insert(ctx, tx); err != nil {
			return lesson{}, err
		}
		return p.lesson, p.addTo(ctx, tx, p.lesson, eventProposed)
	}
	l := same[0]
	if err := p.addTo(ctx, tx, l, eventEvidenceAdded); err != nil {
		return l, err
	}
	if l.Status == Retired {
		notes.Warn(retiredLesson, "lesson %s has this title and rule and was retired; it stays retired", l.LessonID)
		return l, nil
	}
	notes.Warn("known_lesson", "lesson %s already has this title and rule; the evidence now belongs to it", l.LessonID)
	tags := distinctTags(slices.Concat(l.tags, p.lesson.tags))
	if len(tags) > maxTags {
		notes.Warn("tags_dropped", "a lesson keeps %d tags, so %d of the new ones were left out", maxTags, len(tags)-maxTags)
		tags = tags[:maxTags]
	}
	err = l.change(ctx, tx, func() {
		l.tags = tags
		if l.Status == Proposed {
			l.Mistake = cmp.Or(l.Mistake, p.evidence.Mistake)
		}
	})
	if err != nil || l.Status != Active || !p.passedHoldout() {
		return l, err
	}
	if err := l.confirm(ctx, tx, p.evidence); err != nil {
		return l, err
	}
	err = l.reinstate(ctx, tx)
	return l, err
}

// addTo gives a lesson the proposal's content and evidence, and notes an event of the given kind if either is new.
func (p proposal) addTo(ctx context.Context, tx *sql.Tx, l lesson, kind string) error {
	added, err := l.hold(ctx, tx, p.content)
	if err == nil && p.content.assumption == nil {
		added, err = l.attach(ctx, tx, p.evidence)
	}
	if err != nil || !added {
		return err
	}
	return l.note(ctx, tx, Event{Kind: kind, TaskID: p.evidence.TaskID})
}

package evaluate

import (
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// CompareRequest asks which of several drafts behave alike. It needs no reference and leaves no state.
type CompareRequest struct {
	DatabasePath string   `json:"database_path" required:"true" doc:"A SQLite file, a .sql script or a folder of migrations."`
	Drafts       []string `json:"drafts" items:"sql" required:"true" doc:"From 2 to 64 statements that are meant to do the same."`
	snapshot.Options
	Lessons []Lesson `json:"lessons,omitempty" doc:"Lessons to hold the drafts to, most trusted first. Those of the nearest cf-eval.yaml follow."`
	Effort  *float64 `json:"effort,omitempty" default:"1" doc:"Multiplies the number of states that the search tries."`
}

// CompareReply sorts drafts into groups. Each is named by its position in the request, from 0.
// The size of a group says nothing of whether it is right.
type CompareReply struct {
	Status    Status           `json:"status" enum:"pass,fail,inconclusive" doc:"pass for one group and no failed draft, fail for several groups."`
	Groups    []Group          `json:"groups" doc:"Largest first, then by first draft."`
	Failed    []FailedDraft    `json:"failed"`
	Splits    []Split          `json:"splits" doc:"One for each group after the first, between it and the first, unless it is settled."`
	Settled   []Settled        `json:"settled,omitempty" doc:"Splits that a lesson has answered."`
	Lessons   []AppliedLesson  `json:"lessons,omitempty" doc:"The lessons that apply, draft by draft."`
	Corrected []CorrectedDraft `json:"corrected,omitempty" doc:"Each draft that several lessons apply to, with all of their edits."`
	NoRows    bool             `json:"no_rows,omitempty" doc:"The database has no rows, so nothing is claimed about today."`
	verb.Notes
}

// Group holds drafts of which none fails against another.
type Group struct {
	Drafts []int `json:"drafts"`
	Proved bool  `json:"proved,omitempty" doc:"They are the same but for layout, or are proved equivalent."`
}

// FailedDraft is a draft that does not compile, does not finish or could not be tested. It is in no group.
type FailedDraft struct {
	Draft   int    `json:"draft"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Split shows how two groups differ, and asks which of them is meant.
type Split struct {
	Drafts       []int      `json:"drafts" doc:"The reference and the candidate of the witness and the diagnosis. Neither is trusted."`
	Question     string     `json:"question" doc:"What to ask the user, who need not read SQL."`
	IfYes        int        `json:"if_yes" doc:"The draft that a yes picks."`
	IfNo         int        `json:"if_no" doc:"The draft that a no picks."`
	TodayPicks   *int       `json:"today_picks,omitempty" doc:"The draft to take without asking, since it alone spells a value as the data does."`
	DiffersToday bool       `json:"differs_today" doc:"The two already differ on the database as it is."`
	Corrected    bool       `json:"corrected,omitempty" doc:"All of this is about the two drafts with their lessons' fixes."`
	Witness      *Witness   `json:"witness,omitempty" doc:"Absent if only today's data shows the difference."`
	Diagnosis    *Diagnosis `json:"diagnosis,omitempty" doc:"What is wrong with the candidate if the reference is right."`
}

package main

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	File    string       `xml:"file,attr"`
	Line    int          `xml:"line,attr"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Skipped *junitResult `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// diffJUnit makes each change a test. What could not be checked is an error, so that no CI shows it as green.
func diffJUnit(_ evaluate.DiffRequest, report evaluate.DiffReply) (string, error) {
	suite := junitSuite{Name: "cf-eval diff", Tests: len(report.Changes) + len(report.NotReviewed)}
	for _, c := range byUrgency(report) {
		test := junitCase{Name: page.Escape(c.Name), Class: page.Escape(c.File), File: page.Escape(c.File), Line: c.Line}
		result := &junitResult{Message: page.Escape(strings.Join(strings.Fields(c.sentence()), " ")), Text: plainText(c.text)}
		switch c.Outcome() {
		case evaluate.ChangeFailed:
			test.Failure, suite.Failures = result, suite.Failures+1
		case evaluate.ChangeErrored, evaluate.ChangeInconclusive:
			test.Error, suite.Errors = result, suite.Errors+1
		case evaluate.ChangeExtends, evaluate.ChangeProved, evaluate.ChangeSearched:
			test.Output = result.Text
		default:
			test.Skipped, test.Output, suite.Skipped = &junitResult{Message: string(c.Outcome())}, result.Text, suite.Skipped+1
		}
		suite.Cases = append(suite.Cases, test)
	}
	for _, gap := range report.NotReviewed {
		suite.Skipped++
		suite.Cases = append(suite.Cases, junitCase{
			Name: page.Escape(cmp.Or(gap.Name, gap.File)), Class: page.Escape(gap.File), File: page.Escape(gap.File), Line: max(gap.Line, 1),
			Skipped: &junitResult{Message: "not reviewed, because " + gap.Reason},
		})
	}
	body, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return xml.Header + string(body) + "\n", err
}

// A workflow command ends at a line break, and its properties at a comma or a colon.
var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// maxAnnotation is the number of characters after which GitHub's runner cuts a message.
const maxAnnotation = 4096

// annotation returns one workflow command. A text that is too long loses its last lines, since its verdict comes first.
func annotation(level, file string, line int, title, text string) string {
	const ending = "\n... and more; --format text has the whole report."
	text = strings.TrimSpace(text)
	if len(annotationText.Replace(text)) > maxAnnotation {
		// Bytes are counted, and after escaping, so that it fits however the runner counts.
		room := maxAnnotation - len(annotationText.Replace(ending))
		var kept strings.Builder
		for piece := range strings.Lines(text) {
			if room -= len(annotationText.Replace(piece)); room < 0 {
				break
			}
			kept.WriteString(piece)
		}
		text = strings.TrimRight(kept.String(), "\n") + ending
	}
	property := func(text string) string { return annotationProperty.Replace(page.Escape(strings.TrimSpace(text))) }
	return fmt.Sprintf("::%s file=%s,line=%d,title=%s::%s\n",
		level, page.Escape(annotationProperty.Replace(file)), line, property(title), annotationText.Replace(text))
}

// diffAnnotations writes GitHub's workflow commands, which put each report beside its statement.
func diffAnnotations(_ evaluate.DiffRequest, report evaluate.DiffReply) (string, error) {
	var out strings.Builder
	for _, c := range byUrgency(report) {
		level := "notice"
		switch outcome := c.Outcome(); {
		case outcome == evaluate.ChangeFailed, outcome == evaluate.ChangeErrored, c.Broken:
			level = "error"
		case outcome == evaluate.ChangeInconclusive:
			level = "warning"
		case len(c.Warnings)+len(c.findings()) == 0:
			continue
		}
		word, _ := c.label()
		out.WriteString(annotation(level, c.File, c.Line, word+" "+c.Name, plainText(c.text)))
	}
	for _, gap := range report.NotReviewed {
		out.WriteString(annotation("warning", gap.File, max(gap.Line, 1),
			"NOT REVIEWED "+gap.Name, page.Escape("Not reviewed: "+gapSentence(gap))))
	}
	for _, w := range report.Warnings {
		fmt.Fprintf(&out, "::warning title=%s::%s\n", w.Code, annotationText.Replace(page.Escape(w.Message)))
	}
	return out.String(), nil
}

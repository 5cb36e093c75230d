package main

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/review"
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
func diffJUnit(_ review.Request, report review.Report) (string, error) {
	suite := junitSuite{Name: "cf-eval diff", Tests: len(report.Changes)}
	for _, c := range byUrgency(report) {
		test := junitCase{Name: page.Escape(c.Name), Class: page.Escape(c.File), File: c.File, Line: c.Line}
		result := &junitResult{Message: page.Escape(strings.Join(strings.Fields(c.sentence()), " ")), Text: plainText(c.text)}
		switch c.Outcome() {
		case review.Failed:
			test.Failure, suite.Failures = result, suite.Failures+1
		case review.Errored, review.Inconclusive:
			test.Error, suite.Errors = result, suite.Errors+1
		case review.Proved, review.Searched:
			test.Output = result.Text
		default:
			test.Skipped, test.Output, suite.Skipped = &junitResult{Message: string(c.Outcome())}, result.Text, suite.Skipped+1
		}
		suite.Cases = append(suite.Cases, test)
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

// diffAnnotations writes GitHub's workflow commands, which put each report beside its statement.
func diffAnnotations(_ review.Request, report review.Report) (string, error) {
	var out strings.Builder
	for _, c := range byUrgency(report) {
		level := "notice"
		switch outcome := c.Outcome(); {
		case outcome == review.Failed, outcome == review.Errored, c.Broken:
			level = "error"
		case outcome == review.Inconclusive:
			level = "warning"
		case len(c.Warnings)+len(c.findings()) == 0:
			continue
		}
		word, _ := c.label()
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", level, page.Escape(annotationProperty.Replace(c.File)), c.Line,
			annotationProperty.Replace(word+" "+page.Escape(c.Name)), annotationText.Replace(strings.TrimSpace(plainText(c.text))))
	}
	for _, w := range report.Warnings {
		fmt.Fprintf(&out, "::warning title=%s::%s\n", w.Code, annotationText.Replace(page.Escape(w.Message)))
	}
	return out.String(), nil
}

// Package cli turns verbs into command-line tools. A [Tool] lists its [Verb] values; the flags,
// the help, the stream of JSON requests, the exit status and the choice between JSON and text
// all follow from their types, so every tool behaves alike.
//
// [Settings], [Parse] and [Version] are also for programs that are not made of verbs.
package cli

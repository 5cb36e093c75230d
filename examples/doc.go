// Package examples holds no code of its own. Its folders are the programs that show the product
// at work, and the tests that span its binaries. Start, from the top of the repository, with
//
//	go run ./examples/demo
//
// The programs:
//
//   - demo teaches a correction and shows it caught in another query, as an MCP client.
//   - pilot judges twenty queries with the libraries alone.
//   - repair measures how many later drafts one correction repairs.
//   - null-variants replaces the variant generator in a pipeline.
//   - folder-memory replaces the memory behind mcpd --swap.
//   - release builds the archives.
//
// The tests and benchmarks:
//
//   - e2e tests the contract, and faults what goes wrong in real use.
//   - differential holds the verdicts on random pairs against plain SQLite.
//   - manual runs the commands of the README and the recipes.
//   - application is a project with a hook and a CI job for cf-eval diff, and has its benchmark.
//   - typescript drives the loop with the official TypeScript client.
//   - scale has the benchmarks on large databases.
package examples

// Drives the whole loop with the official TypeScript client, which checks each reply against
// the tool's output schema. CF_TEST_BIN names the folder that holds mcpd; sqlite3 is on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const right = "SELECT count(*) FROM tickets";
const wrong = "SELECT count(owner) FROM tickets";
const registration = { name: "tickets", question: "How many tickets are there?", database_path: "desk.db" };

const root = mkdtempSync(join(tmpdir(), "cf-typescript-"));
const client = new Client({ name: "loop-test", version: "1" });
const validator = new AjvJsonSchemaValidator();
const tools = new Map();

before(async () => {
  assert.ok(process.env.CF_TEST_BIN, "set CF_TEST_BIN to the folder that holds mcpd");
  execFileSync("sqlite3", [join(root, "desk.db")], {
    input: `CREATE TABLE tickets (id INTEGER PRIMARY KEY, owner TEXT, hours REAL NOT NULL, scan BLOB);
            INSERT INTO tickets VALUES (1, 'desk-a', 1.5, x'01'), (2, 'desk-b', 4, x'02');`,
  });
  await client.connect(new StdioClientTransport({
    command: join(process.env.CF_TEST_BIN, "mcpd"),
    args: ["--data-root", root, "--state-root", join(root, "state"), "--log-level", "warn"],
  }));
  for (const tool of (await client.listTools()).tools) tools.set(tool.name, tool);
});

after(async () => {
  await client.close();
  rmSync(root, { recursive: true, force: true });
});

function conforms(schema, value) {
  const { valid, errorMessage } = validator.getValidator(schema)(value);
  assert.ok(valid, `${errorMessage} in ${JSON.stringify(value)}`);
}

// The output is validated here too, so that refusals are covered whatever the client does with isError.
async function call(name, args, options) {
  const result = await client.callTool({ name, arguments: args }, undefined, options);
  const reply = result.structuredContent;
  conforms(tools.get(name).outputSchema, reply);
  assert.deepEqual(JSON.parse(result.content[0].text), reply);
  assert.equal(result.isError ?? false, !reply.ok);
  return reply;
}

async function ok(name, args) {
  conforms(tools.get(name).inputSchema, args);
  const reply = await call(name, args);
  assert.ok(reply.ok, JSON.stringify(reply));
  return reply;
}

test("a failure becomes a lesson, is recalled and is retired", async () => {
  const { task_id } = await ok("register_task", { ...registration, reference_sql: right });
  const values = { id: { integer: "9007199254740993" }, owner: null, hours: { real: "Inf" }, scan: { blob: "00ff" } };
  await ok("add_variant", { task_id, name: "unowned", operations: [{ kind: "insert", table: "tickets", values }] });

  const failing = await ok("evaluate", { task_id, candidate_sql: wrong });
  assert.equal(failing.diagnosis.mistake, "count_nullable");
  assert.notDeepEqual(failing.witness.reference_result, failing.witness.candidate_result);
  assert.equal((await ok("evaluate", { task_id, candidate_sql: "SELECT nobody" })).status, "inconclusive");
  const passing = await ok("evaluate", { task_id, candidate_sql: right });
  const { lesson_id } = await ok("propose_lesson", {
    task_id,
    failing_attempt_id: failing.attempt_id,
    passing_attempt_id: passing.attempt_id,
    title: "Count rows with count(*)",
    rule: "When counting rows, check whether the column can be NULL; if so, use count(*).",
  });
  assert.equal((await call("activate_lesson", { lesson_id })).error.code, "holdout_required");
  assert.equal((await ok("evaluate", { task_id, candidate_sql: right, partition: "holdout" })).status, "pass");
  assert.equal((await ok("activate_lesson", { lesson_id })).status, "active");

  const { lessons } = await ok("retrieve_lessons", { sql: "SELECT count(scan) FROM tickets", database_path: "desk.db" });
  assert.deepEqual(lessons.map((l) => [l.lesson_id, l.applies]), [[lesson_id, true]]);
  assert.equal((await ok("retire_lesson", { lesson_id })).status, "retired");
  assert.equal((await ok("get_task", { task_id })).attempts.length, 4);
  assert.equal((await ok("get_task", {})).tasks[0].task_id, task_id);
});

test("drafts are compared, audited and checked without a task", async () => {
  const [{ database_path }] = (await ok("get_task", {})).databases;
  assert.equal((await ok("get_task", { database_path })).schema[0].name, "tickets");
  for (const detail of ["brief", "full"]) {
    const { groups, splits } = await ok("evaluate", { database_path, drafts: [wrong, right, "SELECT count(id) FROM tickets"], detail });
    assert.deepEqual(groups.map((g) => g.drafts), [[1, 2], [0]]);
    assert.equal("sql" in splits[0].witness, detail === "full");
    const { findings } = await ok("evaluate", { database_path, candidate_sql: wrong, detail });
    assert.notDeepEqual(findings[0].witness.draft_result, findings[0].witness.alternative_result);
    const assumptions = [findings[0].assumption];
    assert.equal((await ok("evaluate", { database_path, reference_sql: right, candidate_sql: wrong, assumptions, detail })).status, "pass");
  }
});

test("a review's assumption is accepted back", async () => {
  const { review } = await ok("register_task", { ...registration, reference_sql: wrong });
  const settled = await ok("register_task", { ...registration, reference_sql: wrong, assumptions: [review.findings[0].assumption] });
  assert.deepEqual(settled.review.findings, []);
});

test("a correction and an answer are kept in two calls, and meet the next draft", async () => {
  const database_path = "desk.db";
  const kept = [];
  for (const lesson of [
    { title: "Empty tickets never count", failing_sql: right, passing_sql: `${right} WHERE hours > 0` },
    { title: "Every ticket has an owner", assumption: { kind: "not_null", table: "tickets", columns: ["owner"] } },
  ]) {
    const { lesson_id } = await ok("propose_lesson", { database_path, rule: lesson.title, ...lesson });
    kept.push((await ok("activate_lesson", { lesson_id })).lesson_id);
  }
  const ids = (entries) => entries.map((entry) => entry.lesson_id);
  for (const detail of ["brief", "full"]) {
    const audit = await ok("evaluate", { database_path, candidate_sql: wrong, detail });
    assert.deepEqual([...ids(audit.lessons), ...ids(audit.settled)], kept);
    const compared = await ok("evaluate", { database_path, drafts: [wrong, `${right} WHERE 0 < hours`], detail });
    assert.deepEqual([compared.splits, compared.settled[0].picks], [[], 1]);
    const checked = await ok("evaluate", { database_path, reference_sql: right, candidate_sql: wrong, detail });
    assert.deepEqual([checked.status, ids(checked.lessons)], ["fail", [kept[0]]]);
    assert.deepEqual(ids((await ok("retrieve_lessons", { database_path, sql: wrong, detail })).lessons), kept);
  }
  for (const lesson_id of kept) await ok("retire_lesson", { lesson_id });
});

test("a migration is checked", async () => {
  const { harms } = await ok("evaluate", { database_path: "desk.db", migration_sql: "CREATE UNIQUE INDEX one ON tickets (owner)" });
  assert.equal(harms[0].kind, "fails");
});

test("every tool's refusal fits its output schema", async () => {
  assert.equal(tools.size, 8);
  for (const name of tools.keys()) {
    assert.equal((await call(name, { unheard_of: 1 })).error.code, "invalid_input");
  }
});

test("a slow call reports progress and can be cancelled", async () => {
  const { task_id } = await ok("register_task", { ...registration, reference_sql: right });
  const candidate_sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";
  const controller = new AbortController();
  const options = { signal: controller.signal, onprogress: () => controller.abort("seen enough") };
  await assert.rejects(call("evaluate", { task_id, candidate_sql }, options), /seen enough/);
  assert.deepEqual((await ok("get_task", { task_id })).attempts, []);
});

test("the skill is a prompt", async () => {
  const [{ name }] = (await client.listPrompts()).prompts;
  assert.match((await client.getPrompt({ name })).messages[0].content.text, /Keep a lesson/);
  assert.match(client.getInstructions(), /register_task/);
});

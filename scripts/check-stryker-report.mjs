// Checks report directories with Stryker's own packages. check-stryker-report.sh installs them and runs this.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import Ajv from "ajv";
import addFormats from "ajv-formats";
import { calculateMutationTestMetrics } from "mutation-testing-metrics";
import { schema } from "mutation-testing-report-schema";

const validate = addFormats(new Ajv({ allErrors: true })).compile(schema);
const seen = new Set();

for (const reportDir of process.argv.slice(2)) {
  const read = name => JSON.parse(readFileSync(`${reportDir}/${name}`, "utf8"));
  const report = read("mutation-report.json");
  assert.ok(validate(report), JSON.stringify(validate.errors, null, 2));

  const { metrics } = calculateMutationTestMetrics(report).systemUnderTestMetrics;
  const { timeout, segfault, ...stats } = read("mutation-stats.json");
  assert.deepEqual({ ...stats, timeout: timeout + segfault }, {
    killed: metrics.killed,
    survived: metrics.survived,
    total: metrics.totalMutants,
    no_tests: metrics.noCoverage,
    skipped: metrics.ignored,
    suspicious: metrics.runtimeErrors,
    timeout: metrics.timeout,
    check_was_interrupted_by_user: metrics.pending,
  });

  const tests = new Set(Object.values(report.testFiles ?? {}).flatMap(file => file.tests).map(test => test.id));
  for (const mutant of Object.values(report.files).flatMap(file => file.mutants)) {
    seen.add(mutant.status);
    for (const id of [...mutant.killedBy ?? [], ...mutant.coveredBy ?? []]) assert.ok(tests.has(id), `${id} is not in testFiles`);
  }
  console.log(`${reportDir}: valid, and Stryker counts its ${stats.total} mutants as thresh does`);
}

assert.deepEqual([...seen].sort(), ["Ignored", "Killed", "NoCoverage", "Pending", "Survived", "Timeout"]);

// The report's data, indexed. The scripts in this directory are concatenated in name order.
"use strict";

const data = { notes: [], history: [], packages: [], groups: [], ...JSON.parse(document.getElementById("data").textContent) };

// A mutant's category is its status, or "Accepted". The predicate completes "3 of 9 ...".
const categories = {
  Survived: { symbol: "✗", predicate: "survived", meaning: "passed every test" },
  NoCoverage: { symbol: "○", predicate: "not covered", meaning: "covered by no test" },
  RuntimeError: { symbol: "?", predicate: "suspicious", meaning: "no reliable result" },
  Timeout: { symbol: "◷", predicate: "timed out", meaning: "hit a time or memory limit" },
  Killed: { symbol: "✓", predicate: "killed", meaning: "made a test fail" },
  Accepted: { symbol: "≈", predicate: "accepted" },
  Ignored: { symbol: "–", predicate: "skipped", meaning: "ignored, or equivalent" },
  Pending: { symbol: "…", predicate: "not evaluated", meaning: "left for another run" },
};
const undetectedStatuses = ["Survived", "NoCoverage"];

const filesByPath = new Map();
const functions = [];
const mutants = [];
const mutantsByID = new Map();
for (const pkg of data.packages) {
  pkg.name = pkg.path === "." ? data.project : pkg.path;
  pkg.mutants = pkg.files.flatMap(file => file.mutants);
  for (const file of pkg.files) {
    Object.assign(file, { pkg, name: file.path.slice(file.path.lastIndexOf("/") + 1) });
    filesByPath.set(file.path, file);
    for (const m of file.mutants) {
      m.file = file;
      m.line = m.location.start.line;
      m.category = m.accepted && m.status !== "Killed" ? "Accepted" : m.status;
      m.index = mutants.push(m) - 1;
      mutantsByID.set(m.id, m);
    }
    for (const [subject, members] of Map.groupBy(file.mutants, m => m.subject)) functions.push({ name: subject ?? file.name, file, mutants: members });
  }
}
// The groups are in the order of every other output format.
for (const [rank, ids] of data.groups.entries()) {
  const group = ids.map(id => mutantsByID.get(id));
  for (const m of group) Object.assign(m, { group, rank });
}

const isUndetected = m => undetectedStatuses.includes(m.status);
const isFinding = m => undetectedStatuses.includes(m.category);
const getCauseText = m => data.causes[m.status === "NoCoverage" ? "unreached" : m.cause ?? ""];
const getTestNames = (listIndex = 0) => data.testLists[listIndex].map(nameIndex => data.testNames[nameIndex]);
const getCategoryName = category => data.statusNames[category] ?? category.toLowerCase();
const listCategories = counts => Object.keys(categories).filter(category => counts.has(category));

function countBy(items, key) {
  const counts = new Map();
  for (const item of items) counts.set(item[key], (counts.get(item[key]) ?? 0) + 1);
  return counts;
}

// computeRatio mirrors report.Ratio for filtered counts: the text is rounded down, and percent is null when whole is 0.
function computeRatio(part, whole) {
  if (whole === 0) return { percent: null, text: "n/a", rating: "" };
  const meetsThreshold = threshold => part * 100 >= threshold * whole;
  return {
    percent: part * 100 / whole,
    text: `${(Math.floor(part * 1000 / whole) / 10).toFixed(1)}%`,
    rating: meetsThreshold(data.thresholds.high) ? "high" : meetsThreshold(data.thresholds.low) ? "medium" : "low",
  };
}

function computeStats(members) {
  const counts = { Killed: 0, Survived: 0, NoCoverage: 0, Timeout: 0, ...Object.fromEntries(countBy(members, "status")) };
  const coveredCount = counts.Killed + counts.Survived + counts.Timeout;
  return {
    counts,
    total: members.length,
    score: computeRatio(counts.Killed, counts.Killed + counts.Survived),
    coverage: computeRatio(coveredCount, coveredCount + counts.NoCoverage),
  };
}

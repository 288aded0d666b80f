// The Tests view: the kill matrix, summarized per test.

const testLabels = [
  {
    key: "no-kills", name: "kills nothing", heading: "Kill nothing", rating: "low",
    matchesTest: test => test.covered > 0 && test.killed === 0,
    describeTests: () => "They cover mutants and kill none. Check that they assert on the result.",
  },
  {
    key: "shared", name: "all kills shared", heading: "All kills shared", rating: "medium",
    matchesTest: test => test.killed > 0 && test.unique_kills === 0,
    describeTests: () => "Another test also kills each of their mutants. Such a test may still be worth keeping: it can document a case, or catch a bug that no mutant models.",
  },
  {
    key: "minimal", name: "minimal set", heading: "Minimal set", rating: "high",
    matchesTest: test => test.in_minimal_set,
    describeTests: tests => `Together they kill every mutant that the suite kills, in ${formatTotalDuration(tests)} of its ${formatTotalDuration(data.matrix.rows)}.`,
  },
];

const testColumns = [
  { key: "name", title: "Test", isAscending: true, getValue: test => test.name, renderCell: renderTestCell },
  { key: "time", title: "Time", getValue: test => test.duration_ms, renderCell: test => formatDuration(test.duration_ms) },
  { key: "covered", title: "Covered", hint: "Mutants that the test covers", getValue: test => test.covered },
  { key: "killed", title: "Killed", hint: "Mutants that the test kills", getValue: test => test.killed },
  { key: "unique", title: "Unique kills", hint: "Mutants that no other test kills", getValue: test => test.unique_kills },
];

function formatDuration(milliseconds) {
  if (milliseconds >= 999.5) return `${(milliseconds / 1000).toFixed(1)} s`;
  return milliseconds < 0.1 ? "<0.1 ms" : `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}

const formatTotalDuration = tests => formatDuration(tests.reduce((sum, test) => sum + test.duration_ms, 0));

function renderTestCell(test) {
  return [
    renderTestName(test.name),
    testLabels.filter(label => label.matchesTest(test)).map(label => [" ", createElement("span", { class: `label ${label.rating}` }, label.name)]),
  ];
}

function renderLabelCard({ key, heading, rating, matchesTest, describeTests }) {
  const tests = data.matrix.rows.filter(matchesTest);
  return createElement("section", { class: "card", id: key },
    createElement("h2", {}, heading),
    createElement("p", { class: `metric ${tests.length > 0 ? rating : ""}` }, formatNumber(tests.length), createElement("small", {}, ` of ${formatCount(data.matrix.rows.length, "test")}`)),
    tests.length > 0 && renderMuted(describeTests(tests)));
}

class TestsView {
  title = "Tests";
  tableSection = createElement("section", { class: "card", id: "tests" });
  elements = [
    data.caveat !== "" && createElement("p", { class: "card notice medium" }, renderSentence(data.caveat)),
    createElement("div", { class: "headline" }, testLabels.map(renderLabelCard)),
    this.tableSection,
  ];

  applyState() {
    const selected = testLabels.find(label => label.key === state.label);
    setChildren(this.tableSection,
      createElement("div", { class: "bar" }, createElement("h2", {}, "Tests"), renderTabs([
        ["All", linkToChange({ label: undefined }), !selected],
        ...testLabels.map(label => [label.heading, linkToChange({ label: label.key }), label === selected]),
      ])),
      renderTable({ columns: testColumns, rows: data.matrix.rows.filter(test => selected?.matchesTest(test) ?? true), defaultSort: "-unique", noun: "test" }));
  }
}

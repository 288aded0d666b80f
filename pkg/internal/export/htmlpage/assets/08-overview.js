// The overview: the headline, then the functions and the files that match the filters.

const statsColumns = [
  { key: "score", title: "Score", isAscending: true, getValue: row => row.score.percent, renderCell: row => [renderMeter(row.score), renderRated(row.score)] },
  { key: "covered", title: "Covered", isAscending: true, getValue: row => row.coverage.percent, renderCell: row => row.coverage.text },
  ...["Survived", "NoCoverage", "Killed", "Timeout"].map(status => ({
    key: status.toLowerCase(), title: capitalizeText(getCategoryName(status)), isSecondary: !undetectedStatuses.includes(status), getValue: row => row.counts[status],
  })),
  { key: "mutants", title: "Mutants", isSecondary: true, getValue: row => row.total },
  { key: "matching", title: "Matching", hint: "Mutants that match the filters", getValue: row => row.matchCount },
];

const fileColumn = {
  key: "path", title: "File", isAscending: true, getValue: row => row.item.path,
  renderCell: row => createLink(linkToFile(row.item), renderPath(row.item.path)),
};
const packageColumn = {
  ...fileColumn, title: "Package",
  renderCell: row => createLink(linkToChange({ table: undefined, package: row.item.path }), renderPath(row.item.name)),
};

// The count survives a visit to a file, so that Back returns to the same list.
let listedFunctionCount = 6;

class Overview {
  filterBar = new FilterBar(mutants);
  alert = createElement("p", { class: "card notice low", role: "alert" });
  functionSection = createElement("section", { class: "card", id: "functions" });
  tableSection = createElement("section", { class: "card", id: "files" });
  title = data.score.text;
  elements = [
    this.alert,
    data.caveat !== "" && createElement("p", { class: "card notice medium", id: "caveat" }, renderSentence(data.caveat)),
    createElement("div", { class: "headline" }, renderScoreCard(), renderStatusCard(), renderTrendCard()),
    data.notes.length > 0 && createElement("ul", { class: "card notice", id: "notes" }, data.notes.map(note => createElement("li", {}, renderSentence(note)))),
    mutants.length > 0 ? [this.filterBar.element, this.functionSection, this.tableSection] : createElement("p", { class: "card notice" }, "This report has no mutants."),
  ];

  applyState() {
    // A valid mutant or file parameter selects the source view.
    const invalidKey = ["mutant", "file"].find(key => key in state);
    this.alert.hidden = !invalidKey;
    this.alert.textContent = invalidKey ? `This report has no ${invalidKey} ${state[invalidKey]}.` : "";
    this.filterBar.updateControls();
    this.renderFunctions();
    this.renderFiles();
  }

  renderFunctions() {
    const rows = functions
      .map(f => ({ ...f, matches: f.mutants.filter(matchesFilters) }))
      .filter(row => row.matches.length > 0)
      .map(row => ({ ...row, rank: row.matches.find(isFinding)?.rank ?? data.groups.length, total: row.mutants.filter(matchesOperator).length }))
      .sort((a, b) => (hasDefaultFilters() ? 0 : b.matches.length - a.matches.length) || a.rank - b.rank);
    const showMore = () => {
      listedFunctionCount *= 4;
      keepFocus(() => this.renderFunctions());
    };
    setChildren(this.functionSection,
      createElement("div", { class: "bar" }, createElement("h2", {}, "Functions"),
        rows.length > listedFunctionCount && [
          renderMuted(`${formatNumber(listedFunctionCount)} of ${formatNumber(rows.length)}`),
          createElement("button", { class: "trailing", "data-key": "more-functions", onclick: showMore }, "Show more"),
        ]),
      rows.length > 0
        ? createElement("ul", { class: "functions" }, rows.slice(0, listedFunctionCount).map(renderFunction))
        : createElement("p", { class: "empty" }, hasDefaultFilters() ? "No undetected mutant needs a test." : "No function matches the filters."));
  }

  renderFiles() {
    const listsPackages = state.table === "packages";
    const pkg = !listsPackages && data.packages.find(pkg => pkg.path === state.package);
    const items = listsPackages ? data.packages : pkg ? pkg.files : [...filesByPath.values()];
    const rows = items.map(item => ({ item, ...computeStats(item.mutants.filter(matchesOperator)), matchCount: item.mutants.filter(matchesFilters).length }));
    const matchingRows = rows.filter(row => row.matchCount > 0);
    // A project with no undetected mutant still lists its files.
    const listsUnmatched = state.unmatched === "show" || (matchingRows.length === 0 && hasDefaultFilters());
    const unmatchedCount = rows.length - matchingRows.length;
    const noun = listsPackages ? "package" : "file";
    setChildren(this.tableSection,
      createElement("div", { class: "bar" },
        createElement("h2", {}, listsPackages ? "Packages" : pkg ? `Files in ${pkg.name}` : "Files"),
        state.operator ? renderMuted(`${state.operator} mutants only`) : undefined,
        data.packages.length > 1 && renderTabs([
          ["All files", linkToChange({ table: undefined, package: undefined }), !listsPackages && !pkg],
          ["Packages", linkToChange({ table: "packages", package: undefined }), listsPackages],
        ])),
      renderTable({ columns: [listsPackages ? packageColumn : fileColumn, ...statsColumns], rows: listsUnmatched ? rows : matchingRows, defaultSort: "-matching", noun }),
      unmatchedCount > 0 && (state.unmatched === "show" || !listsUnmatched) && createElement("p", { class: "footer unmatched" },
        createElement("a", { href: linkToChange({ unmatched: listsUnmatched ? undefined : "show" }), "data-key": "unmatched" },
          `${listsUnmatched ? "Hide" : "Show"} ${formatCount(unmatchedCount, noun)} with no matching mutant`)));
  }
}

function renderFunction({ name, file, matches, total }) {
  const maxGroups = 3;
  const groups = [...Map.groupBy(matches, m => m.group ?? m).values()];
  return createElement("li", {},
    createElement("h3", {}, createLink(linkToMutant(matches[0]), name),
      createElement("span", {}, `${formatNumber(matches.length)} of ${formatNumber(total)} ${describeMatches(matches)}`)),
    createElement("p", { class: "muted" }, renderPath(file.path)),
    createElement("ul", {}, groups.slice(0, maxGroups).map(group => createElement("li", {},
      createElement("a", { href: linkToMutant(group[0]), title: getCategoryName(group[0].category) }, renderBadge(group[0].category, ""), `line ${group[0].line}`),
      createElement("span", {}, group.length > 1 && renderMuted(`×${group.length} `), renderResultSummary(group[0]))))),
    groups.length > maxGroups && createElement("p", { class: "muted" }, `and ${formatNumber(groups.slice(maxGroups).flat().length)} more`));
}

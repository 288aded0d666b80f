// The search box. It finds every function and file that has a mutant, regardless of the filters.

const maxSearchResults = 50;

// findDeclarationLine returns the line that declares f, or that of its first mutant if the declaration is not found.
function findDeclarationLine(f) {
  const { line } = f.mutants[0];
  const lines = f.file.source.split("\n", line);
  const index = lines.findLastIndex(text => /^(func|var|const|type)\b/.test(text));
  return lines[index]?.includes(f.name.split(".").at(-1)) ? index + 1 : line;
}

// searchReport returns the entries whose name or path contains every word of query, best match first.
function searchReport(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const rankEntry = entry => {
    const name = entry.name.toLowerCase();
    if (!words.every(word => name.includes(word) || (entry.file ?? entry).path.toLowerCase().includes(word))) return 0;
    if (words.some(word => name === word || name.endsWith(`.${word}`))) return 5;
    if (words.some(word => name.startsWith(word))) return 4;
    if (words.some(word => name.includes(word))) return 3;
    return entry.file ? 1 : 2;
  };
  return [...filesByPath.values(), ...functions.filter(f => f.mutants[0].subject)]
    .map(entry => ({ entry, rank: rankEntry(entry) }))
    .filter(({ rank }) => rank > 0)
    .sort((a, b) => b.rank - a.rank)
    .map(({ entry }) => entry);
}

class SearchBox {
  input = getElement("search");
  list = getElement("search-results");
  results = [];
  activeIndex = 0;

  constructor() {
    this.input.oninput = this.input.onfocus = () => this.renderResults();
    this.input.onblur = () => this.setOpen(false);
    this.input.onkeydown = event => this.handleKey(event);
    // The input keeps the focus during a click on a result; otherwise the list would close before the click.
    this.list.onmousedown = event => event.preventDefault();
  }

  setOpen(isOpen) {
    this.list.hidden = !isOpen;
    this.input.ariaExpanded = isOpen;
  }

  renderResults() {
    const entries = this.input.value.trim() === "" ? undefined : searchReport(this.input.value);
    this.results = entries?.slice(0, maxSearchResults) ?? [];
    this.setOpen(entries !== undefined);
    setChildren(this.list,
      this.results.map((entry, index) => this.renderOption(entry, index)),
      entries?.length === 0 && createElement("p", {}, "No function or file with mutants matches."),
      entries?.length > maxSearchResults && createElement("p", {}, `${formatNumber(entries.length - maxSearchResults)} more; type more of the name.`));
    this.activateOption(0);
  }

  renderOption(entry, index) {
    const findingCount = entry.mutants.filter(isFinding).length;
    return createElement("div", { role: "option", id: `search-result-${index}`, onclick: () => this.openEntry(entry) },
      createElement("b", {}, entry.name),
      createElement("span", { class: findingCount > 0 ? "rated low" : "muted" }, `${formatNumber(findingCount)} of ${formatNumber(entry.mutants.length)} undetected`),
      renderMuted(entry.file?.path ?? entry.pkg.name));
  }

  activateOption(index) {
    this.activeIndex = index;
    const options = [...this.list.querySelectorAll("[role=option]")];
    for (const option of options) option.ariaSelected = option === options[index];
    this.input.setAttribute("aria-activedescendant", options[index]?.id ?? "");
    options[index]?.scrollIntoView({ block: "nearest" });
  }

  handleKey(event) {
    const count = this.results.length;
    if (count === 0 || event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") this.openEntry(this.results[this.activeIndex]);
    else this.activateOption((this.activeIndex + (event.key === "ArrowDown" ? 1 : count - 1)) % count);
  }

  openEntry(entry) {
    this.input.value = "";
    this.input.blur();
    navigateTo(entry.file ? linkToFile(entry.file, findDeclarationLine(entry)) : linkToFile(entry));
  }
}

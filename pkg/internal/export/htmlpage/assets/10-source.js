// One file's source with its mutants inline.

// Lines are rendered in blocks. After the first few, a block is plain text until it nears the viewport,
// so a large file opens quickly and the browser's text search still finds every line.
const linesPerBlock = 100;
const eagerBlockCount = 8;
// Above this file count, the sidebar lists only the current package.
const maxSidebarFiles = 150;

const getBlockIndex = line => Math.floor((line - 1) / linesPerBlock);

class SourceView {
  blocks = [];
  renderedBlocks = new Set();
  // expandedLines list all their mutants, regardless of the filters.
  expandedLines = new Set();
  openMutant;
  // currentMutant is the last one opened. It keeps its card when closed, and stepping continues from it.
  currentMutant;
  // targetLine is the "line" parameter.
  targetLine;
  appliedFilters;

  constructor(file) {
    this.file = file;
    this.title = file.path;
    file.lines ??= tokenizeGo(file.source.replace(/\r?\n$/, ""));
    this.mutantsByLine = Map.groupBy(file.mutants, m => m.line);
    this.observer = new IntersectionObserver(entries => {
      for (const entry of entries) if (entry.isIntersecting) this.renderBlock(this.blocks.indexOf(entry.target));
    }, { rootMargin: "1500px" });
    for (let first = 0; first < file.lines.length; first += linesPerBlock) {
      this.blocks.push(createElement("pre", {}, file.lines.slice(first, first + linesPerBlock).map(tokens => `${joinTokens(tokens)}\n`).join("")));
      this.observer.observe(this.blocks.at(-1));
    }

    this.filterBar = new FilterBar(file.mutants);
    this.sidebar = createElement("nav", { class: "card sidebar", "aria-label": "Files" });
    this.heading = createElement("div", { class: "bar" });
    this.source = createElement("div", { class: "source" }, this.blocks);
    this.elements = [
      this.filterBar.element,
      createElement("div", { class: "split" }, this.sidebar, createElement("section", { class: "card" }, this.heading, this.source)),
    ];
  }

  // applyState scrolls to the mutant or line in the URL, unless only the filters changed.
  applyState({ scroll = true } = {}) {
    const m = mutantsByID.get(state.mutant);
    const line = /^\d{1,9}$/.test(state.line) ? Number(state.line) : undefined;
    const filters = linkToView({});
    const filtersChanged = filters !== this.appliedFilters;
    const targetChanged = m !== this.openMutant || line !== this.targetLine;
    const staleBlocks = new Set(this.listTargetBlocks());
    if (targetChanged) this.currentMutant = m ?? (line ? undefined : this.currentMutant);
    Object.assign(this, { openMutant: m, targetLine: line, appliedFilters: filters });
    for (const block of this.listTargetBlocks()) staleBlocks.add(block);
    if (filtersChanged) {
      for (const block of [...this.renderedBlocks, ...Array(eagerBlockCount).keys()]) staleBlocks.add(block);
      this.renderHeading();
      this.renderSidebar();
    }
    this.filterBar.updateControls();
    for (const block of staleBlocks) this.renderBlock(block);
    if (scroll && (targetChanged || !filtersChanged)) this.scrollToTarget();
  }

  // The adjacent blocks are included, because rendering them later would move the target in the viewport.
  listTargetBlocks() {
    const location = this.currentMutant?.location;
    const [firstLine, lastLine] = location ? [location.start.line, location.end.line] : [this.targetLine, this.targetLine];
    const blocks = [];
    for (let block = getBlockIndex(firstLine) - 1; block <= Math.min(getBlockIndex(lastLine) + 1, this.blocks.length); block++) blocks.push(block);
    return blocks;
  }

  scrollToTarget() {
    const card = this.openMutant && this.findCard(this.openMutant);
    if (!card) return this.source.querySelector(".line.target")?.scrollIntoView({ block: "start" });
    card.scrollIntoView({ block: card.offsetHeight < innerHeight * 0.6 ? "center" : "start" });
    card.firstChild.focus({ preventScroll: true, focusVisible: false });
  }

  // getStepIndex returns the position in mutants that stepping starts from. A fraction lies between two mutants.
  getStepIndex() {
    const { mutants } = this.file;
    return this.currentMutant?.index ?? (mutants.find(m => m.line >= (this.targetLine ?? 0))?.index ?? mutants.at(-1).index + 1) - 0.5;
  }

  // toggleCard keeps the card at the same position in the viewport.
  toggleCard(m) {
    const getTop = () => this.findCard(m).getBoundingClientRect().top;
    const top = getTop();
    writeState(m === this.openMutant ? linkToFile(this.file) : linkToMutant(m), { replace: true });
    keepFocus(() => this.applyState({ scroll: false }));
    scrollBy(0, getTop() - top);
    renderStepper();
  }

  findCard(m) {
    return this.source.querySelector(`[data-id="${CSS.escape(m.id)}"]`);
  }

  renderHeading() {
    const { score, coverage, total } = computeStats(this.file.mutants.filter(matchesOperator));
    setChildren(this.heading, createElement("h2", {}, renderPath(this.file.path)),
      createElement("span", { class: "trailing" }, "score ", renderRated(score),
        renderMuted(` · ${coverage.text} covered · ${formatCount(total, state.operator ? `${state.operator} mutant` : "mutant")}`)));
  }

  renderSidebar() {
    const renderFileLink = file => {
      const matches = file.mutants.filter(matchesFilters);
      return createElement("a", { href: linkToFile(file), "aria-current": file === this.file && "page", title: `${matches.length} ${describeMatches(matches)}` },
        file.name, matches.length > 0 && renderMuted(formatNumber(matches.length)));
    };
    const packages = filesByPath.size > maxSidebarFiles ? [this.file.pkg] : data.packages;
    setChildren(this.sidebar, packages.map(pkg => [createElement("h3", {}, pkg.name), pkg.files.map(renderFileLink)]));
    this.sidebar.scrollTo(0, this.sidebar.querySelector("[aria-current]").offsetTop - this.sidebar.clientHeight / 2);
  }

  renderBlock(index) {
    const previous = this.blocks[index];
    if (!previous) return;
    const first = index * linesPerBlock;
    this.blocks[index] = createElement("div", {}, this.file.lines.slice(first, first + linesPerBlock).map((tokens, i) => this.renderLine(first + i + 1, tokens)));
    this.observer.unobserve(previous);
    previous.replaceWith(this.blocks[index]);
    this.renderedBlocks.add(index);
  }

  renderLine(line, tokens) {
    const lineMutants = this.mutantsByLine.get(line) ?? [];
    const isExpanded = this.expandedLines.has(line);
    // A finding group has one card, that of its first matching mutant.
    const representsGroup = m => matchesFilters(m) && (m.group?.find(matchesFilters) ?? m) === m;
    const [category] = listCategories(countBy(lineMutants.filter(matchesFilters), "category"));
    return [
      createElement("div", { class: `line ${category ?? ""}${line === this.targetLine ? " target" : ""}`, "data-line": line },
        createElement("span", { class: "number" }, line),
        createElement("code", { class: this.openMutant?.category }, renderTokens(tokens, this.openMutant && getMarkedRange(line, tokens, this.openMutant.location))),
        lineMutants.length > 0 && this.renderLineCounts(line, lineMutants, isExpanded)),
      lineMutants.filter(m => isExpanded || m === this.currentMutant || representsGroup(m)).map(m => renderMutantCard(m, {
        isOpen: m === this.openMutant,
        groupedCount: m.group && representsGroup(m) ? m.group.filter(matchesFilters).length - 1 : 0,
        onToggle: () => this.toggleCard(m),
      })),
    ];
  }

  renderLineCounts(line, lineMutants, isExpanded) {
    const counts = countBy(lineMutants, "category");
    const title = listCategories(counts).map(category => `${counts.get(category)} ${categories[category].predicate}`).join(", ");
    const toggleLine = () => {
      this.expandedLines[isExpanded ? "delete" : "add"](line);
      keepFocus(() => this.renderBlock(getBlockIndex(line)));
    };
    return createElement("button", { onclick: toggleLine, title, "aria-label": `Line ${line}: ${title}`, "aria-expanded": String(isExpanded), "data-key": `line:${line}` },
      listCategories(counts).map(category => renderBadge(category, counts.get(category))));
  }
}

// Routing, stepping, keyboard shortcuts and the theme.

const main = document.querySelector("main");
const searchBox = new SearchBox();
// A view has a title, its elements, and applyState(), which updates them from the URL.
let view;

function selectView() {
  const file = mutantsByID.get(state.mutant)?.file ?? filesByPath.get(state.file);
  if (file) return view?.file === file ? view : new SourceView(file);
  const View = state.view === "tests" && data.matrix ? TestsView : Overview;
  return view instanceof View ? view : new View();
}

function renderPage() {
  keepFocus(() => {
    const nextView = selectView();
    if (nextView !== view) {
      view?.observer?.disconnect();
      view = nextView;
      setChildren(main, view.elements);
      scrollTo(0, 0);
    }
    setChildren(getElement("views"), renderTabs([
      ["Overview", linkToView({}), view instanceof Overview],
      ...data.matrix ? [["Tests", linkToView({ view: "tests" }), view instanceof TestsView]] : [],
    ]));
    view.applyState();
  });
  document.title = `${view.title} · ${data.project} · mutation report`;
  renderStepper();
}

// listStepTargets returns the undetected mutants that match the filters or, if there are none, all that match.
function listStepTargets() {
  const matches = mutants.filter(matchesFilters);
  return matches.some(isFinding) ? matches.filter(isFinding) : matches;
}

function renderStepper() {
  const targets = listStepTargets();
  const index = targets.indexOf(view.currentMutant);
  getElement("position").textContent = `${index < 0 ? "" : `${formatNumber(index + 1)} of `}${formatNumber(targets.length)} ${describeMatches(targets)}`;
  getElement("next").disabled = getElement("previous").disabled = targets.length === 0;
}

// stepToMutant opens the nearest of targets in direction (1 or -1), and wraps around at both ends.
function stepToMutant(direction, targets) {
  const index = view.getStepIndex?.() ?? -1;
  const m = direction > 0 ? targets.find(m => m.index > index) ?? targets[0] : targets.findLast(m => m.index < index) ?? targets.at(-1);
  // Consecutive steps share one history entry, so Back returns to where the stepping began.
  if (m) navigateTo(linkToMutant(m), { replace: view.currentMutant !== undefined });
}

// localStorage throws in a sandboxed frame, where some CI systems display their artifacts.
function accessStorage(operation) {
  try {
    return operation(localStorage);
  } catch {
    return undefined;
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  getElement("theme").textContent = theme === "dark" ? "Light" : "Dark";
}

function toggleTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  setTheme(theme);
  accessStorage(storage => storage.setItem("thresh-theme", theme));
}

const shortcuts = new Map(Object.entries({
  "/": () => {
    searchBox.input.focus();
    searchBox.input.select();
  },
  n: () => stepToMutant(1, listStepTargets()),
  p: () => stepToMutant(-1, listStepTargets()),
  j: () => stepToMutant(1, mutants.filter(matchesFilters)),
  k: () => stepToMutant(-1, mutants.filter(matchesFilters)),
  c: () => main.querySelector(".command button")?.click(),
  o: () => navigateTo(linkToView({})),
  t: toggleTheme,
  "?": () => getElement("shortcuts").togglePopover(),
}));

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches?.("select, input[type=search]")) {
    if (event.key === "Escape") event.target.blur();
  } else if (event.key === "Escape") {
    if (view.openMutant && !getElement("shortcuts").matches(":popover-open")) view.toggleCard(view.openMutant);
  } else if (shortcuts.has(event.key)) {
    event.preventDefault();
    shortcuts.get(event.key)();
  }
});

// Links go through navigateTo, so that they also work in a srcdoc frame. A modified click opens a tab as usual.
addEventListener("click", event => {
  const link = event.target.closest?.("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  navigateTo(link.getAttribute("href"));
});

function loadURL() {
  readState();
  renderPage();
}

addEventListener("popstate", loadURL);
getElement("project").textContent = data.project;
getElement("next").onclick = shortcuts.get("n");
getElement("previous").onclick = shortcuts.get("p");
getElement("theme").onclick = toggleTheme;

setTheme(accessStorage(storage => storage.getItem("thresh-theme")) ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
loadURL();

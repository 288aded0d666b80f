// The view and its filters. They are stored only in the URL fragment, so reload, Back and a shared link restore them.

const filterKeys = ["status", "operator"];
const defaultCategories = [...undetectedStatuses, "RuntimeError"];

// state maps each parameter of the fragment to its value.
let state = {};
let selectedCategories = new Set();

function readState() {
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  selectedCategories = new Set(state.status?.split(",") ?? defaultCategories);
}

// formatFragment omits the parameters whose value is undefined.
function formatFragment(parameters) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined));
  return `#${query}`.replaceAll("%2F", "/").replaceAll("%2C", ",");
}

// linkToView keeps only the filters; linkToChange keeps every other parameter.
const linkToView = parameters => formatFragment({ ...parameters, ...Object.fromEntries(filterKeys.map(key => [key, state[key]])) });
const linkToChange = parameters => formatFragment({ ...state, ...parameters });
const linkToMutant = m => linkToView({ mutant: m.id });
const linkToFile = (file, line) => linkToView({ file: file.path, line });

// The URL is absolute because, in a srcdoc frame, a relative one resolves against the parent document.
function writeState(fragment, { replace = false } = {}) {
  const url = location.href.split("#")[0] + fragment;
  if (url !== location.href) history[replace ? "replaceState" : "pushState"](null, "", url);
  readState();
}

function navigateTo(fragment, options) {
  writeState(fragment, options);
  renderPage();
}

const hasDefaultFilters = () => filterKeys.every(key => state[key] === undefined);
const matchesOperator = m => !state.operator || m.mutatorName === state.operator;
const matchesFilters = m => selectedCategories.has(m.category) && matchesOperator(m);

// describeMatches returns the predicate for a count of matching mutants, such as "undetected" or "killed".
function describeMatches(matches) {
  if (matches.every(isFinding) && undetectedStatuses.every(status => selectedCategories.has(status))) return "undetected";
  const isUniform = matches.length > 0 && matches.every(m => m.category === matches[0].category);
  return (isUniform && categories[matches[0].category]?.predicate) || "matching";
}

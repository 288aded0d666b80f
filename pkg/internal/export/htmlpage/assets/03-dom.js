// Element builders. Report text enters the document only as text nodes.

const getElement = id => document.getElementById(id);
const formatNumber = new Intl.NumberFormat("en").format;
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalizeText = text => text[0].toUpperCase() + text.slice(1);
const isPresent = value => value !== false && value !== undefined;

// setChildren flattens children, and omits those that are false or undefined.
function setChildren(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (isPresent(child)) fragment.append(child);
  element.replaceChildren(fragment);
}

// initElement sets attributes, "on..." listeners and children. It omits those that are false or undefined.
function initElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (isPresent(child)) element.append(child);
  return element;
}

const createElement = (tag, attributes = {}, ...children) => initElement(document.createElement(tag), attributes, children);
const createSVG = (tag, attributes, ...children) => initElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const createLink = (href, ...children) => createElement("a", { href }, children);
const renderMuted = (...children) => createElement("span", { class: "muted" }, children);
const renderRated = ({ rating, text }) => createElement("span", { class: `rated ${rating}` }, text);

// keepFocus runs render, then focuses the element that has the data-key of the one that was focused.
function keepFocus(render) {
  const key = document.activeElement?.dataset.key;
  render();
  if (key) document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

// A code span is delimited by 2 or more backticks, or by single backticks, in which case it may contain Go strings with backticks.
const codeSpanPattern = /(`{2,})(?!`)(.+?)\1(?!`)|`("(?:[^"\\]|\\.)*"|(?:[^`]|`[^`]*`)+?)`(?![\w`])|`([^`]+)`/gs;

// renderSentence styles the code spans in text such as "`cents` was 100, never 5000".
function renderSentence(text) {
  const nodes = [];
  let offset = 0;
  for (const match of text.matchAll(codeSpanPattern)) {
    const code = match[2]?.trim() ?? match[3] ?? match[4];
    nodes.push(text.slice(offset, match.index), createElement("code", { class: "inline" }, renderTokens(tokenizeGo(code.replaceAll("\n", " "))[0])));
    offset = match.index + match[0].length;
  }
  return [nodes, text.slice(offset)];
}

// renderPath mutes the directory, and allows a line break after each slash.
function renderPath(path) {
  const directories = path.split("/");
  const name = directories.pop();
  return [renderMuted(directories.map(directory => [`${directory}/`, createElement("wbr")])), name];
}

// renderTestName mutes the location in "TestParse (pkg/parse_test.go)". go test replaces spaces in a test's name.
function renderTestName(text) {
  const [name] = text.split(" ");
  return createElement("span", { class: "test" }, createElement("code", {}, name), renderMuted(text.slice(name.length)));
}

function renderBadge(category, text = getCategoryName(category)) {
  return createElement("span", { class: `status ${category}` }, createElement("i", { "aria-hidden": true }, categories[category]?.symbol), text);
}

function renderMeter(score, floor) {
  return createElement("span", { class: `meter ${score.rating}`, "aria-hidden": true },
    createElement("i", { style: `width:${score.percent ?? 0}%` }),
    floor && createElement("b", { style: `left:${floor.percent}%` }));
}

// renderTabs takes [label, href, isCurrent] for each tab.
function renderTabs(tabs) {
  return createElement("span", { class: "tabs" }, tabs.map(([label, href, isCurrent]) =>
    createElement("a", { href, "aria-current": isCurrent && "true", "data-key": `tab:${label}` }, label)));
}

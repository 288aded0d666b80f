// A mutant's card: a one-line summary that expands to its diff, cause, tests and recheck command.

// describeFailure returns the phrase that precedes the tests in m.killedBy.
function describeFailure(m) {
  if (m.status === "Timeout") return m.statusReason === data.memoryCapReason ? "hit the memory cap in" : "timed out in";
  return m.status === "Killed" ? "killed by" : "failed in";
}

function renderCause(m) {
  const { label, reason } = getCauseText(m);
  return [createElement("b", {}, `${label}:`), " ", renderSentence(m.statusReason || reason)];
}

function renderResultSummary(m) {
  if (m.category === "Accepted") return renderSentence(m.accepted);
  if (isUndetected(m)) return renderCause(m);
  const [firstTest, ...otherTests] = getTestNames(m.killedBy);
  if (firstTest) return `${describeFailure(m)} ${firstTest}${otherTests.length > 0 ? ` and ${formatNumber(otherTests.length)} more` : ""}`;
  return m.status !== "Killed" && m.statusReason ? renderSentence(m.statusReason) : categories[m.status]?.meaning;
}

function renderMutantCard(m, { isOpen, groupedCount, onToggle }) {
  const handleClick = event => {
    event.preventDefault();
    onToggle();
  };
  return createElement("details", { class: `mutant ${m.category}`, open: isOpen, "data-id": m.id },
    createElement("summary", { onclick: handleClick, "data-key": `mutant:${m.id}` },
      renderBadge(m.category),
      createElement("code", {}, m.description || m.mutatorName),
      createElement("span", { class: "result" }, !isOpen && renderResultSummary(m)),
      groupedCount > 0 && renderMuted(`+${formatNumber(groupedCount)} similar`)),
    isOpen && [renderMutantDiff(m), renderMutantFields(m)]);
}

function renderMutantDiff(m) {
  const maxLines = 12;
  const { start, end } = m.location;
  const originalLines = m.file.lines.slice(start.line - 1, end.line);
  const head = joinTokens(originalLines[0] ?? []).slice(0, start.column - 1) + m.replacement;
  const mutatedText = head + joinTokens(originalLines.at(-1) ?? []).slice(end.column - 1);
  const headLines = head.split("\n");
  const replacementLocation = { start, end: { line: start.line + headLines.length - 1, column: headLines.at(-1).length + 1 } };

  const renderSide = (className, sign, lines, location) => {
    const renderLine = content => createElement("pre", { class: className }, createElement("b", {}, sign), content);
    return [
      lines.slice(0, maxLines).map((tokens, i) => renderLine(renderTokens(tokens, getMarkedRange(start.line + i, tokens, location)))),
      lines.length > maxLines && renderLine(renderMuted(`… ${formatCount(lines.length - maxLines, "more line")}`)),
    ];
  };
  return createElement("div", { class: "diff" },
    renderSide("removed", "-", originalLines, m.location),
    mutatedText.trim() !== "" && renderSide("added", "+", tokenizeGo(mutatedText), replacementLocation));
}

function renderMutantFields(m) {
  const renderField = (label, value) => Boolean(value) && [createElement("dt", {}, label), createElement("dd", {}, value)];
  const [testToExtend] = getTestNames(m.extend);
  return createElement("dl", {},
    renderField("Accepted", m.category === "Accepted" && [renderSentence(m.accepted), renderMuted(` (status: ${getCategoryName(m.status)})`)]),
    isUndetected(m) && renderField("Why", renderCause(m)),
    isFinding(m) && renderField("To kill it", m.ruledOut ? data.ruledOutAdvice : [testToExtend ? ["extend ", renderTestName(testToExtend)] : "write a test", " ", getCauseText(m).goal]),
    renderField(capitalizeText(describeFailure(m)), renderTestList(getTestNames(m.killedBy))),
    // A test's output is verbatim: a backtick in it is not markup.
    m.status === "Killed" && renderField("Failure", m.statusReason && createElement("pre", {}, m.statusReason)),
    m.status !== "Killed" && !isUndetected(m) && renderField("Why", createElement("p", { class: "multiline" }, renderSentence(m.statusReason || (categories[m.status]?.meaning ?? "")))),
    renderField("Covered by", renderTestList(getTestNames(m.coveredBy))),
    renderField("Same cause", renderGroupLinks(m)),
    renderField("Mutant", [createLink(linkToMutant(m), m.id), " ", renderMuted(m.mutatorName, m.subject && ` in ${m.subject}`)]),
    // The id is substituted without quoting, so one with shell metacharacters gets no command.
    renderField("Recheck", /^\w+$/.test(m.id) && renderCommand(data.recheckCommand.replace(data.idPlaceholder, m.id))));
}

// renderCollapsedList shows the first initialCount items, and a button that shows all of them.
function renderCollapsedList(className, items, initialCount, noun) {
  if (items.length === 0) return undefined;
  const list = createElement("ul", { class: className });
  const button = createElement("button", { class: "expand", onclick: () => setExpanded(button.ariaExpanded !== "true") });
  const setExpanded = isExpanded => {
    const visibleItems = isExpanded ? items : items.slice(0, initialCount);
    setChildren(list, visibleItems.map(item => createElement("li", {}, item)));
    button.ariaExpanded = isExpanded;
    button.textContent = `${formatNumber(visibleItems.length)} of ${formatCount(items.length, noun)}`;
  };
  setExpanded(false);
  return [list, items.length > initialCount && button];
}

function renderTestList(names) {
  return renderCollapsedList("tests", names.map(renderTestName), 5, "test");
}

function renderGroupLinks(m) {
  const links = (m.group ?? []).filter(other => other !== m).map(other =>
    createElement("a", { href: linkToMutant(other), title: other.description }, `${other.line}:${other.location.start.column}`));
  return renderCollapsedList("locations", links, 20, "mutant");
}

function renderCommand(command) {
  const code = createElement("code", {}, command);
  // navigator.clipboard is unavailable in a sandboxed frame and over plain HTTP; execCommand works in both.
  const copyCommand = ({ target }) => {
    getSelection().selectAllChildren(code);
    target.textContent = document.execCommand("copy") ? "Copied ✓" : "Selected: copy it with the keyboard";
  };
  return createElement("div", { class: "command" }, code, createElement("button", { onclick: copyCommand, "aria-live": "polite" }, "Copy"));
}

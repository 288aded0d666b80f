// The three cards at the top of the overview: score, statuses and trend.

function renderScoreCard() {
  const { score, floor } = data;
  return createElement("section", { class: "card", id: "score" },
    createElement("h2", {}, "Mutation score"),
    createElement("p", { class: `metric ${score.rating}` }, score.text),
    renderMeter(score, floor),
    floor ? renderRated(floor) : !data.caveat && renderMuted("No floor is set."),
    renderMuted(`${data.counts}.`));
}

function renderStatusCard() {
  const counts = countBy(mutants, "status");
  const acceptedCounts = countBy(mutants.filter(m => m.category === "Accepted"), "status");
  const statuses = listCategories(counts);
  return createElement("section", { class: "card", id: "statuses" },
    createElement("h2", {}, `${formatCount(mutants.length, "mutant")} in ${formatCount(filesByPath.size, "file")}`),
    createElement("div", { class: "stack", "aria-hidden": true }, statuses.map(status => createElement("i", { class: status, style: `flex:${counts.get(status)}` }))),
    createElement("ul", { class: "legend" }, statuses.map(status => createElement("li", {},
      renderBadge(status),
      renderMuted(categories[status].meaning, acceptedCounts.has(status) && ` (${formatNumber(acceptedCounts.get(status))} accepted)`),
      createElement("b", {}, formatNumber(counts.get(status)))))));
}

function renderTrendCard() {
  const runs = data.history;
  return createElement("section", { class: "card", id: "trend" },
    createElement("h2", {}, `Trend · ${formatCount(runs.length, "complete run")}`),
    runs.length > 0 && renderTrendChart(runs),
    runs.length < 2 && renderMuted(renderSentence("Each complete run adds a point. In CI, cache `.thresh/` between runs.")));
}

function renderTrendChart(runs) {
  const [left, right, top, bottom] = [36, 352, 8, 112];
  const [first, last] = [runs[0], runs.at(-1)];
  const percents = runs.map(run => run.percent).concat(data.floor?.percent ?? []);
  const axisMin = Math.max(0, Math.floor((Math.min(...percents) - 1) / 10) * 10);
  const axisMax = Math.min(100, Math.ceil((Math.max(...percents) + 1) / 10) * 10);
  const getX = index => runs.length === 1 ? right : left + (right - left) * index / (runs.length - 1);
  const getY = percent => bottom - (bottom - top) * (percent - axisMin) / (axisMax - axisMin);
  const renderGridLine = (percent, attributes) => createSVG("line", { x1: left, x2: right, y1: getY(percent), y2: getY(percent), ...attributes });
  const renderLabel = (x, y, anchor, text) => createSVG("text", { x, y, "text-anchor": anchor }, text);
  const isSingleDay = new Date(first.time).toDateString() === new Date(last.time).toDateString();
  const formatTime = run => new Date(run.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: isSingleDay ? "short" : undefined });

  return createSVG("svg", { class: "trend", viewBox: "0 0 360 134", role: "img", "aria-label": `The score went from ${first.text} to ${last.text}.` },
    [axisMin, (axisMin + axisMax) / 2, axisMax].map(percent => [renderGridLine(percent), renderLabel(left - 6, getY(percent) + 4, "end", `${percent}%`)]),
    data.floor && [renderGridLine(data.floor.percent, { class: "floor" }), renderLabel(left + 2, getY(data.floor.percent) - 4, "start", "floor")],
    createSVG("polyline", { points: runs.map((run, i) => `${getX(i)},${getY(run.percent)}`).join(" ") }),
    runs.map((run, i) => createSVG("circle", { cx: getX(i), cy: getY(run.percent), r: run === last ? 4 : runs.length > 40 ? 1 : 2.5 },
      createSVG("title", {}, `${run.text} on ${new Date(run.time).toLocaleString()}`))),
    runs.length > 1 && renderLabel(left, 131, "start", formatTime(first)),
    renderLabel(right, 131, "end", formatTime(last)));
}

// A sortable table. The "sort" parameter is a column's key, with "-" before it for descending order.
//
// A column has a key, a title and getValue(row). Optional: renderCell(row), hint, isAscending (the order
// of the first click) and isSecondary (hidden on a narrow screen).

// More rows than this are rendered on request, which keeps a filter change fast.
const initialRowCount = 100;
const compareText = new Intl.Collator("en", { numeric: true }).compare;

function getSortOrder(columns, defaultSort) {
  const findColumn = sort => columns.find(column => column.key === sort?.replace(/^-/, ""));
  const sort = findColumn(state.sort) ? state.sort : defaultSort;
  return { column: findColumn(sort), isDescending: sort.startsWith("-") };
}

// Rows whose value is null, such as a file with no score, are last in both directions.
function sortRows(rows, { column, isDescending }) {
  return rows.toSorted((rowA, rowB) => {
    const [a, b] = [column.getValue(rowA), column.getValue(rowB)];
    if (a === null || b === null) return (a === null) - (b === null);
    return (typeof a === "string" ? compareText(a, b) : a - b) * (isDescending ? -1 : 1);
  });
}

function renderColumnHeader(column, order) {
  const isSorted = column === order.column;
  const nextSort = ((isSorted ? order.isDescending : column.isAscending) ? "" : "-") + column.key;
  return createElement("th", {
    scope: "col", title: column.hint, class: column.isSecondary && "secondary",
    "aria-sort": isSorted && (order.isDescending ? "descending" : "ascending"),
  }, createElement("button", { "data-key": `sort:${column.key}`, onclick: () => navigateTo(linkToChange({ sort: nextSort })) }, column.title));
}

function renderRow(columns, row) {
  return createElement("tr", {}, columns.map(({ getValue, renderCell, isSecondary }) =>
    createElement("td", { class: isSecondary && "secondary" }, renderCell?.(row) ?? (getValue(row) ? formatNumber(getValue(row)) : renderMuted("0")))));
}

function renderTable({ columns, rows, defaultSort, noun }) {
  if (rows.length === 0) return createElement("p", { class: "empty" }, `No ${noun} matches the filters.`);
  const order = getSortOrder(columns, defaultSort);
  const rowCount = state.rows === "all" ? rows.length : initialRowCount;
  return [
    createElement("table", {},
      createElement("thead", {}, createElement("tr", {}, columns.map(column => renderColumnHeader(column, order)))),
      createElement("tbody", {}, sortRows(rows, order).slice(0, rowCount).map(row => renderRow(columns, row)))),
    rows.length > rowCount && createElement("p", { class: "footer all-rows" }, createLink(linkToChange({ rows: "all" }), `Show all ${formatCount(rows.length, noun)}`)),
  ];
}

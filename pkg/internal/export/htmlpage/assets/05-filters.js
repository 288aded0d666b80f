// The status and operator filters. The controls are updated in place, because replacing a select resets its type-ahead.

class FilterBar {
  // scope holds the mutants that the counts refer to.
  constructor(scope) {
    this.scope = scope;
    this.checkboxes = listCategories(countBy(scope, "category")).map(category => ({
      category,
      input: createElement("input", { type: "checkbox", value: category, onchange: () => this.toggleCategory(category) }),
      count: renderMuted(),
    }));
    this.select = createElement("select", { "aria-label": "Operator", onchange: () => navigateTo(linkToChange({ operator: this.select.value || undefined })) },
      new Option("All operators", ""),
      [...countBy(scope, "mutatorName")].sort().map(([name, count]) => new Option(`${name} (${formatNumber(count)})`, name)));
    this.resetLink = createElement("a", { id: "reset" }, "Reset");
    this.element = createElement("div", { class: "filters", role: "group", "aria-label": "Filters" },
      this.checkboxes.map(({ category, input, count }) => createElement("label", { class: category }, input, renderBadge(category), count)),
      createElement("span", { class: "trailing" }, this.resetLink, this.select));
  }

  toggleCategory(toggled) {
    const selected = Object.keys(categories).filter(category => selectedCategories.has(category) !== (category === toggled));
    const isDefault = selected.join() === defaultCategories.join();
    navigateTo(linkToChange({ status: isDefault ? undefined : selected.join() }));
  }

  updateControls() {
    const counts = countBy(this.scope.filter(matchesOperator), "category");
    for (const { category, input, count } of this.checkboxes) {
      input.checked = selectedCategories.has(category);
      count.textContent = formatNumber(counts.get(category) ?? 0);
    }
    const operator = state.operator ?? "";
    if (![...this.select.options].some(option => option.value === operator)) this.select.add(new Option(`${operator} (0)`, operator));
    if (this.select.value !== operator) this.select.value = operator;
    this.resetLink.href = linkToChange({ status: undefined, operator: undefined });
    this.resetLink.hidden = hasDefaultFilters();
  }
}

// The address is the page's only state: the controls and the rows are both drawn from it.
const sections = [...document.querySelectorAll("section[data-views]")], controls = [...byID("filters").querySelectorAll("input, select")];
const isIn = (element, view) => element.dataset.views.split(" ").includes(view);

function currentAddress() {
  const address = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return sections.some((section) => isIn(section, address.view)) ? address : { view: "summary" };
}

function setControl(control, value) {
  if (control.options?.length === 0) {
    const labels = control.id === "sort" ? Object.keys(orders) : distinct(claims.flatMap(filters[control.id]));
    control.add(new Option(control.id === "sort" ? "findings" : "any", ""));
    for (const label of labels) control.add(new Option(label, label));
  }
  // An address from another report can ask for what this one lacks.
  if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
  if (control.value !== value) control.value = value;
}

function draw() {
  const address = currentAddress(), { view } = address;
  document.body.dataset.view = view;
  for (const section of sections) section.hidden = !isIn(section, view);
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = isIn(tab, view) ? "page" : null;
  if (view === "keys") for (const control of controls) setControl(control, address[control.id] ?? "");
  byID("view").replaceChildren(...(views[view]?.(address) ?? []).flat(2).filter(Boolean));
}

function go(hash, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", hash);
  draw();
}

byID("filters").addEventListener("input", () => {
  const set = controls.filter((control) => control.value).map((control) => [control.id, control.value]);
  go(`#${new URLSearchParams([["view", "keys"], ...set])}`, true);
});
document.addEventListener("click", (event) => {
  const target = event.target.closest("a");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(target.hash, target.matches(".more"));
  if (!target.matches(".more")) scrollTo(0, 0);
});
addEventListener("popstate", draw);

// Not every browser can be told in a style sheet to print what is folded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll(`details${currentAddress().view === "full" ? "" : ".printed"}:not([open])`)];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));
byID("print").addEventListener("click", () => print());

document.querySelector("nav").hidden = byID("printing").hidden = false;
draw();

// The pieces of the views. Text from a report only ever becomes a text node, or a value in the address.
const MANY = document.body.classList.contains("many");

// h("td.agent", ...) makes an element with classes. Empty children are left out.
function h(name, ...children) {
  const [tag, ...classes] = name.split("."), made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  for (const child of children.flat(2)) if (child) made.append(child);
  return made;
}

function link(text, address) {
  const made = h("a", text);
  made.href = `#${new URLSearchParams(address)}`;
  return made;
}

const agentLink = (name) => link(name, { view: "agent", name });
const machineLink = (name) => link(name, { view: "machine", name });
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const small = (...children) => children.some(Boolean) && h("small", children);
const separated = (nodes) => nodes.flatMap((node, i) => (i ? [", ", node] : [node]));
const terms = (pairs) => h("dl", pairs.filter(([, value]) => value).map(([term, value]) => [h("dt", term), h("dd", value)]));
const lines = (texts) => texts.length > 0 && h("ul", texts.map((text) => h("li", text)));

// `rest` is the address that lists the others.
function someLinks(names, linkTo, limit = 3, rest = null) {
  const more = names.length > limit && `${names.length - limit} more`;
  return [...separated(names.slice(0, limit).map(linkTo)), more && " and ", more && (rest ? link(more, rest) : more)];
}

// Every long list of a view grows together, by `rows` in the address.
function paged(items, address, draw) {
  const limit = address.view === "full" ? Infinity : Number(address.rows) || data.rows;
  if (items.length <= limit) return [draw(items)];
  const more = link(`Show more (${limit} of ${items.length} are shown)`, { ...address, rows: limit + 2 * data.rows });
  more.className = "more";
  return [draw(items.slice(0, limit)), h("p", more)];
}

const status = (state) => [h(`span.tag.${state.tone}`, state.status), " ", h("span.soft", state.meaning)];

function declaration({ entry, state }) {
  const should = { keep: "Yes", ignore: "Tolerated" }[entry.action] ?? "No";
  return [
    h("b", should), h("span", `: ${entry.action}`), entry.reason && h("div", entry.reason),
    small(entry.expires && `review by ${entry.expires} `, state.due && h(`span.flag.${state.overdue && "overdue"}`, state.due)),
  ];
}

// An outcome is the machines on which an entry stands the same way.
function outcome(same, address, places) {
  const [first] = same, { state } = first, hosts = distinct(same.map((c) => c.host.name));
  const all = { view: "keys", q: first.entry.name, agent: first.entry.agent, status: state.status, sort: "machine" };
  const shown = same.length === 1 ? first.places.lines.slice(0, places) : [];
  const hidden = first.places.lines.length - shown.length;
  return h("div.outcome", h("b", state.here), h("div",
    status(state), state.change && [" ", h("span.flag.change", state.change === state.status ? `newly ${state.change}` : state.change)],
    MANY && address.view !== "machine" && h("div", "on ", someLinks(hosts, machineLink, address.view === "full" ? Infinity : 3, all)),
    small(state.revocation), shown.map((place) => small(place)),
    shown.length > 0 && hidden > 0 && small(link("and more places", { view: "key", id: first.value.id }))));
}

function claimRow(row, address, places) {
  const [first] = row, { entry, value } = first, values = new Set(row.map((c) => c.value.id)).size;
  const name = link(entry.name, values === 1 ? { view: "key", id: value.id } : { view: "keys", q: entry.name, agent: entry.agent });
  const names = distinct(row.flatMap((c) => c.names.lines));
  const readers = distinct(row.flatMap((c) => c.readers.lines)).filter((reader) => reader !== entry.agent);
  name.className = "name";
  return h("tr",
    h("th", name, small(value.kind), small(values === 1 ? value.fingerprint && h("code", value.fingerprint) : `${values} different values`),
      names.length > 0 && small("also called ", ...someLinks(names, String))),
    h("td.agent", agentLink(entry.agent), small(entry.owner), readers.length > 0 && small("readable by ", ...someLinks(readers, agentLink))),
    h("td.should", declaration(first)),
    h("td.is", groupBy(row, (c) => c.state).map((same) => outcome(same, address, places))));
}

function claimTable(rows, address, places = 1) {
  const head = () => h("thead", h("tr", h("th.key", "Key"), h("th.agent", "Agent"), h("th.should", "Should it be there?"), h("th", "Is it there?")));
  return paged(rows, address, (shown) => h("table.rows.claims", head(), h("tbody", shown.map((row) => claimRow(row, address, places)))));
}

const titled = (title, rows, address, none, places) =>
  (rows.length > 0 || none) && [h("h3", title), ...(rows.length ? claimTable(rows, address, places) : [h("p.soft", none)])];

// `after` adds to a fact's line.
function factList(facts, address, after) {
  const sign = { wrong: "!", unknown: "~" };
  const line = (item) => h("li", item.fact.tone && [h(`span.sign.${item.fact.tone}`, sign[item.fact.tone]), " "], h("span", item.fact.text), " ", after(item));
  return paged(facts, address, (shown) => h("ul.lines", shown.map(line)));
}

// Each view turns an address into elements.
const notFound = (what) => [h("h2", "Not found"), h("p", `This report has no such ${what}.`)];

// An agent's rows go by entry, as each machine may have its own value for one.
function agentView(address) {
  const { name } = address, own = claims.filter((c) => c.entry.agent === name);
  const valueOn = (c) => `${c.host.n} ${c.value.id}`, declared = new Set(own.map(valueOn));
  const readable = claims.filter((c) => c.readers.lines.includes(name) && !declared.has(valueOn(c)));
  const facts = [...machines, { facts: gatewayFacts ?? [] }].flatMap((m) => m.facts.filter((fact) => name && fact.agent === name).map((fact) => ({ fact, host: m.name })));
  if (!own.length && !readable.length && !facts.length) return notFound("agent");

  const byEntry = (some) => rowsOf(some, (c) => c.entry);
  const kept = own.filter((c) => c.entry.action === "keep"), others = own.filter((c) => c.entry.action !== "keep");
  const tally = (some, test) => some.filter((c) => test(c.state)).length;
  const tile = (n, label, bad) => h("li", h("span", h(bad ? "b.bad" : "b", String(n)), ` ${label}`));
  const found = tally(kept, (s) => s.here === "Yes" && s.status !== "mismatched"), unwanted = tally(others, (s) => s.finding);
  const overdue = byEntry(own.filter((c) => c.state.overdue)).length;
  const hosts = distinct([...own.map((c) => c.host.name), ...facts.map((f) => f.host)]);
  const topic = (title, heading, none) => {
    const same = groupBy(facts.filter((f) => f.fact.topic === title), (f) => f.fact).map((group) => ({ fact: group[0].fact, hosts: distinct(group.map((f) => f.host)) }));
    same.sort((a, b) => Boolean(b.fact.tone) - Boolean(a.fact.tone));
    return [h("h3", heading), ...(same.length ? factList(same, address, (item) => MANY && item.hosts.length > 0 && small("on ", ...someLinks(item.hosts, machineLink))) : [h("p.soft", none)])];
  };
  return [
    h("h2", h("span.soft", "Agent "), h("span", name)),
    terms([["Owner", distinct(own.map((c) => c.entry.owner)).join(", ")], ["Machines", hosts.length > 0 && someLinks(hosts, machineLink, 12)]]),
    facts.some((f) => f.fact.topic === "Swept in part") && topic("Swept in part", "Swept in part"),
    h("ul.tiles", tile(kept.length, "should be there"), tile(found, "of those found", found < kept.length), tile(unwanted, "found that should not be", unwanted),
      readable.length > 0 && tile(groupBy(readable, valueOn).length, "not its own that it can read", tally(readable, (s) => s.finding)), tile(overdue, `key${overdue === 1 ? "" : "s"} overdue for review`, overdue)),
    MANY && h("p.soft", "A key counts once for each machine, and a review once for all of them."),
    titled("Keys that should be there", byEntry(kept), address, "The inventory keeps no key for it."),
    titled("Keys that should not be there", byEntry(others), address, readable.length ? "" : "None is declared or was found."),
    titled("Keys that it can read, and that are not listed as its own", byEntry(readable), address),
    topic("Access without a key", "Access without a key", "None was found."),
    topic("Direct servers", "Servers that it talks to directly, and not through the gateway", "None was found."),
    topic("Gateway probes", "Test calls through the gateway", "These reports have none. A sweep makes them with --probe."),
    gatewayFacts && topic("Gateway audit", "What the gateway's logs say", "They have no call of this agent."),
    topic("Agents", "How it runs", "No runtime was recognised."),
  ];
}

function machineView(address) {
  const machine = machines.find((m) => m.name === address.name);
  if (!machine) return notFound("machine");
  const rows = rowsOf(claims.filter((c) => c.host.name === machine.name)), wrong = rows.filter(([c]) => c.state.finding);
  const facts = machine.facts.map((fact) => ({ fact })), faults = facts.filter(({ fact }) => fact.tone === "wrong");
  const list = (some) => factList(some, address, ({ fact }) => fact.agent && small("· ", agentLink(fact.agent)));
  return [
    h("h2", h("span.soft", "Machine "), h("span", machine.name)),
    h("p", h(`span.tag.${machine.verdict}`, machine.verdict), " ", h("span", machine.left)),
    titled("Keys to deal with", wrong, address, "", 3),
    faults.length > 0 && [h("h3", "Other findings"), ...list(faults)],
    titled("Keys with no finding", rows.filter(([c]) => !c.state.finding), address),
    ...groupBy(facts.filter(({ fact }) => fact.tone !== "wrong"), ({ fact }) => fact.topic).map((same) => [h("h3", same[0].fact.topic), ...list(same)]),
  ];
}

function keyView(address) {
  const own = claims.filter((c) => c.value.id === address.id).sort((a, b) => a.state.rank - b.state.rank);
  if (!own.length) return notFound("key");
  const [{ entry, value }] = own;
  const card = (c) => h("article",
    h("h4", machineLink(c.host.name), " · ", agentLink(c.entry.agent), " · ", h("span", c.entry.name)), h("p", status(c.state)),
    terms([["Places", lines(c.places.lines)], ["Readable by", c.readers.lines.length > 0 && separated(c.readers.lines.map(agentLink))],
      ["History", lines(c.history.lines)], ["Notes", lines(c.notes.lines)]]));
  return [
    h("h2", h("span.soft", "Key "), h("span", entry.name)),
    terms([["Fingerprint", value.fingerprint ? h("code", value.fingerprint) : "none, as no value has been seen"], ["Kind", value.kind],
      ["Also called", distinct(own.flatMap((c) => [c.entry.name, ...c.names.lines])).filter((name) => name !== entry.name).join(", ")]]),
    titled("What each entry says", rowsOf(own), address, "", 0),
    h("h3", "Places and history"), paged(own, address, (shown) => h("div", shown.map(card))),
  ];
}

// For each filter, the labels under which it finds a claim.
const filters = {
  status: (c) => [c.state.status, c.state.finding && "any finding"],
  action: (c) => [c.entry.action],
  agent: (c) => [c.entry.agent],
  machine: (c) => [c.host.name],
  review: (c) => [c.state.overdue && "overdue", c.state.due && "overdue or due"],
  change: (c) => [c.state.change],
};

const byText = (textOf) => ([a], [b]) => collator.compare(textOf(a), textOf(b));
const orders = {
  status: ([a], [b]) => a.state.rank - b.state.rank,
  key: byText((c) => c.entry.name),
  agent: byText((c) => c.entry.agent),
  machine: byText((c) => c.host.name),
  "review date": byText((c) => c.entry.expires || "9999"),
};

function keysView(address) {
  const words = (address.q ?? "").toLowerCase().split(/\s+/).filter(Boolean), chosen = Object.keys(filters).filter((name) => address[name]);
  const has = (c, word) => c.entry.searched.includes(word) || c.value.searched.includes(word) || c.host.searched.includes(word) || c.state.searched.includes(word) ||
    c.names.searched.includes(word) || c.places.searched.includes(word) || c.history.searched.includes(word) || c.notes.searched.includes(word);
  const matching = claims.filter((c) => chosen.every((name) => filters[name](c).includes(address[name])) && words.every((word) => has(c, word)));
  // Sorted by machine, each has rows of its own.
  const rows = address.sort === "machine" ? matching.map((c) => [c]) : rowsOf(matching);
  if (Object.hasOwn(orders, address.sort)) rows.sort(orders[address.sort]);
  const asked = [address.q?.trim(), ...chosen.map((name) => address[name])].filter(Boolean).join(", ");
  const summary = h("p.soft.shown", count(rows.length, "row"), asked && ` for ${asked}`, ". A row is one value, as one entry of the inventory has it. ", asked && link("Clear the filters", { view: "keys" }));
  summary.role = "status";
  return [summary, rows.length > 0 && claimTable(rows, address)];
}

const views = { agent: agentView, machine: machineView, key: keyView, keys: keysView, full: (address) => [h("h2", "All keys"), claimTable(rowsOf(claims), address)] };

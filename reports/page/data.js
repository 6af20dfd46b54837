"use strict";
// Reads what htmldata.go wrote. Equal lists become the same object, so claims can be grouped by their parts.
const byID = (id) => document.getElementById(id);
const data = JSON.parse(byID("data").textContent);
const textsOf = (n) => data.lists[n].map((i) => data.texts[i][0]);

// A part is a list of texts. Its `searched` has those that a search looks in.
function reader(fields = "", searchedFields = fields) {
  const known = [], names = fields.split(" "), searched = searchedFields.split(" ");
  return (n) => {
    if (known[n]) return known[n];
    const lines = textsOf(n), part = { n, lines };
    if (fields) names.forEach((name, i) => (part[name] = lines[i]));
    part.searched = (fields ? searched.map((name) => part[name]) : lines).join("\n").toLowerCase();
    return (known[n] = part);
  };
}

const readLines = reader(), readHost = reader("name"), readValue = reader("id fingerprint kind", "fingerprint kind");
const readEntry = reader("agent name action owner reason expires");
const readState = reader("status rank tone meaning finding here revocation change due overdue", "status revocation");
const readFact = reader("topic agent text tone");

const claims = data.claims.map((c) => ({
  host: readHost(c[0]), value: readValue(c[1]), entry: readEntry(c[2]), state: readState(c[3]),
  names: readLines(c[4]), readers: readLines(c[5]), places: readLines(c[6]), history: readLines(c[7]), notes: readLines(c[8]),
}));

const machines = data.machines.map(([own, ...facts]) => {
  const [name, verdict, left] = textsOf(own);
  return { name, verdict, left, facts: facts.map(readFact) };
});

// This is undefined without a gateway audit.
const gatewayFacts = data.gateway?.map(readFact);

const collator = new Intl.Collator("en", { numeric: true });
const distinct = (texts) => [...new Set(texts)].filter(Boolean).sort(collator.compare);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

// A row of a table is the claims of one entry, worst first. The rows with findings keep their order, in which each machine has its turn.
function rowsOf(some, keyOf = (c) => `${c.value.id} ${c.entry.n}`) {
  const rank = ([c]) => (c.state.finding ? -1 : Number(c.state.rank));
  return groupBy(some, keyOf).map((row) => row.sort((a, b) => a.state.rank - b.state.rank)).sort((a, b) => rank(a) - rank(b));
}

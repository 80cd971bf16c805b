const SEEN = {s: ["served", "●"], e: ["empty", "○"], "-": ["absent", "–"]};
const ENDINGS = {histogram: ["_bucket", "_sum", "_count"], summary: ["_sum", "_count"]};

function chip(version, letter) {
  const [state, sign] = SEEN[letter];
  return el("span", {class: `chip ${state}`, role: "img", "aria-label": `${version} ${state}`}, el("b", null, sign), version);
}

const chips = (source, family) =>
  el("span", {class: "chips"}, source.versions.map((version, index) => chip(version, family.seen[index])));
const fieldsOf = family => (family.fields ?? []).flatMap(([, fields]) => fields);
const samplesOf = family => (ENDINGS[family.type] ?? []).map(ending => family.name + ending);
const chipLegend = () => el("p", {class: "muted"},
  chip("", "s"), " it has samples; ", chip("", "e"), " it is declared and empty; ", chip("", "-"),
  " the scrape lacks it, which alone does not prove that it is gone.");

/** Every name under which a reader may know the family. */
function searchText(source, family) {
  const parts = {histogram: ["bucket", "sum", "count"], summary: ["percentile", "sum", "count"]}[family.type] ?? [];
  const fields = fieldsOf(family).flatMap(field => [field, ...parts.map(part => `${field}.${part}`)]);
  const labels = (family.labels ?? []).map(([label]) => label);
  return [source.module, family.name, ...samplesOf(family), ...fields, ...labels].join(" ").toLowerCase();
}

function familiesView(settings) {
  const box = (name, title) => el("label", null, el("input", {type: "checkbox", name, checked: settings.has(name)}), ` ${title}`);
  const [shown, list] = [el("output", {class: "muted"}), el("div")];
  const form = el("form", {class: "filter", role: "search", oninput: update, onsubmit: event => event.preventDefault()},
    el("input", {type: "search", id: "filter", name: "q", value: settings.get("q"),
      placeholder: "Family, field or label", "aria-label": "Filter by family, field or label"}),
    box("read", "Read by a mapping or a query"), box("changed", "Changed"), shown);

  function draw() {
    const wanted = new FormData(form);
    const words = wanted.get("q").toLowerCase().split(/\s+/).filter(Boolean);
    const isFiltered = words.length > 0 || wanted.has("read") || wanted.has("changed");
    const found = data.sources.map(source => [source, source.families.filter(family =>
      words.every(word => (family.text ??= searchText(source, family)).includes(word))
      && (!wanted.has("read") || family.fields || family.queries) && (!wanted.has("changed") || family.changes))]);
    list.replaceChildren(...found.filter(([, families]) => families.length).map(entry => sourcePart(...entry, isFiltered)));
    const total = entries => entries.reduce((sum, families) => sum + families.length, 0);
    shown.value = `${total(found.map(([, families]) => families))} of ${total(data.sources.map(source => source.families))}`;
  }

  /** Typing changes the address in place, so Back leaves the view in one step. */
  function update() {
    history.replaceState(history.state, "", address("families", Object.fromEntries(new FormData(form))));
    list.style.minHeight = `${scrollY + innerHeight}px`;
    draw();
    const firstRow = list.getBoundingClientRect().top + scrollY - form.offsetHeight;
    const end = list.lastChild?.getBoundingClientRect().bottom ?? 0;
    if (end < form.offsetHeight && scrollY > firstRow) scrollTo(0, firstRow);
  }

  draw();
  return [el("h2", null, "Families"), chipLegend(), form, list];
}

function sourcePart(source, families, open) {
  const row = family => el("div", {class: "family"},
    el("div", null, familyLink(source, family.name), " ", family.deprecation && tag("deprecated"),
      el("small", {class: "muted"}, [family.type, family.stability, ...fieldsOf(family)].filter(Boolean).join(" · "))),
    chips(source, family));
  return folded([el("b", null, source.module), " ", muted(`${source.title}: ${families.length}`)], open,
    leftOut(source), families.map(row));
}

const leftOut = source => source.leftOut.length > 0 && el("p", null,
  `Left out, as its fixture is wrong: ${source.leftOut.join(", ")}. See the `, el("a", {href: "#findings"}, "findings"), ".");

function familyView(settings) {
  const source = data.sources.find(source => source.module === settings.get("module") && source.name === settings.get("source"));
  const family = source?.families.find(family => family.name === settings.get("name"));
  if (!family) return [el("h2", null, "No such family"), el("a", {href: "#families"}, "All families")];
  const facts = entries => el("dl", null, entries.filter(([, value]) => value).map(([name, value]) => [el("dt", null, name), el("dd", null, value)]));
  const values = (count, some) => count ? [joined(some.map(code)), count > some.length && ` and ${count - some.length} more`] : muted("always empty");
  return [
    el("h2", null, family.name),
    facts([
      ["Source", `${source.module}: ${source.title}`],
      ["Help", family.help],
      ["Type", family.type ?? "No fixture serves it."],
      ["Stability", family.type && (family.stability ?? "not stated")],
      ["Its end", family.deprecation],
      ["Samples", samplesOf(family).length > 0 && joined(samplesOf(family).map(code))],
      [family.type === "summary" ? "Quantiles" : "Bounds", family.bounds?.join(", ")],
    ]),
    family.from && el("h3", null, `Labels, in ${family.from}`),
    family.labels ? facts(family.labels.map(([label, count, some]) => [code(label), values(count, some)])) : family.from && el("p", null, "None."),
    el("h3", null, "History"),
    chips(source, family), chipLegend(), leftOut(source),
    family.changes ? facts(family.changes.map(([version, what, evidence]) => [version, [`${what}. `, muted(evidence)]]))
      : el("p", null, "It is the same in each of these versions."),
    el("h3", null, "What reads it"),
    facts([
      ["Fields", family.fields ? family.fields.map(([metricset, fields]) => el("div", null, muted(`${metricset}: `), joined(fields.map(code)))) : "None."],
      ["Collectors", collectorsOf(source, family)],
      ["Queries", family.queries ? joined(family.queries) : "None."],
    ]),
  ];
}

/** An experiment shows that a collector needs a family only where that family changes. */
function collectorsOf(source, family) {
  const needing = [
    ...data.pool.filter(item => item.families?.includes(family.name)),
    ...data.forecast.filter(item => item.losses.some(loss => loss.family === family.name)),
  ].filter(item => item.kind === "collector").map(item => item.consumer);
  return source.collectors.length ? source.collectors.map(name => el("div", null, name, " ",
    muted(needing.includes(name) ? "needs it, as an experiment shows" : "is given this source, and may read it"))) : "None.";
}

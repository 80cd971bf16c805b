const PRESENCES = {
  served: ["●", "the scrape has it"],
  idle: ["○", "the program has it, and the capture did not use it"],
  off: ["◌", "it needs a flag or a feature gate"],
  absent: ["–", "the program lacks it, or hides it"],
  unknown: ["?", "there is no evidence"],
};
const ENDINGS = {histogram: ["_bucket", "_sum", "_count"], summary: ["_sum", "_count"]};

const answersOf = family => family.answers.map(index => data.answers[index]);
const samplesOf = family => (ENDINGS[family.type] ?? []).map(ending => family.name + ending);
const fieldsOf = (family, ...kinds) => distinct((family.mappings ?? []).flatMap(mapping => kinds.flatMap(kind => mapping[kind] ?? [])));

function chip(words, [presence, evidence, isDoubted]) {
  const attributes = {class: `chip ${presence}${isDoubted ? " doubted" : ""}`, title: evidence};
  return el("span", {...attributes, role: "img", "aria-label": distinct([words, presence]).join(" ")}, el("b", null, PRESENCES[presence][0]), words);
}

const chips = (source, family) => el("span", {class: "chips"}, answersOf(family).map((answer, index) => chip(source.versions[index], answer)));
const chipLegend = () => el("p", {class: "muted"},
  Object.entries(PRESENCES).map(([presence, [, meaning]]) => [chip(presence, [presence]), ` ${meaning}. `]));

function marks(family) {
  const [presence] = answersOf(family).at(-1) ?? [];
  return [(presence === "idle" || presence === "off") && [" ", tag(presence)], family.deprecation && [" ", tag("deprecated")]];
}

/** The names that lead to a family and that its row does not show. */
function otherNames(family) {
  const labels = (family.labels ?? []).map(({name, until}) => [name, until ? `label until ${until}` : "label"]);
  return [...labels, ...fieldsOf(family, "fromLabels").map(field => [field, "field"])];
}

function searchText({source, family}) {
  const names = [source.module, family.name, ...samplesOf(family), ...fieldsOf(family, "fields", "blank")];
  return [...names, ...otherNames(family).map(([name]) => name), family.help].join(" ").toLowerCase();
}

/** PromQL finds each family that it names. Any other text finds those that have all of its words. */
function search(text) {
  const names = new Set(text.match(/[\w:]+/g)?.flatMap(name => [name, name.replace(/_(bucket|sum|count)$/, "")]));
  const exact = everyFamily.filter(({family}) => names.has(family.name));
  if (exact.length && /[^\w\s.:-]/.test(text)) return {found: exact, words: []};
  const words = text.toLowerCase().replace(/(=~?|![=~])\s*"(\\.|[^"\\])*"?/g, " ").match(/[\p{L}\p{N}_]+([.-][\p{L}\p{N}_]+)*/gu) ?? [];
  const found = everyFamily.filter(entry => words.every(word => (entry.text ??= searchText(entry)).includes(word)));
  return {found: found.length ? found : exact, words};
}

function familiesView(settings) {
  const box = (name, title) => el("label", null, el("input", {type: "checkbox", name, checked: settings.has(name)}), ` ${title}`);
  const [shown, list] = [el("output", {class: "muted"}), el("div")];
  const form = el("form", {class: "filter", role: "search", oninput: update, onsubmit: event => event.preventDefault()},
    el("input", {type: "search", id: "filter", name: "q", value: settings.get("q"), autocapitalize: "none", spellcheck: "false",
      placeholder: "Name, field, label, help or PromQL", "aria-label": "Filter by name, field, label, help or PromQL"}),
    box("read", "Read by a mapping or a query"), box("changed", "Changed"), shown);

  function draw() {
    const wanted = new FormData(form);
    const {found, words} = search(wanted.get("q"));
    const kept = found.filter(({family}) => (!wanted.has("read") || family.mappings || family.queries)
      && (!wanted.has("changed") || family.changes || family.differs));
    const isFiltered = [...wanted.values()].some(value => value.trim());
    const parts = distinct(kept.map(({source}) => source)).map(
      source => sourcePart(source, kept.filter(entry => entry.source === source).map(({family}) => family), words, isFiltered));
    const hint = found.length ? `The ticked boxes hide ${found.length} that do.` : "The filter searches names, fields, labels and help, but no values.";
    list.replaceChildren(...parts.length ? parts : [el("p", {id: "nothing"}, `No family matches. ${hint}`)]);
    shown.value = `${kept.length} of ${everyFamily.length}`;
  }

  /** Typing changes the address in place, so Back leaves the view in one step. What was folded is forgotten. */
  function update() {
    history.replaceState(null, "", address("families", Object.fromEntries(new FormData(form))));
    list.style.minHeight = `${scrollY + innerHeight}px`;
    draw();
    const firstRow = list.getBoundingClientRect().top + scrollY - form.offsetHeight;
    if (list.lastChild.getBoundingClientRect().bottom < form.offsetHeight && scrollY > firstRow) scrollTo(0, firstRow);
  }

  draw();
  return [el("h2", null, "Families"), chipLegend(), form, list];
}

function sourcePart(source, families, words, open) {
  function row(family) {
    const fields = fieldsOf(family, "fields", "blank").filter((field, _, all) => !all.some(other => field.startsWith(`${other}.`)));
    const unseen = words.filter(word => !family.name.toLowerCase().includes(word));
    const hits = otherNames(family).filter(([name]) => unseen.some(word => name.toLowerCase().includes(word)));
    const facts = [family.type, family.stability, ...fields, ...hits.map(([name, kind]) => `${name} (${kind})`)];
    return el("div", {class: "family"},
      el("div", null, familyLink(source, family.name), marks(family), el("small", null, family.help),
        el("small", {class: "muted"}, facts.filter(Boolean).join(" · "))),
      chips(source, family));
  }
  return folded([el("b", null, source.module), " ", muted(`${source.title}: ${families.length}`)], open,
    () => [leftOut(source), families.map(row)]);
}

const leftOut = source => source.leftOut.length > 0 && el("p", null,
  `Left out, as its fixture is wrong: ${source.leftOut.join(", ")}. See the `, el("a", {href: "#findings"}, "findings"), ".");

const FIRST_VALUES = 12;

const facts = entries => el("dl", null,
  entries.filter(([, value]) => value).map(([name, value]) => [el("dt", null, name), el("dd", null, value)]));
const codes = (kind, texts) => joined(texts.map(text => el("code", {class: kind}, text)));

function familyView(settings) {
  const source = data.sources.find(source => source.module === settings.get("module") && source.name === settings.get("source"));
  const family = source?.families.find(family => family.name === settings.get("name"));
  if (!family) return [el("h2", null, "No such family"), el("a", {href: address("families", {q: settings.get("name")})}, "Search for it")];
  const former = source.families.filter(other => other.successor === family.name);
  const rows = answersOf(family).map(([presence, evidence], index) => {
    const changes = (family.changes ?? []).filter(([version]) => version === source.versions[index]);
    const lines = distinct(changes.flatMap(([, what, why]) => [`${what[0].toUpperCase()}${what.slice(1)}.`, why === evidence ? "" : why]));
    return [source.versions[index], [chip(presence, answersOf(family)[index]), " ", presence !== "served" && muted(evidence, " "), lines.filter(Boolean).join(" ")]];
  });
  return [
    el("h2", null, family.name),
    facts([
      ["Source", `${source.module}: ${source.title}`],
      ["Help", family.help],
      ["Type", family.type ? `${family.type}, in ${family.shownIn}` : "No fixture shows it."],
      ["Stability", family.stability ?? (family.type && "not stated")],
      ["Its end", family.deprecation],
      ["Successor", family.successor && linkIn([source.module], family.successor)],
      ["Succeeds", former.length > 0 && joined(former.map(other => familyLink(source, other.name)))],
      ["Samples", samplesOf(family).length > 0 && joined(samplesOf(family).map(code))],
      [family.type === "summary" ? "Quantiles" : "Bounds", family.bounds && boundsPart(family.bounds)],
    ]),
    el("h3", null, "What reads it"),
    facts([
      ["Fields", family.mappings?.map(mappingPart) ?? "None."],
      ["Collectors", collectorsOf(source, family)],
      ["Queries and panels", readersOf(source, family)],
    ]),
    el("h3", null, "Labels"),
    family.labels ? facts(family.labels.map(label => [code(label.name), labelPart(label)])) : el("p", null, "No fixture shows any."),
    el("h3", null, "History"),
    el("p", {id: "steadiness"}, steadiness(family)), leftOut(source), el("div", {id: "history"}, facts(rows)),
  ];
}

function boundsPart(bounds) {
  const whole = bounds.find(bound => /^-?\d+$/.test(bound));
  return [codes("bound", bounds), whole && el("div", {class: "muted"}, `Prometheus 3 stores a whole number such as ${whole} as ${whole}.0.`)];
}

/** The values of its newest version, and then those that only older ones have. */
function labelPart({until, values = []}) {
  function group([version, count, index], position) {
    const texts = data.values[index];
    const rest = () => [codes("value", texts.slice(FIRST_VALUES)), count > texts.length && ` and ${count - texts.length} more`];
    const more = `and ${count - FIRST_VALUES} more`;
    return el("div", null, muted(`${position ? "Last in" : "In"} ${version}: `), codes("value", texts.slice(0, FIRST_VALUES)),
      texts.length > FIRST_VALUES ? folded(more, false, rest) : count > FIRST_VALUES && ` ${more}`);
  }
  return [until && tag("warning", `until ${until}`), values.length ? values.map(group) : muted(" No fixture shows its values.")];
}

function steadiness(family) {
  const serving = answersOf(family).filter(([presence]) => presence === "served").length;
  if (serving < 2) return `${serving ? "Only one version" : "No version"} serves it.`;
  const same = ["type", "help", "labels", ...family.bounds ? ["bounds"] : []].filter(aspect => !family.differs?.includes(aspect));
  const parts = [family.differs && `differ in its ${inWords(family.differs)}`, same.length && `agree on its ${inWords(same)}`];
  return `The ${serving} versions that serve it ${parts.filter(Boolean).join(", and ")}.`;
}

function mappingPart({metricset, fields, fromLabels, blank}) {
  return el("div", null, el("b", null, metricset), fields && [": ", codes("field", fields)],
    fromLabels && el("div", null, muted("From its labels: "), codes("field", fromLabels)),
    blank && el("div", null, muted("Mapped, and given by no fixture: "), codes("blank", blank)));
}

/** Each loss through this family, with a mark for it. The step that first shows a loss comes first. */
function lossesThrough(source, family) {
  const steps = allSeries.flatMap(versions => versions.flatMap((to, index) => versions.slice(0, index).reverse().map(from => [from, to])));
  const found = (holder, key, mark) => pooled(holder.verdicts).filter(verdict => verdict.modules.includes(source.module)).flatMap(
    verdict => verdict[key].filter(loss => loss.family === family.name && loss.proof !== "not seen").map(loss => ({verdict, loss, mark})));
  const link = (view, settings, kind, words) => el("a", {class: "mark", href: address(view, settings)}, tag(kind, words));
  const WORDS = {confirmed: ["breaks", "breaks"], unproven: ["unknown", "may break"], accepted: ["accepted", "loss accepted"]};
  return [
    ...steps.flatMap(([from, to]) => [
      ...found(data.pairs[`${from} ${to}`], "dead", () => link("verdicts", {from, to}, "breaks", `already dead in ${from}`)),
      ...found(data.pairs[`${from} ${to}`], "losses", ({proof}) => link("verdicts", {from, to}, WORDS[proof][0], `${WORDS[proof][1]} in ${to}`)),
    ]),
    ...Object.entries(data.forecasts).reverse().flatMap(
      ([to, forecast]) => found(forecast, "losses", () => link("next", {to}, "warning", `will break after ${to}`))),
  ];
}

/** The queries that read it, and the panels that lose a field through it. */
function readersOf(source, family) {
  const key = place => JSON.stringify(place);
  const losses = lossesThrough(source, family);
  const panels = losses.filter(({verdict}) => verdict.kind === "metricset").flatMap(({loss}) => loss.places);
  const places = [...new Map([...family.queries ?? [], ...panels].map(place => [key(place), place])).values()];
  return places.length ? el("ul", {class: "places"}, places.map(place => {
    const own = losses.filter(({loss}) => loss.places.some(other => key(other) === key(place)));
    const first = own.find(({loss}) => loss.proof === "confirmed") ?? own[0];
    return el("li", null, placeLine(place), first && [" ", first.mark(first.loss)]);
  })) : "None is known.";
}

/** An experiment shows that a collector needs a family only where that family changes. */
function collectorsOf(source, family) {
  const losses = lossesThrough(source, family).filter(({verdict}) => verdict.kind === "collector");
  return source.collectors.length ? source.collectors.map(name => {
    const first = losses.find(({verdict}) => verdict.consumer === name);
    return el("div", null, name, " ", first ? first.mark(first.loss) : muted("is given this source, and may read it"));
  }) : "None.";
}

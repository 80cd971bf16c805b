const SIGNS = {breaks: "✗", unknown: "?", holds: "✓"};
const verdictsOf = pair => (pair.verdicts ?? []).map(index => data.pool[index]);
const adviceOf = (pair, urgency) =>
  (pair?.advice ?? []).map(index => data.pool[index]).filter(advice => advice.urgency === urgency);

/** The two versions that the address names, the older first. The default is the newest two. */
function chosenVersions(settings) {
  const all = Object.values(data.series);
  const named = [settings.get("from"), settings.get("to")];
  const versions = all.find(versions => named.every(version => versions.includes(version)));
  return versions ? named.sort((a, b) => versions.indexOf(a) - versions.indexOf(b)) : all[0]?.slice(-2);
}

function verdictsView(settings) {
  const [from, to] = chosenVersions(settings) ?? [];
  if (!from) return [el("h2", null, "Verdicts"), el("p", null, "A verdict needs two versions. Add one with ", code("fixturegen capture"), ".")];
  const pair = data.pairs[`${from} ${to}`];
  return [
    el("h2", null, `Verdicts from ${from} to ${to}`),
    versionChoice(from, to),
    stepStrip(from, to),
    pair ? pairParts(pair, from, to) : el("p", null, "Choose two different versions."),
  ];
}

function pairParts(pair, from, to) {
  if (pair.failure) return el("p", {class: "message"}, tag("unknown", "?"), " ", pair.failure);
  const [mends, fresh] = [adviceOf(pair, "mend"), adviceOf(pair, "new")];
  const coming = data.forecast.filter(item => item.losses.length);
  return [
    el("p", {id: "counts"}, el("b", null, `${counts(pair)}.`), pair.notCompared.length > 0 && ` Not compared: ${pair.notCompared.length}.`, " ", muted("As ", code(`fixturegen diff ${from} ${to}`), " says.")),
    coming.length > 0 && el("p", null, el("a", {href: "#next"}, "Will break next"), ": ", joined(coming.map(item => item.consumer))),
    verdictsOf(pair).map(verdictCard),
    pair.notCompared.length > 0 && [el("h3", null, "Not compared"), bullets(pair.notCompared)],
    mends.length > 0 && [el("h3", null, "To keep what would be lost"), mends.map(adviceCard)],
    fresh.length > 0 && [el("h3", null, "New, and worth mapping"), byModule(fresh)],
    el("h3", null, "Legend"),
    el("dl", null,
      el("dt", null, tag("holds", "✓")), el("dd", null, "It loses nothing, or only what is accepted or shown to be still there."),
      el("dt", null, tag("breaks", "✗")), el("dd", null, "It loses something, and that is confirmed."),
      el("dt", null, tag("unknown", "?")), el("dd", null, "It could not be judged, or it loses something with no evidence either way.")),
  ];
}

function counts(pair) {
  const verdicts = verdictsOf(pair);
  const count = answer => verdicts.filter(verdict => verdict.verdict === answer).length;
  const parts = Object.keys(SIGNS).filter(count).map(answer => `${SIGNS[answer]} ${answer}: ${count(answer)}`);
  return parts.join(", ") || (pair.failure ? "? cannot be compared" : "nothing to compare");
}

function versionChoice(from, to) {
  function select(id, title, chosen) {
    const groups = Object.entries(data.series).map(([name, versions]) => el("optgroup", {label: name},
      (id === "from" ? versions.slice(0, -1) : versions.slice(1)).map(version => el("option", {selected: version === chosen}, version))));
    return el("label", null, `${title} `, el("select", {id, onchange: choose}, groups));
  }
  /** The other version moves only if it must. */
  function choose({target}) {
    const chosen = {from, to, [target.id]: target.value};
    const versions = data.series[target.selectedOptions[0].parentElement.label];
    const index = versions.indexOf(target.value);
    if (!data.pairs[`${chosen.from} ${chosen.to}`]) {
      Object.assign(chosen, target.id === "from" ? {to: versions[index + 1]} : {from: versions[index - 1]});
    }
    location.hash = address("verdicts", chosen);
  }
  return el("form", null, select("from", "From", from), select("to", "to", to));
}

/** Each version with the one after it. */
function stepStrip(from, to) {
  const steps = Object.values(data.series).flatMap(
    versions => versions.slice(1).map((version, index) => [versions[index], version]));
  return steps.length > 1 && el("ul", {class: "strip", "aria-label": "From each version to the next"}, steps.map(([old, next]) => {
    const pair = data.pairs[`${old} ${next}`];
    const worst = pair.failure ? "unknown" : verdictsOf(pair)[0]?.verdict;
    const inPart = worst === "holds" && pair.notCompared.length ? ", as far as compared" : "";
    const link = {href: address("verdicts", {from: old, to: next}), class: worst, "aria-current": old === from && next === to && "true"};
    return el("li", null, el("a", link, `${old} to ${next}`, el("br"), worst ? `${SIGNS[worst]} ${worst}${inPart}` : "not compared"));
  }));
}

function verdictCard(verdict) {
  const {statements, families, edits} = verdict;
  const isShort = statements.length === 1 && !families.length;
  return el("article", {class: "card verdict"},
    tag(verdict.verdict, SIGNS[verdict.verdict]), " ", el("b", null, verdict.consumer), " ",
    muted(`${verdict.kind}${verdict.versions && `, ${verdict.versions}`}`),
    isShort ? [": ", el("span", {class: "said"}, statements)] : bullets(statements.map(text => el("span", {class: "said"}, text))),
    families.length > 0 && el("p", null, muted("Families: "), joined(families.map(name => linkIn(verdict.modules, name)))),
    edits.length > 0 && [el("p", null, "To accept this:"), edits.map(editBox)]);
}

function adviceCard(advice) {
  return el("article", {class: "card advice"},
    familyLink({module: advice.module, name: advice.endpoint}, advice.family), ": ", advice.what,
    advice.edits.map(editBox));
}

function byModule(advice) {
  return [...new Set(advice.map(item => item.module))].map(module => {
    const own = advice.filter(item => item.module === module);
    return folded(`${module}: ${own.length}`, false, own.map(adviceCard));
  });
}

function nextView() {
  const deprecated = data.sources.flatMap(
    source => source.families.filter(family => family.deprecation).map(family => ({source, family})));
  const ending = name => deprecated.find(({family}) => family.name === name)?.family.deprecation;
  const newestPairs = Object.values(data.series).map(versions => data.pairs[versions.slice(-2).join(" ")]);
  const advice = new Set(newestPairs.flatMap(pair => adviceOf(pair, "will break")).filter(item => item.edits.length));
  const card = item => el("article", {class: "card forecast"},
    item.losses.length ? el("span", {class: "tag breaks"}, "✗ will break") : tag("unknown", "?"), " ", el("b", null, item.consumer), " ", muted(item.kind),
    bullets([
      ...item.losses.map(loss => ["will lose ", joined(loss.fields.map(code)), loss.family &&
        [", through ", linkIn(item.modules, loss.family), ending(loss.family) && `: ${ending(loss.family)}`]]),
      ...item.obstacle ? [item.obstacle] : []]));
  return [
    el("h2", null, "What will break next"),
    el("p", {class: "muted"}, "Each consumer was tried on the newest fixtures, less the families that those call deprecated. A family can also go with no such warning."),
    data.forecast.length ? data.forecast.map(card) : el("p", null, "No consumer needs a deprecated family."),
    advice.size > 0 && [el("h3", null, "To expect it"), [...advice].map(adviceCard)],
    el("h3", null, `Deprecated families: ${deprecated.length}`),
    bullets(deprecated.map(({source, family}) => [familyLink(source, family.name), " ", muted(source.module), `: ${family.deprecation}`])),
  ];
}

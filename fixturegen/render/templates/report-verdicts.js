const adviceOf = (pair, urgency) => pooled(pair?.advice).filter(advice => advice.urgency === urgency);
const isOpen = loss => loss.proof === "confirmed" || loss.proof === "unproven";
const failure = text => el("p", {class: "message"}, tag("unknown"), " ", text);
const named = version => [addOnOf(version), version].filter(Boolean).join(" ");

function verdictsView(settings) {
  const {from, to, problem} = chosenVersions(settings);
  if (problem) return [el("h2", null, "No verdicts"), failure(problem)];
  const pair = data.pairs[`${from} ${to}`];
  if (!pair) return [el("h2", null, "No verdicts"), el("p", null, `A verdict needs two versions, and ${named(to)} is only one.`), stepStrip()];
  return [el("h2", null, `Verdicts from ${named(from)} to ${to}`), stepStrip(from, to), pairParts(pair, from, to)];
}

function pairParts(pair, from, to) {
  if (pair.failure) return failure(pair.failure);
  const fresh = adviceOf(pair, "new");
  const coming = pooled(data.forecasts[to].verdicts).filter(verdict => verdict.losses.some(isOpen));
  return [
    el("p", {id: "counts"}, el("b", null, `${counts(pair)}.`), pair.notCompared.length > 0 && ` Not compared: ${pair.notCompared.length}.`,
      " ", muted("As ", code(`fixturegen diff ${from} ${to}`), " says.")),
    coming.length > 0 && el("p", {id: "coming"}, el("a", {href: address("next", {from, to})}, `Will break after ${to}`), ": ",
      joined(coming.map(verdict => verdict.consumer))),
    pooled(pair.verdicts).map(verdict => verdictCard(verdict, tag(verdict.verdict), from)),
    pair.notCompared.length > 0 && [el("h3", null, "Not compared"), bullets([...pair.notCompared, ...pair.lacking])],
    fresh.length > 0 && [el("h3", null, "New, and worth mapping"), byModule(fresh)],
    el("h3", null, "Legend"),
    el("dl", null,
      el("dt", null, tag("holds")), el("dd", null, "It loses nothing, or only what is accepted or shown to be still there."),
      el("dt", null, tag("breaks")), el("dd", null, "It loses something, and that is confirmed."),
      el("dt", null, tag("unknown")), el("dd", null, "It could not be judged, or it loses something with no evidence either way.")),
  ];
}

function counts(pair) {
  const count = answer => pooled(pair.verdicts).filter(verdict => verdict.verdict === answer).length;
  return Object.keys(SIGNS).filter(count).map(answer => `${SIGNS[answer]} ${answer}: ${count(answer)}`).join(", ") || "Nothing to compare";
}

/** Each version with the one after it. */
function stepStrip(from, to) {
  const steps = allSeries.flatMap(versions => versions.slice(1).map((version, index) => [versions[index], version]));
  return steps.length > 1 && el("ul", {class: "strip", "aria-label": "From each version to the next"}, steps.map(([old, next]) => {
    const pair = data.pairs[`${old} ${next}`];
    const worst = pair.failure ? "unknown" : pooled(pair.verdicts)[0]?.verdict;
    const step = `${named(old)} to ${next}${!worst ? ", not compared" : worst === "holds" && pair.notCompared.length ? ", in part" : ""}`;
    const link = {href: address("verdicts", {from: old, to: next}), class: worst, "aria-label": worst && `${worst}: ${step}`};
    return el("li", null, el("a", {...link, "aria-current": old === from && next === to && "true"}, worst && `${SIGNS[worst]} `, step));
  }));
}

function verdictCard(verdict, mark, from) {
  const said = text => el("p", {class: "said message"}, text);
  const [open, closed] = [verdict.losses.filter(isOpen), verdict.losses.filter(loss => !isOpen(loss))];
  const tally = distinct(closed.map(loss => loss.proof)).map(proof => `${closed.filter(loss => loss.proof === proof).length} ${proof}`);
  const parts = losses => losses.map(loss => lossPart(loss, verdict.modules));
  return el("article", {class: "card verdict"},
    mark, " ", el("b", null, verdict.consumer), " ", muted([verdict.kind, verdict.versions].filter(Boolean).join(", ")),
    verdict.obstacle && said(verdict.obstacle),
    parts(open),
    closed.length > 0 && folded(muted(`Losses that do not count: ${tally.join(", ")}`), false, () => parts(closed)),
    verdict.notes.map(said),
    verdict.mends.map(edit => editBox("To mend this", edit)),
    verdict.edits.map(edit => editBox("To accept this", edit)),
    from && verdict.dead.length > 0 && el("section", {class: "dead"}, el("h4", null, `Already dead in ${from}`), parts(verdict.dead)));
}

/** Its sentences, in which a family's name is a link, and then all that it kills. */
function lossPart(loss, modules) {
  const linked = sentence => sentence.split(/(\w+(?:[.:]\w+)*)/).map(
    word => word === loss.family || word === loss.successor ? linkIn(modules, word) : word);
  const isNamed = name => loss.sentences.some(sentence => sentence.includes(name));
  const isCut = !loss.fields.every(field => isNamed(field) || loss.places.some(place => place.name === field));
  return el("div", {class: `loss ${loss.proof}`},
    loss.sentences.map(sentence => el("p", {class: "said"}, linked(sentence))),
    isCut && el("p", null, muted("In full: "), joined(loss.fields.map(code))),
    loss.family && !isNamed(loss.family) && el("p", null, muted("Family: "), linkIn(modules, loss.family)),
    placeList(loss.places));
}

const adviceCard = aim => advice => el("article", {class: "card advice"},
  familyLink({module: advice.module, name: advice.endpoint}, advice.family), ": ", advice.what,
  advice.edits.map(edit => editBox(aim, edit)));

function byModule(advice) {
  return distinct(advice.map(item => item.module)).map(module => {
    const own = advice.filter(item => item.module === module);
    return folded(`${module}: ${own.length}`, false, () => own.map(adviceCard("To map it")));
  });
}

function nextView(settings) {
  const {from, to, problem} = chosenVersions(settings);
  const forecast = data.forecasts[to];
  if (!forecast) return [el("h2", null, "No forecast"), failure(problem ?? `${named(to)} is the oldest version. Choose a later one.`)];
  const heading = el("h2", null, `What will break after ${named(to)}`);
  if (forecast.failure) return [heading, failure(forecast.failure)];
  const advice = adviceOf(data.pairs[`${from} ${to}`], "will break").filter(item => item.edits.length);
  const card = verdict => verdictCard(verdict, verdict.verdict === "breaks" ? tag("breaks", "will break") : tag("unknown"));
  return [
    heading,
    el("p", {class: "muted"}, `Each consumer was tried on the fixtures of ${to}, less the families that those call deprecated. `,
      "A family can also go with no such warning."),
    forecast.verdicts.length ? pooled(forecast.verdicts).map(card) : el("p", null, "No consumer needs a deprecated family."),
    forecast.notTried.length > 0 && el("p", null, `Not tried, for want of a fixture of ${to}: ${forecast.notTried.join(", ")}.`),
    advice.length > 0 && [el("h3", null, "To expect it"), advice.map(adviceCard("To expect its end"))],
    el("h3", null, `Deprecated families: ${forecast.deprecated.length}`),
    bullets(forecast.deprecated.map(([module, name, version, family, ending]) =>
      [familyLink({module, name}, family), " ", muted(version === to ? module : `${module} ${version}`), `: ${ending}`])),
  ];
}

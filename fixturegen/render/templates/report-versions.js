// The form is never drawn again: a select that is replaced forgets what has been typed into it.
const versionForm = document.getElementById("versions");
const allSeries = Object.values(data.series);
const addOnOf = version => Object.keys(data.series).find(name => name !== "Kubernetes" && data.series[name].includes(version));

/** The versions that the address names, the older first. One that it leaves out is the other's neighbour. */
function chosenVersions(settings) {
  const [from, to] = [settings.get("from"), settings.get("to")];
  const named = [from, to].filter(Boolean);
  const fitting = allSeries.filter(versions => named.every(version => versions.includes(version)));
  const versions = fitting.find(versions => versions.length > 1) ?? fitting[0];
  if (!versions) return {problem: versionProblem(named)};
  if (from && to) return versions.indexOf(from) < versions.indexOf(to) ? {from, to} : {from: to, to: from};
  if (from) return {from, to: versions[versions.indexOf(from) + 1] ?? from};
  const last = to || versions.at(-1);
  return {from: versions[versions.indexOf(last) - 1] ?? last, to: last};
}

function versionProblem(named) {
  if (!named.length) return ["There is no fixture with a version. Add one with ", code("fixturegen capture"), "."];
  const lacking = distinct(named).filter(version => !allSeries.flat().includes(version));
  const had = Object.entries(data.series).map(([name, versions]) => `${name} ${versions.join(", ")}`).join("; ");
  const what = lacking.length ? `This report has no version ${lacking.join(" or ")}.` : `${inWords(named)} are versions of different programs.`;
  return `${what} It has ${had || "none"}.`;
}

/** Set the form, and the links of the two views that share it, to the chosen versions. */
function showVersions(view, settings) {
  const {from, to} = chosenVersions(settings);
  const hasVersions = view === "verdicts" || view === "next";
  versionForm.hidden = !hasVersions || !allSeries.length;
  if (!hasVersions) return;
  versionForm.from.parentElement.hidden = view === "next" || !versionForm.from.length;
  versionForm.to.previousElementSibling.textContent = versionForm.from.parentElement.hidden ? "Version" : "to";
  for (const [select, version] of [[versionForm.from, from], [versionForm.to, to]]) {
    if (select.value !== version) select.value = version ?? "";
  }
  const [verdicts, next] = document.querySelectorAll("nav a");
  [verdicts.href, next.href] = [address("verdicts", {from, to}), address("next", {from, to})];
}

// Typing 1.30 passes through other versions. They neither move the other select for good nor fill the history.
let choice = {};
versionForm.onchange = ({target}) => {
  const goesOn = choice.select === target && choice.hash === location.hash;
  const start = goesOn ? choice.start : {from: versionForm.from.value, to: versionForm.to.value};
  const wanted = {...start, [target.id]: target.value};
  const settings = data.pairs[`${wanted.from} ${wanted.to}`] ? wanted : {[target.id]: target.value};
  const hash = address(location.hash.startsWith("#next") ? "next" : "verdicts", settings);
  location[goesOn ? "replace" : "assign"](hash);
  choice = {select: target, start, hash: location.hash};
};

for (const [name, versions] of Object.entries(data.series)) {
  const group = some => el("optgroup", {label: name}, some.map(version => el("option", null, version)));
  if (versions.length > 1) versionForm.from.append(group(versions.slice(0, -1)));
  versionForm.to.append(group(versions.filter(version => data.forecasts[version])));
}

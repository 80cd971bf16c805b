const MOST_FILES = 8;

function findingsView() {
  const row = finding => el("p", {class: "message"}, code(finding.file), ` ${finding.cause}\n`, muted(finding.remedy));
  function title([first, ...rest]) {
    const files = distinct(rest.map(finding => finding.file));
    return [tag(first.severity), ` ${first.check} `, code(first.file), rest.length > 0 && [
      `: ${first.cause.split("\n")[0]} `, el("b", null, `And ${rest.length} more like it`), ", in ",
      joined(files.slice(0, MOST_FILES).map(code)), files.length > MOST_FILES && ` and ${files.length - MOST_FILES} more`, "."]];
  }
  return [
    el("h2", null, "Findings"),
    el("p", null, data.summary),
    data.findings.map(group => folded(title(group), group.length === 1, () => group.map(row))),
    data.skipped.length > 0 && folded(`Skipped: ${data.skipped.length}`, false,
      () => data.skipped.map(({path, reason}) => el("p", null, code(path), ` ${reason}`))),
  ];
}

function originsView() {
  return [
    el("h2", null, "Where each fixture came from"),
    el("dl", null, data.origins.map(([id, facts]) => [el("dt", null, code(id)), el("dd", null, facts.join(" · ") || "not recorded")])),
  ];
}

const VIEWS = new Map(Object.entries({
  verdicts: verdictsView, next: nextView, families: familiesView, family: familyView, findings: findingsView, origins: originsView,
}));
const main = document.getElementById("view");
const all = selector => [...main.querySelectorAll(selector)];

function show(event) {
  const [name, query] = location.hash.slice(1).split(/\?(.*)/);
  const [view, settings] = [VIEWS.has(name) ? name : "verdicts", new URLSearchParams(query)];
  main.replaceChildren(el("div", null, VIEWS.get(view)(settings)));
  showVersions(view, settings);
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash.split("?")[0] === `#${view === "family" ? "families" : view}`) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  const left = history.state;
  all("details").forEach((part, index) => {
    part.open = left?.open[index] ?? part.open;
    part.ontoggle();
  });
  const heading = Object.assign(main.querySelector("h2"), {tabIndex: -1});
  const isChoosing = !versionForm.hidden && versionForm.contains(document.activeElement);
  if (event && !isChoosing) (all("a")[left?.link] ?? heading).focus({preventScroll: true});
  scrollTo(0, left?.scroll ?? 0);
}

// Back then finds the view as the reader left it.
addEventListener("click", ({target}) => {
  const link = target.closest("a");
  if (link) history.replaceState({scroll: scrollY, open: all("details").map(part => part.open), link: all("a").indexOf(link)}, "");
});
addEventListener("hashchange", show);
history.scrollRestoration = "manual";

const errors = data.findings.flat().filter(finding => finding.severity === "error").length;
if (errors) document.querySelector("nav [href='#findings']").append(" ", el("span", {class: "tag error"}, `errors: ${errors}`));
show();

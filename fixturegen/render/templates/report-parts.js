const data = JSON.parse(document.getElementById("data").textContent);

/** Make an element. A child that is a string stays text. */
function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element[name] = value;
    else if (value || value === "") element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(child => child || child === 0));
  return element;
}

const SIGNS = {breaks: "✗", unknown: "?", holds: "✓"};
const code = text => el("code", null, text);
const muted = (...children) => el("span", {class: "muted"}, children);
const tag = (kind, words = kind) => el("span", {class: `tag ${kind}`}, SIGNS[kind] ? `${SIGNS[kind]} ${words}` : words);
const inWords = items => new Intl.ListFormat("en-GB").format(items);
const distinct = items => [...new Set(items)];
const joined = items => items.map((item, index) => [index ? ", " : null, item]);
const bullets = items => el("ul", null, items.map(item => el("li", null, item)));
const placeLine = ({kind, name, file, line}) => [`${kind} ${name}, `, code(line ? `${file}:${line}` : file)];
const placeList = places => places.length > 0 && el("ul", {class: "places"}, places.map(place => el("li", null, placeLine(place))));

/** A part that opens. Its content is drawn when it first does. */
function folded(title, open, content) {
  const part = el("details", {open, ontoggle: fill}, el("summary", null, title));
  function fill() {
    if (part.open && part.children.length === 1) part.append(el("div", null, content()));
  }
  fill();
  return part;
}

const everyFamily = data.sources.flatMap(source => source.families.map(family => ({source, family})));
const pooled = indexes => (indexes ?? []).map(index => data.pool[index]);

/** The address of a view. Its settings are in it, so that each state of the page has a link. */
function address(view, settings = {}) {
  const query = new URLSearchParams(Object.entries(settings).filter(([, value]) => value)).toString();
  return query ? `#${view}?${query}` : `#${view}`;
}

function familyLink(source, name) {
  return el("a", {class: "name", href: address("family", {module: source.module, source: source.name, name})}, code(name));
}

/** A link to the family in whichever of these modules has it. One that served it comes first. */
function linkIn(modules, name) {
  const having = everyFamily.filter(({source, family}) => family.name === name && modules.includes(source.module));
  const found = having.find(({family}) => family.type) ?? having[0];
  return found ? familyLink(found.source, name) : code(name);
}

function editBox(aim, edit) {
  const lines = el("pre", null, edit.lines);
  async function copy(event) {
    getSelection().selectAllChildren(lines);
    const text = edit.replaces ? edit.lines : `${edit.lines}\n`;
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    event.target.textContent = copied ? "Copied" : "Selected";
  }
  const place = edit.place.split("`").map((text, index) => index % 2 ? code(text) : text);
  return el("div", {class: "edit"},
    el("p", null,
      el("span", null, `${aim}, write in `, code(edit.file), ", ", place, ":"),
      el("button", {type: "button", "aria-live": "polite", onclick: copy}, "Copy")),
    lines);
}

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

const code = text => el("code", null, text);
const muted = (...children) => el("span", {class: "muted"}, children);
const tag = (word, sign) => el("span", {class: `tag ${word}`}, sign ? `${sign} ${word}` : word);
const joined = items => items.map((item, index) => [index ? ", " : null, item]);
const bullets = items => el("ul", null, items.map(item => el("li", null, item)));
const folded = (title, open, ...children) => el("details", {open}, el("summary", null, title), children);

/** The address of a view. Its settings are in it, so that each state of the page has a link. */
function address(view, settings = {}) {
  const query = new URLSearchParams(Object.entries(settings).filter(([, value]) => value)).toString();
  return query ? `#${view}?${query}` : `#${view}`;
}

function familyLink(source, name) {
  return el("a", {href: address("family", {module: source.module, source: source.name, name})}, code(name));
}

/** A link to the family in whichever of these modules has it. */
function linkIn(modules, name) {
  const source = data.sources.find(
    source => modules.includes(source.module) && source.families.some(family => family.name === name));
  return source ? familyLink(source, name) : code(name);
}

function editBox(edit) {
  const lines = el("pre", null, edit.lines);
  async function copy(event) {
    getSelection().selectAllChildren(lines);
    const copied = await navigator.clipboard?.writeText(`${edit.lines}\n`).then(() => true, () => false);
    event.target.textContent = copied ? "Copied" : "Selected";
  }
  return el("div", {class: "edit"},
    el("p", null,
      el("span", null, "In ", code(edit.file), ", ", edit.place, ":"),
      el("button", {type: "button", "aria-live": "polite", onclick: copy}, "Copy")),
    lines);
}

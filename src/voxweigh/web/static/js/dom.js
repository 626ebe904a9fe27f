// Building the page. Strings become text nodes, so no name or note can turn into markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** An element such as h("p.hint", {title}, "text"). Children that are false or null are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

const shown = new WeakMap();

/** Build an element's children anew if `inputs` changed. The keyboard's focus keeps its place. */
export function fill(element, inputs, build) {
  const key = JSON.stringify(inputs);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  const place = $$("a, button, select", element).indexOf(document.activeElement);
  element.replaceChildren(...present([build()]));
  $$("a, button, select", element)[place]?.focus();
}

/** Put a saved value into a control, unless the examiner is typing there. */
export function setValue(control, value) {
  const isTyping = control === document.activeElement && control.tagName !== "SELECT";
  if (!isTyping) control.value = value ?? "";
}

export const button = (text, onclick, properties) =>
  h("button", { type: "button", onclick, ...properties }, text);
export const bullets = (lines) =>
  h(
    "ul",
    {},
    lines.map((line) => h("li", {}, line)),
  );
export const terms = (pairs) =>
  pairs.flatMap(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]);

const present = (children) => children.flat(Infinity).filter(Boolean);

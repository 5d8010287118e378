// Small helpers for the document. Text only ever becomes text nodes, never markup.

/** @typedef {Node | string} Content */

const NUMBERS = new Intl.NumberFormat("en-US");

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Content[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = withAttributes(document.createElement(tag), attributes);
  made.append(...children);
  return made;
}

/** @param {Record<string, string | number>} attributes */
export const svgPath = (attributes) =>
  withAttributes(document.createElementNS("http://www.w3.org/2000/svg", "path"), attributes);

/**
 * @template {Element} T
 * @param {T} made
 * @param {Record<string, string | number>} attributes
 */
function withAttributes(made, attributes) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/**
 * Replaces only the children that differ, so that a live page does not lose a click or a text selection.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function update(parent, children) {
  children.forEach((child, index) => {
    const old = parent.children[index];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastElementChild?.remove();
}

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @param {number} number */
export const grouped = (number) => NUMBERS.format(number);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

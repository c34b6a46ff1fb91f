// Builds and updates elements, and formats figures. A string only ever becomes a text node.
"use strict";

const $ = (id) => document.getElementById(id);

/** Flattens a list of children, and leaves out those whose condition was false. */
const toNodes = (children) =>
  children
    .flat(Infinity)
    .filter(Boolean)
    .map((child) => (child instanceof Node ? child : new Text(child)));

/** `el("td.number", { title }, "12")` is a cell with a class, an attribute and a text. */
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element[name] = value;
    } else {
      element.setAttribute(name, value);
    }
  }
  element.append(...toNodes(children));
  return element;
}

/**
 * Gives an element these children, changing only what differs. So a refresh keeps the focus, selected
 * text and open details, and a screen reader hears only news. Children are paired by `data-key`, or else
 * by position. A kept element keeps its handlers, so these may depend on nothing but its key.
 */
function show(id, ...children) {
  const focused = document.activeElement;
  merge($(id), toNodes(children));
  if (focused !== document.activeElement) {
    focused.focus({ preventScroll: true }); // moving a row takes its focus away
  }
}

function merge(parent, wanted) {
  const keyOf = (node, position) => node.dataset?.key ?? position;
  const present = new Map([...parent.childNodes].map((node, i) => [keyOf(node, i), node]));
  const children = wanted.map((node, i) => {
    const kept = present.get(keyOf(node, i));
    if (kept?.nodeName !== node.nodeName) {
      return node;
    }
    present.delete(keyOf(node, i));
    if (!kept.isEqualNode(node)) {
      copy(node, kept);
    }
    return kept;
  });
  present.forEach((node) => node.remove());
  children.forEach((node, i) => parent.childNodes[i] === node || parent.insertBefore(node, parent.childNodes[i] ?? null));
}

function copy(from, to) {
  if (from instanceof Text) {
    to.data = from.data;
    return;
  }
  to.getAttributeNames().forEach((name) => name === "open" || from.hasAttribute(name) || to.removeAttribute(name));
  from.getAttributeNames().forEach((name) => to.setAttribute(name, from.getAttribute(name)));
  merge(to, [...from.childNodes]);
}

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const rate = (perSecond) => (perSecond < 10 ? short(Number(perSecond.toFixed(1))) : whole(perSecond));
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

function duration(millis) {
  const units = [[86_400_000, "d"], [3_600_000, "h"], [60_000, "min"], [1000, "s"]];
  const [size, unit] = units.find(([size]) => millis >= size) ?? [1, "ms"];
  return `${rate(millis / size)} ${unit}`;
}

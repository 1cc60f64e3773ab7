// All text enters the page through `element`, as text nodes, so no name is ever read as markup.
const byId = (id) => document.getElementById(id);
const CHECKS = {
  effect_check: "Effect check", post_policy: "Post-policy", validator: "Validator", final_check: "Final check", survey: "Survey",
};
const INCIDENTS = {
  disturbance: "Disturbance", recovery: "Recovery", retry: "Local recovery",
  approached: "Constraint approached", triggered: "Constraint triggered",
};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

function svg(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// Items by key, in the order of first appearance.
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

const figure = (value) => String(Number(value.toPrecision(4)));

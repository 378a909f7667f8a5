// Elements. Strings among the children become text nodes, so no name is ever read as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

function fill(node, children) {
  node.replaceChildren();
  for (const child of children.flat(3)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => filled(L.SVG.create(tag), attributes, children);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The last index whose value is at most `value`, in a rising list, or 0.
function indexAt(values, value) {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

function fractionalIndex(values, value) {
  const index = indexAt(values, value);
  return index + clamp((value - values[index]) / (values[index + 1] - values[index]) || 0, 0, 1);
}

function valueAt(values, index) {
  const [before, after] = [values[Math.floor(index)], values[Math.ceil(index)]];
  return before === null || after === null ? NaN : before + (after - before) * (index % 1);
}

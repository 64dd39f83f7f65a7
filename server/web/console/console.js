// Keeps a live page current. It changes only what differs, so the scroll, the selection and what is unfolded stay as they are.
"use strict";

const interval = 2000;

function isSelected(node) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.containsNode(node, true);
}

function corresponds(old, fresh) {
  return old.nodeName === fresh.nodeName && old.id === fresh.id;
}

function updateAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// No node is ever moved, since that would end its selection.
function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data && !isSelected(old)) old.data = fresh.data;
    return;
  }
  updateAttributes(old, fresh);
  const left = [...old.childNodes];
  const drop = (nodes) => nodes.filter((node) => !isSelected(node)).forEach((node) => node.remove());
  for (const child of [...fresh.childNodes]) {
    const at = child.id ? left.findIndex((node) => corresponds(node, child)) : left.length && corresponds(left[0], child) ? 0 : -1;
    if (at < 0) {
      old.insertBefore(child, left[0] ?? null);
    } else {
      drop(left.splice(0, at));
      update(left.shift(), child);
    }
  }
  drop(left);
}

async function refresh() {
  const main = document.querySelector("main");
  const warning = document.getElementById("stale");
  if (!document.hidden) {
    try {
      // The address is rebuilt because fetch refuses one with a login in it.
      const response = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(10 * interval) });
      if (!response.ok) throw new Error(response.statusText);
      update(main, new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main"));
      warning.hidden = true;
    } catch {
      warning.hidden = false;
    }
  }
  if (main.hasAttribute("data-live")) setTimeout(refresh, interval);
}

setTimeout(refresh, interval);

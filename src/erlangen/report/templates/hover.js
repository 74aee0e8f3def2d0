"use strict";
// Names the node under the pointer, or marks those that are searched for. A node is
// [x, y, label, degree], with x and y as shares of the picture's sides; hubs come first.
const REACH_PIXELS = 14;
const MOST_MARKS = 300;

for (const disc of document.querySelectorAll(".disc")) {
  const selectors = [".stage", ".marks", ".tip", "input", "output", "script"];
  const [stage, marks, tip, search, count, data] = selectors.map((s) => disc.querySelector(s));
  const nodes = JSON.parse(data.textContent);

  const place = (element, [x, y]) => {
    element.style.left = `${100 * x}%`;
    element.style.top = `${100 * y}%`;
    return element;
  };

  // Rings all of these nodes, and names the first.
  const show = (shown) => {
    const ring = () => Object.assign(document.createElement("span"), { className: "ring" });
    marks.replaceChildren(...shown.slice(0, MOST_MARKS).map((node) => place(ring(), node)));
    tip.hidden = !shown.length;
    if (tip.hidden) return;
    const [x, , label, degree] = shown[0];
    tip.textContent = `${label} (${degree} ${degree === 1 ? "neighbour" : "neighbours"})`;
    place(tip, shown[0]).style.translate = `${x > 0.5 ? "-100%" : "0"} 12px`;
  };

  const find = () => {
    const text = search.value.trim().toLowerCase();
    const found = text ? nodes.filter(([, , label]) => label.toLowerCase().includes(text)) : [];
    const exact = ([, , label]) => label.toLowerCase() === text;
    show(found.sort((a, b) => exact(b) - exact(a)));
    const cut = found.length > MOST_MARKS ? `; the ${MOST_MARKS} largest are ringed` : "";
    const words = ["No node matches", "1 node matches"][found.length];
    count.textContent = text && (words ?? `${found.length} nodes match${cut}`);
  };

  const point = (event) => {
    const box = stage.getBoundingClientRect();
    const [across, down] = [event.clientX - box.left, event.clientY - box.top];
    let [nearest, least] = [null, REACH_PIXELS];
    for (const node of nodes) {
      const gap = Math.hypot(node[0] * box.width - across, node[1] * box.height - down);
      if (gap < least) [nearest, least] = [node, gap];
    }
    if (nearest) show([nearest]);
    else find();
  };

  stage.addEventListener("pointermove", point);
  stage.addEventListener("pointerdown", point);
  stage.addEventListener("mouseleave", find);
  search.addEventListener("input", find);
}

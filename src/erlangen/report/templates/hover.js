"use strict";
// Names the node under the pointer, or the one that is searched for. A node is
// [x, y, label, degree], with x and y as shares of the picture's sides; hubs come first.
const REACH_PIXELS = 14;

for (const disc of document.querySelectorAll(".disc")) {
  const [stage, ring, tip, search, data] = [".stage", ".ring", ".tip", "input", "script"].map(
    (selector) => disc.querySelector(selector),
  );
  const nodes = JSON.parse(data.textContent);

  const show = (node) => {
    ring.hidden = tip.hidden = !node;
    if (!node) return;
    const [x, y, label, degree] = node;
    tip.textContent = `${label} (${degree} ${degree === 1 ? "neighbour" : "neighbours"})`;
    for (const { style } of [ring, tip]) {
      style.left = `${100 * x}%`;
      style.top = `${100 * y}%`;
    }
    tip.style.translate = `${x > 0.5 ? "-100%" : "0"} 12px`;
  };

  const point = (event) => {
    const box = stage.getBoundingClientRect();
    const [across, down] = [event.clientX - box.left, event.clientY - box.top];
    let [nearest, least] = [null, REACH_PIXELS];
    for (const node of nodes) {
      const gap = Math.hypot(node[0] * box.width - across, node[1] * box.height - down);
      if (gap < least) [nearest, least] = [node, gap];
    }
    show(nearest);
  };

  const find = () => {
    const text = search.value.trim();
    const similar = ([, , label]) => label.toLowerCase().includes(text.toLowerCase());
    show(text && (nodes.find(([, , label]) => label === text) ?? nodes.find(similar)));
  };

  stage.addEventListener("pointermove", point);
  stage.addEventListener("pointerdown", point);
  stage.addEventListener("mouseleave", find);
  search.addEventListener("input", find);
}

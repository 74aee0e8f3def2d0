"use strict";
// Orthographic views of points and orbits in the unit ball, turned by pointer or arrow keys.
const RADIANS_PER_PIXEL = 0.01;
const KEYS = { ArrowLeft: [-12, 0], ArrowRight: [12, 0], ArrowUp: [0, -12], ArrowDown: [0, 12] };

function mount(canvas, scene) {
  // The first two axes show the loop face on.
  let spin = 0;
  let tilt = 0;

  function project([x, y, z]) {
    const across = x * Math.cos(spin) - y * Math.sin(spin);
    const along = x * Math.sin(spin) + y * Math.cos(spin);
    const up = along * Math.cos(tilt) + z * Math.sin(tilt);
    const toward = z * Math.cos(tilt) - along * Math.sin(tilt);
    const scale = 0.47 * canvas.height;
    return [canvas.width / 2 + scale * across, canvas.height / 2 - scale * up, toward];
  }

  function draw() {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    const dot = ([x, y], radius, color) => {
      pen.fillStyle = color;
      pen.beginPath();
      pen.arc(x, y, radius * devicePixelRatio, 0, 2 * Math.PI);
      pen.fill();
    };
    if (!scene.joined) {
      for (const point of scene.orbits.flat()) dot(project(point), 1, "#c4c9cf");
    }
    const points = scene.points.map((point, i) => [project(point), scene.colors[i]]);
    points.sort(([a], [b]) => a[2] - b[2]);
    for (const [place, color] of points) dot(place, 2.7 + Math.tanh(place[2]), color);
    if (scene.joined) {
      pen.lineWidth = devicePixelRatio;
      for (const orbit of scene.orbits) {
        pen.beginPath();
        for (const [x, y] of orbit.map(project)) pen.lineTo(x, y);
        pen.stroke();
      }
    }
  }

  function turn(right, down) {
    spin += right * RADIANS_PER_PIXEL;
    tilt -= down * RADIANS_PER_PIXEL;
    draw();
  }

  let held = null;
  canvas.addEventListener("pointerdown", (event) => (held = event));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (held = null));
  addEventListener("pointermove", (event) => {
    if (!held) return;
    turn(event.clientX - held.clientX, event.clientY - held.clientY);
    held = event;
  });
  canvas.addEventListener("keydown", (event) => {
    if (!(event.key in KEYS)) return;
    event.preventDefault();
    turn(...KEYS[event.key]);
  });
  addEventListener("resize", draw);
  draw();
}

for (const view of document.querySelectorAll(".view")) {
  mount(view.querySelector("canvas"), JSON.parse(view.querySelector("script").textContent));
}

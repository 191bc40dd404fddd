// Displays the frames that Python computed. No model runs here.
"use strict";

const { scenes, fragments } = JSON.parse(document.getElementById("frames").textContent);
const joinFragments = (indices) => indices.map((index) => fragments[index]).join("");
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A scene's controls and its current frame. It dispatches "frame" on the section after each change.
class Player {
  constructor(section) {
    this.section = section;
    this.slider = section.querySelector("input");
    this.playButton = section.querySelector(".play");
    this.stage = section.querySelector(".stage");
    this.timer = null;

    section.querySelector(".choices").addEventListener("change", () => this.loadAnimation());
    section.querySelector(".previous").addEventListener("click", () => this.step(-1));
    section.querySelector(".next").addEventListener("click", () => this.step(1));
    this.slider.addEventListener("input", () => this.step(0));
    this.playButton.addEventListener("click", () => this.togglePlayback());
    const controls = section.querySelector(".controls");
    controls.addEventListener("keydown", (event) => this.handleKey(event));
    // Otherwise, releasing the space bar would also click the focused button.
    controls.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
    addEventListener("resize", () => this.stage.style.removeProperty("min-height"));
  }

  get frameIndex() {
    return this.slider.valueAsNumber;
  }

  get isAtEnd() {
    return this.frameIndex === this.animation.frames.length - 1;
  }

  loadAnimation() {
    const getChoice = (selector) => this.section.querySelector(selector)?.selectedIndex ?? 0;
    this.animation = scenes[this.section.id][getChoice(".dataset")][getChoice(".rate")];
    this.slider.max = this.animation.frames.length - 1;
    this.section.querySelector(".legend").innerHTML = joinFragments(this.animation.legend);
    this.section.querySelector(".description").textContent = this.animation.description;
    this.section.querySelector(".notes").textContent = this.animation.notes;
    this.showFrame(this.frameIndex);
  }

  showFrame(index) {
    this.slider.value = index; // the slider clamps it
    const label = this.animation.labels[this.frameIndex];
    // The stage never shrinks. At the end of the page, that would scroll the buttons away.
    this.stage.style.minHeight = `${this.stage.offsetHeight}px`;
    this.stage.innerHTML = joinFragments(this.animation.frames[this.frameIndex]);
    this.section.querySelector("output").textContent = label;
    this.slider.setAttribute("aria-valuetext", label);
    this.section.dispatchEvent(new Event("frame"));
  }

  step(offset) {
    this.pause();
    this.showFrame(this.frameIndex + offset);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.playButton.textContent = "Play";
  }

  togglePlayback() {
    if (this.timer) return this.pause();
    this.showFrame(this.isAtEnd ? 0 : this.frameIndex + 1);
    this.playButton.textContent = "Pause";
    const interval = clamp(12000 / this.animation.frames.length, 300, 2000);
    this.timer = setInterval(() => {
      this.showFrame(this.frameIndex + 1);
      if (this.isAtEnd) this.pause();
    }, interval);
  }

  handleKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return; // the browser's shortcuts
    if (event.key === " ") this.togglePlayback();
    else if (event.key === "ArrowLeft") this.step(-1);
    else if (event.key === "ArrowRight") this.step(1);
    else return;
    event.preventDefault();
  }
}

function addPointerListener(section, listener) {
  section.addEventListener("pointermove", listener);
  section.addEventListener("pointerdown", listener);
}

// Calls listener(dx, dy) for an arrow key, while an element that matches `selector` has the focus.
function addArrowKeyListener(section, selector, listener) {
  section.addEventListener("keydown", (event) => {
    if (!(event.key in ARROW_KEYS) || !event.target.matches(selector)) return;
    event.preventDefault();
    listener(...ARROW_KEYS[event.key]);
  });
}

// k-NN: connects the query under the pointer to its neighbours, and shows their votes.
function enableNeighborQueries(player) {
  const { section } = player;
  let queryIndex = null;

  function drawNeighbors() {
    if (queryIndex === null) return;
    const table = player.animation.neighbors;
    const start = queryIndex * table.ks.at(-1);
    const indices = atob(table.neighbor_indices).slice(start, start + table.ks[player.frameIndex]);
    const [x, y] = table.query_pixels[queryIndex];
    const ends = [...indices].map((byte) => table.sample_pixels[byte.charCodeAt(0)]);
    const lines = ends.map((end) => `M${x} ${y}L${end.join(" ")}`).join("");
    section.querySelector(".neighbors").innerHTML =
      `<path d="${lines}"/><circle cx="${x}" cy="${y}" r="3.5"/>`;
    const votes = table.votes[player.frameIndex].slice(queryIndex * table.class_names.length);
    const totals = table.class_names.map((name, index) => `${name}: ${votes[index]}`);
    section.querySelector(".status").textContent = `Votes for this query. ${totals.join(", ")}.`;
  }

  section.addEventListener("frame", drawNeighbors);
  addPointerListener(section, (event) => {
    const plot = event.target.closest(".queryable");
    if (!plot) return;
    const toViewBox = plot.getScreenCTM().inverse();
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(toViewBox);
    const queries = player.animation.neighbors.query_pixels;
    const distances = queries.map(([x, y]) => Math.hypot(x - pointer.x, y - pointer.y));
    queryIndex = distances.indexOf(Math.min(...distances));
    drawNeighbors();
  });
  addArrowKeyListener(section, ".queryable", (dx, dy) => {
    const size = Math.sqrt(player.animation.neighbors.query_pixels.length);
    const current = queryIndex ?? Math.floor(size / 2) * (size + 1);
    const row = clamp(Math.floor(current / size) + dy, 0, size - 1);
    const column = clamp((current % size) + dx, 0, size - 1);
    queryIndex = row * size + column;
    drawNeighbors();
  });
}

// The tree: highlights a node together with its region.
function enableNodeHighlighting({ section }) {
  const status = section.querySelector(".status");
  const hint = status.textContent;
  let nodeId = null;

  function highlightNode(id) {
    nodeId = id;
    for (const element of section.querySelectorAll("[data-node]")) {
      element.classList.toggle("highlighted", element.dataset.node === id);
    }
    status.textContent = section.querySelector(".node.highlighted")?.dataset.text ?? hint;
  }

  section.addEventListener("frame", () => highlightNode(null));
  addPointerListener(section, (event) => {
    // The samples cover parts of the regions, so the event's target may not be the region.
    const elements = document.elementsFromPoint(event.clientX, event.clientY);
    const target = elements.map((element) => element.closest("[data-node]")).find(Boolean);
    if (target) highlightNode(target.dataset.node);
  });
  addArrowKeyListener(section, ".tree", (dx, dy) => {
    const lastId = section.querySelectorAll(".node").length - 1;
    highlightNode(String(nodeId === null ? 0 : clamp(Number(nodeId) + dx + dy, 0, lastId)));
  });
}

for (const section of document.querySelectorAll("section")) {
  const player = new Player(section);
  player.loadAnimation();
  if (player.animation.neighbors) enableNeighborQueries(player);
  if (section.querySelector(".tree")) enableNodeHighlighting(player);
}

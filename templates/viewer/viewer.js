// The page view: fills viewer.html.j2 with one page at a time.

const LABELS_AT_FIT = 12; // more would hide the page, until it is zoomed
const MOST_LABELS = 100;
const CROWDED = 200; // boxes
const MOST_DETAILS = 5;
const ZOOM_KEYS = { "+": "+", "=": "+", "-": "-", 0: "0" };

function boundsOf(boxes) {
  const extreme = (pick, side) => boxes.map((box) => box[side]).reduce((a, b) => pick(a, b));
  const [left, top] = ["left", "top"].map((side) => extreme(Math.min, side));
  return { left, top, right: extreme(Math.max, "right"), bottom: extreme(Math.max, "bottom") };
}

class Viewer {
  /** `step` is called with -1 or 1 to go to the previous or the next page. */
  constructor(home, vocabulary, step) {
    this.vocabulary = vocabulary;
    this.root = one(".viewer", home);
    this.form = one("form", this.root);
    this.tip = one(".tip", this.root);
    this.stage = new Stage(one(".stage", this.root), (scale) => {
      for (const pattern of all("pattern", this.root)) pattern.setAttribute("patternTransform", `scale(${scale})`);
      this.spreadLabels();
    });
    this.form.addEventListener("input", () => this.applySwitches());
    this.root.addEventListener("click", ({ target }) => {
      if (target.dataset.step) step(Number(target.dataset.step));
      if (target.dataset.zoom) this.stage.zoomBy(target.dataset.zoom);
    });
    home.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches('[type="range"], .scroll')) return;
      const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (way && event.shiftKey) this.stage.frame.scrollBy(60 * way, 0);
      else if (way) step(way);
      else if (ZOOM_KEYS[event.key]) this.stage.zoomBy(ZOOM_KEYS[event.key]);
      else return;
      event.preventDefault();
    });
    for (const type of ["pointermove", "pointerdown"]) this.stage.sheet.addEventListener(type, (event) => this.hover(event));
    this.stage.sheet.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.point([]));
  }

  part(name) {
    return one(`[data-part="${name}"]`, this.root);
  }

  /** The state of the controls, as a query string. */
  get switches() {
    return new URLSearchParams(new FormData(this.form)).toString();
  }

  set switches(query) {
    const given = new URLSearchParams(query);
    for (const input of this.form.elements) {
      if (input.type === "checkbox") input.checked = given.has(input.name);
      else input.value = given.get(input.name);
    }
  }

  /** `mark` picks the faults that the reader came for. */
  show(record, image, { place, hasPrevious, hasNext, mark }) {
    const { root, vocabulary } = this;
    if (this.part("faults").contains(document.activeElement)) this.stage.frame.focus();
    this.boxes = boxesOf(record);
    const faults = faultsOf(record, this.boxes).filter((fault) => fault.boxes.length);
    const marked = mark ? faults.filter(mark) : [];
    this.draw(record, image, faults, marked);

    const notes = [place, record.document !== record.name && record.document, !image && "no image"];
    this.part("name").textContent = this.part("name").title = record.name;
    this.part("place").textContent = notes.filter(Boolean).join(" · ");
    all("[data-step]", root).forEach((button, at) => button.setAttribute("aria-disabled", at ? !hasNext : !hasPrevious));
    all("[data-share]", root).forEach((share, at) => (share.textContent = record.shares[at]));
    all("[data-figure]", root).forEach((figure, at) => {
      figure.textContent = record.figures[at];
      figure.parentElement.hidden = !record.figures[at];
    });
    const below = record.below_threshold ? `; ${NUMBERS.format(record.below_threshold)} more below the threshold` : "";
    const [regions, boxes] = SIDES.map((side) => record.drawing[side].length);
    this.part("counts").textContent = `${counted(regions, "region")}, ${counted(boxes, "box", "boxes")}${below}`;
    const rows = [...new Set([...marked, ...faults])].map((fault) => this.faultRow(fault, marked.includes(fault)));
    this.part("faults").replaceChildren(...(rows.length ? rows : [element("li", { class: "note" }, "None on this page.")]));
    for (const tab of all("[data-tab]", root)) tab.replaceChildren(pageMatrix(tab.dataset.tab, record, vocabulary));
  }

  draw(record, image, faults, marked) {
    const drawing = pageDrawing(record, image, this.vocabulary);
    const hatching = this.vocabulary.states.map(([key], at) =>
      shape("path", { "data-hatch": key, fill: `url(#hatch-${key})`, d: record.drawing.states[at] }),
    );
    this.probe = shape("path", { fill: "none", "fill-rule": "evenodd" });
    this.pointed = shape("g", { class: "boxes pointed" });
    drawing.append(
      shape("g", { class: "hatching" }, ...hatching),
      shape("g", { class: this.boxes.length > CROWDED ? "boxes crowded" : "boxes" }, ...outlinesOf(this.boxes)),
      shape("g", { class: "boxes marked" }, ...outlinesOf(marked.flatMap((fault) => fault.boxes))),
      this.pointed,
      this.probe,
    );
    const labelled = (marked.length ? marked : faults).slice(0, MOST_LABELS);
    const labels = element("div", { class: "labels", "aria-hidden": true }, ...labelled.map((fault) => this.label(fault, record.drawing)));
    this.stage.show(record.drawing, drawing, labels);
    this.point([]);
    this.applySwitches();
  }

  label(fault, { width, height }) {
    const { left, top, right } = boundsOf(fault.boxes);
    const [cause] = this.vocabulary.causes[fault.cause];
    const percent = (share) => `${100 * Math.min(Math.max(share, 0), 1)}%`;
    const [side, gap] = left < 0.55 * width ? ["left", left / width] : ["right", 1 - right / width];
    const style = `${side}:${percent(gap)};top:${percent(top / height)};max-width:${percent(1 - gap)}`;
    return element("span", { style }, element("b", {}, `${cause}:`), ` ${faultWords(fault, this.vocabulary)}`);
  }

  /** Moves a label down until it is on the stage, and hides none of those before it. */
  spreadLabels() {
    const labels = all(".labels > span", this.root).filter((label, at) => {
      label.style.marginTop = 0;
      label.hidden = at >= LABELS_AT_FIT * this.stage.zoom ** 2;
      return !label.hidden;
    });
    const { top: ceiling } = this.stage.sheet.getBoundingClientRect();
    const placed = [];
    labels.map((label) => label.getBoundingClientRect()).forEach((place, at) => {
      const wanted = place.y;
      const hides = (other) => place.left < other.right && other.left < place.right && Math.abs(place.y - other.y) < place.height;
      place.y = Math.max(place.y, ceiling);
      for (let other; (other = placed.find(hides)); ) place.y = other.bottom + 1;
      placed.push(place);
      labels[at].style.marginTop = `${place.y - wanted}px`;
    });
  }

  /** A fault's row gives a keyboard what hovering gives a mouse. */
  faultRow(fault, isMarked) {
    const [cause, meaning] = this.vocabulary.causes[fault.cause];
    const enter = ({ currentTarget }) => {
      const { left, top } = currentTarget.getBoundingClientRect();
      this.point(fault.boxes, { clientX: left, clientY: top }, { toLeft: true });
    };
    const leave = () => this.point([]);
    const click = () => this.stage.closeIn(boundsOf(fault.boxes));
    const listeners = { click, focus: enter, pointerenter: enter, blur: leave, pointerleave: leave };
    const text = [element("span", { class: "tag", title: meaning }, cause), faultWords(fault, this.vocabulary)];
    return element("li", {}, element("button", { type: "button", class: isMarked ? "marked" : undefined, ...listeners }, ...text));
  }

  applySwitches() {
    const { root, form } = this;
    const isOn = (name) => form.elements[name].checked;
    const showIf = (selector, shown) => all(selector, this.stage.sheet).forEach((node) => node.toggleAttribute("hidden", !shown));
    for (const [key] of this.vocabulary.states) showIf(`[data-state="${key}"], [data-hatch="${key}"]`, isOn(key));
    for (const name of [...SIDES, "labels"]) showIf(`.${name}`, isOn(name));
    showIf(".hatching", isOn("hatched"));
    root.classList.toggle("hatched", isOn("hatched"));
    one(".states", this.stage.sheet).setAttribute("fill-opacity", form.elements.opacity.value);
    this.spreadLabels();
  }

  hover(event) {
    const { x, y } = this.stage.pointAt(event);
    const area = (box) => (box.right - box.left) * (box.bottom - box.top);
    const holds = (box) => {
      if (x < box.left || x > box.right || y < box.top || y > box.bottom) return false;
      this.probe.setAttribute("d", box.path);
      return !box.path.endsWith("z") || this.probe.isPointInFill(new DOMPoint(x, y)); // a mask's edges enclose nothing
    };
    const under = this.boxes.filter((box) => this.form.elements[box.side].checked && holds(box));
    this.point(under.sort((a, b) => area(a) - area(b)), event);
  }

  /** Outlines some boxes, and gives their details beside the pointer. */
  point(boxes, pointer, { toLeft = false } = {}) {
    const { tip } = this;
    this.pointed.replaceChildren(...outlinesOf(boxes));
    tip.hidden = !boxes.length;
    if (tip.hidden) return;
    const more = boxes.length > MOST_DETAILS ? [element("small", {}, `and ${boxes.length - MOST_DETAILS} more`)] : [];
    tip.replaceChildren(...boxes.slice(0, MOST_DETAILS).map((box) => boxDetails(box, this.vocabulary)), ...more);
    const beside = (at, length, room, before) => Math.max(0, before || at + length + 20 > room ? at - length - 16 : at + 16);
    tip.style.left = `${beside(pointer.clientX, tip.offsetWidth, innerWidth, toLeft)}px`;
    tip.style.top = `${beside(pointer.clientY, tip.offsetHeight, innerHeight, false)}px`;
  }
}

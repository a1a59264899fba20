// Zooms and moves both sides of a page together.

const MOST_ZOOM = 16;
const ZOOM_STEP = 1.6;

function linkZoom(spread) {
  const sides = all("svg.drawing", spread);
  const { width, height } = sides[0].viewBox.baseVal;
  // The zoom, and the top left corner of what is shown, as shares of the page.
  let view = { zoom: 1, x: 0, y: 0 };

  function show(zoom, x, y) {
    const within = (share) => Math.min(Math.max(share, 0), 1 - 1 / zoom);
    view = { zoom, x: within(x), y: within(y) };
    spread.classList.toggle("zoomed", zoom > 1);
    spread.style.setProperty("--zoom", zoom);
    const box = [view.x * width, view.y * height, width / zoom, height / zoom].join(" ");
    for (const side of sides) side.setAttribute("viewBox", box);
  }

  /** The point at shares `x` and `y` of the frame stays where it is. */
  function zoomBy(factor, x = 0.5, y = 0.5) {
    const zoom = Math.min(Math.max(view.zoom * factor, 1), MOST_ZOOM);
    const shrink = 1 / view.zoom - 1 / zoom;
    show(zoom, view.x + x * shrink, view.y + y * shrink);
  }

  const moveBy = (x, y) => show(view.zoom, view.x + x / view.zoom, view.y + y / view.zoom);

  for (const side of sides) {
    const pointedAt = (event) => {
      const frame = side.getBoundingClientRect();
      return [(event.clientX - frame.left) / frame.width, (event.clientY - frame.top) / frame.height];
    };
    let last;
    side.addEventListener("dblclick", (event) => zoomBy(ZOOM_STEP ** 2, ...pointedAt(event)));
    side.addEventListener("pointerdown", (event) => {
      last = pointedAt(event);
      side.setPointerCapture(event.pointerId);
    });
    side.addEventListener("pointermove", (event) => {
      if (!side.hasPointerCapture(event.pointerId)) return;
      const [x, y] = pointedAt(event);
      moveBy(last[0] - x, last[1] - y);
      last = [x, y];
    });
    const wheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoomBy(Math.exp(-event.deltaY / 300), ...pointedAt(event));
    };
    side.addEventListener("wheel", wheel, { passive: false });
  }

  spread.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS) || view.zoom === 1) return;
    event.preventDefault();
    const [down, across] = ARROWS[event.key];
    moveBy(across / 8, down / 8);
  });
  const button = (text, label, click) => element("button", { class: "button", type: "button", "aria-label": label, click }, text);
  one("header", spread).append(
    element(
      "div",
      { class: "controls" },
      button("+", "Zoom in", () => zoomBy(ZOOM_STEP)),
      button("−", "Zoom out", () => zoomBy(1 / ZOOM_STEP)),
      button("Fit", "Fit the page", () => show(1, 0, 0)),
    ),
  );
}

all(".spread").forEach(linkZoom);
addEventListener("beforeprint", () => all("details").forEach((details) => (details.open = true)));

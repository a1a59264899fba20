// Draws a page's record (see writers/html/page_records.py), and puts its boxes and faults into words.

/** The image under the COTe states. */
function pageDrawing({ drawing: { width, height, states } }, image, vocabulary) {
  const paths = vocabulary.states.map(([key, fill], at) => shape("path", { "data-state": key, fill, d: states[at] }));
  return shape(
    "svg",
    { class: "drawing", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    shape("rect", { width, height, fill: "#fff" }),
    ...(image ? [shape("image", { href: image, width, height, preserveAspectRatio: "none" })] : []),
    shape("g", { class: "states", "fill-opacity": vocabulary.opacity }, ...paths),
  );
}

const SIDES = ["truth", "predictions"];

/** A path for each side of some boxes. */
const outlinesOf = (boxes) =>
  SIDES.map((side) => shape("path", { class: side, d: boxes.map((box) => (box.side === side ? box.path : "")).join("") }));

function boxesOf(record) {
  return SIDES.flatMap((side) =>
    record.drawing[side].map((path, at) => {
      const box = { side, path, left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
      for (const [key, column] of Object.entries(record[side])) box[key] = column[at];
      // An outline's numbers are x and y by turns.
      path.match(/-?\d+/g)?.forEach((number, place) => {
        const [low, high] = place % 2 ? ["top", "bottom"] : ["left", "right"];
        [box[low], box[high]] = [Math.min(box[low], number), Math.max(box[high], number)];
      });
      return box;
    }),
  );
}

function faultsOf(record, boxes) {
  const faults = new Map(
    record.faults.map(([number, cause, label, predictedLabel, finding]) => [number, { cause, label, predictedLabel, finding, boxes: [] }]),
  );
  for (const box of boxes) faults.get(box.fault)?.boxes.push(box);
  return [...faults.values()];
}

/** The faults that `mark` picks are outlined. */
function thumbnail(record, image, vocabulary, mark) {
  const drawing = pageDrawing(record, image, vocabulary);
  const marked = mark ? faultsOf(record, boxesOf(record)).filter(mark).flatMap((fault) => fault.boxes) : [];
  drawing.append(shape("g", { class: "boxes marked" }, ...outlinesOf(marked)));
  return drawing;
}

/** What went wrong, to follow the name of its cause: "Table called Picture", or "3 Text regions in one box". */
function faultWords({ cause, label, predictedLabel, boxes }, { classes, causes }) {
  const name = (at) => `\u2068${classes[at]}\u2069`;
  const [truth, predicted] = [name(label), name(predictedLabel)];
  const [regions, parts] = SIDES.map((side) => boxes.filter((box) => box.side === side));
  const kinds = [...new Set(regions.map((box) => box.label))].map(name);
  const count = regions.length;
  // Regions that other boxes find are no part of a merge, so one or none may be left.
  const merged =
    count < 2 ? `${truth} and more`
    : kinds.length === 1 ? `${count} ${truth} regions`
    : count === 2 ? kinds.join(" and ")
    : `${count} regions`;
  const called = label === predictedLabel ? "" : `, called ${predicted}`;
  return {
    wrong_class: `${truth} called ${predicted}`,
    duplicate: `extra ${predicted} box${label === predictedLabel ? "" : ` on ${truth}`}`,
    merge: `${merged} in one box`,
    split: `${truth} in ${parts.length > 1 ? parts.length : "several"} boxes`,
    loose_fit: truth + called,
    spurious: `${predicted} box`,
    missed: truth,
  }[causes[cause][2]];
}

function boxDetails(box, { classes, poses, causes }) {
  const isTruth = box.side === "truth";
  const facts = [
    box.score !== undefined && `score ${box.score.toFixed(3)}`,
    box.pose >= 0 && `pose ${poses[box.pose]}`,
    box.iou !== null && `IoU ${box.iou.toFixed(3)} with ${classes[box.partnerLabel]}`,
  ];
  const verdict = box.ignored ? "Not counted" : box.cause < 0 ? "Matched" : causes[box.cause][0];
  return element(
    "p",
    {},
    element("i", { class: `swatch ${isTruth ? "truth" : "predicted"}` }),
    element("b", {}, isTruth ? "Truth: " : "Predicted: ", element("bdi", {}, classes[box.label])),
    element("span", { class: box.cause < 0 ? "tag right" : "tag" }, verdict),
    element("small", {}, facts.filter(Boolean).join(" · ")),
  );
}

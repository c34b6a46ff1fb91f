export const WINDOW_MILLIS = 40_000;

const MARGIN = { left: 40, right: 4, top: 10, bottom: 20 };

/**
 * Draws the latest samples in an SVG. `series` maps a style (area, line or limit) to the field of the
 * samples that is drawn in it.
 */
export function plot(svg, samples, series) {
  const { width, height } = svg.getBoundingClientRect();
  const now = samples.at(-1).at;
  const top = roundUp(Math.max(...Object.values(series).flatMap((f) => samples.map((s) => s[f]))));
  const x = (at) => width - MARGIN.right - ((now - at) / WINDOW_MILLIS) * (width - MARGIN.left - MARGIN.right);
  const y = (value) => height - MARGIN.bottom - (value / top) * (height - MARGIN.top - MARGIN.bottom);

  const shapes = [];
  const add = (tag, attributes, text = "") => {
    const shape = document.createElementNS(svg.namespaceURI, tag);
    Object.entries(attributes).forEach(([name, value]) => shape.setAttribute(name, value));
    shape.textContent = text;
    shapes.push(shape);
  };

  for (const value of [0, top / 2, top]) {
    add("path", { class: "grid", d: `M${MARGIN.left},${y(value)}H${x(now)}` });
    add("text", { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" }, compact.format(value));
  }
  for (let ago = 0; ago <= WINDOW_MILLIS; ago += WINDOW_MILLIS / 4) {
    const label = ago ? `−${ago / 1000} s` : "now";
    add("text", { x: x(now - ago), y: height - 4, "text-anchor": ago ? "middle" : "end" }, label);
  }
  for (const [style, field] of Object.entries(series)) {
    const points = samples.map((sample) => `${x(sample.at)},${y(sample[field])}`).join("L");
    const d = style === "area" ? `M${x(samples[0].at)},${y(0)}L${points}V${y(0)}` : `M${points}`;
    add("path", { class: style, d });
  }
  svg.replaceChildren(...shapes);
}

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** Returns a top for the axis that is above the value, and whose half is a round number. */
function roundUp(value) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value / 4)));
  return (Math.floor(value / unit) + 1) * unit;
}

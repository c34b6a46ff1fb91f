// Keeps each pool's recent figures, and draws them. The server keeps no history for the console.
"use strict";

/** The charts show the shortest of these that holds the history. */
const WINDOWS_MILLIS = [30_000, 60_000, 120_000, 300_000];
/** Samples further apart are not joined: the tab was hidden, or the server did not answer. */
const GAP_MILLIS = 15_000;

const CHARTS = [
  {
    id: "tasks",
    title: "Tasks a second",
    format: rate,
    series: { submitted: "line.grey", completed: "area.green", failed: "line.amber", lost: "area.red" },
  },
  { id: "threads", title: "Threads", format: short, series: { busy: "area.blue", alive: "line.grey", max: "limit.grey" } },
  { id: "queue", title: "Queue", format: short, series: { queued: "area.amber", capacity: "limit.grey" } },
  { id: "time", title: "Time, p95 over 10 s", format: duration, series: { run: "area.violet", wait: "line.amber" } },
];

const histories = new Map();

const lostOf = (counts) => counts.rejected + counts.dropped + counts.abandoned;

function record({ name, counts, gauges, settings, recent }) {
  const at = Date.now();
  // Lower counts than before mean that the application has restarted.
  const samples = (histories.get(name) ?? []).filter(
    (sample) => at - sample.at <= WINDOWS_MILLIS.at(-1) && sample.counts.submitted <= counts.submitted,
  );
  const before = samples.findLast((sample) => at - sample.at >= 900 && at - sample.at < GAP_MILLIS);
  const perSecond = (count) => (before ? (1000 * (count(counts) - count(before.counts))) / (at - before.at) : undefined);
  samples.push({
    at,
    counts,
    submitted: perSecond((c) => c.submitted),
    completed: perSecond((c) => c.completed),
    failed: perSecond((c) => c.failed),
    lost: perSecond(lostOf),
    busy: gauges.active,
    alive: gauges.threads,
    max: settings.maxSize,
    queued: gauges.queued,
    capacity: settings.queueCapacity,
    run: recent.runTime.p95Millis,
    wait: recent.waitTime.p95Millis,
  });
  histories.set(name, samples);
}

const windowOf = (samples) => WINDOWS_MILLIS.find((millis) => samples.at(-1).at - samples[0].at <= millis);

/** Returns a top for the axis that is above the value, and whose half is a round number. */
function roundUp(value) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value / 4)));
  return (Math.floor(value / unit) + 1) * unit;
}

/** A limit far above the values is left off the scale, where it would flatten them. */
function topOf(samples, series) {
  const peak = (fields) => Math.max(0, ...fields.flatMap((field) => samples.map((sample) => sample[field] ?? 0)));
  const fields = Object.keys(series);
  const values = peak(fields.filter((field) => !series[field].startsWith("limit")));
  return roundUp(peak(fields) <= Math.max(100, 10 * values) ? peak(fields) : values);
}

/** `series` maps a field of the samples to the classes that it is drawn with. */
function plot(samples, series, span, marked) {
  const top = topOf(samples, series);
  const x = (sample) => (100 - (100 * (samples.at(-1).at - sample.at)) / span).toFixed(2);
  const paths = Object.entries(series).map(([field, classes]) => {
    const runs = [];
    for (const sample of samples.filter((s) => s[field] <= top)) {
      if (!runs.length || sample.at - runs.at(-1).at(-1).at >= GAP_MILLIS) {
        runs.push([]);
      }
      runs.at(-1).push(sample);
    }
    const line = (run) => "M" + run.map((s) => `${x(s)},${(100 - (100 * s[field]) / top).toFixed(1)}`).join("L");
    const area = (run) => `${line(run)}V100H${x(run[0])}`;
    return [
      classes.startsWith("area") && el(`path.fill.${classes}`, { d: runs.map(area).join("") }),
      samples.some((s) => s[field] > 0) && el(`path.${classes}`, { d: runs.map(line).join("") }),
    ];
  });
  return el(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    el("path.grid", { d: "M0,0H100M0,50H100M0,100H100" }),
    paths,
    marked && el("path.grey", { d: `M${x(marked)},0V100` }),
  );
}

/** A small chart of completed and lost tasks. It has no axis, so its history can fill it. */
function trend(name) {
  const samples = histories.get(name);
  return plot(samples, { completed: "area.green", lost: "area.red" }, Math.max(10_000, samples.at(-1).at - samples[0].at));
}

/** `pointer` is where the pointer is in a chart, from 0 to 1. The legends then give that moment. */
function charts(name, pointer) {
  const samples = histories.get(name);
  const span = windowOf(samples);
  const marked = pointer && (samples.findLast((s) => s.at <= samples.at(-1).at - (1 - pointer) * span) ?? samples[0]);
  const shown = marked || samples.at(-1);
  const labels = (axis, texts) => el(`div.${axis}`, { "aria-hidden": true }, texts.map((text) => el("span", {}, text)));
  return CHARTS.map(({ id, title, format, series }) => {
    const top = topOf(samples, series);
    const legend = Object.entries(series).map(([field, classes]) =>
      el(`span.key.${classes}`, {}, `${field} `, el("strong", {}, shown[field] === undefined ? "–" : format(shown[field]))),
    );
    return el(
      "figure.card",
      { id: `${id}-chart` },
      el("figcaption", {}, el("h2", {}, title, marked && el("small", {}, new Date(marked.at).toLocaleTimeString())), legend),
      labels("y-axis", [format(top), format(top / 2), "0"]),
      plot(samples, series, span, marked),
      labels("x-axis", [`${duration(span)} ago`, duration(span / 2), "now"]),
    );
  });
}

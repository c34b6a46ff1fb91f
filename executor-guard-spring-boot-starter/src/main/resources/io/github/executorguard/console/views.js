// Turns the endpoint's JSON into elements.
"use strict";

/** From the worst to the best. */
const STATES = {
  STALLED: { label: "Stalled", tone: "red" },
  FAILING_DOWNSTREAM: { label: "Failing downstream", tone: "red" },
  SLOW_DOWNSTREAM: { label: "Slow downstream", tone: "red" },
  SATURATED: { label: "Saturated", tone: "red" },
  BACKLOGGED: { label: "Backlogged", tone: "amber" },
  ABSORBING_BURST: { label: "Absorbing a burst", tone: "blue" },
  HEALTHY: { label: "Healthy", tone: "green" },
};

const stateOf = (pool) => STATES[pool.diagnosis.state];
const rankOf = (pool) => Object.keys(STATES).indexOf(pool.diagnosis.state);
const isInTrouble = (pool) => ["red", "amber"].includes(stateOf(pool).tone);
const deadOf = (pool) => pool.durable?.dead ?? 0;
const badge = (pool) => el(`span.badge.${stateOf(pool).tone}`, {}, stateOf(pool).label);
/** The summary starts with the state, which the badge already gives. */
const evidence = (pool) => pool.diagnosis.summary.replace(/^[\w ]+: (.)/, (_, first) => first.toUpperCase());

const note = (...text) => el("p.note", {}, text);
const bar = (tone, value, max) => el(`progress.${tone}`, { value, max: max || 1, "aria-hidden": true });
const figure = (label, value, { alarm, detail } = {}) =>
  el("div", {}, el("dt", {}, label), el(alarm ? "dd.alarm" : "dd", {}, value), detail && el("dd.note", {}, detail));

// All pools

function showOverview(pools, filter) {
  const troubled = pools.filter(isInTrouble).length;
  const lost = sum(pools, (pool) => pool.recent.lostPerSecond);
  const dead = sum(pools, deadOf);
  show(
    "totals",
    figure("Pools in trouble", `${troubled} of ${pools.length}`, { alarm: troubled }),
    figure("Busy threads", whole(sum(pools, (pool) => pool.gauges.active))),
    figure("Queued tasks", whole(sum(pools, (pool) => pool.gauges.queued))),
    figure("Finished a second", rate(sum(pools, (pool) => pool.recent.finishedPerSecond))),
    figure("Lost a second", rate(lost), { alarm: lost }),
    pools.some((pool) => pool.durable) && figure("Dead calls", whole(dead), { alarm: dead }),
  );

  const rows = pools
    .filter((pool) => pool.name.toLowerCase().includes(filter.trim().toLowerCase()))
    .sort((a, b) => rankOf(a) - rankOf(b) || deadOf(b) - deadOf(a) || a.name.localeCompare(b.name, "en", { numeric: true }))
    .map(poolRow);
  const headings = ["Pool", "State", "Threads", "Queue", "Trend", "Finished/s", "Lost/s", "Run p95"];
  const head = el("thead", {}, el("tr", {}, headings.map((text) => el("th", {}, text))));
  const none = pools.length
    ? note("No pool has that in its name.")
    : note("This application has no pools. Declare one under ", el("code", {}, "executor-guard.pools"), ".");
  show("pools", rows.length ? el("table", {}, head, el("tbody", {}, rows)) : none);
}

function poolRow(pool) {
  const { name, gauges, settings, recent, findings, durable } = pool;
  const cell = (label, ...content) => el("td", { "data-label": label }, content);
  const usage = (tone, used, most) => [`${short(used)} of ${short(most)}`, bar(tone, used, most)];
  return el(
    "tr",
    { "data-key": name },
    el(
      "th",
      { scope: "row" },
      el("a", { href: "#" + new URLSearchParams({ pool: name }) }, name),
      deadOf(pool) && el("span.tag.red", {}, counted(deadOf(pool), "dead call")),
      durable?.backlog && el("span.tag.grey", {}, `${whole(durable.backlog)} stored`),
      findings.length && el("span.tag.amber", {}, counted(findings.length, "finding")),
      isInTrouble(pool) && note(evidence(pool)),
    ),
    el("td", {}, badge(pool)),
    cell("Threads", usage("blue", gauges.active, settings.maxSize)),
    cell("Queue", usage("amber", gauges.queued, settings.queueCapacity)),
    el("td", {}, trend(name)),
    cell("Finished/s", rate(recent.finishedPerSecond)),
    cell("Lost/s", el(recent.lostPerSecond ? "span.alarm" : "span", {}, rate(recent.lostPerSecond))),
    cell("Run p95", recent.finishedPerSecond ? duration(recent.runTime.p95Millis) : "–"),
  );
}

// One pool

function showPool(pool) {
  $("diagnosis").className = `card ${stateOf(pool).tone}`;
  show("diagnosis", el("strong", { id: "state", role: "status" }, stateOf(pool).label), el("p", {}, evidence(pool)));
  show("counts", outcomes(pool));
  show("advice", advice(pool));
  show("running", pool.running.length ? pool.running.map(runningTask) : note("No task is running."));
  show("methods", el("h2", {}, "Thread time", el("small", {}, "by method, since start")), methodShares(pool.methods));
  show("keys", pool.keys.length && [el("h2", {}, "Keys", el("small", {}, "with the most work now")), keyShares(pool.keys)]);
  $("durable").hidden = !pool.durable;
  show("backlog", pool.durable && backlog(pool.durable));
  const settings = Object.entries(pool.profile).map(([key, value]) => [el("dt", {}, key), el("dd", {}, value)]);
  show("profile", note(pool.admission), el("dl", {}, settings));
}

function outcomes({ counts, losses, gauges }) {
  const { submitted, completed, failed, cancelled } = counts;
  const lost = lostOf(counts);
  const reasons = Object.entries(losses).map(([reason, count]) => `${reason}: ${whole(count)}`);
  return [
    figure("Submitted", whole(submitted)),
    figure("Completed", whole(completed)),
    figure("Failed", whole(failed), { alarm: failed }),
    figure("Cancelled", whole(cancelled)),
    figure("Lost", whole(lost), { alarm: lost, detail: reasons.join(", ") }),
    figure("Unfinished", whole(submitted - completed - failed - cancelled - lost), {
      detail: gauges.heldCallers && `${counted(gauges.heldCallers, "caller")} held`,
    }),
  ];
}

const advice = ({ recommendation, findings, limit, profile }) => [
  el("h3", {}, "Recommendation"),
  el("p", {}, recommendation.summary),
  profile.growth === "adaptive" && [el("h3", {}, `Adaptive limit: ${limit.tasks}`), el("p", {}, limit.summary)],
  findings.map(({ id, problem, fix }) => el("div.finding.amber", {}, el("h3", {}, id), el("p", {}, problem), note(fix))),
];

/** The class, method and line of the top frame that is not the JDK's. */
const placeOf = (stack) => stack.find((frame) => !/^(javax?|jdk|sun)\./.test(frame))?.match(/[^.]+\.[^.]+\(.*/)?.[0];

const runningTask = ({ name, key, thread, runningMillis, stack }) =>
  el(
    "details.item",
    { "data-key": thread },
    el(
      "summary",
      {},
      el("span.amount", {}, duration(runningMillis)),
      el("strong", {}, name),
      key !== name && key && el("span.tag.grey", {}, key),
      el("small", {}, [thread, placeOf(stack)].filter(Boolean).join(" · ")),
    ),
    el("pre", {}, stack.join("\n") || "The task ended before its stack was read."),
  );

const share = (name, fraction, amount, detail) =>
  el("div.share", { "data-key": name }, el("span", {}, name), el("span.amount", {}, amount), bar("violet", fraction, 1), note(detail));

const methodShares = (methods) =>
  methods.length
    ? methods.map(({ name, calls, threadSeconds, threadTimeShare }) =>
        share(name, threadTimeShare, `${whole(100 * threadTimeShare)}%`, `${counted(calls, "call")}, ${duration(1000 * threadSeconds)}`),
      )
    : note("No task has run yet.");

function keyShares(keys) {
  const total = sum(keys, (usage) => usage.threadSeconds) || 1;
  return keys.map(({ key, running, queued, threadSeconds }) =>
    share(key, threadSeconds / total, duration(1000 * threadSeconds), `${whole(running)} running, ${whole(queued)} queued`),
  );
}

const backlog = ({ backlog, waiting, waitSeconds, dead, storeFailures, ordered, unreadable }) => [
  figure("Backlog", whole(backlog), { alarm: unreadable, detail: unreadable && "The table cannot be read: this is old." }),
  figure("Due", whole(waiting), { detail: waiting && `for up to ${duration(1000 * waitSeconds)}` }),
  ordered?.behind && figure("Behind their key", whole(ordered.behind), { detail: `most: ${ordered.largestKey}` }),
  figure("Dead", whole(dead), { alarm: dead }),
  storeFailures && figure("Not stored", whole(storeFailures), { alarm: true, detail: "by this instance" }),
];

function showDeadCalls({ count, items }, { retry, retryAll, discard }) {
  const button = (text, label, onclick) => el("button.write", { "aria-label": label, onclick }, text);
  const rows = items.map(({ id, name, key, attempts, failedAt, error, behind }) =>
    el(
      "div.item.dead-call",
      { "data-key": id },
      el(
        "div",
        {},
        el("strong", {}, name),
        key && el("span.tag.grey", {}, key),
        behind && el("span.tag.amber", {}, `holds up ${counted(behind, "call")}`),
        note([counted(attempts, "attempt"), failedAt && new Date(failedAt).toLocaleString(), id].filter(Boolean).join(" · ")),
      ),
      el("div.buttons", {}, button("Retry", `Retry ${id}`, () => retry(id)), button("Discard", `Discard ${id}`, () => discard(id))),
      error && el("pre", {}, error),
    ),
  );
  const title = count > items.length ? `The latest ${items.length} of ${whole(count)} dead calls` : "Dead calls";
  show("dead", rows.length && [el("div.heading", {}, el("h3", {}, title), button("Retry all", "Retry all", retryAll)), rows]);
}

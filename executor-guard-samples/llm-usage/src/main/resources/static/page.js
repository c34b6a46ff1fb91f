import { plot, WINDOW_MILLIS } from "./chart.js";

const POOL = "actuator/executorguard/usageExecutor";
const BACKLOG = "actuator/metrics/executor.guard.durable.backlog";
const BURST = { chats: 800, seconds: 4 };
const STEADY = { chats: 20, seconds: 1 };
const DELAY_MILLIS = { usual: 50, slow: 500 };

const $ = (id) => document.getElementById(id);
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

let samples = [];
let settingsShown;
let recommended;

async function call(path, body) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, { ...post, signal: AbortSignal.timeout(30_000) });
  const answer = response.status === 204 ? {} : await response.json();
  if (!response.ok) {
    throw new Error(answer.detail ?? answer.error);
  }
  return answer;
}

/** Writes only what has changed, or a screen reader would announce it again. */
function show(element, text) {
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

function showList(list, lines) {
  if (list.textContent === lines.join("")) {
    return;
  }
  list.replaceChildren(
    ...lines.map((textContent) => Object.assign(document.createElement("li"), { textContent })),
  );
}

/** Runs a control's action, and puts the sentence that it returns, or its failure, in a note. */
async function report(note, action) {
  try {
    show(note, (await action()) ?? "");
    note.classList.remove("error");
  } catch (failure) {
    show(note, failure.message);
    note.classList.add("error");
  }
}

// What the pool reports

function showPool(pool) {
  const { state, summary } = pool.diagnosis;
  $("diagnosis").dataset.state = state;
  show($("state"), state[0] + state.slice(1).toLowerCase().replace("_", " "));
  show($("summary"), summary.replace(/^[\w ]+: (.)/, (_, first) => first.toUpperCase()));

  const { submitted, completed, dropped, failed, cancelled, rejected, abandoned } = pool.counts;
  const other = failed + cancelled + rejected + abandoned;
  const unfinished = submitted - completed - dropped - other;
  for (const [id, count] of Object.entries({ submitted, completed, dropped, other, unfinished })) {
    show($(id), whole(count));
  }

  recommended = pool.recommendation.sizes;
  $("recommended").ariaDisabled = !recommended;
  show($("recommendation"), pool.recommendation.summary);
  showList($("findings"), pool.findings.map((f) => `${f.id}: ${f.problem} ${f.fix}`));
  showList($("methods"), pool.methods.map((m) => `${whole(100 * m.threadTimeShare)}% ${m.name}`));

  // The form is left alone, for typing in, until the pool's settings change.
  if (settingsShown !== JSON.stringify(pool.settings)) {
    settingsShown = JSON.stringify(pool.settings);
    fillForm(pool.settings);
  }
  showCharts(pool);
}

function showCharts({ gauges, settings, counts }) {
  const at = performance.now();
  // Lower counts than before mean that the application has restarted.
  samples = samples.filter((s) => at - s.at <= WINDOW_MILLIS && s.counts.submitted <= counts.submitted);
  const before = samples.findLast((s) => at - s.at >= 900);
  const rate = (count) => (before ? (1000 * (counts[count] - before.counts[count])) / (at - before.at) : 0);
  const now = { at, counts, ...gauges, ...settings, drops: rate("dropped"), arrivals: rate("submitted") };
  samples.push(now);

  const chart = (id, series, text) => {
    plot($(id).querySelector("svg"), samples, series);
    show($(id).querySelector(".now"), text);
  };
  chart("threads-chart", { limit: "maxSize", line: "threads", area: "active" }, `${now.active} busy of ${now.threads}`);
  chart("queue-chart", { limit: "queueCapacity", area: "queued" }, `${whole(now.queued)} of ${whole(now.queueCapacity)}`);
  chart("drops-chart", { line: "arrivals", area: "drops" }, `${whole(now.drops)} of ${whole(now.arrivals)}`);
}

function showControls({ batching, databaseDelayMillis }) {
  $("batching").checked = batching;
  $("slow").checked = databaseDelayMillis >= DELAY_MILLIS.slow;
  show($("delay"), `now ${whole(databaseDelayMillis)} ms`);
}

function fillForm(values) {
  Object.entries(values).forEach(([name, value]) => ($("resize").elements[name].value = value));
}

async function repeat(millis, step, onFailure) {
  for (;;) {
    await step().catch(onFailure);
    await pause(millis);
  }
}

// What the controls do

const sendTraffic = (traffic) => call("traffic", { ...traffic, billed: $("billed").checked });

/** One at a time, so that an older answer cannot undo a newer choice. */
let controlCalls = Promise.resolve();
function syncControls(change) {
  const turn = controlCalls.then(() => call("controls", change));
  const done = (controlCalls = turn.catch(() => {}));
  return turn.then((controls) => void (done === controlCalls && showControls(controls)));
}

$("burst").onclick = async () => {
  // A button that is really disabled would lose the keyboard's focus.
  if ($("burst").ariaDisabled === "true") {
    return;
  }
  $("burst").ariaDisabled = true;
  show($("burst-result"), "Sending…");
  await report($("burst-result"), async () => {
    const before = await call(POOL);
    await sendTraffic(BURST);
    const dropped = (await call(POOL)).counts.dropped - before.counts.dropped;
    return `Sent ${BURST.chats} chats: ${dropped ? whole(dropped) : "none"} dropped.`;
  });
  $("burst").ariaDisabled = false;
};

let steadyIsRunning = false;
$("steady").onchange = async () => {
  if (steadyIsRunning) {
    return;
  }
  steadyIsRunning = true;
  await report($("load-error"), async () => {
    while ($("steady").checked) {
      await sendTraffic(STEADY);
    }
  });
  steadyIsRunning = $("steady").checked = false;
};

$("slow").onchange = ({ target }) =>
  report($("load-error"), () => syncControls({ databaseDelayMillis: DELAY_MILLIS[target.checked ? "slow" : "usual"] }));

$("batching").onchange = ({ target }) =>
  report($("load-error"), () => syncControls({ batching: target.checked }));

$("resize").onsubmit = (event) => {
  event.preventDefault();
  report($("resize-result"), async () => {
    const pool = await call(POOL, Object.fromEntries(new FormData($("resize"))));
    return `Applied: ${pool.admission}.`;
  });
};

$("recommended").onclick = () => {
  if (recommended) {
    fillForm(recommended);
    $("resize").requestSubmit();
  }
};

repeat(
  250,
  async () => showPool(await call(POOL)),
  (failure) => {
    delete $("diagnosis").dataset.state;
    show($("state"), "No answer");
    show($("summary"), `The figures below are old. Trying again. (${failure.message})`);
  },
);

// Apart from the pool's figures, which must go on when these wait for a database connection.
repeat(
  1000,
  async () => {
    await syncControls();
    show($("backlog"), whole((await call(BACKLOG)).measurements[0].value));
    show($("charges"), whole((await call("billing")).charges));
  },
  () => ["backlog", "charges"].forEach((id) => show($(id), "–")),
);

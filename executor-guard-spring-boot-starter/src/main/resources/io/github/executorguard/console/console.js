// Chooses the view, polls for it, and carries out the user's changes.
"use strict";

const POLL_MILLIS = 1000;
/** The overview slows down as it grows, so that a server reports on at most 50 pools a second. */
const POLL_MILLIS_PER_POOL = 20;
/** Listing dead calls queries the database, so it is done this seldom unless their number changes. */
const DEAD_POLL_MILLIS = 30_000;
const DEAD_CALLS_SHOWN = 20;

/** What is on show. It is replaced on navigation, so that a late answer for the last view is ignored. */
let view;
let timer;

function navigate() {
  const name = new URLSearchParams(location.hash.slice(1)).get("pool");
  view = { name, deadListed: 0 };
  document.title = `${name ?? "All pools"} · executor-guard`;
  $("overview").hidden = $("pool").hidden = true;
  $("home").hidden = !name;
  show("title", name ?? "All pools");
  ["dead", "dead-result", "resize-result"].forEach((id) => show(id));
  poll();
}

async function poll() {
  clearTimeout(timer);
  if (document.hidden) {
    return;
  }
  const polled = view;
  const turn = (polled.turn = Symbol());
  const isLatest = () => polled === view && turn === view.turn;
  try {
    const answer = await read(polled.name ? pathOf(polled.name) : "?view=overview");
    if (isLatest()) {
      (polled.name ? acceptPool : acceptOverview)(answer);
      showConnection();
    }
  } catch (failure) {
    if (isLatest()) {
      showConnection(failure);
    }
  }
  if (isLatest()) {
    timer = setTimeout(poll, Math.max(POLL_MILLIS, POLL_MILLIS_PER_POOL * (view.pools?.length ?? 0)));
  }
}

function showConnection(failure) {
  view.answeredAt = failure ? view.answeredAt : new Date();
  document.body.classList.toggle("stale", Boolean(failure));
  show("connection", failure ? "Not live" : "Live");
  show(
    "problem",
    failure && [
      failure.message,
      view.answeredAt && ` These figures are from ${view.answeredAt.toLocaleTimeString()}.`,
      [401, 403].includes(failure.status)
        ? el("button", { onclick: () => location.reload() }, "Log in again")
        : " Trying again.",
    ],
  );
}

function acceptOverview({ pools }) {
  view.pools = Object.values(pools);
  view.pools.forEach(record);
  showOverview(view.pools, $("filter").value);
  $("overview").hidden = false;
}

function acceptPool(pool) {
  record(pool);
  showPool(pool);
  show("charts", charts(pool.name, view.pointer));
  // The form is left alone, for typing in, until the pool's settings change.
  if (JSON.stringify(pool.settings) !== JSON.stringify(view.pool?.settings)) {
    fillForm(pool.settings);
  }
  // A button that is really disabled would lose the keyboard's focus.
  $("recommended").ariaDisabled = !pool.recommendation.sizes;
  if (deadOf(pool) !== view.deadListed || (deadOf(pool) && Date.now() - view.deadListedAt > DEAD_POLL_MILLIS)) {
    view.deadListed = deadOf(pool);
    listDeadCalls();
  }
  view.pool = pool;
  $("pool").hidden = false;
}

function fillForm(values) {
  Object.entries(values).forEach(([name, value]) => ($("resize").elements[name].value = value));
}

/** Runs an action, and shows the sentence that it returns, or its failure, unless the user has left. */
async function report(id, action) {
  const started = view;
  const [text, failed] = await action().then((text) => [text, false], (failure) => [failure.message, true]);
  if (started === view && text) {
    show(id, el(failed ? "span.alarm" : "span", {}, text));
  }
}

function listDeadCalls() {
  const started = view;
  view.deadListedAt = Date.now();
  return report("dead-result", async () => {
    const list = await read(`${pathOf(started.name, "dead")}?limit=${DEAD_CALLS_SHOWN}`);
    if (started === view) {
      view.deadListed = list.count;
      showDeadCalls(list, deadCallActions);
    }
  });
}

async function changeDeadCalls(method, ...id) {
  $("dead-result").focus({ preventScroll: true }); // the button is about to go
  await report("dead-result", async () => {
    const { retried, discarded } = await write(method, pathOf(view.name, "dead", ...id));
    return discarded ? "Discarded 1 call." : `Retrying ${counted(retried, "call")}.`;
  });
  if (view.pool?.durable) {
    await listDeadCalls();
  }
}

const deadCallActions = {
  retry: (id) => changeDeadCalls("POST", id),
  retryAll: () => confirm(`Retry every dead call of ${view.name}?`) && changeDeadCalls("POST"),
  discard: (id) => confirm(`Discard call ${id}? It will never run.`) && changeDeadCalls("DELETE", id),
};

$("resize").onsubmit = (event) => {
  event.preventDefault();
  show("resize-result", "Applying…");
  report("resize-result", async () => {
    await write("POST", pathOf(view.name), Object.fromEntries(new FormData($("resize"))));
    return "Applied to this instance, until it restarts.";
  });
};

$("recommended").onclick = () => {
  if (view.pool.recommendation.sizes) {
    fillForm(view.pool.recommendation.sizes);
    $("apply").focus();
  }
};

$("filter").oninput = () => showOverview(view.pools, $("filter").value);

$("charts").onpointermove = $("charts").onpointerleave = ({ target, clientX }) => {
  const box = target.closest("svg")?.getBoundingClientRect();
  view.pointer = box && (clientX - box.left) / box.width;
  if (view.pool) {
    show("charts", charts(view.name, view.pointer));
  }
};

window.onhashchange = () => {
  navigate();
  $("title").focus();
};
document.onvisibilitychange = poll;

$("sizes").disabled = document.body.dataset.writable !== "true";
// A link names its pool in the query, since a login form would lose a fragment.
const linked = new URLSearchParams(location.search).get("pool");
if (linked) {
  history.replaceState(null, "", `${location.pathname}#${new URLSearchParams({ pool: linked })}`);
}
navigate();

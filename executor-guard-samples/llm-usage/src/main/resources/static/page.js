const POOL = "actuator/executorguard/usageExecutor";
const BURST = { chats: 800, seconds: 4 };
const STEADY = { chats: 20, seconds: 1 };
const DELAY_MILLIS = { usual: 50, slow: 500 };

const $ = (id) => document.getElementById(id);
const say = (text) => ($("result").textContent = text);
const sayFailure = (failure) => say(failure.message);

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

const sendTraffic = (traffic) => call("traffic", { ...traffic, billed: $("billed").checked });

async function sendBurst() {
  say("Sending…");
  const before = await call(POOL);
  await sendTraffic(BURST);
  const dropped = (await call(POOL)).counts.dropped - before.counts.dropped;
  say(`Sent ${BURST.chats} chats: ${dropped || "none"} dropped.`);
}

$("burst").onclick = async () => {
  // A button that is really disabled would lose the keyboard's focus.
  if ($("burst").ariaDisabled !== "true") {
    $("burst").ariaDisabled = true;
    await sendBurst().catch(sayFailure);
    $("burst").ariaDisabled = false;
  }
};

/** Each runs after the one before, so that two senders never overlap and the last choice wins. */
function inTurn(action) {
  let last = Promise.resolve();
  return () => (last = last.then(action).catch(sayFailure));
}

$("steady").onchange = inTurn(async () => {
  while ($("steady").checked) {
    await sendTraffic(STEADY);
  }
});
$("slow").onchange = inTurn(() => call("controls", { databaseDelayMillis: DELAY_MILLIS[$("slow").checked ? "slow" : "usual"] }));
$("batching").onchange = inTurn(() => call("controls", { batching: $("batching").checked }));

call("controls").then(({ batching, databaseDelayMillis }) => {
  $("batching").checked = batching;
  $("slow").checked = databaseDelayMillis >= DELAY_MILLIS.slow;
}, sayFailure);

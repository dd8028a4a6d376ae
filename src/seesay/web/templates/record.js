// The recording page: one screen at a time, and one action for each button.

import { askForMicrophone, startRecording } from "./microphone.js";
import { ask, deliver, outbox } from "./outbox.js";

const USES = ["train", "voice", "share"];
const MOST_BYTES = {{ most_bytes }};
const LONG_PAUSE = 10 * 60_000; // milliseconds without a touch, after which somebody else may hold the phone
const STORED = `seesay ${location.pathname}`;
const part = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const explained = new Set(); // the screens whose prompt this person has heard
let key; // of whoever is speaking. It is never stored, so a page that opens has to ask
let screen, me, answers, shown, verdict, take, endRecording, photo, skipped;
let busy = false;
let touched = Date.now();

// The numbers of this phone's people, by key. They are read anew each time, since another tab may have added some.
const people = () => JSON.parse(localStorage.getItem(STORED))?.people ?? {};
const remember = (key, number) => localStorage.setItem(STORED, JSON.stringify({ people: { ...people(), [key]: number } }));

function randomId(bytes) {
  return [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function signOf(number) {
  const signs = part("signs").content.children;
  return signs[(number - 1) % signs.length].cloneNode(true);
}

// Screens.

function show(name) {
  screen = document.querySelector("main").dataset.screen = name;
  for (const element of all("[data-in]")) element.hidden = !element.dataset.in.split(" ").includes(name);
  if (!shown && !part("frame").hidden) {
    part("frame").hidden = true; // spoken consent is about the answers, not a picture
    part("answers").hidden = false;
  }
  if (!shown?.said) part("model").hidden = true;
  if (!skipped) part("unskip").hidden = true;
  part("stage").classList.toggle("alone", part("frame").hidden);
  part("prompt").textContent = WORDING[name] ?? "";
  part("hear").dataset.hear = name;
  part("hear").hidden = !PROMPTS[name] || name === "recording";
  scrollTo(0, 0);
}

// Show a screen, and say its prompt the first time. True if nothing cut that short.
async function explain(name, always = false) {
  kit.clear();
  show(name);
  if (explained.has(name) && !always) return true;
  explained.add(name);
  return kit.hear(name);
}

function showMe(found) {
  me = found;
  remember(key, me.number);
  part("sign").replaceChildren(signOf(me.number));
  part("count").textContent = me.count;
  for (const row of all("[data-use]")) row.classList.toggle("allowed", me.consent.includes(row.dataset.use));
}

function showPicture(found) {
  shown = found;
  if (shown) part("picture").src = shown.picture;
  if (!shown?.said) return void part("said").removeAttribute("src");
  part("said").src = shown.said.sound;
  part("words").textContent = shown.said.text;
}

const readyScreen = () => (shown ? { right: "confirm", wrong: "correct" }[verdict] ?? "ready" : "agree");

async function nextPicture() {
  const found = await ask("POST", "next", key);
  verdict = null;
  showPicture(found);
  if (!shown?.said) return void explain(shown ? "ready" : "finished");
  explain("judge").then(async (heard) => {
    if (!heard) return;
    if (shown.said.unsure) {
      part("notice").dataset.state = "doubt"; // its speech begins with the signal of doubt
      part("notice").querySelector("span").textContent = kit.say("unsure");
    }
    part("said").play().catch(() => {});
  });
}

function review() {
  URL.revokeObjectURL(part("take").src);
  part("take").src = URL.createObjectURL(new Blob([take.wav], { type: "audio/wav" }));
  const doubtful = ["clipped", "faint", "interrupted"].includes(take.fault);
  document.querySelector("[data-do=keep]").classList.toggle("plain", doubtful);
  document.querySelector("[data-do=again]").classList.toggle("plain", !doubtful);
  if (!take.fault) return void explain("review");
  show("review");
  part("prompt").textContent = "";
  part("hear").dataset.hear = take.fault;
  kit.doubt(take.fault);
}

function putTakeAway() {
  take = null;
  part("take").removeAttribute("src");
  part("take").load();
}

async function dropTake() {
  if (take) await outbox.remove(take);
  putTakeAway();
}

async function sendTake() {
  take.kept = true;
  await outbox.put(take);
  show("sending");
  kit.wait("saving");
  await deliver(take).finally(putTakeAway);
  if (shown) part("count").textContent = ++me.count;
  await Promise.race([kit.done("saved"), pause(1200)]);
}

// A take that was not kept stays in the outbox, and comes back when its speaker does.
function askWho() {
  putTakeAway();
  key = me = skipped = null;
  explained.clear();
  part("people").replaceChildren(...Object.entries(people()).map(([theirs, number]) => {
    const button = Object.assign(document.createElement("button"), { className: "button plain" });
    button.append(signOf(number), number);
    button.setAttribute("aria-label", kit.say("speaker", { number }));
    button.addEventListener("click", () => act(() => become(theirs)));
    return button;
  }));
  explain(part("people").children.length ? "who" : "welcome");
}

async function become(theirs) {
  kit.wait();
  const found = await ask("GET", "me", theirs);
  if (!found) {
    remember(theirs, undefined);
    return askWho();
  }
  key = theirs;
  showMe(found);
  take = (await outbox.all()).find((one) => one.key === key && !one.kept);
  if (me.withdrawn) {
    await dropTake();
    return void explain("withdrawn");
  }
  if (!take) return nextPicture();
  verdict = take.verdict;
  showPicture(take.shown);
  review();
}

async function askNext() {
  if (answers.length < USES.length) {
    explain(`ask_${USES[answers.length]}`, true);
    return pause(kit.DOUBLE_TAP);
  }
  kit.wait();
  const consent = USES.filter((_, index) => answers[index]);
  showMe(await ask("PUT", "consent", key, JSON.stringify({ consent })));
  shown = null;
  explain("agree", true);
}

async function judge(given) {
  kit.wait();
  await ask("PUT", `verdicts/${shown.id}?verdict=${given}`, key);
  verdict = given;
  explain(readyScreen());
}

function showLevel(level, clips) {
  part("loudness").style.width = `${100 * level}%`;
  part("loudness").classList.toggle("over", clips);
}

// Buttons.

const actions = {
  who: () => (take ? void explain("unkept", true) : askWho()),
  keep_and_leave: () => sendTake().then(askWho),
  drop_and_leave: () => dropTake().then(askWho),
  start() {
    key = randomId(16);
    return actions.change();
  },
  change() {
    answers = [];
    return askNext();
  },
  yes: () => askNext(answers.push(true)),
  no: () => askNext(answers.push(false)),
  back() {
    if (!answers.length) return me ? actions.me() : askWho();
    answers.pop();
    return askNext();
  },
  async me() {
    kit.wait();
    showMe(await ask("GET", "me", key));
    explain(me.withdrawn ? "withdrawn" : "me", true);
  },
  go_on: () => become(key),
  leave() {
    explain("leave", true);
    return pause(kit.DOUBLE_TAP);
  },
  async withdraw() {
    kit.wait();
    showMe(await ask("DELETE", "consent", key));
    await dropTake();
    explain("withdrawn", true);
  },
  right: () => judge("right"),
  wrong: () => judge("wrong"),
  async record() {
    kit.clear();
    try {
      if (PROMPTS.recording && !explained.has("recording")) await sayToSpeak();
      endRecording = await startRecording(showLevel, () => screen === "recording" && act(actions.stop));
    } catch {
      return void kit.fail("no_microphone");
    }
    skipped = null;
    show("recording");
    navigator.vibrate?.(20);
  },
  async stop() {
    await pause(250); // people touch the button as they say the last sound
    const sound = endRecording();
    if (sound.fault === "silent") {
      show(readyScreen());
      return void kit.fail("silent");
    }
    // The model's words are not stored with it, since their speaker may withdraw.
    take = { id: randomId(6), key, shown: shown && { ...shown, said: null }, verdict, kept: false, ...sound };
    await outbox.put(take);
    review();
  },
  async again() {
    await dropTake();
    explain(readyScreen());
  },
  async keep() {
    await sendTake();
    kit.wait();
    await nextPicture();
  },
  async skip() {
    kit.wait();
    await ask("PUT", `skips/${shown.id}`, key);
    skipped = { id: shown.id, photo: photo?.id === shown.id && photo.bytes };
    await Promise.all([nextPicture(), pause(kit.DOUBLE_TAP)]);
  },
  async unskip() {
    const { id, photo: bytes } = skipped;
    skipped = null;
    if (bytes) return sendPhoto(bytes); // the laptop deletes a photo that is skipped
    kit.wait();
    await ask("DELETE", `skips/${id}`, key);
    await nextPicture();
  },
  photo: () => part("camera").click(),
  reload: () => location.reload(),
};

// Before the take, so that the prompt is not in it.
async function sayToSpeak() {
  await askForMicrophone();
  explained.add("recording");
  part("prompt").textContent = WORDING.recording;
  await Promise.race([kit.hear("recording"), pause(10_000)]);
  kit.hush();
}

async function sendPhoto(bytes) {
  kit.wait();
  await ask("POST", "photo", key, bytes);
  await nextPicture();
  photo = { id: shown?.id, bytes };
}

// True if the page has turned to asking who is speaking.
function askAfterPause() {
  if (!key || busy || screen === "recording" || Date.now() - touched < LONG_PAUSE) return false;
  act(askWho);
  return true;
}

// One action at a time. The buttons are off until it is over.
async function act(action) {
  if (busy) return;
  const buttons = () => all("[data-do], #people button");
  busy = true;
  buttons().forEach((button) => (button.disabled = true));
  try {
    await action();
  } catch (error) {
    if (error.key === "withdrawn") return await become(key);
    if (error.key !== "not_picture") show("stuck");
    kit.fail(error.key ?? "no_answer");
    if (!error.key) throw error;
  } finally {
    busy = false;
    buttons().forEach((button) => (button.disabled = screen === "recording" && Boolean(button.closest("header"))));
    if (!document.activeElement.matches("#notice, audio")) focusMainButton();
  }
}

// So that the space bar starts and stops a take. A question has no answer in advance.
function focusMainButton() {
  const [main, other] = all(".actions > .button:not([hidden], .plain)");
  (main && !other ? main : part("prompt")).focus({ preventScroll: true, focusVisible: false });
}

async function begin() {
  const invited = location.hash.match(/^#([0-9a-f]{32})$/)?.[1]; // from a speaker's own QR code
  history.replaceState(null, "", location.pathname);
  kit.wait();
  let refusal;
  for (const waiting of (await outbox.all()).filter((one) => one.kept)) {
    await deliver(waiting).catch((error) => (refusal = error.key));
  }
  await (invited ? become(invited) : askWho());
  if (refusal) kit.fail(refusal);
  kit.keep("recording", "will_retry", "stay_open", "saved", "silent", "clipped", "faint", "interrupted", "review");
}

for (const button of all("[data-do]")) button.addEventListener("click", () => act(actions[button.dataset.do]));
part("camera").addEventListener("change", () => {
  const [file] = part("camera").files;
  part("camera").value = "";
  if (file?.size > MOST_BYTES) kit.fail("too_long");
  else if (file && key) act(async () => sendPhoto(await file.arrayBuffer()));
});
// A sleeping phone runs no timers, so the first touch after a pause is checked too.
document.addEventListener("click", (event) => {
  if (askAfterPause()) event.stopPropagation();
  touched = Date.now();
}, true);
document.addEventListener("visibilitychange", askAfterPause);
setInterval(askAfterPause, 5000);
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("hashchange", () => location.reload());
act(begin);

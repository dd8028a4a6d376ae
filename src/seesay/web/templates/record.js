// The recording page: one screen at a time, and one action for each button.

import { startRecording } from "./microphone.js";
import { ask, deliver, outbox } from "./outbox.js";

const USES = ["train", "voice", "share"];
const MOST_BYTES = {{ most_bytes }};
const DOUBLE_TAP = 500; // milliseconds for which a question takes no answer
const STORED = `seesay ${location.pathname}`;
const part = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// The people of this phone, by key, and whose turn it is.
const phone = JSON.parse(localStorage.getItem(STORED)) ?? { people: {}, key: null };
const remember = () => localStorage.setItem(STORED, JSON.stringify(phone));
const explained = new Set(); // the screens whose prompt this person has heard
let screen, me, answers, shown, verdict, take, endRecording;
let busy = false;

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
  phone.people[phone.key] = me.number;
  remember();
  part("sign").replaceChildren(signOf(me.number));
  part("count").textContent = me.count;
  for (const row of all("[data-use]")) row.classList.toggle("allowed", me.consent.includes(row.dataset.use));
}

function showPicture(found) {
  shown = found;
  if (shown) part("picture").src = shown.picture;
  if (!shown?.said) return;
  part("said").src = shown.said.sound;
  part("words").textContent = shown.said.text;
}

const readyScreen = () => (shown ? { right: "confirm", wrong: "correct" }[verdict] ?? "ready" : "agree");

async function nextPicture() {
  const found = await ask("POST", "next", phone.key);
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
  const doubtful = ["clipped", "faint"].includes(take.fault);
  document.querySelector("[data-do=keep]").classList.toggle("plain", doubtful);
  document.querySelector("[data-do=again]").classList.toggle("plain", !doubtful);
  if (!take.fault) return void explain("review");
  show("review");
  part("prompt").textContent = "";
  part("hear").dataset.hear = take.fault;
  kit.doubt(take.fault);
}

// A take that was not kept goes when its speaker leaves it, so that the next person cannot hear it.
async function dropTake() {
  for (const one of await outbox.all()) if (one.key === phone.key && !one.kept) await outbox.remove(one);
  take = null;
  part("take").removeAttribute("src");
  part("take").load();
}

async function become(key) {
  kit.wait();
  const found = await ask("GET", "me", key);
  if (!found) {
    delete phone.people[key];
    return actions.who();
  }
  phone.key = key;
  showMe(found);
  if (me.withdrawn) return void explain("withdrawn");
  take = (await outbox.all()).find((one) => one.key === key && !one.kept);
  if (!take) return nextPicture();
  verdict = take.verdict;
  showPicture(take.shown);
  review();
}

async function askNext() {
  if (answers.length < USES.length) {
    explain(`ask_${USES[answers.length]}`, true);
    return pause(DOUBLE_TAP);
  }
  kit.wait();
  const consent = USES.filter((_, index) => answers[index]);
  showMe(await ask("PUT", "consent", phone.key, JSON.stringify({ consent })));
  shown = null;
  explain("agree", true);
}

async function judge(given) {
  kit.wait();
  await ask("PUT", `verdicts/${shown.id}?verdict=${given}`, phone.key);
  verdict = given;
  explain(readyScreen());
}

function showLevel(level, clips) {
  part("loudness").style.width = `${100 * level}%`;
  part("loudness").classList.toggle("over", clips);
}

// Buttons.

const actions = {
  async who() {
    await dropTake();
    phone.key = me = null;
    remember();
    explained.clear();
    part("people").replaceChildren(...Object.entries(phone.people).map(([key, number]) => {
      const button = Object.assign(document.createElement("button"), { className: "button plain" });
      button.append(signOf(number), number);
      button.setAttribute("aria-label", kit.say("speaker", { number }));
      button.addEventListener("click", () => act(() => become(key)));
      return button;
    }));
    explain(part("people").children.length ? "who" : "welcome");
  },
  start() {
    phone.key = randomId(16);
    return actions.change();
  },
  change() {
    answers = [];
    return askNext();
  },
  yes: () => askNext(answers.push(true)),
  no: () => askNext(answers.push(false)),
  back() {
    if (!answers.length) return me ? actions.me() : actions.who();
    answers.pop();
    return askNext();
  },
  async me() {
    kit.wait();
    showMe(await ask("GET", "me", phone.key));
    explain(me.withdrawn ? "withdrawn" : "me", true);
  },
  go_on: () => become(phone.key),
  leave() {
    explain("leave", true);
    return pause(DOUBLE_TAP);
  },
  async withdraw() {
    kit.wait();
    showMe(await ask("DELETE", "consent", phone.key));
    await dropTake();
    explain("withdrawn", true);
  },
  right: () => judge("right"),
  wrong: () => judge("wrong"),
  async record() {
    kit.clear();
    try {
      endRecording = await startRecording(showLevel, () => screen === "recording" && act(actions.stop));
    } catch {
      return void kit.fail("no_microphone");
    }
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
    take = { id: randomId(6), key: phone.key, shown, verdict, kept: false, ...sound };
    await outbox.put(take);
    review();
  },
  async again() {
    await dropTake();
    explain(readyScreen());
  },
  async keep() {
    take.kept = true;
    await outbox.put(take);
    show("sending");
    kit.wait("saving");
    try {
      await deliver(take);
    } finally {
      await dropTake();
    }
    if (shown) part("count").textContent = ++me.count;
    await Promise.race([kit.done("saved"), pause(1200)]);
    kit.wait();
    await nextPicture();
  },
  async skip() {
    kit.wait();
    await ask("PUT", `skips/${shown.id}`, phone.key);
    await nextPicture();
  },
  photo: () => part("camera").click(),
  reload: () => location.reload(),
};

async function sendPhoto(file) {
  if (file.size > MOST_BYTES) return void kit.fail("too_long");
  kit.wait();
  await ask("POST", "photo", phone.key, await file.arrayBuffer());
  await nextPicture();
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
    if (error.key === "withdrawn") return await become(phone.key);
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
  await (invited ?? phone.key ? become(invited ?? phone.key) : actions.who());
  if (refusal) kit.fail(refusal);
  kit.keep("will_retry", "saved", "silent", "clipped", "faint", "review");
}

for (const button of all("[data-do]")) button.addEventListener("click", () => act(actions[button.dataset.do]));
part("camera").addEventListener("change", () => {
  const [file] = part("camera").files;
  if (file) act(() => sendPhoto(file)).finally(() => (part("camera").value = ""));
});
document.addEventListener("visibilitychange", () => screen === "recording" && document.hidden && act(actions.stop));
addEventListener("hashchange", () => location.reload());
act(begin);

"use strict";

const part = (id) => document.getElementById(id);
const english = (language) => /^eng?(-|$)/i.test(language);
const isHandheld = () => matchMedia("(pointer: coarse)").matches;
const REFUSALS = { 403: "withdrawn", 413: "too_large", 415: "not_picture", 501: "no_reading", 503: "busy" };
const WORTH_ANOTHER_TRY = ["no_answer", "too_slow", "busy", "failed"];
const SAYS_REMARKS = "saysRemarks" in part("result").dataset; // the model puts doubt, advice and writing into words
const OWN_PROMPTS = part("result").dataset.ownPrompts.split(" ");
const WRITING_BEGINS = /It says:|I am not sure, but it may say:|First there |I see no writing/;
const PHRASE_SECONDS = 120;
let asking = new AbortController(); // a new photo ends the wait for the last, and its speech
let lastFile, lastRead;
let present; // the answer on show: its prompts, its phrases so far, and the way to the next
let turn = 0; // of the speech: a new one ends the last

// Showing

function show(id, text) {
  part(id).textContent = text ?? "";
  (part(id).matches("dd") ? part(id).parentElement : part(id)).hidden = !text;
}

function showFigure(shown) {
  for (const id of ["invitation", "photo", "view"]) part(id).hidden = id !== shown;
  part("choose").hidden = part("take").hidden = shown === "view";
  part("cancel").hidden = part("shoot").hidden = shown !== "view";
}

function showPhoto(address) {
  URL.revokeObjectURL(part("photo").src);
  part("photo").src = address;
  showFigure("photo");
}

function lineItem({ text, unsure }) {
  const item = Object.assign(document.createElement("li"), { textContent: text, dir: "auto" });
  if (!unsure) return item;
  const note = text ? ` (${kit.say("unsure")})` : kit.say("gap");
  item.append(Object.assign(document.createElement("small"), { textContent: note }));
  item.className = "unsure";
  return item;
}

function showWriting(lines, read) {
  part("writing").replaceChildren(...lines.map(lineItem));
  part("writing-part").hidden = !read;
  part("read-now").hidden = Boolean(read);
  part("no-writing").hidden = Boolean(lines.length);
  part("read-all").hidden = !lines.length;
  if (!SAYS_REMARKS) part("unsaid").hidden = !lines.length;
}

// What the speech adds to the sentence, such as a closer name, or that some writing was unreadable.
function remarksOf({ text, spoken }) {
  if (!text || !spoken) return "";
  const sentence = text.replace(/\.$/, "").toLowerCase();
  const start = spoken.toLowerCase().indexOf(sentence);
  const rest = start < 0 ? spoken : spoken.slice(start + sentence.length).replace(/^[.\s]+/, "");
  return rest.split(WRITING_BEGINS)[0].trim(); // the writing has a list of its own
}

function showDescription(answer, read) {
  const described = Boolean(answer.tokens.length || answer.source);
  const words = answer.text || answer.ipa || answer.phones || answer.tokens.join(" ");
  const doubt = answer.unsure ? `${kit.say("unsure")}: ` : "";
  showPhoto(answer.image);
  show("words", words);
  const writing = answer.lines.map((line) => lineItem(line).textContent);
  show("spoken", (SAYS_REMARKS && answer.spoken) || [doubt + (words || kit.say("stored")), ...writing].join("\n"));
  show("remarks", (read || !answer.advice) && remarksOf(answer));
  show("kind", WORDING[`kind_${answer.kind}`]);
  show("source", answer.source);
  show("things", answer.things.map((thing) => `${thing.name} ${percent(thing.confidence)}`).join(", "));
  show("ipa", answer.text && answer.ipa);
  show("phones", answer.phones);
  show("confidence", described && answer.confidence !== null && percent(answer.confidence));
  showWriting(answer.lines, read);
  for (const advice of document.querySelectorAll("[data-advice]")) {
    advice.hidden = advice.dataset.advice !== answer.advice;
  }
  part("unsure").hidden = !answer.unsure;
  part("kind-tag").hidden = part("kind").hidden;
  part("stored").hidden = !answer.source;
  part("speech").parentElement.hidden = !answer.audio;
  part("result").hidden = false;
  part("text").focus(); // a screen reader reads it, and a phone scrolls to it
}

function percent(share) {
  return `${Math.round(100 * share)}%`;
}

// Speaking

// What is heard before the model's speech. `again` is whether its description has been heard already.
function openingOf(answer, read, again) {
  const declined = !(answer.tokens.length || answer.source);
  const doubts = [`advice_${answer.advice}`, answer.unsure && !(declined && answer.advice) && "unsure"];
  const prompts = doubts.filter((key) => OWN_PROMPTS.includes(key));
  const doubtful = Boolean(answer.unsure || answer.advice);
  if (SAYS_REMARKS) return { doubtful, prompts, speech: true, after: [] };
  const writing = read ? [answer.lines.length ? "unsaid" : "no_writing"] : [];
  if (again) return { doubtful: true, prompts: writing, speech: false, after: [] };
  const speech = !(declined && prompts.length); // which would be only signals
  return { doubtful: !speech, prompts, speech, after: writing };
}

// The address of a phrase's sound, or nothing after the last. The server makes them while the first ones play.
function phrase(said, place) {
  said.phrases[place] ??= said.nextLine(PHRASE_SECONDS).then((line) => {
    if (line?.warning) throw failure("no_voice", line.warning);
    return line?.audio;
  });
  return said.phrases[place];
}

// True if it played to its end. A browser may want a tap first.
function play(address) {
  const sound = part("speech");
  return new Promise((resolve) => {
    sound.onpause = sound.onended = sound.onerror = null;
    sound.src = address;
    applySpeed();
    const over = () => resolve(sound.ended);
    sound.play().then(() => (sound.onpause = sound.onended = sound.onerror = over), over);
  });
}

async function speak(said, opening = said.opening) {
  const mine = ++turn;
  kit.hush();
  if (opening.doubtful) await kit.tone("doubt");
  if (mine !== turn || !(await kit.hear(...opening.prompts))) return;
  try {
    for (let place = 0, address; opening.speech && (address = await phrase(said, place)); place++) {
      if (mine !== turn || !(await play(address))) return;
    }
    if (mine === turn) kit.hear(...opening.after);
  } catch (error) {
    if (mine === turn) fail(error); // a reading that stops short must not seem whole
  }
}

function listenOrStop(event) {
  event.stopPropagation(); // the kit would play only the present phrase
  if (event.currentTarget.classList.contains("playing")) return silence();
  part("speech").load(); // Safari then lets it play after the prompts
  speak(present);
}

function silence() {
  turn += 1;
  kit.hush();
}

// Asking

function stopAsking() {
  asking.abort();
  asking = new AbortController();
  silence();
  kit.clear();
  part("again").hidden = true;
  part("drop").ariaBusy = "false";
  return asking.signal;
}

function forget() {
  closeCamera();
  part("result").hidden = true;
  showFigure("invitation");
  return stopAsking();
}

function failure(key, detail) {
  const text = typeof detail === "string" && english(document.documentElement.lang) ? detail : kit.say(key);
  return Object.assign(new Error(text), { key });
}

function fail({ key = "failed", message }) {
  part("again").hidden = !WORTH_ANOTHER_TRY.includes(key);
  kit.fail(key, message);
}

async function* jsonLines(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) {
    const refusal = await response.json().catch(() => ({}));
    throw failure(REFUSALS[response.status] ?? "failed", refusal.detail);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
  if (rest) yield JSON.parse(rest);
}

// The answer, and a function that waits for each further line of it.
async function ask(file, read, rate, signal) {
  if (file.size > Number(part("drop").dataset.most)) throw failure("too_large");
  const bytes = await file.arrayBuffer().catch(() => null);
  if (!bytes) throw failure("unreadable");
  const body = new FormData();
  body.append("image", new Blob([bytes]), file.name ?? "photo.jpg");
  const address = `describe?speak=true&stream=true&preview=true&rate=${rate}&read=${read}`;
  const lines = jsonLines(address, { method: "POST", body, signal });
  const nextLine = (seconds) => new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(failure("too_slow")), 1000 * seconds);
    const broken = (error) => reject(error.key ? error : failure(error instanceof SyntaxError ? "failed" : "no_answer"));
    lines.next().then(({ value }) => resolve(value), broken).finally(() => clearTimeout(timer));
  });
  const answer = await nextLine((read ? 120 : 30) + file.size / 200_000); // time for a slow upload too
  if (!answer?.tokens) throw failure("failed");
  return { answer, nextLine };
}

// While the present photo is read, its card stays, so that nothing else moves under a finger.
async function describe(file, read = part("read").checked) {
  const again = file === lastFile && !part("result").hidden;
  if (file === lastFile && read === lastRead && part("drop").ariaBusy === "true") return;
  const signal = again ? stopAsking() : forget();
  if (again) showFigure("photo");
  else showPhoto(URL.createObjectURL(file));
  [lastFile, lastRead] = [file, read];
  const rate = Number(part("speed").value);
  part("drop").ariaBusy = "true";
  kit.wait(read ? "reading" : "looking");
  const outcome = await ask(file, read, rate, signal).catch((error) => error);
  if (signal.aborted) return;
  if (outcome instanceof Error) {
    stopAsking();
    if (outcome.key === "no_reading" && part("read").checked) part("read").click();
    return fail(outcome);
  }
  const { answer, nextLine } = outcome;
  part("drop").ariaBusy = "false";
  kit.clear();
  showDescription(answer, read);
  if (!answer.audio) return kit.doubt("no_voice");
  present = { opening: openingOf(answer, read), phrases: [answer.audio], nextLine, rate };
  part("speech").src = answer.audio;
  if (part("aloud").checked) speak(present, openingOf(answer, read, again));
  else kit.tone(answer.unsure || answer.advice ? "doubt" : "done");
}

function readPresentPhoto() {
  const isUnread = part("drop").ariaBusy === "true" ? !lastRead : !part("result").hidden && part("writing-part").hidden;
  if (part("read").checked && isUnread) describe(lastFile, true);
}

// What is no photo leaves the present answer as it is.
function receive(transfer) {
  if ([...transfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) kit.fail("folder");
  else if (transfer.files.length > 1) kit.fail("several");
  else if (transfer.files.length) describe(transfer.files[0]);
  else kit.fail("link");
}

// The camera. A phone or a tablet opens its own for a file field; a laptop's shows in the page.

async function openCamera() {
  if (isHandheld()) return part("camera").click();
  const signal = forget();
  const video = { width: { ideal: 1920 }, facingMode: "environment" };
  const stream = await navigator.mediaDevices?.getUserMedia({ video }).catch(() => null);
  if (signal.aborted) return stream?.getTracks().forEach((track) => track.stop());
  if (!stream) return kit.fail("no_camera");
  part("view").srcObject = stream;
  showFigure("view");
  part("shoot").focus();
}

function closeCamera() {
  part("view").srcObject?.getTracks().forEach((track) => track.stop());
  part("view").srcObject = null;
}

function shoot() {
  const { videoWidth: width, videoHeight: height } = part("view");
  if (!width) return; // it has no picture yet
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(part("view"), 0, 0);
  canvas.toBlob((photo) => describe(photo), "image/jpeg", 0.92);
}

// Settings

function stored(key, value) {
  try {
    return value === undefined ? localStorage.getItem(key) : localStorage.setItem(key, value);
  } catch {
    return null; // the browser stores nothing for this page
  }
}

function remember(id, usual, apply = () => {}) {
  const field = part(id);
  const isSwitch = field.type === "checkbox";
  if (isSwitch) field.checked = (stored(id) ?? usual) === "yes";
  else field.value = stored(id) ?? usual;
  apply();
  field.addEventListener("input", () => {
    stored(id, isSwitch ? (field.checked ? "yes" : "no") : field.value);
    apply();
  });
}

function applySpeed() {
  part("speed-shown").textContent = part("speed").ariaValueText = `${part("speed").value}×`;
  part("speech").playbackRate = part("speech").defaultPlaybackRate = part("speed").value / (present?.rate ?? 1);
}

remember("aloud", "yes", () => kit.speakNotices(part("aloud").checked));
remember("read", "no");
remember("speed", "1", applySpeed);

const clicks = {
  choose: () => part("file").click(),
  invitation: ({ target }) => (isHandheld() || target.closest("#emblem") ? openCamera() : part("file").click()),
  take: openCamera,
  shoot,
  again: () => describe(lastFile, lastRead),
  cancel: () => {
    forget();
    part("take").focus();
  },
  "read-now": () => describe(lastFile, true),
  "read-all": () => describe(lastFile, "all"),
};
for (const [id, action] of Object.entries(clicks)) part(id).addEventListener("click", action);
part("speech").nextElementSibling.addEventListener("click", listenOrStop);
part("read").addEventListener("change", readPresentPhoto);
for (const field of [part("file"), part("camera")]) {
  field.addEventListener("change", () => {
    if (field.files.length) describe(field.files[0]);
    field.value = ""; // so that the same file can be chosen again
  });
}
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") receive(event.dataTransfer);
  });
}
document.addEventListener("paste", (event) => receive(event.clipboardData));
// Most browsers cannot show HEIC or TIFF until the server sends it back as a JPEG.
part("photo").addEventListener("error", () => part("photo").hidden || showFigure("invitation"));

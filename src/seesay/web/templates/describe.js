"use strict";

const part = (id) => document.getElementById(id);
const english = (language) => /^eng?(-|$)/i.test(language);
const REFUSALS = { 413: "too_large", 415: "not_picture", 501: "no_reading", 503: "busy" };
const WORTH_ANOTHER_TRY = ["no_answer", "too_slow", "busy"];
let asking = new AbortController(); // a new photo ends the wait for the last
let lastFile, lastRead;
let spokenRate = 1; // at which the server made the present speech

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

function showWriting(lines, read) {
  const item = (line) => Object.assign(document.createElement("li"), { textContent: line, dir: "auto" });
  part("writing").replaceChildren(...lines.map(item));
  part("writing-part").hidden = !read;
  part("read-now").hidden = Boolean(read);
  part("no-writing").hidden = Boolean(lines.length);
  part("read-all").hidden = !lines.length;
}

// What the speech adds to the sentence, such as a closer name, or that some writing was unreadable.
function remarksOf({ text, spoken }) {
  if (!text || !spoken) return "";
  const sentence = text.replace(/\.$/, "").toLowerCase();
  const start = spoken.toLowerCase().indexOf(sentence);
  const rest = start < 0 ? spoken : spoken.slice(start + sentence.length).replace(/^[.\s]+/, "");
  return rest.split("It says:")[0].trim(); // the writing has a list of its own
}

function showDescription(answer, read) {
  const described = Boolean(answer.tokens.length || answer.source);
  const words = answer.text || answer.ipa || answer.phones || answer.tokens.join(" ");
  const doubt = answer.unsure ? `${kit.say("unsure")}: ` : "";
  showPhoto(answer.image);
  show("words", words);
  show("spoken", (english(part("text").lang) && answer.spoken) || doubt + (words || kit.say("stored")));
  show("remarks", (read || !answer.advice) && remarksOf(answer));
  show("kind", WORDING[`kind_${answer.kind}`]);
  show("source", answer.source);
  show("things", answer.things.map((thing) => `${thing.name} ${percent(thing.confidence)}`).join(", "));
  show("ipa", answer.text && answer.ipa);
  show("phones", answer.phones);
  show("confidence", described && answer.confidence !== null && percent(answer.confidence));
  showWriting(answer.writing, read);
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

// An English model puts its doubt and its advice into its speech. For another, the page's prompts do.
async function speak(answer) {
  if (!answer.audio) return kit.doubt("no_voice");
  part("speech").src = answer.audio;
  applySpeed();
  if (!part("aloud").checked) return kit.tone(answer.unsure || answer.advice ? "doubt" : "done");
  const translated = !english(part("text").lang) && !english(document.documentElement.lang);
  const remarks = translated ? [`advice_${answer.advice}`, answer.unsure && "unsure"] : [];
  if (await kit.hear(...remarks)) part("speech").play().catch(() => {}); // a browser may want a tap first
}

// Asking

function forget() {
  asking.abort();
  closeCamera();
  kit.clear();
  part("result").hidden = part("again").hidden = true;
  part("drop").ariaBusy = "false";
  showFigure("invitation");
}

function refuse(key) {
  forget();
  kit.fail(key);
}

function failure(key, detail) {
  const text = detail && english(document.documentElement.lang) ? detail : kit.say(key);
  return Object.assign(new Error(text), { key });
}

async function ask(file, read, rate, signal) {
  if (file.size > Number(part("drop").dataset.most)) throw failure("too_large");
  const bytes = await file.arrayBuffer().catch(() => null);
  if (!bytes) throw failure("unreadable");
  const body = new FormData();
  body.append("image", new Blob([bytes]), file.name ?? "photo.jpg");
  const seconds = (read ? 120 : 30) + file.size / 200_000; // time for a slow upload too
  const address = `describe?speak=true&preview=true&rate=${rate}&read=${read}`;
  const response = await kit.request(address, { method: "POST", body, signal }, seconds);
  const answer = await response.json().catch(() => ({}));
  if (!response.ok || !answer.tokens) throw failure(REFUSALS[response.status] ?? "failed", answer.detail);
  return answer;
}

async function describe(file, read = part("read").checked) {
  const shown = file === lastFile && !part("photo").hidden;
  forget();
  if (shown) showFigure("photo");
  else showPhoto(URL.createObjectURL(file));
  [lastFile, lastRead] = [file, read];
  asking = new AbortController();
  const { signal } = asking;
  const rate = Number(part("speed").value);
  part("drop").ariaBusy = "true";
  kit.wait(read ? "reading" : "looking");
  const outcome = await ask(file, read, rate, signal).catch((error) => error);
  if (signal.aborted) return;
  part("drop").ariaBusy = "false";
  if (outcome instanceof Error) {
    if (outcome.key === "no_reading" && part("read").checked) part("read").click();
    part("again").hidden = !WORTH_ANOTHER_TRY.includes(outcome.key);
    return kit.fail(outcome.key, outcome.message);
  }
  kit.clear();
  spokenRate = rate;
  showDescription(outcome, read);
  speak(outcome);
}

function receive(transfer) {
  if ([...transfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) refuse("folder");
  else if (transfer.files.length > 1) refuse("several");
  else if (transfer.files.length) describe(transfer.files[0]);
  else refuse("link");
}

// The camera. A phone or a tablet opens its own for a file field; a laptop's shows in the page.

async function openCamera() {
  if (matchMedia("(pointer: coarse)").matches) return part("camera").click();
  forget();
  const { signal } = (asking = new AbortController());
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
  part("speech").playbackRate = part("speed").value / spokenRate;
}

remember("aloud", "yes", () => kit.speakNotices(part("aloud").checked));
remember("read", "no");
remember("speed", "1", applySpeed);

const clicks = {
  choose: () => part("file").click(),
  invitation: () => part("file").click(),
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

// The linguist's view. A field is saved when it is left, and is tinted until the server has it.
"use strict";

const RETRY = 3000; // milliseconds
const all = (selector) => [...document.querySelectorAll(selector)];
const fields = all("input[type=text]");
const notice = document.getElementById("notice");
let queue = Promise.resolve(); // changes arrive in the order in which they were made
let retry;

// The server's answer. If it throws, the error's `status` is the server's, if there was one.
function request(method, address, body) {
  const options = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const attempt = async () => {
    const response = await kit.request(address, options);
    const answer = await response.json().catch(() => null);
    if (!response.ok) throw Object.assign(new Error(answer?.detail), { key: answer?.key, status: response.status });
    kit.clear(all("audio").find((sound) => !sound.paused));
    return answer;
  };
  return (queue = queue.then(attempt, attempt));
}

function report(error) {
  const text = `Not saved. ${error.message}`;
  if (notice.textContent.trim() === text) return;
  const focused = document.activeElement;
  kit.fail("no_answer", text);
  focused.focus();
}

// A reload shows what has changed with it, such as what must be made again.
const change = (...asked) => request(...asked).then(() => location.reload(), report);

async function rename(field, name) {
  const address = `speakers/${field.closest("section").dataset.speaker}/name`;
  try {
    await request("PUT", address, { name });
    field.defaultValue = name;
  } catch (error) {
    if (error.key !== "same_name") throw error;
    field.value = field.defaultValue;
    field.classList.remove("unsaved");
    if (confirm(error.message)) await change("PUT", address, { name, merge: true });
  }
}

const unsaved = () => fields.filter((field) => field.classList.contains("unsaved"));
const sending = new Set();

async function save(field) {
  if (sending.has(field)) return;
  sending.add(field);
  const text = field.value;
  try {
    if (field.name === "name") await rename(field, text);
    else await request("PUT", "cell", { audio: field.closest("section").dataset.audio, column: field.name, text });
    if (field.value === text) field.classList.remove("unsaved");
    else saveLater();
  } catch (error) {
    report(error);
    if (!(error.status < 500)) saveLater();
  }
  sending.delete(field);
}

const saveAll = () => unsaved().forEach(save);

function saveLater() {
  clearTimeout(retry);
  retry = setTimeout(saveAll, RETRY);
}

function play(field) {
  const sound = field?.closest(".take")?.querySelector("audio");
  if (!sound) return;
  sound.currentTime = 0;
  sound.play().catch(() => {});
}

fields.forEach((field, index) => {
  field.addEventListener("input", () => field.classList.add("unsaved"));
  field.addEventListener("change", saveAll);
  field.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") play(field);
    if (event.key !== "Enter") return;
    const next = field.name === "name" ? null : fields[index + 1];
    next?.focus();
    if (next?.name === "caption") play(next);
    saveAll();
  });
});

// A box sends only its own answer, since the others on this page may be out of date.
for (const box of all(".uses input")) {
  box.addEventListener("change", () => {
    const address = `speakers/${box.closest("section").dataset.speaker}/consent/${box.value}`;
    request(box.checked ? "PUT" : "DELETE", address).then(() => box.checked || location.reload(), (error) => {
      box.checked = !box.checked;
      report(error);
    });
  });
}

for (const button of all("[data-address]")) {
  const { method, address, question } = button.dataset;
  button.addEventListener("click", () => confirm(question) && change(method, address));
}

for (const button of all(".take .delete")) {
  button.addEventListener("click", async () => {
    const which = `?audio=${encodeURIComponent(button.closest("section").dataset.audio)}`;
    const holders = await request("GET", `made${which}`).catch(report);
    if (holders && confirm(["Delete this take for good?", ...holders].join("\n\n"))) change("DELETE", `take${which}`);
  });
}

const mover = document.getElementById("move");
const ticked = () => all(".take .tick:checked").map((box) => box.closest("section"));
for (const box of all(".take .tick")) box.addEventListener("change", () => (mover.hidden = !ticked().length));
mover.addEventListener("submit", (event) => {
  event.preventDefault();
  const [speaker] = mover.querySelector("select").selectedOptions;
  const withdrawn = ticked().filter((take) => "withdrawn" in take.dataset).map((take) => take.dataset.audio);
  const lines = [
    `Move ${ticked().length} to ${speaker.text}? That speaker's answers will then hold for them.`,
    "What was made of these takes comes under both speakers' answers.",
    withdrawn.length ? `These were withdrawn, and may come back into use: ${withdrawn.join(", ")}` : "",
  ];
  const takes = ticked().map((take) => take.dataset.audio);
  if (confirm(lines.join("\n\n").trim())) change("POST", "moves", { takes, speaker: speaker.value });
});

addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());

// The linguist's view. A field is saved when it is left, and is tinted until the server has it.
"use strict";

const fields = [...document.querySelectorAll("input[type=text]")];
let queue = Promise.resolve(); // changes arrive in the order in which they were made

// True if the server made the change.
function send(method, address, body) {
  const options = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const attempt = async () => {
    const response = await kit.request(address, options);
    if (!response.ok) throw new Error((await response.json()).detail);
    kit.clear();
    return true;
  };
  queue = queue.then(attempt).catch((error) => {
    const focused = document.activeElement;
    kit.fail("no_answer", `Not saved. ${error.message}`);
    focused.focus();
    return false;
  });
  return queue;
}

async function save(field) {
  const text = field.value;
  const { audio, speaker } = field.closest("section").dataset;
  const saved = audio
    ? await send("PUT", "cell", { audio, column: field.name, text })
    : await send("PUT", `speakers/${speaker}/name`, { name: text });
  if (saved && field.value === text) field.classList.remove("unsaved");
}

const unsaved = () => fields.filter((field) => field.classList.contains("unsaved"));
const saveAll = () => unsaved().forEach(save);

function play(field) {
  const sound = field?.closest(".take")?.querySelector("audio");
  if (!sound) return;
  sound.currentTime = 0;
  sound.play();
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

for (const uses of document.querySelectorAll(".uses")) {
  uses.addEventListener("change", async ({ target }) => {
    const consent = [...uses.querySelectorAll(":checked")].map((box) => box.value);
    const saved = await send("PUT", `speakers/${uses.closest("section").dataset.speaker}/consent`, { consent });
    if (!saved) target.checked = !target.checked;
    else if (!target.checked) location.reload(); // which shows what must be made again
  });
}

for (const button of document.querySelectorAll("[data-delete]")) {
  button.addEventListener("click", async () => {
    if (confirm(button.dataset.confirm) && (await send("DELETE", button.dataset.delete))) location.reload();
  });
}

addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());

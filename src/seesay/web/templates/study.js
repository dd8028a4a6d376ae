// The study's forms work without this. It adds sound, and keeps the page when an answer cannot be sent.
"use strict";

const form = document.forms[0];
const questions = [...document.querySelectorAll("fieldset")];
const unanswered = () => questions.find((question) => !question.querySelector(":checked"));
let sending = false;

function pointOut(question) {
  question.classList.add("missed");
  kit.fail("unanswered");
  question.querySelector("input").focus({ preventScroll: true });
  question.scrollIntoView({ block: "nearest" });
}

async function send(event) {
  event.preventDefault();
  const back = event.submitter?.getAttribute("formaction"); // it keeps what is answered so far
  if (unanswered() && !back) return pointOut(unanswered());
  if (sending) return;
  sending = true;
  const slow = setTimeout(kit.wait, 400);
  const body = new URLSearchParams(new FormData(form));
  const outcome = await kit.request(back ?? form.action, { method: "POST", body }, 45).catch((error) => error);
  clearTimeout(slow);
  sending = Boolean(outcome.redirected); // the next page is on its way
  if (outcome instanceof Error) kit.fail(outcome.key);
  else if (outcome.status >= 500) kit.fail("not_sent");
  else if (outcome.redirected) location.assign(outcome.url);
  else Object.assign(form, { action: back ?? form.action }).submit(); // the answer is a page of its own, and sending twice does no harm
}

// On a list's first picture, each question is asked aloud in its turn.
function askNext() {
  if ("guided" in form.dataset) unanswered()?.querySelector(".hear:not(.playing)")?.click();
}

for (const question of questions) {
  question.addEventListener("change", async ({ target }) => {
    if (question.classList.contains("missed")) kit.clear();
    question.classList.remove("missed");
    if (!target.matches(":focus-visible")) unanswered()?.scrollIntoView({ block: "nearest", behavior: "smooth" });
    const key = target.closest("label").dataset.key;
    if (PROMPTS[question.dataset.key] && (await kit.hear(key))) askNext();
  });
}
if (questions.length) {
  const parts = [...document.querySelectorAll("figure :is(img, audio)")];
  parts.forEach((part) => part.addEventListener("error", () => kit.fail("not_loaded")));
  if (parts.some((part) => part.error || (part.complete && !part.naturalWidth))) kit.fail("not_loaded");
  parts[0].addEventListener("click", ({ target }) => target.classList.toggle("large"));
  document.querySelector("figure audio")?.addEventListener("ended", askNext, { once: true });
}
if (form) {
  form.noValidate = true; // the browser's own message is neither heard nor in the study's language
  form.addEventListener("submit", send);
}
// The end and the hand-over speak unasked, after the notice's tone. The instructions follow, if the page has them.
const says = document.querySelector("[data-says]")?.dataset.says.split(" ").filter((key) => PROMPTS[key]);
async function speakPage() {
  if (document.querySelector(".playing")) return;
  if (await kit.hear(...says)) document.querySelector(".live")?.click();
}
if (says?.length) addEventListener("load", () => setTimeout(speakPage, 250));
// A page that the browser kept may belong to the person before.
addEventListener("pageshow", (event) => event.persisted && location.reload());

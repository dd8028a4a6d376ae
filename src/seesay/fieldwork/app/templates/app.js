// The app's two screens: a photo with its answer, and the dictionary.

// Letters that an ordinary keyboard lacks, as people type them there.
const PLAIN = {
  ɛ: "e", ə: "e", ǝ: "e", ɔ: "o", ø: "o", ɑ: "a", ɐ: "a", æ: "ae", œ: "oe", ɨ: "i", ɩ: "i", ɪ: "i", ı: "i", ʉ: "u", ʊ: "u",
  ŋ: "ng", ɲ: "ny", ɓ: "b", β: "b", ɗ: "d", ɖ: "d", đ: "d", ƙ: "k", ƴ: "y", ɡ: "g", ɣ: "g", ł: "l", ɬ: "l", ʃ: "sh", ß: "ss",
  ɾ: "r", ɹ: "r", ʋ: "v", ƒ: "f", ε: "e", ω: "o",
};
// Accents and tones, Hebrew and Arabic vowel points, apostrophes, and punctuation. An Indic vowel sign is a letter.
const FORGIVEN = /[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0591-\u05c7\u064b-\u0652\u02b9-\u02ff⁰¹²³⁴-⁹ꞌʔ\p{Sk}\p{P}\p{Cf}]/gu;

const LARGE_FILE = 300e3; // bytes
const REDUCED_SIDE = 1000;
const MOST_PIXELS = 4e6; // of a photo that the graphs get, however narrow it is

let turn = 0; // of the sound: a new one ends the last
let latest; // the photo whose answer is wanted
let lookingAt = Promise.resolve();
let listed; // the dictionary's entries, once it has been opened
let isBroken = false;

// Sounds

function silence() {
  turn += 1;
  kit.hush();
  document.querySelector(".entry.playing")?.classList.remove("playing");
}

// True if it played to its end. A browser may want a tap first.
function play(address) {
  const sound = part("sound");
  return new Promise((resolve) => {
    sound.onpause = sound.onended = sound.onerror = null;
    sound.src = address;
    const over = () => resolve(sound.ended);
    sound.play().then(() => (sound.onpause = sound.onended = sound.onerror = over), over);
  });
}

async function speak(addresses, button) {
  silence();
  const mine = turn;
  button?.classList.add("playing");
  for (const address of addresses.filter(Boolean)) {
    if (mine !== turn || !(await play(address))) break;
  }
  if (mine === turn) button?.classList.remove("playing");
}

// A remark's signal, and its words if the listeners know their language.
function soundsOf(key) {
  return [DATA.signals[key], DATA.ownPrompts.includes(key) && PROMPTS[key]];
}

// Entries

function glossOf({ text, translation, source }) {
  return translation ?? (text ? "" : source.replace(/\.\w+$/, ""));
}

function entryButton(number, sounds = [DATA.entries[number].sound]) {
  const entry = DATA.entries[number];
  const button = part("entry").content.firstElementChild.cloneNode(true);
  if (DATA.pictures[entry.source]) button.querySelector("img").src = DATA.pictures[entry.source];
  else button.querySelector("img").remove();
  button.querySelector("b").textContent = entry.text;
  button.querySelector("small").textContent = glossOf(entry);
  button.dataset.source = entry.source;
  button.addEventListener("click", () => speak(sounds, button));
  return button;
}

function plain(text) {
  const letters = text.toLowerCase().normalize("NFD").replace(FORGIVEN, "");
  return [...letters.normalize("NFKD")].map((letter) => PLAIN[letter] ?? letter).join("").replace(/\s+/g, " ").trim();
}

// Whole matches come first, and then those at the start of a word.
function search() {
  listed ??= DATA.entries
    .map((entry, number) => ({ keys: [entry.text ?? "", glossOf(entry)].map(plain), button: entryButton(number) }))
    .sort((one, other) => one.keys.join("").localeCompare(other.keys.join("")));
  const wanted = plain(part("search").value);
  const tests = [(key) => key === wanted, (key) => ` ${key}`.includes(` ${wanted}`), (key) => key.includes(wanted)];
  const found = new Set(wanted ? tests.flatMap((test) => listed.filter(({ keys }) => keys.some(test))) : listed);
  part("entries").replaceChildren(...[...found].map(({ button }) => button));
  part("not-found").hidden = found.size > 0;
}

function showScreen() {
  const browsing = location.hash === "#words";
  part("dictionary").hidden = part("back").hidden = !browsing;
  part("looking").hidden = part("browse").hidden = browsing;
  part("choose").hidden = part("take").hidden = browsing || isBroken;
  part("again").hidden = browsing || !isBroken;
  if (browsing) search();
  if (!isBroken && part("notice").dataset.state !== "wait") kit.clear();
}

// Photos

function showAnswer({ best, declined, unsure, kind, advice }) {
  const [first, ...others] = declined ? [] : best;
  const adviceKey = DATA.advice[advice] && `advice_${DATA.advice[advice]}`;
  const doubtKey = declined ? !adviceKey && "unknown_kind" : unsure && "unsure";
  const keys = [doubtKey, adviceKey, declined && !adviceKey && `kind_${DATA.kinds[kind]}`];
  const remarks = [...part("remarks").content.children].filter((remark) => keys.includes(remark.dataset.key));
  const opening = declined ? [DATA.signals.unsure, ...soundsOf(doubtKey)] : soundsOf(doubtKey);
  const sounds = [...opening, DATA.entries[first]?.sound, ...soundsOf(adviceKey)];
  const button = declined ? null : entryButton(first, sounds);
  part("answer").replaceChildren(...remarks.map((remark) => remark.cloneNode(true)), button ?? "");
  part("others").replaceChildren(...others.map((number) => entryButton(number)));
  part("others-heading").hidden = !others.length;
  speak(sounds, button);
}

// Chromium can decode a large JPEG at a fraction of its size, as Pillow does, in a fraction of the time and memory.
// It keeps the shape, and takes the desired size as a limit on the area. Its older versions do not turn the photo.
async function decode(photo) {
  const asItIs = { colorSpaceConversion: "none" };
  const canReduce = navigator.userAgentData && self.ImageDecoder && "rotation" in VideoFrame.prototype;
  if (!(canReduce && photo.type === "image/jpeg" && photo.size > LARGE_FILE)) return createImageBitmap(photo, asItIs);
  const size = { desiredWidth: REDUCED_SIDE, desiredHeight: REDUCED_SIDE };
  const decoder = new ImageDecoder({ data: await photo.arrayBuffer(), type: photo.type, ...asItIs, ...size });
  const upright = ({ image }) => Object.assign(image, { width: image.displayWidth, height: image.displayHeight });
  return decoder.decode().then(upright, () => createImageBitmap(photo, asItIs)).finally(() => decoder.close());
}

// The photo's pixels, upright and on white. A large one is halved while its sides stay above the size at which
// `describe` decodes it. The page shows these too, since a second decoding would cost as much time and memory again.
async function read(photo) {
  let picture = await decode(photo).catch(() => null);
  if (!picture) throw failure("not_picture");
  const canHalve = (width, height) => Math.min(width, height) >= 2 * DATA.side || width * height > MOST_PIXELS;
  for (;;) {
    const share = canHalve(picture.width, picture.height) ? 0.5 : 1;
    const [width, height] = [picture.width, picture.height].map((length) => Math.ceil(share * length));
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
    context.drawImage(picture, 0, 0, width, height);
    release(picture);
    picture = canvas;
    if (canHalve(width, height)) continue;
    const pixels = context.getImageData(0, 0, width, height);
    release(canvas);
    return pixels;
  }
}

function release(picture) {
  if (picture.close) picture.close();
  else picture.width = 0;
}

function showPhoto(pixels) {
  part("photo").hidden = !pixels;
  part("invitation").hidden = Boolean(pixels) || isBroken;
  if (!pixels) return;
  Object.assign(part("photo"), { width: pixels.width, height: pixels.height });
  part("photo").getContext("2d").putImageData(pixels, 0, 0);
}

function clearAnswer() {
  part("answer").replaceChildren();
  part("others").replaceChildren();
  part("others-heading").hidden = true;
  scrollTo(0, 0);
}

function fail(error) {
  console.warn(error);
  isBroken ||= error.key !== "not_picture";
  part("progress").hidden = true;
  showPhoto(null);
  showScreen();
  kit.fail(error.key ?? "no_memory"); // what else fails is a canvas that cannot be had
}

async function lookAt(photo) {
  const pixels = await read(photo);
  showPhoto(pixels);
  await ready;
  return photo === latest && model.look(pixels);
}

// A photo may come while the model loads, or while it looks at another. Only the latest is answered.
function describe(photo) {
  latest = photo;
  silence();
  clearAnswer();
  part("photo").parentElement.ariaBusy = "true";
  kit.wait("looking");
  lookingAt = lookingAt.then(async () => {
    const outcome = photo === latest && (await lookAt(photo).catch((error) => error));
    if (photo !== latest) return;
    latest = null;
    part("photo").parentElement.ariaBusy = "false";
    if (outcome instanceof Error) return fail(outcome);
    kit.clear();
    showAnswer(outcome);
  });
}

function askForPhoto(fromCamera) {
  if (fromCamera) part("file").setAttribute("capture", "environment");
  else part("file").removeAttribute("capture");
  part("sound").load(); // Safari then lets it play when the answer comes
  part("file").click();
}

async function finishLoading() {
  part("progress").hidden = true;
  if (!latest) kit.clear(part("sound"));
  if (!DATA.isSite) return;
  const isNew = !navigator.serviceWorker?.controller;
  const isKept = await model.keep().then(() => true, () => false);
  if (isNew && !isKept) kit.doubt("not_kept");
  else if (isNew && part("photo").hidden) kit.done("kept");
}

const clicks = {
  take: () => askForPhoto(true),
  choose: () => askForPhoto(false),
  invitation: () => askForPhoto(true),
  browse: () => (location.hash = "words"), // so that a phone's own back button works
  back: () => (location.hash = ""),
  again: () => location.reload(),
};
for (const [id, action] of Object.entries(clicks)) part(id).addEventListener("click", action);
part("search").addEventListener("input", search);
part("file").addEventListener("change", ({ target }) => {
  if (target.files.length) describe(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
});
addEventListener("hashchange", showScreen);
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  if (event.dataTransfer.files.length) describe(event.dataTransfer.files[0]);
});

showScreen();
part("notice").querySelector("span").textContent = kit.say("loading");
const ready = model.load((share) => (part("progress").value = share));
ready.then(finishLoading, fail);

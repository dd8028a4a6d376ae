// What every page does alike: wording, spoken prompts, notices that are seen and heard, one step for a double tap,
// and requests that give up.
// The server puts `WORDING` (texts by key) and `PROMPTS` (their sounds' addresses) in front of this.

document.documentElement.classList.add("scripted");

const kit = (() => {
  // Pitches in hertz. Waiting ticks, success rises, doubt wavers, and failure is low and falls.
  const TONES = { wait: [520], done: [660, 880], doubt: [520, 440, 520], fail: [330, 220] };
  const NOTE_SECONDS = 0.14;
  const SHORT_WAIT = 600; // milliseconds, after which a wait is sounded
  const TONE_RATE = 16000;
  const DOUBLE_TAP = 500; // milliseconds
  const voice = new Audio();
  const signal = new Audio();
  const toneAddresses = {};
  let ticking;
  let turn = 0; // a new sound ends those that were still to come
  let prompting = true;

  function say(key, blanks = {}) {
    return WORDING[key].replace(/\{(\w+)\}/g, (whole, name) => blanks[name] ?? whole);
  }

  // Stop every sound of the page but `spared`.
  function hush(spared) {
    turn += 1;
    clearTimeout(ticking);
    for (const sound of [voice, ...document.querySelectorAll("audio")]) {
      if (sound !== spared) sound.pause();
    }
    document.querySelectorAll(".hear.playing").forEach((button) => button.classList.remove("playing"));
  }

  // A WAV file of one channel, from samples between -1 and 1, with `size` bytes for each.
  function wav(samples, rate, size) {
    const bytes = new Uint8Array(44 + size * samples.length);
    const full = 2 ** (8 * size - 1);
    let at = 0;
    const number = (value, length) => {
      for (let byte = 0; byte < length; byte++) bytes[at++] = value >> (8 * byte);
    };
    const word = (text) => [...text].forEach((letter) => number(letter.charCodeAt(0), 1));
    word("RIFF");
    number(bytes.length - 8, 4);
    word("WAVEfmt ");
    for (const field of [[16, 4], [1, 2], [1, 2], [rate, 4], [size * rate, 4], [size, 2], [8 * size, 2]]) number(...field);
    word("data");
    number(size * samples.length, 4);
    for (const sample of samples) number(Math.max(-full, Math.min(full - 1, Math.round(sample * full))), size);
    return bytes.buffer;
  }

  function toneAddress(state) {
    const length = Math.round(NOTE_SECONDS * TONE_RATE);
    const samples = TONES[state].flatMap((pitch) => Array.from({ length }, (_, at) => {
      const level = (state === "wait" ? 0.08 : 0.3) * Math.min((3 * at) / length, 1.5 * (1 - at / length));
      return (level * Math.asin(Math.sin((2 * Math.PI * pitch * at) / TONE_RATE))) / (Math.PI / 2);
    }));
    return URL.createObjectURL(new Blob([wav(samples, TONE_RATE, 2)], { type: "audio/wav" }));
  }

  // These three resolve when their sound is over, or could not be played.
  // A tone comes from an audio element, since an iPhone's silent switch mutes Web Audio.
  function tone(state) {
    signal.src = toneAddresses[state] ??= toneAddress(state);
    signal.play().catch(() => {});
    return new Promise((resolve) => setTimeout(resolve, 1000 * NOTE_SECONDS * TONES[state].length));
  }

  function play(address) {
    return new Promise((resolve) => {
      voice.onpause = voice.onended = voice.onerror = null;
      voice.src = address;
      voice.play().then(() => (voice.onpause = voice.onended = voice.onerror = resolve), resolve);
    });
  }

  // Play the prompts of these keys in turn. True if nothing cut them short.
  async function hear(...keys) {
    hush();
    const mine = turn;
    for (const key of keys) {
      if (mine === turn && PROMPTS[key]) await play(PROMPTS[key]);
    }
    return mine === turn;
  }

  function tick() {
    tone("wait");
    ticking = setTimeout(tick, 1500);
  }

  // Show and sound a state. `text` takes the place of the key's wording.
  async function notify(state, key, text) {
    hush();
    const mine = turn;
    const notice = document.getElementById("notice");
    notice.dataset.state = state;
    notice.setAttribute("role", state === "fail" ? "alert" : notice.dataset.role);
    notice.querySelector("span").textContent = text ?? say(key);
    if (state === "fail") notice.focus({ preventScroll: true }); // the bar is always in view
    if (state === "wait") {
      ticking = setTimeout(tick, SHORT_WAIT);
      return;
    }
    await tone(state);
    if (mine === turn && prompting) await hear(key);
  }

  function clear(spared) {
    hush(spared);
    const notice = document.getElementById("notice");
    delete notice.dataset.state;
    notice.setAttribute("role", notice.dataset.role);
    notice.querySelector("span").textContent = "";
  }

  // As `fetch`, with the body read too. If it throws, the error's `key` is the wording that says why.
  async function request(address, options = {}, seconds = 30) {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), 1000 * seconds);
    options.signal?.addEventListener("abort", () => giveUp.abort());
    try {
      const response = await fetch(address, { ...options, signal: giveUp.signal });
      await response.clone().arrayBuffer();
      return response;
    } catch {
      const key = giveUp.signal.aborted ? "too_slow" : "no_answer";
      throw Object.assign(new Error(say(key)), { key });
    } finally {
      clearTimeout(timer);
    }
  }

  // Fetch prompts now that will be needed when the server is out of reach.
  async function keep(...keys) {
    for (const key of keys.filter((key) => PROMPTS[key]?.startsWith("prompts/"))) {
      const response = await fetch(PROMPTS[key]).catch(() => null);
      const sound = response?.ok && (await response.blob().catch(() => null));
      if (sound) PROMPTS[key] = URL.createObjectURL(sound);
    }
  }

  // The second of two quick taps lands on an unseen cover, and not on whatever has taken the button's place.
  function cover({ left, top, width, height, until }) {
    if (!(until > Date.now())) return;
    const sheet = document.createElement("div");
    sheet.style.cssText = `position: fixed; z-index: 9; touch-action: manipulation; cursor: pointer;
      left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
    sheet.addEventListener("mousedown", (event) => event.preventDefault()); // the focus stays where it is
    document.documentElement.append(sheet);
    setTimeout(() => sheet.remove(), Math.min(DOUBLE_TAP, until - Date.now()));
  }

  // The button may lead to another page, which goes on covering its place.
  function lastTap(tap) {
    try {
      if (tap) sessionStorage.setItem("seesay tap", JSON.stringify(tap));
      return JSON.parse(sessionStorage.getItem("seesay tap")) ?? {};
    } catch {
      return tap ?? {}; // the browser forbids storage
    }
  }

  cover(lastTap());
  document.addEventListener("click", ({ target, detail }) => {
    // Safari lets an element play by itself only once it was loaded during a tap.
    for (const sound of [voice, signal]) if (sound.paused) sound.load();
    const button = target.closest(".button:not(.hear, .player *)");
    if (button && detail) cover(lastTap({ ...button.getBoundingClientRect().toJSON(), until: Date.now() + DOUBLE_TAP }));
  }, true);
  document.addEventListener("click", async (event) => {
    const button = event.target.closest(".hear, .player button");
    if (!button) return;
    const sound = button.closest(".player")?.querySelector("audio");
    if (button.classList.contains("playing")) return hush();
    if (sound) {
      sound.currentTime = 0;
      return sound.play().catch((error) => error.name === "AbortError" || notify("fail", "no_answer"));
    }
    const heard = hear(...button.dataset.hear.split(" "));
    button.classList.add("playing");
    if (await heard) button.classList.remove("playing");
  });
  for (const name of ["play", "pause", "ended", "emptied", "error"]) {
    const follow = ({ target }) => {
      if (!(target instanceof HTMLAudioElement)) return;
      if (name === "play") hush(target);
      target.closest(".player")?.querySelector("button").classList.toggle("playing", name === "play");
    };
    document.addEventListener(name, follow, true);
  }
  addEventListener("load", () => {
    const given = document.getElementById("notice")?.dataset;
    if (given?.key) notify(given.state, given.key);
    keep("no_answer", "too_slow");
  });

  return {
    say, hear, hush, tone, clear, request, keep, wav, DOUBLE_TAP,
    wait: (key = "waiting", text) => notify("wait", key, text),
    fail: (key, text) => notify("fail", key, text),
    doubt: (key, text) => notify("doubt", key, text),
    done: (key, text) => notify("done", key, text),
    speakNotices: (wanted) => (prompting = wanted), // off for those whose screen reader says them
  };
})();

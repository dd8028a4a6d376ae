// Records raw samples, since a browser's own recorder compresses them. The limits are those of take_sound.py.

const LONGEST = {{ limits.LONGEST_TAKE }};
const SHORTEST = {{ limits.SHORTEST_TAKE }};
const FRAME = {{ limits.FRAME }};
const SILENT_BELOW = {{ limits.SILENT_BELOW }};
const LEAST_CONTRAST = {{ limits.LEAST_CONTRAST }};
const FULL_SCALE = {{ limits.FULL_SCALE }};
const CLIPPED_ABOVE = {{ limits.CLIPPED_ABOVE }};
const MOST_SAMPLES = Math.floor(({{ most_bytes }} - 44) / 3);
const LONGEST_GAP = 1; // seconds of a take for which no sound came
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 };

// Fetched now, so that a take can begin while the laptop is out of reach.
const samplesScript = fetch("scripts/samples.js")
  .then(async (response) => URL.createObjectURL(await response.blob()))
  .catch(() => "scripts/samples.js");

// The browser asks for the microphone now, if it has not yet.
export async function askForMicrophone() {
  (await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED })).getTracks().forEach((track) => track.stop());
}

// Resolves once sound comes in, with a function that ends the take and gives { wav, fault }.
// `onLevel` gets the loudness from 0 to 1, and whether it clips. `onEnd` is called if the take cannot go on.
export async function startRecording(onLevel, onEnd) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
  const [track] = stream.getAudioTracks();
  const blocks = [];
  const awake = navigator.wakeLock?.request("screen").catch(() => null); // recording alone lets the screen go off
  const watching = new AbortController();
  let context, limit;
  let length = 0;
  let interrupted = false;
  const release = () => {
    watching.abort();
    awake?.then((lock) => lock?.release());
    track.stop();
    context?.close();
  };
  try {
    context = new AudioContext({ sampleRate: track.getSettings().sampleRate });
    limit = Math.min(LONGEST * context.sampleRate, MOST_SAMPLES);
    await context.audioWorklet.addModule(await samplesScript);
    const tap = new AudioWorkletNode(context, "samples", { channelCount: 1, channelCountMode: "explicit" });
    context.createMediaStreamSource(stream).connect(tap).connect(context.destination);
    context.resume();
    await new Promise((resolve, reject) => {
      setTimeout(reject, 8000);
      tap.port.onmessage = ({ data }) => {
        resolve();
        if (length >= limit) return;
        blocks.push(data);
        length += data.length;
        if (blocks.length % 16 === 0) report(blocks.slice(-16), onLevel);
        if (length >= limit) onEnd();
      };
    });
  } catch (error) {
    release();
    throw error;
  }
  // A call mutes the track and suspends the context, and neither of them ends.
  const breaks = [
    [track, "mute", () => true],
    [track, "ended", () => true],
    [context, "statechange", () => context.state !== "running"],
    [document, "visibilitychange", () => document.hidden],
  ];
  for (const [source, event, isBroken] of breaks) {
    source.addEventListener(event, () => isBroken() && ((interrupted = true), onEnd()), { signal: watching.signal });
  }
  const began = performance.now();
  return () => {
    release();
    interrupted ||= length < limit && (performance.now() - began) / 1000 - length / context.sampleRate > LONGEST_GAP;
    const samples = new Float32Array(length);
    blocks.reduce((at, block) => (samples.set(block, at), at + block.length), 0);
    const kept = samples.subarray(0, limit);
    const heard = faultOf(kept, context.sampleRate);
    const broken = interrupted ? "interrupted" : length >= limit ? "cut_off" : null;
    const fault = heard === "silent" ? heard : broken ?? heard;
    return { wav: kit.wav(kept, context.sampleRate, 3), fault };
  };
}

function report(blocks, onLevel) {
  const peak = Math.max(...blocks.map((block) => Math.max(...block.map(Math.abs))));
  onLevel(Math.max(0, 1 + (20 * Math.log10(peak)) / 54), peak >= FULL_SCALE);
}

function faultOf(samples, rate) {
  if (samples.length < SHORTEST * rate) return "silent";
  const size = Math.round(FRAME * rate);
  const levels = new Float64Array(Math.floor(samples.length / size)).map((_, index) => {
    const frame = samples.subarray(index * size, (index + 1) * size);
    const mean = frame.reduce((sum, value) => sum + value, 0) / size;
    return Math.sqrt(frame.reduce((sum, value) => sum + (value - mean) ** 2, 0) / size);
  }).sort();
  const loudest = levels[levels.length - 1];
  if (loudest < SILENT_BELOW) return "silent";
  const clipped = samples.filter((value) => Math.abs(value) >= FULL_SCALE);
  if (clipped.length > CLIPPED_ABOVE * samples.length) return "clipped";
  return loudest < LEAST_CONTRAST * levels[Math.floor(levels.length / 10)] ? "faint" : null;
}

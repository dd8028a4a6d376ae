// Runs beside the audio device, and passes the microphone's samples on untouched.

registerProcessor("samples", class extends AudioWorkletProcessor {
  process([[channel]]) {
    if (channel) this.port.postMessage(channel.slice());
    return true;
  }
});

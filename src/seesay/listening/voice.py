from seesay.training.voice import corpus_voice as corpus_voice

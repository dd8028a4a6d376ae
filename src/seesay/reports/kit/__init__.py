"""What the describing, rating and recording pages share: styles, pictograms, notices, wording and spoken prompts."""

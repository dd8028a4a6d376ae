"""What all pages for people share: styles, pictograms, notices, wording and spoken prompts."""

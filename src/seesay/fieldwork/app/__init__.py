"""A model of stored descriptions as a page for a phone, which needs no server and no network."""

"""The demo's synthetic pages, and the code that makes them."""

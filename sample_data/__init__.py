"""The demo's synthetic pages, and the code that makes them."""

from pathlib import Path

FOLDER = Path(__file__).parent

"""Remakes the sample data: `python -m layout_report.sample_data [FOLDER]`."""

import argparse
from pathlib import Path

from layout_report.sample_data import FOLDER
from layout_report.sample_data.generator.dataset import write_sample_data

parser = argparse.ArgumentParser(prog="python -m layout_report.sample_data", description="Remake the sample data.")
parser.add_argument("folder", nargs="?", type=Path, default=FOLDER, help="default: where the package keeps it")
write_sample_data(parser.parse_args().folder)

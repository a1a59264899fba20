"""Real LibreOffice, to recalculate and render workbooks."""

import os
import shutil
import subprocess

import pytest

# Without this, LibreOffice may trust the values that are stored with the formulas.
_ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
  <item oor:path="/org.openoffice.Office.Calc/Formula/Load">
    <prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop>
  </item>
</oor:items>
"""


def converted(workbooks, extension, folder):
    """The paths of the workbooks after LibreOffice has recalculated them and saved them as xlsx, pdf or html."""
    program = shutil.which("soffice")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs LibreOffice: soffice is not on the PATH")
    profile, results = folder / "profile", folder / "converted"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user" / "registrymodifications.xcu").write_text(_ALWAYS_RECALCULATE)
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", extension]
    subprocess.run([program, *options, "--outdir", results, *workbooks], check=True, capture_output=True, timeout=300)
    return [results / f"{workbook.stem}.{extension}" for workbook in workbooks]

"""Counts the pages that will be drawn blank."""

from layout_report.checks import Check
from layout_report.images.search import ImageSearch
from layout_report.readers.files import as_text
from layout_report.wording import counted


def image_checks(search: ImageSearch) -> list[Check]:
    """Only each file's header is read, so damage further in shows when the page is drawn."""
    found, checks = [image for image in search.find() if image], []
    if missing := len(search.names) - len(found):
        text = f"No image was found for {counted(missing, 'page')}, drawn blank; --images says where to look."
        checks.append(Check("missing_images", missing, text))
    if found:
        from layout_report.images.prepare import image_size

        one_a_file = {image.path: image for image in found}
        damaged = {path for path, image in one_a_file.items() if image_size(image) is None}
        if count := sum(image.path in damaged for image in found):
            text = f"The image of {counted(count, 'page')} could not be read, such as {as_text(min(damaged).name)}."
            checks.append(Check("unreadable_images", count, text))
    return checks

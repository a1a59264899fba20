"""Pascal VOC XML: a file a page, with corner boxes in pixels."""

from layout_report.errors import InputError
from layout_report.readers.collector import Collector, Page
from layout_report.readers.values import base_name
from layout_report.readers.xml_files import Element, XmlFile, child

FORMAT = "Pascal VOC XML"
RECORD = "object {}"


def collect(xml: XmlFile, into: Collector) -> None:
    if xml.namespace:
        for element in xml.root.iter("{*}*"):
            element.tag = element.tag.rpartition("}")[2]
    into.add_page(_page(xml))
    # Only an object's own children are read: a <part> has a name and a box too.
    for number, element in enumerate(xml.root.iterchildren("object"), 1):
        fields, edges = {}, None
        for field in element:
            if (tag := field.tag) == "bndbox":
                edges = {edge.tag: edge.text for edge in field}
            else:
                fields[tag] = field.text
        if edges is None:
            raise InputError(f"{xml.file.name}, object {number}: there is no <bndbox>. Add one, or remove the object.")
        corners = edges.get("xmin"), edges.get("ymin"), edges.get("xmax"), edges.get("ymax")
        into.describe(into.add_box(fields.get("name"), corners, number), fields)


def _page(xml: XmlFile) -> Page:
    """<filename> is often left over from another image, so it names the page only if the file's own name agrees."""
    size = _texts(child(xml.root, "size"))
    filename = child(xml.root, "filename")
    stated = base_name(filename.text or "") if filename is not None else ""
    own = xml.file.stem
    agrees = stated.rpartition(".")[0] == own
    return Page(
        name=stated if agrees else own,
        width=size.get("width"),
        height=size.get("height"),
        other_name=None if agrees else stated or None,
        spare_name=xml.file.name_without_suffix,
    )


def _texts(element: Element | None) -> dict[str, str]:
    return {} if element is None else {field.tag: (field.text or "").strip() for field in element}

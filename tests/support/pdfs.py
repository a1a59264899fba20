"""PDF files written by hand, so that a test says exactly what is in them."""

import io


def write_pdf(path, content, page="", tree="/MediaBox [0 0 600 800]", catalog="", more=(), pages=1):
    """`page`, `tree` and `catalog` are entries for those dictionaries. The objects in `more` are numbered from 4."""
    first_page = 4 + len(more)
    kids = " ".join(f"{first_page + number} 0 R" for number in range(pages))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {pages} {tree} >>",
        stream(content),
        *more,
        *[f"<< /Type /Page /Parent 2 0 R /Contents 3 0 R {page} >>"] * pages,
    ]
    text, table = io.StringIO(), ["0000000000 65535 f \n"]
    text.write("%PDF-1.7\n")
    for number, body in enumerate(objects, 1):
        table.append(f"{text.tell():010} 00000 n \n")
        text.write(f"{number} 0 obj\n{body}\nendobj\n")
    trailer = f"trailer\n<< /Size {len(table)} /Root 1 0 R >>\nstartxref\n{text.tell()}\n%%EOF\n"
    path.write_bytes(f"{text.getvalue()}xref\n0 {len(table)}\n{''.join(table)}{trailer}".encode())
    return path


def stream(content, entries=""):
    return f"<< /Length {len(content)} {entries} >>\nstream\n{content}\nendstream"

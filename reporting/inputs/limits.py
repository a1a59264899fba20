"""What is refused. Each limit lies well above real use, and keeps time and memory bounded."""

MOST_PAGES = 2_000_000
MOST_BOXES = 50_000_000  # of one side; a row's number is kept in 32 bits
MOST_BOXES_A_PAGE = 10_000
MOST_CLASSES = 2_000
LONGEST_PAGE_SIDE = 1_000_000
FARTHEST_COORDINATE = 10_000_000
LONGEST_OUTLINES_A_PAGE = 10_000_000  # in pixels across and down, of one side's polygons together

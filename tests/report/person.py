"""What a person does on a page, and what they see there."""

import rayem

DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
# How far each visible EDU's first line is from the end of the branch that leads to it.
MISALIGNMENT = """panel => {
  const rows = [...panel.querySelectorAll(".edu:not([hidden]) .body")];
  const tips = [...panel.querySelectorAll(".branch")].map((path) =>
    path.getPointAtLength(path.getTotalLength()).matrixTransform(path.getScreenCTM()).y);
  return Math.max(...rows.map((row) =>
    Math.min(...tips.map((y) => Math.abs(y - row.getBoundingClientRect().top - 12)))));
}"""
# Whether the whole of an element is on the screen, with nothing over it and no text cut off.
IN_SIGHT = """element => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const corners = [[left + 3, top + 3], [right - 3, bottom - 3]];
  return corners.every(([x, y]) => element.contains(document.elementFromPoint(x, y)))
    && element.scrollWidth <= element.clientWidth && element.scrollHeight <= element.clientHeight;
}"""


def words(page, rows=".edu:visible"):
    return page.locator(f"{rows} .words").all_text_contents()


def in_sight(page, selector):
    return page.locator(selector).first.evaluate(IN_SIGHT)


def centre(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def without_save_dialog(page):
    """As in Firefox and Safari, which can only download."""
    page.evaluate("delete window.showSaveFilePicker")
    return page


def downloaded(page, act, folder):
    """The file that this act downloads, and its trees."""
    with page.expect_download() as download:
        act()
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file, list(rayem.read_trees(file))

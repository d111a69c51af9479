"""Saving figures and reports, in a real browser."""

import csv
import io
import sys
from itertools import product

import numpy as np
import pytest
from harness import ROOT, button, free_port, saved, serving, settle
from PIL import Image
from playwright.sync_api import expect

from thetalab.core.csv_output import to_csv
from thetalab.core.nn import Network, Progress
from thetalab.labs.panels.diagram import network_diagram
from thetalab.labs.panels.layout import table
from thetalab.labs.panels.packing import pack
from thetalab.labs.panels.plots import axis, cost_curves, field, line, marks, plot
from thetalab.pages.ui.confusion import confusion_panel
from thetalab.pages.ui.gallery import Tile, gallery, share_bars

SAVE = "Save as image or CSV"
IMAGE, NUMBERS = "Image (PNG)", "Numbers (CSV)"
BLUE, SKY = (0, 114, 178), (86, 180, 233)
COSTS = cost_curves([Progress(0, 0.75, 1.5), Progress(5, 0.1, 0.25)])
BOARD = """<meta charset="utf-8"><h1>My page</h1>
<body style="--st-text-color: #eee; --st-background-color: #111; --st-font: sans-serif">
<script type="module">
  import { Board, unpack } from "./web/board.js"
  const board = new Board(document.body, () => {})
  window.draw = bytes => board.draw(unpack(new Uint8Array(bytes)))
</script>"""


@pytest.fixture(scope="module")
def board_address(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("board"), free_port()
    (folder / "web").symlink_to(ROOT / "pages/ui/live/web")
    (folder / "index.html").write_text(BOARD)
    files = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
    with serving(files, port, cwd=folder):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def drawn(board_address, browser_page):
    """drawn(panel) shows it on a dark board."""
    browser_page.goto(board_address)
    browser_page.wait_for_function("!!window.draw")

    def draw(panel):
        browser_page.evaluate("bytes => draw(bytes)", list(pack(panel)))
        return browser_page

    return draw


def rows_of(page, place=0):
    return list(csv.reader(io.StringIO(saved(page, NUMBERS, place)[1].decode("utf-8-sig"), "")))


def pixels_of(page, place=0):
    return np.asarray(Image.open(io.BytesIO(saved(page, IMAGE, place)[1])).convert("RGBA"))


def count(pixels, colour):
    return (pixels[..., :3] == colour).all(axis=-1).sum()


def assert_fit_for_paper(pixels):
    assert pixels.shape[1] >= 1000 and pixels[..., 3].min() == 255
    assert (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all()
    assert count(pixels[:110], (16, 24, 32)) > 200  # The title.


def test_an_image_is_dark_on_white_and_the_same_on_any_screen(drawn):
    page = drawn(COSTS)
    canvas = page.locator(".area canvas")
    page.wait_for_function("canvas => canvas.width > 300", arg=canvas.element_handle())
    before, wide = canvas.evaluate("canvas => canvas.toDataURL()"), pixels_of(page)
    assert_fit_for_paper(wide)
    assert count(wide, BLUE) > 1000 and count(wide[110:190], BLUE) > 100 > count(wide, SKY)
    assert canvas.evaluate("canvas => canvas.toDataURL()") == before
    page.set_viewport_size({"width": 360, "height": 700})
    assert np.array_equal(pixels_of(page), wide)
    assert min(button(page, SAVE).bounding_box()[side] for side in ("width", "height")) >= 44


def test_by_keyboard_and_from_the_latest_frame(drawn):
    drawn(cost_curves([Progress(0, 9, 9)]))
    page = drawn(COSTS | {"caption": "Run 2/3"})
    with page.expect_download() as started:
        for key in ("Tab", "Enter", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
    assert started.value.suggested_filename == "my-page-cost-run-2-3.csv"
    assert started.value.path().read_text("utf-8-sig").splitlines() == [
        "Epoch,Cost (Training),Cost (Validation)",
        "0,0.75,1.5",
        "5,0.1,0.25",
    ]
    expect(button(page, SAVE)).to_be_focused()
    expect(button(page, NUMBERS)).to_be_hidden()


def test_text_is_written_as_python_writes_it(drawn):
    signs = ["", "=", "+", "-", "@", " ", "\t", "\r", "\n", '"', ",", "1", "é", "."]
    texts = list(map("".join, product(signs, repeat=3)))
    columns = [("=name", texts), ("n", list(range(len(texts))))]
    page = drawn(COSTS | {"columns": columns})
    wanted = to_csv(["=name", "n"], zip(texts, columns[1][1], strict=True))
    assert saved(page, NUMBERS)[1] == wanted.encode("utf-8-sig")


def test_each_kind_of_panel(drawn):
    matrix = confusion_panel(np.array([[1200, 300], [0, 4]]), ["=a", "1,000"])
    assert rows_of(drawn(matrix)) == [
        ["True class", "Predicted =a", "Predicted 1,000", "Recall"],
        ["'=a", "1200", "300", "80%"],
        ["1,000", "0", "4", "100%"],
        ["Precision", "100%", "1%", ""],
    ]
    lines = table("Sums", ["x₁, x₂", "z"], [["0, 1", "−1,234.5"]])
    assert rows_of(drawn(lines)) == [["x₁, x₂", "z"], ["0, 1", "-1234.5"]]

    network = Network.random((2, 3, 1), "relu", "sigmoid", seed=0)
    diagram = network_diagram(network, ["age", "dose"], ["ill"])
    _, *weights = rows_of(drawn(diagram))
    assert [float(row[3]) for row in weights] == pytest.approx(network.thetas, rel=1e-6)
    assert [weights[at][:3] for at in (5, 9)] == [
        ["1", "dose", "layer 1, unit 2"],
        ["2", "bias", "ill"],
    ]

    layers = [
        field(np.array([[-1, 0], [0.5, 1]]), "#0072B2") | {"series": "p", "range": (0, 1)},
        line(np.eye(2)),  # A guide.
        marks(np.array([[0.3, 7]]), name="A"),
    ]
    surface = plot("Map", axis("u", 0, 1), axis("v", 5, 9), layers, description="")
    assert list(map(",".join, rows_of(drawn(surface)))) == [
        *("Series,u,v,Value", "p,0,5,0", "p,1,5,0.5", "p,0,9,0.75", "p,1,9,1", "A,0.3,7,")
    ]
    for panel in (matrix, lines, diagram, surface):
        assert_fit_for_paper(pixels_of(drawn(panel)))


def test_a_pictures_answer(drawn):
    page = drawn(share_bars(["=cat", "dog"], np.array([0.25, 0.75])))
    assert rows_of(page) == [["Class", "Probability"], ["'=cat", "0.25"], ["dog", "0.75"]]
    assert_fit_for_paper(bars := pixels_of(page))
    assert count(bars, BLUE) == pytest.approx(0.75 * 360 * 18 * 3**2, rel=0.05)

    tiles = {at: Tile(Image.new("RGB", (4, 4), each), "") for at, each in enumerate([BLUE, SKY])}
    assert_fit_for_paper(both := pixels_of(drawn(gallery("Two", tiles, 4))))
    assert count(both, BLUE) == count(both, SKY) == 900**2

    grid = {"label": "Filter", "columns": 2, "texts": ["1.00", "−.308", "0", "2.50"]}
    items = [grid, "→", {"label": "z", "text": "−1.20"}]
    page = drawn({"kind": "workings", "title": "Map 1", "words": "", "items": items})
    assert list(map(",".join, rows_of(page)[2:])) == [
        *("Filter,1,2,-.308", "Filter,2,1,0", "Filter,2,2,2.50", "z,1,1,-1.20")
    ]
    assert_fit_for_paper(pixels_of(page))


def test_the_pictures_report_agrees_with_its_page(server, browser_page):
    page = browser_page
    page.goto(f"{server}/pictures?view=results")
    with page.expect_download() as started:
        page.get_by_role("button", name="Report").click()
    accuracy, interval, _ = page.get_by_test_id("stMetricValue").all_inner_texts()
    assert f"<td>{accuracy}</td><td>{interval}</td>" in started.value.path().read_text("utf-8")


def test_a_scans_card(server, browser_page):
    page = browser_page
    page.goto(f"{server}/admri")
    page.get_by_role("radio", name="Mild", exact=True).click()
    page.get_by_text("What pushed it").wait_for()
    settle(page)
    expect(button(page, SAVE)).to_have_count(3)
    *people, (name, own) = rows_of(page, 0)[1:]
    assert len(people) == 200 and name == "This scan"
    lower = sum(float(value) < float(own) for _, value in people)
    expect(page.get_by_text(f"than {lower} of 200 people")).to_be_visible()
    assert_fit_for_paper(scans := pixels_of(page, 1))
    assert count(scans, (0, 0, 0)) > 100_000
    shown = page.locator(".stHtml :is(th, td)").all_text_contents()
    assert [cell for row in rows_of(page, 2) for cell in row] == shown


def test_the_trainers_charts_and_report_agree_with_its_page(server, browser_page):
    page = browser_page
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server}/trainer?threshold=0.2&epochs=50")
    page.get_by_text("ROC curve, area").wait_for()
    settle(page)
    shown = page.get_by_test_id("stMetricValue").all_inner_texts()
    shown += page.locator("theta-board dd").all_inner_texts()[1:]  # The two costs.
    last_costs = rows_of(page, 1)[-1]

    page.get_by_role("radio", name="Compare").click()
    page.locator(".js-plotly-plot").nth(1).wait_for()
    settle(page)
    head, *rows = rows_of(page, 1)
    assert head == ["Epoch", "Validation cost (Run 1)"] and rows[-1][0] == last_costs[0] == "50"
    assert float(rows[-1][1]) == pytest.approx(float(last_costs[2]), rel=1e-6)
    pixels = pixels_of(page, 1)
    assert_fit_for_paper(pixels)
    assert count(pixels, BLUE) > 1000 and count(pixels, (255, 255, 255)) > 0.8 * pixels[..., 0].size

    page.get_by_role("radio", name="Export").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="Report").click()
    assert started.value.suggested_filename == "diagnosis-report.html"
    with page.expect_download() as notebook:
        page.get_by_role("button", name="Download as notebook").click()
    code = notebook.value.path().read_text("utf-8")
    assert "epochs=50" in code and "threshold=0.2" in code
    page.goto("about:blank")
    page.set_content(started.value.path().read_text("utf-8"))
    names = ("Accuracy", "Sensitivity", "Specificity", "Training cost", "Validation cost")
    cells = (page.locator(f":is(td, dt):text-is('{name}') + *") for name in names)
    assert [cell.inner_text() for cell in cells] == shown
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

"""The --html page, as headless Chromium shows it from a file."""

import json
import random
import shutil

import pytest

if not (shutil.which("chromium") and shutil.which("chromedriver")):
    pytest.skip("Chromium or its driver is not installed", allow_module_level=True)
pytest.importorskip("selenium")

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait


class Page:
    def __init__(self, browser, assay):
        self.browser, self.assay = browser, assay

    def open(self, results, address=""):
        """Renders a results file, and gives the page's size."""
        path = self.assay.folder / "report.html"
        assert self.assay("report", results, "--html", path).returncode == 0
        self.browser.get("about:blank")
        self.browser.execute_cdp_cmd("Performance.disable", {})
        self.browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        self.browser.get(path.as_uri() + address)
        self.wait_for("#page:not([hidden])")
        return path.stat().st_size

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def wait_for(self, selector):
        return WebDriverWait(self.browser, 60, 0.05).until(lambda _: self.all(selector))[0]

    def text(self, selector):
        return self.wait_for(selector).text

    def choose(self, name, value):
        Select(self.wait_for(f"select[name={name}]")).select_by_value(value)

    def open_first_result(self):
        self.wait_for("#list button").click()
        return self.text("#detail[open]")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium has no sandbox under root, which CI is. No host resolves, so the page is offline.
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1400,1000"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def page(browser, assay):
    yield Page(browser, assay)
    assert browser.get_log("browser") == []


@pytest.fixture
def results(assay, strided_suite):
    odd = assay.negation()
    odd["graph"] = odd["graph"].replace("Neg", "Frob")
    assay.run(strided_suite, assay.write_suite("odd", {"frob": odd, "fine": assay.negation()}))
    return assay.folder / "results.json"


def test_it_opens_on_the_matrix_and_what_did_not_pass(page, results):
    page.open(results)
    assert page.text("h1") == "Assay: failed"
    assert json.loads(results.read_text())["machines"][0]["os"] in page.text("#summary")
    rows = [" ".join(row.text.split()) for row in page.all("#matrix tbody tr")]
    assert rows == ["strided" + " 9/12 3 fail" * 2, "odd" + " 1/2 1 unsupported" * 2]
    assert page.text("#count") == "8 of 28"
    assert "all 3 have stride=2 and padding=SAME" in page.text("#findings")
    assert len(page.all("#timings .plot .dot")) == 4
    assert not page.wait_for("#plain").is_displayed()


def test_it_opens_on_what_is_new_or_wrong(page, assay, results, strided_suite):
    page.open(results)
    assert [badge.text for badge in page.all("#list .badge")] == ["fail"] * 6 + ["unsupported"] * 2

    assay("run", strided_suite, "--write-expect", "known.txt")
    assay.run(strided_suite, "odd.zip", "--expect", "known.txt")
    page.open(results)
    assert [name.text for name in page.all("#list .name")] == ["odd/frob", "odd/frob"]
    page.choose("status", "not passing")
    assert page.text("#count") == "8 of 28"

    assay.run(strided_suite, "--expect", "known.txt")
    page.open(results)
    assert page.text("#list") == "Nothing is new or wrong."


def test_a_benchmark_has_a_page(page, assay):
    markup = "<img src=x onerror=alert(1)>"
    suite = assay.write_suite("s", {markup: assay.negation(), "wrong": assay.negation((1, 2, 4))})
    done = assay("bench", suite, "--profile", "--repetition-time", 1e-4, "--html", "bench.html")
    assert done.returncode == 1
    page.browser.get((assay.folder / "bench.html").as_uri())
    page.wait_for("#page:not([hidden])")
    assert page.text("h1") == "Assay benchmark: some cases failed"
    assert "s/wrong/optimized: fail" in page.text("#remarks")
    assert len(page.all("#medians .plot .dot")) == 2
    printed = {" ".join(line.split()) for line in done.stdout.splitlines()}
    rows = [" ".join(row.text.split()) for row in page.all("#times tr, #speed-ups tr")]
    assert len(rows) == 7
    assert set(rows) <= printed
    page.wait_for("#profiles summary").click()
    assert f"s/{markup}/optimized" in page.text("#profiles")
    assert "Neg" in page.text("#profiles table")
    assert page.all("img") == []


def test_it_filters_by_status_op_text_and_cell(page, results):
    page.open(results)
    page.choose("status", "fail")
    assert page.text("#count") == "6 of 28"
    page.wait_for("input").send_keys("BATCH=2 t=f")
    assert [badge.text for badge in page.all("#list .badge")] == ["fail", "fail"]
    page.choose("op", "Frob")
    assert page.text("#list") == "No result matches."
    page.wait_for("[type=reset]").click()
    assert page.text("#count") == "28 of 28"
    page.choose("op", "Frob")
    assert [name.text for name in page.all("#list .name")] == ["odd/frob", "odd/frob"]
    page.all("#matrix td button")[1].click()
    assert page.text("#count") == "3 of 28"
    assert len(page.all("#timings .plot .dot")) == 18


@pytest.mark.parametrize("width", [1400, 375])
def test_a_failure_opens_with_its_evidence(page, results, width):
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    page.open(results)
    page.all("#matrix td button")[1].click()
    shown = page.open_first_result()
    for part in ("a vector tail", "12 of 76", "y = Neg(x)", " --filter ", " explain ", "SAME"):
        assert part in shown
    assert len(page.all(".worst tr")) == 1 + 8
    assert len(page.all(".plane .hit")) == 12
    assert page.text(".histogram").split()[:2] == ["exact", "64"]
    assert (len(page.all(".graph rect")), len(page.all(".graph path"))) == (2, 1)
    overflow = "return [...document.querySelectorAll('html, dialog')].map(e => e.scrollWidth)"
    assert max(page.browser.execute_script(overflow)) <= width
    page.wait_for("#detail button").send_keys(Keys.ESCAPE)
    page.wait_for("#detail:not([open])")
    assert page.open_first_result() == shown
    page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_graph_with_a_loop_is_drawn(page, assay):
    report = assay.run(assay.write_suite("s", {"a": assay.negation((0, 0, 0))})).report
    report["results"][0]["graph"]["nodes"] = [
        {"name": "merge", "op": "Merge", "inputs": ["x", "next"]},
        {"name": "y", "op": "Switch", "inputs": ["merge", "^missing"]},
        {"name": "next", "op": "NextIteration", "inputs": ["y:1"]},
    ]
    (assay.folder / "loop.json").write_text(json.dumps(report))
    page.open("loop.json", "#result-0")
    page.wait_for("#detail[open]")
    assert (len(page.all(".graph rect")), len(page.all(".graph path"))) == (4, 4)


@pytest.mark.parametrize("flag", ["--html", "--support"])
def test_the_support_table_explains_a_cell(page, assay, results, flag):
    assay("report", results, flag, "table.html")
    page.browser.get((assay.folder / "table.html").as_uri())
    page.wait_for("#support-grid button")
    assert " ".join(page.text("#support-grid").split()) == "Op float32 Frob unsupported Neg partly"
    page.wait_for("#support input").send_keys("ne")
    page.wait_for("#support-grid button").click()
    assert "3 of 13 fail\nall with padding=SAME and stride=2" in page.text("#support-limits")


def test_hostile_text_stays_text(page, hostile, hostile_results):
    page.open(hostile_results)
    start = hostile[: hostile.index("\x1b")] + r"\x1b[31m \x00 \u{202e}"
    for part in ("#summary", "#matrix", "#findings", "#list", "#timings"):
        assert start in page.text(part)
    page.wait_for("#support-grid button").click()
    assert start in page.text("#support-limits")
    assert start in page.open_first_result()
    assert page.all("img") == []


def test_a_run_with_no_result_opens(page, assay):
    empty = {"format": 1, "complete": False, "backends": [{"name": "b"}], "results": []}
    (assay.folder / "empty.json").write_text(json.dumps(empty))
    page.open("empty.json")
    assert (page.text("h1"), page.text("#count")) == ("Assay: interrupted", "0 of 0")


def test_without_scripts_it_shows_the_terminal_report(page, results, assay):
    printed = assay("report", results, "--html", "plain.html", "--verbose").stdout
    page.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    page.browser.get((assay.folder / "plain.html").as_uri())
    shown = page.text("body")
    page.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert shown == printed.strip()


@pytest.mark.parametrize("failures", [0, 5_000, 50_000])
def test_50_000_results_fit_in_10_mb(page, assay, failures):
    """With -s it prints the size and the load time. It does not judge the time."""
    suites = [assay.testdata / f"{name}.zip" for name in ("conv2d", "matmul", "softmax", "sum")]
    # No tolerance at all makes real failures of mere rounding.
    report = assay.run(*suites, "--backend", "optimized", "--atol", 0, "--rtol", 0).report
    pools = [[r for r in report["results"] if r["status"] == s] for s in ("pass", "fail")]
    chance = random.Random(0)
    failing = set(chance.sample(range(50_000), failures))
    picks = [chance.choice(pools[i in failing]) for i in range(50_000)]
    report["results"] = [
        pick | {"suite": f"suite{i // 250}", "case": f"{pick['case']},seed={i}", "time_ns": i}
        for i, pick in enumerate(picks)
    ]
    (assay.folder / "large.json").write_text(json.dumps(report))
    size = page.open("large.json")
    mark = "return performance.getEntriesByName('ready')[0]?.startTime"
    ready = WebDriverWait(page.browser, 60).until(lambda browser: browser.execute_script(mark))
    metrics = page.browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    cpu = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
    print(f"\n{failures} failures: {size / 1e6:.1f} MB, {ready / 1e3:.1f} s, {cpu:.2f} s of CPU")
    assert size < 10e6
    assert page.text("#count") == f"{failures or 50_000:,} of 50,000"
    page.wait_for("#more").click()
    assert len(page.all("#list > li")) == 200
    assert ("The worst elements" in page.open_first_result()) == (failures > 0)
    page.browser.execute_script("location.hash = 'result-49999'")
    WebDriverWait(page.browser, 60).until(lambda _: "seed=49999" in page.text("#detail"))

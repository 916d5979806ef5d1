"""A browser on the dashboard, used as a person would use it."""

from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from support.programs import wait_until

STAIRCASE = "Load latency by footprint"

# The pause lets a change of address reach the page first.
SETTLED = """
    await new Promise(resume => requestAnimationFrame(() => setTimeout(resume)));
    const main = document.querySelector('main');
    return main?.ariaBusy == 'false' && !main.querySelector('.plot:empty, [aria-busy=true]')"""

# Where each mark is drawn, in the units of the plot's own axes.
MARKS = """
    const [figure, kind] = arguments, plot = figure.querySelector('.plot > svg');
    const [x, y] = ['x', 'y'].map(axis => plot.scale(axis));
    return [...plot.querySelectorAll(`[aria-label=${kind}] [aria-label]`)].map(mark => {
        const at = name => Number(mark.getAttribute(name));
        const moved = mark.transform.baseVal[0]?.matrix ?? {e: at('cx'), f: at('cy')};
        const across = kind == 'bar' ? at('x') + at('width') : moved.e;
        return {
            tip: mark.getAttribute('aria-label'),
            colour: getComputedStyle(mark).fill,
            x: Number(x.invert?.(across)),
            y: Number(y.invert?.(moved.f)),
        };
    })"""


class Browser:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads
        self.origin = None

    def close(self):
        self.driver.quit()

    def start_afresh(self):
        if self.origin:
            self.clear_storage()
        self.resize(1300)
        self.prefer("light")
        self.errors(), self.requests()

    def visit(self, farm, link=None):
        self.origin = farm.env["GPUFARM_URL"]
        self.driver.get(link or self.origin)
        return self.settle()

    def sign_in(self, farm, env=None, view="compare"):
        return self.visit(farm, farm.cli("dashboard", env=env).stdout.strip()).open(view)

    def open(self, view):
        self.script("location.hash = arguments[0]", f"#/{view}")
        return self.settle()

    def settle(self):
        wait_until(lambda: self.script(SETTLED), "the page is drawn")
        return self

    def script(self, body, *arguments):
        """The body may use `await`."""
        return self.driver.execute_script(f"return (async () => {{{body}\n}})()", *arguments)

    def wait_for_script(self, *call):
        return wait_until(lambda: self.script(*call), call[0])

    @property
    def text(self):
        return self.script("return document.body.innerText")

    def wait_for_text(self, text):
        wait_until(lambda: text in self.text, f"the page says {text!r}")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return wait_until(lambda: self.all(selector), f"the page has {selector}")[0]

    def click(self, label, within="body"):
        """A link, button or choice. A live page may replace it between finding and clicking."""

        def clicked():
            controls = self.all(f"{within} :is(a, button, label)")
            try:
                found = next((one for one in controls if one.text.strip() == label), None)
                return found and not found.click()
            except StaleElementReferenceException:
                return False

        wait_until(clicked, f"{label!r} can be clicked")
        return self.settle()

    def choose(self, name, label):
        Select(self.one(f"select[name='{name}']")).select_by_visible_text(label)
        return self.settle()

    def type(self, name, text):
        field = self.one(f"[name='{name}']")
        field.clear()
        field.send_keys(text)

    def enter(self, name, text):
        """Replaces the text of the last field of that name, and presses Enter."""
        field = self.all(f"input[name='{name}']")[-1]
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(Keys.DELETE, text, Keys.ENTER)
        return self.settle()

    def rows(self, caption):
        """The text of a table's cells."""
        return self.script(
            "return [...document.querySelectorAll('table')]"
            "    .filter(table => table.ariaLabel == arguments[0])"
            "    .flatMap(table => [...table.tBodies[0].rows])"
            "    .map(row => [...row.cells].map(cell => cell.innerText.trim()))",
            caption,
        )

    def marks(self, title=None, kind="dot"):
        """Of the figure with that title, or else of the first."""
        figure = self.one(f"figure[aria-label='{title}']" if title else "figure")
        return self.script(MARKS, figure, kind)

    def download(self, title, form):
        self.click(form, f"figure[aria-label='{title}']")
        pattern = f"*.{form.lower()}"
        [path] = wait_until(lambda: list(self.downloads.glob(pattern)), "the file is saved")
        text = wait_until(path.read_text, "the file is written")
        path.unlink()
        return text

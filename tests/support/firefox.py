"""A stock Firefox, which Playwright cannot drive, behind the few calls that playback tests use."""

from contextlib import contextmanager
from tempfile import TemporaryDirectory

from marionette_driver import By
from marionette_driver.marionette import Marionette

from tests.support.streams import PATIENCE, free_port


class Tab:
    def __init__(self, driver):
        self._driver, self.goto = driver, driver.navigate

    def click(self, selector):
        self._driver.find_element(By.CSS_SELECTOR, selector).click()

    def evaluate(self, expression):
        return self._driver.execute_script(f"return {expression}", sandbox=None)


@contextmanager
def firefox(program):
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = {"workspace": folder, "gecko_log": f"{folder}/log", "startup_timeout": PATIENCE}
        driver = Marionette(bin=program, port=free_port(), headless=True, **options)
        try:
            driver.start_session()
            driver.timeout.implicit = PATIENCE
            driver.set_window_rect(width=1000, height=800)
            yield Tab(driver)
        finally:
            driver.cleanup()

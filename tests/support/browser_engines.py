"""What WebDriver leaves to each browser: a start on loopback alone, size, theme, storage and logs.
`errors()` and `requests()` give what is new since their last call."""

import json
import os
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService

from support.browser import Browser
from support.tools import TOOLS

CHROMIUM, CHROMEDRIVER = Path("/usr/bin/chromium"), Path("/usr/bin/chromedriver")
FIREFOX, GECKODRIVER = Path("/usr/bin/firefox-esr"), TOOLS / "geckodriver/bin/geckodriver"

CHROMIUM_FLAGS = [
    *"--headless --disable-gpu --disable-quic --no-first-run --disable-dev-shm-usage".split(),
    *"--disable-background-networking --disable-component-update --disable-sync".split(),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *["--no-sandbox"] * (os.geteuid() == 0),
]

# Firefox keeps no log for WebDriver, so its window does. As in Chromium, a refusal is an error.
FIREFOX_LOGS = """
    const logs = (window.testLogs = {errors: [], requests: []});
    const watch = (topic, note) => Services.obs.addObserver(subject => {
        const channel = subject.QueryInterface(Ci.nsIHttpChannel);
        if (channel.loadInfo.browsingContext?.isContent) note(channel);
    }, topic);
    watch('http-on-modify-request', channel => logs.requests.push(channel.URI.spec));
    watch('http-on-examine-response', ({URI, responseStatus}) => {
        if (responseStatus >= 400) logs.errors.push(`${URI.spec} - status of ${responseStatus}`);
    });
    Services.console.registerListener(entry => {
        const isError = entry instanceof Ci.nsIScriptError && entry.logLevel == entry.error;
        if (isError && /^(http|file|blob):/.test(entry.sourceName)) logs.errors.push(entry.message);
    })"""

# The window itself cannot be as narrow as a phone.
FIREFOX_RESIZE = """
    const [width, height] = [...arguments].map(pixels => `${pixels}px`);
    Object.assign(gBrowser.selectedBrowser.style,
        {minWidth: width, maxWidth: width, minHeight: height, maxHeight: height})"""


class Chromium(Browser):
    programs = CHROMIUM, CHROMEDRIVER

    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = str(CHROMIUM)
        for flag in CHROMIUM_FLAGS:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = ChromeService(str(CHROMEDRIVER))
        super().__init__(webdriver.Chrome(service=service, options=options), downloads)

    def resize(self, width, height=900):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def clear_storage(self):
        everything = {"origin": self.origin, "storageTypes": "all"}
        self.driver.execute_cdp_cmd("Storage.clearDataForOrigin", everything)

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        log = self.driver.get_log("performance")
        events = (json.loads(one["message"])["message"] for one in log)
        sent = (event for event in events if event["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]


class Firefox(Browser):
    programs = FIREFOX, GECKODRIVER

    def __init__(self, downloads):
        options = webdriver.FirefoxOptions()
        options.binary_location = str(FIREFOX)
        options.add_argument("--headless")
        preferences = {
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
            "browser.download.manager.addToRecentDocs": False,  # crashes with no display
            "browser.download.viewableInternally.enabledTypes": "",
        }
        for name, value in preferences.items():
            options.set_preference(name, value)
        service = FirefoxService(
            str(GECKODRIVER), service_args=["--allow-system-access"], log_path=os.devnull
        )
        super().__init__(webdriver.Firefox(service=service, options=options), downloads)
        self.driver.set_window_size(1600, 1200)
        self.privileged(FIREFOX_LOGS)

    def privileged(self, *call):
        with self.driver.context(self.driver.CONTEXT_CHROME):
            return self.script(*call)

    def resize(self, width, height=900):
        self.privileged(FIREFOX_RESIZE, width, height)
        self.wait_for_script("return innerWidth == arguments[0]", width)

    def prefer(self, scheme):
        setting = "layout.css.prefers-color-scheme.content-override", int(scheme == "light")
        self.privileged("Services.prefs.setIntPref(...arguments)", *setting)
        query = f"(prefers-color-scheme: {scheme})"
        self.wait_for_script("return matchMedia(arguments[0]).matches", query)

    def clear_storage(self):
        self.privileged(
            "await new Promise(done =>"
            "    Services.clearData.deleteData(Ci.nsIClearDataService.CLEAR_DOM_QUOTA, done))"
        )

    def errors(self):
        return self.privileged("return window.testLogs.errors.splice(0)")

    def requests(self):
        return self.privileged("return window.testLogs.requests.splice(0)")
